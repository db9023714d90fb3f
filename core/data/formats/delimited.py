"""Read CSV and TSV, and tell a tab-separated .txt from plain text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TextIO

from core.data.formats.header import HEAD_ROWS, TableRow, find_header, header_choices, known_names, named_rows, show
from core.data.rows import BYTE_ORDER_MARK, MAX_ROW_CHARACTERS, DataFile, Row

_SEPARATORS = "\t;,|"  # Of two that fit alike, the one that is rarer in prose comes first.
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(MAX_ROW_CHARACTERS)


class Record(NamedTuple):
    """One row of the file, blank or not."""

    number: int
    cells: list[str]
    text: str  # as it was read, with its line breaks
    starts_file: bool  # see `TableRow`


def csv_rows(data_file: DataFile, separators: str = _SEPARATORS) -> Iterator[Row]:
    with data_file.open_text() as file:
        if parser := parser_for(file, data_file, separators):
            records = parser.records(data_file.lines(file, keep_marks=True))
            filled = (record for record in records if any(map(str.strip, record.cells)))
            yield from named_rows((_table_row(one.number, one.cells, one.starts_file) for one in filled), data_file)


def parser_for(file: TextIO, data_file: DataFile, separators: str = _SEPARATORS) -> "Parser | None":
    """A parser for the dialect of the open file, which is left at its start. None if the file is blank."""
    start = file.read(_SAMPLE_CHARACTERS)
    file.seek(0)
    heads = {separator: _head(start, separator) for separator in separators}
    separator = max(heads, key=lambda candidate: _fit(heads[candidate], data_file))
    head = heads[separator]
    if not head:
        return None
    show(head, data_file)
    header = _likely_header(head, data_file)
    lines = start.split("\n")[header.number - 1 :] or [""]
    has_spaces = lines[0].count(f"{separator} ") >= max(len(header.cells) - 1, 1)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": has_spaces}
    if separator == "\t" and _is_unquoted_tsv(lines[:-1]):
        dialect["quoting"] = csv.QUOTE_NONE
    return Parser(data_file, dialect, header)


def is_tab_separated(data_file: DataFile) -> bool:
    """Whether a .txt file is a table: its lines have the same tabs, below a header. Without a header, it warns."""
    with replace(data_file, warnings=[]).open_text() as file:  # The reader will warn of the encoding.
        start = file.read(_SAMPLE_CHARACTERS)
        is_unicode_text = file.encoding.startswith("utf-16")  # as Excel saves it
    head = _head(start, "\t")
    if not any(len(row.cells) > 1 for row in head):
        return False
    candidate = find_header(head, data_file.expected_columns)[0]
    header = candidate.row
    rows = [row for row in head if row.number >= header.number]
    fitting = sum(row.width == header.width and len(row.cells) > 1 for row in rows)
    if len(header.cells) > 1 and candidate.known_names > 1 and 2 * fitting > len(rows):
        return True
    is_indented = all(0 not in row.cells for row in rows)
    if len(rows) < 2 or fitting < 0.9 * len(rows) or 2 * len(rows) < len(head) or is_indented:
        return False
    if is_unicode_text or data_file.settings.header_row is not None or (candidate.is_header and candidate.is_words):
        return True
    data_file.warn("text_has_tabs", header_choices([header], data_file))
    return False


def _head(start: str, separator: str) -> list[TableRow]:
    """The first rows as this separator splits them, leniently."""
    records = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
    rows = (_table_row(number, cells) for number, cells in enumerate(records, 1) if any(map(str.strip, cells)))
    return list(islice(rows, HEAD_ROWS))


def _table_row(number: int, cells: list[str], starts_file: bool = False) -> TableRow:
    return TableRow(number, {column: cell for column, cell in enumerate(cells) if cell}, len(cells), starts_file)


def _fit(head: list[TableRow], data_file: DataFile) -> tuple[bool, float]:
    """How well a separator fits: by the known names that it gives, then by the share of rows that it splits alike.

    `csv.Sniffer` would count the commas of the prose below the header, and of a title above it.
    """
    if not head:
        return False, -1
    known = max(len(known_names(row, data_file.expected_columns)) for row in head)
    widths = Counter(row.width for row in head if row.width > 1)
    share = max(widths.values(), default=0) / len(head)
    ends_in_table = len({row.width for row in head[-3:]}) == 1 and head[-1].width > 1
    if head[0].width == 1 and share <= 0.5 and not ends_in_table:
        share = -share  # One column: the best separator is one that is in none of its cells.
    return known > 1, share


def _likely_header(head: list[TableRow], data_file: DataFile) -> TableRow:
    given = data_file.settings.header_row
    if given is None:
        return find_header(head, data_file.expected_columns)[0].row
    return next((row for row in head if row.number >= given), head[0])


def _is_unquoted_tsv(lines: list[str]) -> bool:
    """Whether quotes are ordinary text, as in the TSV that scripts write.

    That is so if every line is a whole row, and some cell starts with a quote without being properly quoted.
    """
    rows = [line.split("\t") for line in lines if line]
    stray = any(cell.startswith('"') and not re.fullmatch(r'"([^"]|"")*"', cell) for row in rows for cell in row)
    return stray and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1


class Parser:
    """Parses lines strictly. Where files were joined, it finds the seam, even if the first had no final line break."""

    def __init__(self, data_file: DataFile, dialect: dict[str, Any], header: TableRow) -> None:
        self._data_file = data_file
        self.dialect = dialect
        self._width = header.width
        names = [] if data_file.settings.header_row == 0 else [name.strip() for name in header.cells.values()]
        self._names = tuple(names) if 1 < len(names) <= 100 else ()
        name = f"(?:{'|'.join(map(re.escape, sorted(self._names, key=len, reverse=True)))})"
        cell = f'(?:"{name}"|{name})'
        self._header_at_end = re.compile(
            f"{cell}(?:[{dialect['delimiter']}] ?{cell}){{{max(len(self._names), 1) - 1}}}$"
        )
        self._record: list[str] = []  # the lines of the row that is being parsed
        self._starts_file = False

    def records(self, lines: Iterator[str]) -> Iterator[Record]:
        number = 1
        try:
            for cells in csv.reader(self._unjoined(lines), strict=True, **self.dialect):
                yield Record(number, cells, "".join(self._record), self._starts_file)
                number += 1
                self._record = []
                self._starts_file = False
        except csv.Error as error:
            # Reading on would swallow the following rows into one cell.
            if "limit" in str(error):
                raise self._data_file.row_too_large(number) from None
            raise self._data_file.error("csv_quotes", row=number) from None

    def _unjoined(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            seam = self._seam(line)
            for part in (line[:seam], line[seam:]) if seam else (line,):
                if not self._record and part.startswith(BYTE_ORDER_MARK):
                    self._starts_file = True
                    part = part.lstrip(BYTE_ORDER_MARK)
                self._record.append(part)
                yield part

    def _seam(self, line: str) -> int:
        """Where in a line a whole row ends and another file's header starts; 0 if nowhere."""
        if not line.rstrip('"\n').endswith(self._names) or not (header := self._header_at_end.search(line)):
            return 0
        row = line[: header.start()].removesuffix(BYTE_ORDER_MARK)
        with suppress(csv.Error):
            if row and len(next(csv.reader([*self._record, row], strict=True, **self.dialect))) == self._width:
                return len(row)
        return 0
