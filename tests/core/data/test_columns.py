"""Several columns as one prompt or answer, nested values, and the questions about columns."""

import json
from dataclasses import replace

import pytest

from core.config.check import check_options, given_values
from core.config.job_options import EvaluateOptions
from core.config.yaml_text import apply_overrides, column_override, dump_config, dump_value, parse_config, parse_value
from core.data.audit.checks import audit
from core.data.audit.report import overview
from core.data.columns.types import with_column_types
from core.data.prepare import prepare
from core.data.preview import preview
from core.data.sets.resolve import all_sets, find_entries
from core.data.source import Source
from core.data.tokens.encode import Encoder
from core.problems import UserError, choices_of
from tests.core.data.using import entries_of, options_for, pairs, words_of
from tests.tiny import make_tokenizer, write_jsonl


@pytest.fixture
def table(tmp_path):
    def write(text, name="a.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def question(dataset, **values):
    """The question that a Start would ask."""
    options = options_for(dataset, **values)
    return preview(all_sets(options)[0], options, rows=1).error


def readings(dataset, **values):
    """What is trained after each answer to the question."""
    return [
        pairs(dataset, **apply_overrides(values, choice.overrides))
        for choice in choices_of(question(dataset, **values))
    ]


def evaluated(path, options, columns=None):
    [dataset] = find_entries([str(path)], "eval_dataset", None, None)
    dataset = replace(dataset, answers_optional=True, columns=columns or {})
    return [words_of(entry.example) for entry in Source(dataset, options).entries()]


def test_several_columns_are_a_prompt_each_under_its_name(table):
    path = table("Body,Subject,context,team\nIt is late,Parcel,x,ship\nRefund,,x,pay\n,,x,pay\n")
    assert pairs(path, columns={"prompt": ["Subject", "body"], "response": "team"}) == [
        ("Subject: Parcel\nbody: It is late", "ship"),
        ("body: Refund", "pay"),
        "the prompt is empty",
    ]
    assert pairs(path, columns={"prompt": ["body"], "response": ["team"], "query": []})[0] == ("It is late", "ship")


def test_a_column_of_a_json_answer_has_one_type_in_all_rows(table):
    rows = ['q,12,1.50,TRUE,"[1, ""é""]",4111111111111111'] * 300 + ["q,007,,false,,1", "q,,,,,"]
    path = table("\n".join(["prompt,code,price,paid,tags,card", *rows]))
    found = pairs(path, columns={"response": ["price", "code", "paid", "tags", "card"]})
    assert found[0][1] == '{"price": 1.50, "code": "12", "paid": true, "tags": [1, "é"], "card": "4111111111111111"}'
    assert found[-2][1] == '{"price": null, "code": "007", "paid": false, "tags": null, "card": "1"}'
    assert found[-1] == "the answer is empty"


def test_a_json_file_keeps_its_own_types_and_an_answer_is_never_read_as_a_message(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"prompt": "q", "role": "user", "content": "12", "n": 3}])
    [(_, answer)] = pairs(path, columns={"response": ["role", "content", "n"]})
    assert json.loads(answer) == {"role": "user", "content": "12", "n": 3}


def test_a_given_type_wins_and_a_cell_that_does_not_fit_it_is_named(table):
    path = table("prompt,zip,n\nq,10115,1\nq,10117,many\n")
    found = pairs(path, columns={"response": ["zip", "n"]}, column_types={"ZIP": "text", "n": "number"})
    assert found[0] == ("q", '{"zip": "10115", "n": 1}')
    assert "the column n is not of the type number" in found[1]


def test_other_data_is_written_with_the_names_and_types_that_were_trained(table):
    columns = {"prompt": ["subject", "body"], "response": ["zip", "n"]}
    options = with_column_types(options_for(table("subject,body,zip,n\ns,b,007,1\n"), columns=columns))
    assert options.column_types == {"zip": "text", "n": "number"}
    expected = [("subject: S\nbody: B", '{"zip": "123", "n": 2}')]
    assert evaluated(table("n,zip,Body,Subject\n2,123,B,S\n", "b.csv"), options) == expected
    renamed = {"prompt": ["body", "Betreff"], "response": ["PLZ", "Zahl"]}
    assert evaluated(table("Betreff,body,PLZ,Zahl\nS,B,123,2\n", "c.csv"), options, renamed) == expected
    assert evaluated(table("subject,body\nS,B\n", "d.csv"), options) == [("subject: S\nbody: B", "?")]
    with pytest.raises(UserError, match='no column "n"'):
        evaluated(table("subject,body,zip\nS,B,1\n", "e.csv"), options)


