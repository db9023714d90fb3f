"""The sheets of an .xlsx or .xlsm workbook.

openpyxl reads the package, the strings and the styles. The sheets' XML is read here: its streaming mode makes a cell
for each empty column, and gives neither merged cells nor hidden rows, nor a formula together with its value.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHEET_MAIN_NS

from core.data.formats.number_format import LOCAL_FORMATS
from core.data.formats.sheets import MergedRange, Sheet, SheetRow, number_cell, uncomputed_cell, with_merged_cells
from core.data.rows import FailedFormula

_ROW, _VALUE, _FORMULA, _TEXT, _INLINE, _RUN = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "v", "f", "t", "is", "r")
)
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["'][^<>]*>""")
_COMPUTED = re.compile(rb"</f><v>(?!0?<)")
_RECALCULATES = re.compile(rb'fullCalcOnLoad="(1|true)"')
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_TRUE = ("1", "true")


def xlsx_sheets(file: BinaryIO) -> list[Sheet]:
    reader = ExcelReader(file, read_only=True, keep_links=False)
    with warnings.catch_warnings(action="ignore"):  # It warns of the parts that it would not save again.
        try:
            reader.read()
        except TypeError as error:  # how it refuses a part that breaks the schema
            raise ValueError(str(error)) from None
    if _STRICT_NAMESPACE in reader.archive.read(reader.parser.workbook_part_name):
        raise ValueError("it is Strict Open XML, not an Excel Workbook")
    return [
        Sheet(sheet.name, sheet.state != "visible", _SheetReader(reader, sheet.name, link.target).rows, link.target)
        for sheet, link in reader.parser.find_sheets()
        if link.Type.endswith("/worksheet") and link.target in reader.valid_files
    ]


@dataclass
class _Layout:
    """What has to be known of a sheet before its rows, though the file has it after them."""

    merged: list[MergedRange] = field(default_factory=list)
    totals_rows: set[int] = field(default_factory=set)
    is_filtered: bool = False
    has_computed_formula: bool = False


class _SheetReader:
    def __init__(self, reader: Any, name: str, path: str) -> None:
        self._reader = reader
        self._name = name
        self._path = path
        self._from_1904 = reader.wb.epoch == CALENDAR_MAC_1904
        self._format_of = cache(self._number_format)

    def rows(self) -> Iterator[SheetRow]:
        rows = with_merged_cells(self._stored_rows(), sorted(self._layout.merged, reverse=True))
        return (row for row in rows if row.number not in self._layout.totals_rows)

    @cached_property
    def _layout(self) -> _Layout:
        """The sheet's layout, found by searching its bytes, which is far quicker than parsing them."""
        layout = _Layout()
        archive = self._reader.archive
        merged: set[bytes] = set()
        with archive.open(self._path) as xml:
            overlap = b""
            while chunk := xml.read(2**22):
                chunk = overlap + chunk
                overlap = chunk[-200:]
                merged.update(_MERGED.findall(chunk))
                layout.is_filtered |= b"filterColumn " in chunk
                layout.has_computed_formula |= bool(_COMPUTED.search(chunk))
        for reference in merged:
            left, top, right, bottom = range_boundaries(reference.decode())
            layout.merged.append(MergedRange(top, bottom, left - 1, right - 1))
        links = get_rels_path(self._path)
        for link in get_dependents(archive, links) if links in self._reader.valid_files else ():
            if link.Type.endswith("/table"):
                table = fromstring(archive.read(link.target))
                layout.is_filtered |= table.find(".//{*}filterColumn") is not None
                if table.get("totalsRowCount", "0") != "0":
                    layout.totals_rows.add(range_boundaries(table.attrib["ref"])[3])
        return layout

    @cached_property
    def _zero_is_placeholder(self) -> bool:
        """Whether a formula's 0 is no result. XlsxWriter stores 0 for each, and asks for a recalculation."""
        workbook = self._reader.archive.read(self._reader.parser.workbook_part_name)
        return bool(_RECALCULATES.search(workbook)) and not self._layout.has_computed_formula

    def _stored_rows(self) -> Iterator[SheetRow]:
        number = 0
        with self._reader.archive.open(self._path) as xml:
            for _, row in iterparse(xml):
                if row.tag != _ROW:
                    continue
                number = int(float(row.get("r") or number + 1))
                cells = {}
                column = -1
                for cell in row:
                    letters = cell.get("r", "").rstrip("0123456789")
                    column = column_index_from_string(letters) - 1 if letters else column + 1
                    if len(cell) and (text := self._text(cell, number, column)):
                        cells[column] = text
                is_folded = row.get("outlineLevel", "0") != "0" and not self._layout.is_filtered
                if cells:
                    yield SheetRow(number, cells, row.get("hidden") in _TRUE and not is_folded)
                row.clear()

    def _text(self, cell: Element, row: int, column: int) -> str:
        kind = cell.get("t", "n")
        value = cell.findtext(_VALUE)
        if (formula := cell.find(_FORMULA)) is not None and kind != "inlineStr":
            is_empty_text = kind == "str" and value == ""
            if (not value and not is_empty_text) or (value == "0" and self._zero_is_placeholder):
                return uncomputed_cell(formula.text or "", row, column)
        if kind == "inlineStr" and (inline := cell.find(_INLINE)) is not None:
            value = "".join(part.findtext(_TEXT, "") for part in (inline, *inline.findall(_RUN)))
        if not value:
            return ""
        if kind in ("n", "d"):
            number = float(value) if kind == "n" else to_excel(from_ISO8601(value), self._reader.wb.epoch)
            code = self._format_of(cell.get("s", "0"))
            is_long_id = code in ("General", "@", "0") and value.isdecimal()  # A double would lose its last digits.
            return value if is_long_id else number_cell(number, code, self._from_1904)
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "e":
            return FailedFormula(value)
        return unescape(self._reader.shared_strings[int(value)] if kind == "s" else value).replace("\r\n", "\n")

    def _number_format(self, style: str) -> str:
        cell = ReadOnlyCell(self._reader.wb[self._name], 1, 1, None, style_id=int(style))
        return LOCAL_FORMATS.get(cell.style_array.numFmtId) or cell.number_format
