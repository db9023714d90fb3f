"""The TRL arm of `benchmarks.speed`: `SFTTrainer` as it ships."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, BitsAndBytesConfig, TrainerCallback
from trl import SFTConfig, SFTTrainer


class StepLog(TrainerCallback):
    def on_log(self, args: SFTConfig, state: Any, *_: Any, logs: dict[str, Any], **__: Any) -> None:
        if torch.cuda.is_available():
            logs = logs | {"vram_reserved": torch.cuda.max_memory_reserved() / 2**30}
        with Path(args.output_dir, "trainer_log.jsonl").open("a") as file:
            file.write(json.dumps(logs | {"current_steps": state.global_step}) + "\n")


def read_rows(file: str) -> Dataset:
    return Dataset.from_list(json.loads(Path(file).read_bytes()))


def train(settings: dict[str, Any]) -> None:
    """`settings` are `SFTConfig`'s, and those that are taken out here."""
    dtype = torch.bfloat16 if settings["bf16"] else torch.float32
    loading = {"dtype": settings.pop("weights", dtype), "attn_implementation": settings.pop("attention", None)}
    if settings.pop("qlora"):
        loading["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True, bnb_4bit_compute_dtype=dtype
        )
    model = AutoModelForCausalLM.from_pretrained(settings.pop("model_name_or_path"), **loading)
    rows = read_rows(settings.pop("tokens"))
    settings["activation_checkpointing"] = settings.pop("checkpointing")
    sizes = {"r": settings.pop("lora_rank"), "lora_alpha": settings.pop("lora_alpha")}
    lora = LoraConfig(**sizes, target_modules="all-linear", task_type="CAUSAL_LM")
    args = SFTConfig(**settings, max_length=None, train_sampling_strategy="sequential")
    SFTTrainer(model, args, train_dataset=rows, peft_config=lora, callbacks=[StepLog()]).train()


if __name__ == "__main__":
    train(json.loads(Path(sys.argv[1]).read_bytes()))
