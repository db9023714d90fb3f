"""Training a classifier: transformers' `Trainer`, on an encoder or a decoder with a linear head."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import Trainer, TrainingArguments

from core.data.tokens.classification import ANSWER
from core.data.tokens.encoded import Encoded
from core.model.label_head import LinearHead, all_pooled_states, label_head_of, pooled_states
from core.train.calibration import calibrate, row_losses
from core.train.dataloader import BATCH_KEY, build_dataloader, collate
from core.train.micro_batches import MicroBatch, MicroBatchOutput, split_by_length
from core.train.optimizers import with_own_rate
from core.train.trainer import BaseTrainer
from core.train.validation import Validator

_HEAD_LEARNING_RATE = 1e-3
_BIAS_LEARNING_RATE = 1e-2  # It is in logits, where the weights are of length 1.
_CALIBRATION_ROWS = 1000  # at most, for a checkpoint whose step has no validation
_VALIDATION_BATCH = 128
_MAX_WEIGHT = 10.0  # of a rare label's rows, against the commonest label's
# What one more micro-batch costs, in tokens of padding.
_CPU_MICRO_BATCH_COST = 64
_GPU_MICRO_BATCH_COST = 2048


class ClassifierValidator(Validator):
    """Calibrates the head on the validation rows, and measures it as it would then be used."""

    trainer: "ClassifierTrainer"

    def __init__(self, trainer: "ClassifierTrainer") -> None:
        super().__init__(trainer)
        self._answers: list[Encoded] = []
        self._logits: list[torch.Tensor] = []

    def reset(self) -> None:
        self._answers = []
        self._logits = []

    def update(self, model: torch.nn.Module, sequences: list[Encoded]) -> None:
        """Each rank computes its share of the rows, and leaves the others' logits at 0."""
        trainer = self.trainer
        logits = torch.zeros(len(sequences), len(trainer.head.bias), device=trainer.args.device)
        own = slice(trainer.accelerator.process_index, None, trainer.accelerator.num_processes)
        if sequences[own]:
            logits[own] = trainer.held_out_logits(sequences[own]).to(logits.device)
        self._logits.append(logits)
        self._answers += [sequence._replace(input_ids=[]) for sequence in sequences]

    def compute(self) -> dict[str, float]:
        trainer, head = self.trainer, self.trainer.head
        logits = trainer.accelerator.reduce(torch.cat(self._logits)).cpu()
        targets = trainer.targets(self._answers)
        trainer.calibrate(logits, targets)
        settings, labels = head.settings, head.settings.labels
        logits = head.calibrated(logits)
        losses = row_losses(logits, targets, labels.is_multi).numpy()
        chosen, is_true = settings.chosen(settings.probabilities(logits.numpy())), targets.numpy() > 0
        # A label that training never saw is one that the classifier misses. It has no loss.
        unknown = np.array([len(labels.read(_answer(one))) for one in self._answers]) - is_true.sum(1)
        hits, sizes = 2 * (chosen & is_true), chosen.astype(int) + is_true  # F1 is the ratio of their sums.
        scores = {
            "eval_loss": losses,
            "eval_accuracy": (chosen == is_true).all(1) & (unknown == 0),
            "eval_micro_f1": _shares_of_ratio(hits.sum(1), sizes.sum(1) + unknown),
        }
        self.row_scores = {name: values.astype(float).tolist() for name, values in scores.items()}
        occurs = sizes.any(0)
        macro_f1 = np.mean(hits.sum(0)[occurs] / sizes.sum(0)[occurs]) if occurs.any() else 1.0
        metrics = {name: values.mean() for name, values in scores.items()} | {"eval_macro_f1": macro_f1}
        return {name: round(float(value), 8) for name, value in metrics.items()}


