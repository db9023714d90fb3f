"""Other platforms' files give the same examples, and so the same tokens, as OpenAI's form of them."""

import json
import random

import pyarrow as pa
import pytest
from pyarrow import parquet

from core.data.formats.hub import hub_rows
from core.data.platforms.table import converted_rows
from core.problems import UserError
from tests.core.data.platform_rows import (
    ANTHROPIC,
    ASKED,
    BAD,
    BEDROCK,
    GEMINI,
    GOOD,
    LLAMAFACTORY,
    OPENAI,
    OPENAI_PAIR,
    TOOL,
    call,
    gemini,
    text,
    turn,
    value,
)
from tests.core.data.using import entries_of, source_of, words_of
from tests.tiny import write_jsonl


def snake_case(row):
    spelt = json.dumps(row)
    for key in ("system Instruction", "function Declarations", "function Call", "function Response", "inline Data"):
        spelt = spelt.replace(key.replace(" ", ""), key.replace(" ", "_").lower())
    return json.loads(spelt.replace("mimeType", "mime_type"))


@pytest.fixture
def examples(tmp_path):
    """Each row's example, or the reason why it has none."""

    def examples(*rows, **options):
        entries = entries_of(write_jsonl(tmp_path / "a.jsonl", rows), **options)
        return [entry.example or str(entry.reason) for entry in entries]

    return examples


@pytest.fixture
def words(examples):
    return lambda *rows, **options: [e if isinstance(e, str) else words_of(e) for e in examples(*rows, **options)]


@pytest.mark.parametrize(
    ("platform", "row"),
    [
        ("Anthropic", ANTHROPIC),
        ("Amazon Bedrock", BEDROCK),
        ("Gemini", GEMINI),
        ("Gemini", snake_case(GEMINI)),
        ("LLaMA-Factory v1", LLAMAFACTORY),
    ],
)
def test_a_conversation_is_the_same_in_each_form(examples, tmp_path, platform, row):
    [expected] = examples(OPENAI)
    assert words_of(expected) == ("Count.", "<image>Figs?", "Wait.", '{"n": 7}', "Seven.")
    source = source_of(write_jsonl(tmp_path / "b.jsonl", [row]))
    [entry] = source.entries()
    assert repr(entry.example) == repr(expected)  # The order of a tool's keys decides its tokens.
    assert source.layouts["b.jsonl"].platform == platform

    parquet.write_table(pa.Table.from_pylist([row]), tmp_path / "b.parquet")
    assert [entry.example for entry in entries_of(tmp_path / "b.parquet")] == [expected]
    assert examples(*parquet.read_table(tmp_path / "b.parquet").to_pylist()) == [expected]


def test_results_keep_their_calls_and_come_before_the_users_text(examples):
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": name, "content": name.upper()} for name in "ba"]
    turns = [ASKED, turn("assistant", uses), turn("user", [*results, text("So?")]), turn("assistant", "None.")]
    [example] = examples({"messages": turns})
    assert example.messages[1]["tool_calls"] == [call("a", {}, id="a"), call("b", {}, id="b")]
    tools = [turn("tool", "B", tool_call_id="b"), turn("tool", "A", tool_call_id="a")]
    assert example.messages[2:5] == [*tools, turn("user", "So?")]


def test_refusals_weights_and_the_older_functions(examples):
    refused = [
        {"messages": [ASKED, turn("assistant", None, refusal="No.")], "tools": [TOOL]},
        {"messages": [ASKED, turn("assistant", [{"type": "refusal", "refusal": "No."}])], "functions": [TOOL]},
    ]
    first, second = examples(*refused)
    assert first == second and words_of(first) == ("Figs?", "No.") and first.tools[0]["function"] == TOOL
    [unweighted] = examples({"messages": [ASKED, turn("assistant", [value("text", "No.")], loss_weight=0)]})
    assert unweighted.messages[1] == turn("assistant", "No.", weight=0)


CANDIDATES = [
    {"content": [{"text": "Dunno."}], "preferenceLabel": "non-preferred"},
    {"content": [{"text": "Seven."}], "preferenceLabel": "preferred"},
]
COMPLETIONS = [
    {"score": 1, "completion": gemini("model", {"text": "Seven."})},
    {"score": 0, "completion": gemini("model", {"text": "Dunno."})},
]


