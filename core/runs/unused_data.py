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
from functools import cached_property
from pathlib import Path

from core.cache_folders import cache_folder, registered_workspaces
from core.config.jobs import CHECK, SUSPECTS, SYNTHESIZE, TRAIN
from core.config.moves import Moves
from core.config.paths import PathKind
from core.config.yaml_text import parse_config
from core.data.sets.archive import unpacked_zips
from core.files import lock_file, read_text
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
    """The data that one run, job or sweep names.

    Its files are read at once. They are parsed only if a question needs it, which takes a hundred times as long.
    """

    folder: Path
    record: RunRecord | None  # None for a sweep, and where it is damaged
    entries: list[str]  # of `dataset`, as far as they are known without parsing
    configs: list[str]  # the texts of its files of options

    @staticmethod
    def of(folder: Path) -> "_Use":
        run = RunFolder(folder)
        record = run.current_record() if run.is_run() else None
        configs = []
        for config in (run.config, run.resolved, folder / "sweep.json"):
            with suppress(FileNotFoundError, NotADirectoryError):
                configs.append(_text_of(config))
        return _Use(folder, record, [*(record.dataset or ())] if record else [], configs)

    @property
    def is_live(self) -> bool:
        return bool(self.record and self.record.is_live)

    @cached_property
    def encoded(self) -> set[Path]:
        """Its folders in the cache."""
        return {*map(Path, self.record.encoded["sets"])} if self.record else set()

    @cached_property
    def sources(self) -> set[str]:
        """Its datasets' files, folders and Hub ids."""
        named = (self._moves.path(entry, PathKind.DATA) for config in self.configs for entry in _datasets_in(config))
        return {*map(_source_of, (*self.entries, *named))}

    def names_upload(self, digest: str) -> bool:
        if digest not in self._text:
            return False
        return digest in uploads_named_in(self._text) or digest in uploads_named_in(str(self.sources))

    def needs(self, encoded: Path, source: str) -> bool:
        """Whether it has trained on this folder of the cache; or, if that is not known, names its source."""
        return encoded in self.encoded or ((self.is_live or not self.encoded) and source in self.sources)

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self.record.moved if self.record else {})

    @cached_property
    def _text(self) -> str:
        """All that can name an upload. A run may have been told to look elsewhere."""
        return "\n".join([*self.configs, str([self.entries, self._moves.places])])


class _Users:
    """Who uses which data. Other workspaces are read only about data that this one no longer needs."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._own = [*_uses_in(workspace)]
        self._knows_own = not _has_unmounted_runs(workspace)
        edited = [entry for folder, entry in originals(workspace).items() if (folder / CHANGES).exists()]
        self._edited_uploads = uploads_named_in(str(edited))  # The user's edits are made to these, and never expire.

    def may_need(self, upload: Upload) -> bool:
        """Whether anything in this workspace does."""
        digest = upload.folder.name
        return not self._knows_own or digest in self._edited_uploads or any(u.names_upload(digest) for u in self._own)

    def have_borrowed(self, upload: Upload) -> bool:
        """Whether another workspace names it. That may have its own upload of the same content."""
        digest = upload.folder.name
        for other, uses in self._others.items():
            for use in (use for use in uses or () if use.names_upload(digest)):
                folders = {Path(os.path.realpath(source)).parent for source in use.sources}
                if upload.folder.resolve() in folders or not os.path.lexists(other.uploads_dir / digest):
                    return True
        return False

    def name(self, source: str) -> bool:
        return any(source in use.sources for use in self._all())

    def need(self, encoded: Path, source: str) -> bool:
        return any(use.needs(encoded, source) for use in self._all())

    @cached_property
    def are_all_known(self) -> bool:
        """If not, one of them may need anything in the cache."""
        try:
            others = self._others.items()
            return self._knows_own and all(uses is not None and not _has_unmounted_runs(one) for one, uses in others)
        except OSError:
            return False

    def _all(self) -> Iterator[_Use]:
        yield from self._own
        for uses in self._others.values():
            yield from uses or ()

    @cached_property
    def _others(self) -> dict[Workspace, list[_Use] | None]:
        """The other workspaces of this cache, with None for one that cannot be read, as another account's."""
        others = dict.fromkeys(map(Workspace, {*registered_workspaces()} - {self._workspace.path.resolve()}))
        for other in others:
            with suppress(OSError):
                others[other] = [*_uses_in(other)]
        return others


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
        _remove_unused(workspace, [_Use(folder, None, [*versions, original], [])])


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
        users = _Users(workspace)
        sources = {source for use in deleted for source in use.sources}
        for upload in all_uploads(workspace):
            _end_holds(upload, [use for use in deleted if use.names_upload(upload.folder.name)])
            if not users.may_need(upload) and _has_expired(upload) and not users.have_borrowed(upload):
                sources |= {_source_of(str(file)) for file in upload.files()}
                upload.remove()
        _remove_unedited(workspace, sources)
        if sources:
            _remove_checks(workspace, sources, users)
        _remove_cached(sources, {folder for use in deleted for folder in use.encoded}, users)


def _has_unmounted_runs(workspace: Workspace) -> bool:
    """Whether a listed run may lie on a disk that is away. It is gone only if its parent holds other things."""
    for run in workspace.folders():
        folder = Path(os.path.realpath(run.path))
        is_elsewhere = not folder.is_relative_to(workspace.path.resolve())
        if is_elsewhere and not any((folder if folder.exists() else folder.parent).glob("*")):
            return True
    return False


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


def _remove_checks(workspace: Workspace, sources: set[str], users: _Users) -> None:
    for check in _checks_in(workspace):
        if not check.is_live and not all(map(users.name, check.sources & sources)):
            shutil.rmtree(check.folder, ignore_errors=True)


def _remove_cached(sources: set[str], encoded: set[Path], users: _Users) -> None:
    for folder in cache_folder("encoded").iterdir():
        with suppress(OSError, ValueError):
            source = _source_of(json.loads((folder / "about.json").read_bytes()).get("entry", ""))
            if (folder in encoded or source in sources) and not users.need(folder, source) and users.are_all_known:
                shutil.rmtree(folder)
    for folder, archive in unpacked_zips():
        source = _source_of(archive)
        if source in sources and not users.name(source) and users.are_all_known:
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


def _text_of(config: Path) -> str:
    try:
        return read_text(config)
    except UserError:  # Its encoding is not known, but it may still name an upload.
        return config.read_text(encoding="utf-8", errors="replace")


def _datasets_in(config: str) -> list[str]:
    with suppress(UserError):
        values = parse_config(config)
        named = (values.get(key) or [] for key in ("dataset", "eval_dataset"))
        return [str(entry) for entries in named for entry in (entries if isinstance(entries, list) else [entries])]
    return []


def _source_of(entry: str) -> str:
    """An entry of `dataset`, without what chooses a part of it."""
    return _PART_OF_ENTRY.sub("", entry) if "/" in entry else entry
