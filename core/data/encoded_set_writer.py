"""Writes encoded rows into a folder that `EncodedSet` reads, a batch at a time."""

import json
from array import array
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from core.data.audit.dropped_file import cells_as_json
from core.data.encoded_set import FLAG_BITS, INDEX_FIELDS, SCHEMA
from core.data.example_files import example_line
from core.data.held_out.prompts import TURN_DTYPE, turns_of
from core.data.images import file_stamps, fingerprint_bytes
from core.data.marks import NO_MARKS
from core.data.pipeline import EncodedRow
from core.data.source import Entry, Source
from core.data.system_prompt import METADATA_KEY, SystemPrompts
from core.data.tokens.encoded import Encoded
from core.files import sync_file

_WRITE_EVERY_TOKENS = 200_000


def write_encoded_set(folder: Path, source: Source, rows: Iterable[EncodedRow], content: list[str]) -> None:
    index = array("Q")
    turns = array("Q")
    dropped_lengths = []
    row_count = 0
    system_prompts = SystemPrompts()
    with (
        pa.ipc.new_stream(str(folder / "sequences.arrow"), SCHEMA) as stream,
        (folder / "dropped.jsonl").open("w") as dropped,
        (folder / "examples.jsonl").open("wb") as texts,
        (folder / "marks.jsonl").open("w") as marks,
    ):
        writer = _SequenceWriter(stream)
        written = 0  # bytes in `texts`, whose `tell` would cost a system call for each row
        for row in rows:
            row_count += 1
            if row.sequences:
                if row.entry.marks != NO_MARKS:
                    print(json.dumps([len(index) // len(INDEX_FIELDS), *row.entry.marks]), file=marks)
                index.extend(_write_example(row, writer))
                example = row.entry.example
                assert example
                own_turns = turns_of(example)
                turns.extend(chain.from_iterable(own_turns))
                index.extend((written, len(own_turns)))
                written += texts.write(example_line(example))
                system_prompts.add(example)
            else:
                print(_dropped_line(source, row.entry), file=dropped)
                if row.length:
                    dropped_lengths.append(row.length)
        writer.flush()
    np.save(folder / "turns.npy", np.frombuffer(turns, TURN_DTYPE))
    np.save(folder / "index.npy", np.frombuffer(index, dtype=[(name, "u8") for name in INDEX_FIELDS]))
    metadata = {
        "entry": source.dataset.entry,
        "files": source.names,
        "rows": row_count,
        METADATA_KEY: system_prompts.found,
        "content": content,
        "dropped_lengths": dropped_lengths,
        "images": file_stamps(source.image_files),
        "layouts": {name: asdict(layout) for name, layout in source.layouts.items()},
        "warnings": [warning.as_json() for warning in source.warnings],
    }
    (folder / "about.json").write_text(json.dumps(metadata))
    for file in folder.iterdir():
        sync_file(file)


def _dropped_line(source: Source, entry: Entry) -> str:
    dropped = source.dropped_row(entry)
    content = cells_as_json(entry.row, source.layouts[dropped.file].columns)
    return json.dumps([dropped.file, dropped.row, dropped.reason.as_json(), dropped.code, content])


def _write_example(row: EncodedRow, writer: "_SequenceWriter") -> tuple[int, ...]:
    """Write a kept row's sequences, and return its values for all but the last two of `INDEX_FIELDS`.

    Resume compares the hashes with those that the run began with, so what goes into them must not change.
    """
    entry, sequences, length = row
    first = writer.count
    example_hash = xxhash.xxh3_64()
    tokens = trained = 0
    images = b""
    for sequence in sequences:
        ids = array("i", sequence.input_ids)
        extras = sequence.extras_json()
        writer.add(sequence, ids, extras)
        example_hash.update(ids)
        example_hash.update(repr(sequence.spans).encode())
        if extras:
            # An image counts by its content, not by its path.
            images = b"".join(map(fingerprint_bytes, sequence.images))
            example_hash.update(sequence._replace(images=()).extras_json().encode())
            example_hash.update(images)
        tokens += len(ids)
        trained += sequence.trained_tokens
        if sequence.rejected:
            tokens += len(sequence.rejected.input_ids)
            trained += sequence.rejected.trained_tokens
    prompt_hash = xxhash.xxh3_64_intdigest(ids[: _last_answer_start(sequence)].tobytes() + images)
    flags = sum(FLAG_BITS[flag] for flag in entry.flags)
    if images:
        flags |= FLAG_BITS["has_images"]
    counts = (len(sequences), length, tokens, trained)
    return (entry.file, entry.row.number, first, *counts, flags, prompt_hash, example_hash.intdigest())


def _last_answer_start(sequence: Encoded) -> int:
    """Where the prompt ends. For token ids, that is where the loss starts; text trained throughout is all prompt."""
    start = sequence.prompt_length or sequence.spans[0][0]
    return start if start > 1 else len(sequence.input_ids)


class _SequenceWriter:
    """Collects sequences in flat arrays, as Arrow lays out its columns, and writes them a batch at a time."""

    def __init__(self, stream: Any) -> None:
        self.count = 0  # of all sequences added so far
        self._stream = stream
        self._start_batch()

    def _start_batch(self) -> None:
        self._ids = array("i")
        self._id_offsets = array("i", [0])
        self._spans = array("d")
        self._span_offsets = array("i", [0])
        self._prompt_lengths = array("i")
        self._sizes = array("i")
        self._extras: list[str] = []
        self._batch_tokens = 0

    def add(self, sequence: Encoded, ids: "array[int]", extras: str) -> None:
        """Add a sequence. Its ids as an array and its extra fields as JSON are passed in, so as to be made once."""
        if self._batch_tokens > _WRITE_EVERY_TOKENS:
            self.flush()
        self._ids.extend(ids)
        self._id_offsets.append(len(self._ids))
        for span in sequence.spans:
            self._spans.extend(span)
        self._span_offsets.append(len(self._spans))
        self._prompt_lengths.append(sequence.prompt_length)
        self._sizes.append(sequence.padded_tokens)
        self._extras.append(extras)
        self._batch_tokens += len(ids) + len(extras) // 4  # A token takes four bytes.
        self.count += 1

    def flush(self) -> None:
        columns = [
            pa.ListArray.from_arrays(np.asarray(self._id_offsets), np.asarray(self._ids)),
            pa.ListArray.from_arrays(np.asarray(self._span_offsets), np.asarray(self._spans)),
            np.asarray(self._prompt_lengths),
            np.asarray(self._sizes),
            self._extras,
        ]
        self._stream.write_batch(pa.record_batch(columns, schema=SCHEMA))
        self._start_batch()
