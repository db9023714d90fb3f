"""Notice that a run's or a job's folder has been moved or copied, and give its record as it is in the new place.

A record holds the folder and the workspace in which it was last written. Where those differ from where it is read, its
paths are translated, and `moved` gains the step, for the paths in the run's YAML files. Nothing is written for that.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.config.moves import Moves
from core.config.paths import PathKind
from core.config.yaml_text import read_config
from core.problems import UserError
from core.runs.layout import RunLayout
from core.runs.record import RunRecord, State

_RUNS = "runs"
_PATH_FIELDS = {
    "model": PathKind.MODEL,
    "started_from": PathKind.MODEL,
    "foreign": PathKind.MODEL,
    "save_model_dir": PathKind.OUTPUT,
    "export_dir": PathKind.OUTPUT,
    "output_file": PathKind.OUTPUT,
    "staging": PathKind.OUTPUT,
}


def where_it_is(record: RunRecord, read_record: Callable[[Path], RunRecord]) -> RunRecord:
    """The record as it is at `record.path`. `read_record` reads that of a job's run."""
    if record.folder == str(record.path) or not (record.workspace and record.path.is_absolute()):
        return record
    if not record.folder and record.of_run:  # Release 0.1 recorded no folder. Such a job has moved with its run.
        with suppress(UserError):
            moves = Moves(read_record(record.path.parent.parent).moved)
            if moves.places:
                return _arrived(record, moves, moves.path(record.workspace))
        return record
    old_folder = Path(record.folder) if record.folder else _released_folder(record)
    if _is_same(old_folder, record.path):
        return record
    old_workspace = Path(record.workspace)
    places = {str(old_folder): str(record.path)}
    workspace = _workspace_around(record.path, old_folder, old_workspace)
    if workspace and workspace != old_workspace:
        places[str(old_workspace)] = str(workspace)
    if record.of_run:
        places[str(old_folder.parent.parent)] = str(record.path.parent.parent)
    arrived = _arrived(record, Moves(places), str(workspace or old_workspace))
    if workspace == old_workspace and record.job_kind.trains and RunLayout(old_folder).record_file.exists():
        # A copy beside its original. The page tells runs apart by their ids, and commands by their names.
        own_id = hashlib.sha256(f"{record.id}{record.path}".encode(errors="replace")).hexdigest()[:12]
        return arrived.updated(id=own_id, name=record.path.name, sweep=None)
    return arrived


def with_moves(record: RunRecord, moves: Moves) -> RunRecord:
    """The record with its own paths translated, and with `moves` remembered for those of its YAML files."""
    changes: dict[str, Any] = {"moved": Moves(record.moved).followed_by(moves).places}
    for field, kind in _PATH_FIELDS.items():
        if path := getattr(record, field):
            changes[field] = moves.path(path, kind)
    if record.dataset:
        changes["dataset"] = [moves.path(entry, PathKind.DATA) for entry in record.dataset]
    if record.encoded["sets"]:
        changes["encoded"] = record.encoded | {"sets": [*map(moves.path, record.encoded["sets"])]}
    if record.waits_for:
        changes["waits_for"] = [awaited | {"path": moves.path(awaited["path"])} for awaited in record.waits_for]
    return record.updated(**changes)


def former_workspace(workspace: Path, run: Path, read_record: Callable[[Path], RunRecord]) -> Path | None:
    """Where this workspace was, if `run` is the path that one of its runs had inside it then."""
    if run.is_relative_to(workspace):
        return None
    for former in run.parents:
        candidate = workspace / run.relative_to(former)
        with suppress(UserError, OSError):
            if candidate.is_dir() and read_record(candidate).moved.get(str(former)) == str(workspace):
                return former
    return None


def _arrived(record: RunRecord, moves: Moves, workspace: str) -> RunRecord:
    """The record of a folder that has been moved or copied.

    It starts nothing by itself, and has no hold on the original's job in Slurm or SageMaker.
    """
    changes: dict[str, Any] = {"folder": str(record.path), "workspace": workspace}
    if record.state == State.QUEUED:
        changes |= {"state": State.ABORTED, "phase": None}
    if record.state != State.FINISHED and record.auto_resume:
        changes["auto_resumes"] = record.auto_resume
    if record.slurm_job:
        changes["slurm_job"] = None
    if record.sagemaker_job:
        changes |= {"sagemaker_job": "", "sagemaker_open": False}
    return with_moves(record, moves).updated(**changes)


def _workspace_around(folder: Path, old_folder: Path, old_workspace: Path) -> Path | None:
    """The workspace that now holds the folder as the old one did; None if the folder has moved out by itself."""
    if not old_folder.is_relative_to(old_workspace):
        return None
    parts = old_folder.relative_to(old_workspace).parts
    if not 0 < len(parts) <= len(folder.parents) or folder.parts[-len(parts)] != parts[0]:
        return None
    workspace = folder.parents[len(parts) - 1]
    return workspace if parts[0] in (_RUNS, "jobs") or (workspace / "links").is_dir() else None


def _released_folder(record: RunRecord) -> Path:
    """Where a run or a job without `folder` was made: in its `output_dir`, or else in its kind's folder."""
    usual = Path(record.workspace, record.job_kind.folder, record.path.name)
    if record.is_secondary_node:
        return record.path
    if usual == record.path or not record.job_kind.trains:
        return usual
    config = RunLayout(record.path).config
    with suppress(OSError, UserError):
        return _output_dir(config, config.stat().st_mtime_ns) or usual
    return usual


@lru_cache(1024)
def _output_dir(config: Path, _cache_key: int) -> Path | None:
    folder = read_config(config).get("output_dir")
    return Path(folder) if isinstance(folder, str) else None


def _is_same(one: Path, other: Path) -> bool:
    """Whether two paths lead to one folder, as they may through a symlink."""
    with suppress(OSError):
        return one == other or one.samefile(other)
    return False
