"""The TRL arm of `benchmarks.rollouts`: `GRPOTrainer` or `RLOOTrainer`, without activation checkpointing."""

import json
import sys
import time
from pathlib import Path
from statistics import mean
from typing import Any

import torch
import trl
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, set_seed

from core.config.options import Options
from core.rewards.builtin import CHECKS, RewardInput


class _Replaying:
    """Samples as TRL does, and then puts the rollouts that Tuneboard had at this step in the place of its own."""

    rollouts: Path
    sampled_length: float
    args: Any
    state: Any
    processing_class: Any

    def _generate_single_turn(self, *args: Any, **kwargs: Any) -> Any:
        sampled = super()._generate_single_turn(*args, **kwargs)  # type: ignore[misc]
        is_grpo = isinstance(sampled, tuple)
        self.sampled_length = mean(map(len, sampled[0] if is_grpo else sampled))
        # They were recorded without the end token, which all have that were not cut off.
        end = [self.processing_class.eos_token_id]
        replayed = [(ids + end)[: self.args.max_completion_length] for ids in self._recorded()]
        return (replayed, *sampled[1:]) if is_grpo else replayed

    def _recorded(self) -> list[list[int]]:
        """Tuneboard has its turn first. So this waits only if it gets here in the instant before it is paused."""
        while (text := self.rollouts.read_text()).count("\n") <= self.state.global_step:
            time.sleep(0.01)
        return json.loads(text.splitlines()[self.state.global_step])

    def log(self, *args: Any, **kwargs: Any) -> None:
        super().log(*args, **kwargs)  # type: ignore[misc]
        with Path(self.args.output_dir, "trainer_log.jsonl").open("a") as file:
            own = {"current_steps": self.state.global_step, "completion_length": self.sampled_length}
            file.write(json.dumps(self.state.log_history[-1] | own) + "\n")


def train(settings: dict[str, Any]) -> None:
    """`settings` are those of the trainer's config, and the ones that are taken out here."""
    name = settings.pop("stage").upper()
    rollouts = Path(settings.pop("rollouts"))
    options = Options.model_construct(reward_length=settings.pop("reward_length"))
    rows = Dataset.from_csv(settings.pop("dataset"), cache_dir=settings["output_dir"])
    rows = rows.map(lambda row: {"prompt": [{"role": "user", "content": row["prompt"]}]})

    def reward(completions: list[Any], completion_ids: list[list[int]], response: list[int], **_: Any) -> list[float]:
        rewards = []
        for [message], ids, reference in zip(completions, completion_ids, response, strict=True):
            ended = ids[-1] == trainer.processing_class.eos_token_id
            row = RewardInput(message["content"], str(reference), len(ids) - ended, ended)
            rewards.append(sum(CHECKS[check](row, options) or 0.0 for check in ("final_number", "length")))
        return rewards

    dtype = torch.bfloat16 if settings["bf16"] else torch.float32
    model = AutoModelForCausalLM.from_pretrained(settings.pop("model_name_or_path"), dtype=dtype)
    sizes = {"r": settings.pop("lora_rank"), "lora_alpha": settings.pop("lora_alpha")}
    lora = LoraConfig(**sizes, target_modules="all-linear", task_type="CAUSAL_LM")
    args = getattr(trl, f"{name}Config")(**settings, activation_checkpointing=False, shuffle_dataset=False)
    set_seed(args.seed)  # so that the adapter starts as Tuneboard's does
    trainer_class = type("Trainer", (_Replaying, getattr(trl, f"{name}Trainer")), {"rollouts": rollouts})
    trainer = trainer_class(model, reward, args, train_dataset=rows, peft_config=lora)
    trainer.train()


if __name__ == "__main__":
    train(json.loads(Path(sys.argv[1]).read_bytes()))