def test_chosen_and_rejected_take_several_columns(table):
    path = table("a,b,g.x,g.y,r.x,r.y\n1,2,3,u,4,v\n")
    columns = {"prompt": ["a", "b"], "chosen": ["g.x", "g.y"], "rejected": ["r.x", "r.y"]}
    [entry] = entries_of(path, columns=columns, stage="dpo")
    assert words_of(entry.example) == ("a: 1\nb: 2", '{"x": 3, "y": "u"}')
    assert entry.example.rejected["content"] == '{"x": 4, "y": "v"}'


def test_a_path_reaches_into_objects_lists_and_json_text_and_a_real_name_wins(tmp_path, table):
    row = {
        "input": {"Text": "q", "x.y": "dotted"},
        "answers": {"text": ["first", "last"]},
        "a": {"b": 1},
        "a.b": "real",
    }
    path = write_jsonl(tmp_path / "a.jsonl", [row, {"input": {"Text": "q"}, "answers": {"text": []}}])
    for name, value in {
        "answers.text.0": "first",
        "answers.text.-1": "last",
        "a.b": "real",
        "input.x.y": "dotted",
    }.items():
        assert pairs(path, columns={"prompt": "input.text", "response": name}) == [("q", value), "the answer is empty"]
    template = {"data_formatter_template": "Q: {{input.text}} A: {{answers.text.1}}", "response_template": "A:"}
    assert pairs(path, **template)[0] == ("Q: q A:", " last")
    assert "answers.text.0" in question(path, columns={"prompt": "input.text", "response": "answers.txt"}).remedy
    in_cell = table("q,meta\nq,{}\n" + "q,{}\n" * 250 + 'q,"{""tags"": [{""name"": ""late""}]}"\n')
    assert pairs(in_cell, columns={"prompt": "q", "response": "meta.tags.0.name"})[-1] == ("q", "late")


def test_the_preview_offers_the_nested_paths(table):
    options = options_for(table('body,meta,x,y\nq,"{""tags"": [""a""], ""n"": 1}",1,2\n'))
    assert preview(all_sets(options)[0], options).paths == ["meta.tags", "meta.tags.0", "meta.n"]


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        ({"prompt": ["a", "b"], "response": ["b", "c"]}, "columns_same"),
        ({"prompt": ["a", "A"], "response": "c"}, "column_named_twice"),
        ({"messages": ["a", "b"]}, "role_takes_one"),
        ({"prompt": ["a", "z"], "response": "c"}, "column_missing"),
    ],
)
def test_a_list_that_cannot_be_meant_is_refused(table, columns, code):
    assert question(table("a,b,c\n1,2,3\n"), columns=columns).code == code


def test_lists_pass_through_yaml_overrides_and_the_forms_text():
    columns = {"prompt": ["007", "a, b", "null"], "response": "[x]"}
    overridden = apply_overrides({}, [column_override(role, names) for role, names in columns.items()])
    assert overridden["columns"] == columns | {"response": ["[x]"]}
    assert parse_value("columns", dump_value(columns)) == columns
    assert apply_overrides({}, ["columns={prompt: [007, a.b]}"]) == {"columns": {"prompt": ["007", "a.b"]}}
    options = check_options({"model_name_or_path": "a/b", "dataset": "a", "columns": columns})
    for stored in (given_values(options), options.model_dump(mode="json")):
        assert check_options(parse_config(dump_config(stored))).columns == columns
    assert EvaluateOptions(columns=columns).columns == columns
    with pytest.raises(UserError, match="nested too deeply"):
        parse_config("columns: {prompt: [[a]]}")


def test_the_audit_shows_the_layouts(table):
    path = table('Subject,Body,meta,n,other\ns,b,"{""zip"": ""007""}",1,x\n')
    other = table('Subject,Body,meta,n\nt,c,"{""zip"": 123}",2\n', "b.csv")
    options = options_for(
        path, eval_dataset=str(other), columns={"prompt": ["Subject", "Body"], "response": ["meta.zip", "n"]}
    )
    data = prepare(options, Encoder(make_tokenizer(), options), None)
    file, validation = overview(data, audit(data, options), options)["files"]
    assert file["columns"] == {"prompt": "Subject, Body", "response": "meta.zip, n"}
    assert file["unused"] == ["other"]
    assert file["prompt_layout"] == "Subject: …\nBody: …"
    assert file["answer_layout"] == validation["answer_layout"] == '{"meta.zip": <text>, "n": <number>}'


