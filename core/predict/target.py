"""The output file: which may be used, which to suggest, and how it appears whole without replacing another."""

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.jobs import PREDICT
from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.read import format_of
from core.data.rows import DataFile
from core.files import require_writable, sync_file
from core.predict.input_file import OPTION, data_path
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.workspace import OWN_FOLDERS, Workspace

FIELD = "output_file"
FORMATS = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet")
_NEAREST_FORMAT = {".arrow": ".parquet"}
_EXPORTS = "exports"
_NO_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EMLINK)  # as on FAT, and on some network drives
_LONGEST_STEM = 50  # in characters, of up to four bytes


def own_format(file: Path) -> str:
    """The output format that is the file's own, or the nearest to it."""
    path = data_path(file)
    suffix = format_of(path)
    if suffix in WORKBOOK_FORMATS:
        from core.predict.output.same_workbook import own_suffix  # It loads openpyxl, which is slow to import.

        with suppress(OSError, EOFError):
            return own_suffix(DataFile(path, OPTION)) or ".xlsx"
    return suffix if suffix in FORMATS else _NEAREST_FORMAT.get(suffix, ".csv")


def check_target(target: Path, file: Path, workspace: Workspace, job: RunFolder | None = None) -> None:
    """Refuse a file that exists or is about to, or a place that Tuneboard deletes. `job` is the one that asks."""
    suffix = target.suffix.lower()
    if suffix not in FORMATS and suffix != own_format(file):
        raise UserError(Problem("predict_output_format", FIELD, path=target.name, formats=", ".join(FORMATS)))
    if os.path.lexists(target) or target.resolve() in promised_files(_predictions(workspace), job):
        raise UserError(Problem("predict_output_exists", FIELD, path=target))
    require_creatable(target)
    own_folders = {(workspace.path / name).resolve() for name in OWN_FOLDERS - {_EXPORTS}}
    for parent in target.resolve().parents:
        if parent in own_folders or RunFolder(parent).is_run():
            raise UserError(Problem("predict_output_in_own", FIELD, path=parent, exports=workspace.path / _EXPORTS))


def require_creatable(target: Path) -> None:
    """Refuse a file whose folder cannot be made or written to."""
    nearest = next(parent for parent in target.parents if parent.exists())
    if not nearest.is_dir():
        raise UserError(Problem("file_in_the_way", FIELD, path=nearest))
    require_writable(nearest)


def suggest_output(values: Mapping[str, Any], workspace: Workspace, access: Access) -> Path:
    """The first free one of `exports/NAME-predicted.EXT`, `exports/NAME-predicted-v2.EXT`, …, in the file's format."""
    typed = values.get(OPTION)
    file = access.path(typed, OPTION) if isinstance(typed, str | Path) else Path()
    stem = Path(file.name.removesuffix(".gz")).stem[:_LONGEST_STEM].lstrip(".")
    suffix = own_format(file) if file.is_file() else FORMATS[0]  # The request is then refused for its file.
    promised = promised_files(_predictions(workspace), with_stopped=True)
    names = (f"{stem}-predicted{f'-v{number}' if number > 1 else ''}{suffix}" for number in count(1))
    paths = (workspace.path / _EXPORTS / name for name in names)
    return next(path for path in paths if not os.path.lexists(path) and path.resolve() not in promised)


def draft_of(record: RunRecord, target: Path) -> Path:
    """The hidden file beside `target`, in which the job writes that."""
    return target.with_name(f".tuneboard-partial-{record.id}")


def new_draft(record: RunRecord, target: Path) -> Path:
    """Make the job's draft anew, empty and with the workspace's permissions."""
    draft = draft_of(record, target)
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    Workspace.of(record).audience.make_file(draft)
    return draft


def publish(draft: Path, target: Path) -> None:
    """Give the whole draft the output's name, unless a file has taken that meanwhile."""
    sync_file(draft)
    try:
        os.link(draft, target)  # Unlike a rename, it fails if the name is taken.
    except OSError as error:
        if os.path.lexists(target):
            raise UserError(Problem("predict_output_appeared", FIELD, path=target)) from None
        if error.errno not in _NO_LINKS:
            raise
        draft.rename(target)
    draft.unlink(missing_ok=True)


def promised_files(jobs: Iterable[RunFolder], asking: RunFolder | None = None, with_stopped: bool = False) -> set[Path]:
    """The files that these jobs, but for `asking`, are going to write; `with_stopped`, also if they are resumed."""
    files = set()
    for job in jobs:
        with suppress(UserError):
            record = job.current_record()
            may_write = record.is_live or (with_stopped and record.state != State.FINISHED)
            if may_write and record.output_file and job != asking:
                files.add(Path(record.output_file).resolve())
    return files


def _predictions(workspace: Workspace) -> Iterator[RunFolder]:
    return (job for run in workspace.folders() for job in run.jobs_of(PREDICT))
