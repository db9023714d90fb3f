"""A row's marks: which model made it, what it derives from or asks about, and whether it is pinned to training.

They are columns of the file, so they survive a download, an edit in a spreadsheet and an upload.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from core.data.rows import column_key

MODEL_MADE = "model_made"  # the teacher's name; blank in a real row
MADE_FROM = "made_from"  # the hashes of the prompts that the row derives from
TRAIN_ONLY = "train_only"  # not blank in a row that is never held out
MARK_COLUMNS = (MODEL_MADE, MADE_FROM, TRAIN_ONLY)
# Beside `model_made`, these say where a row comes from.
SOURCE_PASSAGE = "source_passage"
SOURCE_FILE = "source_file"
SOURCE_ROW = "source_row"
SOURCE_FACT = "source_fact"  # the same in the rows that ask one question in several wordings
CHOSEN_BECAUSE = "chosen_because"
COLUMN_ROLES = "column_roles"  # the option `columns` as JSON, in a made file whose names do not tell the roles
SOURCE_COLUMNS = (SOURCE_PASSAGE, SOURCE_FILE, SOURCE_ROW, SOURCE_FACT, CHOSEN_BECAUSE, COLUMN_ROLES)

# Values of `train_only`. Any other, such as "yes", is read as `PINNED`.
PINNED = "yes"  # The row keeps its place in the draw of the held-out rows, so that no other row changes sides.
MOVED = "moved"  # Likewise, and it was held out until it was corrected.
ADDED = "added"  # The row came later, and the draw is made without it.

_HASH = re.compile(r"\bp([0-9a-f]{16})\b")  # The letter keeps a spreadsheet from reading a number.
_BLANK = frozenset(("", "no", "false", "0", "0.0", "none", "null", "nan"))
_MAX_NAME_CHARACTERS = 200

Item = TypeVar("Item")


class Marks(NamedTuple):
    teacher: str = ""  # the model that made the row
    made_from: tuple[int, ...] = ()
    pin: str = ""  # `PINNED`, `MOVED`, `ADDED` or nothing
    fact: str = ""  # of a made row, its `source_fact`

    def as_cells(self) -> dict[str, str]:
        """The marks that are set, as a file holds them."""
        hashes = " ".join(f"p{value:016x}" for value in self.made_from)
        cells = {MODEL_MADE: self.teacher, MADE_FROM: hashes, TRAIN_ONLY: self.pin, SOURCE_FACT: self.fact}
        return {name: value for name, value in cells.items() if value}


NO_MARKS = Marks()


def made_cells(teacher: str, made_from: Iterable[int] = ()) -> dict[str, str]:
    """The mark columns of a row that `teacher` made, having been shown the prompts with these hashes."""
    name = teacher if _text(teacher) else f"model {teacher}"  # A run may be named "0".
    return {MADE_FROM: ""} | Marks(name, tuple(sorted(set(made_from)))).as_cells()


def marks_of(cells: Mapping[str, Any], used_keys: Collection[str] = ()) -> Marks:
    """A row's marks. A column among `used_keys` has a role, and so is no mark."""
    names = _mark_names(tuple(cells))
    if not names:
        return NO_MARKS
    found = {key: _text(cells[name]) for key, name in names.items() if column_key(name) not in used_keys}
    pin = found.get(TRAIN_ONLY, "").casefold()
    teacher = found.get(MODEL_MADE, "")[:_MAX_NAME_CHARACTERS]
    return Marks(
        teacher=teacher,
        made_from=tuple(int(digits, 16) for digits in _HASH.findall(found.get(MADE_FROM, "").casefold())),
        pin=pin if pin in ("", MOVED, ADDED) else PINNED,
        fact=found.get(SOURCE_FACT, "") if teacher else "",
    )


def once_a_fact(items: Iterable[Item], marks: Callable[[Item], Marks]) -> Iterator[Item]:
    """The items without the later wordings of each fact. Their answer repeats, and would pass for a label."""
    seen: set[str] = set()
    for item in items:
        fact = marks(item).fact
        if not fact or fact not in seen:
            seen.add(fact)
            yield item


def are_mostly_facts(marks: Collection[Marks]) -> bool:
    return 2 * sum(bool(own.fact) for own in marks) > len(marks)


def roles_in(cells: Mapping[str, Any]) -> dict[str, Any]:
    """The roles that a row of a made file gives its columns. Empty for any other row."""
    with suppress(KeyError, TypeError, ValueError, AttributeError, RecursionError):
        roles = json.loads(cells[COLUMN_ROLES])
        names = [name for named in roles.values() for name in (named if isinstance(named, list) else [named])]
        if MODEL_MADE in cells and all(isinstance(name, str) for name in names):
            return roles
    return {}


def mark_keys(keys: Collection[str]) -> set[str]:
    """Those of a file's column keys that describe its rows, and are never taken for a prompt or an answer."""
    marks = {*MARK_COLUMNS, *(SOURCE_COLUMNS if MODEL_MADE in map(_mark_key, keys) else ())}
    return {key for key in keys if _mark_key(key) in marks}


def _mark_key(name: str) -> str:
    """A column's name as a mark's. A spreadsheet's user may have written `model_made` as "Model made"."""
    return column_key(name).replace(" ", "_")


@lru_cache(maxsize=64)
def _mark_names(names: tuple[str, ...]) -> dict[str, str]:
    """The mark columns among these, by their keys. A file's rows mostly have the same names."""
    return {key: name for name in names if (key := _mark_key(name)) in (*MARK_COLUMNS, SOURCE_FACT)}


def _text(value: Any) -> str:
    text = "" if value is None else " ".join(str(value).encode(errors="replace").decode().split())
    return "" if text.casefold() in _BLANK else text
