import csv
import datetime
import decimal
import gzip
import json
import re
import zipfile
from itertools import groupby

import openpyxl
import pyarrow as pa
import pytest
import xlwt
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from pyarrow import parquet

from core.predict.output import same_workbook
from core.predict.target import own_format
from core.problems import UserError
from tests.core.data.tables import open_document
from tests.core.predict.predicting import predicted, written

MACRO_TYPE = b"vnd.ms-excel.sheet.macroEnabled.main"


@pytest.mark.parametrize(
    ("name", "encoding", "before", "after"),
    [
        pytest.param(
            "in.csv",
            "utf-8",
            'id,text,,note,note\r\n"007",a b,x,1e5,=1+1\r\n\r\n008,"two\r\nlines"\r\n009,,,,\r\n007,a b,,-5,\r\n\r\n',
            'id,text,,note,note,prediction,confidence\r\n"007",a b,x,1e5,=1+1,A B,0.975\r\n\r\n'
            '008,"two\r\nlines",,,,"TWO\nLINES",0.975\r\n009,,,,,,\r\n007,a b,,-5,,A B,0.975\r\n\r\n',
            id="quotes, line ends, blank and short rows, repeated and empty names",
        ),
        pytest.param(
            "in.csv",
            "cp1252",
            "Bericht März\r\n\r\ntext;Betrag\r\nGrüße für die Größe;1,50\r\nschöne Tür;2\r\n",
            "Bericht März\r\n\r\ntext;Betrag;prediction;confidence\r\n"
            "Grüße für die Größe;1,50;GRÜSSE FÜR DIE GRÖSSE;0,975\r\nschöne Tür;2;SCHÖNE TÜR;0,975\r\n",
            id="as a German Excel saves it",
        ),
        pytest.param(
            "in.csv",
            "utf-8-sig",
            "text;price\na;1.50\nb;2.25",
            "text;price;prediction;confidence\na;1.50;A;0.975\nb;2.25;B;0.975\n",
            id="semicolons with decimal points",
        ),
        pytest.param(
            "in.csv",
            "utf-8",
            "id,text\n1,a\n2,b, and more\n3,c\n",
            "id,text,,prediction,confidence\n1,a,,A,0.975\n2,b, and more,,\n3,c,,C,0.975\n",
            id="a spilt cell is not taken for a prediction",
        ),
        pytest.param(
            "in.csv",
            "utf-8",
            "text\nyes, please\n=a+b\n-1\n",
            'text,prediction,confidence\n"yes, please","YES, PLEASE",0.975\n=a+b,\'=A+B,0.975\n-1,-1,0.975\n',
            id="one column, and answers like formulas",
        ),
        pytest.param(
            "in.csv",
            "utf-8",
            "text,label,label,Prediction\na,x,y,mine\ntext,label,label,Prediction\nb,x,y,mine\n",
            "text,label,label,Prediction,prediction_2,confidence\na,x,y,mine,A,0.975\n"
            "text,label,label,Prediction,prediction_2,confidence\nb,x,y,mine,B,0.975\n",
            id="joined files with a name that clashes",
        ),
        pytest.param(
            "in.csv",
            "utf-8",
            'id, text\n1, "a, b"\n',
            'id, text, prediction, confidence\n1, "a, b", "A, B", 0.975\n',
            id="a space after each comma",
        ),
        pytest.param(
            "in.tsv",
            "utf-16",
            'id\ttext\n1\t"a" b\n2\tc\n',
            'id\ttext\tprediction\tconfidence\n1\t"a" b\t"A" B\t0.975\n2\tc\tC\t0.975\n',
            id="TSV without quoting",
        ),
        pytest.param(
            "in.jsonl",
            "utf-8",
            '{"id":12345678901234567890,"text":"a","x":1.10, "y":NaN}\r\n\n{"text": broken\n{}\n'
            '{"text":"b"}{"text":"c"}',
            '{"id":12345678901234567890,"text":"a","x":1.10, "y":NaN, "prediction": "A", "confidence": 0.975}\r\n\n'
            '{"text": broken\n{"prediction": null, "confidence": null}\n'
            '{"text": "b", "prediction": "B", "confidence": 0.975}\n'
            '{"text": "c", "prediction": "C", "confidence": 0.975}\n',
            id="JSONL",
        ),
        pytest.param(
            "in.json",
            "utf-8",
            '{"version": 1.0, "data": [{"text": "a", "n": [1.50]}, {"id": 2}], "meta": {"by": "é"}}',
            '{"version": 1.0, "data": [\n  {"text": "a", "n": [1.50], "prediction": "A", "confidence": 0.975},\n'
            '  {"id": 2, "prediction": null, "confidence": null}\n], "meta": {\n  "by": "é"\n}}\n',
            id="JSON with a wrapper",
        ),
    ],
)
def test_a_text_file_comes_back_as_it_was_with_the_new_columns(tmp_path, name, encoding, before, after):
    file = written(tmp_path, name, before, encoding)
    assert predicted(file).read_bytes() == after.encode(encoding)
    assert file.read_bytes() == before.encode(encoding)


