"""Remove the uploads, and the data in the cache, that only deleted runs used; and the uploads that none ever did."""

import json
import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.cache_folders import cache_folder, registered_workspaces
from core.config.jobs import CHECK, SUSPECTS, SYNTHESIZE, TRAIN
from core.config.moves import Moves
from core.config.paths import PathKind
from core.config.yaml_text import read_config
from core.data.sets.archive import unpacked_zips
from core.files import lock_file
from core.locks import try_lock
from core.problems import Problem, UserError
from core.runs.data_versions import CHANGES, KEPT_LABELS, ORIGIN, originals, versions_in
from core.runs.folder import RunFolder
from core.runs.output_cache import prune_outputs, remove_outputs_of
from core.runs.record import RunRecord, State
from core.runs.uploads import Upload, all_uploads, hold_uploads, uploads_named_in
from core.runs.workspace import Workspace

KEPT_UNUSED_DAYS = 30  # for an upload that no run has used, since it was last in a draft or a check
HELD_DAYS = 1  # the same, for one whose runs have been deleted
_RUNS_DELETED = ".runs-deleted"
_PART_OF_ENTRY = re.compile(r"[@:#][^/]*$")  # a split, a sheet or a number of rows


@dataclass(frozen=True)
class _Use:
    """The data that one run, job or sweep names."""

    folder: Path
    record: RunRecord | None  # None for a sweep, and where it is damaged
    uploads: set[str]  # their digests
    sources: set[str]  # its datasets' files, folders and Hub ids
    encoded: set[Path]  # its folders in the cache

    @staticmethod
    def of(folder: Path) -> "_Use":
        run = RunFolder(folder)
        record = run.current_record() if run.is_run() else None
        entries = [*(record.dataset or ())] if record else []
        uploads: set[str] = set()
        moves = Moves(record.moved if record else {})
        for config in (run.config, run.resolved, folder / "sweep.json"):
            with suppress(FileNotFoundError, NotADirectoryError):
                uploads |= uploads_named_in(config.read_text(encoding="utf-8", errors="replace"))
                entries += [moves.path(entry, PathKind.DATA) for entry in _datasets_in(config)]
        uploads |= uploads_named_in(str([entries, moves.places]))  # A run may have been told to look elsewhere.
        encoded = {*map(Path, record.encoded["sets"])} if record else set()
        return _Use(folder, record, uploads, {*map(_source_of, entries)}, encoded)

    @property
    def is_live(self) -> bool:
        return bool(self.record and self.record.is_live)

    def needs(self, encoded: Path, source: str) -> bool:
        """Whether it has trained on this folder of the cache; or, if that is not known, names its source."""
        return encoded in self.encoded or (source in self.sources and (self.is_live or not self.encoded))


@contextmanager
def removing_data_of(workspace: Workspace, folders: Iterable[Path]) -> Iterator[None]:
    """Around the deletion of runs or sweeps: afterwards, remove the data that only they used. Takes the lock itself."""
    deleted = [_Use.of(path) for folder in folders for path in _with_jobs(folder)]
    yield
    remove_outputs_of(use.record.id for use in deleted if use.record)
    with suppress(OSError):  # If a run cannot be read, it is not known what is unused.
        _remove_unused(workspace, deleted)


def delete_versions(workspace: Workspace, folder: Path, original: str, who: str) -> None:
    """Delete a dataset's folder of edits and versions, with their checks and cached data. `original` is its entry.

    Refuses while a run, a sweep or a live job names a version: its number would later be given to other rows.
    """
    with lock_file(folder / ".lock"), workspace.locked():
        versions = {str(version.path) for version in versions_in(folder)}
        for use in _uses_in(workspace):
            is_finished_job = use.record and use.record.kind != TRAIN.name and not use.is_live
            if not is_finished_job and {*map(os.path.realpath, versions)} & {*map(os.path.realpath, use.sources)}:
                other = use.record.name if use.record else use.folder.name
                raise UserError(Problem("versions_needed", "dataset", other=other))
        hold_uploads(workspace, original, who)  # The draft goes back to it.
        shutil.rmtree(folder)
    with suppress(OSError):
        _remove_unused(workspace, [_Use(folder, None, set(), {*versions, _source_of(original)}, set())])


