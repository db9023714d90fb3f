"""Files as people save them give the examples of a clean file, or a message that names the cause."""

import gzip
import json

import pytest

from core.data.audit.findings import Dropped
from core.problems import UserError
from tests.core.data.using import entries_of, source_of, words_of
from tests.tiny import write_jsonl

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
        entries = entries_of(tmp_path / name, columns=mapping, default_system=system)
        return [words_of(e.example) if e.example else Dropped(name, e.row.number, str(e.reason), "") for e in entries]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("packed.csv.gz", gzip.compress(CLEAN.encode("utf-16"), mtime=0)),
        ("packed.json.gz", gzip.compress(json.dumps(OBJECTS).encode(), mtime=0)),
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
        ("commas.jsonl", ",\n".join(map(json.dumps, OBJECTS))),
        ("lines.json", OBJECTS),
        ("list.jsonl", json.dumps(OBJECTS)),
        ("pretty.jsonl", "\n".join(json.dumps(row, indent=1) for row in OBJECTS)),
        ("blank.jsonl", "\r\n\r\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig")),
    ],
    ids=lambda value: value if len(value) < 20 and isinstance(value, str) else "",
)
def test_every_way_of_saving_gives_the_same_examples(read, name, content):
    assert read(name, content) == PAIRS


def test_one_accent_late_in_a_large_file_is_read_right(read):
    rows = "prompt,response\n" + "a plain question,a plain answer\n" * 100_000 + "last,café\n"
    assert read("late.csv", rows)[-1] == ("last", "café")


@pytest.mark.parametrize(
    "answer", ["~{<:Ky2;S{#,NpJ)l6HK!#~}", "1 +AGkAaQ- 2", "<meta charset=utf-16>", "<meta charset=koi8-r>é"]
)
def test_text_that_looks_like_another_encoding_stays_as_it_is(read, answer):
    assert read("a.jsonl", json.dumps({"prompt": "a", "response": answer}, ensure_ascii=False)) == [("a", answer)]


def test_a_guessed_encoding_is_shown_and_can_be_overruled(tmp_path):
    (tmp_path / "a.csv").write_bytes("prompt,response\nГде моя посылка?,Доставка\n".encode("cp1251"))
    guessed, named = source_of(tmp_path / "a.csv"), source_of(tmp_path / "a.csv", dataset_encoding="koi8-r")
    assert words_of(next(guessed.entries()).example) == ("Где моя посылка?", "Доставка")
    assert words_of(next(named.entries()).example)[1] == "дНЯРЮБЙЮ"
    assert ([warning.code for warning in guessed.warnings], named.warnings) == (["guessed_encoding"], [])


