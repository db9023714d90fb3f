"""Add columns to one sheet of an .xlsx workbook, and copy everything else byte for byte.

The sheet's XML is edited as it streams past. Saving through openpyxl would hold the whole workbook in memory, and
would lose the values of its formulas, its charts, and the last digits of long numbers.
"""

import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries

from core.data.cell_values import sheet_number, sheet_text
from core.data.formats.workbook import sheets_of
from core.data.rows import DataFile
from core.files import open_bytes
from core.predict.output.added import AddedColumns

_CHUNK_BYTES = 2**20
_WIDTHS = (32, 12)  # of the prediction and the confidence, in characters
_FIELD_WIDTH = 18
_LAST_COLUMN = 2**14


def _element(name: str) -> re.Pattern[bytes]:
    """Matches an element that holds none of its own name, with any namespace prefix."""
    pattern = (
        rf"<(?P<prefix>(?:\w+:)?){name}(?P<attributes>(?:\s[^>]*?)?)(?:/>|>(?P<content>.*?)</(?P=prefix){name}\s*>)"
    )
    return re.compile(pattern.encode(), re.DOTALL)


_ROW, _CELL, _COLS, _COL, _TABLE_COLUMNS = map(_element, ("row", "c", "cols", "col", "tableColumns"))
_SHEET_DATA = re.compile(rb"<((?:\w+:)?)sheetData\b")
_HAS_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is|f)\b")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_RANGE = rb"""(<(?:\w+:)?(?:%s)\s[^>]*?\bref=["'])([A-Z]+\d+(?::[A-Z]+\d+)?)"""
_DIMENSION, _TABLE, _FILTER = (
    re.compile(_RANGE % names) for names in (b"dimension", b"table", b"autoFilter|sortState")
)


def own_suffix(data_file: DataFile) -> str | None:
    """`.xlsx` or `.xlsm`, by the file's content. None for any other kind of workbook."""
    with open_bytes(data_file.path) as file:
        if not zipfile.is_zipfile(file) or "[Content_Types].xml" not in (archive := zipfile.ZipFile(file)).namelist():
            return None
        return ".xlsm" if b"macroEnabled.main" in archive.read("[Content_Types].xml") else ".xlsx"


def append_to_workbook(data_file: DataFile, added: AddedColumns, target: Path) -> None:
    with open_bytes(data_file.path) as file, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as copy:
        part = next(sheet.part for sheet in sheets_of(file, data_file) if sheet.name == data_file.table.sheet)
        archive = zipfile.ZipFile(file)
        header_row = data_file.table.header_row or 0
        with archive.open(part) as xml:
            editor = _SheetEditor(added, header_row, _last_used_column(xml, header_row) + 1)
        links = get_rels_path(part)
        related = get_dependents(archive, links) if links in archive.namelist() else ()
        tables = {link.target for link in related if link.Type.endswith("/table")}
        for member in archive.infolist():
            entry = zipfile.ZipInfo(member.filename, member.date_time)
            entry.compress_type = zipfile.ZIP_DEFLATED
            is_large = member.file_size > 2**28  # Excel minds Zip64 only where it is not needed.
            with archive.open(member) as source, copy.open(entry, "w", force_zip64=is_large) as written:
                if member.filename == part:
                    written.writelines(editor.edited(source))
                elif member.filename in tables:
                    written.write(editor.widened_table(source.read()))
                else:
                    shutil.copyfileobj(source, written)


def _pieces(xml: IO[bytes]) -> Iterator[tuple[bytes, int, re.Match[bytes] | None]]:
    """For each row, what precedes it, its number and its element. What follows the last comes without an element."""
    buffer = b""
    number = 0
    while chunk := xml.read(_CHUNK_BYTES):
        buffer += chunk
        end = 0
        for row in _ROW.finditer(buffer):
            number = int(float(_attribute(row["attributes"], b"r") or number + 1))
            yield buffer[end : row.start()], number, row
            end = row.end()
        buffer = buffer[end:]
    yield buffer, number, None


def _cells(row: re.Match[bytes]) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each cell with its column, from 1."""
    column = 0
    for cell in _CELL.finditer(row["content"] or b""):
        letters = _attribute(cell["attributes"], b"r").rstrip(b"0123456789")
        column = column_index_from_string(letters.decode()) if letters else column + 1
        yield column, cell


def _attribute(attributes: bytes, name: bytes) -> bytes:
    found = re.search(rb"""\s%s=["']([^"']*)""" % name, attributes)
    return found[1] if found else b""


def _without(attributes: bytes, names: bytes) -> bytes:
    return re.sub(rb"""\s(?:%s)=["'][^"']*["']""" % names, b"", attributes)


def _last_used_column(xml: IO[bytes], header_row: int) -> int:
    """The last that has a value or a merged cell, from the header down."""
    last = 0
    for before, number, row in _pieces(xml):
        if row and number >= header_row:
            last = max([last, *(column for column, cell in _cells(row) if _HAS_VALUE.search(cell["content"] or b""))])
        merged = (range_boundaries(reference.decode()) for reference in _MERGED.findall(before))
        last = max([last, *(right for _, _, right, bottom in merged if bottom >= header_row and right < _LAST_COLUMN)])
    return last


class _SheetEditor:
    """Puts the added columns into a sheet, from the column `first` on."""

    def __init__(self, added: AddedColumns, header_row: int, first: int) -> None:
        self._added = added
        self._header_row = header_row
        self._first = first
        self._last = first + len(added.names) - 1

    def edited(self, xml: IO[bytes]) -> Iterator[bytes]:
        values_of = self._added.lookup()
        for index, (before, number, row) in enumerate(_pieces(xml)):
            if index == 0:
                before = self._with_widths(_DIMENSION.sub(self._widened_dimension, before, count=1))
            before = _FILTER.sub(self._widened_range, before)
            if not row:
                yield before
            elif number == self._header_row:
                yield before + self._with_cells(row, number, self._added.names)
            else:
                yield before + self._with_cells(row, number, values_of(number))

    def widened_table(self, xml: bytes) -> bytes:
        """Take the new columns into the Excel table beside them, or sorting it would part rows from their answers."""
        widened = _TABLE.sub(self._widened_range, xml, count=1)
        columns = _TABLE_COLUMNS.search(widened)
        if widened == xml or not columns or re.search(rb"""tableType=["'](?!worksheet)""", xml):
            return xml
        ids = [int(found) for found in re.findall(rb"""tableColumn\s[^>]*?\bid=["'](\d+)""", xml)]
        prefix = columns["prefix"].decode()
        more = "".join(
            f'<{prefix}tableColumn id="{number}" name={quoteattr(sheet_text(name))}/>'
            for number, name in enumerate(self._added.names, max(ids) + 1)
        )
        opening = f'<{prefix}tableColumns count="{len(ids) + len(self._added.names)}">'
        listed = opening.encode() + columns["content"] + f"{more}</{prefix}tableColumns>".encode()
        widened = widened[: columns.start()] + listed + widened[columns.end() :]
        return _FILTER.sub(self._widened_range, widened)

    def _widened_range(self, found: re.Match[bytes]) -> bytes:
        """A range of the data that ends just before the new columns, with them."""
        left, top, right, bottom = range_boundaries(found[2].decode())
        if right != self._first - 1 or not self._header_row or top not in (self._header_row, self._header_row + 1):
            return found[0]
        return found[1] + f"{get_column_letter(left)}{top}:{get_column_letter(self._last)}{bottom}".encode()

    def _widened_dimension(self, found: re.Match[bytes]) -> bytes:
        left, top, right, bottom = range_boundaries(found[2].decode())
        return found[1] + f"{get_column_letter(left)}{top}:{get_column_letter(max(right, self._last))}{bottom}".encode()

    def _with_widths(self, top: bytes) -> bytes:
        """Give the new columns a width. That also shows them, where the unused columns were hidden."""
        data = _SHEET_DATA.search(top)
        assert data
        prefix = data[1]
        old = _COLS.search(top)
        columns = []
        for column in _COL.finditer(old["content"] or b"") if old else ():
            low, high = (int(_attribute(column["attributes"], name)) for name in (b"min", b"max"))
            rest = _without(column["attributes"], b"min|max")
            columns += [(low, min(high, self._first - 1), rest), (max(low, self._last + 1), high, rest)]
        widths = [*_WIDTHS, *[_FIELD_WIDTH] * len(self._added.fields)]
        columns += [(at, at, b' width="%d" customWidth="1"' % width) for at, width in enumerate(widths, self._first)]
        listed = (b'<%scol min="%d" max="%d"%s/>' % (prefix, *one) for one in sorted(columns) if one[0] <= one[1])
        start, end = old.span() if old else (data.start(), data.start())
        return top[:start] + b"<%scols>%s</%scols>" % (prefix, b"".join(listed), prefix) + top[end:]

    def _with_cells(self, row: re.Match[bytes], number: int, values: list[Any]) -> bytes:
        """The row with these values. An empty cell that stood in their place, for its format, gives way."""
        if all(value is None for value in values):
            return row[0]
        cells = [*_cells(row)]
        before = [cell for column, cell in cells if column < self._first]
        after = [cell[0] for column, cell in cells if column > self._last]
        style = _attribute(before[-1]["attributes"], b"s") if before and number == self._header_row else b""
        prefix = row["prefix"]
        new = [
            _cell_xml(prefix.decode(), f"{get_column_letter(column)}{number}", style.decode(), value).encode()
            for column, value in enumerate(values, self._first)
        ]
        content = b"".join([*(cell[0] for cell in before), *new, *after])
        return b"<%srow%s>%s</%srow>" % (prefix, _without(row["attributes"], b"spans"), content, prefix)


def _cell_xml(prefix: str, address: str, style: str, value: Any) -> str:
    """Text is an inline string, which no spreadsheet takes for a formula."""
    opening = f'<{prefix}c r="{address}"' + (f' s="{style}"' if style else "")
    if value is None:
        return f"{opening}/>"
    if isinstance(value, bool):
        return f'{opening} t="b"><{prefix}v>{int(value)}</{prefix}v></{prefix}c>'
    if (number := sheet_number(value)) is not None:
        return f"{opening}><{prefix}v>{number}</{prefix}v></{prefix}c>"
    text = f'<{prefix}t xml:space="preserve">{escape(sheet_text(value))}</{prefix}t>'
    return f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
