"""What the readers of the workbook formats share: a sheet's record, and how its cells become text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.data.formats.header import TableRow, column_letters
from core.data.formats.number_format import UnknownFormat, format_number
from core.data.rows import UncomputedFormula


class SheetRow(NamedTuple):
    number: int
    cells: dict[int, str]  # those that are not empty, by column from 0
    is_hidden: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    rows: Callable[[], Iterator[SheetRow]]
    part: str = ""  # in an .xlsx, the member of the zip that holds it


class MergedRange(NamedTuple):
    """Merged cells, by row numbers from 1 and columns from 0. Both ends are inside."""

    top: int
    bottom: int
    left: int
    right: int


class Unformatted(str):
    """A number whose format `code` could not be applied."""

    code = ""


def number_cell(value: float, code: str, from_1904: bool) -> str:
    try:
        return format_number(value, code, from_1904)
    except UnknownFormat as error:
        cell = Unformatted(error.plain)
        cell.code = code
        return cell


def uncomputed_cell(formula: str, row: int, column: int) -> UncomputedFormula:
    cell = UncomputedFormula(f"={formula}")
    cell.cell = f"{column_letters(column)}{row}"
    return cell


def with_merged_cells(rows: Iterable[SheetRow], ranges: list[MergedRange]) -> Iterator[SheetRow]:
    """Give a merged cell's value to each of its rows that has other cells. It stays in the range's first column.

    Filling across would make a heading between the rows a prompt with itself as the answer.
    `ranges` is sorted from the last to the first, and may grow at its end while the rows are read.
    """
    open_ranges: list[tuple[MergedRange, str]] = []
    for row in rows:
        while ranges and ranges[-1].top <= row.number:
            merged = ranges.pop()
            open_ranges.append((merged, row.cells.get(merged.left, "") if merged.top == row.number else ""))
        if not open_ranges:
            yield row
            continue
        open_ranges = [(merged, value) for merged, value in open_ranges if merged.bottom >= row.number]
        cells = {
            column: cell
            for column, cell in row.cells.items()
            if not any(
                merged.left <= column <= merged.right and (row.number, column) != (merged.top, merged.left)
                for merged, _ in open_ranges
            )
        }
        if cells:
            cells |= {merged.left: value for merged, value in open_ranges if value}
            yield row._replace(cells=dict(sorted(cells.items())))


def as_table_row(row: SheetRow) -> TableRow | None:
    """A sheet's row as the search for the header takes it. None for a blank row."""
    return TableRow(row.number, row.cells) if any(map(str.strip, row.cells.values())) else None
