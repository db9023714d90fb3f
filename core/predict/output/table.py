"""A file of any format as columns and rows, with nothing left out, for writing it in another format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from core.data.formats.delimited import parser_for
from core.data.formats.header import column_letters
from core.data.formats.workbook import WORKBOOK_FORMATS, sheets_of
from core.data.read import format_of, read_rows
from core.data.rows import DataFile
from core.files import open_bytes

NumberedRows = Iterator[tuple[int, Any]]


@dataclass(frozen=True)
class Table:
    """A file's header and rows.

    `rows` gives each row's number and cells: a list in a grid, such as a CSV file or a sheet, and else a dict.
    """

    header: list[str]  # as the file has it, so names may be empty or repeated
    rows: Callable[[], NumberedRows]
    is_grid: bool = False
    has_header: bool = True
    titles: list[list[str]] = field(default_factory=list)  # the rows above the header

    @property
    def unique_names(self) -> list[str]:
        """The header without blank or repeated names. A column without a name of its own is called by its letter."""
        if not self.is_grid:
            return self.header
        names: list[str] = []
        for column, name in enumerate(self.header):
            unique = name if name.strip() else column_letters(column)
            while unique in names or (unique != name and unique in self.header):
                unique = f"{unique} ({column_letters(column)})"
            names.append(unique)
        return names

    def lists(self) -> Iterator[tuple[int, list[Any]]]:
        """Each row with a cell for every column."""
        for number, cells in self.rows():
            if self.is_grid:
                yield number, [*cells, *[""] * (len(self.header) - len(cells))]
            else:
                yield number, [cells.get(name) for name in self.header]

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row by its names. A key that a row of a JSON file lacks is not added."""
        if not self.is_grid:
            return self.rows()
        names = self.unique_names
        return ((number, dict(zip(names, cells, strict=True))) for number, cells in self.lists())


def table_of(data_file: DataFile) -> Table:
    """Read the file once through, to find all its columns. Its header must have been found, by reading its start."""
    header_row = data_file.table.header_row
    if header_row is None:

        def records() -> NumberedRows:
            return ((row.number, row.cells) for row in read_rows(data_file))

        return Table([*{name: None for _, cells in records() for name in cells}], records)

    def grid() -> NumberedRows:
        is_workbook = format_of(data_file.path) in WORKBOOK_FORMATS
        return _with_blank_rows(_sheet_rows(data_file) if is_workbook else _delimited_rows(data_file))

    top = [cells for _, cells in takewhile(lambda row: row[0] <= header_row, grid())]
    width = max(len(cells) for number, cells in grid() if number >= header_row)
    header = [*top[-1], *[""] * (width - len(top[-1]))] if top else [""] * width
    return Table(header, lambda: (row for row in grid() if row[0] > header_row), True, bool(top), top[:-1])


def separators_of(data_file: DataFile) -> tuple[str, ...]:
    """The last arguments of `parser_for`, as the file's reader gives them."""
    return ("\t",) if format_of(data_file.path) == ".txt" else ()


def _delimited_rows(data_file: DataFile) -> NumberedRows:
    with data_file.open_text() as file:
        parser = parser_for(file, data_file, *separators_of(data_file))
        assert parser
        records = parser.records(data_file.lines(file, keep_marks=True))
        yield from ((record.number, record.cells) for record in records if record.cells)


def _sheet_rows(data_file: DataFile) -> NumberedRows:
    """The cells as the sheet shows them."""
    with open_bytes(data_file.path) as file:
        sheet = next(sheet for sheet in sheets_of(file, data_file) if sheet.name == data_file.table.sheet)
        for row in sheet.rows():
            if row.cells:
                yield row.number, [str(row.cells.get(column, "")) for column in range(max(row.cells) + 1)]


def _with_blank_rows(rows: NumberedRows) -> NumberedRows:
    previous = 0
    for number, cells in rows:
        yield from ((blank, []) for blank in range(previous + 1, number))
        yield number, cells
        previous = number
