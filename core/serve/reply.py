"""The answer to one chat request, which is generated on the model's thread and read on the event loop."""

import asyncio
import json
import secrets
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from core.data.answer_format import AnswerFormat
from core.data.tokens.call_formats import ToolCall
from core.inference.completion_row import Row
from core.inference.generation import Completion, ScoredToken
from core.problems import Failure, Problem, UserError
from core.serve.chat_request import ChatRequest
from core.serve.model_thread import ModelThread

_SHOWN_CHARACTERS = 300


class Piece(NamedTuple):
    choice: int
    delta: dict[str, Any]
    tokens: list[ScoredToken] | None = None  # of its content, if `logprobs` are asked for
    finish_reason: str | None = None  # in a choice's last piece


class Reply:
    """Passes a request's answer from the model to its reader. Unread pieces are queued, so the model never waits."""

    def __init__(self, body: ChatRequest) -> None:
        self.body = body
        self._chat = body.chat()
        self._loop = asyncio.get_running_loop()
        self._events = asyncio.Queue[Piece | Future[Completion]]()  # A choice's result follows its pieces.
        self._tokens: dict[int, list[ScoredToken]] = {}  # of each choice's content that comes next
        self._cancel = threading.Event()
        self._completions: list[Completion] = []

    async def start(self, model: ModelThread, answer_format: Callable[[], AnswerFormat | None]) -> None:
        """Add the rows to the batch. A full queue or a bad request raises here, while the status can still say so."""

        def on_end(result: Future[Completion]) -> None:
            model.places.release(1)
            self._put(result)

        model.places.take(self.body.choices)
        try:
            results = model.start(await asyncio.to_thread(self._rows, model, answer_format))  # A grammar takes a while.
        except BaseException:
            model.places.release(self.body.choices)
            raise
        for result in results:
            result.add_done_callback(on_end)

    def cancel(self) -> None:
        """The rows that have not ended leave the batch."""
        self._cancel.set()

    async def pieces(self) -> AsyncIterator[Piece]:
        """Each choice's message in pieces, with its tool calls last. The choices are interleaved."""
        while len(self._completions) < self.body.choices:
            event = await self._events.get()
            if isinstance(event, Piece):
                yield event
                continue
            self._completions.append(event.result())
            for piece in self._last_pieces(event.result()):
                yield piece

    def usage(self) -> dict[str, int]:
        counts = {
            "prompt_tokens": self._completions[0].prompt_tokens,
            "completion_tokens": sum(len(completion.token_ids) for completion in self._completions),
        }
        return counts | {"total_tokens": sum(counts.values())}

    def _rows(self, model: ModelThread, answer_format: Callable[[], AnswerFormat | None]) -> list[Row]:
        body = self.body
        if body.top_logprobs and not body.logprobs:
            raise UserError(Problem("top_logprobs_alone", "top_logprobs"))
        return model.generator.rows(
            [self._chat] * body.choices,
            body.sampling(),
            stop=body.stop_texts(),
            constraint=body.constraint(answer_format),
            logprobs=bool(body.logprobs),
            top_logprobs=body.top_logprobs or 0,
            on_tokens=self._tokens.__setitem__ if body.logprobs else None,
            on_text=partial(self._on_text, "content"),
            on_reasoning=partial(self._on_text, "reasoning_content"),
            cancel=self._cancel,
        )

    def _on_text(self, field: str, choice: int, text: str) -> None:
        self._put(Piece(choice, {field: text}, self._tokens.pop(choice, None)))

    def _put(self, event: Piece | Future[Completion]) -> None:
        if not self._cancel.is_set():  # After a shutdown, the loop is closed.
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    def _last_pieces(self, completion: Completion) -> list[Piece]:
        allowed = self._chat.must_call
        calls = [call for call in completion.tool_calls if not allowed or call.name in allowed]
        calls = calls[:1] if self.body.parallel_tool_calls is False else calls
        if allowed and not calls and completion.finish_reason == "eos":
            raise Failure(Problem("call_malformed", "tool_choice", text=completion.text[:_SHOWN_CHARACTERS]))
        reason = "tool_calls" if calls else "stop"
        end = Piece(completion.index, {}, finish_reason=reason if completion.ended else "length")
        if not calls:
            return [end]
        return [Piece(completion.index, {"tool_calls": [*map(_as_openai_call, range(len(calls)), calls)]}), end]


def _as_openai_call(index: int, call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"index": index, "id": f"call_{secrets.token_hex(8)}", "type": "function", "function": function}
