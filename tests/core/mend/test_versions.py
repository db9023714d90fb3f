"""A version gives the original's examples but for the edits, and so does its download."""

import csv
import datetime
import decimal
import json
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from core.data.sets.resolve import find_sets
from core.data.version_file import version_number
from core.mend.download import write_download
from core.mend.edits import Add, Correct, LeaveOut
from core.problems import UserError
from tests.core.data.platform_rows import ANTHROPIC, BEDROCK, GEMINI, LLAMAFACTORY, OPENAI, OPENAI_PAIR
from tests.core.data.tables import workbook, written
from tests.core.data.using import options_for
from tests.core.mend.editing import editor_for, examples_of, ids_of, pairs_of
from tests.tiny import write_csv, write_jsonl

TEXTS = ["007", "1.10", "12", "true", "None", "", "a,b;c", 'say "hi"', "two\nlines", " padded ", "café", "[1, 2]", "'x"]
FORMULAS = ["=1+1", "-5 degrees", "@ana", "#N/A!"]
JSON_ANSWER = {"columns": {"prompt": "prompt", "response": ["response", "amount"]}}


def as_text_cells(sheet):
    for row in sheet.iter_rows():
        for cell in row:
            cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type


def as_workbook(folder, rows):
    table = [["Report"], [], [*rows[0]], *([*row.values()] for row in rows)]
    return workbook(folder / "a.xlsx", as_text_cells, June=table, May=[["prompt", "response"], ["Other", "sheet"]])


def as_parquet(folder, rows):
    pq.write_table(pa.Table.from_pylist(rows), folder / "a.parquet")
    return folder / "a.parquet"


def as_zip(folder, rows):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(write_csv(folder / "rows.csv", rows), "set/odd_eval_name.csv")
        archive.writestr("set/test.csv", "prompt,response,amount\nHeld,out,1\n")
    return folder / "a.zip"


# How each is written, and the options that it must be read with.
FORMS = {
    "csv": (lambda folder, rows: write_csv(folder / "a.csv", rows), {}),
    "cp1252": (
        lambda folder, rows: write_csv(folder / "a.csv", rows, "cp1252", [["Report"], []], delimiter=";"),
        {"dataset_encoding": "cp1252", "header_row": 3},
    ),
    "utf16": (
        lambda folder, rows: write_csv(folder / "a.tsv", rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL),
        {"dataset_encoding": "utf-16"},
    ),
    "xlsx": (as_workbook, {"sheet": "June", "header_row": 3}),
    "jsonl": (lambda folder, rows: write_jsonl(folder / "a.jsonl", rows), {}),
    "json": (
        lambda folder, rows: written(folder / "a.json", json.dumps({"ours": rows, "theirs": rows[:2]})),
        {"sheet": "ours"},
    ),
    "parquet": (as_parquet, {}),
    "zip": (as_zip, {"file_splits": {"odd_eval_name.csv": "train"}}),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMS)
def test_a_version_reads_as_the_same_edits_made_to_the_file_would(home, tmp_path, form, seed):
    rng = random.Random(f"{form}{seed}")
    write, reading = FORMS[form]
    meaning = JSON_ANSWER if seed % 2 else {}
    texts = TEXTS + FORMULAS * (seed > 1)

    def new_row():
        return {"prompt": f"Q {rng.choice(texts)}", "response": rng.choice(texts), "amount": rng.choice(["1.10", "3"])}

    rows = [new_row() for _ in range(25)]
    for name in ("user", "by_hand", "download"):
        (tmp_path / name).mkdir()
    original = write(tmp_path / "user", rows)
    content = original.read_bytes()
    wanted = dict(zip(ids_of(editor_for(home, original, **reading, **meaning)), rows, strict=True))
    entry = original
    for _ in range(3):  # Each round opens the version that the last one saved.
        editor = editor_for(home, entry, **reading, **meaning)
        gone, corrected = rng.sample([*wanted], 2)
        cells, added = {"response": rng.choice(texts)}, new_row()
        change = editor.add([LeaveOut(gone), Correct(corrected, cells), Add(added)], "ana")
        del wanted[gone]
        wanted |= {corrected: wanted[corrected] | cells, change.row_of(2): added}
        entry = editor.save("ana")

    expected = examples_of(write(tmp_path / "by_hand", [*wanted.values()]), **reading, **meaning)
    assert examples_of(entry, **reading, **meaning) == examples_of(entry, **meaning) == expected
    assert (original.read_bytes(), version_number(entry)) == (content, 3)
    download = write_download(editor.versions()[-1], tmp_path / "download")
    as_uploaded = {"file_splits": {f"odd_eval_name.{kind}": "train" for kind in ("csv", "xlsx")}}
    assert examples_of(download, **as_uploaded, **meaning) == expected
    assert b"_tuneboard" not in download.read_bytes()


def downloaded(editor, tmp_path):
    (tmp_path / "download").mkdir()
    return write_download(editor.versions()[-1], tmp_path / "download")


