"""Draw examples from all over a dataset, which may be sorted by label."""

import random
from itertools import chain, islice
from typing import NamedTuple

from core.data.held_out.stored import HeldOutRow
from core.data.source import Source

_COUNTED_ROWS = 1_000_000
_SAMPLED_ROWS = 20_000


class Sample(NamedTuple):
    rows: list[HeldOutRow]  # all that can be used, unless they are very many
    total: int  # about how many can be used. Beyond a million, they are not counted.
    is_counted: bool = True  # to its end


def sample_of(source: Source) -> Sample:
    stored = chain.from_iterable(source.rows(name, quietly=True) for name in source.names)
    total = sum(1 for _ in islice(stored, _COUNTED_ROWS))
    used = source.sample(total) or range(total)
    drawn = {*random.Random(0).sample(sorted(used), min(len(used), _SAMPLED_ROWS))}
    rows = [
        HeldOutRow(
            entry.example, source.names[entry.file], entry.row.number, "no_reference" not in entry.flags, entry.marks
        )
        for entry in islice(source.entries(drawn), max(len(drawn), 1))
        if entry.example
    ]
    return Sample(rows, round(len(used) * len(rows) / max(len(drawn), 1)), len(used) < _COUNTED_ROWS)
