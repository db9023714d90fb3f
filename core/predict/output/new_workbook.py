"""Write any table as a new .xlsx workbook. Text is stored as text, so none of it is a formula or loses a zero."""

import datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from core.data.cell_values import MAX_CELL_CHARACTERS, MAX_SHEET_ROWS, cell_text, sheet_number, sheet_text
from core.data.rows import DataFile
from core.predict.output.added import AddedColumns
from core.predict.output.table import Table


def check_fits_sheet(data_file: DataFile, table: Table) -> None:
    """Refuse a table of which a sheet would lose something."""
    for index, (number, cells) in enumerate(table.lists(), len(table.titles) + table.has_header + 1):
        if index > MAX_SHEET_ROWS or any(len(cell_text(cell)) > MAX_CELL_CHARACTERS for cell in cells):
            limits = {"rows": f"{MAX_SHEET_ROWS:,}", "characters": f"{MAX_CELL_CHARACTERS:,}"}
            raise data_file.error("predict_over_sheet_limit", row=number, **limits)


def write_workbook(table: Table, added: AddedColumns, target: Path) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    values_of = added.lookup()
    for cells in [*table.titles, [*table.header, *added.names]] if table.has_header else []:
        sheet.append([_cell(sheet, value) for value in cells])
    for number, cells in table.lists():
        sheet.append([_cell(sheet, value) for value in (*cells, *values_of(number))])
    workbook.save(target)


def _cell(sheet: Any, value: Any) -> Any:
    if value is None or value == "":
        return None
    if (number := sheet_number(value)) is not None:
        return number
    is_local_time = isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
    if isinstance(value, bool) or (is_local_time and getattr(value, "year", 1900) >= 1900):
        return value
    cell = WriteOnlyCell(sheet, sheet_text(value))
    cell.data_type = "s"  # openpyxl takes =… for a formula, and #N/A for an error.
    return cell
