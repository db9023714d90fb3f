"""The TRL arm of `benchmarks.preferences`: `DPOTrainer` with the reference precomputed, and without checkpointing."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, TrainerCallback
from trl import DPOConfig, DPOTrainer

from core.model.private.trl import PretokenizedMixin


class _Trainer(PretokenizedMixin, DPOTrainer):
    reference_seconds = 0.0

    def compute_ref_log_probs(self, model: Any, inputs: Any) -> Any:
        began = time.monotonic()
        log_probs = [side.cpu() for side in super().compute_ref_log_probs(model, inputs)]
        self.reference_seconds += time.monotonic() - began
        return log_probs


class _Log(TrainerCallback):
    """Logs `elapsed_seconds` as Tuneboard does, from the start of training. It includes the reference model's time."""

    def __init__(self, reference_seconds: float) -> None:
        self._reference_seconds = reference_seconds

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._began = time.monotonic() - self._reference_seconds

    def on_log(self, args: DPOConfig, state: Any, *_: Any, logs: dict[str, Any], **__: Any) -> None:
        progress = {"current_steps": state.global_step, "elapsed_seconds": time.monotonic() - self._began}
        with Path(args.output_dir, "trainer_log.jsonl").open("a") as file:
            file.write(json.dumps(logs | progress) + "\n")


def train(settings: dict[str, Any]) -> None:
    """`settings` are `DPOConfig`'s, and the four that are taken out here."""
    dtype = torch.float32 if settings["use_cpu"] else torch.bfloat16
    model = AutoModelForCausalLM.from_pretrained(settings.pop("model_name_or_path"), dtype=dtype)
    rows = Dataset.from_list(json.loads(Path(settings.pop("tokens")).read_bytes()))
    sizes = {"r": settings.pop("lora_rank"), "lora_alpha": settings.pop("lora_alpha")}
    lora = LoraConfig(**sizes, target_modules="all-linear", task_type="CAUSAL_LM")
    args = DPOConfig(**settings, precompute_ref_log_probs=True, activation_checkpointing=False, max_length=None)
    trainer = _Trainer(model, args=args, train_dataset=rows, peft_config=lora)
    trainer.add_callback(_Log(trainer.reference_seconds))
    trainer.train()


if __name__ == "__main__":
    train(json.loads(Path(sys.argv[1]).read_bytes()))
