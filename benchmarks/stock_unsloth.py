"""The Unsloth arm of `benchmarks.speed`. It runs in Unsloth's own environment, which has an older TRL."""

import json
import sys
from pathlib import Path
from typing import Any

# It patches TRL and transformers, so it comes before them.
from unsloth import FastLanguageModel  # type: ignore[import-not-found]

# isort: split
import torch
from trl import SFTConfig, SFTTrainer

from benchmarks.stock_trl import StepLog, read_rows


def train(settings: dict[str, Any]) -> None:
    """`settings` are `SFTConfig`'s, and those that are taken out here."""
    is_checkpointed = settings.pop("checkpointing")
    shared = {"use_gradient_checkpointing": "unsloth" if is_checkpointed else False}
    model, tokenizer = FastLanguageModel.from_pretrained(
        settings.pop("model_name_or_path"),
        max_seq_length=settings.pop("cutoff"),
        dtype=torch.bfloat16,
        load_in_4bit=settings.pop("qlora"),
        use_exact_model_name=True,
        **shared,
    )
    sizes = {"r": settings.pop("lora_rank"), "lora_alpha": settings.pop("lora_alpha")}
    model = FastLanguageModel.get_peft_model(model, **sizes, **shared)  # It adapts all linear layers by default.
    rows = read_rows(settings.pop("tokens"))
    # Its own defaults would make it learn something else than the other arms.
    as_the_others = {"optim": "adamw_torch_fused", "weight_decay": 0.0, "warmup_steps": 0, "report_to": "none"}
    args = SFTConfig(
        **settings, **as_the_others, gradient_checkpointing=is_checkpointed, train_sampling_strategy="sequential"
    )
    SFTTrainer(model=model, args=args, train_dataset=rows, processing_class=tokenizer, callbacks=[StepLog()]).train()


if __name__ == "__main__":
    train(json.loads(Path(sys.argv[1]).read_bytes()))
