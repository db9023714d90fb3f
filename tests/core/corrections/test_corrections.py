"""A correction in the columns of each kind of file, without any training."""

import csv
import json
import random

import pytest

from core.config.jobs import TRAIN
from core.corrections.answers import AnswerForm, answers_of
from core.corrections.corrections import Corrections
from core.data.examples import RawText
from core.data.labels import LabelSet
from core.data.marks import Marks
from core.mend.edits import LeaveOut
from core.problems import UserError
from core.runs.asked_rows import AskedRow
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import RunRecord
from core.runs.workspace import Workspace
from tests.core.data.conversations import conversation
from tests.core.data.using import entries_of, options_for, words_of
from tests.driving import ANYWHERE
from tests.tiny import write_jsonl

LABELS = AnswerForm(LabelSet.of(["Refund", "Card"]))
TAGS = AnswerForm(LabelSet.of(["a; b", "a", "c"], True, ";"))
LISTS = AnswerForm(LabelSet.of(['["a", "b"]', '["c"]']))
JSON = AnswerForm(is_json=True)
TEXT = AnswerForm()
CLASSIFY = {"stage": "classify", "columns": {"prompt": "Text", "response": "Label"}}
TEMPLATE = {"data_formatter_template": "Q: {{q}} A: {{a}}", "response_template": "A:"}


def sharegpt(*texts):
    return [{"from": "gpt" if at % 2 else "human", "value": text} for at, text in enumerate(texts)]


def asked(*texts, message=-1, **more):
    return AskedRow.of(conversation(*texts, **more), "", True, message=message)


@pytest.fixture
def corrections_of(tmp_path):
    def corrections_of(rows, form=TEXT, suffix="jsonl", **values):
        file = tmp_path / f"rows.{suffix}"
        if suffix == "csv":
            with file.open("w", newline="") as sheet:
                csv.writer(sheet).writerows([rows[0], *(row.values() for row in rows)])
        else:
            write_jsonl(file, rows)
        run = RunFolder(tmp_path / "run")
        run.path.mkdir(exist_ok=True)
        run.write(RunRecord.new(TRAIN, "first"))
        corrections = Corrections(ModelRef(options_for(file, **values), run), Workspace(tmp_path / "home"), ANYWHERE)
        corrections.form = form
        return corrections

    return corrections_of


def cells_of(corrections):
    return [row.cells for row in corrections.editors[0].rows() if not row.is_left_out]


