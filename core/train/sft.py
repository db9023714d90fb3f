"""Supervised fine-tuning: TRL's trainer, on sequences that our encoder has labelled."""

from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import torch
from datasets import Dataset, IterableDataset
from peft import PeftModel
from transformers import PreTrainedTokenizerBase, PrinterCallback, TrainerCallback
from trl import SFTConfig, SFTTrainer

from core.config.options import OPTIONS, Options
from core.data.examples import IGNORE
from core.diagnosis import find_shortage, first_line
from core.model.device import Device
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.train.feed import WEIGHTS, Collator
from core.train.passes import Batch, split_batch


class EvaluationCut(Exception):
    """Raised by a callback to end a validation early, without a result."""


class SupervisedTrainer(SFTTrainer):
    """Computes a batch in passes, and validates with a loss that does not depend on how examples were batched."""

    def __init__(self, *, max_tokens_per_pass: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.remove_callback(PrinterCallback)
        self.data_collator = Collator(self.data_collator)  # type: ignore[has-type]
        # TRL's loss always takes the step's count of labels. Some models say otherwise, and then each pass would weigh
        # the same whatever its length.
        self.model_accepts_loss_kwargs = True
        self._max_tokens = max_tokens_per_pass
        self._validation_loss, self._validation_tokens = 0.0, 0

    def training_step(self, model: torch.nn.Module, inputs: Batch, num_items_in_batch: Any = None) -> torch.Tensor:
        # Each pass is divided by the whole step's count of labels, so the passes' gradients add up to the batch's.
        passes = self._passes(inputs)
        batches = self.current_gradient_accumulation_steps  # type: ignore[has-type]
        self.current_gradient_accumulation_steps = batches * len(passes)  # TRL averages MoE's balancing term over this
        losses = [SFTTrainer.training_step(self, model, part, num_items_in_batch) for part in passes]
        self.current_gradient_accumulation_steps = batches
        return torch.stack(losses).sum()

    def compute_loss(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> torch.Tensor:
        """A token's weight multiplies its loss. The sum is still divided by the count of trained tokens."""
        if (weights := inputs.pop(WEIGHTS, None)) is None:
            return super().compute_loss(model, inputs, *args, **kwargs)

        def weigh(module: torch.nn.Module, arguments: Any, output: Any) -> None:
            output.log_probs = output.log_probs * weights[:, 1:]

        with model.register_forward_hook(weigh):
            return super().compute_loss(model, inputs, *args, **kwargs)

    def prediction_step(self, model: torch.nn.Module, inputs: Batch, *_: Any, **__: Any) -> tuple[Any, None, None]:
        for part in self._passes(inputs):
            tokens = int((part["labels"][:, 1:] != IGNORE).sum())
            loss, _logits, _labels = super().prediction_step(model, part, prediction_loss_only=True)
            self._validation_loss += loss.item() * tokens
            self._validation_tokens += tokens
        return None, None, None

    def evaluation_loop(self, *args: Any, **kwargs: Any) -> Any:
        self._validation_loss, self._validation_tokens = 0.0, 0
        output = super().evaluation_loop(*args, **kwargs)
        output.metrics["eval_loss"] = self._validation_loss / self._validation_tokens
        return output

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        # A data loader draws from the global generator, which would make dropout depend on when we validated.
        with torch.random.fork_rng(devices=[]):
            try:
                return super().evaluate(*args, **kwargs)
            except EvaluationCut:
                return {}

    def _load_from_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        """A whole model comes already loaded. The trainer would not undo the renaming of its keys, and skip those."""
        if isinstance(self.model, PeftModel):
            super()._load_from_checkpoint(*args, **kwargs)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """TRL would put a card for a Hub repository in the run folder at every save."""

    def _passes(self, batch: Batch) -> list[dict[str, torch.Tensor]]:
        return split_batch(batch, self._max_tokens, self.args.pad_to_multiple_of or 1)


def check_extra_args(options: Options) -> None:
    known = [field.name for field in fields(SFTConfig) if field.init]
    for key in options.extra_args:
        if key not in known:
            nearest = get_close_matches(key, known, n=1, cutoff=0)[0]
            raise UserError(Problem("extra_unknown", "extra_args", key=key, nearest=nearest))


def build_trainer(
    run: RunFolder,
    options: Options,
    device: Device,
    model: torch.nn.Module,
    tokenizer: PreTrainedTokenizerBase,
    train: Dataset | IterableDataset,
    validation: Dataset | None,
    callbacks: list[TrainerCallback],
) -> SupervisedTrainer:
    """`options` has no `auto` left."""
    assert isinstance(options.max_tokens_per_pass, int)
    arguments = {name: getattr(options, name) for name, option in OPTIONS.items() if option.placement.forwarded}
    arguments |= {
        "output_dir": str(run.path),
        "use_cpu": device.is_cpu,
        "max_steps": options.max_steps or -1,
        "warmup_steps": options.warmup_ratio if options.warmup_steps is None else options.warmup_steps,
        "activation_checkpointing": options.gradient_checkpointing,
        "eval_strategy": "steps" if validation else "no",
        "eval_steps": options.eval_steps,
        "per_device_eval_batch_size": options.per_device_train_batch_size,
        # Every step's loss is checked before anything is saved; LogCallback keeps to the user's `logging_steps`.
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "include_num_input_tokens_seen": "non_padding",
        "dataset_kwargs": {"skip_prepare_dataset": True},
        "max_length": None,
        "remove_unused_columns": False,
        "pad_to_multiple_of": None if device.is_cpu else "auto",
        "dataloader_pin_memory": not device.is_cpu,
        "disable_tqdm": True,
    }
    try:
        trainer = SupervisedTrainer(
            max_tokens_per_pass=options.max_tokens_per_pass,
            model=model,
            args=SFTConfig(**arguments | options.extra_args),
            processing_class=tokenizer,
            train_dataset=train,
            eval_dataset=validation,
            callbacks=callbacks,
        )
        trainer.create_optimizer()
    except (ImportError, KeyError, RuntimeError, TypeError, ValueError) as error:
        if find_shortage(error) or not (options.extra_args or isinstance(error, ValueError)):
            raise
        field = "extra_args" if options.extra_args else None
        raise UserError(Problem("trainer_refuses", field, reason=first_line(error))) from error
    return trainer
