"""Micro-batches, and the stock path for computing them: padded, with TRL's loss. The other path is in `fast/`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch

from core.data.tokens.encoded import Encoded
from core.model.batches import round_up
from core.train.row_scores import RowScores

MicroBatch = list[Encoded]  # the sequences of one forward and backward pass


class MicroBatchOutput(NamedTuple):
    loss: torch.Tensor  # (), summed over the micro-batch's items
    metric_sums: torch.Tensor  # () or (metrics,), summed likewise
    aux_loss: torch.Tensor | None = None  # (), a MoE's load-balancing loss, times its coefficient
    row_scores: RowScores | None = None  # needed only in validation, to choose the run's result


class ComputePath(Protocol):
    """A way to form and compute micro-batches. All paths give the same gradient."""

    def split(self, sequences: list[Encoded], max_tokens: int) -> list[MicroBatch]:
        """Group the sequences into micro-batches of at most `max_tokens`. A longer sequence goes alone."""

    @property
    def compute(self) -> Callable[[torch.nn.Module, MicroBatch], MicroBatchOutput]:
        """The forward pass."""

    def suspended(self) -> AbstractContextManager[None]:
        """A context in which the model works as transformers made it, for generation."""


@dataclass
class StockPath:
    compute: Callable[[torch.nn.Module, MicroBatch], MicroBatchOutput]  # the stage's `compute_micro_batch`
    pad_to_multiple_of: int

    def split(self, sequences: list[Encoded], max_tokens: int) -> list[MicroBatch]:
        """Sequences of similar length share a micro-batch, so that little of it is padding."""
        micro_batches: list[MicroBatch] = []
        padded_width = 0  # of the last micro-batch
        for sequence in sorted(sequences, key=lambda sequence: -sequence.padded_tokens):
            width = round_up(sequence.padded_tokens, self.pad_to_multiple_of)
            has_room = micro_batches and padded_width * (len(micro_batches[-1]) + 1) <= max_tokens
            needs_much_padding = padded_width - width > max_tokens // 16
            if needs_much_padding or not has_room:
                micro_batches.append([])
                padded_width = width
            micro_batches[-1].append(sequence)
        return micro_batches

    @contextmanager
    def suspended(self) -> Iterator[None]:
        yield


def split_by_length(micro_batch: MicroBatch, cost: int) -> list[MicroBatch]:
    """Split a micro-batch, which has its longest sequence first, wherever that saves more than `cost` padded tokens."""
    width = micro_batch[0].length
    savings = [(width - sequence.length) * (len(micro_batch) - at) for at, sequence in enumerate(micro_batch)]
    if max(savings) <= cost:
        return [micro_batch]
    at = savings.index(max(savings))
    return [*split_by_length(micro_batch[:at], cost), *split_by_length(micro_batch[at:], cost)]
