"""`Editor`: add edits to a dataset's next version, list and undo them, and save that version.

[editor] = editors_of(workspace, options, access)
row = editor.ids_at([("tickets.csv", 17)])["tickets.csv", 17]
editor.add([Correct(row, {"label": "refund"}, phrase("…"))], access.who)
entry = editor.save(access.who)  # for `dataset`
"""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from core.config.access import Access
from core.config.options import Options
from core.data.columns.paths import as_names
from core.data.file_settings import BY_FILE
from core.data.rows import column_key
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import find_sets
from core.data.source import Entry, Source
from core.data.version_file import version_number
from core.files import lock_file, replace_file
from core.locale import Phrase
from core.mend.change_log import ChangeLog, History, now
from core.mend.edited import EditedRows, EditedSource, TableRow, stored_name
from core.mend.edits import NO_REASON, Change, Correct, Edit, LeaveOut, RowId, net_edits
from core.mend.images import has_current_images
from core.mend.origin import Origin, stamps_of
from core.mend.save import data_name, write_version
from core.mend.snapshot import Snapshot, take_snapshot
from core.problems import Problem, UserError
from core.runs.data_versions import CHANGES, ORIGIN, Version, version_named, versions_in
from core.runs.workspace import Workspace

Place = tuple[str, int]  # a file's name and a row's number, as the audit, Evaluate and `Source` give them
_SNAPSHOT_KEPT_SECONDS = 86_400  # if no change or version was made of it


def editors_of(workspace: Workspace, options: Options, access: Access | None = None) -> list["Editor"]:
    """An editor for each entry of `dataset`. Without `access`, the options must be located, as a run's are."""
    if access and options.dataset_dir:
        options = options.model_copy(update={"dataset_dir": access.path(options.dataset_dir, "dataset_dir")})
    return [Editor(workspace, options, dataset, access) for dataset in find_sets(options, "dataset", access)]


def newer_version_warnings(workspace: Workspace, options: Options, access: Access) -> list[Problem]:
    """A warning for each dataset that has edits which the config lacks, since a config is trained as it is written."""
    warnings = []
    for editor in editors_of(workspace, options, access):
        with suppress(UserError, OSError):
            if not editor.is_up_to_date():
                warnings.append(
                    Problem("newer_version", "dataset", name=editor.dataset.name, entry=editor.save(access.who))
                )
    return warnings


