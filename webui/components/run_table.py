"""The table of all runs. A row is rendered again only when its run has changed."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core.files import bytes_in
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.upkeep import searchable
from core.runs.workspace import Workspace
from core.scheduler.places import Place, places
from core.scheduler.status import Status
from core.sweeps.folder import SweepFolder, all_sweeps
from webui.components.sweep import sweep_row
from webui.markup import render


@dataclass(frozen=True)
class _Row:
    id: str
    created: str
    place: float | None  # in the queue. Queued rows come first, with the back of the queue at the top.
    modified: int  # changes whenever the row must be rendered again
    live: bool
    markup: str
    words: str = ""  # by which a search finds it


class RunTable:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rows: dict[RunFolder, _Row] = {}
        self._sweep_rows: dict[SweepFolder, _Row] = {}
        self._places: dict[str, Place] | None = None  # read once for all rows, and only if one is queued
        self._lock = threading.Lock()

    def changes(self, known_version: object) -> dict[str, Any]:
        """The markup of the live rows; and of all rows too, unless the page's `known_version` is still current."""
        with self._lock:
            self._places = None
            self._rows = {run: row for run in self._workspace.folders() if (row := self._row(run))}
            rows = sorted(
                [*self._rows.values(), *self._sweeps()],
                key=lambda row: (row.place is not None, row.place or 0, row.created),
                reverse=True,
            )
        version = zlib.crc32(repr([(row.id, row.live or row.modified, row.words) for row in rows]).encode())
        return {
            "version": version,
            "all": None if version == known_version else "".join(row.markup for row in rows),
            "live": {row.id: row.markup for row in rows if row.live},
        }

    def _sweeps(self) -> Iterator[_Row]:
        """A row for each sweep, which sorts just above its trials."""
        for sweep, record in all_sweeps(self._workspace):
            trials = [self._rows.get(RunFolder(Path(entry["path"]))) for entry in record.trials]
            modified = hash((str(record), *(trial and trial.modified for trial in trials)))
            row = self._sweep_rows.get(sweep)
            if not row or row.modified != modified or row.live:
                status = sweep.status()
                place = max((trial.place + 1e-3 for trial in trials if trial and trial.place), default=None)
                markup = sweep_row(status)
                row = _Row(record.id, f"{record.moved_at}+", place, modified, status.is_live, markup)
            self._sweep_rows[sweep] = row
            yield row

    def _row(self, run: RunFolder) -> _Row | None:
        with suppress(OSError, UserError):
            modified = (run.record_file if run.record_file.exists() else run.path).stat().st_ctime_ns
            row = self._rows.get(run)
            if row and row.modified == modified and not row.live:
                return row
            status = Status.of(run)
            record = status.record
            place = record.place if record.state == State.QUEUED else None
            if place is not None:
                self._places = self._places or places(self._workspace)
                status = replace(status, known_places=self._places)
            markup = render("runs.row", status, None if status.live else bytes_in(run.path))
            return _Row(record.id, record.created_at, place, modified, status.live, markup, searchable(record))
        return None
