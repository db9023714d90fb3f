"""The TRL arm of `benchmarks.speed`: `SFTTrainer` as it ships, without activation checkpointing."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, TrainerCallback
from trl import SFTConfig, SFTTrainer


class _Log(TrainerCallback):
    def on_log(self, args: SFTConfig, state: Any, *_: Any, logs: dict[str, Any], **__: Any) -> None:
        with Path(args.output_dir, "trainer_log.jsonl").open("a") as file:
            file.write(json.dumps(logs | {"current_steps": state.global_step}) + "\n")


def train(settings: dict[str, Any]) -> None:
    """`settings` are `SFTConfig`'s, and the four that are taken out here."""
    dtype = torch.bfloat16 if settings["bf16"] else torch.float32
    model = AutoModelForCausalLM.from_pretrained(settings.pop("model_name_or_path"), dtype=dtype)
    rows = Dataset.from_list(json.loads(Path(settings.pop("tokens")).read_bytes()))
    sizes = {"r": settings.pop("lora_rank"), "lora_alpha": settings.pop("lora_alpha")}
    lora = LoraConfig(**sizes, target_modules="all-linear", task_type="CAUSAL_LM")
    args = SFTConfig(**settings, activation_checkpointing=False, max_length=None, train_sampling_strategy="sequential")
    SFTTrainer(model, args, train_dataset=rows, peft_config=lora, callbacks=[_Log()]).train()


if __name__ == "__main__":
    train(json.loads(Path(sys.argv[1]).read_bytes()))
