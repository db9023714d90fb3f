"""A sweep's record as it is in a workspace that has been moved or copied. `core.runs.location` does this for runs."""

from pathlib import Path

from core.config.moves import Moves
from core.config.options import Options
from core.config.paths import PathKind
from core.runs.folder import RunFolder
from core.runs.location import former_workspace
from core.sweeps.record import SweepRecord


def where_it_is(record: SweepRecord) -> SweepRecord:
    """The record with its paths translated. A moved sweep makes no more trials until it is resumed."""
    workspace = record.path.parent.parent
    former = Path(record.workspace) if record.workspace else _released_workspace(record, workspace)
    if not former or former == workspace or (former.exists() and former.samefile(workspace)):
        return record
    moved = sweep_with_moves(record, Moves({str(former): str(workspace)}))
    return moved.updated(workspace=str(workspace), stopped=record.stopped or record.has_trials_to_make)


def sweep_with_moves(record: SweepRecord, moves: Moves) -> SweepRecord:
    """The record with its own paths translated, and with `moves` remembered for those of its config."""
    trials = [
        entry | {"path": moves.path(entry["path"]), "params": moves.values(entry["params"], Options)}
        for entry in record.trials
    ]
    roots = record.access["roots"]
    access = record.access | {
        "bases": [moves.path(base, PathKind.FOLDER) for base in record.access["bases"]],
        "roots": roots and [*map(moves.path, roots)],
    }
    moved = Moves(record.moved).followed_by(moves).places
    return record.updated(trials=trials, place=moves.path(record.place), access=access, moved=moved)


def _released_workspace(record: SweepRecord, workspace: Path) -> Path | None:
    """The workspace in which the trials were made, for a sweep of release 0.1, which did not record its own."""
    found = (
        former_workspace(workspace, Path(entry["path"]), lambda path: RunFolder(path).read_record())
        for entry in record.trials
    )
    return next(filter(None, found), None)
