"""Reasoning and tool calls in a family's own form, from the data to `serve`, Evaluate and the export."""

import json

import pytest
from starlette.testclient import TestClient
from transformers import AutoTokenizer

from core.check.report import check_report
from core.data.examples import Conversation
from core.evaluate.predictions import Predictions
from core.inference.loading import ModelLoader, load_generators
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from core.runs.workspace import Workspace
from core.scheduler.start import start_training
from core.serve.api import create_api
from tests.core.data.templates import answer, call, user
from tests.core.data.using import options_for
from tests.driving import (
    ANYWHERE,
    evaluate_here,
    export_here,
    finished,
    launching_here,
    train_here,
    warning_codes,
    work,
)
from tests.reasoner import CALLING, GREETING, ROWS, TOOLS, model_with, train_reasoner
from tests.tiny import write_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["gemma4_v10", "qwen3_5_nothink", "gptoss"])
def reasoner(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reasoner")
    return train_reasoner(Workspace(folder / "workspace"), request.param, folder)


@pytest.fixture(scope="module")
def ask(reasoner):
    client = TestClient(create_api(load_generators(ModelRef.of_run(reasoner, None), with_base=True), None))
    return lambda messages, **more: client.post(
        "/v1/chat/completions", json={"model": "tuned", "messages": messages, "max_tokens": 150} | more
    )


def test_serve_separates_the_reasoning_and_returns_the_call(ask):
    [choice] = ask(CALLING[:1], tools=TOOLS).json()["choices"]
    message = choice["message"]
    assert (message["reasoning_content"], message["content"], choice["finish_reason"]) == (
        "Must look.",
        "",
        "tool_calls",
    )
    assert [one["function"] for one in message["tool_calls"]] == [{"name": "look", "arguments": '{"n": 7}'}]
    [choice] = ask([CALLING[0], message, CALLING[2]], tools=TOOLS).json()["choices"]
    assert choice["message"] == {"role": "assistant", "content": "It is red.", "reasoning_content": "Seen."}


def test_a_stream_gives_the_reasoning_in_pieces_and_then_the_content(ask):
    events = [line.removeprefix("data: ") for line in ask(GREETING[:1], stream=True).text.split("\n\n")[1:-3]]
    pieces = [piece for event in events for piece in json.loads(event)["choices"][0]["delta"].items()]
    fields = [field for field, _ in pieces]
    assert fields == sorted(fields, reverse=True) and fields.count("reasoning_content") > 1
    assert "".join(text for _, text in pieces) == "Be kind.Hello."


def test_a_forced_call_begins_in_the_templates_form_and_is_never_returned_as_text(ask):
    other = {"type": "function", "function": TOOLS[0]["function"] | {"name": "weigh"}}
    named = {"type": "function", "function": {"name": "weigh"}}
    for choice, names in (("required", ("look", "weigh")), (named, ("weigh",))):
        reply = ask(GREETING[:1], tools=[*TOOLS, other], tool_choice=choice, model="base", max_tokens=70).json()
        [choice] = reply["choices"]
        assert any(name in json.dumps(choice["message"]) for name in names)
        assert choice["finish_reason"] == "length" or choice["message"]["tool_calls"]
    reply = ask(CALLING[:3], tools=TOOLS, tool_choice="required").json()
    assert (
        "malformed" in reply["error"]["message"] if "error" in reply else reply["choices"][0]["message"]["tool_calls"]
    )


def test_the_answer_is_held_after_free_reasoning_and_only_its_tokens_have_logprobs(ask):
    held = {"type": "json_schema", "json_schema": {"name": "x", "schema": {"enum": [1, 2]}}}
    [choice] = ask(GREETING[:1], response_format=held, logprobs=True).json()["choices"]
    message = choice["message"]
    assert message["reasoning_content"] == "Be kind." and message["content"] in ("1", "2")
    assert "".join(one["token"] for one in choice["logprobs"]["content"]).strip() == message["content"]


def test_evaluate_gets_answers_and_references_in_one_form(reasoner, workspace, tmp_path):
    """The rows are the trained ones with other reasoning, since the model has learnt nothing else."""
    other = {"reasoning_content": "Other words."}
    rows = [
        {"messages": [chat[0], chat[1] | other], "tools": tools} for chat, tools in ((CALLING, TOOLS), (GREETING, None))
    ]
    file = write_jsonl(tmp_path / "rows.jsonl", rows)
    job = evaluate_here(workspace, reasoner, eval_dataset=[str(file)], max_new_tokens=120)
    finished(job)
    written = '<tool_call>\n{"name": "look", "arguments": {"n": 7}}\n</tool_call>'
    for row, thought, text in zip(
        Predictions(job).read(), ("Must look.", "Be kind."), (written, "Hello."), strict=True
    ):
        assert row["tuned_answer"] == f"<think>\n{thought}\n</think>\n\n{text}" and row["tuned_ended"]
        assert row["reference"] == f"<think>\nOther words.\n</think>\n\n{text}"


def test_the_export_prompts_in_the_runs_mode(reasoner, tmp_path):
    export_here(reasoner, tmp_path / "out")
    ours = ModelLoader(ModelRef.of_run(reasoner, None)).encoder().prompt_ids(Conversation(GREETING[:1]))
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "out")
    assert tokenizer.apply_chat_template(GREETING[:1], add_generation_prompt=True)["input_ids"] == ours


