"""Hand encoded data to the trainer: from disk as it is needed, or from a stream."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from datasets import Dataset, IterableDataset, concatenate_datasets
from trl.trainer.sft_trainer import DataCollatorForLanguageModeling

from core.data.encode import Encoded
from core.data.prepare import Examples
from core.data.store import from_stored
from core.data.stream import Stream

WEIGHTS = "loss_weights"


def from_disk(examples: Examples, chosen: np.ndarray) -> Dataset:
    files = [Dataset.from_file(str(encoded.sequences_file)) for encoded in examples.sets]
    return concatenate_datasets(files).select(examples.sequence_numbers(chosen), keep_in_memory=True)


def from_stream(stream: Stream) -> IterableDataset:
    return IterableDataset.from_generator(_Rows(stream))


class _Rows:
    """`datasets` pickles a generator to name it, and copies it; neither may touch the stream, which counts its rows."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def __call__(self) -> Iterator[dict[str, Any]]:
        for sequence in self._stream:
            yield {"input_ids": sequence.input_ids, "spans": [float(n) for span in sequence.spans for n in span]}

    def __deepcopy__(self, memo: object) -> "_Rows":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, ("stream",)


@dataclass
class Collator:
    """TRL's padding, and beside its labels the weights, if any differs from 1."""

    pad: DataCollatorForLanguageModeling

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        sequences: list[Encoded] = [from_stored(row["input_ids"], row["spans"]) for row in rows]
        batch = self.pad([{"input_ids": one.input_ids, "labels": one.labels} for one in sequences])
        if any(weight != 1 for one in sequences for _, _, weight in one.spans):
            width = batch["labels"].shape[1]
            batch[WEIGHTS] = torch.tensor([one.weights + [0.0] * (width - len(one.input_ids)) for one in sequences])
        return batch