class Editor:
    """The edits of one dataset. An original and all its versions share them, so any of those opens the same editor.

    Making one reads nothing. The first use of its rows reads the whole original, once for each state of its files.
    All but `is_edited` and `latest_entry` raise `UserError` for data that cannot be edited or read.
    """

    def __init__(self, workspace: Workspace, options: Options, dataset: DataSet, access: Access | None = None) -> None:
        self.workspace = workspace
        self.options = options
        self.dataset = dataset  # the original or the version that it was opened with
        self.opened = version_named(workspace, dataset.entry)  # None for the original
        self._access = access
        self._stamps = stamps_of(dataset)

    @property
    def is_edited(self) -> bool:
        """Whether a change was ever made. For a dataset that was never opened here, this reads no file."""
        if self.dataset.hub or not (self.opened or Origin(self.dataset, self.options).has_any_folder(self.workspace)):
            return False
        return bool(self.history().changes)

    @cached_property
    def folder(self) -> Path:
        if self.dataset.hub:
            raise UserError(Problem("mend_hub", self.dataset.option, name=self.dataset.entry))
        if self.opened:
            return self.opened.folder.parent
        return Origin(self.dataset, self.options).folder_in(self.workspace)

    def history(self) -> History:
        """Every change, and which are `active`, that is, not undone."""
        return self._log.read()

    def versions(self) -> list[Version]:
        return versions_in(self.folder)

    def rows(self) -> EditedRows:
        """The rows of the next version: the original as it is now, with every change that is not undone."""
        return EditedRows(self._snapshot, self.history().rows)

    def opened_rows(self) -> EditedRows:
        """The rows of the version that it was opened with; or the original's, without any change."""
        if not self.opened:
            return EditedRows(self._snapshot, {})
        edits = net_edits(self.history().changes, frozenset(self.opened.changes))
        return EditedRows(Snapshot(self.folder / self.opened.snapshot), edits)

    def unmatched(self, rows: EditedRows, limit: int) -> list[TableRow]:
        """The first of `rows.unmatched`, as the original had them when they were edited."""
        found: list[TableRow] = []
        ids = rows.unmatched[:limit]
        for name in dict.fromkeys(rows.edits[row].snapshot for row in ids):
            earlier = EditedRows(Snapshot(self.folder / name), rows.edits)
            found += earlier.get(row for row in ids if rows.edits[row].snapshot == name).values()
        return found

    def source(self, rows: EditedRows | None = None, scanned_rows: int | None = None) -> EditedSource:
        """The next version as a `Source`, for its layouts and examples. Its `names` are the original's."""
        dataset = self.origin.dataset if self.origin else self.dataset
        return EditedSource(rows or self.rows(), dataset, self.options, scanned_rows)

    def entries(self) -> Iterator[tuple[TableRow, Entry]]:
        """Each row of the next version that is not left out, with its example or the reason why it has none."""
        rows = self.rows()
        source = self.source(rows)
        source.count_rows()  # which finds the columns that only late rows have
        return zip((row for row in rows if not row.is_left_out), source.entries(), strict=True)

    def ids_at(self, places: Iterable[Place]) -> dict[Place, RowId]:
        """The ids of the rows at these places of the dataset that it was opened with.

        A place that has no row, or several, has no id. Make the editor before reading the places: it refuses them if
        the files have changed since, when they may be those of other rows.
        """
        rows = self.opened_rows()
        if not self.opened and stamps_of(self.dataset) != self._stamps:
            raise UserError(Problem("mend_file_changing", self.dataset.option, name=self.dataset.name))
        parts = {name: at for at, part in enumerate(rows.parts) for name in (part.name, stored_name(part))}
        if len(rows.parts) == 1:
            parts |= dict.fromkeys(self.dataset.files, 0)
        numbers = defaultdict(list)
        for file, number in places:
            if file in parts:
                numbers[file].append(number)
        ids: dict[Place, RowId] = {}
        for file, given in numbers.items():
            part = rows.parts[parts[file]]
            shared = set() if self.opened else {*part.shared_numbers}
            wanted = [number for number in given if number not in shared]
            found = {row.number: row.id for row in rows.added if row.file == part.name}
            found |= rows.snapshot.ids_by_number(parts[file], wanted)
            ids |= {(file, number): found[number] for number in wanted if number in found}
        return ids

    def add(self, edits: Sequence[Edit], who: str, title: Phrase = NO_REASON) -> Change:
        """Add edits to the next version, as one change. It is on disk when this returns."""
        named = {edit.row for edit in edits if isinstance(edit, Correct | LeaveOut)}
        snapshot = self._snapshot
        with self._locked():
            known = {*snapshot.positions_of(named), *(row for row, net in self.history().rows.items() if net.added)}
            if not named <= known:
                raise UserError(Problem("mend_row_gone", self.dataset.option, name=self.dataset.name))
            return self._log.add(edits, title, who, snapshot.path.name)

    def undo(self, changes: Collection[int], who: str) -> None:
        with self._locked():
            self._log.switch((), changes, who)

    def redo(self, changes: Collection[int], who: str) -> None:
        with self._locked():
            self._log.switch({change.id for change in self.history().changes} & {*changes}, (), who)

    def restore(self, version: Version | None, who: str) -> None:
        """Go on from a version, or for None the original: undo every change that it lacks. Later versions stay."""
        with self._locked():
            wanted = {*version.changes} if version else set()
            self._log.switch(wanted, self.history().active - wanted, who)

    def saved(self) -> Version | None:
        """The version that has the rows of the next one already, if there is one."""
        state = (self._snapshot.content, sorted(self.history().active))
        alike = [one for one in self.versions() if (one.content, one.changes) == state]
        return next(filter(has_current_images, reversed(alike)), None)

    def as_reread(self) -> "Editor | None":
        """The original's editor, if the options now ask for another reading of it than the opened version had."""
        if not (self.opened and self.origin):
            return None
        given = {key: getattr(self.options, key) for key in (*BY_FILE, "read_hidden_rows")}
        changed = {key: value for key, value in given.items() if value is not None and value is not False}
        if self.options.file_splits:
            changed["file_splits"] = {**self.origin.options.file_splits, **self.options.file_splits}
        if all(self.opened.reading.get(key) == value for key, value in changed.items()):
            return None
        options = self.origin.options.model_copy(update=changed | {"dataset": [self.entry_of(None)]})
        return editors_of(self.workspace, options, self._access)[0]

    def is_up_to_date(self) -> bool:
        """Whether the dataset that it was opened with has every edit, and all that its original has now."""
        if not self.is_edited:
            return True
        if not self.rows().positions and self.origin:
            return not self.opened
        return bool(self.opened) and self.opened == self.saved()

    def save(self, who: str) -> str:
        """The entry of `dataset` that has every edit: a version, saved now if need be; or the original, without any."""
        snapshot = self._snapshot
        with self._locked():
            history = self.history()
            rows = EditedRows(snapshot, history.rows)
            if not rows.positions and self.origin:
                return self.entry_of(None)
            return self.entry_of(self.saved() or self._write(rows, history, who))

    def latest_entry(self, who: str) -> str:
        """Like `save`, for any dataset: one that was never edited, such as a Hub's, is not read."""
        return self.save(who) if self.is_edited else self.dataset.entry

    def entry_of(self, version: Version | None) -> str:
        """What `dataset` says for a version, or for None the original, with the `#count` that it was opened with."""
        entry = str(version.path) if version else self._original_entry
        return f"{entry}#{self.dataset.count}" if self.dataset.count else entry

    @cached_property
    def origin(self) -> Origin | None:
        """The user's own dataset. None if it is gone or out of reach; the edits then go on from its last reading."""
        if not self.opened:
            return Origin(self.dataset, self.options)
        with suppress(UserError):
            origin = Origin.of(self.opened, self.options, self._access)
            return None if origin.dataset.hub else origin
        return None

    @property
    def _original_entry(self) -> str:
        return self.opened.original if self.opened else Origin(self.dataset, self.options).entry

    @property
    def _log(self) -> ChangeLog:
        return ChangeLog(self.folder / CHANGES)

    @cached_property
    def _snapshot(self) -> Snapshot:
        folder = self.folder
        if not self.origin:
            return Snapshot(folder / self.versions()[-1].snapshot)
        path = folder / f"{self.origin.state()}.sqlite"
        if not path.exists():
            with self._locked():
                if not path.exists():
                    replace_file(folder / ORIGIN, os.fsencode(self.origin.entry))
                    take_snapshot(self.origin, path)
                    self._remove_old_snapshots()
        return Snapshot(path)

    def _remove_old_snapshots(self) -> None:
        used = {one.snapshot for one in self.versions()} | {one.snapshot for one in self.history().changes}
        for file in self.folder.glob("*.sqlite"):
            if file.name not in used and time.time() - file.stat().st_mtime > _SNAPSHOT_KEPT_SECONDS:
                file.unlink()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not self.folder.is_dir():
            with self.workspace.locked():
                self.workspace.audience.make(self.workspace.versions_dir)
                self.workspace.audience.make(self.folder)
        with lock_file(self.folder / ".lock"):
            yield

    def _write(self, rows: EditedRows, history: History, who: str) -> Version:
        if not rows.counts["rows"]:
            raise UserError(Problem("mend_no_rows", self.dataset.option, name=self.dataset.name))
        earlier = self.versions()
        # The original may itself be a version, from a pack or another workspace.
        number = (earlier[-1].number if earlier else version_number(self._original_entry) or 0) + 1
        original = Path(self._original_entry)
        is_inside = original.is_relative_to(self.workspace.path)
        version = Version(
            folder=self.folder / f"v{number}",
            number=number,
            parent=max((one.number for one in earlier if history.active >= {*one.changes}), default=0),
            data=data_name(rows, number),
            origin=str(original.relative_to(self.workspace.path)) if is_inside else self._original_entry,
            is_in_workspace=is_inside,
            reading=self.origin.reading if self.origin else earlier[-1].reading,
            snapshot=rows.snapshot.path.name,
            content=rows.snapshot.content,
            changes=sorted(history.active),
            counts=rows.counts,
            who=who,
            created_at=now(),
        )
        named = (rows.snapshot.about["columns"] or self.options.columns).get("images")
        image_columns = {"images", "image", *(column_key(name).partition(".")[0] for name in as_names(named))}
        image_columns |= {*map(column_key, as_names(named))}
        write_version(version, rows, self._image_folders(rows), image_columns, earlier[-1] if earlier else None)
        return version

    def _image_folders(self, rows: EditedRows) -> dict[str, list[Path]]:
        """Where the images of each of the original's files may be."""
        if not self.origin:
            root = self.versions()[-1].root
            return {part.name: [(root / part.name).parent, root] for part in rows.snapshot.parts}
        options = self.options.model_copy(update={"dataset_dir": self.origin.options.dataset_dir})
        sources = [Source(dataset, options) for _, dataset in self.origin.splits()]
        return {name: source.image_folders(name) for source in sources for name in source.names}
