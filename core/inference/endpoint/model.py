"""The `ChatModel` at an endpoint. The iterating thread makes every decision; each request in flight has a thread."""

import queue
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from core.config.endpoint_options import EndpointOptions
from core.config.job_options import Sampling
from core.inference.chat_model import Answer, Answers, Outcome, Request, TokenCapReached, Usage
from core.inference.chat_model_ref import ChatModelRef
from core.inference.endpoint.client import Client, Response
from core.inference.endpoint.dialect import REASONING_TOKENS, Dialect
from core.inference.endpoint.refusals import fatal_problem
from core.inference.endpoint.responses import Reply, error_words, own_fault, read_reply, retry_after, with_true_status
from core.inference.endpoint.throttle import Throttle, backoff
from core.locale import text
from core.problems import Problem, UserError

_TRIES = 5
_TRIES_IF_BILLED = 3  # where the lost answer may have been paid for
_TRIES_TO_CONNECT = 2  # to a server that has never answered
_MOST_FAILED_IN_A_ROW = 8
_MOST_PAUSES = 12  # without an answer between them: about six minutes
_LONGEST_PAUSE_SECONDS = 900
_LOGGED_PAUSE_SECONDS = 10
_POLL_SECONDS = 0.05


@dataclass
class _Task:
    index: int
    request: Request
    dialect: Dialect = field(default_factory=Dialect)  # It may be looser than the model's, on trial.
    usage: Usage = field(default_factory=Usage)
    tries: int = 0
    lost: int = 0  # of those, the ones that may have been paid for
    not_before: float = 0.0
    sent_at: float = 0.0
    reserved: int = 0
    has_room: bool = True  # in the context, for the tokens of reasoning
    cut_off: Answer | None = None  # its first answer, while it is asked again with room for reasoning

    def learn(self, known: Dialect) -> None:
        dialect = self.dialect.joined(known)
        self.dialect = dialect if self.has_room else replace(dialect, reasoning_tokens=0)


