"""The rows that an evaluation or a prediction asked, kept in its folder so that one can be corrected later.

The files that they came from may have changed by then.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from core.data.example_files import example_from, example_line
from core.data.examples import Conversation, Example, RawText
from core.data.held_out.prompts import Turn, turns_of
from core.data.marks import NO_MARKS, Marks, marks_of
from core.files import replace_file
from core.runs.folder import RunFolder

_FILE = "asked_rows.jsonl"


class AskedRow(NamedTuple):
    example: Conversation | RawText  # up to the answer that was asked for, and without its images
    turn: Turn  # the hashes of that answer's prompt
    last_turn: Turn  # those of the whole row's last answer
    answer: str  # the model's; empty if it was cut off, or may be a tool call in the model's own syntax
    has_reference: bool
    has_images: bool = False
    marks: Marks = NO_MARKS

    @staticmethod
    def of(
        example: Example | None, answer: str, has_reference: bool, marks: Marks = NO_MARKS, message: int = -1
    ) -> "AskedRow | None":
        """The row for one answer of an example.

        `message` is the index of the answer among a conversation's messages. None where nothing was asked.
        """
        if isinstance(example, RawText) and example.prompt:
            [turn] = turns_of(example)
            return AskedRow(example, turn, turn, answer, has_reference, False, marks)
        if not isinstance(example, Conversation):
            return None
        so_far = Conversation(example.messages[: message + 1 or None], example.tools, example.images)
        turn, last_turn = turns_of(so_far)[-1], turns_of(example)[-1]
        answer = "" if example.tools else answer
        return AskedRow(replace(so_far, images=[]), turn, last_turn, answer, has_reference, bool(example.images), marks)


def write_asked_rows(job: RunFolder, rows: Iterable[AskedRow | None]) -> None:
    replace_file(job.path / _FILE, b"".join(_line(row) if row else b"null\n" for row in rows))


def has_asked_rows(job: RunFolder) -> bool:
    """The jobs of earlier releases have none."""
    return (job.path / _FILE).exists()


def read_asked_rows(job: RunFolder, indices: Collection[int]) -> dict[int, AskedRow]:
    """Those of the rows at these indices that can be read."""
    rows = {}
    with suppress(OSError, ValueError, LookupError, TypeError), (job.path / _FILE).open("rb") as file:
        for index, line in zip(range(max(indices, default=-1) + 1), file, strict=False):
            if index in indices and (stored := json.loads(line)):
                example = example_from(stored)
                assert isinstance(example, Conversation | RawText)
                turns = (Turn(*stored["turn"]), Turn(*stored["last_turn"]))
                facts = (stored["model_answer"], stored["has_reference"], stored["has_images"])
                rows[index] = AskedRow(example, *turns, *facts, marks_of(stored))
    return rows


def _line(row: AskedRow) -> bytes:
    hashes = {"turn": row.turn, "last_turn": row.last_turn}
    facts = {"model_answer": row.answer, "has_reference": row.has_reference, "has_images": row.has_images}
    return example_line(row.example, **hashes, **facts, **row.marks.as_cells())
