import json

import numpy as np
import pytest
from sklearn import metrics as sklearn
from sklearn.preprocessing import MultiLabelBinarizer

from core.evaluate.metrics import answer_kind, answer_scores, confidence_metrics, mean
from core.evaluate.metrics.fields import wrong_fields

NAMES = ["bill", "card", "fee", "loan", "pin"]


def scored(answers, references, kind, known=()):
    scores = answer_scores(answers, references, kind, known, as_text=False)
    return {name: metric.value for name, metric in scores.metrics.items()}, scores


def table_of(by_name, names):
    return [[by_name[name][key] for name in names] for key in ("precision", "recall", "f1", "support")]


def call(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def test_each_labels_scores_and_the_confusion_matrix_are_scikit_learns():
    random = np.random.RandomState(0)
    references = random.choice(NAMES[:4], 200, p=[0.6, 0.25, 0.1, 0.05]).tolist()
    answers = [label if random.rand() < 0.6 else str(random.choice([*NAMES, "I think so"])) for label in references]
    values, scores = scored(answers, references, "labels", known=NAMES)
    assert values["accuracy"] == sklearn.accuracy_score(references, answers)
    assert values["macro_f1"] == pytest.approx(sklearn.f1_score(references, answers, labels=NAMES[:4], average="macro"))
    expected = sklearn.precision_recall_fscore_support(references, answers, labels=NAMES, zero_division=0)
    assert np.allclose(table_of(scores.details["labels"], NAMES), expected)

    matrix = scores.details["confusion_matrix"]
    found = [
        [*(matrix["counts"][row].get(name, 0) for name in NAMES), matrix["not_a_label"].get(row, 0)] for row in NAMES
    ]
    assert found == sklearn.confusion_matrix(references, answers, labels=[*NAMES, "I think so"])[:-1].tolist()


@pytest.mark.parametrize("write", [json.dumps, "; ".join], ids=["json", "typed"])
def test_several_labels_a_row_are_scored_as_scikit_learn_does(write):
    random = np.random.RandomState(1)
    wanted = random.rand(120, len(NAMES)) < [0.5, 0.3, 0.2, 0.1, 0.05]
    given = wanted ^ (random.rand(*wanted.shape) < 0.15)
    binarizer = MultiLabelBinarizer(classes=NAMES).fit([])
    references = [write(labels) or "[]" for labels in binarizer.inverse_transform(wanted)]
    answers = [write(labels[::-1]) for labels in binarizer.inverse_transform(given)]
    assert answer_kind(references) == "label_lists"
    values, scores = scored(answers, references, "label_lists")
    assert values == pytest.approx(
        {
            "micro_f1": sklearn.f1_score(wanted, given, average="micro"),
            "macro_f1": sklearn.f1_score(wanted, given, average="macro"),
            "exact_set": sklearn.accuracy_score(wanted, given),
        }
    )
    assert np.allclose(
        table_of(scores.details["labels"], NAMES), sklearn.precision_recall_fscore_support(wanted, given)
    )


def test_a_made_up_label_costs_precision_and_a_broken_list_is_wrong():
    values, scores = scored(['["fee", "tax"]', '["fee"', "Sorry."], ['["fee"]', '["fee"]', "[]"], "label_lists")
    assert (values["micro_f1"], scores.correct) == (pytest.approx(2 / 6), [False] * 3)
    assert scores.details["labels"]["tax"]["support"] == 0


@pytest.mark.parametrize(
    ("references", "kind"),
    [
        (["[1, 2, 3]", "[2, 3]", "[1, 3]"] * 2, "json"),
        (['{"spam": true, "urgent": true}', '{"spam": false, "urgent": true}'] * 2, "json"),
        (['["Ada", "Bo"]', '["Cy"]', '["Di", "Ed"]'], "json"),
        (["Food, drink", "Rent"] * 3, "labels"),
        (["1, 2", "2, 3", "1, 3"], "short"),
        ([call("open", box=1), *["It is open."] * 9], "tools"),
        ([call("open", box=1), *(f"Box {n}" for n in range(99))], "short"),
    ],
)
def test_lists_objects_and_calls_are_told_apart(references, kind):
    assert answer_kind(references) == kind


@pytest.mark.parametrize(
    ("answer", "reference", "counts"),  # for each field: right, given, expected
    [
        ('{"a": {"b": 1, "c": 2}}', '{"a": {"c": 3, "b": 1.0}}', {"a.b": (1, 1, 1), "a.c": (0, 1, 1)}),
        ('{"a": null, "b": "", "c": []}', "{}", {}),
        ("{}", '{"a": null, "b": 0, "c": false}', {"b": (0, 0, 1), "c": (0, 0, 1)}),
        ('{"a": 1, "new": "x"}', '{"a": 1}', {"a": (1, 1, 1), "new": (0, 1, 0)}),
        ('{"a": true, "b": "1", "c": ["x"]}', '{"a": 1, "b": 1, "c": "x"}', dict.fromkeys("abc", (0, 1, 1))),
        ('{"a": ["y", "x", "x"]}', '{"a": ["x", "y", "z"]}', {"a": (2, 3, 3)}),
        ('{"a": 1', '{"a": 1}', {"a": (0, 0, 1)}),
        ("[2, 1]", "[1, 3]", {"[]": (1, 2, 2)}),
        (
            '[{"n": "b", "p": 2}, {"n": "a", "p": 1}]',
            '[{"n": "a", "p": 1}, {"n": "b", "p": 2}]',
            dict.fromkeys("np", (2, 2, 2)),
        ),
        (
            '[{"n": "a", "k": "x", "p": 2}, {"n": "b", "k": "y", "p": 1}]',
            '[{"n": "a", "k": "x", "p": 1}, {"n": "b", "k": "y", "p": 2}]',
            {"n": (2, 2, 2), "k": (2, 2, 2), "p": (0, 2, 2)},
        ),
    ],
)
def test_a_fields_values_are_counted(answer, reference, counts):
    values, scores = scored([answer], [reference], "json")
    fields = scores.details["fields"]
    assert {
        name: (round(field["recall"] * field["support"]), field["predicted"], field["support"])
        for name, field in fields.items()
    } == counts
    right, given, expected = np.sum([*counts.values(), (0, 0, 0)], 0)
    assert values["field_f1"] == pytest.approx(2 * right / (given + expected) if counts else 1)


def test_a_wrong_answers_fields_are_named():
    reference = '{"name": "Ann", "guests": 2, "day": null, "time": "19:00", "seat": {"area": "bar"}}'
    answer = '{"name": "Ann", "guests": null, "day": "Monday", "time": "20:00", "seat": {"area": "bar"}}'
    assert wrong_fields(answer, reference) == ["guests", "time", "day"]
    assert wrong_fields(reference, reference) == wrong_fields("Sorry.", reference) == []


def test_empty_answers_earn_no_field_f1_and_text_is_not_as_good_as_an_empty_object():
    values, _ = scored(["{}"] * 10, [*["{}"] * 9, '{"day": "Monday"}'], "json")
    assert (values["exact_match"], values["field_f1"]) == (0.9, 0)
    assert scored(["No slots.", "[" * 5000 + "]" * 5000], ["{}"] * 2, "json")[0]["field_f1"] == 0


@pytest.mark.parametrize(
    ("answer", "reference", "outcomes"),
    [
        (call("b") + call("a", y=2.0, x=1, z=None), call("a", x=1, y=2) + "\n" + call("b"), {"right": 2}),
        (call("a", x="1"), call("a", x=1), {"wrong_arguments": 1}),
        (call("a", x=[2, 1]), call("a", x=[1, 2]), {"wrong_arguments": 1}),
        (call("b", x=1), call("a", x=1), {"wrong_tool": 1}),
        ("It is sunny.", call("a"), {"missed": 1}),
        (call("a")[:-14], call("a"), {"missed": 1}),
        (f"<think>{call('a')}</think>Hm.", call("a"), {"missed": 1}),
        ("Action: a\nAction Input: {}", call("a"), {"missed": 1}),
        (call("a", x=2), call("a", x=1) + call("a", x=2), {"right": 1, "missed": 1}),
        (call("a") * 2, call("a"), {"right": 1, "needless": 1}),
        ('{"name": "b", "parameters": {}}', '{"name": "a", "parameters": {}}', {"wrong_tool": 1}),
    ],
)
def test_each_call_has_one_outcome(answer, reference, outcomes):
    table = scored([answer], [reference], "tools")[1].details["tool_calls"]
    names = ("right", "wrong_arguments", "wrong_tool", "missed", "needless")
    assert {name: table[name] for name in names if table[name]} == outcomes


def test_the_tool_metrics_count_calls_and_a_turn_without_one_may_say_anything():
    references = [call("a", x=1) + call("b"), call("a", x=2), call("b"), "Hello.", "Bye."]
    answers = [call("b") + call("a", x=1), call("a", x=3), "No.", "Hi there.", call("b")]
    values, scores = scored(answers, references, "tools")
    assert values == {
        "exact_match": 1 / 5,
        "call_f1": 2 * 2 / (4 + 4),
        "right_tool": 3 / 4,
        "right_arguments": 2 / 4,
        "missed_calls": 1 / 4,
        "needless_calls": 1 / 5,
    }
    assert scores.correct == [True, False, False, True, False]


def test_the_calibration_error_weighs_each_bins_gap():
    found = confidence_metrics([1.0, 0.92, 0.55, 0.55, 0.55], [True, False, True, True, True])
    assert found["confidence"].value == pytest.approx(0.714)
    assert found["calibration_error"].value == pytest.approx((2 * abs(0.96 - 0.5) + 3 * abs(0.55 - 1)) / 5)


def test_the_turns_of_a_conversation_make_one_line():
    metric = mean([1, 0, 1, 1]).on_cases([0, 1, 3, 4])
    summed = metric.by_conversation([7, 7, 7, 9, 7])
    assert (summed.counts.tolist(), summed.value) == ([[2, 3], [1, 1]], metric.value)