def test_an_answer_that_the_encoding_lacks_makes_the_file_utf8_with_a_mark(tmp_path):
    file = tmp_path / "in.csv.gz"
    file.write_bytes(gzip.compress(b"1,a\n2,b\n"))
    output = predicted(file, ".csv", answer=lambda _: "日本", header_row=0)
    assert output.read_bytes() == "1,a,日本,0.975\n2,b,日本,0.975\n".encode("utf-8-sig")


def sheet_values(file, **settings):
    return [list(row) for row in openpyxl.load_workbook(file, **settings).active.iter_rows(values_only=True)]


def test_a_csv_file_becomes_each_other_format_with_its_text_as_text(tmp_path):
    file = written(tmp_path, "in.csv", "id,text,,id\n007,=a,x,12345678901234567890\n,,,\n2024-01-02,b\x07,,\n")
    rows = [
        ["007", "=a", "x", "12345678901234567890", "=A", 0.975],
        ["", "", "", "", None, None],
        ["2024-01-02", "b\x07", "", "", "B\x07", 0.975],
    ]
    objects = [dict(zip(["id", "text", "C", "id (D)", "prediction", "confidence"], row, strict=True)) for row in rows]
    assert json.loads(predicted(file, ".json").read_text()) == objects
    assert [*map(json.loads, predicted(file, ".jsonl").read_text().splitlines())] == objects
    assert parquet.read_table(predicted(file, ".parquet")).to_pylist() == objects
    assert predicted(file, ".tsv").read_text().splitlines()[1] == "007\t=a\tx\t12345678901234567890\t'=A\t0.975"
    workbook = predicted(file, ".xlsx")
    assert sheet_values(workbook)[:3] == [["id", "text", None, "id", "prediction", "confidence"], rows[0], [None] * 6]
    assert [cell.data_type for cell in openpyxl.load_workbook(workbook).active[2]] == [*"sssss", "n"]


def test_json_keeps_its_types_in_parquet_and_a_workbook_and_runs_no_formula_in_csv(tmp_path):
    rows = [
        {"text": "@a", "id": 2**62 + 1, "n": 1, "mixed": 2**62 + 1, "tags": ["x"], "ok": True},
        {"text": "b", "id": None, "n": -1.5, "mixed": 0.5, "tags": [], "ok": False, "late": {"k": 1}},
    ]
    file = written(tmp_path, "in.jsonl", "\n".join(map(json.dumps, rows)))
    table = parquet.read_table(predicted(file, ".parquet")).drop_columns(["prediction", "confidence"])
    assert table.to_pylist() == [rows[0] | {"mixed": str(2**62 + 1), "late": None}, rows[1] | {"mixed": "0.5"}]
    assert sheet_values(predicted(file, ".xlsx"))[1][:6] == ["@a", str(2**62 + 1), 1, str(2**62 + 1), '["x"]', True]
    _, first, second = csv.reader(predicted(file, ".csv").read_text("utf-8-sig").splitlines())
    assert (first[0], first[-2], second[2], second[6]) == ("'@a", "'@A", "-1.5", '{"k": 1}')


def test_parquet_keeps_its_schema_and_gets_typed_fields(tmp_path):
    columns = {
        "text": ["a", None, "c"],
        "city": pa.array(["x", "y", "x"]).dictionary_encode(),
        "small": pa.array([1, None, 3], pa.int8()),
        "price": [decimal.Decimal("1.10")] * 3,
        "at": [datetime.datetime(2024, 1, 2, 3, tzinfo=datetime.UTC)] * 3,
    }
    parquet.write_table(pa.table(columns, metadata={"by": "me"}), file := tmp_path / "in.parquet")
    answers = {"a": '{"city": "Oslo", "nights": 2}', "c": '{"city": null, "nights": 1.5, "pets": ["cat"]}'}
    table = parquet.read_table(predicted(file, answer=answers.get))
    assert table.select([*columns]).equals(parquet.read_table(file), check_metadata=True)
    assert table.drop_columns([*columns]).to_pydict() == {
        "prediction": [answers["a"], None, answers["c"]],
        "confidence": [0.975, None, 0.975],
        "predicted_city": ["Oslo", None, None],
        "nights": [2, None, 1.5],
        "pets": [None, None, ["cat"]],
    }
    first = predicted(file, ".jsonl").read_text().splitlines()[0]
    assert '"price": 1.10, "at": "2024-01-02T03:00:00+00:00"' in first


