"""The files that a synthesis writes: where its output may go, and how its rows and its dropped rows are written."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from core.config.jobs import SYNTHESIZE
from core.data.marks import made_cells
from core.data.version_file import encode_cells
from core.files import replace_file, write_sheet
from core.locale import in_english
from core.predict.target import FIELD, check_target
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.workspace import Workspace, slug
from core.synthesize.making import DroppedRow, Making

SUFFIX = ".jsonl"
DROPPED_FILE = "dropped.csv"
ROWS_SO_FAR = "rows_so_far.jsonl"


def check_output(target: Path, workspace: Workspace, job: RunFolder | None = None) -> None:
    """Refuse a file that exists or is about to, or a place that Tuneboard deletes. `job` is the one that asks."""
    if target.suffix != SUFFIX:
        raise UserError(Problem("predict_output_format", FIELD, path=target.name, formats=SUFFIX))
    if os.path.lexists(target) or target.resolve() in _promised(workspace, job):
        raise UserError(Problem("synthesize_output_exists", FIELD, path=target))
    check_target(target, target, workspace)


def suggest_output(name: str, workspace: Workspace) -> Path:
    """The first free one of `exports/NAME-made.jsonl`, `exports/NAME-made-2.jsonl`, …"""
    promised = _promised(workspace, with_stopped=True)
    stem = slug(name[:50].removesuffix("-made"))
    paths = (workspace.path / "exports" / f"{stem}-made{f'-{at}' if at > 1 else ''}{SUFFIX}" for at in count(1))
    return next(path for path in paths if not os.path.lexists(path) and path.resolve() not in promised)


def file_lines(making: Making) -> list[bytes]:
    """The output's lines, with each made row marked."""
    teacher = making.teachers.name
    made = {place: row.cells | made_cells(teacher, row.made_from) for place, row in making.made.items()}
    return [f"{encode_cells(cells)}\n".encode() for cells in making.recipe.file_rows(made)]


def keep_rows_so_far(folder: Path, making: Making) -> None:
    if making.made:
        replace_file(folder / ROWS_SO_FAR, b"".join(file_lines(making)))


def write_dropped(folder: Path, dropped: list[DroppedRow]) -> None:
    rows = (row._replace(reason=in_english(f"synthesize.dropped.{row.reason}")) for row in dropped)
    write_sheet(folder / DROPPED_FILE, [DroppedRow._fields, *rows])


def _promised(workspace: Workspace, asking: RunFolder | None = None, with_stopped: bool = False) -> set[Path]:
    """The files that other syntheses are going to write; `with_stopped`, also if they are resumed."""
    files = set()
    for job in RunFolder(workspace.path).jobs_of(SYNTHESIZE):
        with suppress(UserError):
            record = job.current_record()
            may_write = record.is_live or (with_stopped and record.state != State.FINISHED)
            if may_write and record.output_file and job != asking:
                files.add(Path(record.output_file).resolve())
    return files