def test_blank_is_blank_and_none_is_an_answer(read):
    first, second, third = read("a.csv", "instruction,input,output\nSay,,None\nSay,it,\nSay,it,nan\n")
    assert (first, third) == (("Say", "None"), ("Say\nit", "nan"))
    assert second == Dropped("a.csv", 3, "the answer is empty", "")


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
    rows = [{"conversations": [{"from": generator, "value": words} for generator, words in said]}]
    assert read("a.jsonl", rows, system="unused") == [("S", "a\n\nb", "c", "d", "e")]
    rows = [{"query": "c", "response": "d", "history": [["a", "b"]]}]
    assert read("b.jsonl", rows, system="S") == [("S", "a", "b", "c", "d")]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ({"role": "narrator", "content": "x"}, '"narrator"'),
        ({"role": "assistant", "content": "x", "tool_calls": [{}]}, "not a JSON object with a name"),
        ({"role": "assistant", "content": "x", "weight": -1}, "weight"),
        ({"role": "assistant", "content": [{"type": "image"}]}, "an image"),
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
        ("a.csv", "text,category\na,b\n", {"category": "response"}, "not a role"),
        ("a.csv", "question,answer,input,output\na,b,c,d\n", {}, "more than one way"),
        ("a.csv", "prompt,response,Response\na,b,c\n", {}, "more than one column named response"),
        ("a.csv", 'prompt,response\na,b\nc,"open\ne,f\n', {}, "starts in row 3"),
        ("a.csv", "prompt,response\n", {}, "no examples"),
        ("a.csv", "", {}, "no examples"),
        ("a.csv", b"PK\x03\x04" + bytes(200), {}, "not a text file"),
        ("a.json", '[\n{"prompt": "a"},\n{"prompt": }\n]', {}, "line 3"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.json", '["a", "b"]', {}, "not a JSON object"),
        ("a.rtf", "x", {}, "not in a format"),
        ("a.csv", "prompt,response,answer\na,b,c\n", {}, "more than one way"),
        ("a.xlsx", "prompt,response", {}, "not what its extension says"),
        ("a.parquet", "PAR1 cut", {}, "not what its extension says"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], {}, "cut short"),
        ("a.json", '{"may": [{"text": "a"}], "june": [{"text": "b"}]}', {}, "more than one list"),
        ("a.json", '[{"text": "a"}\n{"text": "b"}]', {}, "line 2: a comma"),
        ("a.jsonl", '{"text": "a"}\n{"text": "' + "a" * 5_000_000 + '"}', {}, "row 2 is longer than the limit"),
        ("a.json", '[{"text": "a"}, {"text": "' + "a" * 20_000_000 + '"}]', {}, "row 2 is longer than the limit"),
        ("a.csv", 'text\n"' + "a\n" * 3_000_000, {}, "longer than the limit"),
        ("a.csv", b"text\n" + (b"a" * 999 + b"\n") * 3000 + b"caf\xe9\nna\xc3\xafve\n", {}, "line 3002"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unusable_file_is_refused_with_the_cause(read, name, content, mapping, words):
    with pytest.raises(UserError) as refusal:
        read(name, content, **mapping)
    assert words in str(refusal.value)


def test_a_list_larger_than_the_readers_window_loses_no_row_and_keeps_its_line_numbers(read):
    rows = [{"prompt": str(n), "response": "é" * 3000} for n in range(4000)]
    content = json.dumps(rows, indent=0, ensure_ascii=False)
    assert [prompt for prompt, _ in read("a.json", content)] == [str(n) for n in range(4000)]
    with pytest.raises(UserError, match="line 15999"):
        read("a.json", content.replace('"3999"', "oops"))


def test_text_is_read_by_paragraph_or_by_line_and_markdown_by_section(read):
    assert read("a.txt", "one\ntwo\n\n\nthree\n") == [("one\ntwo",), ("three",)]
    assert read("b.txt", "one\ntwo\n\n") == [("one",), ("two",)]
    first = "# Title\n\n## A\n\n```sh\n# comment\n```"
    assert read("a.md", f"{first}\n\n## B\nwords\n") == [(first,), ("## B\nwords",)]


USER, GOOD, BAD = (
    {"role": role, "content": words} for role, words in (("user", "q"), ("assistant", "a"), ("assistant", "b"))
)


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ({"instruction": "q", "input": "", "output": "a"}, "pair"),
        ({"prompt": "q", "completion": "a"}, "pair"),
        ({"prompt": [USER], "completion": [GOOD]}, "pair"),
        ({"Question": "q", "Answer": "a", "text": "q a", "label": 3}, "pair"),
        ({"input": "q", "output": "a"}, "pair"),
        ({"prompt": "q", "completion": "a", "label": True}, "pair"),
        ({"messages": [USER, GOOD]}, "conversation"),
        ({"messages": json.dumps([USER, GOOD])}, "conversation"),
        ({"prompt": "q", "chosen": "a", "rejected": "b"}, "preference"),
        ({"prompt": "q", "chosen": [USER, GOOD], "rejected": [USER, BAD]}, "preference"),
        ({"conversations": [USER], "chosen": GOOD, "rejected": BAD}, "preference"),
    ],
)
def test_each_shape_is_recognised(read, tmp_path, row, kind):
    assert read("a.jsonl", [row]) == [("q", "a")]
    source = source_of(tmp_path / "a.jsonl")
    next(source.entries())
    assert source.layouts["a.jsonl"].shape.kind == kind


def test_answers_marked_bad_are_left_out_and_an_empty_name_takes_a_role_away(read):
    rows = [{"prompt": "q", "completion": "a", "label": label, "system": "S"} for label in (True, False)]
    good, bad = read("a.jsonl", rows, kto_tag="label")
    assert (good, bad.reason) == (("S", "q", "a"), "the answer is marked as bad")
    assert read("a.jsonl", rows, kto_tag="") == [("S", "q", "a")] * 2


def test_a_structured_answer_is_trained_as_json(read):
    assert read("a.jsonl", [{"prompt": "q", "response": {"é": [1, 2.5, None]}}]) == [("q", '{"é": [1, 2.5, null]}')]


def test_a_row_template_finds_its_marker_in_the_template_and_not_in_the_cells(tmp_path):
    (tmp_path / "a.csv").write_text("Tweet text,label\nsay A: {{label}},A: no\nblank,\n")
    first, second = entries_of(
        tmp_path / "a.csv", data_formatter_template="Q: {{ tweet text }}\nA: {{label}}", response_template="A:"
    )
    assert (words_of(first.example), str(second.reason)) == (
        ("Q: say A: {{label}}\nA:", " A: no"),
        "the answer is empty",
    )