@pytest.mark.parametrize(
    "row",
    [
        OPENAI_PAIR,
        {"messages": [turn("user", [{"text": "Figs?"}]), {"role": "assistant", "candidates": CANDIDATES}]},
        {"contents": [gemini("user", {"text": "Figs?"})], "completions": COMPLETIONS},
        {"chosen_messages": [ASKED, turn("assistant", [value("text", "Seven.")])], "rejected_messages": [ASKED, BAD]},
    ],
)
def test_preference_pairs(examples, row):
    [pair] = examples(row, stage="dpo")
    assert (pair.messages, pair.rejected) == ([ASKED, GOOD], BAD)


def test_a_mapping_may_name_the_files_own_columns(words):
    assert words(GEMINI | {"contents": [ASKED, gemini("model", {"text": "7"})]}, columns={"messages": "contents"}) == [
        ("Count.", "Figs?", "7")
    ]
    swapped = {"chosen": "non_preferred_output", "rejected": "preferred_output"}
    assert words(OPENAI_PAIR, columns=swapped) == [("Figs?", "Dunno.")]


@pytest.mark.parametrize("role", ["system", "user", "assistant", "tool"])
@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ([text("See:"), {"type": "hologram", "angle": 3}], "hologram"),
        ([{"type": "hologram", "data": "AAAA"}], "hologram"),
        ([{"type": "server_tool_use", "id": "1", "name": "search", "input": {}}], "server_tool_use"),
        ([{"type": "input_audio", "input_audio": {"data": "AAAA"}}], "input_audio"),
        ([{"document": {"format": "pdf"}}], "document"),
        ([{"text": "Run:"}, {"executableCode": {"code": "1"}}], "executableCode"),
        ([{"inlineData": {"mimeType": "audio/wav", "data": "AAAA"}}], "audio/wav"),
    ],
)
def test_an_unknown_part_drops_its_row(examples, role, parts, named):
    turns = [turn("system", "S"), ASKED, GOOD, turn("tool", "7"), GOOD]
    [reason] = examples({"messages": [each | {"content": parts} if each["role"] == role else each for each in turns]})
    assert f'the type "{named}"' in reason


@pytest.mark.parametrize(
    "answer",
    [
        [{"type": "person", "text": "Ada"}],
        [{"type": "date", "value": "May"}],
        [{"type": "text", "name": "email"}, {"type": "checkbox", "name": "agree"}],
        [{"text": "Ada", "label": "PER"}],
        [{"document": "a.pdf"}],
        {"name": "Ada", "age": None},
        [],
    ],
)
def test_a_structured_answer_stays_json(words, answer):
    expected = [("Figs?", json.dumps(answer))]
    assert words({"prompt": "Figs?", "response": answer}) == expected
    assert words({"messages": [ASKED, turn("assistant", answer)]}) == expected


def tool_row(name, arguments, properties, required):
    schema = {"type": "object", "properties": properties, "required": required}
    answer = turn("assistant", "", tool_calls=[call(name, arguments)])
    return {"messages": [ASKED, answer], "tools": [{"function": {"name": name, "parameters": schema}}]}


WORD = {"type": "string"}
TOOL_ROWS = [
    tool_row("count", {"fruit": "fig"}, {"fruit": WORD, "shelf": WORD | {"default": None}}, ["fruit"]),
    tool_row("count", {"fruit": "fig", "shelf": "top"}, {"fruit": WORD, "shelf": WORD | {"default": None}}, ["fruit"]),
    tool_row("send", {"to": {"town": "Ayr"}, "note": None}, {"to": WORD, "note": WORD | {"nullable": True}}, ["to"]),
    tool_row("send", {"to": {"port": "Hull"}}, {"to": WORD | {"description": "Where"}}, ["to"]),
]


def test_arrows_padding_goes_and_meant_nulls_stay(examples, tmp_path):
    expected = examples(*TOOL_ROWS)
    assert expected[2].messages[1]["tool_calls"][0]["function"]["arguments"]["note"] is None
    assert expected[0].tools[0]["function"]["parameters"]["properties"]["shelf"] == WORD | {"default": None}
    table = pa.Table.from_pylist(TOOL_ROWS)
    parquet.write_table(table, tmp_path / "a.parquet")
    assert [entry.example for entry in entries_of(tmp_path / "a.parquet")] == expected
    assert examples(*table.to_pylist()) == expected


