"""A teacher at an endpoint, against a stand-in that has each fault."""

import threading
import time
from email.utils import formatdate

import pytest

from core.config.endpoint_options import EndpointOptions
from core.config.job_options import Sampling
from core.inference.chat_model import Answer, Request, TokenCapReached, Usage
from core.inference.chat_model_ref import ChatModelRef
from core.inference.endpoint import throttle
from core.inference.endpoint.client import Response
from core.inference.endpoint.responses import retry_after
from core.problems import UserError
from tests.mock_endpoint import (
    CUT_OFF,
    DROP,
    HANG,
    MODEL,
    NO_QUOTA,
    REFUSAL,
    TOO_LONG,
    Raw,
    completion,
    error,
    mock_endpoint,
)

SAMPLING = Sampling(max_new_tokens=20)
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(throttle, "FIRST_DELAY_SECONDS", 1e-5)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def teacher(server, cap=None, model=MODEL, path="", **limits):
    return ChatModelRef("teacher", model, server.url + path).open(EndpointOptions(**limits), cap)


def requests(count, **more):
    return [Request([{"role": "user", "content": f"row {number}"}], **more) for number in range(count)]


def asked(model, count=1, sampling=SAMPLING, **more):
    return sorted(model.ask(requests(count, **more), sampling), key=lambda answer: answer.index)


def until_refused(model, count):
    answers = []
    with pytest.raises(UserError) as caught:
        for answer in model.ask(requests(count), SAMPLING):
            answers.append(answer)
    return answers, caught.value.problems[0]


def test_each_prompt_gets_its_own_answer_and_the_tokens_are_the_servers():
    with mock_endpoint() as server:
        model = teacher(server)
        answers = asked(model, 20)
    assert [answer.text for answer in answers] == [f"An answer to: row {number}" for number in range(20)]
    assert model.usage == Usage(40, 100)
    assert sum(answer.usage.total for answer in answers) == server.tokens == 140


def test_requests_go_out_together_but_no_more_than_allowed():
    together = threading.Barrier(3, timeout=30)
    with mock_endpoint(lambda call: str(together.wait()), faults=["the first goes alone"]) as server:
        assert all(answer.ok for answer in asked(teacher(server, max_concurrency=3), 10))
    assert server.most_in_flight == 3


def test_a_429_halves_the_requests_in_flight_once_and_answers_raise_them_again():
    limiter = throttle.Throttle(8)
    assert not limiter.allows(1)
    limiter.speed_up()
    sent_at = time.monotonic()
    for _ in range(8):
        time.sleep(limiter.slow_down(sent_at, None))
    assert limiter.allows(3)
    assert not limiter.allows(4)
    for _ in range(100):
        limiter.speed_up()
    assert limiter.allows(7)
    assert not limiter.allows(8)


def test_nothing_is_sent_before_retry_after_has_passed():
    times = []

    def script(call):
        times.append(time.monotonic())
        return error(429, retry_after=0.3) if len(times) == 1 else "fine"

    with mock_endpoint(script) as server:
        assert all(answer.ok for answer in asked(teacher(server), 3))
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "300"}, 300),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": formatdate(1090, usegmt=True), "date": formatdate(1000, usegmt=True)}, 90),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after_in_each_form(headers, seconds):
    assert retry_after(Response(429, None, headers)) == seconds


def test_a_long_wait_is_told_of_and_a_stop_ends_it(capsys):
    paused = threading.Event()
    with mock_endpoint(faults=[error(429, retry_after=600)]) as server:
        model = ChatModelRef("teacher", MODEL, server.url).open(on_pause=paused.set)
        assert list(model.ask(requests(3), SAMPLING, paused.is_set)) == []
    assert "Waiting 600 s" in capsys.readouterr().out
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("fault", "may_be_paid"),
    [
        (error(500), False),
        (error(503, retry_after=0), False),
        (error(429), False),
        (Raw(502, b"<html><h1>Bad gateway</h1></html>"), False),
        (Raw(200, {"error": {"code": 429, "message": "Provider is busy"}}), False),
        (DROP, True),
        (HANG, True),
        (Raw(200, b'{"choices": [{"mess', {"Content-Length": "500"}), True),
        (Raw(200, b"<html>Log in to the Wi-Fi</html>", {"Content-Type": "text/html"}), True),
        (Raw(200, {"choices": []}), True),
        (Raw(200, {"choices": [{"message": {"content": 5}}]}), True),
        (Raw(200, [1, 2]), True),
        (Raw(200, {"choices": [{"message": {"content": "Half"}, "finish_reason": "error"}]}), True),
    ],
)
def test_a_passing_fault_is_retried(fault, may_be_paid):
    with mock_endpoint(faults=[fault]) as server:
        [answer] = asked(teacher(server, request_timeout=1.0 if fault is HANG else 60))
    assert answer.text == "An answer to: row 0"
    assert bool(answer.usage.unconfirmed_tokens) == may_be_paid


