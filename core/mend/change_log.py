"""A dataset's changes on disk. The file is only appended to, so a crash or a second writer loses none."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from core.data.version_file import decode_cells, encode_cells
from core.locale import Phrase
from core.mend.edits import Add, Change, Correct, Edit, LeaveOut, PutBack, Revert, RowEdits, RowId, net_edits
from core.problems import Problem, UserError

_KINDS: dict[str, Any] = {"correct": Correct, "leave_out": LeaveOut, "put_back": PutBack, "revert": Revert, "add": Add}
_KIND_NAMES = {kind: name for name, kind in _KINDS.items()}


@dataclass(frozen=True)
class History:
    """Every change that was ever made, oldest first, and which of them are in force."""

    changes: list[Change] = field(default_factory=list)
    active: frozenset[int] = frozenset()

    @cached_property
    def rows(self) -> dict[RowId, RowEdits]:
        return net_edits(self.changes, self.active)


@dataclass(frozen=True)
class ChangeLog:
    """The file of a dataset's changes. To write, hold the lock of the dataset's folder."""

    file: Path

    def read(self) -> History:
        try:
            found = self.file.stat()
        except FileNotFoundError:
            return History()
        return _read(self.file, found.st_size, found.st_mtime_ns)

    def add(self, edits: Sequence[Edit], title: Phrase, who: str, snapshot: str) -> Change:
        change = Change(len(self.read().changes) + 1, edits, title, who, now(), snapshot)
        stored = [{**vars(edit), "kind": _KIND_NAMES[type(edit)], "reason": edit.reason.as_json()} for edit in edits]
        self._append(vars(change) | {"title": title.as_json(), "edits": stored})
        return change

    def switch(self, on: Collection[int], off: Collection[int], who: str) -> None:
        """Redo some changes, and undo others."""
        self._append({"on": sorted(on), "off": sorted(off), "who": who, "created_at": now()})

    def _append(self, event: dict[str, Any]) -> None:
        with self.file.open("ab+") as file:
            file.seek(max(file.tell() - 1, 0))
            if file.read(1) not in (b"", b"\n"):  # A crash cut a line short, of a change that was never confirmed.
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            file.write(f"{encode_cells(event)}\n".encode())
            file.flush()
            os.fsync(file.fileno())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@lru_cache(maxsize=4)
def _read(file: Path, size: int, modified: int) -> History:
    changes = []
    active: set[int] = set()
    try:
        for event in map(_event_from, file.read_bytes().split(b"\n")[:-1]):
            if isinstance(event, Change):
                changes.append(event)
                active.add(event.id)
            else:
                active = (active | {*event["on"]}) - {*event["off"]}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(Problem("edits_damaged", "dataset", path=file)) from None
    return History(changes, frozenset(active))


@lru_cache(maxsize=4096)  # So a change of many edits is not parsed again after each later one.
def _event_from(line: bytes) -> Change | dict[str, Any]:
    event = decode_cells(line.decode())
    if "edits" not in event:
        return event
    event |= {"edits": [*map(_edit_from, event["edits"])], "title": Phrase.from_json(event["title"])}
    return Change(**event)


def _edit_from(stored: dict[str, Any]) -> Edit:
    kind = _KINDS[stored.pop("kind")]
    return kind(**stored | {"reason": Phrase.from_json(stored["reason"])})