# For each kind of file: its one row, its format and options, a new prompt with its answer, and the row that they make.
FILES = {
    "labels": (
        {"id": "1", "Text": "Hi", "Label": "Card"}, LABELS, "csv", CLASSIFY,
        asked("=Money back", "?"), " refund ", {"Text": "=Money back", "Label": "Refund"},
    ),
    "numbered labels": (
        {"Text": "Hi", "Label": 0}, AnswerForm(LabelSet.of("01")), "jsonl", CLASSIFY,
        asked("New", "?"), "1", {"Text": "New", "Label": 1},
    ),
    "separated labels": (
        {"Text": "Hi", "Label": "a; b"}, TAGS, "csv", CLASSIFY | {"label_separator": ";"},
        asked("New", "?"), "C, a", {"Text": "New", "Label": "a; c"},
    ),
    "no label": (
        {"Text": "Hi", "Label": "a; b"}, TAGS, "csv", CLASSIFY | {"label_separator": ";"},
        asked("New", "?"), [], {"Text": "New", "Label": ""},
    ),
    "listed labels": (
        {"Text": "Hi", "Label": ["a", "b"]}, LISTS, "jsonl", CLASSIFY,
        asked("New", "?"), ["c", "new"], {"Text": "New", "Label": ["c", "new"]},
    ),
    "labels from pandas": (
        {"Text": "Hi", "Label": "['a', 'b']"}, LISTS, "csv", CLASSIFY,
        asked("New", "?"), ["c"], {"Text": "New", "Label": "['c']"},
    ),
    "a column for each label": (
        {"Text": "Hi", "a": "1", "b": "1", "c": "0"}, LISTS, "csv",
        {"stage": "classify", "columns": {"prompt": "Text", "response": ["a", "b", "c"]}},
        asked("New", "?"), ["c"], {"Text": "New", "a": "0", "b": "0", "c": "1"},
    ),
    "several columns": (
        {"Subject": "Hi", "Body": "You", "city": "Oslo", "nights": "2"}, JSON, "csv",
        {"columns": {"prompt": ["Subject", "Body"], "response": ["city", "nights"]}},
        asked("Subject: A\nB\nBody: C", "?"), '{"nights": 3}',
        {"Subject": "A\nB", "Body": "C", "city": "", "nights": "3"},
    ),
    "paths": (
        {"in": {"text": "Hi", "id": 4}, "out": [{"x": 1}]}, JSON, "jsonl",
        {"columns": {"prompt": "in.text", "response": "out.0"}},
        asked("New", "?"), '{"x": 2}', {"in": {"text": "New", "id": None}, "out": [{"x": 2}]},
    ),
    "alpaca": (
        {"instruction": "Sum", "input": "1+1", "output": "2", "system": "Be brief", "history": []}, TEXT, "jsonl", {},
        asked("Hi", "Yes", "Sum\n2+2", "?", system="Be kind"), "4",
        {"instruction": "Sum", "input": "2+2", "output": "4", "system": "Be kind", "history": [["Hi", "Yes"]]},
    ),
    "sharegpt": (
        {"conversations": sharegpt("Hi", "Yes")}, TEXT, "jsonl", {},
        asked("A", "B", "C", "?"), "D", {"conversations": sharegpt("A", "B", "C", "D")},
    ),
    "a row template": (
        {"q": "Hi", "a": "Yes"}, TEXT, "csv", TEMPLATE,
        AskedRow.of(RawText("Q: New A:", " ?", [(3, 6), (10, 11)]), "", False), "No", {"q": "New", "a": "No"},
    ),
    "text with a marker": (
        {"text": "Q: Hi A: Yes"}, TEXT, "jsonl", {"response_template": "A:"},
        AskedRow.of(RawText("Q: New A:", "?"), "", False), "No", {"text": "Q: New A: No"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", FILES)
def test_a_row_is_added_or_corrected_in_the_files_own_columns(corrections_of, tmp_path, kind):
    first, form, suffix, values, prompt, answer, expected = FILES[kind]
    corrections = corrections_of([first], form, suffix, **values)
    content = (file := tmp_path / f"rows.{suffix}").read_bytes()
    assert corrections.add(prompt, answer)
    assert not corrections.add(prompt, answer)
    assert corrections.add(AskedRow.of(entries_of(file, **values)[0].example, "", True), answer)

    assert cells_of(corrections)[1] == expected | {"train_only": "added"}
    corrected, added = entries_of(corrections.editors[0].save("me"), **values)
    assert (corrected.marks.pin, answers_of(corrected.example)[-1]) == ("moved", answers_of(added.example)[-1])
    assert words_of(corrected.example)[:-1] == words_of(entries_of(file, **values)[0].example)[:-1]
    assert file.read_bytes() == content


def test_any_turn_of_a_conversation_is_corrected_in_place_and_a_tool_call_is_kept(corrections_of):
    corrections = corrections_of([{"conversations": sharegpt("A", "B", "C", "D")}])
    corrections.add(asked("A", "B", "C", "D", message=1), "X")
    corrections.add(asked("A", "B", "C", "D"), "Y")
    assert cells_of(corrections) == [{"conversations": sharegpt("A", "X", "C", "Y"), "train_only": "moved"}]
    corrections.undo(asked("A", "B", "C", "D", message=1))
    assert (cells_of(corrections), corrections.pending()) == ([{"conversations": sharegpt("A", "B", "C", "D")}], {})

    call = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "f", "arguments": {"x": 1}}}]}
    corrections.add(asked("Call", "?")._replace(marks=Marks("big")), call)
    added = entries_of(corrections.editors[0].save("me"))[1]
    assert added.example.messages[-1]["tool_calls"][0]["function"] == call["tool_calls"][0]["function"]
    assert added.marks == Marks("big", pin="added")


