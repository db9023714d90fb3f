"""An original's rows as they were read, in an SQLite file: to page and search them without holding them in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from core.data.platforms.table import platform_of
from core.data.read import format_of
from core.data.rows import Row, column_key
from core.data.sets.file_splits import TRAIN
from core.data.source import Source
from core.data.version_file import encode_cells, file_info, trouble_of
from core.files import sync_file
from core.locale import phrase
from core.mend.edits import RowId
from core.mend.origin import Origin
from core.problems import Problem, UserError

_MAX_COLUMNS = 200
_MAX_WORDS = 200
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE rows (position INTEGER PRIMARY KEY, part INTEGER, number INTEGER, hash TEXT, trouble TEXT, cells TEXT);
CREATE TABLE ids (position INTEGER PRIMARY KEY, id TEXT, words TEXT);
CREATE TABLE about (json TEXT);
"""
# Rows of equal content are told apart by their order, and only for as long as there are as many of them.
_IDS = """
UPDATE ids SET id = made.id FROM (
  SELECT position, hash || '-' || row_number() OVER (PARTITION BY hash ORDER BY position)
    || '-' || count(*) OVER (PARTITION BY hash) AS id FROM rows WHERE position IN (SELECT position FROM ids)
) AS made WHERE ids.position = made.position;
CREATE UNIQUE INDEX by_id ON ids (id);
CREATE INDEX by_number ON rows (part, number);
"""
_SELECT = "SELECT position, part, number, id, trouble, cells FROM rows LEFT JOIN ids USING (position)"


@dataclass(frozen=True)
class Part:
    """One file of the original, or one of its sheets."""

    name: str
    split: str
    format: str
    is_table: bool
    platform: str
    columns: list[str]
    last_number: int
    shared_numbers: list[int]  # Its reader gives each to several rows, as for two values on one line of JSONL.


class StoredRow(NamedTuple):
    position: int  # from 0, through the training files and then the held-out ones
    part: int
    number: int
    id: RowId  # only of a training row
    trouble: str  # JSON of `trouble_of`; empty for none
    cells: str  # as `encode_cells` gives them


@dataclass(frozen=True)
class Snapshot:
    """One reading of an original. It never changes once it is written."""

    path: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return json.loads(next(self.query("SELECT json FROM about"))[0])

    @cached_property
    def parts(self) -> list[Part]:
        """The training files, and then the held-out ones."""
        return [Part(**part) for part in self.about["parts"]]

    @property
    def total(self) -> int:
        """How many training rows it has."""
        return self.about["total"]

    @property
    def content(self) -> str:
        """A hash of all its rows."""
        return self.about["content"]

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        address = f"{self.path.absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            yield from database.execute(sql, parameters)

    def rows_of(self, part: int) -> Iterator[StoredRow]:
        first, end = self.about["starts"][part : part + 2]
        return self._rows("position >= ? AND position < ?", first, end)

    def training_cells(self) -> Iterator[str]:
        return (
            cells for (cells,) in self.query("SELECT cells FROM rows WHERE position < ? ORDER BY position", self.total)
        )

    def with_ids(self, ids: Iterable[RowId]) -> Iterator[StoredRow]:
        return self._rows("id IN (SELECT value FROM json_each(?))", json.dumps([*ids]))

    def at_positions(self, positions: Iterable[int]) -> Iterator[StoredRow]:
        return self._rows("position IN (SELECT value FROM json_each(?))", json.dumps([*positions]))

    def positions_of(self, ids: Iterable[RowId]) -> dict[RowId, int]:
        sql = "SELECT id, position FROM ids WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.query(sql, json.dumps([*ids])))

    def ids_at(self, positions: Iterable[int]) -> list[RowId]:
        sql = "SELECT id FROM ids WHERE position IN (SELECT value FROM json_each(?)) ORDER BY position"
        return [row for (row,) in self.query(sql, json.dumps([*positions]))]

    def with_words(self, words: Sequence[str]) -> Iterator[int]:
        """The positions of the training rows that have all these, as `searchable_words` spells them."""
        words = words[:_MAX_WORDS]
        condition = " AND ".join(["instr(words, ?)"] * len(words))
        return (position for (position,) in self.query(f"SELECT position FROM ids WHERE {condition}", *words))

    def ids_by_number(self, part: int, numbers: Iterable[int]) -> dict[int, RowId]:
        sql = "SELECT number, id FROM rows JOIN ids USING (position) WHERE part = ? AND number IN"
        return dict(self.query(f"{sql} (SELECT value FROM json_each(?))", part, json.dumps([*map(int, numbers)])))

    def _rows(self, condition: str, *parameters: object) -> Iterator[StoredRow]:
        return map(StoredRow._make, self.query(f"{_SELECT} WHERE {condition} ORDER BY position", *parameters))