def remove_stale_uploads(workspace: Workspace) -> None:
    """Remove the uploads that nothing names and nobody has asked for lately, with what was made of them."""
    prune_outputs()
    with suppress(OSError):
        _remove_old_syntheses(workspace)
        _remove_unedited(workspace, set())
        if any(map(_has_expired, all_uploads(workspace))):
            _remove_unused(workspace, [])


def _remove_unused(workspace: Workspace, deleted: Collection[_Use]) -> None:
    with workspace.locked():
        uses = [*_uses_in(workspace)]
        uploads_in_use = {digest for use in uses for digest in use.uploads}
        edited = [entry for folder, entry in originals(workspace).items() if (folder / CHANGES).exists()]
        uploads_in_use |= uploads_named_in(str(edited))  # The user's edits are made to these, and never expire.
        knows_own_uses = knows_all_uses = not _has_unmounted_runs(workspace)
        for other in map(Workspace, {*registered_workspaces()} - {workspace.path.resolve()}):
            try:
                theirs = [*_uses_in(other)]
                uploads_in_use |= _borrowed(theirs, other, workspace)
                uses += theirs
                knows_all_uses &= not _has_unmounted_runs(other)
            except OSError:  # Another account's may need anything in a shared cache.
                knows_all_uses = False
        sources = {source for use in deleted for source in use.sources}
        for upload in all_uploads(workspace):
            _end_holds(upload, [use for use in deleted if upload.folder.name in use.uploads])
            if knows_own_uses and upload.folder.name not in uploads_in_use and _has_expired(upload):
                sources |= {_source_of(str(file)) for file in upload.files()}
                upload.remove()
        _remove_unedited(workspace, sources)
        _remove_checks(workspace, sources - {source for use in uses for source in use.sources})
        if knows_all_uses:
            _remove_cached(sources, {folder for use in deleted for folder in use.encoded}, uses)


def _has_unmounted_runs(workspace: Workspace) -> bool:
    """Whether a listed run may lie on a disk that is away. It is gone only if its parent holds other things."""
    for run in workspace.folders():
        folder = Path(os.path.realpath(run.path))
        is_elsewhere = not folder.is_relative_to(workspace.path.resolve())
        if is_elsewhere and not any((folder if folder.exists() else folder.parent).glob("*")):
            return True
    return False


def _borrowed(uses: Collection[_Use], borrower: Workspace, lender: Workspace) -> set[str]:
    """The digests of the lender's uploads that these name. The borrower may have its own upload of the same content."""
    named = {digest for use in uses for digest in use.uploads}
    paths = (Path(os.path.realpath(source)) for use in uses if use.uploads for source in use.sources)
    lent = {path.parent.name for path in paths if path.is_relative_to(lender.uploads_dir.resolve())}
    return lent | {digest for digest in named if not (borrower.uploads_dir / digest).exists()}


def _uses_in(workspace: Workspace) -> Iterator[_Use]:
    """Its runs, replaced ones too, their jobs, its sweeps, and those of `_checks_in` that are under way."""
    workspace.runs_dir.exists()  # It raises if this account may not look, where `glob` would find nothing.
    owners = [*(run.path for run in workspace.folders()), *workspace.runs_dir.glob(".replaced/*")]
    jobs = (job.path for job in RunFolder(workspace.path).jobs() if not (_is_inspection(job) or _has_made_rows(job)))
    for folder in (*owners, *jobs, *workspace.sweeps_dir.glob("[!.]*")):
        yield from map(_Use.of, _with_jobs(folder))
    yield from (check for check in _checks_in(workspace) if check.is_live)


def _end_holds(upload: Upload, deleted: Collection[_Use]) -> None:
    """End the holds that led to these runs: those of whoever started them, from before they did."""
    for record in (use.record for use in deleted if use.record and use.record.created_at):
        hold = upload.hold_of(record.started_by)
        if upload.holds().get(hold, 0) <= datetime.fromisoformat(record.created_at).timestamp():
            hold.unlink(missing_ok=True)
    if deleted:
        (upload.folder / _RUNS_DELETED).touch()