def _shares_of_ratio(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """A score for each row, such that their mean is the ratio of the two sums, and varies as that ratio does."""
    if not denominators.any():
        return np.ones(len(denominators))
    ratio = numerators.sum() / denominators.sum()
    return ratio + (numerators - ratio * denominators) / denominators.mean()


class ClassifierTrainer(BaseTrainer, Trainer):
    config_class = TrainingArguments
    validator_class = ClassifierValidator
    _calibrated_step = -1

    @cached_property
    def head(self) -> LinearHead:
        return label_head_of(self.model)

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """Rare labels weigh more. Their logits are raised by as much in the loss, so the head's own stay unbiased."""
        settings = self.head.settings
        logits = self.head(pooled_states(self.model, sequences, model))
        targets = self.targets(sequences).to(logits.device)
        weights = self._label_weights.to(logits.device)
        if settings.labels.is_multi:
            loss = binary_cross_entropy_with_logits(
                logits + weights.log(), targets, pos_weight=weights, reduction="sum"
            )
            is_right = ((logits > 0) == (targets > 0)).all(1)
        else:
            loss = cross_entropy(logits + weights.log(), targets, weight=weights, reduction="sum")
            is_right = logits.argmax(1) == targets.argmax(1)
        return MicroBatchOutput(loss, is_right.sum())

    def targets(self, sequences: list[Encoded]) -> torch.Tensor:
        """(sequences, labels), with 1 at each row's labels."""
        labels = self.head.settings.labels
        targets = torch.zeros(len(sequences), len(labels.names))
        for row, sequence in enumerate(sequences):
            targets[row, labels.indices(_answer(sequence))] = 1
        return targets

    @cached_property
    def _label_weights(self) -> torch.Tensor:
        """Inverse to the square root of each label's count. With one label a row, the mean row weighs 1."""
        labels = self.head.settings.labels
        counts = torch.tensor(labels.counts, dtype=torch.float32)
        weights = (counts.max() / counts).sqrt().clamp(max=_MAX_WEIGHT)
        return weights if labels.is_multi else weights * counts.sum() / (weights * counts).sum()

    def split_batch(self, sequences: list[Encoded]) -> list[MicroBatch]:
        """Texts are short and of very different lengths, so padding would otherwise be half of the work."""
        cost = _CPU_MICRO_BATCH_COST if self.args.device.type == "cpu" else _GPU_MICRO_BATCH_COST
        return [part for batch in self.execution.split(sequences) for part in split_by_length(batch, cost)]

    def get_eval_dataloader(self, eval_dataset: Any = None) -> Any:
        """Large batches, in which texts of one length find each other."""
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        return build_dataloader(dataset, _VALIDATION_BATCH * self.accelerator.num_processes, self.args, shuffle=False)

    def dummy_example(self, sequence: Encoded) -> Encoded:
        return sequence._replace(metadata={ANSWER: self.head.settings.labels.names[0]})

    def create_optimizer(self, *args: Any, **kwargs: Any) -> Any:
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new:
            with_own_rate(optimizer, [self.head.weight], lambda rate: max(rate, _HEAD_LEARNING_RATE))
            with_own_rate(optimizer, [self.head.bias], lambda rate: max(rate, _BIAS_LEARNING_RATE))
        return optimizer

    # Calibration

    @torch.no_grad()
    def held_out_logits(self, sequences: list[Encoded]) -> torch.Tensor:
        """The logits before calibration. The model must be in evaluation mode."""
        with self.accelerator.autocast():
            return self.head(all_pooled_states(self.model, sequences))

    def calibrate(self, logits: torch.Tensor, targets: torch.Tensor) -> None:
        self.head.settings = replace(self.head.settings, calibration=calibrate(self.head.settings, logits, targets))
        self._calibrated_step = self.state.global_step

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        """Every checkpoint is calibrated for its own weights, also between validations."""
        if self.eval_dataset and self.args.should_save and self._calibrated_step != self.state.global_step:
            count = len(self.eval_dataset)
            rows = np.unique(np.linspace(0, count - 1, min(count, _CALIBRATION_ROWS)).round().astype(int))
            sequences = collate([self.eval_dataset[row] for row in rows.tolist()])[BATCH_KEY].sequences
            self.model.eval()  # The next step switches it back.
            self.calibrate(self.held_out_logits(sequences).cpu(), self.targets(sequences))
        super().save_model(*args, **kwargs)


def _answer(sequence: Encoded) -> str:
    assert sequence.metadata
    return sequence.metadata[ANSWER]
