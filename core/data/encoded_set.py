"""An encoded dataset's folder, and `EncodedSet`, which reads it without loading it into memory.

The folder holds:

- sequences.arrow: every sequence's tokens and loss spans (`SCHEMA`)
- index.npy: a record for each kept example (`INDEX_FIELDS`)
- examples.jsonl: each kept example as text (`example_files`); release 0.1 has neither this nor the next
- turns.npy: the hashes of each kept example's prompts (`prompts.Turn`)
- marks.jsonl: the index and the `Marks` of each kept example that has any; release 0.1 lacks it
- dropped.jsonl: a line for each dropped row
- about.json: the dataset's entry, its files, their layouts and the warnings
- tokenizer.json: to decode the sequences without transformers

A run names its folders, so those of earlier releases must stay readable: keep the stored names and the flags' order.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from core.data.audit.findings import Dropped
from core.data.example_files import example_from
from core.data.examples import Example
from core.data.marks import Marks
from core.data.tokens.encoded import Encoded
from core.locale import Phrase

# What can be noted of a kept example. Each is a bit in the index; the audit reports most as the problem of that code.
# Nothing sets `end_token_in_text`, which holds its bit's place.
FLAGS = (
    *("answers_cut", "placeholders", "marker_repeats", "end_token_in_text", "text_beside_call", "scaled"),
    *("plain_template", "system_in_user", "tools_rewritten", "reasoning_inline", "control_codes", "unanswered"),
    *("no_reference", "bad_answer", "unpaired", "characters_lost", "has_images"),
    *("characters_destroyed", "reasoning_dropped", "calls_unreadable", "texts_cut"),
)
FLAG_BITS = {flag: 1 << bit for bit, flag in enumerate(FLAGS)}
INDEX_FIELDS = (
    "file",  # an index into about.json's `files`
    "row",
    "first",  # the index of the example's first sequence in sequences.arrow
    "sequences",
    "length",  # of its longest sequence, before truncation
    "tokens",
    "trained",  # how many of the tokens have a loss
    "remarks",  # the bits of its FLAGS
    "prompt",  # a hash of the last prompt's tokens and images
    "whole",  # a hash of all its tokens, weights and images, of which the data fingerprint is made
    "line",  # where its line starts in examples.jsonl
    "turns",  # how many records it has in turns.npy
)
SCHEMA = pa.schema(
    {
        "input_ids": pa.list_(pa.int32()),
        "spans": pa.list_(pa.float64()),  # flat: start, end, weight, start, and so on
        "asked": pa.int32(),  # the prompt's length
        "size": pa.int32(),  # the tokens that it takes up in a micro-batch
        "more": pa.large_string(),  # the fields that most sequences lack, as JSON
    }
)


@dataclass(frozen=True)
class EncodedSet:
    """Reads one dataset's folder in the cache."""

    folder: Path

    @property
    def sequences_file(self) -> Path:
        return self.folder / "sequences.arrow"

    @property
    def tokenizer_file(self) -> Path:
        return self.folder / "tokenizer.json"

    @cached_property
    def metadata(self) -> dict[str, Any]:
        return json.loads((self.folder / "about.json").read_bytes())

    @cached_property
    def index(self) -> np.ndarray:
        return np.load(self.folder / "index.npy", mmap_mode="r")

    @cached_property
    def longest(self) -> int:
        """The tokens in the longest example before truncation, a dropped one too. A split text counts as one block."""
        return max([int(self.index["length"].max(initial=0)), *self.metadata["dropped_lengths"]])

    @property
    def has_text(self) -> bool:
        return "line" in (self.index.dtype.names or ())

    @property
    def turns(self) -> np.ndarray:
        return np.load(self.folder / "turns.npy")

    @property
    def marks(self) -> dict[int, Marks]:
        file = self.folder / "marks.jsonl"
        lines = map(json.loads, file.read_bytes().splitlines()) if file.exists() else ()
        return {example: Marks(teacher, tuple(made_from), *others) for example, teacher, made_from, *others in lines}

    def text_of(self, example: int) -> Example:
        [text] = self.texts_of([example])
        return text

    def texts_of(self, examples: Iterable[int]) -> Iterator[Example]:
        starts = self.index["line"]
        with (self.folder / "examples.jsonl").open("rb") as file:
            for example in examples:
                file.seek(int(starts[example]))
                yield example_from(json.loads(file.readline()))

    @cached_property
    def dropped(self) -> list[Dropped]:
        return [row for row, _ in self.dropped_with_cells()]

    def dropped_with_cells(self) -> Iterator[tuple[Dropped, str]]:
        """Each dropped row, with its content as JSON text."""
        with (self.folder / "dropped.jsonl").open() as file:
            for line in file:
                name, row, reason, code, cells = json.loads(line)
                yield Dropped(name, row, Phrase.from_json(reason), code), cells

    def with_flag(self, flag: str) -> np.ndarray:
        """The indices of the examples that have one of `FLAGS`."""
        return np.flatnonzero(self.index["remarks"] & FLAG_BITS[flag])

    def row_of(self, example: int) -> tuple[str, int]:
        """The file and the row number that an example came from."""
        return self.metadata["files"][self.index["file"][example]], int(self.index["row"][example])

    def sequences_of(self, example: int) -> list[Encoded]:
        first = int(self.index["first"][example])
        count = int(self.index["sequences"][example])
        return [Encoded.from_arrow(**stored) for stored in self._table.slice(first, count).to_pylist()]

    def metadata_values(self, key: str) -> list[Any]:
        """One entry of `Encoded.metadata`, for each sequence."""
        extras = self._table.column("more").to_pylist()
        values = {more: (Encoded.from_arrow([], [], more=more).metadata or {}).get(key) for more in set(extras)}
        return [values[more] for more in extras]

    @cached_property
    def _table(self) -> pa.Table:
        return pa.ipc.open_stream(pa.memory_map(str(self.sequences_file))).read_all()
