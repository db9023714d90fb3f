"""Supervised fine-tuning: TRL's trainer, on sequences that our encoder has labelled."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import fields
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any

import torch
from peft import PeftModel
from transformers import PreTrainedTokenizerBase, PrinterCallback, TrainerCallback
from trl import SFTConfig, SFTTrainer

from core.config.options import OPTIONS, Options
from core.data.encode import Encoded
from core.diagnosis import find_shortage, first_line
from core.model.device import Device
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.train.execution import Execution, Passes
from core.train.feed import STEP, Feed, Step, collate
from core.train.optimizers import low_rank_arguments, speed_up_second_matrices
from core.train.passes import StockPath

_IDLE = [Encoded([0, 0], [])]


class EvaluationCut(Exception):
    """Raised by a callback to end a validation early, without a result."""


class SupervisedTrainer(SFTTrainer):
    """Takes a whole step as one batch, and computes it in passes. Set `execution` before training."""

    execution: Execution

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        if isinstance(self.model, PeftModel) and (self.args.bf16 or self.args.fp16):
            # In 16 bits, where TRL puts QLoRA's weights and PEFT whole modules, small updates are lost to rounding.
            for weight in (weight for weight in self.model.parameters() if weight.requires_grad):
                weight.data = weight.data.float()
        self.remove_callback(PrinterCallback)
        self.balancing: float = self.router_aux_loss_coef if self.aux_loss_enabled else 0.0
        self.stock_path = StockPath(self.data_collator, self._summed_loss, self.balancing, self.args.device)  # type: ignore[has-type]
        self.data_collator = collate
        self.step = Step([], [])
        self.answering: Callable[[SupervisedTrainer], dict[str, float]] | None = None
        self._accuracy = self._validated = torch.zeros(())

    def get_batch_samples(self, epoch_iterator: Iterator[Any], num_batches: int, device: Any) -> tuple[list[Any], None]:
        return list(islice(epoch_iterator, num_batches)), None

    def training_step(self, model: torch.nn.Module, inputs: dict[str, Step], _: Any = None) -> torch.Tensor:
        if not model.training:
            model.train()
        self.step = inputs[STEP]
        learn = partial(self.learn, model)
        if self.accelerator.num_processes > 1:  # A retry on one rank would leave the others waiting.
            loss, tokens = learn(self.execution.split(self.step.sequences))
        else:
            loss, tokens = self.execution.run(self.step.sequences, learn)
        self.state.num_input_tokens_seen += tokens
        return loss

    def learn(self, model: torch.nn.Module, passes: Passes) -> tuple[torch.Tensor, int]:
        """Each pass is divided by the whole step's count of labels, so the passes' gradients add up to the step's."""
        labels, tokens, passes = self._agree(passes)
        ranks, losses, hits = self.accelerator.num_processes, list[torch.Tensor](), []
        try:
            for part in passes:
                self.execution.current = part
                sync = nullcontext() if len(losses) + 1 == len(passes) else self.accelerator.no_sync(model)
                with sync:
                    result = self.execution.path.compute(model, part)
                    loss = result.loss * (ranks / labels)  # Ranks average their gradients.
                    if result.balancing is not None:
                        loss = loss + result.balancing / len(passes)
                    self.accelerator.backward(loss)
                losses.append(loss.detach())
                hits.append(result.correct)
        except Exception:
            model.zero_grad()
            raise
        self._accuracy = self.accelerator.reduce(torch.stack(hits).sum()) / labels
        return torch.stack(losses).sum(), tokens

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        super().log(logs | ({"accuracy": self._accuracy.item()} if "loss" in logs else {}), *args, **kwargs)

    @torch.no_grad()
    def prediction_step(self, model: torch.nn.Module, inputs: dict[str, Step], *_: Any, **__: Any) -> tuple[None, ...]:
        def judge(passes: Passes) -> torch.Tensor:
            losses = []
            for part in self._agree(passes)[2]:
                self.execution.current = part
                losses.append(self.execution.path.compute(model, part).loss)
            return torch.stack(losses).sum()

        sequences = inputs[STEP].sequences
        loss = self.execution.run(sequences, judge)
        self._validated = self._validated + torch.stack([loss, loss.new_tensor(_labels(sequences))])
        return None, None, None

    def evaluation_loop(self, *args: Any, **kwargs: Any) -> Any:
        """The loss is by token, so it does not depend on how examples were batched."""
        self._validated = torch.zeros(())
        output = super().evaluation_loop(*args, **kwargs)
        loss, labels = self.accelerator.reduce(self._validated).tolist()
        output.metrics["eval_loss"] = loss / labels
        output.metrics.update(self.answering(self) if self.answering else {})
        return output

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        # A data loader draws from the global generator, which would make dropout depend on when we validated.
        with torch.random.fork_rng(devices=[]):
            try:
                return super().evaluate(*args, **kwargs)
            except EvaluationCut:
                self.control.should_evaluate = False
                self.control.should_save = self.control.should_training_stop = True
                return {}

    def _load_from_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        """A whole model comes already loaded. The trainer would not undo the renaming of its keys, and skip those."""
        if isinstance(self.model, PeftModel):
            super()._load_from_checkpoint(*args, **kwargs)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """TRL would put a card for a Hub repository in the run folder at every save."""

    def _summed_loss(self, model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        self.current_gradient_accumulation_steps = 1
        return self.compute_loss(model, batch, num_items_in_batch=self.accelerator.num_processes)

    def _agree(self, passes: Passes) -> tuple[int, int, Passes]:
        """All ranks' labels and tokens, and as many passes as the rank with the most has."""
        sequences = [sequence for part in passes for sequence in part]
        counts = [[_labels(sequences), sum(len(sequence.input_ids) for sequence in sequences), len(passes)]]
        if self.accelerator.num_processes > 1:
            counts = self.accelerator.gather(torch.tensor(counts, device=self.args.device)).tolist()
        labels, tokens, lengths = zip(*counts, strict=True)
        return max(sum(labels), 1), sum(tokens), [_IDLE] * (max(lengths) - len(passes)) + passes


def _labels(sequences: list[Encoded]) -> int:
    return sum(end - start for sequence in sequences for start, end, _ in sequence.spans)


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
    feed: Feed,
    callbacks: list[TrainerCallback],
) -> SupervisedTrainer:
    """`options` has no `auto` left."""
    examples = options.per_device_train_batch_size * options.gradient_accumulation_steps
    arguments = {name: options.effective(name) for name, option in OPTIONS.items() if option.placement.forwarded}
    arguments |= low_rank_arguments(model, options) | {
        "output_dir": str(run.path),
        "use_cpu": device.is_cpu,
        "max_steps": options.max_steps or -1,
        "warmup_steps": options.warmup_ratio if options.warmup_steps is None else options.warmup_steps,
        "activation_checkpointing": False,  # `Execution` decides that, layer by layer.
        "eval_strategy": "steps" if feed.validation else "no",
        "eval_steps": options.eval_steps,
        "per_device_train_batch_size": examples,
        "per_device_eval_batch_size": examples,
        # Every step's loss is checked before anything is saved; LogCallback keeps to the user's `logging_steps`.
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "dataset_kwargs": {"skip_prepare_dataset": True},
        "max_length": None,
        "remove_unused_columns": False,
        "pad_to_multiple_of": None if device.is_cpu else "auto",
        "dataloader_pin_memory": False,
        "disable_tqdm": True,
    }
    try:
        trainer = SupervisedTrainer(
            model=model,
            args=SFTConfig(**arguments | options.extra_args),
            processing_class=tokenizer,
            train_dataset=feed.train,
            eval_dataset=feed.validation,
            callbacks=callbacks,
        )
        optimizer = trainer.create_optimizer()
        if ratio := options.effective("loraplus_lr_ratio"):
            speed_up_second_matrices(optimizer, model, ratio)
    except (ImportError, KeyError, RuntimeError, TypeError, ValueError) as error:
        if find_shortage(error) or not (options.extra_args or isinstance(error, ValueError)):
            raise
        field = "extra_args" if options.extra_args else None
        raise UserError(Problem("trainer_refuses", field, reason=first_line(error))) from error
    return trainer
