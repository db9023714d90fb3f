"""Write CSV and TSV: a delimited file's own text with cells appended to its rows, or any table anew."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from core.data.cell_values import delimited_text
from core.data.formats.delimited import parser_for
from core.data.read import format_of
from core.data.rows import DataFile
from core.files import open_bytes
from core.predict.output.added import AddedColumns
from core.predict.output.table import Table, separators_of

_WITH_MARK = "utf-8-sig"  # Excel takes a CSV file for UTF-8 only by its byte order mark.


def write_delimited(table: Table, added: AddedColumns, target: Path, separator: str) -> None:
    values_of = added.lookup()
    with target.open("w", encoding=_WITH_MARK, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        top = [*table.titles, [*table.header, *added.names]] if table.has_header else []
        writer.writerows(map(delimited_text, cells) for cells in top)
        writer.writerows(map(delimited_text, [*cells, *values_of(number)]) for number, cells in table.lists())


def append_to_delimited(data_file: DataFile, table: Table, added: AddedColumns, target: Path, separator: str) -> None:
    """Copy a delimited file with the added columns, and keep its encoding, quotes and line ends.

    `separator` is used if its own does not suit the target.
    """
    try:
        _Appender(data_file, table, added, separator).write(target)
    except UnicodeEncodeError:  # An answer has a character that the file's encoding lacks.
        _Appender(data_file, table, added, separator).write(target, _WITH_MARK)


class _Appender:
    def __init__(self, data_file: DataFile, table: Table, added: AddedColumns, separator: str) -> None:
        with data_file.open_text() as file:
            parser = parser_for(file, data_file, *separators_of(data_file))
            self._encoding = file.encoding
        assert parser
        self._data_file = data_file
        self._parser = parser
        self._table = table
        self._added = added
        own = parser.dialect["delimiter"]
        is_same_format = format_of(data_file.path) == (".tsv" if separator == "\t" else ".csv")
        suits_target = is_same_format or (own == "\t") == (separator == "\t")
        self._keeps_text = suits_target and len(table.header) > 1  # One column tells no separator.
        self._separator = own if self._keeps_text else separator
        self._gap = self._separator + " " * (self._keeps_text and parser.dialect["skipinitialspace"])
        self._is_unquoted = self._keeps_text and parser.dialect.get("quoting") == csv.QUOTE_NONE
        self._decimal_mark = _decimal_mark(data_file, self._separator)

    def write(self, target: Path, encoding: str | None = None) -> None:
        encoding = encoding or _same_encoding(self._data_file.path, self._encoding)
        header_row = self._data_file.table.header_row or 0
        values_of = self._added.lookup()
        with (
            open_bytes(self._data_file.path) as source,
            io.TextIOWrapper(source, self._encoding, newline="") as text,
            target.open("w", encoding=encoding, newline="") as file,
        ):
            for number, cells, own, line_end in self._rows(text):
                if not self._keeps_text:
                    own = self._joined(cells)
                if cells and number >= header_row:
                    values: list[Any] = values_of(number)
                    if header_row and cells == self._table.header[: len(cells)] and any(cells) and values[0] is None:
                        values = self._added.names  # Files that were joined each have their header.
                    padding = [""] * (len(self._table.header) - len(cells))
                    more = [delimited_text(value, self._decimal_mark) for value in values]
                    own += "".join(self._gap + (cell and self._joined([cell])) for cell in [*padding, *more])
                file.write(own + line_end)

    def _rows(self, text: TextIO) -> Iterator[tuple[int, list[str], str, str]]:
        """Each row's number, cells, text and line end. The parser takes only \\n, so the real ones are put back."""
        line_ends: deque[str] = deque()
        usual = "\r\n"

        def lines() -> Iterator[str]:
            for line in text:
                content = line.rstrip("\r\n")
                line_ends.append(line[len(content) :])
                yield content + "\n" if line_ends[-1] else content

        for record in self._parser.records(lines()):
            own = re.sub("\n", lambda _: line_ends.popleft(), record.text.removesuffix("\n"))
            usual = line_ends.popleft() if record.text.endswith("\n") else usual
            yield record.number, record.cells, own, usual

    def _joined(self, cells: list[str]) -> str:
        if self._is_unquoted:
            return self._separator.join(re.sub(r"[\t\r\n]+", " ", cell) for cell in cells)
        line = io.StringIO()
        csv.writer(line, delimiter=self._separator).writerow(cells)
        return line.getvalue().removesuffix("\r\n")


def _same_encoding(path: Path, encoding: str) -> str:
    """The encoding that writes the file as it is. The reader calls both ASCII and unmarked UTF-8 `utf-8-sig`."""
    if encoding != _WITH_MARK:
        return encoding
    with open_bytes(path) as file:
        if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            return _WITH_MARK
        file.seek(0)
        return "ascii" if all(chunk.isascii() for chunk in iter(lambda: file.read(2**20), b"")) else "utf-8"


def _decimal_mark(data_file: DataFile, separator: str) -> str:
    """The decimal mark for the added numbers: the one that the file's own have, or else its separator's.

    Excel separates by semicolons where it writes 0,5, and reads 0.975 there as 975.
    """
    cells = [cell.strip() for _, row in data_file.table.rows for cell in row]
    has_commas, has_points = (
        any(re.fullmatch(rf"-?\d+[{mark}](\d\d?|\d{{4,}})", cell) for cell in cells) for mark in ",."
    )
    if separator == ",":
        return "."
    return "," if has_commas or (separator == ";" and not has_points) else "."