@pytest.mark.parametrize(
    ("reply", "outcome", "calls"),
    [
        (CUT_OFF, "cut_off", 1),
        (REFUSAL, "refused", 1),
        (completion("So far", "content_filter"), "refused", 1),
        (error(400, "The response was filtered", code="content_filter"), "refused", 1),
        (error(403, "Your input was flagged by moderation"), "refused", 1),
        (completion(" \n"), "empty", 1),
        (completion(None), "empty", 1),
        (TOO_LONG, "too_long", 1),
        (error(400, "request (9000 tokens) exceeds the available context size"), "too_long", 1),
        (error(429, "Request too large for gpt on tokens per min"), "too_long", 1),
        (Raw(413, b"nginx"), "too_long", 1),
        (error(400, "Something about this row"), "rejected", 1),
        (error(500), "failed", 5),
        (Raw(200, b"null"), "failed", 3),
    ],
)
def test_one_rows_fault_is_that_rows_outcome(reply, outcome, calls):
    with mock_endpoint(lambda call: reply if call.prompt == "row 1" else "fine") as server:
        answers = asked(teacher(server), 3)
    assert [answer.outcome for answer in answers] == ["ok", outcome, "ok"]
    assert len(server.calls) == 2 + calls


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (error(401), "endpoint_key_missing"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "endpoint_key_missing"),
        (NO_QUOTA, "endpoint_quota"),
        (error(402), "endpoint_quota"),
        (error(429, retry_after=86_400), "endpoint_long_wait"),
        (error(429, retry_after="inf"), "endpoint_long_wait"),
        (error(404, "model 'x' not found, try pulling it"), "endpoint_model_unknown"),
        (Raw(404, b"404 page not found"), "endpoint_not_found"),
    ],
)
def test_what_no_request_can_get_past_fails_at_the_first(reply, code):
    with mock_endpoint(lambda call: reply) as server:
        answers, problem = until_refused(teacher(server), 50)
    assert (answers, problem.code, len(server.calls)) == ([], code, 1)


@pytest.mark.parametrize(
    ("reply", "code"), [(error(429), "endpoint_rate_limited"), (error(500, "Kaputt"), "endpoint_failing")]
)
@pytest.mark.parametrize("good", [0, 5])
def test_a_server_that_stays_down_ends_the_job(reply, code, good):
    with mock_endpoint(lambda call: reply, faults=["fine"] * good) as server:
        answers, problem = until_refused(teacher(server), 1000)
    assert problem.code == code
    assert sum(answer.ok for answer in answers) == good
    assert len({call.prompt for call in server.calls}) < 30


def test_a_request_that_every_row_gets_refused_for_is_no_rows_fault():
    with mock_endpoint(lambda call: error(400, "No template")) as server:
        answers, problem = until_refused(teacher(server), 2)
    assert [answer.outcome for answer in answers] == ["failed", "failed"]
    assert "No template" in problem.cause


def test_a_server_that_is_not_running_is_named():
    with mock_endpoint() as server:
        model = teacher(server)
    _, problem = until_refused(model, 5)
    assert (problem.code, model.usage) == ("endpoint_unreachable", Usage())


@pytest.mark.parametrize("ends_by", ["stop", "quota"])
def test_answers_in_flight_come_before_the_end(ends_by):
    together = threading.Barrier(4, timeout=30)
    ended = threading.Event()

    def script(call):
        if together.wait() == 0:
            ended.set()
            return NO_QUOTA if ends_by == "quota" else "late"
        ended.wait()
        time.sleep(0.1)
        together.abort()
        return "late"

    with mock_endpoint(script, faults=["first"]) as server:
        model = teacher(server, max_concurrency=4)
        if ends_by == "stop":
            answers = list(model.ask(requests(5 + 45), SAMPLING, ended.is_set))
        else:
            answers, _ = until_refused(model, 5)
    assert len(server.calls) == 5
    assert len(answers) == len(server.answered) == (5 if ends_by == "stop" else 4)