def take_snapshot(origin: Origin, path: Path) -> None:
    """Read the original into `path`, which is named after its `state`. Hold the lock of the folder."""
    draft = path.with_name(".snapshot.partial")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(_SCHEMA)
            _Writer(database, origin).write()
            database.commit()
        if origin.state() != path.stem:
            raise UserError(Problem("mend_file_changing", "dataset", name=origin.dataset.name))
        sync_file(draft)
        draft.replace(path)
    except sqlite3.OperationalError as error:  # such as a full disk
        raise UserError(Problem("mend_not_stored", "dataset", path=path.parent, reason=error)) from None
    finally:
        draft.unlink(missing_ok=True)


def searchable_words(cells: Any) -> str:
    """A row's text as a search compares it: its values without their keys, in lower case, each on a line."""
    texts = []
    waiting = [cells]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None and not isinstance(value, bytes) and not (text := str(value)).startswith("data:image/"):
            texts.append(text)
    return "\n".join(texts).casefold().replace("\0", " ").encode(errors="replace").decode()


class _Writer:
    def __init__(self, database: sqlite3.Connection, origin: Origin) -> None:
        self._database = database
        self._origin = origin
        self._content = xxhash.xxh3_64()
        self._parts: list[Part] = []
        self._starts = [0]

    def write(self) -> None:
        dataset = self._origin.dataset
        for split, files in self._origin.splits():
            source = Source(files, self._origin.options)
            for name in source.names:
                self._write_part(source, name, split)
        self._database.executescript(_IDS)
        parts = [*map(asdict, self._parts)]
        self._content.update(repr((parts, dataset.columns, dataset.tags)).encode())
        about = {
            "name": dataset.name,
            "parts": parts,
            "starts": self._starts,
            "columns": dataset.columns,
            "tags": dataset.tags,
            "total": self._starts[len(dataset.files)],
            "content": self._content.hexdigest(),
        }
        self._database.execute("INSERT INTO about VALUES (?)", (json.dumps(about),))

    def _write_part(self, source: Source, name: str, split: str) -> None:
        position = self._starts[-1]
        columns: dict[str, str] = {}
        known: set[str] = set()
        platform = ""
        last_number = 0
        numbers: set[int] = set()
        renumbered: dict[int, int] = {}  # the number that was read, by the row's position
        for row in source.rows(name, quietly=True):
            cells, trouble = _stored(row)
            if not row.parse_error and not row.cells.keys() <= known and len(columns) < _MAX_COLUMNS:
                known |= row.cells.keys()
                columns |= {column_key(column): column for column in row.cells if column_key(column) not in columns}
            platform = platform or platform_of([row])
            if row.number in numbers:
                renumbered[position] = row.number
            numbers.add(row.number)
            last_number = max(last_number, row.number)
            hashed = xxhash.xxh3_64_hexdigest(cells.encode())  # without the file's name, so files may come and go
            self._content.update(f"{row.number}{hashed}{trouble}".encode())
            values = (position, len(self._parts), row.number, hashed, trouble, cells)
            self._database.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?)", values)
            if split == TRAIN:
                self._database.execute("INSERT INTO ids VALUES (?, NULL, ?)", (position, searchable_words(row.cells)))
            position += 1
        self._database.executemany(
            "UPDATE rows SET number = ? WHERE position = ?", enumerate(renumbered, last_number + 1)
        )
        path = source.dataset.files[name]
        file_format = info.format if (info := file_info(path)) else format_of(path)
        last_number += len(renumbered)
        shared = sorted({*renumbered.values()})
        self._parts.append(
            Part(name, split, file_format, source.is_table(name), platform, [*columns.values()], last_number, shared)
        )
        self._starts.append(position)


def _stored(row: Row) -> tuple[str, str]:
    try:
        cells = encode_cells(row.cells)
    except RecursionError:
        return "{}", json.dumps({"unreadable": phrase("reasons.too_deep").as_json()})
    trouble = trouble_of(row)
    return cells, json.dumps(trouble) if trouble else ""