def test_placeholders_are_filled_or_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("prompt,response\nWho?,{{name}} by {{AUTHOR}}\n")
    [half], [whole] = (
        entries_of(tmp_path / "a.csv", model_name=r"\1", **more) for more in ({}, {"model_author": "Us"})
    )
    assert (words_of(half.example)[1], half.flags) == (r"\1 by {{AUTHOR}}", {"placeholders"})
    assert (words_of(whole.example)[1], whole.flags) == (r"\1 by Us", set())


def test_token_ids_are_checked_and_lose_their_padding(read):
    good = {"input_ids": [5, 6, 0], "labels": [-100, 6, -100], "attention_mask": [1, 1, 0]}
    kept, shifted, short = read("a.jsonl", [good, good | {"labels": [6, 0, -100]}, good | {"labels": [6]}])
    assert kept == ([5, 6], [False, True])
    assert "token for token" in shifted.reason and "token for token" in short.reason


def test_tool_calls_in_each_spelling_become_the_same(tmp_path):
    tool, arguments = {"name": "f", "parameters": {}}, {"n": 1.5, "unit": None}
    openai = [
        USER,
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"function": {"name": "f", "arguments": json.dumps(arguments)}}],
        },
    ]
    sharegpt = [
        {"from": "human", "value": "q"},
        {"from": "function_call", "value": json.dumps({"name": "f", "arguments": arguments})},
    ]
    rows = [
        {"messages": openai, "tools": [{"type": "function", "function": tool}]},
        {"messages": sharegpt, "tools": json.dumps([tool])},
    ]
    deep = {"messages": openai, "tools": [tool | {"parameters": json.loads("[" * 70 + "]" * 70)}]}
    first, second, third = entries_of(write_jsonl(tmp_path / "a.jsonl", [*rows, deep]))
    assert first.example == second.example
    assert first.example.messages[1]["tool_calls"][0]["function"]["arguments"] == arguments
    assert str(third.reason) == "it is nested too deeply"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("pandas.json", '{"prompt": {"0": "q", "1": "r"}, "response": {"0": "a", "1": "b"}}', [("q", "a"), ("r", "b")]),
        ("columns.json", '{"prompt": ["q", "r"], "response": ["a", "b"]}', [("q", "a"), ("r", "b")]),
        ("index.json", '{"0": {"prompt": "q", "response": "a"}}', [("q", "a")]),
        ("wrapped.json", '{"meta": {"v": 1}, "pairs": [{"prompt": "q", "response": "a"}]}', [("q", "a")]),
        ("one.json", json.dumps({"messages": [USER, GOOD]}), [("q", "a")]),
        ("bare.tsv", 'prompt\tresponse\nq\t"It starts\n"r" too\t12"\n', [("q", '"It starts'), ('"r" too', '12"')]),
        ("spaced.csv", '"prompt", "response"\n"q", "a, b"\n', [("q", "a, b")]),
        ("cells.csv", 'prompt,response\nq,"[{""role"": ""assistant"", ""content"": ""a""}]"\n', [("q", "a")]),
        ("beside.jsonl", [{"messages": [USER, GOOD, USER], "response": "b"}], [("q", "a", "q", "b")]),
        (
            "overlap.jsonl",
            [{"prompt": [USER, GOOD, USER], "chosen": [USER, BAD], "rejected": []}],
            [("q", "a", "q", "b")],
        ),
        ("transcript.jsonl", [{"chosen": "\n\nHuman: q\n\nAssistant: a", "rejected": ""}], [("q", "a")]),
        ("typed.jsonl", [{"messages": [USER, GOOD | {"content": [{"type": "PER"}]}]}], [("q", '[{"type": "PER"}]')]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_less_usual_layouts(read, name, content, expected):
    assert read(name, content) == expected


def test_lists_in_a_tables_cells_give_the_roles_that_they_give_in_json(read):
    messages = json.dumps([USER, GOOD, USER]).replace('"', '""')
    assert read("a.csv", f'messages,response,videos\n"{messages}",b,[]\n') == [("q", "a", "q", "b")]


def test_a_title_does_not_hide_columns_with_unusual_names(read):
    with pytest.raises(UserError, match="It has: Customer, Agent"):
        read("a.csv", "FAQ export, March\nCustomer;Agent\nq;a\nr;b\n")