def test_parquet_keeps_an_answers_null_and_lends_no_default(tmp_path):
    rows = [{"prompt": "q", "response": {"name": "Ada", "age": age}} for age in (36, None)]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert words_of(entries_of(tmp_path / "a.parquet")[1].example)[1] == '{"name": "Ada", "age": null}'
    rows = [tool_row("f", {"unit": "m"}, {"unit": unit}, []) for unit in (WORD | {"default": "m"}, WORD)]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "b.parquet")
    [tool] = entries_of(tmp_path / "b.parquet")[1].example.tools
    assert tool["function"]["parameters"]["properties"] == {"unit": WORD}


def test_the_hubs_json_feature_is_decoded():
    import datasets

    features = datasets.Features(messages=datasets.List({"role": datasets.Value("string"), "content": datasets.Json()}))
    messages = [ASKED, turn("assistant", [text("Seven.")])]
    [row] = converted_rows(hub_rows(datasets.Dataset.from_list([{"messages": messages}], features)), (), True)
    assert row.cells == {"messages": messages}


def node(role, *parts, content=None, **more):
    return {"author": {"role": role}, "content": content or {"content_type": "text", "parts": list(parts)}, **more}


def chat(*messages):
    nodes = {"0": {"parent": None, "message": None}}
    nodes |= {str(at): {"parent": str(at - 1), "message": message} for at, message in enumerate(messages, 1)}
    nodes["regenerated"] = {"parent": str(len(messages) - 1), "message": node("assistant", "Wrong.")}
    return {"title": "Figs", "current_node": str(len(messages)), "mapping": dict(reversed(nodes.items()))}


def test_chatgpt_gives_the_conversation_that_was_on_screen(words):
    hidden = {"metadata": {"is_visually_hidden_from_conversation": True}}
    custom = {"content_type": "user_editable_context", "user_instructions": "A preamble:\n```Be brief.```"}
    whole = chat(
        node("system", "", **hidden),
        node("user", content=custom, **hidden),
        node("user", "Figs?"),
        node("assistant", content={"content_type": "thoughts", "thoughts": [{"content": "Hm."}]}),
        node("assistant", content={"content_type": "code", "text": "search('figs')"}, recipient="web"),
        node("tool", "Seven figs"),
        node("assistant", "Unseen.", **hidden),
        node("assistant", ""),
        node("assistant", 'Seven, in \ue200entity\ue202["city","Ayr"]\ue201. \ue200cite\ue202turn0search1\ue201'),
    )
    picture = {"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer"}, "Figs?"]}
    looping = {"current_node": "a", "mapping": {"a": {"parent": "a", "message": node("user", "Figs?")}}}
    first, second, third = words(whole, chat(node("user", content=picture), node("assistant", "No.")), looping)
    assert first == ("Be brief.", "Figs?", "Seven, in Ayr.")
    assert "image_asset_pointer" in second and "current_node" in third


def test_an_answer_that_chatgpt_did_not_finish_has_no_weight(examples):
    stopped = node("assistant", "Sev", metadata={"finish_details": {"type": "interrupted"}})
    [example] = examples(chat(node("user", "Figs?"), stopped, node("user", "Again."), node("assistant", "Seven.")))
    assert [message.get("weight", 1) for message in example.messages] == [1, 0, 1, 1]


def annotation(flags=(), **controls):
    result = [{"from_name": name, "to_name": "t", "value": answer} for name, answer in controls.items()]
    return {"result": result, **dict.fromkeys(flags, True)}


def choice(name, *flags):
    return annotation(flags, mood={"choices": [name]})


def task(*annotations, **data):
    return {"id": 1, "data": data or {"text": "Hi"}, "annotations": annotations, "predictions": [choice("guess")]}


def test_label_studio_takes_what_the_annotations_agree_on(words):
    glad = ("Hi", "glad")
    missing = "the task has no annotation, or was skipped"
    *agreed, tied = words(
        task(),
        task(choice("sad", "was_cancelled")),
        task(choice("sad", "was_cancelled"), choice("glad")),
        task(choice("sad"), choice("glad"), choice("glad")),
        task(choice("sad"), choice("sad"), choice("glad", "ground_truth")),
        task(choice("sad"), choice("glad")),
    )
    assert agreed == [missing, missing, glad, glad, glad] and "disagree" in tied


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"text": ["One.", "Two."]}, "One.\nTwo."),
        ({"choices": ["b", "a"]}, "a, b"),
        ({"taxonomy": [["Fruit", "Fig"]]}, "Fruit > Fig"),
        ({"rating": 4}, "4"),
        ({"start": 0, "end": 2, "text": "Hi", "labels": ["X"]}, '[{"text": "Hi", "label": "X"}]'),
    ],
)
def test_label_studios_controls(words, answer, expected):
    assert words(task(annotation(control=answer))) == [("Hi", expected)]