@pytest.mark.parametrize("hidden_prompt", [0, 200])
def test_the_cap_holds_with_requests_in_flight(hidden_prompt):
    most = completion("long", usage={"prompt_tokens": 70 + hidden_prompt, "completion_tokens": 20})
    with mock_endpoint(lambda call: most) as server:
        model = teacher(server, cap=2000, max_concurrency=32)
        model.usage = Usage(300, 200)
        answers, problem = until_refused(model, 100)
    assert 2000 - 100 - hidden_prompt < 500 + server.tokens <= 2000
    assert len(answers) == len(server.calls)
    assert problem.field == "max_teacher_tokens"


def test_lost_answers_count_against_the_cap():
    with mock_endpoint(lambda call: DROP) as server, pytest.raises(TokenCapReached):
        asked(teacher(server, cap=1500), sampling=Sampling(max_new_tokens=1000))
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        (None, Usage(7, 3, is_estimate=True)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, Usage(7, 3, is_estimate=True)),
        ({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 50}, Usage(9, 41)),
    ],
)
def test_usage_that_is_missing_or_leaves_reasoning_out(usage, counted):
    with mock_endpoint(lambda call: completion("twelve bytes", usage=usage)) as server:
        assert asked(teacher(server))[0].usage == counted


def test_a_reasoning_model_gets_its_own_arguments_and_room_to_think():
    def script(call):
        if "max_tokens" in call.body:
            words = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return error(400, words, param="max_tokens")
        if "temperature" in call.body:
            return error(400, "Unsupported value: 'temperature' does not support 0.", param="temperature")
        if call.body["max_completion_tokens"] < 500:
            details = {"completion_tokens_details": {"reasoning_tokens": 20}}
            return completion("", "length", {"prompt_tokens": 2, "completion_tokens": 20, **details})
        return completion("<think>Hm.</think> Yes", reasoning_content="Hm.")

    with mock_endpoint(script) as server:
        answers = asked(teacher(server), 10)
    assert [answer.text for answer in answers] == ["Yes"] * 10
    assert len(server.calls) == 13
    assert answers[0].usage == Usage(4, 22)


def test_a_reasoning_model_with_a_short_context_keeps_its_cut_off_answer():
    def script(call):
        return TOO_LONG if call.body["max_tokens"] > 500 else completion("<think>Hm", "length")

    with mock_endpoint(script) as server:
        assert [answer.outcome for answer in asked(teacher(server), 2)] == ["cut_off"] * 2


@pytest.mark.parametrize("words", ["response_format is not supported", "Bad request"])
@pytest.mark.parametrize(("taken", "refusals"), [("json_schema", 0), ("json_object", 1), (None, 2)])
def test_the_response_format_is_the_strictest_that_the_server_takes(taken, refusals, words):
    def script(call):
        kind = call.body.get("response_format", {}).get("type")
        return '```json\n{"a": "b"}\n```' if kind in (taken, None) else error(400, words)

    with mock_endpoint(script) as server:
        assert [answer.json() for answer in asked(teacher(server), 5, schema=SCHEMA)] == [{"a": "b"}] * 5
    assert len(server.calls) == 5 + refusals
    assert server.calls[0].body["response_format"]["json_schema"] == {
        "name": "answer",
        "schema": SCHEMA,
        "strict": True,
    }


def test_a_system_prompt_joins_the_first_message_where_it_is_refused():
    def script(call):
        return error(500, "System role not supported") if len(call.body["messages"]) > 1 else call.prompt

    request = Request([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}])
    with mock_endpoint(script) as server:
        assert [answer.text for answer in teacher(server).ask([request], SAMPLING)] == ["Be brief.\n\nHi"]


def test_texts_that_no_file_could_hold_and_answers_in_parts():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Half \ud83d"}]
    with mock_endpoint(lambda call: completion(parts)) as server:
        [answer] = teacher(server).ask([Request([{"role": "user", "content": "Odd \udc80"}])], SAMPLING)
    assert answer.text == "Half ?"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('Sure! {"a": [1]} Enjoy.', {"a": [1]}),
        ('{"a": "```json\\n[]\\n```"}', {"a": "```json\n[]\n```"}),
        ('{"a": [1, 2], "b": "cut', None),
        ("5", None),
    ],
)
def test_json_is_found_in_an_answer_but_no_part_passes_for_the_whole(written, value):
    assert Answer(0, "ok", written).json() == value