def without_first_row(home, dataset, **values):
    editor = editor_for(home, dataset, **values)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    return editor, editor.save("ana")


def label_studio_task(text, *labels):
    results = [{"result": [{"from_name": "kind", "type": "choices", "value": {"choices": [one]}}]} for one in labels]
    return {"id": 1, "data": {"text": text}, "annotations": results}


def chatgpt_conversation(text):
    def node(role, parent):
        return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}}}

    return {"title": "T", "mapping": {"a": node("user", None), "b": node("assistant", "a")}, "current_node": "b"}


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        *(([row] * 3, {}) for row in (OPENAI, ANTHROPIC, BEDROCK, GEMINI, LLAMAFACTORY)),
        ([OPENAI_PAIR] * 3, {"stage": "dpo"}),
        ([label_studio_task("a", "x"), label_studio_task("b", "y"), label_studio_task("c", "x", "y")], {}),
        ([*map(chatgpt_conversation, ["a", "b", ""])], {}),
    ],
)
def test_another_platforms_rows_keep_their_examples_and_their_reasons(home, tmp_path, rows, values):
    original = write_jsonl(tmp_path / "a.jsonl", rows)
    editor, entry = without_first_row(home, original, **values)
    expected = examples_of(original, **values)[1:]
    assert examples_of(entry, **values) == expected
    usable = [example for example in expected if not isinstance(example, str)]
    assert usable
    assert [one for one in examples_of(downloaded(editor, tmp_path), **values) if not isinstance(one, str)] == usable


def test_digits_broken_lines_and_row_numbers_stay(home, tmp_path):
    lines = [
        '{"prompt": "gone", "response": "x"}',
        "",
        '{"prompt": "price", "response": 1.10}{"prompt": "id", "response": "007"}',
        '{"prompt": "broken',
        '{"prompt": "half \\ud83d", "response": {"a": [1.50, null]}}',
    ]
    original = written(tmp_path / "a.jsonl", "\n".join(lines))
    editor, entry = without_first_row(home, original)
    assert examples_of(entry) == examples_of(original)[1:] == examples_of(downloaded(editor, tmp_path))
    assert examples_of(entry)[0].messages[-1]["content"] == "1.10"
    places = [("a.v1.jsonl", number) for number in (3, 6, 4, 5)]  # The second value of a line is numbered last.
    assert editor_for(home, entry).ids_at(places) == dict(zip(places, ids_of(editor)[1:], strict=True))


def test_arrows_own_types_stay(home, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    row = {"prompt": datetime.date(2024, 3, 1), "response": decimal.Decimal("1.10"), "score": float("inf")}
    original = as_parquet(tmp_path, [row | {"image": {"bytes": (tmp_path / "a.png").read_bytes()}}] * 2)
    editor, entry = without_first_row(home, original)
    assert examples_of(entry) == examples_of(original)[1:] == examples_of(downloaded(editor, tmp_path))
    assert pairs_of(entry) == [("<image>2024-03-01", "1.10")]


def test_a_workbooks_download_has_no_formula_and_keeps_zeros_and_errors(home, tmp_path):
    rows = [["prompt", "response"], ["gone", "x"], ["zero", "007"], ["count", 12], ["failed", "#N/A"], ["sum", "y"]]
    editor, _ = without_first_row(home, workbook(tmp_path / "a.xlsx", Sheet=rows))
    editor.add([Correct(ids_of(editor)[-1], {"response": "=1+1"})], "ana")
    entry = editor.save("ana")
    download = downloaded(editor, tmp_path)
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(download).active["B"][1:]]
    assert cells == [("007", "s"), (12, "n"), ("#N/A", "e"), ("=1+1", "s")]
    assert examples_of(download) == examples_of(entry)
    assert "#N/A" in examples_of(entry)[2]


def test_a_csvs_download_is_csv_that_excel_reads_as_utf8(home, tmp_path):
    editor, _ = without_first_row(home, written(tmp_path / "a.csv", "prompt;response\ngone;x\ncafé;-5\n"))
    download = downloaded(editor, tmp_path)
    assert (download.name, download.read_bytes()) == ("a.v1.csv", "\ufeffprompt,response\r\ncafé,-5\r\n".encode())


def test_images_travel_with_a_version_and_its_download(home, tmp_path):
    folder = tmp_path / "set"
    (folder / "pictures").mkdir(parents=True)
    for name in ("red", "blue", "green"):
        Image.new("RGB", (4, 4), name).save(folder / "pictures" / f"{name}.png")
    written(tmp_path / "secret.png", b"not the dataset's")
    paths = ["pictures/red.png", "../pictures/red.png", str(folder / "pictures/blue.png"), "no.png", "../../secret.png"]
    write_csv(folder / "train" / "a.csv", [{"prompt": "Which?", "response": "It", "image": path} for path in paths])
    parts = [{"type": "image_url", "image_url": {"url": "pictures/green.png"}}, {"type": "text", "text": "Which?"}]
    messages = [{"role": "user", "content": parts}, {"role": "assistant", "content": "It"}]
    write_jsonl(folder / "train" / "b.jsonl", [{"messages": messages}])
    expected = examples_of(folder)[1:]
    has_image = [not isinstance(example, str) and all(example.images) for example in expected]
    assert has_image == [True, True, False, False, True]

    editor, entry = without_first_row(home, folder)
    folder.rename(tmp_path / "moved")
    assert examples_of(entry) == expected == examples_of(downloaded(editor, tmp_path))
    assert not [*home.path.rglob("secret.png")]
    _, later = without_first_row(home, entry)  # The original is gone, and the row is left out already.
    assert examples_of(later) == expected
    assert {path.stat().st_nlink for path in home.path.rglob("green.png")} == {2}