class EndpointModel:
    def __init__(
        self, ref: ChatModelRef, limits: EndpointOptions, cap: int | None, on_pause: Callable[[], object]
    ) -> None:
        assert ref.endpoint
        self.name = ref.name
        self.usage = Usage()
        self._ref = ref
        self._cap = cap
        self._on_pause = on_pause
        self._client = Client(ref.endpoint, limits.request_timeout)
        self._throttle = Throttle(limits.max_concurrency)
        self._dialect = Dialect()
        self._has_answered = False
        self._failed_in_a_row = 0
        self._overrun = 0  # the most by which a request has exceeded its bound, as through a hidden system prompt
        weakref.finalize(self, self._client.close)

    def ask(self, requests: Sequence[Request], sampling: Sampling, stop: Callable[[], bool] = bool) -> Answers:
        waiting = deque(_Task(index, request) for index, request in enumerate(requests))
        again: list[_Task] = []
        flying: dict[int, _Task] = {}
        arrivals = queue.SimpleQueue[tuple[_Task, Response | Exception]]()
        error: Exception | None = None
        last_failure = ""
        while flying or ((waiting or again) and not error and not stop()):
            # A request that waits for its next try keeps its place, so a failing server is not sent every prompt.
            due = next((task for task in again if task.not_before <= time.monotonic()), None)
            task = due or (waiting[0] if waiting else None)
            if task and not error and self._throttle.allows(len(flying) + (0 if due else len(again))) and not stop():
                task.learn(self._dialect)
                task.reserved = self._bound(task, sampling) + self._overrun
                reserved = task.reserved + sum(other.reserved for other in flying.values())
                if not self._cap or self.usage.at_most + reserved <= self._cap:
                    again.remove(task) if due else waiting.popleft()
                    flying[task.index] = task
                    self._send(task, sampling, arrivals)
                    continue
                if not flying and task.cut_off:
                    again.remove(task)
                    yield replace(task.cut_off, usage=task.usage)
                elif not flying:
                    error = TokenCapReached.at(self._ref.role, self._cap, self.usage, task.reserved)
            try:
                task, response = arrivals.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            del flying[task.index]
            try:
                if isinstance(response, Exception):
                    raise response
                answer = self._settle(task, with_true_status(response), sampling)
            except Exception as raised:  # The other answers in flight come first.
                error = error or raised
                continue
            if not answer:
                again.append(task)
                continue
            self._failed_in_a_row = self._failed_in_a_row + 1 if answer.outcome == "failed" else 0
            last_failure = answer.detail if answer.outcome == "failed" else ""
            if self._failed_in_a_row >= (_MOST_FAILED_IN_A_ROW if self._has_answered else 3):
                error = error or self._error("endpoint_failing", reason=last_failure)
            yield answer
        if error:
            raise error
        if last_failure and not self._has_answered and not stop():
            raise self._error("endpoint_failing", reason=last_failure)

    def _bound(self, task: _Task, sampling: Sampling) -> int:
        return task.request.most_prompt_tokens() + task.dialect.limit(task.request, sampling)

    def _send(self, task: _Task, sampling: Sampling, arrivals: queue.SimpleQueue) -> None:
        arguments = {"model": self._ref.model, **task.dialect.arguments(task.request, sampling)}

        def send() -> None:
            try:
                arrivals.put((task, self._client.complete(arguments)))
            except Exception as error:
                arrivals.put((task, error))

        task.sent_at = time.monotonic()
        threading.Thread(target=send, daemon=True).start()

    def _settle(self, task: _Task, response: Response, sampling: Sampling) -> Answer | None:
        """The request's answer, or None if it is to be sent again. Raises for what no request can get past."""
        status = response.status
        if 200 <= status < 300 and (reply := read_reply(response, task.request)):
            return self._accept(task, reply, sampling)
        if task.cut_off and 400 <= status < 500 and status != 429:  # There is no room for that much reasoning.
            return replace(task.cut_off, usage=task.usage)
        if outcome := own_fault(response):
            if outcome == "too_long" and task.dialect.reasoning_tokens:
                task.has_room = False
                return None
            return Answer(task.index, outcome, usage=task.usage, detail=response.message)
        if problem := fatal_problem(response, self._ref):
            raise UserError(problem)
        if status == 429 or (status >= 500 and retry_after(response) is not None):
            self._pause(task, response)
            return None
        if status >= 400 and (dialect := task.dialect.after_refusal(error_words(response), task.request, sampling)):
            task.dialect = dialect
            return None
        if 400 <= status < 500 and status not in (408, 409, 425):
            return self._reject(task, response)
        return self._retry(task, response, sampling)

    def _accept(self, task: _Task, reply: Reply, sampling: Sampling) -> Answer | None:
        self._has_answered = True
        self._charge(task, reply.usage)
        self._overrun = max(self._overrun, reply.usage.total - self._bound(task, sampling))
        self._dialect = self._dialect.joined(task.dialect)
        answer = Answer(task.index, reply.outcome, reply.text, task.usage, reply.detail)
        if reply.outcome == "cut_off" and reply.has_reasoning and task.has_room and not task.dialect.reasoning_tokens:
            task.cut_off = answer
            task.dialect = replace(task.dialect, reasoning_tokens=REASONING_TOKENS)
            return None
        self._throttle.speed_up()
        return answer

    def _pause(self, task: _Task, response: Response) -> None:
        pause = self._throttle.slow_down(task.sent_at, retry_after(response))
        if pause > _LONGEST_PAUSE_SECONDS:
            raise self._error("endpoint_long_wait", minutes=f"{min(pause, 1e9) / 60:,.0f}", reason=response.message)
        if self._throttle.pauses > _MOST_PAUSES:
            raise self._error("endpoint_rate_limited", reason=response.message)
        if pause >= _LOGGED_PAUSE_SECONDS:
            print(text("log.endpoint_pause", seconds=round(pause), reason=response.message), flush=True)
            self._on_pause()

    def _reject(self, task: _Task, response: Response) -> Answer | None:
        """Until an answer has come, the fault may lie with every request, so a resume is to ask this one again."""
        if not self._has_answered and (looser := task.dialect.with_looser_format(task.request)):
            task.dialect = looser
            return None
        outcome: Outcome = "rejected" if self._has_answered else "failed"
        return Answer(task.index, outcome, usage=task.usage, detail=response.message)

    def _retry(self, task: _Task, response: Response, sampling: Sampling) -> Answer | None:
        task.tries += 1
        if not response.was_sent and task.tries >= (_TRIES if self._has_answered else _TRIES_TO_CONNECT):
            raise self._error("endpoint_unreachable", reason=response.message)
        if response.was_sent and (response.status < 300 or response.status in (504, 524)):
            task.lost += 1
            most = task.request.estimated_prompt_tokens() + task.dialect.limit(task.request, sampling)
            self._charge(task, Usage(unconfirmed_tokens=most))
        if response.timed_out:  # A server that answers one request at a time has kept it waiting.
            self._throttle.slow_down(task.sent_at, None)
        if task.tries < _TRIES and task.lost < _TRIES_IF_BILLED:
            task.not_before = time.monotonic() + backoff(task.tries)
            return None
        is_garbled = 200 <= response.status < 300
        detail = f"The response is no chat completion. {response.message}" if is_garbled else response.message
        return Answer(task.index, "failed", usage=task.usage, detail=detail)

    def _charge(self, task: _Task, usage: Usage) -> None:
        task.usage += usage
        self.usage += usage

    def _error(self, code: str, **values: object) -> UserError:
        return UserError(Problem(code, f"{self._ref.role}_url", url=self._ref.url, **values))
