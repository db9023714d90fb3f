"""A dataset's rows with edits applied: the original's snapshot, seen through what its changes come to."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from core.config.options import Options
from core.data.cell_values import cell_text
from core.data.rows import Row, column_key
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import TRAIN
from core.data.source import Source
from core.data.version_file import decode_cells, stored_row
from core.locale import Phrase
from core.mend.edits import NO_REASON, RowEdits, RowId
from core.mend.snapshot import Part, Snapshot, StoredRow


@dataclass(frozen=True, slots=True)
class TableRow:
    id: RowId
    file: str
    number: int  # as in the original; an added row's follows the last
    index: int | None  # among the original's rows; None for an added row
    cells: dict[str, Any]
    original: dict[str, Any]  # its cells before any correction
    trouble: Mapping[str, Any]  # see `trouble_of`. A correction ends it.
    is_left_out: bool = False
    is_corrected: bool = False
    reason: Phrase = NO_REASON  # of its last edit

    @property
    def is_added(self) -> bool:
        return self.index is None

    def as_read(self, platform: str = "") -> Row:
        """The row as a version's file gives it."""
        return stored_row(self.number, self.cells, self.trouble, self.index, platform)


@dataclass(frozen=True)
class EditedRows:
    snapshot: Snapshot
    edits: Mapping[RowId, RowEdits]

    @cached_property
    def parts(self) -> list[Part]:
        """The training files, which are those that can be edited."""
        return [part for part in self.snapshot.parts if part.split == TRAIN]

    @cached_property
    def columns(self) -> list[str]:
        """The names of all columns, those that edits have brought too."""
        names = [name for part in self.parts for name in part.columns]
        names += [
            name for net in self.edits.values() for name in (*(net.added.cells if net.added else ()), *net.corrected)
        ]
        columns: dict[str, str] = {}
        for name in dict.fromkeys(names):
            columns.setdefault(column_key(name), name)
        return [*columns.values()]

    @cached_property
    def positions(self) -> dict[RowId, int]:
        """The place of each edited row. Added rows follow the original's."""
        places = self.snapshot.positions_of(row for row, net in self.edits.items() if not net.added)
        return places | {row.id: self.snapshot.total + self.edits[row.id].ordinal for row in self.added}

    @property
    def unmatched(self) -> list[RowId]:
        """The edited rows that the original no longer has, or has more or fewer copies of. Their edits do nothing."""
        return [row for row, net in self.edits.items() if row not in self.positions and not net.added]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many `rows` are kept, and how many are `corrected`, `left_out` and `added`."""
        edits = [self.edits[row] for row in self.positions]
        kinds = Counter("left_out" if net.is_left_out else "added" if net.added else "corrected" for net in edits)
        rows = self.snapshot.total + sum(bool(net.added) for net in edits) - kinds["left_out"]
        return {"rows": rows, **{kind: kinds[kind] for kind in ("corrected", "left_out", "added")}}

    @cached_property
    def added(self) -> list[TableRow]:
        """The added rows, but for those that the original has gained since, as when a download is saved over it."""
        names = {part.name: part for part in self.parts}
        rows = []
        for row, net in self.edits.items():
            if net.added:
                part = names.get(net.added.file, self.parts[-1])
                cells = dict(net.added.cells)
                rows.append(
                    _edited(TableRow(row, part.name, part.last_number + net.ordinal, None, cells, cells, {}), net)
                )
        older = {row.id: _texts(row.cells) for row in rows if self.edits[row.id].snapshot != self.snapshot.path.name}
        gained = _gained(self.snapshot, frozenset(older.values())) if older else ()
        return [row for row in rows if older.get(row.id) not in gained]

    def __iter__(self) -> Iterator[TableRow]:
        """Every training row in order, those that are left out too."""
        for part in range(len(self.parts)):
            yield from self.of_part(part)

    def of_part(self, part: int) -> Iterator[TableRow]:
        yield from map(self.table_row, self.snapshot.rows_of(part))
        if part < len(self.parts):
            yield from (row for row in self.added if row.file == self.parts[part].name)

    def get(self, ids: Iterable[RowId]) -> dict[RowId, TableRow]:
        """Those of these rows that it has."""
        wanted = {*ids}
        rows = [*map(self.table_row, self.snapshot.with_ids(wanted)), *(row for row in self.added if row.id in wanted)]
        return {row.id: row for row in rows}

    def table_row(self, stored: StoredRow) -> TableRow:
        cells = decode_cells(stored.cells)
        file = self.snapshot.parts[stored.part].name
        row = TableRow(stored.id, file, stored.number, stored.position, cells, cells, _trouble(stored))
        return _edited(row, self.edits[row.id]) if row.id in self.edits else row


class EditedSource(Source):
    """A `Source` of the rows as their next version will have them, without that being written."""

    def __init__(self, rows: EditedRows, dataset: DataSet, options: Options, scanned_rows: int | None = None) -> None:
        """`dataset` is the original or one of its versions. Images are looked for beside it."""
        beside = next(iter(dataset.files.values()))
        files = {
            part.name: dataset.files.get(part.name) or dataset.files.get(stored_name(part), beside)
            for part in rows.parts
        }
        super().__init__(replace(dataset, files=files), options, scanned_rows)
        self._rows = rows
        self._parts = {part.name: number for number, part in enumerate(rows.parts)}

    def rows(self, name: str, quietly: bool = False) -> Iterator[Row]:
        part = self._parts[name]
        platform = self._rows.parts[part].platform
        if self._rows.edits:
            return (row.as_read(platform) for row in self._rows.of_part(part) if not row.is_left_out)
        return (  # the same, and quicker
            stored_row(row.number, decode_cells(row.cells), _trouble(row), row.position, platform)
            for row in self._rows.snapshot.rows_of(part)
        )

    def is_table(self, name: str) -> bool:
        return self._rows.parts[self._parts[name]].is_table

    def is_json(self, name: str) -> bool:
        return True


def stored_name(part: Part) -> str:
    """A file's name in the folder of a version."""
    return f"{part.name}.jsonl" if part.split == TRAIN else f"{part.name}.{part.split}.jsonl"


def _trouble(stored: StoredRow) -> dict[str, Any]:
    return json.loads(stored.trouble) if stored.trouble else {}


def _texts(cells: Mapping[str, Any]) -> frozenset[tuple[str, str]]:
    """A row's content, whichever format it was saved in."""
    return frozenset((column_key(name), text) for name, value in cells.items() if (text := cell_text(value)))


@lru_cache(maxsize=4)
def _gained(snapshot: Snapshot, wanted: frozenset[object]) -> set[object]:
    rows = (row for part in range(len(snapshot.parts)) for row in snapshot.rows_of(part) if row.id)
    return {texts for row in rows if (texts := _texts(decode_cells(row.cells))) in wanted}


def _edited(row: TableRow, net: RowEdits) -> TableRow:
    row = replace(row, is_left_out=net.is_left_out, reason=net.reason)
    if not net.corrected:
        return row
    cells = {} if "unreadable" in row.trouble else dict(row.cells)  # Those of such a row are only its raw content.
    spelling = {column_key(name): name for name in cells}
    cells |= {spelling.get(column_key(name), name): value for name, value in net.corrected.items()}
    return replace(row, cells=cells, trouble={}, is_corrected=True)
