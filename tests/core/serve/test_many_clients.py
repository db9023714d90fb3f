"""Concurrent clients share a batch, and none of them changes or holds up another's answer."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from core.data.tokens.encoded import Encoded
from core.inference.completion_row import Row
from core.serve.api import create_api
from core.serve.chat_request import ChatRequest
from core.serve.classifier_batcher import ClassifierBatcher
from core.serve.model_thread import ModelThread
from core.serve.reply import Reply
from tests.core.serve.serving import ASK, client_of
from tests.driving import until


class Gated:
    """A generator that steps only while its gate is open, and remembers its rows."""

    def __init__(self, generator):
        self.rows = generator.rows
        self.gate = threading.Event()
        self.added = []
        self.steps = 0
        self._generator = generator

    def add(self, rows):
        self._generator.add(rows)
        self.added += rows

    def step(self):
        assert self.gate.wait(60)
        self.steps += 1
        return self._generator.step()


@pytest.fixture
def base(generators):
    gated = Gated(generators["base"])
    yield gated
    gated.gate.set()


@pytest.fixture
def create(base, generators):
    with client_of(create_api(generators | {"base": base}, None)) as client:
        yield lambda **more: client.chat.completions.create(
            **{"model": "base", "messages": ASK, "max_tokens": 16} | more
        )


def texts_of(reply):
    """Each choice's content and finish reason, streamed or not."""
    if not isinstance(reply, openai.Stream):
        return {one.index: (one.message.content, one.finish_reason) for one in reply.choices}
    texts = {}
    for one in (one for chunk in reply for one in chunk.choices):
        texts[one.index] = (texts.get(one.index, [""])[0] + (one.delta.content or ""), one.finish_reason)
    return texts


def test_unlike_requests_share_their_steps_and_each_gets_what_it_would_alone(create, base):
    tools = [{"type": "function", "function": {"name": "look"}}]
    requests = [
        {},
        {"messages": [{"role": "user", "content": "Why? " * 9}], "stream": True},
        {"temperature": 1, "seed": 1},
        {"temperature": 0.7, "top_p": 0.9, "seed": 2, "stream": True, "stop": "e"},
        {"response_format": {"type": "json_object"}, "logprobs": True, "top_logprobs": 2},
        {"extra_body": {"repetition_penalty": 1.5}, "logprobs": True, "stream": True},
        {"tools": tools, "tool_choice": "required"},
    ]
    with ThreadPoolExecutor(len(requests)) as threads:
        answers = [threads.submit(lambda one: texts_of(create(**one)), request) for request in requests]
        until(lambda: len(base.added) == len(requests) or any(answer.done() for answer in answers))
        base.gate.set()
        together = [answer.result() for answer in answers]
    shared_steps = base.steps
    assert together == [texts_of(create(**request)) for request in requests]
    assert shared_steps < (base.steps - shared_steps) / 2


def test_choices_differ_and_their_prompt_counts_once(create, base):
    base.gate.set()
    request = {"temperature": 1, "seed": 5, "logprobs": True}
    one, three = create(**request), create(n=3, **request)
    assert len({*texts_of(three).values()}) == 3 and texts_of(three)[0] == texts_of(one)[0]
    assert texts_of(create(n=3, stream=True, **request)) == texts_of(three)
    assert len({choice.logprobs.content[-1].logprob for choice in three.choices}) == 3
    tokens = sum(len(row.token_ids) for row in base.added[1:4])
    assert (three.usage.prompt_tokens, three.usage.completion_tokens) == (one.usage.prompt_tokens, tokens)


def test_a_full_queue_is_429_for_that_model_alone_until_its_clients_disconnect(create, base, monkeypatch):
    monkeypatch.setattr("core.serve.admission.MAX_PLACES", 3)
    with pytest.raises(openai.BadRequestError):
        create(n=3, messages=[])
    with create(n=2, stream=True):
        with pytest.raises(openai.RateLimitError, match="3 answers") as caught:
            create(n=2)
        assert caught.value.response.headers["retry-after"] == "1"
        assert texts_of(create(model="tuned")) == {0: ("blue", "stop")}
        with pytest.raises(openai.APITimeoutError):
            create(timeout=0.2)
    until(lambda: len(base.added) == 3 and all(row.is_dropped for row in base.added))
    base.gate.set()
    until(lambda: base.steps and not base._generator.is_busy)
    assert len(create(n=3).choices) == 3 and not any(row.token_ids for row in base.added[:3])


def test_a_reply_that_nobody_reads_is_finished_and_kept(base):
    async def read_late():
        model = ModelThread(base)
        reply = Reply(ChatRequest(model="base", messages=ASK, max_tokens=16))
        await reply.start(model, lambda: None)
        base.gate.set()
        until(lambda: base.added[0].finish_reason)  # Not even the event loop runs meanwhile.
        return "".join([piece.delta.get("content", "") async for piece in reply.pieces()])

    assert asyncio.run(read_late()).strip() == base.added[0].completion().text


def test_a_request_that_fails_half_way_fails_alone(create, base, monkeypatch):
    def add(row, *arguments, add=Row.add):
        if row.request.stop and len(row.token_ids) == 3:
            raise ValueError("A broken row")
        add(row, *arguments)

    monkeypatch.setattr(Row, "add", add)
    sound, broken = create(stream=True), create(stream=True, stop="never")
    base.gate.set()
    with pytest.raises(openai.APIError, match="A broken row"):
        list(broken)
    assert texts_of(sound) == texts_of(create())


def test_an_error_of_the_whole_step_is_reported_and_the_server_goes_on(create, base, monkeypatch):
    base.gate.set()
    with monkeypatch.context() as patch:
        patch.setattr(base, "step", lambda: 1 / 0)
        with pytest.raises(openai.InternalServerError, match="division"):
            create()
    assert create().usage.completion_tokens == 16


def test_waiting_texts_are_classified_together_a_long_list_takes_turns_and_a_bad_one_fails_alone():
    gate = threading.Event()
    batches = []

    def classify(sequences):
        batches.append(len(sequences))
        assert gate.wait(60)
        return [1 / sequence.input_ids[0] for sequence in sequences]

    async def ask(*requests):
        batcher = ClassifierBatcher(classify)
        tasks = []
        for tokens in requests:
            tasks.append(asyncio.create_task(batcher.classify([Encoded([one] * (one % 7 + 1), []) for one in tokens])))
            await asyncio.sleep(0)
            until(lambda: batches)
        gate.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    long, two, bad, four = asyncio.run(ask(range(1, 101), [2], [0], [4]))
    assert (long, two, type(bad), four) == ([1 / one for one in range(1, 101)], [0.5], ZeroDivisionError, [0.25])
    assert batches[0] == 64 and batches[1] in (3, 3 + 36)