def rewrite(file, member, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (members | {member: change(members[member])}).items():
            archive.writestr(name, content)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    day = datetime.datetime(2024, 1, 2)
    for row in (["Tickets of May"], [], ["id", "text", "day", "twice"], [7, "a <b>", day, "=A4*2"], [], [8, "b", day]):
        sheet.append(row)
    sheet.merge_cells("A1:H1")
    sheet["A4"].number_format = "000"
    sheet["D3"].font = sheet["E4"].font = sheet["J4"].font = Font(bold=True)
    sheet.row_dimensions[6].hidden = True
    sheet.column_dimensions.group("E", "Z", hidden=True)
    sheet.add_table(Table(displayName="Tickets", ref="A3:D6"))
    other = book.create_sheet("Chart")
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 6))
    other.add_chart(chart)
    book.save(file := tmp_path / "in.xlsx")
    rewrite(file, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>14</v>", xml))
    return file


def test_a_workbook_comes_back_whole(workbook, monkeypatch):
    monkeypatch.setattr(same_workbook, "_CHUNK_BYTES", 7)
    output = predicted(workbook, answer=lambda prompt: f"={prompt}")
    assert [row[:6] for row in sheet_values(output, data_only=True, read_only=True)] == [
        ["Tickets of May", None, None, None, None, None],
        [None] * 6,
        ["id", "text", "day", "twice", "prediction", "confidence"],
        [7, "a <b>", datetime.datetime(2024, 1, 2), 14, "=a <b>", 0.975],
        [None] * 6,
        [8, "b", datetime.datetime(2024, 1, 2), None, "=b", 0.975],
    ]
    sheet = openpyxl.load_workbook(output).active
    assert (sheet["D4"].value, sheet["E4"].data_type, sheet["A4"].number_format) == ("=A4*2", "s", "000")
    assert sheet["F3"].font.bold and sheet["J4"].font.bold and sheet.row_dimensions[6].hidden
    assert [sheet.column_dimensions[letter].hidden for letter in "EFG"] == [False, False, True]
    table = sheet.tables["Tickets"]
    assert (table.ref, table.autoFilter.ref, table.column_names[-2:]) == (
        "A3:F6",
        "A3:F6",
        ["prediction", "confidence"],
    )
    with zipfile.ZipFile(workbook) as before, zipfile.ZipFile(output) as after:
        assert before.namelist() == after.namelist()
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/tables/table1.xml"}


def test_a_sheet_with_a_namespace_prefix_and_without_addresses(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1, "a"], [2, "b"]):
        book.active.append(row)
    book.active.auto_filter.ref = "A1:B3"
    book.save(file := tmp_path / "in.xlsx")

    def as_other_programs_write(xml):
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", re.sub(rb' r="\w+"', b"", xml)).replace(b"xmlns=", b"xmlns:x=")

    rewrite(file, "xl/worksheets/sheet1.xml", as_other_programs_write)
    output = predicted(file)
    assert sheet_values(output)[1:] == [[1, "a", "A", 0.975], [2, "b", "B", 0.975]]
    assert openpyxl.load_workbook(output).active.auto_filter.ref == "A1:D3"


def test_a_workbook_becomes_csv_as_it_is_shown(workbook):
    lines = predicted(workbook, ".csv").read_text("utf-8-sig").splitlines()
    assert lines[:3] == ["Tickets of May", "", "id,text,day,twice,prediction,confidence"]
    assert [line.split(",")[:2] + line.split(",")[4:] for line in lines[3:]] == [
        ["007", "a <b>", "A <B>", "0.975"],
        ["", "", "", ""],
        ["8", "b", "B", "0.975"],
    ]


def test_a_workbook_with_macros_keeps_them(workbook):
    rewrite(workbook, "[Content_Types].xml", lambda xml: re.sub(rb"[\w.-]+sheet\.main", MACRO_TYPE, xml))
    with zipfile.ZipFile(file := workbook.rename(workbook.with_suffix(".xlsm")), "a") as archive:
        archive.writestr("xl/vbaProject.bin", b"macros")
    assert own_format(file) == ".xlsm"
    assert zipfile.ZipFile(output := predicted(file)).read("xl/vbaProject.bin") == b"macros"
    assert openpyxl.load_workbook(output).active["E4"].value == "A <B>"
    assert openpyxl.load_workbook(predicted(file, ".xlsx")).active["E4"].value == "A <B>"


@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_an_older_or_open_workbook_becomes_xlsx_with_each_answer_beside_its_row(tmp_path, suffix):
    rows = [["id", "text"], ["007", "a"], ["", ""], ["8", "b"], ["8", "b"], ["9", "=c"]]
    file = tmp_path / f"in{suffix}"
    if suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for number, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                sheet.write(number, column, cell)
        book.save(file)
    else:
        xml = "".join(
            f'<table:table-row table:number-rows-repeated="{len([*same])}">'
            + "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
            + "</table:table-row>"
            for cells, same in groupby(rows)
        )
        open_document(file, f'<table:table table:name="Data">{xml}</table:table>')
    assert [*openpyxl.load_workbook(predicted(file, own_format(file))).active.values] == [
        ("id", "text", "prediction", "confidence"),
        *((number, text, text.upper(), 0.975) if text else (None,) * 4 for number, text in rows[1:]),
    ]


def test_a_cell_that_a_workbook_would_cut_is_refused(tmp_path):
    file = written(tmp_path, "in.csv", f"id,text\n1,a\n2,{'b' * 40_000}\n")
    with pytest.raises(UserError, match=r"Row 3 of in\.csv does not fit"):
        predicted(file, ".xlsx")
