"""The server, through the official client; the terminal's chat; and the dashboard's chat process."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import openai
import psutil
import pytest
from peft import AutoPeftModelForCausalLM

from core.endpoints import Endpoint
from core.inference.endpoint.listing import chat_models_at
from core.inference.loading import load_generators
from core.inference.local_generator import LocalGenerator
from core.runs.model_ref import ModelRef
from core.serve.api import create_api
from core.serve.chat_process import ChatProcess
from tests.core.serve.serving import ASK, client_of
from tests.core.synthesize.synthesizing import error_code, made_rows, synthesize
from tests.driving import TUNEBOARD, command, finished, train_here, until
from tests.tiny import COLOURS, THINGS, greedy, write_jsonl


@pytest.fixture(scope="module")
def client(taught):
    with client_of(create_api(load_generators(ModelRef.of_run(taught, None), with_base=True), "secret")) as client:
        yield client


def first_choice(client, model, messages=ASK, **settings):
    return client.chat.completions.create(model=model, messages=messages, **{"max_tokens": 32} | settings).choices[0]


def test_each_of_a_pair_answers_as_it_would_alone_even_at_the_same_time(client, taught, model):
    talk = [{"role": "system", "content": "Be brief."}, *ASK, {"role": "assistant", "content": "blue"}, *ASK]
    tuned = AutoPeftModelForCausalLM.from_pretrained(taught.path)
    expected = [greedy(model, talk)[0], greedy(taught.path, talk, model=tuned)[0]]
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(
            lambda name: first_choice(client, name, talk).message.content.strip(), ["base", "tuned"] * 4
        )
    assert [answer.replace("\ufffd", "") for answer in answers] == [one.replace("\ufffd", "") for one in expected] * 4


def test_a_stream_adds_up_to_the_whole_answer_with_its_usage(client, model):
    whole = client.chat.completions.create(model="base", messages=ASK, max_completion_tokens=20)
    chunks = list(
        client.chat.completions.create(
            model="base", messages=ASK, max_tokens=20, stream=True, stream_options={"include_usage": True}
        )
    )
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == whole.choices[0].message.content
    assert len(chunks) > 8 and chunks[-2].choices[0].finish_reason == whole.choices[0].finish_reason == "length"
    assert chunks[-1].usage == whole.usage
    assert (whole.usage.prompt_tokens, whole.usage.completion_tokens) == (len(greedy(model, ASK)[1]), 20)


def test_an_answer_ends_by_itself_or_before_a_stop_text_and_a_seed_repeats_it(client):
    parts = [{"role": "user", "content": [{"type": "text", "text": ASK[0]["content"]}]}]
    assert (first_choice(client, "tuned", parts).message.content, first_choice(client, "tuned").finish_reason) == (
        "blue",
        "stop",
    )
    whole = first_choice(client, "base").message.content
    cut = first_choice(client, "base", stop=["never", whole[9:14]])
    assert (cut.message.content, cut.finish_reason) == (whole[: whole.index(whole[9:14])], "stop")
    first, again, other = (first_choice(client, "base", temperature=1, seed=seed).message.content for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("stream", [False, True])
def test_a_call_in_the_trained_form_comes_back_as_a_tool_call(client, monkeypatch, stream):
    prompts = []

    def add(generator, rows, add=LocalGenerator.add):
        [row] = rows
        prompts.append(generator.encoder.decode(row.prompt.input_ids))
        call = '<tool_call>\n{"name": "look", "arguments": {"box": 7}}\n</tool_call>'
        for token in (*generator.encoder.tokenizer.encode(call), 2):
            row.add(token)
        add(generator, rows)

    monkeypatch.setattr(LocalGenerator, "add", add)
    tools = [{"type": "function", "function": {"name": "look", "description": "Opens a box"}}]
    reply = client.chat.completions.create(model="tuned", messages=ASK, tools=tools, stream=stream)
    chunks = list(reply) if stream else [reply]
    [call] = (chunks[1].choices[0].delta if stream else reply.choices[0].message).tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("look", {"box": 7})
    assert chunks[-1].choices[0].finish_reason == "tool_calls" and "Opens a box" in prompts[0]


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"model": "gpt"}, openai.NotFoundError, "base, tuned"),
        ({"n": 129}, openai.BadRequestError, "n: "),
        ({"frequency_penalty": 0.5}, openai.BadRequestError, "frequency_penalty"),
        ({"temperature": -1}, openai.BadRequestError, "temperature"),
        ({"tool_choice": "required"}, openai.BadRequestError, "not in tools"),
        ({"messages": []}, openai.BadRequestError, "the prompt is empty"),
        ({"messages": [{"role": "user", "content": "x " * 600}]}, openai.BadRequestError, "context length is 512"),
    ],
)
def test_what_cannot_be_honoured_is_refused_in_openais_form(client, settings, error, words):
    with pytest.raises(error, match=words):
        client.chat.completions.create(**{"model": "base", "messages": ASK} | settings)


def test_every_route_needs_the_key(client):
    stranger = client.with_options(api_key="wrong")
    for call in (stranger.models.list, lambda: first_choice(stranger, "base")):
        with pytest.raises(openai.AuthenticationError):
            call()


def test_it_is_a_teacher_at_an_endpoint(client, workspace, tmp_path, monkeypatch):
    endpoint = Endpoint.parse(str(client.base_url))
    prompts = [*(row["prompt"] for row in THINGS[:3]), "x " * 600]
    file = write_jsonl(tmp_path / "prompts.jsonl", [{"prompt": prompt} for prompt in prompts])

    def taught_by(model, **values):
        return synthesize(workspace, None, file, teacher_model=model, teacher_url=endpoint.url, **values)

    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert error_code(taught_by("tuned")) == "endpoint_key_missing"
    monkeypatch.setenv(endpoint.key_variable, "secret")
    assert chat_models_at(endpoint) == ["base", "tuned"]
    assert error_code(taught_by("gpt")) == "endpoint_model_unknown"

    job = taught_by("tuned", labels=[*COLOURS], max_new_tokens=250)  # Only its constraint makes this model write JSON.
    assert [(row["prompt"], row["response"] in COLOURS) for row in made_rows(job)] == [
        (one, True) for one in prompts[:3]
    ]
    assert (finished(job)["dropped"], finished(job)["tokens"]["is_estimate"]) == ({"too_long": 1}, False)


@pytest.mark.slow
def test_the_commands_serve_and_chat_with_the_system_prompt_of_the_training(workspace, config, run):
    assert "anyone who can reach" in command("serve", "taught", "--host", "0.0.0.0").stderr
    with subprocess.Popen([TUNEBOARD, "serve", "taught", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            client = openai.OpenAI(base_url=url, api_key="none")
            assert ([one.id for one in client.models.list()], first_choice(client, "taught").message.content) == (
                ["taught"],
                "blue",
            )
            assert httpx2.get(f"{url}/models", headers={"host": "elsewhere.example"}).status_code == 400
            key = Path(server.stdout.readline().split()[-1]).read_text()
            for given, status in (("none", 401), (key, 200)):
                headers = {"via": "1.1 proxy", "authorization": f"Bearer {given}"}
                assert httpx2.get(f"{url}/models", headers=headers).status_code == status
        finally:
            server.terminate()
    other = train_here(workspace, config | {"max_steps": 15, "learning_rate": 2e-2, "default_system": "Be brief."})
    tuned, talk = (
        AutoPeftModelForCausalLM.from_pretrained(other.path),
        [{"role": "system", "content": "Be brief."}, *ASK],
    )
    first = greedy(other.path, talk, 9, tuned)[0]
    second = greedy(other.path, [*talk, {"role": "assistant", "content": first}, *ASK], 9, tuned)[0]
    typed = "{0}\n{0}\n/clear\n\n{0}\n".format(ASK[0]["content"])
    printed = command("chat", other.path, "max_new_tokens=9", input=typed).stdout
    assert [line.strip() for line in printed.splitlines()] == [first, second, first]


@pytest.mark.slow
def test_the_chat_process_goes_when_it_is_idle_and_says_why_it_could_not_load(run, monkeypatch):
    monkeypatch.setenv("TUNEBOARD_CHAT_IDLE_SECONDS", "2")
    host = ChatProcess()
    host.load(ModelRef.of_run(run, None), "a")
    process = host.loaded.process
    assert until(lambda: host.loaded.models) == ["base", "tuned"]
    assert (until(lambda: host.unload_reason)["code"], host.loaded, psutil.pid_exists(process.pid)) == (
        "chat_idle",
        None,
        False,
    )
    host.load(ModelRef.of_run(run, 75), "b")
    (run.path / "checkpoint-75" / "adapter_model.safetensors").write_text("")
    assert until(lambda: host.unload_reason)["code"] == "no_such_checkpoint"
