"""Workbooks in each format, as a spreadsheet shows them."""

import datetime
import zipfile

import pytest
import xlwt
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from core.problems import UserError, choices_of
from tests.core.data.tables import TICKETS, answered, cells_of, open_document, problem_of, rows_of, workbook, written
from tests.core.data.using import entries_of, source_of, words_of

TABLE = [("prompt", "response"), *TICKETS]
SHEET = "xl/worksheets/sheet1.xml"


def rewritten(path, old, new):
    """The workbook with a change to its first sheet's XML."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def merging(*ranges):
    return lambda sheet: [*map(sheet.merge_cells, ranges)]


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [("prompt", "response"), ("Translate", "a"), (None, "b"), ("Heading",), ("Once", "c"), (), (None, "d")]
    path = workbook(tmp_path / "a.xlsx", merging("A2:A3", "A4:B4", "A5:A6", "B5:B6"), Data=rows)
    assert cells_of(path) == [("Translate", "a"), ("Translate", "b"), ("Heading", ""), ("Once", "c"), ("", "d")]


def test_a_header_of_two_rows_with_merged_cells(tmp_path):
    rows = [("Nr", "Ticket"), (None, "Frage", "Team"), *((number, *row) for number, row in enumerate(TICKETS))]
    path = workbook(tmp_path / "a.xlsx", merging("A1:A2", "B1:C1"), Data=rows)
    assert rows_of(path)[0] == {"Nr": "0", "Frage": TICKETS[0][0], "Team": "Shipping"}
    rows = [("prompt", "response", "About"), (None, None, "Who", "When"), *TICKETS]
    assert cells_of(workbook(tmp_path / "b.xlsx", merging("A1:A2", "B1:B2", "C1:D1"), Data=rows)) == TICKETS


def test_far_formatting_and_a_huge_merged_range_add_no_cells(tmp_path):
    def format_far(sheet):
        for address in ("XFD2", "XFD900", "A1048576"):
            sheet[address].font = Font(bold=True)
        sheet.merge_cells("C5:D6")

    path = rewritten(workbook(tmp_path / "a.xlsx", format_far, Data=TABLE), "C5:D6", "C5:XFD1048576")
    assert rows_of(path) == [dict(zip(TABLE[0], row, strict=True)) for row in TICKETS]


def test_a_tables_totals_row_is_left_out(tmp_path):
    def add_table(sheet):
        sheet.add_table(Table(displayName="T", ref="A1:B5", totalsRowCount=1))

    assert cells_of(workbook(tmp_path / "a.xlsm", add_table, Data=[*TABLE, ("Total", 3)])) == TICKETS


def test_a_hidden_sheet_is_read_only_if_it_is_named(tmp_path):
    def hide(sheet):
        sheet.sheet_state = "hidden"
        sheet.parent.active = 1

    path = workbook(tmp_path / "a.xlsx", hide, Old=TABLE[:2], New=[("Frage", "Team"), *TICKETS])
    assert cells_of(path, "Frage", "Team") == TICKETS
    assert cells_of(path, sheet="Old") == TICKETS[:1]


@pytest.mark.parametrize("name", ["June", "2024", "Sheet #2", "{x}", "null", "a, b"])
def test_which_sheet_is_answered_by_its_choice(tmp_path, name):
    path = workbook(tmp_path / "a.xlsx", May=TABLE[:2], **{name: TABLE})
    assert cells_of(path, **answered(problem_of(path), 1)) == TICKETS


def test_a_sheet_that_is_not_there_is_asked_for_again(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=TABLE[:2], June=TABLE)
    assert cells_of(**answered(problem_of(f"{path}:Mai"), 1)) == TICKETS
    workbook(tmp_path / "b.xlsx", Mai=TABLE[:2], Juni=TABLE)
    question = problem_of(tmp_path, sheet="June")
    assert [str(choice.label) for choice in choices_of(question)] == ["Sheet Mai", "Sheet Juni"]
    assert cells_of(tmp_path, **answered(question, 1, sheet="June")) == TICKETS * 2


def test_hidden_rows_are_left_out_counted_and_one_answer_away(tmp_path):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.row_dimensions.group(4, 4, hidden=True)  # A folded group is only out of the way.

    path = workbook(tmp_path / "a.xlsx", hide, Data=TABLE)
    source = source_of(path)
    assert [words_of(entry.example) for entry in source.entries()] == TICKETS[::2]
    [warning] = source.warnings
    assert (warning.values["count"], warning.values["rows"]) == ("1", "3")
    assert cells_of(path, **answered(warning, 0)) == TICKETS


@pytest.mark.parametrize("stored", ["<v></v>", "", "<v>0</v>"])
def test_formulas_without_values_refuse_the_file_only_in_a_column_that_is_used(tmp_path, stored):
    path = workbook(tmp_path / "a.xlsx", Data=[("instruction", "input", "output"), ("Say", "=C2", "hi")])
    rewritten(path, "<v></v>", stored)
    with pytest.raises(UserError, match="column input has formulas that were never computed, first in cell B2"):
        entries_of(path)
    assert words_of(entries_of(path, columns={"query": ""})[0].example) == ("Say", "hi")


def test_a_formula_whose_value_is_the_empty_text_is_blank(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[("instruction", "input", "output"), ("Say", '=""', "hi")])
    assert words_of(entries_of(rewritten(path, '<c r="B2">', '<c r="B2" t="str">'))[0].example) == ("Say", "hi")


def test_an_xls_has_its_formats_merged_cells_and_hidden_parts(tmp_path):
    book = xlwt.Workbook()
    old, sheet = book.add_sheet("Old"), book.add_sheet("Data")
    old.visibility = 1
    for each in (old, sheet):
        each.write(0, 0, "prompt")
        each.write(0, 1, "response")
    sheet.write_merge(1, 4, 0, 0, "Größe?")
    for row, (value, code) in enumerate(
        [(0.125, "0%"), (7, "000"), (datetime.date(2024, 2, 1), "d.m.yyyy"), (1, "0")], 1
    ):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    sheet.row(4).hidden = True
    book.save(tmp_path / "a.xls")
    shown = [("Größe?", "13%"), ("Größe?", "007"), ("Größe?", "1.2.2024")]
    assert cells_of(tmp_path / "a.xls") == cells_of(f"{tmp_path / 'a.xls'}:Data") == shown
    cut = written(tmp_path / "cut.xls", (tmp_path / "a.xls").read_bytes()[:2000])
    assert problem_of(cut).code == "data_damaged"


def test_an_ods_has_its_text_as_shown_merged_cells_and_hidden_parts(tmp_path):
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def row(cells, attributes=""):
        rest = '<table:table-cell table:number-columns-repeated="16000"/>'
        return f"<table:table-row {attributes}>{cells}{rest}</table:table-row>"

    header = row(cell("prompt") + cell("response"))
    covered = "<table:covered-table-cell/>"
    rows = [
        header,
        row(cell('a<text:s text:c="2"/>b</text:p><text:p>c', 'table:number-rows-spanned="3"') + cell("x")),
        row(covered + cell("12,5 %", 'office:value-type="percentage" office:value="0.125"')),
        row(covered + cell("filtered"), 'table:visibility="filter"'),
        row("", 'table:number-rows-repeated="1048000"'),
    ]
    body = f"""<style:style style:name="gone"><style:table-properties table:display="false"/></style:style>
        <table:table table:name="Old" table:style-name="gone">{header}</table:table>
        <table:table table:name="Data">{"".join(rows)}</table:table>"""
    path = open_document(tmp_path / "a.ods", body)
    assert cells_of(path) == cells_of(f"{path}:Data") == [("a  b\nc", "x"), ("a  b\nc", "12,5 %")]


def test_a_workbook_with_a_password_is_named_as_such(tmp_path):
    compound = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(1000) + "EncryptedPackage".encode("utf-16-le")
    assert problem_of(written(tmp_path / "a.xlsx", compound)).code == "password_protected"
    assert problem_of(open_document(tmp_path / "a.ods", "", "<encryption-data/>")).code == "password_protected"
