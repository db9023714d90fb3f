"""The table of all runs. A row is rendered again only when its run has changed."""

import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from core.problems import UserError
from core.runs.folder import RunFolder, State
from core.runs.status import Status
from core.runs.workspace import Workspace
from webui.markup import render


@dataclass(frozen=True)
class _Row:
    id: str
    created: str
    place: float | None  # in the queue, whose last is at the top as the newest is
    modified: int
    live: bool
    markup: str


class RunTable:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rows: dict[RunFolder, _Row] = {}
        self._lock = threading.Lock()

    def changes(self, known_version: object) -> dict[str, Any]:
        """The live rows; and all rows too, unless the page's version of the others is still right."""
        with self._lock:
            self._rows = {run: row for run in self._workspace.folders() if (row := self._row(run))}
            rows = sorted(
                self._rows.values(), key=lambda row: (row.place is not None, row.place or 0, row.created), reverse=True
            )
        version = zlib.crc32(repr([(row.id, row.live or row.modified) for row in rows]).encode())
        return {
            "version": version,
            "all": None if version == known_version else "".join(row.markup for row in rows),
            "live": {row.id: row.markup for row in rows if row.live},
        }

    def _row(self, run: RunFolder) -> _Row | None:
        with suppress(OSError, UserError):
            modified, row = run.record_file.stat().st_mtime_ns, self._rows.get(run)
            if row and row.modified == modified and not row.live:
                return row
            status = Status.of(run)
            record = status.record
            place = record["place"] if record["state"] == State.QUEUED else None
            return _Row(record["id"], record["created_at"], place, modified, status.live, render("runs.row", status))
        return None
