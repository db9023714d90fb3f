import json

import pytest

from core.config.job_options import EvaluateOptions
from core.data.source import Source
from core.evaluate.answer_column import with_answer_column
from core.evaluate.start import data_options, evaluation_sets, named_sets
from core.problems import UserError
from core.runs.model_ref import ModelRef
from tests.core.data.using import options_for, words_of

COLOURS = ["blue", "red"]
MAPPED = {"prompt": "Frage", "response": "Farbe"}
CHAT = json.dumps({"messages": [{"role": "user", "content": "Jam?"}], "label": "red"})


def read(tmp_path, content, known=COLOURS, trained=None, columns=None):
    """The first row's answer, or None; and the codes of the warnings."""
    file = tmp_path / ("rows.jsonl" if content.startswith("{") else "rows.csv")
    file.write_text(content)
    model_ref = ModelRef(options_for(columns=trained or {}))
    options = EvaluateOptions(eval_dataset=[str(file)], columns=columns or {})
    reading = data_options(model_ref, options)
    source = Source(with_answer_column(named_sets(model_ref, options)[0], reading, known), reading)
    entry = next(source.entries())
    prompt, answer = words_of(entry.example)
    assert prompt == "Jam?"
    return None if "no_reference" in entry.flags else answer, [warning.code for warning in source.warnings]


@pytest.mark.parametrize(
    ("content", "settings", "answer"),
    [
        ("prompt,label\nJam?,red\nSky?,blue", {}, "red"),
        ("prompt,label\nJam?,red\nSky?,blue", {"known": []}, "red"),
        ("prompt,label\nJam?,0\nSky?,1", {"known": ["0", "1"]}, "0"),
        ("prompt,id,Ton,note\nJam?,1,Red,old\nSky?,2,blue,new", {}, "Red"),
        ("prompt,response,label\nJam?,,red\nSky?,,blue", {}, "red"),
        ("prompt,label,prediction,confidence\nJam?,red,blue,0.5\nSky?,blue,blue,0.9", {}, "red"),
        ("text,category\nJam?,red\nSky?,blue", {}, "red"),
        ("Frage,Farbe\nJam?,green\nSky?,blue", {"trained": MAPPED}, "green"),
        ("Frage,label\nJam?,red\nSky?,blue", {"trained": MAPPED}, "red"),
        ("Frage,a,b\nJam?,red,blue\nSky?,blue,red", {"trained": MAPPED, "columns": {"response": "b"}}, "blue"),
        ('prompt,slots\nJam?,"{""day"": 2}"', {"known": ['{"day": 1}']}, '{"day": 2}'),
        (CHAT, {}, "red"),
        ("prompt\nJam?\nSky?", {}, None),
        ("prompt,id,prediction\nJam?,1,red\nSky?,2,blue", {}, None),
        ("prompt,label\nJam?,red\nSky?,blue", {"columns": {"response": ""}}, None),
        ("prompt,response\nJam?,red\nSky?,blue", {"columns": {"response": ""}}, None),
        (CHAT, {"columns": {"response": ""}}, None),
    ],
)
def test_the_answers_are_found_whatever_their_column_is_named(tmp_path, content, settings, answer):
    assert read(tmp_path, content, **settings) == (answer, [])


@pytest.mark.parametrize(
    ("content", "known", "columns"),
    [
        ("prompt,first,second\nJam?,red,red\nSky?,blue,red", COLOURS, ["first", "second"]),
        ("prompt,label\nJam?,7\nSky?,9", COLOURS, ["label"]),
        ("prompt,urgent\nJam?,1\nSky?,0", ["0", "1"], ["urgent"]),
    ],
)
def test_a_column_that_may_hold_the_answers_is_asked_about(tmp_path, content, known, columns):
    with pytest.raises(UserError) as error:
        read(tmp_path, content, known)
    [question] = error.value.problems
    assert question.code == "answers_unclear"
    assert [[*choice["overrides"]] for choice in question.choices] == [
        [f"columns.response={c}"] for c in (*columns, "")
    ]


def test_any_other_unused_column_is_named_and_a_misspelt_one_is_refused(tmp_path):
    assert read(tmp_path, "prompt,Antwort\nJam?,It is red.\nSky?,Blue.", []) == (None, ["answers_not_found"])
    with pytest.raises(UserError, match="lable"):
        read(tmp_path, "prompt,label\nJam?,red", columns={"response": "lable"})


def test_a_folders_file_that_alone_has_its_answers_elsewhere_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("prompt,response\nJam?,red")
    (tmp_path / "b.csv").write_text("prompt,label\nSky?,blue")
    [dataset] = evaluation_sets(ModelRef(options_for()), EvaluateOptions(eval_dataset=[str(tmp_path)]))
    assert [(warning.code, warning.values) for warning in dataset.warnings] == [
        ("answers_not_found", {"file": "b.csv", "columns": "label"})
    ]