PLAIN = {"messages": [user("Hi"), answer("Hello.")]}
PARALLEL = {"messages": [user("Both?"), answer("", None, call("look", n=1), call("look", n=2))], "tools": TOOLS}


@pytest.mark.parametrize(
    ("template", "rows", "values", "chosen", "warning"),
    [
        ("qwen3", [PLAIN], {}, {"enable_thinking": False}, None),
        ("qwen3_5_nothink", [PLAIN, ROWS[1]], {}, {"enable_thinking": True}, None),
        ("qwen3", [ROWS[1]], {"enable_thinking": False}, {"enable_thinking": False}, "reasoning_dropped"),
        ("qwen3", [PLAIN], {"loss_scale": "ignore_empty_think"}, {"enable_thinking": "auto"}, None),
        ("llama3_2", [PARALLEL, PLAIN], {}, {"tools_prompt": "hermes"}, "parallel_calls_as_text"),
        ("qwen2_5", [PARALLEL], {}, {"tools_prompt": "native", "enable_thinking": "auto"}, None),
    ],
)
def test_the_rows_decide_how_the_whole_run_prompts(workspace, tmp_path, template, rows, values, chosen, warning):
    file = write_jsonl(tmp_path / "rows.jsonl", rows)
    values = values | {"model_name_or_path": str(model_with(template, tmp_path)), "max_steps": 1}
    run = train_here(workspace, values | {"dataset": str(file)})
    assert stored_options(run).model_dump(include={*chosen}) == chosen
    report = check_report(options_for(file, **values), [], lambda *_: None, workspace)
    findings = {finding["code"] for finding in report["findings"]}
    for codes in (findings, {*warning_codes(run)}):
        assert codes & {"reasoning_dropped", "parallel_calls_as_text", "tools_rewritten"} == {warning} - {None}

    encoder = ModelLoader(ModelRef.of_run(run, None)).encoder()
    prompts = [encoder.prompt_ids(Conversation(row["messages"][:1], row.get("tools"))) for row in rows]
    trained = [probe["input_ids"] for probe in json.loads(run.probes.read_text())]
    assert all(any(ids[: len(prompt)] == prompt for ids in trained) for prompt in prompts)

    stock = AutoTokenizer.from_pretrained(run.path)  # as a server loads the run's folder, or `save_model_dir`
    plain = stock.apply_chat_template(PLAIN["messages"][:1], add_generation_prompt=True)["input_ids"]
    assert template == "llama3_2" or plain == encoder.prompt_ids(Conversation(PLAIN["messages"][:1]))


def test_a_sweep_of_the_first_release_ranks_no_trial_that_prompts_otherwise(workspace, tmp_path):
    rows = [{"messages": [user(f"Hi {number}"), answer("Hello.")]} for number in range(8)]
    values = {
        "model_name_or_path": str(model_with("qwen3", tmp_path)),
        "dataset": str(write_jsonl(tmp_path / "rows.jsonl", rows)),
        "max_steps": 1,
        "val_size": 2,
    }
    first = train_here(workspace, values | {"enable_thinking": True})
    first.update(sweep={"id": "s", "trial": 1}, encoded=first.read_record().encoded | {"by_prompt": False})
    with launching_here():
        second = start_training(workspace, values, ANYWHERE)
        second.update(sweep={"id": "s", "trial": 2})
        finished(work(second))
    assert second.probes.read_text() == first.probes.read_text()


def test_a_stream_warns_of_reasoning_that_comes_after_the_audited_rows(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("core.data.cache.STREAM_AUDIT_ROWS", 2)
    values = {
        "model_name_or_path": str(model_with("qwen3", tmp_path)),
        "dataset": str(write_jsonl(tmp_path / "rows.jsonl", [PLAIN, PLAIN, ROWS[1]])),
    }
    run = train_here(workspace, values | {"streaming": True, "max_steps": 1, "val_size": 0})
    [warning] = [warning for warning in run.read_record().warnings if warning["code"] == "reasoning_dropped"]
    assert warning["values"]["count"] == "1" and "3" in warning["values"]["where"]
