"""Read a workbook of any format: choose its sheet, and give that sheet's rows as they are shown."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from core.data.excerpts import first_few
from core.data.formats.header import HEAD_ROWS, TableRow, column_letters, find_header, named_rows, show
from core.data.formats.ods import ods_sheets
from core.data.formats.sheets import Sheet, Unformatted, as_table_row
from core.data.rows import DataFile, Row
from core.files import open_bytes
from core.locale import phrase
from core.problems import Choice

WORKBOOK_FORMATS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_WORKBOOK_BYTES = 2 * 2**30
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")  # starts an .xls, and an .xlsx that has a password
ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def workbook_rows(data_file: DataFile) -> Iterator[Row]:
    with open_bytes(data_file.path) as file:
        sheet = _choose_sheet(sheets_of(file, data_file), data_file)
        yield from named_rows(_shown_rows(sheet, data_file), data_file)


def sheet_names(path: Path) -> list[str]:
    """The names of a workbook's visible sheets."""
    with open_bytes(path) as file:
        return [sheet.name for sheet in sheets_of(file, DataFile(path, "dataset")) if not sheet.is_hidden]


def sheets_of(file: BinaryIO, data_file: DataFile) -> list[Sheet]:
    """A workbook's sheets. The content decides the format, since programs save one under another's extension."""
    is_compound = file.read(len(COMPOUND_FILE)) == COMPOUND_FILE
    file.seek(0)
    if is_compound:
        from core.data.formats.xls import xls_sheets

        content = file.read(MAX_WORKBOOK_BYTES)
        try:
            return xls_sheets(content)
        except ValueError as error:
            if ENCRYPTED_STREAM in content or "encrypted" in str(error):
                raise data_file.error("password_protected") from None
            raise
    if not zipfile.is_zipfile(file):
        raise ValueError("it is not a whole workbook")
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise data_file.error("workbook_too_large", limit=MAX_WORKBOOK_BYTES // 2**30)
    if "META-INF/manifest.xml" in archive.namelist():
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise data_file.error("password_protected")
        return ods_sheets(archive)
    from core.data.formats.xlsx import xlsx_sheets

    return xlsx_sheets(file)


def _choose_sheet(sheets: list[Sheet], data_file: DataFile) -> Sheet:
    """The sheet that the user named; else the only visible one that has data, or the only one with known columns."""
    table = data_file.table
    table.sheets = [sheet.name for sheet in sheets]
    table.hidden_sheets = [sheet.name for sheet in sheets if sheet.is_hidden]
    named = data_file.settings.sheet
    by_name = {sheet.name.strip().casefold(): sheet for sheet in sheets} | {sheet.name: sheet for sheet in sheets}
    if named and (sheet := by_name.get(named) or by_name.get(named.strip().casefold())):
        table.sheet = sheet.name
        return sheet

    heads = {sheet: list(islice(filter(None, map(as_table_row, sheet.rows())), HEAD_ROWS)) for sheet in sheets}
    heads = {sheet: head for sheet, head in heads.items() if head}
    if not heads:
        raise data_file.error("data_empty")
    headers = {sheet: find_header(head, data_file.expected_columns)[0] for sheet, head in heads.items()}
    visible = [sheet for sheet in heads if not sheet.is_hidden]
    recognised = [sheet for sheet in visible if headers[sheet].known_names >= min(len(headers[sheet].row.cells), 2)]
    likely = recognised or visible
    first = (likely or [*heads])[0]
    table.sheet = first.name
    show(heads[first], data_file)
    choices = {sheet: _sheet_choice(sheet, header.row, data_file) for sheet, header in headers.items()}
    names = ", ".join(sheet.name for sheet in heads)
    if named:
        raise data_file.question("sheet_missing", choices.values(), sheet=named, sheets=names)
    if len(likely) != 1:
        raise data_file.question("which_sheet", choices.values(), sheets=names)
    if len(visible) > 1:
        data_file.warn("one_sheet_read", [choices[sheet] for sheet in visible if sheet != first], sheet=first.name)
    return first


def _sheet_choice(sheet: Sheet, header: TableRow, data_file: DataFile) -> Choice:
    label = phrase("file_choices.hidden_sheet" if sheet.is_hidden else "file_choices.sheet", sheet=sheet.name)
    return Choice(label, data_file.settings.overrides("sheet", sheet.name), header.sample())


def _shown_rows(sheet: Sheet, data_file: DataFile) -> Iterator[TableRow]:
    """The rows that are neither blank nor hidden. It warns of hidden rows, and of the first format that it lacks."""
    hidden = []
    has_warned_of_format = False
    for row in sheet.rows():
        if not (shown := as_table_row(row)):
            continue
        if row.is_hidden and not data_file.settings.read_hidden_rows and row.number != data_file.settings.header_row:
            hidden.append(row.number)
            continue
        for column, cell in row.cells.items():
            if isinstance(cell, Unformatted) and not has_warned_of_format:
                address = f"{column_letters(column)}{row.number}"
                data_file.warn("format_not_applied", cell=address, value=cell, format=cell.code)
                has_warned_of_format = True
        yield shown
    if hidden:
        choice = Choice(phrase("file_choices.read_hidden_rows"), ("read_hidden_rows=true",))
        data_file.warn("rows_hidden", [choice], count=len(hidden), rows=first_few(hidden))
