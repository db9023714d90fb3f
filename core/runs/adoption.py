"""Point the runs that lie outside a moved workspace at its new place."""

import os
from collections.abc import Iterable
from contextlib import suppress

from core.config.moves import INPUT_KINDS, Moves, named_paths
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.location import with_moves
from core.runs.record import State
from core.runs.stored import stored_options
from core.runs.workspace import Workspace

_LOCK_TIMEOUT_SECONDS = 2


def adopt_runs(workspace: Workspace, linked: Iterable[RunFolder]) -> None:
    """Record the move in each of these runs, and in its jobs, if the run's workspace has become this one."""
    for run in linked:
        with suppress(OSError, UserError):
            record = run.read_record()
            former = record.workspace
            if former and former != str(workspace.path) and _has_become(Workspace.of(record), workspace, run):
                for folder in (*run.jobs(), run):
                    _record_move(folder, former, workspace)


def _has_become(former: Workspace, workspace: Workspace, run: RunFolder) -> bool:
    """Whether what the run read in its former workspace is now here. If it read nothing there: whether that is gone."""
    if former.lists(run):
        return False
    inputs = (path for _, path in named_paths(stored_options(run), *INPUT_KINDS) if not path.is_relative_to(run.path))
    inside = [path.relative_to(former.path) for path in inputs if path.is_relative_to(former.path)]
    if not inside:
        return not os.path.lexists(former.path)
    return any(os.path.lexists(workspace.path / path) and not os.path.lexists(former.path / path) for path in inside)


def _record_move(folder: RunFolder, former: str, workspace: Workspace) -> None:
    with folder.locked(_LOCK_TIMEOUT_SECONDS):
        record = folder.refresh_state()
        has_process = record.is_live and record.state != State.QUEUED
        if record.is_readable and record.workspace == former and not has_process:
            moved = with_moves(record, Moves({former: str(workspace.path)}))
            folder.write(moved.updated(workspace=str(workspace.path)))
