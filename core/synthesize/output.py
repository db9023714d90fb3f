"""The files that a synthesis writes: where its output may go, and how its rows and its dropped rows are written."""

import os
from itertools import count
from pathlib import Path

from core.config.jobs import SYNTHESIZE
from core.data.marks import made_cells
from core.data.version_file import encode_cells
from core.files import replace_file, write_sheet
from core.locale import in_english
from core.predict.target import FIELD, check_target, promised_files
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.workspace import Workspace, slug
from core.synthesize.synthesis import DroppedRow, Synthesis

SUFFIX = ".jsonl"
DROPPED_FILE = "dropped.csv"
ROWS_SO_FAR = "rows_so_far.jsonl"


def check_output(target: Path, workspace: Workspace, job: RunFolder | None = None) -> None:
    """Refuse a file that exists or is about to, or a place that Tuneboard deletes. `job` is the one that asks."""
    if target.suffix != SUFFIX:
        raise UserError(Problem("predict_output_format", FIELD, path=target.name, formats=SUFFIX))
    if os.path.lexists(target) or target.resolve() in promised_files(_syntheses(workspace), job):
        raise UserError(Problem("synthesize_output_exists", FIELD, path=target))
    check_target(target, target, workspace)


def suggest_output(name: str, workspace: Workspace) -> Path:
    """The first free one of `exports/NAME-made.jsonl`, `exports/NAME-made-2.jsonl`, …"""
    promised = promised_files(_syntheses(workspace), with_stopped=True)
    stem = slug(name[:50].removesuffix("-made"))
    paths = (workspace.path / "exports" / f"{stem}-made{f'-{at}' if at > 1 else ''}{SUFFIX}" for at in count(1))
    return next(path for path in paths if not os.path.lexists(path) and path.resolve() not in promised)


def file_lines(synthesis: Synthesis) -> list[bytes]:
    """The output's lines, with each made row marked."""
    teacher = synthesis.teachers.name
    made = {place: row.cells | made_cells(teacher, row.made_from) for place, row in synthesis.made.items()}
    return [f"{encode_cells(cells)}\n".encode() for cells in synthesis.recipe.file_rows(made)]


def keep_rows_so_far(folder: Path, synthesis: Synthesis) -> None:
    if synthesis.made:
        replace_file(folder / ROWS_SO_FAR, b"".join(file_lines(synthesis)))


def write_dropped(folder: Path, dropped: list[DroppedRow]) -> None:
    rows = (row._replace(reason=in_english(f"synthesize.dropped.{row.reason}")) for row in dropped)
    write_sheet(folder / DROPPED_FILE, [DroppedRow._fields, *rows])


def _syntheses(workspace: Workspace) -> list[RunFolder]:
    return RunFolder(workspace.path).jobs_of(SYNTHESIZE)
