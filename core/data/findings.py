"""What the audit tells the user about rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.locale import in_english
from core.problems import Problem

ROWS_NAMED = 5


class Dropped(NamedTuple):
    file: str
    row: int
    reason: str
    code: str


@dataclass(frozen=True)
class Finding:
    """`examples` are the first few that it is about, each as its place among the kept examples and its row's name."""

    problem: Problem
    examples: Sequence[tuple[int, str]] = ()


def name_rows(rows: Iterable[tuple[str, int]], count: int) -> str:
    """Such as "a.csv, rows 2, 7, …"."""
    by_file: dict[str, list[str]] = {}
    for file, row in rows:
        by_file.setdefault(file, []).append(str(row))
    parts = [
        in_english("reasons.row" if len(ns) == 1 else "reasons.rows", file=f, rows=", ".join(ns))
        for f, ns in by_file.items()
    ]
    return "; ".join(parts) + (", …" if count > sum(map(len, by_file.values())) else "")


def describe_dropped(dropped: Sequence[Dropped]) -> str:
    """The commonest reasons, each with its first rows."""
    parts = []
    for reason, count in Counter(row.reason for row in dropped).most_common(3):
        rows = [(row.file, row.row) for row in dropped if row.reason == reason][:ROWS_NAMED]
        parts.append(f"{name_rows(rows, count)}: {reason}")
    return "; ".join(parts)