def test_label_studios_several_controls_are_one_answer_and_several_fields_a_question(words):
    both = task(annotation(mood={"choices": ["glad"]}, why={"text": ["Figs."]}))
    assert [answer for _, answer in words(task(choice("sad")), both)] == [
        '{"mood": "sad", "why": null}',
        '{"mood": "glad", "why": "Figs."}',
    ]
    rated = task(choice("wrong"), prompt="Figs?", response="Dunno.")
    for unclear in (rated, task(choice("fig"), image="/data/upload/1/a.png")):
        with pytest.raises(UserError, match=r"annotation\.mood"):
            words(unclear)
    assert words(rated, columns={"prompt": "data.response", "response": "annotation.mood"}) == [("Dunno.", "wrong")]


def test_label_studios_flat_export(words):
    def flat(number, **controls):
        trailer = dict.fromkeys(("annotator", "annotation_id", "created_at", "updated_at", "lead_time"))
        return {"text": f"Hi {number}", "id": number, **controls, **trailer} | {"annotation_id": len(controls) or None}

    rows = [flat(1, mood="glad"), flat(1, mood="glad"), flat(2, mood="glad"), flat(2, mood="sad"), flat(3)]
    for columns in ({}, {"prompt": "text", "response": "mood"}):
        first, second, third = words(*rows, columns=columns)
        assert first == ("Hi 1", "glad") and "disagree" in second and "no annotation" in third
    for unclear in ({"id": 1, "title": "T"} | flat(1, mood="glad"), flat(1, source="web", mood="glad")):
        with pytest.raises(UserError, match=r"annotation\.mood"):
            words(unclear)


@pytest.mark.parametrize(
    "row",
    [ANTHROPIC, BEDROCK, GEMINI, LLAMAFACTORY, OPENAI_PAIR, TOOL_ROWS[0], chat(node("user", "q")), task(choice("a"))],
)
def test_a_damaged_row_is_read_or_dropped_and_never_crashes(examples, row):
    rng = random.Random(0)

    def damaged(part):
        if not isinstance(part, dict | list) or not part or rng.random() < 0.25:
            return rng.choice([None, 3, "x", [], {}, [None], [[]], [{}], {"type": []}, [{"type": {}}]])
        key = rng.choice([*part] if isinstance(part, dict) else range(len(part)))
        part[key] = damaged(part[key])
        return part

    rows = [damaged(json.loads(json.dumps(row))) for _ in range(300)]
    rows = [each for each in rows if isinstance(each, dict)]
    columns = {"prompt": "text", "response": "mood"} if "annotations" in row else {}
    assert len(examples(row, *rows, columns=columns)) == 1 + len(rows)


def test_parts_in_a_column(words):
    parts = {"system": json.dumps(BEDROCK["system"]), "prompt": [text("Figs"), text("?")], "response": [text("7")]}
    assert words(parts) == [("Count.", "Figs?", "7")]
    assert words(parts | {"system": '{"tone": "dry"}'})[0][0] == '{"tone": "dry"}'
    for column in ("system", "prompt", "context", "response"):
        [reason] = words(parts | {column: [text("See:"), {"type": "hologram"}]})
        assert '"hologram"' in reason


def test_a_mapping_may_reach_into_the_files_own_columns(words):
    columns = {"prompt": "data.text", "response": "predictions.0.result.0.value.choices.0"}
    assert words(task(choice("glad")), task(), columns=columns) == [("Hi", "guess")] * 2
    columns = {"prompt": "input.messages", "response": "non_preferred_output.0.content"}
    assert words(OPENAI_PAIR, columns=columns) == [("Figs?", "Dunno.")]


def test_of_chatgpts_whole_export_only_the_conversations_are_data(tmp_path):
    (tmp_path / "chat.html").write_text("<html>")
    (tmp_path / "user.json").write_text('{"id": "u", "email": "ada@example.org"}')
    for name in ("conversations-000.json", "conversations-001.json"):
        (tmp_path / name).write_text(json.dumps([chat(node("user", "Figs?"), node("assistant", "Seven."))]))
    assert [words_of(entry.example) for entry in entries_of(tmp_path)] == [("Figs?", "Seven.")] * 2