def test_a_version_keeps_the_originals_held_out_sheets(home, tmp_path):
    header = ["prompt", "response"]
    original = workbook(tmp_path / "a.xlsx", train=[header, ["a", "1"], ["b", "2"]], test=[header, ["c", "3"]])
    editor, entry = without_first_row(home, original)
    for dataset in (entry, downloaded(editor, tmp_path)):
        [found] = find_sets(options_for(dataset), "dataset")
        assert (pairs_of(dataset), pairs_of(found.held_out["test"].entry)) == ([("b", "2")], [("c", "3")])


def test_each_sheet_has_its_own_edits_however_it_is_named(home, tmp_path):
    rows = [["prompt", "response"], ["a", "1"], ["b", "2"]]
    original = workbook(tmp_path / "a.xlsx", May=rows, June=rows)
    without_first_row(home, original, sheet="May")
    assert editor_for(home, f"{original}:May").is_edited
    assert not editor_for(home, original, sheet="June").is_edited


def test_a_sample_stays_the_same_sample(home):
    before = pairs_of("example:support_tickets#20")
    editor = editor_for(home, "example:support_tickets#20")
    texts = {row.id: next(iter(row.cells.values())) for row in editor.rows()}
    drawn = next(row for row, text in texts.items() if text == before[0][0])
    other = next(row for row, text in texts.items() if text not in dict(before))
    editor.add([LeaveOut(drawn), LeaveOut(other), Add(dict.fromkeys(editor.rows().columns, "New"))], "ana")
    entry = editor.save("ana")
    assert entry.endswith(".v1.jsonl#20")
    assert pairs_of(entry) == [*before[1:], ("New", "New")]


def test_a_registered_dataset_keeps_its_columns_and_tags(home, tmp_path):
    turns = [{"who": "me", "said": "Hi"}, {"who": "it", "said": "Hello"}]
    write_jsonl(tmp_path / "a.jsonl", [{"talk": turns}] * 2)
    tags = {"role_tag": "who", "content_tag": "said", "user_tag": "me", "assistant_tag": "it"}
    registry = {"talks": {"file_name": "a.jsonl", "columns": {"messages": "talk"}, "tags": tags}}
    written(tmp_path / "dataset_info.json", json.dumps(registry))
    editor, entry = without_first_row(home, "talks", dataset_dir=tmp_path)
    assert pairs_of(entry) == pairs_of(downloaded(editor, tmp_path)) == [("Hi", "Hello")]
    assert editor_for(home, entry).origin.dataset.name == "talks"


def test_data_on_the_hub_is_refused_and_so_is_a_version_that_was_edited_by_hand(home, tmp_path):
    with pytest.raises(UserError, match="only files on this machine"):
        editor_for(home, "owner/name").rows()
    editor, entry = without_first_row(home, written(tmp_path / "a.csv", "prompt,response\na,1\nb,2\n"))
    with editor.versions()[0].path.open("a") as file:
        file.write('{"prompt": "c", "response": "3"}\n')
    with pytest.raises(UserError, match=r"Line 2 of a\.v1\.jsonl"):
        examples_of(entry)


def test_a_file_beside_the_data_that_is_no_image_is_not_copied(home, tmp_path):
    written(tmp_path / ".env", "HF_TOKEN=made-up")
    rows = [{"prompt": f"Which {at}?", "response": "It", "image": ".env"} for at in range(2)]
    without_first_row(home, write_csv(tmp_path / "a.csv", rows))
    assert not [*home.path.rglob(".env")]


def test_an_image_that_is_replaced_or_supplied_makes_a_new_version(home, tmp_path):
    rows = [{"prompt": "Which?", "response": "It", "image": f"{name}.png"} for name in "abc"]
    original = write_csv(tmp_path / "set" / "a.csv", rows)
    Image.new("RGB", (4, 4), "red").save(original.with_name("b.png"))
    editor, entry = without_first_row(home, original)
    for name in ("b.png", "c.png"):
        Image.new("RGB", (40, 40), "blue").save(original.with_name(name))
        assert not editor_for(home, entry).is_up_to_date()
        entry = editor.save("ana")
        assert examples_of(entry) == examples_of(original)[1:]
    original.with_name("b.png").unlink()
    assert editor.save("ana") == entry
