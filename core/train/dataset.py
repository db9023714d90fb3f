"""The encoded data as the trainer's datasets: read from disk as it is needed, or from a stream.

An item of a dataset is a list of sequences. Without `packing`, each item holds one.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from datasets import Dataset, IterableDataset, concatenate_datasets

from core.config.options import Options
from core.data.cutoff import block_size_for, completion_length
from core.data.prepare import Examples, Origin
from core.data.stream import Stream
from core.data.tokens.encoded import Encoded
from core.evaluate.cases import last_answer_only
from core.model.inputs import TrainingInputs
from core.model.memory import ModelShape
from core.train.dataloader import SEQUENCE_COLUMNS
from core.train.resolve import Workload

T = TypeVar("T")


@dataclass(frozen=True)
class TrainingData:
    """A run's datasets and their sizes. The sizes of a stream are those of its first rows."""

    train: Dataset | IterableDataset
    validation: Dataset | None
    stream: Stream | None
    train_items: int
    lengths: np.ndarray  # tokens in each sequence, for validation too
    mean_item: float  # tokens in a training item, on average
    cutoff: int

    @staticmethod
    def of(inputs: TrainingInputs, options: Options) -> "TrainingData":
        data = inputs.data
        train = _StoredSequences(data.examples, data.train)
        validation = _StoredSequences(data.examples, data.validation, data.partly_seen.tolist())
        pack_tokens = block_size_for(options, data.cutoff) if options.packs else 0
        shuffles_packs = options.packs and options.train_sampling_strategy == "random"
        train_dataset = train.dataset(pack_tokens, options.dataset_seed if shuffles_packs else None)
        stream = Stream(data, options, inputs.encoder) if options.streaming else None
        return TrainingData(
            train=_streaming_dataset(stream, pack_tokens) if stream else train_dataset,
            validation=validation.dataset() if len(data.validation) else None,
            stream=stream,
            train_items=len(train_dataset),
            lengths=np.concatenate([train.lengths, validation.lengths]),
            mean_item=float(train.lengths.sum() / len(train_dataset)),
            cutoff=data.cutoff,
        )

    def workload(self, shape: ModelShape, options: Options, teacher: ModelShape | None = None) -> Workload:
        batch_size = options.per_device_train_batch_size * options.gradient_accumulation_steps
        longest = self.lengths.max()
        if self.stream:  # Rows that are yet to come may fill the cutoff.
            longest = self.cutoff * options.stage_spec.dataset_type.sequences_per_example
        if self.stream or options.packs:
            largest_step = batch_size * max(longest, block_size_for(options, self.cutoff))
        else:
            largest_step = np.sort(self.lengths)[-batch_size:].sum()
        if options.is_online:
            completion = completion_length(options)
            longest += completion
            largest_step = (largest_step + batch_size * completion) * options.completions_per_prompt
        validation_items = len(self.validation or ())
        return Workload(
            shape, self.train_items, validation_items, int(longest), self.mean_item, int(largest_step), teacher
        )


class _StoredSequences:
    """The sequences of the selected examples, in the cache's files. `last_only` ones have a loss on one answer."""

    def __init__(self, examples: Examples, selected: np.ndarray, last_only: Collection[int] = ()) -> None:
        files = [Dataset.from_file(str(encoded.sequences_file)) for encoded in examples.sets]
        self._examples = examples
        self._table = concatenate_datasets(files)
        # For each selected sequence: its row in the table, the number of its example, and its tokens.
        self._rows = examples.sequence_numbers(selected)
        self._example_numbers = np.repeat(selected, examples.column("sequences")[selected].astype(np.int64))
        self._last_only = set(last_only)
        if last_only:  # A template may give earlier answers sequences of their own.
            is_last = np.diff(self._example_numbers, append=-1) != 0
            is_kept = is_last | ~np.isin(self._example_numbers, list(last_only))
            self._rows = self._rows[is_kept]
            self._example_numbers = self._example_numbers[is_kept]
        self.lengths = self._table.data.column("size").to_numpy()[self._rows]

    def dataset(self, pack_tokens: int = 0, seed: int | None = None) -> Dataset:
        """A dataset of packs, or of single sequences if `pack_tokens` is 0.

        With a `seed`, the packs are filled in a random order, since files often come sorted.
        """
        count = len(self._rows)
        order = np.arange(count) if seed is None else np.random.RandomState(seed).permutation(count)
        indices = list(_pack(order, self.lengths.__getitem__, pack_tokens)) if pack_tokens else order[:, None]
        return Dataset.from_dict({"indices": indices}).with_transform(_Unhashed(self._read_items))

    def _read_items(self, batch: dict[str, list[list[int]]]) -> dict[str, list[Any]]:
        items = [self._read_item(indices) for indices in batch["indices"]]
        columns = {column: [item[column] for item in items] for column in SEQUENCE_COLUMNS}
        return columns | {"origins": [self._origins(indices) for indices in batch["indices"]]}

    def _read_item(self, indices: list[int]) -> dict[str, list[Any]]:
        item = self._table[self._rows[indices]]
        for at, example in enumerate(self._example_numbers[indices].tolist() if self._last_only else ()):
            if example in self._last_only:
                sequence = last_answer_only(Encoded.from_arrow(*(item[column][at] for column in SEQUENCE_COLUMNS)))
                item["spans"][at] = [float(number) for span in sequence.spans for number in span]
        return item

    def _origins(self, indices: list[int]) -> list[dict[str, Any]]:
        numbers = self._example_numbers[indices].tolist()
        return [Origin(*self._examples.row_of(number), number)._asdict() for number in numbers]


def _streaming_dataset(stream: Stream, pack_tokens: int) -> IterableDataset:
    def items() -> Iterator[dict[str, Any]]:
        for pack in _pack(stream, lambda entry: len(entry[0].input_ids), pack_tokens):
            yield {
                "input_ids": [sequence.input_ids for sequence, _ in pack],
                "spans": [[float(number) for span in sequence.spans for number in span] for sequence, _ in pack],
                "asked": [sequence.prompt_length for sequence, _ in pack],
                "more": [sequence.extras_json() for sequence, _ in pack],
                "origins": [origin._asdict() for _, origin in pack],
            }

    return IterableDataset.from_generator(_Unhashed(items))


def _pack(entries: Iterable[T], length_of: Callable[[T], int], max_tokens: int) -> Iterator[list[T]]:
    """Fill packs of up to `max_tokens`, in order. No pack is ever padded, so a tighter fit would gain nothing."""
    pack: list[T] = []
    tokens = 0
    for entry in entries:
        if pack and tokens + length_of(entry) > max_tokens:
            yield pack
            pack, tokens = [], 0
        pack.append(entry)
        tokens += length_of(entry)
        if tokens >= max_tokens:
            yield pack
            pack, tokens = [], 0
    if pack:
        yield pack


@dataclass(frozen=True)
class _Unhashed:
    """Wraps a function that `datasets` would pickle for a fingerprint, and deep-copy, with all the data behind it."""

    function: Callable[..., Any]

    def __call__(self, *args: Any) -> Any:
        return self.function(*args)

    def __deepcopy__(self, memo: object) -> "_Unhashed":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, ("unhashed",)