@pytest.mark.parametrize(("good", "bad"), [("True", "False"), ("1", "0"), ("yes", "no"), ("good", "bad")])
@pytest.mark.parametrize("before", [1, 250])
def test_a_label_that_could_be_a_verdict_is_a_question(table, good, bad, before):
    path = table("prompt,response,Label\n" + f"2+3?,5,{good}\n" * before + f"2+3?,9,{bad}\n")
    assert question(path).values["row"] == str(before + 2)
    assert [found[-1] for found in readings(path)] == ["the answer is marked as bad", ("2+3?", "9"), ("2+3?", bad)]
    assert [entry.example.is_desirable for entry in entries_of(path, stage="kto")][-2:] == [True, False]


@pytest.mark.parametrize("labels", [("true", "TRUE"), ("1", "1"), ("", ""), ("billing", "shipping"), ("0", "2")])
def test_a_label_that_changes_nothing_or_holds_classes_is_no_question(table, labels):
    path = table("prompt,response,label\n" + "".join(f"q,a,{label}\n" for label in labels))
    assert pairs(path) == [("q", "a")] * 2


def test_a_column_named_kto_tag_is_no_question_and_a_slip_does_not_hide_one(table):
    assert pairs(table("prompt,response,kto_tag\nq,a,1\nq,b,0\n")) == [("q", "a"), "the answer is marked as bad"]
    assert question(table("prompt,response,label\nq,a,ture\n" + "q,a,false\n" * 20)).code == "label_ambiguous"


def test_the_answer_about_a_label_holds_beside_files_that_have_none(table, tmp_path):
    table("prompt,response\nq,a\n")
    table("prompt,response,label\nq,b,0\n", "b.csv")
    overrides = choices_of(question(tmp_path))[0].overrides
    assert pairs(tmp_path, **apply_overrides({}, overrides)) == [("q", "a"), "the answer is marked as bad"]


def test_an_evaluations_answer_keeps_the_runs_columns(table):
    options = options_for(table("a,b,c\n1,2,3\n"), columns={"prompt": ["a", "b"], "response": "c"})
    path = table("a,b,c,label\n1,2,3,0\n", "b.csv")
    with pytest.raises(UserError) as raised:
        evaluated(path, options)
    answered = apply_overrides({}, choices_of(raised.value.problems[0])[1].overrides)
    assert evaluated(path, options, answered["columns"]) == [("a: 1\nb: 2", "3")]


def test_each_reading_of_unclear_columns_is_a_choice(table):
    assert readings(table("question,answer,output\nq,a,o\n")) == [[("q", "o")], [("q", "a")]]
    assert readings(table("id,Text,Category\n1,t,c\n")) == [[("t", "c")], [("c", "t")]]
    assert readings(table("a,b,c\n1,2,3\n"), columns={"prompt": "a"}) == [[("1", "2")], [("1", "3")]]
    assert readings(table("a,b,c\n1,2,3\n")) == []
    assert choices_of(question(table("text,label\nGreat,1\n")))[0].sample == "Great → 1"


@pytest.mark.parametrize(("good", "bad"), [("correct", "Incorrect"), ("1.0", "0.0"), ("pass", "fail")])
def test_an_answer_that_is_marked_wrong_in_other_words_is_not_trained_unasked(table, good, bad):
    path = table(f"question,answer,label\n2+2?,4,{good}\n2+3?,9,{bad}\n")
    assert question(path).code == "label_ambiguous"
    assert [bool(entry.example) for entry in entries_of(path, columns={"kto_tag": "label"})] == [True, False]


@pytest.mark.parametrize(
    ("names", "cells", "lines"), [("Choices", "x or y", "Choices: x or y"), ("A,B,C", "x,y,z", "A: x\nB: y\nC: z")]
)
def test_the_choices_of_a_question_are_not_left_out_unasked(table, names, cells, lines):
    path = table(f"id,question,{names},answer\n1,Which?,{cells},y\n")
    assert readings(path) == [[(f"question: Which?\n{lines}", "y")], [("Which?", "y")]]


def test_blank_choices_and_other_columns_raise_no_question(table):
    assert pairs(table("question,options,topic,a,answer\nWhich?,,maths,x,y\n")) == [("Which?", "y")]
