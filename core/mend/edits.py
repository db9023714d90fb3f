"""The edits that can be made to a dataset's rows, and what a series of them comes to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.locale import Phrase

RowId = str  # It stands for a row's content in the original, so it holds in every version, wherever the row moves.
NO_REASON = Phrase("")
_ADDED = "added-"


@dataclass(frozen=True)
class Correct:
    """Set these cells of a row, and keep its others. A column may be new."""

    row: RowId
    cells: Mapping[str, Any]
    reason: Phrase = NO_REASON


@dataclass(frozen=True)
class LeaveOut:
    row: RowId
    reason: Phrase = NO_REASON


@dataclass(frozen=True)
class PutBack:
    """Take back a row that was left out."""

    row: RowId
    reason: Phrase = NO_REASON


@dataclass(frozen=True)
class Revert:
    """Take back every correction of a row."""

    row: RowId
    reason: Phrase = NO_REASON


@dataclass(frozen=True)
class Add:
    """Add a row to the end of `file`, or else of the dataset's last file."""

    cells: Mapping[str, Any]
    reason: Phrase = NO_REASON
    file: str = ""


Edit = Correct | LeaveOut | PutBack | Revert | Add


@dataclass(frozen=True)
class Change:
    """Edits that were made together, and are undone together."""

    id: int
    edits: Sequence[Edit]
    title: Phrase
    who: str
    created_at: str
    snapshot: str  # the name of the file with the original's rows as they were then

    def row_of(self, index: int) -> RowId:
        """The row that one of its edits is about, or adds."""
        edit = self.edits[index]
        return f"{_ADDED}{self.id}-{index}" if isinstance(edit, Add) else edit.row


@dataclass
class RowEdits:
    """What the edits of one row come to."""

    corrected: dict[str, Any] = field(default_factory=dict)
    is_left_out: bool = False
    reason: Phrase = NO_REASON  # of the last edit
    added: Add | None = None
    snapshot: str = ""  # that of its first change
    ordinal: int = 0  # of an added row, among all that were ever added, so that no undo renumbers it


def is_added(row: RowId) -> bool:
    return row.startswith(_ADDED)


def net_edits(changes: Iterable[Change], active: frozenset[int]) -> dict[RowId, RowEdits]:
    """What the `active` ones of all changes come to, for each row that they leave other than it was."""
    rows: dict[RowId, RowEdits] = {}
    ordinal = 0
    for change in changes:
        for index, edit in enumerate(change.edits):
            ordinal += isinstance(edit, Add)
            row = change.row_of(index)
            if change.id not in active:
                continue
            if isinstance(edit, Add):
                rows[row] = RowEdits(reason=edit.reason, added=edit, snapshot=change.snapshot, ordinal=ordinal)
            elif row in rows or not is_added(row):  # Its adding may have been undone.
                _apply(edit, rows.setdefault(row, RowEdits(snapshot=change.snapshot)))
    return {row: net for row, net in rows.items() if net.corrected or net.is_left_out or net.added}


def _apply(edit: Correct | LeaveOut | PutBack | Revert, net: RowEdits) -> None:
    net.reason = edit.reason
    if isinstance(edit, Correct):
        net.corrected |= edit.cells
    elif isinstance(edit, Revert):
        net.corrected = {}
    else:
        net.is_left_out = isinstance(edit, LeaveOut)
