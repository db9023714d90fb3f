"""The answers so far, kept in the job's folder so that it can resume. Each line of the file is one whole chunk."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class Answer(NamedTuple):
    """A row's prediction; or, with a `code`, the reason why it has none."""

    row: int
    prompt: str = ""  # its start, for the preview
    text: str = ""
    confidence: float = 0.0
    labels: Sequence[str] | None = None
    is_cut: bool = False  # by `max_new_tokens`
    code: str = ""
    reason: Any = None  # a stored `Phrase`
    is_truncated: bool = False  # A classifier read only the start of its text.


class AnswerLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "answers.jsonl"

    def __iter__(self) -> Iterator[Answer]:
        for _, chunk in self._chunks():
            yield from (Answer(*values) for values in chunk)

    def recover(self) -> int:
        """Cut off the line that a kill or a power cut left unfinished. Returns how many rows are answered."""
        size = rows = 0
        for length, chunk in self._chunks():
            size += length
            rows += len(chunk)
        self.path.touch()
        os.truncate(self.path, size)
        return rows

    def append(self, chunk: Sequence[Answer]) -> None:
        with self.path.open("ab") as file:
            file.write(json.dumps(chunk).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _chunks(self) -> Iterator[tuple[int, list[list[Any]]]]:
        """Each line's length and content, up to the first that is not whole."""
        with suppress(FileNotFoundError, ValueError), self.path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n"):
                    yield len(line), json.loads(line)
