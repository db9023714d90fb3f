"""What the audit reports about rows: the dropped ones, findings, and the phrases that name rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from core.locale import Phrase, join_phrases, phrase
from core.problems import Problem

if TYPE_CHECKING:
    import numpy as np

    from core.data.prepare import Examples

ROWS_NAMED = 5


class Dropped(NamedTuple):
    file: str
    row: int
    reason: Phrase
    code: str


@dataclass(frozen=True)
class Finding:
    """A warning of the audit, with the first few examples that it is about."""

    problem: Problem
    examples: Sequence[tuple[int, str]] = ()  # each one's index among the kept examples, and its row's number
    dataset: int | None = None  # the index of the one dataset that it is about


def rows_finding(examples: Examples, indices: np.ndarray, code: str, option: str, **values: object) -> Finding:
    """A finding that counts the examples at `indices`, and names the rows of the first few."""
    rows = {int(index): examples.row_of(index) for index in indices[:ROWS_NAMED]}
    problem = Problem(code, option, count=f"{len(indices):,}", where=name_rows(rows.values(), len(indices)), **values)
    return Finding(problem, [(index, str(number)) for index, (_, number) in rows.items()])


def name_rows(rows: Iterable[tuple[str, int]], count: int) -> Phrase:
    """Name the first few of `count` rows, as in "a.csv, rows 2, 7, …"."""
    by_file: dict[str, list[str]] = {}
    for file, row in rows:
        by_file.setdefault(file, []).append(str(row))
    parts = []
    for file, numbers in by_file.items():
        key = "reasons.row" if len(numbers) == 1 else "reasons.rows"
        parts.append(phrase(key, file=file, rows=", ".join(numbers)))
    named = join_phrases(parts, "; ")
    has_more = count > sum(map(len, by_file.values()))
    return join_phrases([named, ", …"]) if has_more else named


def describe_dropped(dropped: Sequence[Dropped]) -> Phrase:
    """Every kind of reason, the commonest first, each with its count and its first rows.

    Reasons that differ only in a detail, such as an image's name, count as one, and that of the first row is given.
    """
    by_kind: dict[tuple[str, str | None], list[Dropped]] = {}
    for row in dropped:
        by_kind.setdefault((row.code, row.reason.key), []).append(row)
    parts = []
    for rows in sorted(by_kind.values(), key=len, reverse=True):
        where = name_rows([(row.file, row.row) for row in rows[:ROWS_NAMED]], len(rows))
        reason = rows[0].reason
        if any(row.reason != reason for row in rows):
            reason = phrase("reasons.or_alike", reason=reason)
        key = "reasons.counted" if len(rows) > 1 else "reasons.counted_one"
        parts.append(phrase(key, where=where, reason=reason, count=f"{len(rows):,}"))
    return join_phrases(parts, "; ")
