"""Files as people save them give the examples of a clean file, or a message that names the cause."""

import json

import pytest

from core.data.examples import Dropped, ExampleFile
from core.problems import UserError

PAIRS = [("Où est le café, s'il vous plaît ?", 'À côté de l\'école; dites "bonjour".'), ("Deux\nlignes", "007")]
CLEAN = """prompt,response
"Où est le café, s'il vous plaît ?","À côté de l'école; dites ""bonjour""."
"Deux\nlignes",007
"""
OBJECTS = [{"prompt": prompt, "response": response} for prompt, response in PAIRS]


@pytest.fixture
def read(tmp_path):
    def read(name, content, system=None, **mapping):
        if not isinstance(content, str | bytes):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        file = ExampleFile(tmp_path / name, "dataset", mapping)
        entries = [file.example(row, file.roles(), system) for row in file.rows]
        return [e if isinstance(e, Dropped) else tuple(message["content"] for message in e.messages) for e in entries]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("utf16.csv", CLEAN.encode("utf-16")),
        ("windows.CSV", CLEAN.replace("\n", "\r\n").encode("cp1252")),
        ("semicolons.csv", CLEAN.replace('",', '";').replace("prompt,", "prompt;")),
        ("tabs.tsv", CLEAN.replace('",', '"\t').replace("prompt,", "prompt\t")),
        ("header.csv", CLEAN.replace("prompt,response", " Prompt , RESPONSE ,")),
        ("title.csv", "sep=,\nExported, today\n,\n" + CLEAN + ",\n\n"),
        ("joined.csv", CLEAN + "prompt,response\n"),
        ("list.json", json.dumps(OBJECTS, indent=1)),
        ("wrapped.json", json.dumps({"version": 1, "data": OBJECTS})),
        ("lines.json", OBJECTS),
        ("list.jsonl", json.dumps(OBJECTS)),
        ("pretty.jsonl", "\n".join(json.dumps(row, indent=1) for row in OBJECTS)),
        ("blank.jsonl", "\r\n\r\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig")),
    ],
)
def test_every_way_of_saving_gives_the_same_examples(read, name, content):
    assert read(name, content) == PAIRS


def test_one_accent_late_in_a_large_file_is_read_right(read):
    rows = "prompt,response\n" + "a plain question,a plain answer\n" * 10_000 + "last,café\n"
    assert read("late.csv", rows)[-1] == ("last", "café")


@pytest.mark.parametrize(
    "answer", ["~{<:Ky2;S{#,NpJ)l6HK!#~}", "1 +AGkAaQ- 2", "<meta charset=utf-16>", "<meta charset=koi8-r>é"]
)
def test_text_that_looks_like_another_encoding_stays_as_it_is(read, answer):
    assert read("a.jsonl", json.dumps({"prompt": "a", "response": answer}, ensure_ascii=False)) == [("a", answer)]


def test_a_guessed_encoding_is_shown_and_can_be_overruled(tmp_path):
    (tmp_path / "a.csv").write_bytes("prompt,response\nZażółć gęślą,jaźń\n".encode("cp1250"))
    assert [warning.code for warning in ExampleFile(tmp_path / "a.csv", "dataset", {}).warnings] == ["guessed_encoding"]
    named = ExampleFile(tmp_path / "a.csv", "dataset", {}, "cp1250")
    assert (next(named.rows).cells["prompt"], named.warnings) == ("Zażółć gęślą", [])


def test_blank_is_blank_and_none_is_an_answer(read):
    first, second, third = read("a.csv", "instruction,input,output\nSay,,None\nSay,it,\nSay,it,nan\n")
    assert (first, third) == (("Say", "None"), ("Say\nit", "nan"))
    assert second == Dropped("a.csv", 3, "the answer is empty")


def test_json_numbers_stay_as_typed(read):
    content = '[{"question": "a", "answer": 1.50}, {"question": "b", "answer": "x"}, {"question": "c", "answer": 0}]'
    assert read("a.json", content) == [("a", "1.50"), ("b", "x"), ("c", "0")]


def test_a_broken_line_is_named_and_the_others_are_kept(read):
    good = json.dumps({"prompt": "a\u2028b", "response": "c"}, ensure_ascii=False)
    first, broken, last = read("a.jsonl", f'{good}\n\n{{"prompt": "x", \n{good}\n')
    assert first == last == ("a\u2028b", "c")
    assert (broken.file, broken.row) == ("a.jsonl", 3)


def test_conversations_are_normalised(read):
    said = [("system", "S"), ("Human", "a"), ("human", "b"), ("gpt", "c"), ("user", "d"), ("bot", "e"), ("user", "f")]
    rows = [{"conversations": [{"from": speaker, "value": words} for speaker, words in said]}]
    assert read("a.jsonl", rows, system="unused") == [("S", "a\n\nb", "c", "d", "e")]
    rows = [{"query": "c", "response": "d", "history": [["a", "b"]]}]
    assert read("b.jsonl", rows, system="S") == [("S", "a", "b", "c", "d")]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ({"role": "narrator", "content": "x"}, '"narrator"'),
        ({"role": "assistant", "content": "x", "tool_calls": [{}]}, "tool_calls"),
        ({"role": "assistant", "content": "x", "weight": 0}, "weight"),
        ({"role": "assistant", "content": [{"type": "image"}]}, "where text belongs"),
        ({"role": "assistant", "content": "\ud83d"}, "half of a character"),
        ({"role": "user", "content": "x"}, "answer is empty"),
    ],
)
def test_what_cannot_be_trained_as_written_is_dropped_with_its_reason(read, message, reason):
    [dropped] = read("a.jsonl", [{"messages": [{"role": "user", "content": "hi"}, message]}])
    assert reason in dropped.reason


def test_an_unquoted_separator_does_not_cut_an_answer_short(read):
    assert "more cells" in read("a.csv", "prompt,response\na,b\nc,yes, of course\n")[1].reason


def test_columns_name_the_roles(read):
    assert read("a.csv", "Text,Category,id\nhi,greeting,1\n", prompt="text", response="category") == [
        ("hi", "greeting")
    ]
    assert read("b.csv", "question,answer,better\nq,a,b\n", response="better") == [("q", "b")]


@pytest.mark.parametrize(
    ("name", "content", "mapping", "words"),
    [
        ("a.csv", "text,category\na,b\n", {}, "It has: text, category"),
        ("a.csv", "text,category\na,b\n", {"prompt": "text", "response": "label"}, 'no column "label"'),
        ("a.csv", "text,category\na,b\n", {"text": "prompt"}, "not a role"),
        ("a.csv", "question,answer,input,output\na,b,c,d\n", {}, "more than one way"),
        ("a.csv", "prompt,response,Response\na,b,c\n", {}, "more than one column named response"),
        ("a.csv", 'prompt,response\na,b\nc,"open\ne,f\n', {}, "starts in row 3"),
        ("a.csv", "prompt,response\n", {}, "no examples"),
        ("a.csv", "", {}, "no examples"),
        ("a.csv", b"PK\x03\x04" + bytes(200), {}, "not a text file"),
        ("a.json", '[\n{"prompt": "a"},\n{"prompt": }\n]', {}, "line 3"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.json", '["a", "b"]', {}, "not a JSON object"),
        ("a.pdf", "x", {}, "not a CSV, JSON or JSONL"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unusable_file_is_refused_with_the_cause(read, name, content, mapping, words):
    with pytest.raises(UserError) as refusal:
        read(name, content, **mapping)
    assert words in str(refusal.value)
