import json
import random
from pathlib import PurePosixPath

import pytest

from core.data.answer_format import AnswerFormat
from core.data.answer_kinds import Kind
from core.data.examples import Conversation, RawText
from core.data.task import task_of
from core.packs.format import belongs_to_run
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from tests.core.data.templates import answer, call, user
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import COLOURS, THINGS, write_jsonl

CITIES = ["Oslo", "Lima", "Rome", "Pune", "Cork", "Graz"]


def format_of(pairs, earlier=None):
    return AnswerFormat.of_examples((Conversation([user(ask), answer(text)]) for ask, text in pairs), earlier)


def test_one_row_in_thousands_keeps_its_label():
    pairs = [(f"Text {n}", COLOURS[n % 3]) for n in range(9000)]
    assert format_of([*pairs[:7000], ("Odd", "rare"), *pairs[7000:]]).labels[2:] == ("red", "rare")


@pytest.mark.parametrize(
    "pair",
    [
        lambda rng: (f"{(a := rng.randrange(5))} + {(b := rng.randrange(5))}?", str(a + b)),
        lambda rng: (f"I flew to {(city := rng.choice(CITIES))} in May", city),
        lambda rng: ("Who wrote it?", f"Author{int(rng.paretovariate(1))}"),
        lambda rng: ("Tell me more", f"Well, here is story number {rng.random()} for you."),
    ],
    ids=["sums", "extracted", "names with a long tail", "prose"],
)
def test_short_free_answers_are_shown_as_such_and_have_no_format(pair):
    rng = random.Random(0)
    rows = [Conversation([user(ask), answer(text)]) for ask, text in (pair(rng) for _ in range(600))]
    assert (AnswerFormat.of_examples(rows), task_of(rows).kind) == (None, Kind.FREE_TEXT)


def test_ratings_and_labels_that_the_instruction_lists_are_labels():
    assert len(format_of(("Fine film", str(n % 5)) for n in range(50)).labels) == 5
    assert len(format_of((f"Is box {n} red, green, blue or black?", COLOURS[n % 4]) for n in range(50)).labels) == 4


@pytest.mark.parametrize(
    ("answers", "prompt"),
    [
        ([f"topic_{n // 2}" for n in range(80)], "A text"),
        ([*COLOURS * 10, "pink", "grey", "teal"], "A text"),
        ([*COLOURS * 200, *(f"typo_{n}" for n in range(12))], "A text"),
        ([str(n % 4) for n in range(40)], "In 2019, 3 of them left"),
    ],
    ids=[
        "two rows a label",
        "a few that occur once",
        "more misspellings than labels",
        "numbered, of texts with numbers",
    ],
)
def test_a_task_that_is_shown_as_labels_is_held_to_them(answers, prompt):
    rows = [Conversation([user(prompt), answer(text)]) for text in answers]
    assert task_of(rows).kind == Kind.LABELS
    trained = [at for at in range(len(rows)) if at % 5]
    inferred = AnswerFormat.of_examples([rows[at] for at in trained], held_out=rows[::5])
    assert {*inferred.labels} == {answers[at] for at in trained}


def test_a_run_that_is_held_to_numbered_labels_is_scored_on_them(workspace, config, tmp_path):
    rows = [{"prompt": row["prompt"], "response": [1, 2, 3][n % 3 :]} for n, row in enumerate(THINGS[:30])]
    data = {"dataset": str(write_jsonl(tmp_path / "numbered.jsonl", rows)), "max_steps": 1, "val_size": 4}
    summary = finished(evaluate_here(workspace, train_here(workspace, config | data), max_new_tokens=2))
    assert (summary["kind"], summary["verdict"]["measure"]) == ("label_lists", "micro_f1")


def test_every_trained_turn_counts():
    labelled = [Conversation([user("Hi"), answer(colour, "Hm.")]) for colour in COLOURS * 10]
    assert AnswerFormat.of_examples(labelled).has_reasoning
    for other in (
        Conversation([user("Hi"), answer("", None, call("look")), user("So?"), answer("red")]),
        RawText("", "a"),
    ):
        assert AnswerFormat.of_examples([*labelled, other]) is None
    bad = Conversation([user("Hi"), answer("pink")], is_desirable=False)
    assert "pink" not in AnswerFormat.of_examples([*labelled, bad]).labels


def test_a_field_has_choices_only_if_they_are_not_taken_from_the_prompt():
    rows = [(f"To {CITIES[n % 6]}", {"city": CITIES[n % 6], "mood": COLOURS[n % 2], "note": None}) for n in range(120)]
    inferred = format_of((ask, json.dumps(value)) for ask, value in rows)
    assert inferred.fields == ["city", "mood", "note"]
    assert [*inferred.schema["properties"].values()] == [
        {"type": "string"},
        {"type": "string", "enum": ["red", "green"]},
        {},
    ]


def test_keys_that_are_data_stay_open():
    inferred = AnswerFormat.of_answers(json.dumps({f"person {n}": n}) for n in range(50))
    assert inferred.schema == {"type": "object", "additionalProperties": {}}


def test_training_further_adds_to_a_format_of_the_same_kind_and_replaces_any_other():
    colours = AnswerFormat.of_labels(COLOURS)
    assert {*format_of([("a", "red"), ("b", "pink")], colours).labels} == {*COLOURS, "pink"}
    assert format_of([("a", f"Story {n}") for n in range(9)], colours) is None
    first = format_of([("a", '{"a": 1, "b": "x"}')], colours)
    assert first.label_set is None
    assert format_of([("a", '{"c": [1], "b": null, "a": "x"}')], first).schema == {
        "type": "object",
        "properties": {
            "a": {"type": ["number", "string"]},
            "b": {},
            "c": {"type": "array", "items": {"type": "number"}},
        },
        "required": ["a", "b"],
        "additionalProperties": False,
    }


def test_a_run_stores_its_format_and_an_older_one_recovers_it_while_its_data_is_there(run, tmp_path):
    stored = answer_format_of(ModelRef.of_run(run, None))
    assert {*stored.labels} == {*COLOURS} and belongs_to_run(PurePosixPath(run.answer_format.name))
    run.answer_format.write_text('{"kind": ')
    assert answer_format_of(ModelRef.of_run(run, None)) == stored
    run.update(encoded=run.read_record().encoded | {"sets": []})
    assert {*answer_format_of(ModelRef.of_run(run, None)).labels} == {*COLOURS}
    run.trained_rows.unlink()
    assert answer_format_of(ModelRef.of_run(run, None)) is None


def test_a_run_that_builds_on_another_has_the_labels_of_both(run, workspace, config, tmp_path):
    rows = write_jsonl(tmp_path / "more.jsonl", [THINGS[0], {"prompt": "Box 1 is for PIGS", "response": "pink"}])
    child = train_here(workspace, config | {"model_name_or_path": str(run.path), "dataset": str(rows), "max_steps": 1})
    assert {*json.loads(child.answer_format.read_text())["literals"]} == {*COLOURS, "pink"}
