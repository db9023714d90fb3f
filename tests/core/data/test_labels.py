"""Answers as labels: their forms, and what the audit says of a classifier's data."""

import csv

import pytest

from core.check.report import check_report
from core.data.labels import LabelSet
from core.data.preview import preview
from core.data.sets.resolve import all_sets
from core.problems import UserError
from core.scheduler.review import startable_options
from core.terminal.report import print_audit
from tests.driving import ANYWHERE
from tests.tiny import make_encoder, write_jsonl


@pytest.mark.parametrize(
    ("answers", "names", "is_multi"),
    [
        (["refund", "Refund ", "refund", "late  fee", "late fee"], ("late fee", "refund"), False),
        (["10", "2", "2.0", "2"], ("2", "10"), False),
        (["true", "TRUE", "true", "false"], ("false", "true"), False),
        (['["a"]', '["b"]'], ("a", "b"), False),
        (['["a", "b"]', '["b"]'], ("a", "b"), True),
        (["a", "b", "[]"], ("a", "b"), True),
        (["['a', 'b']", "['b' \"c's\"]"], ("a", "b", "c's"), True),
        (["[0, 1, 1]", "[0, 0, 1]"], ("1", "2"), True),
        (["[0, 1]", "[1]"], ("0", "1"), True),
        (['{"a": true, "b": 1}', '{"a": false, "b": 1}'], ("a", "b"), True),
        (["a", "a;b", "c"], ("a", "b", "c"), True),
        (["a", "b", "a | b"], ("a", "b"), True),
        (["a", "b", "a\r\nb"], ("a", "b"), True),
        (["a", "b", "b, a"], ("a", "b"), True),
        (["甲", "乙", "甲，乙"], ("乙", "甲"), True),
        (["Food, drink", "Travel"], ("Food, drink", "Travel"), False),
        (["Yes", "Yes, but", "No"], ("No", "Yes", "Yes, but"), False),
        (["a, x", "a, y", "b, x", "b, y"], ("a, x", "a, y", "b, x", "b, y"), False),
    ],
)
def test_the_answers_show_their_labels_and_whether_a_row_has_several(answers, names, is_multi):
    labels = LabelSet.of(answers)
    assert (labels.names, labels.is_multi) == (names, is_multi)
    assert all(labels.read(labels.write(labels.read(answer))) == labels.read(answer) for answer in answers)


def test_another_file_may_write_the_same_labels_in_another_way():
    labels = LabelSet.of(["a; b", "a", "b", "c, d"])
    assert labels.read("B|a") == labels.read('["b", "A"]') == ["a", "b"]
    assert (labels.read("c, d"), labels.read("new; b"), labels.indices("new; b")) == (["c, d"], ["b", "new"], [1])


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(make_encoder(tmp_path_factory.mktemp("bert")))


