"""How lists of labels are written: the labels' spellings, and what stands before, between and after them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from core.data.labels import LabelSet, listed_labels, split_labels

_LISTED_ITEM = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,\[\]]+)""")


@dataclass(frozen=True)
class ListForm:
    """The pieces of which lists of labels are written, each as the data spells it. A piece may be empty."""

    openings: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    separators: tuple[str, ...] = ()
    closings: tuple[str, ...] = ()

    @staticmethod
    def of(lists: Sequence[Sequence[str]]) -> "ListForm":
        """Each list is its opening, its items with a separator between each two, and its closing."""
        slices = (slice(1), slice(1, None, 2), slice(2, -1, 2), slice(-1, None))
        return ListForm(*(distinct(piece for pieces in lists for piece in pieces[part]) for part in slices))

    def __or__(self, other: "ListForm") -> "ListForm":
        return ListForm(*(distinct(getattr(self, one.name) + getattr(other, one.name)) for one in fields(self)))


def list_pieces(answer: str, labels: LabelSet) -> list[str]:
    """An answer cut at the edges of its labels, so that those are at the odd places."""
    if listed_labels(answer) is not None:
        return _LISTED_ITEM.split(answer)
    spelt = split_labels(answer, labels.separator)
    patterns = (r"\s+".join(map(re.escape, label.split())) for label in sorted(spelt, key=len, reverse=True))
    return re.split(f"({'|'.join(patterns)})", answer, flags=re.IGNORECASE) if spelt else [answer]


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
