"""The user's own dataset, which edits are made to, and the workspace's folder for those edits."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import xxhash

from core.config.access import Access
from core.config.options import Options
from core.data.columns.shapes import named_keys
from core.data.file_settings import BY_FILE, settings_for
from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.read import format_of
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import TRAIN
from core.data.sets.resolve import find_sets
from core.data.source import Source
from core.files import digest
from core.runs.data_versions import Version
from core.runs.workspace import Workspace, slug

_READING_OPTIONS = {*BY_FILE, "read_hidden_rows", "file_splits", "dataset_dir"}
_sheets: dict[str, str] = {}  # the sheet that is read, by the state of a workbook and the options


@dataclass(frozen=True)
class Origin:
    dataset: DataSet
    options: Options

    @staticmethod
    def of(version: Version, options: Options, access: Access | None) -> "Origin":
        """A version's original as it is now, read as it was then. Raises `UserError` if it is gone."""
        reading = dict(version.reading)
        if folder := reading.get("dataset_dir"):  # Images are read from it, and the terminal may have named any.
            reading["dataset_dir"] = access.path(folder, "dataset_dir") if access else Path(folder)
        options = options.model_copy(update=reading | {"dataset": [version.original]})
        return Origin(find_sets(options, "dataset", access)[0], options)

    @property
    def entry(self) -> str:
        """Its entry of `dataset`, without a `#count`."""
        entry = self.dataset.entry
        return entry.removesuffix(f"#{self.dataset.count}") if self.dataset.count else entry

    @property
    def reading(self) -> dict[str, Any]:
        stored = self.options.model_dump(mode="json", include=_READING_OPTIONS)
        return stored | ({"dataset_dir": str(self.dataset.registry.parent)} if self.dataset.registry else {})

    def splits(self) -> Iterator[tuple[str, DataSet]]:
        yield TRAIN, self.dataset
        yield from self.dataset.held_out.items()

    def has_any_folder(self, workspace: Workspace) -> bool:
        """Whether it, or another sheet of it, was ever opened for editing. This reads none of its files."""
        return any(workspace.versions_dir.glob(f"*-{self._identity(workspace)}*"))

    def folder_in(self, workspace: Workspace) -> Path:
        sheet = f"-{_short_hash(self._sheet)[:6]}" if self._sheet else ""
        return workspace.versions_dir / f"{slug(self.dataset.name)[:40]}-{self._identity(workspace)}{sheet}"

    def state(self) -> str:
        """A hash of all that decides its rows: its files' content, and how they are read."""
        mapping = self.dataset.columns or self.options.columns
        parts: list[object] = [sorted(named_keys(mapping, self.options.data_formatter_template))]
        parts += [self.dataset.columns, self.dataset.tags]
        for split, dataset in self.splits():
            for name, path in dataset.files.items():
                given = settings_for(self.options, dataset.option, dataset.files, name, dataset.sheet)
                reading = (given.sheet, given.header_row, given.encoding, given.read_hidden_rows)
                parts.append((split, name, _digest(path, _stamp(path)), reading))
        return _short_hash(repr(parts))

    def _identity(self, workspace: Workspace) -> str:
        """What stays the same when the file is saved anew, named by another path, or moved with the workspace."""
        entry = re.sub(f"@{TRAIN}$", "", self.entry).removesuffix(f":{self.dataset.sheet}")
        if self.dataset.registry:
            entry = str(self.dataset.registry / entry)
        if Path(entry).is_absolute():
            path = Path(os.path.realpath(entry))
            inside = workspace.path.resolve()
            entry = str(path.relative_to(inside) if path.is_relative_to(inside) else path)
        return _short_hash(entry)

    @cached_property
    def _sheet(self) -> str:
        """The sheet or list that is read of a lone file. Each has edits of its own."""
        dataset = self.dataset
        if len(dataset.files) != 1:
            return ""
        [(name, path)] = dataset.files.items()
        given = settings_for(self.options, dataset.option, dataset.files, name, dataset.sheet).sheet
        if format_of(path) not in WORKBOOK_FORMATS:
            return given or "" if format_of(path) == ".json" else ""
        key = repr((path, _stamp(path), given, self.options.columns))
        if key not in _sheets:
            source = Source(dataset, self.options)
            next(source.rows(name, quietly=True), None)
            _sheets[key] = (name in source.tables and source.tables[name].sheet) or given or ""
        return _sheets[key]


def digests_of(dataset: DataSet) -> list[str]:
    """The hash of each of its files, which is computed once for as long as the file is not written to."""
    return [_digest(path, _stamp(path)) for path in dataset.files.values()]


def stamps_of(dataset: DataSet) -> list[tuple[int, ...]]:
    """What changes whenever one of its files is written to."""
    return [*map(_stamp, dataset.files.values())]


def _stamp(path: Path) -> tuple[int, ...]:
    found = path.stat()
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


@lru_cache(maxsize=16384)
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    return digest(path)


def _short_hash(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="backslashreplace"))[:12]