def test_copies_get_one_label_but_other_free_answers_stay_and_a_left_out_row_comes_back(corrections_of):
    rows = [{"prompt": "Hi", "response": "Card"}, {"prompt": "hi ", "response": "Other"}]
    corrections = corrections_of(rows, LABELS)
    corrections.add(asked("HI", "Other", system="Has no column"), "Refund")
    assert [row["response"] for row in cells_of(corrections)] == ["Refund", "Refund"]

    corrections.undo(asked("HI", "Other", system="Has no column"))
    corrections.form = TEXT
    corrections.add(asked("Hi", "Other"), "Better")
    assert [row["response"] for row in cells_of(corrections)] == ["Card", "Better"]

    [editor] = corrections.editors
    editor.add([LeaveOut(row.id) for row in editor.rows()], "me")
    corrections.add(asked("Hi", "?"), "Back")
    assert [row["response"] for row in cells_of(corrections)] == ["Back"]
    assert (len(corrections.pending()), corrections.count_other_changes()) == (1, 1)


def test_any_series_of_clicks_leaves_each_prompt_once_with_its_last_answer(corrections_of):
    original = {f"Box {n}": "Card" for n in range(4)}
    corrections = corrections_of([{"prompt": key, "response": value} for key, value in original.items()], LABELS)
    rng = random.Random(0)
    taught = {}
    for _ in range(60):
        prompt = f"Box {rng.randrange(8)}"
        if answer := rng.choice(["Card", "Refund", None]):
            taught[prompt] = answer
            corrections.add(asked(prompt, "?"), answer)
        else:
            taught.pop(prompt, None)
            corrections.undo(asked(prompt, "?"))
        rows = cells_of(corrections)
        assert sorted((row["prompt"], row["response"]) for row in rows) == sorted((original | taught).items())
        assert {row["prompt"] for row in rows if row.get("train_only")} == taught.keys()
        assert sorted(one.answer for one in corrections.pending().values()) == sorted(taught.values())


FIELDS = {"columns": {"prompt": "prompt", "response": ["response", "n"]}}


@pytest.mark.parametrize(
    ("values", "form", "prompt", "answer", "words"),
    [
        ({}, TEXT, asked("A", "B", "C", "?"), "D", "its columns cannot hold this prompt"),
        ({}, TEXT, asked("A", "?")._replace(has_images=True), "D", "cannot bring its images"),
        ({}, TEXT, asked("A", "?"), " ", "The answer is empty"),
        ({}, JSON, asked("A", "?"), '{"a": ', "is not JSON"),
        (FIELDS, JSON, asked("A", "?"), json.dumps({"m": 1}), "no column for m"),
        (FIELDS, JSON, asked("A", "?"), json.dumps({"n": "many"}), "number"),
        ({"stage": "dpo"}, TEXT, asked("A", "?"), "D", "a row of the stage dpo"),
        ({"streaming": True, "max_steps": 1}, TEXT, asked("A", "?"), "D", "streams its data"),
    ],
)
def test_what_cannot_be_written_is_refused_with_its_reason(
    corrections_of, tmp_path, values, form, prompt, answer, words
):
    with pytest.raises(UserError) as error:
        corrections_of([{"prompt": "Hi", "response": "Yes", "n": 1}], form, **values).add(prompt, answer)
    assert words in error.value.problems[0].cause
    assert not [*tmp_path.rglob("changes.jsonl")]


def test_a_correction_whose_row_the_file_has_lost_is_not_offered_for_retraining(corrections_of):
    corrections = corrections_of([{"prompt": "Hi", "response": "Ho"}])
    corrections.add(asked("Hi", "Ho"), "Hello")
    corrections.add(asked("New", "?"), "Yes")
    later = corrections_of([{"id": 1, "prompt": "Hi", "response": "Ho"}])
    assert [one.answer for one in later.pending().values()] == ["Yes"]