def _has_expired(upload: Upload) -> bool:
    holds = upload.holds()
    was_used = (upload.folder / _RUNS_DELETED).exists()
    if not holds and not was_used:  # Release 0.1 noted no holds, so its uploads' time begins now.
        upload.hold("")
        return False
    return time.time() - max(holds.values(), default=0) > (HELD_DAYS if was_used else KEPT_UNUSED_DAYS) * 86_400


def _remove_unedited(workspace: Workspace, sources: set[str]) -> None:
    """Remove the rows that were read for the table and never edited: those of these sources, and old ones."""
    for folder, entry in originals(workspace).items():
        with suppress(OSError), try_lock(folder / ".lock") as is_free:
            is_old = time.time() - (folder / ORIGIN).stat().st_mtime > KEPT_UNUSED_DAYS * 86_400
            if is_free and not (folder / CHANGES).exists() and (is_old or _source_of(entry) in sources):
                for snapshot in folder.glob("*.sqlite"):
                    snapshot.unlink()
                if not (folder / KEPT_LABELS).exists():  # They are the user's work, and hold no text of a row.
                    shutil.rmtree(folder)


def _remove_old_syntheses(workspace: Workspace) -> None:
    """Remove old previews, and the finished jobs whose output the user has removed. They quote the data."""
    for job in RunFolder(workspace.path).jobs_of(SYNTHESIZE):
        record = job.current_record()
        is_old = time.time() - job.record_file.stat().st_mtime > KEPT_UNUSED_DAYS * 86_400
        has_lost_output = _has_made_rows(job) and not os.path.lexists(record.output_file)
        if is_old and not record.is_live and (_is_inspection(job) or has_lost_output):
            shutil.rmtree(job.path)


def _remove_checks(workspace: Workspace, sources: set[str]) -> None:
    for check in _checks_in(workspace):
        if check.sources & sources and not check.is_live:
            shutil.rmtree(check.folder, ignore_errors=True)


def _remove_cached(sources: set[str], encoded: set[Path], uses: Collection[_Use]) -> None:
    for folder in cache_folder("encoded").iterdir():
        with suppress(OSError, ValueError):
            source = _source_of(json.loads((folder / "about.json").read_bytes()).get("entry", ""))
            if (folder in encoded or source in sources) and not any(use.needs(folder, source) for use in uses):
                shutil.rmtree(folder)
    for folder, archive in unpacked_zips():
        source = _source_of(archive)
        if source in sources and not any(source in use.sources for use in uses):
            shutil.rmtree(folder, ignore_errors=True)


def _checks_in(workspace: Workspace) -> list[_Use]:
    """Its audits, searches for wrong labels and previews of made rows. They quote the data, and go with it."""
    audits = (record.parent for record in workspace.path.glob(f"{CHECK.folder}/*/run.json"))
    inspections = (job.path for job in RunFolder(workspace.path).jobs() if _is_inspection(job))
    return [*map(_Use.of, (*audits, *inspections))]


def _is_inspection(job: RunFolder) -> bool:
    """Whether it is a search for wrong labels, or a synthesis that writes no file."""
    if not job.is_run():
        return False
    record = job.read_record()
    writes_no_file = not (record.output_file or record.damage)
    return record.kind == SUSPECTS.name or (record.kind == SYNTHESIZE.name and writes_no_file)


def _has_made_rows(job: RunFolder) -> bool:
    """Whether it is a finished synthesis, whose output needs its data no more."""
    return job.is_run() and (record := job.read_record()).kind == SYNTHESIZE.name and record.state == State.FINISHED


def _with_jobs(folder: Path) -> list[Path]:
    return [folder, *(job.path for job in RunFolder(folder).jobs())]


def _datasets_in(config: Path) -> list[str]:
    with suppress(UserError):
        values = read_config(config)
        named = (values.get(key) or [] for key in ("dataset", "eval_dataset"))
        return [str(entry) for entries in named for entry in (entries if isinstance(entries, list) else [entries])]
    return []


def _source_of(entry: str) -> str:
    """An entry of `dataset`, without what chooses a part of it."""
    return _PART_OF_ENTRY.sub("", entry) if "/" in entry else entry
