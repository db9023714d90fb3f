"""Shorten a text or a list of names for a message."""

from collections.abc import Collection
from itertools import islice

_MOST_NAMED = 5


def shortened(text: str, characters: int) -> str:
    """The text's first `characters`, with an ellipsis if it has more."""
    return text if len(text) <= characters else text[:characters] + "…"


def first_few(items: Collection[object]) -> str:
    """The first few items, as in "2, 7, 9, 12, 15, …"."""
    return ", ".join(map(str, islice(items, _MOST_NAMED))) + (", …" if len(items) > _MOST_NAMED else "")
