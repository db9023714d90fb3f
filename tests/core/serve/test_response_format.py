"""`response_format`, `logprobs` and forced calls, through the official client."""

import json
from functools import partial
from typing import Literal

import openai
import pytest
import torch
from fastapi.testclient import TestClient
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic import BaseModel
from transformers import AutoModelForCausalLM

from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef
from core.serve.api import create_api
from tests.core.serve.serving import ASK
from tests.tiny import COLOURS, greedy


class Lid(BaseModel):
    is_open: bool


class Box(BaseModel):
    colour: Literal["red", "blue"]
    lid: Lid | None


def client_of(app):
    return openai.OpenAI(base_url="http://testserver/v1", api_key="none", http_client=TestClient(app), max_retries=0)


@pytest.fixture(scope="module")
def chat(generators, taught):
    return client_of(
        create_api(generators, None, partial(answer_format_of, ModelRef.of_run(taught, None)))
    ).chat.completions


def test_parse_gives_a_pydantic_model_whole_and_streamed(chat):
    request = {"model": "base", "messages": ASK, "response_format": Box, "max_tokens": 400}
    parsed = chat.parse(**request).choices[0].message.parsed
    with chat.stream(**request) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == parsed
    assert isinstance(parsed, Box)


def test_an_object_that_is_cut_off_is_valid_and_says_that_it_was_cut_off(chat):
    [choice] = chat.create(model="base", messages=ASK, response_format={"type": "json_object"}, max_tokens=6).choices
    assert (type(json.loads(choice.message.content)), choice.finish_reason) == (dict, "length")


def test_a_run_can_be_asked_for_its_own_format(chat, generators):
    request = {"model": "base", "messages": ASK, "response_format": {"type": "answer_format"}}
    assert chat.create(**request).choices[0].message.content in COLOURS
    with pytest.raises(openai.BadRequestError, match="no answer format"):
        client_of(create_api(generators, None)).chat.completions.create(**request)


def test_logprobs_are_the_stock_models_in_openais_shape_and_a_stream_adds_up_to_them(chat, model):
    request = {"model": "base", "messages": ASK, "max_tokens": 9, "logprobs": True, "top_logprobs": 3}
    [choice] = ChatCompletion.model_validate(chat.with_raw_response.create(**request).http_response.json()).choices
    tokens = choice.logprobs.content
    written = bytes(byte for token in tokens for byte in token.bytes)
    assert written.decode(errors="replace").strip() == choice.message.content.strip()
    logits = AutoModelForCausalLM.from_pretrained(model)(torch.tensor([greedy(model, ASK, 1)[1]])).logits[0, -1]
    expected = logits.log_softmax(-1).topk(3).values.tolist()
    assert [one.logprob for one in tokens[0].top_logprobs] == pytest.approx(expected, abs=1e-4)
    assert all((one.bytes, one.logprob) == (one.top_logprobs[0].bytes, one.top_logprobs[0].logprob) for one in tokens)
    chunks = [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in chat.create(**request, stream=True)]
    streamed = [chunk.choices[0].logprobs.content for chunk in chunks if chunk.choices[0].logprobs]
    assert len(streamed) > 3 and [token for part in streamed for token in part] == tokens


def test_logprobs_leave_out_the_end_token_and_are_null_unless_asked_for(chat):
    tokens = chat.create(model="tuned", messages=ASK, logprobs=True).choices[0].logprobs.content
    assert "".join(token.token for token in tokens) == "blue" and tokens[0].top_logprobs == []
    assert chat.create(model="tuned", messages=ASK).choices[0].logprobs is None


def test_a_model_that_never_saw_a_call_is_held_to_a_whole_one(chat):
    tool = {"type": "function", "function": {"name": "box", "parameters": Lid.model_json_schema()}}
    request = {"model": "base", "messages": ASK, "tools": [tool], "tool_choice": "required"}
    message = chat.create(**request, parallel_tool_calls=False, max_tokens=150).choices[0].message
    [call] = message.tool_calls
    assert call.function.name == "box" and Lid.model_validate_json(call.function.arguments)
    [cut] = chat.create(**request, max_tokens=30).choices
    assert (cut.message.tool_calls, cut.finish_reason) == (None, "length")  # No arguments are made up.


def schema(definition):
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": definition}}}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (schema({"type": "array", "uniqueItems": True}) | {"stream": True}, "uniqueItems"),
        (schema({"$ref": "#/$defs/lost"}), "cannot be held"),
        (schema({"const": "x" * 200_000}), "100,000 characters"),
        ({"response_format": {"type": "json_schema"}}, "has no json_schema"),
        ({"response_format": {"type": "xml"}}, "response_format"),
        ({"top_logprobs": 2}, "needs logprobs"),
        ({"logprobs": True, "top_logprobs": 21}, "top_logprobs"),
    ],
)
def test_what_cannot_be_held_is_refused_with_its_cause(chat, settings, words):
    with pytest.raises(openai.BadRequestError, match=words):
        chat.create(model="base", messages=ASK, **settings)