@pytest.fixture
def options_for(encoder, tmp_path):
    def options_for(answers, text="Text", **values):
        with (tmp_path / "data.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("prompt", "response"), *((f"{text} {n}", a) for n, a in enumerate(answers))])
        config = {"stage": "classify", "model_name_or_path": encoder, "dataset": str(tmp_path / "data.csv")}
        return startable_options(config | values, ANYWHERE)

    return options_for


@pytest.fixture
def check(options_for, workspace):
    return lambda *args, **values: check_report(options_for(*args, **values), [], lambda *_: None, workspace)


def counts(report):
    return {row["label"]: row["training"] + row["validation"] for row in report["labels"]["counts"]}


def findings(report):
    return {finding["code"]: finding["values"] for finding in report["findings"]}


def test_a_blank_is_a_missing_answer_beside_single_labels_and_no_label_beside_several(check, options_for, capsys):
    single = check(["a", "b", "B", "b", ""] * 4)
    assert (counts(single), single["examples"]) == ({"a": 4, "b": 12}, 16)
    assert findings(single)["labels_merged"]["labels"] == '"B"'
    print_audit(single)
    assert "      12      0  b\n" in capsys.readouterr().out
    several = check(["a", "b", "a; b", ""] * 4)
    assert (counts(several), several["examples"], several["labels"]["unlabelled"]) == ({"a": 8, "b": 8}, 16, 4)
    assert findings(several)["blank_labels"]["count"] == "4"
    options = options_for(["a", "b", "a; b", ""] * 4)
    assert not preview(all_sets(options)[0], options).warnings


def test_options_overrule_the_form(check):
    assert counts(check(["a", "b", "a; b"] * 4, multi_label=False)) == {"a": 4, "b": 4, "a; b": 4}
    assert counts(check(["a, x", "b, x"] * 4, multi_label=True)) == {"a": 4, "b": 4, "x": 8}
    assert counts(check(["a/b", "b"] * 4, label_separator="/")) == {"a": 4, "b": 8}


def test_class_ids_become_their_names_also_in_lists(check, tmp_path):
    from datasets import ClassLabel, Dataset, Features, List, Value

    features = Features({"prompt": Value("string"), "response": List(ClassLabel(names=["joy", "fear"]))})
    rows = {"prompt": [f"Text {n}" for n in range(9)], "response": [[0], [0, 1], []] * 3}
    Dataset.from_dict(rows, features).to_parquet(tmp_path / "feelings.parquet")
    assert counts(check([], dataset=str(tmp_path / "feelings.parquet"))) == {"joy": 6, "fear": 3}


def test_answers_that_are_no_labels_are_refused(check):
    assert check(["same"] * 9)["refusal"]["code"] == "one_label"
    refusal = check([f"It is box {n}." for n in range(50)])["refusal"]
    assert refusal["code"] == "not_labels" and "stage sft" in refusal["remedy"]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"stage": "sft"}, "model_not_causal"),
        ({"finetuning_type": "prompt"}, "classifier_takes_no_prompt"),
        ({"streaming": True, "max_steps": 5}, "classifier_cannot_stream"),
    ],
)
def test_what_cannot_work_is_refused_at_once(options_for, values, code):
    with pytest.raises(UserError) as refused:
        options_for(["a", "b"], **values)
    assert [problem.code for problem in refused.value.problems] == [code]


def test_no_label_is_held_out_whole(check):
    report = check([f"common; rare {n}" if n % 2 else "common" for n in range(60)], val_size=20, label_separator=";")
    assert report["validation"] and all(row["training"] for row in report["labels"]["counts"])


def test_a_label_that_only_the_validation_data_has_is_reported(check, tmp_path):
    rows = write_jsonl(tmp_path / "later.jsonl", [{"prompt": f"Other {label}", "response": label} for label in "Ac"])
    assert findings(check(["a", "b"] * 4, eval_dataset=str(rows)))["labels_not_trained"]["labels"] == '"c"'


def test_a_long_text_is_cut_as_its_tokenizer_would_and_control_tokens_stay_text(check, encoder):
    from transformers import AutoTokenizer

    text = "Box [SEP] " * 30
    report = check(["a", "b"] * 4, text=text)
    tokenizer = AutoTokenizer.from_pretrained(encoder, split_special_tokens=True)
    expected = tokenizer(f"{text} 0", truncation=True, max_length=64)["input_ids"]
    assert report["samples"][0] == {"input_ids": expected, "answer": "a"}
    assert expected.count(tokenizer.sep_token_id) == 1 and findings(report)["texts_cut"]["count"] == "8"


def test_a_system_prompt_that_all_rows_share_is_not_read(check, encoder, tmp_path):
    from transformers import AutoTokenizer

    rows = [{"system": "Sort it.", "prompt": f"Text {n}", "response": n % 2} for n in range(8)]
    report = check([], dataset=str(write_jsonl(tmp_path / "told.jsonl", rows)))
    assert report["samples"][0]["input_ids"] == AutoTokenizer.from_pretrained(encoder)("Text 0")["input_ids"]
