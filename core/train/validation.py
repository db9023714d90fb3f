"""Compute a validation's metrics, over all its batches and ranks."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import torch

from core.data.tokens.encoded import Encoded
from core.train.fast.fallback import Work
from core.train.parallel.data_parallel import Shard, StepPlan
from core.train.row_scores import RowScores

if TYPE_CHECKING:
    from core.train.trainer import BaseTrainer


class ValidationInterrupted(Exception):
    """Raised by a callback to end a validation early, without a result."""


class Validator:
    """Validates with the loss and the metrics of training. A stage may override `batch_sums` and `metrics`."""

    def __init__(self, trainer: BaseTrainer) -> None:
        self.trainer = trainer
        # Generates completions at the end of each validation, and returns further metrics, with their `eval_`.
        self.generation_metrics: Callable[[BaseTrainer], dict[str, float]] | None = None
        self.has_exact_answers = False  # They are labels, short answers or JSON, and not free text.
        self.row_scores: dict[str, list[float]] = {}  # of the latest validation, by the metric's key in the log
        self._sums = torch.zeros(())
        self._row_count = 0
        self._row_numbers: dict[int, int] = {}  # of the current global batch's sequences, by their `id`
        self._own_rows: dict[str, dict[int, float]] = {}  # this rank's scores, by metric and row number

    def reset(self) -> None:
        self._sums = torch.zeros(())
        self._row_count = 0
        self._own_rows = {}

    def update(self, model: torch.nn.Module, sequences: list[Encoded]) -> None:
        """Add one global batch."""
        self._row_numbers = {id(sequence): number for number, sequence in enumerate(sequences, self._row_count)}
        self._row_count += len(sequences)
        self._sums = self._sums + self.batch_sums(model, sequences)

    def compute(self) -> dict[str, float]:
        """The metrics of all batches since `reset`. Every rank must call it."""
        totals = self.trainer.accelerator.reduce(self._sums).tolist()
        self.row_scores = {f"eval_{name}": self._of_all_ranks(rows) for name, rows in self._own_rows.items()}
        metrics = {f"eval_{name}": value for name, value in self.metrics(totals).items()}
        if self.generation_metrics:
            metrics |= self.generation_metrics(self.trainer)
        return metrics

    def batch_sums(self, model: torch.nn.Module, sequences: list[Encoded]) -> torch.Tensor:
        """This rank's sums for a global batch: the count of items, the loss, and then the stage's `metric_sums`."""
        return self.trainer.in_micro_batches(self.shard_of(sequences), partial(self._sum_micro_batches, model))

    def shard_of(self, sequences: list[Encoded]) -> Shard:
        return self.trainer.prepare_batch(sequences)

    def metrics(self, totals: list[float]) -> dict[str, float]:
        """The metrics, from `batch_sums` added up over all batches and ranks."""
        num_items, loss, *metric_sums = totals
        return {"loss": loss / num_items} | self.trainer.metrics_from_sums(num_items, metric_sums)

    def add_row_scores(self, sequences: list[Encoded], scores: RowScores) -> None:
        """Keep the scores of some of the current batch's sequences. A rank that has none must still give the names."""
        numbers = [self._row_numbers[id(sequence)] for sequence in sequences]
        for name, values in scores.items():
            self._own_rows.setdefault(name, {}).update(zip(numbers, values.tolist(), strict=False))

    def _of_all_ranks(self, rows: dict[int, float]) -> list[float]:
        values = [float(rows.get(number, 0)) for number in range(self._row_count)]
        return self.trainer.accelerator.reduce(torch.tensor(values, device=self.trainer.args.device)).tolist()

    def _sum_micro_batches(self, model: torch.nn.Module, step_plan: StepPlan) -> torch.Tensor:
        compute = partial(self._compute, model)
        return self.trainer.fallback.run(compute, step_plan.micro_batches, lambda sums: bool(sums.isfinite().all()))

    def _compute(self, model: torch.nn.Module, work: Work) -> torch.Tensor:
        trainer = self.trainer
        sums = []
        for micro_batch, weight in work:
            trainer.execution.begin(micro_batch)
            with trainer.micro_batch_context(micro_batch):
                loss, metric_sums, _, row_scores = trainer.execution.path.compute(model, micro_batch)
            self.add_row_scores(micro_batch if weight else [], row_scores or {})
            # Each rank of a sequence-parallel group counts the whole sequence.
            num_items = trainer.num_items(micro_batch) / trainer.data_parallel.sequence_parallel_size
            sums.append(torch.cat([loss.new_tensor([num_items]), loss[None], metric_sums.reshape(-1)]) * weight)
        return torch.stack(sums).sum(0)
