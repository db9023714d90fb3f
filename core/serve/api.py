"""OpenAI's `/v1/chat/completions`, for models that generate text.

`transformers serve` does not fit: it loads whichever model a request names, has no key, and writes its own prompts.
"""

import asyncio
import json
import secrets
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import cache, partial
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import FastAPI, Request
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response, StreamingResponse

from core.config.check import validated
from core.config.job_options import Sampling
from core.data.answer_format import AnswerFormat
from core.data.conversation import read_tools
from core.data.rows import UnusableRow
from core.data.tokens.call_formats import ToolCall
from core.inference.generation import Chat, Completion, Completions, Constraint, Generator, ScoredToken
from core.problems import Failure, Problem, UserError
from core.serve.openai_app import create_app, error_and_status, new_envelope, require_model
from core.serve.response_format import ResponseFormat, as_openai_logprobs

_SHOWN_CHARACTERS = 300


class _FunctionName(BaseModel):
    name: str


class _NamedTool(BaseModel):
    type: Literal["function"]
    function: _FunctionName


class ChatRequest(BaseModel):
    """The body of a request. A parameter that we cannot honour is refused, unless its value changes nothing."""

    model: str
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]] | None = None
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    repetition_penalty: float | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    n: Literal[1] | None = 1
    logprobs: bool | None = None
    top_logprobs: Annotated[int, Field(ge=0, le=20)] | None = None
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None
    frequency_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    presence_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    response_format: ResponseFormat | None = None
    functions: None = None
    tool_choice: Literal["auto", "none", "required"] | _NamedTool | None = None
    parallel_tool_calls: bool | None = None

    def chat(self) -> Chat:
        if self.tool_choice in (None, "auto", "none"):
            return Chat(self.messages, None if self.tool_choice == "none" else self.tools)
        try:
            names = [tool["function"]["name"] for tool in read_tools(self.tools)]
        except UnusableRow as error:
            raise UserError(Problem("bad_conversation", "tools", reason=error.reason)) from None
        if isinstance(self.tool_choice, _NamedTool):
            names = [name for name in names if name == self.tool_choice.function.name]
        if not names:
            raise UserError(Problem("tool_not_given", "tool_choice"))
        return Chat(self.messages, self.tools, names)

    def constraint(self, answer_format: Callable[[], AnswerFormat | None]) -> Constraint | None:
        if not self.response_format:
            return None
        if self.response_format.type != "answer_format":
            return self.response_format.given_schema()
        if own := answer_format():
            return own
        raise UserError(Problem("no_answer_format", "response_format", model=self.model))

    def sampling(self) -> Sampling:
        values = self.model_dump(include={"temperature", "top_p", "top_k", "repetition_penalty"})
        if self.top_p == 0:  # OpenAI takes this for the likeliest token alone.
            values |= {"top_p": None, "top_k": 1}
        values["max_new_tokens"] = self.max_tokens if self.max_completion_tokens is None else self.max_completion_tokens
        values["seed"] = self.seed and self.seed % 2**32
        return validated(Sampling, values)

    def stop_texts(self) -> list[str]:
        texts = [self.stop] if isinstance(self.stop, str) else self.stop
        return [stop for stop in texts or [] if stop]


class _Piece(NamedTuple):
    delta: dict[str, Any]
    tokens: list[ScoredToken] | None = None  # of its content, if `logprobs` are asked for


class _Reply:
    """The answer to one request, which is generated on the model's thread and read on the event loop."""

    def __init__(self, thread: ThreadPoolExecutor, body: ChatRequest) -> None:
        self._thread = thread
        self._body = body
        self._chat = body.chat()
        self._max_calls = 1 if body.parallel_tool_calls is False else None
        self._loop = asyncio.get_running_loop()
        self._pieces = asyncio.Queue[_Piece | None]()  # None marks the end.
        self._tokens: list[ScoredToken] | None = None  # of the content that comes next
        self._cancel = threading.Event()
        self._completions: Completions
        self._completion: Completion | None = None

    def prepare(self, generator: Generator, answer_format: Callable[[], AnswerFormat | None]) -> None:
        """Refuse a bad conversation or schema, while the response's status can still say so."""
        body = self._body
        if body.top_logprobs and not body.logprobs:
            raise UserError(Problem("top_logprobs_alone", "top_logprobs"))
        self._completions = generator.generate(
            [self._chat],
            body.sampling(),
            stop=body.stop_texts(),
            constraint=body.constraint(answer_format),
            logprobs=bool(body.logprobs),
            top_logprobs=body.top_logprobs or 0,
            on_tokens=self._on_tokens if body.logprobs else None,
            on_text=partial(self._on_piece, "content"),
            on_reasoning=partial(self._on_piece, "reasoning_content"),
            cancel=self._cancel,
        )

    def _on_tokens(self, index: int, tokens: list[ScoredToken]) -> None:
        self._tokens = tokens

    def _on_piece(self, field: str, index: int, text: str) -> None:
        self._loop.call_soon_threadsafe(self._pieces.put_nowait, _Piece({field: text}, self._tokens))
        self._tokens = None

    async def pieces(self) -> AsyncGenerator[_Piece, None]:
        """The message in pieces, its tool calls last. Closing this stops the model."""
        work = self._loop.run_in_executor(self._thread, lambda: list(self._completions))
        work.add_done_callback(lambda _: self._pieces.put_nowait(None))
        try:
            while (piece := await self._pieces.get()) is not None:
                yield piece
            [self._completion] = await work
            if calls := self._tool_calls():
                yield _Piece({"tool_calls": [_as_openai_call(index, call) for index, call in enumerate(calls)]})
            elif self._chat.must_call and self._completion.finish_reason == "eos":
                raise Failure(Problem("call_malformed", "tool_choice", text=self._completion.text[:_SHOWN_CHARACTERS]))
        finally:
            self._cancel.set()
            work.cancel()

    def _tool_calls(self) -> list[ToolCall]:
        assert self._completion
        allowed = self._chat.must_call
        return [call for call in self._completion.tool_calls if not allowed or call.name in allowed][: self._max_calls]

    def finish_reason(self) -> str:
        assert self._completion
        if not self._completion.ended:
            return "length"
        return "tool_calls" if self._tool_calls() else "stop"

    def usage(self) -> dict[str, int]:
        assert self._completion
        counts = {"prompt_tokens": self._completion.prompt_tokens, "completion_tokens": len(self._completion.token_ids)}
        return counts | {"total_tokens": sum(counts.values())}


def create_api(
    generators: Mapping[str, Generator],
    key: str | None,
    answer_format: Callable[[], AnswerFormat | None] = lambda: None,
) -> FastAPI:
    """The application that serves these models by name. Each answers one request at a time, on a thread of its own.

    `answer_format` is called when a request first asks for it, since it may have to read the run's data.
    """
    answer_format = cache(answer_format)
    threads = {name: ThreadPoolExecutor(1) for name in generators}
    app = create_app(list(generators), key)

    @app.post("/v1/chat/completions")
    async def complete(body: ChatRequest, request: Request) -> Response:
        require_model(body.model, generators)
        reply = _Reply(threads[body.model], body)
        await asyncio.to_thread(reply.prepare, generators[body.model], answer_format)  # A grammar takes a while.
        envelope = new_envelope("chatcmpl", body.model)
        if body.stream:
            with_usage = bool((body.stream_options or {}).get("include_usage"))
            return StreamingResponse(_server_sent_events(reply, envelope, with_usage), media_type="text/event-stream")
        message: dict[str, Any] = {"role": "assistant", "content": ""}
        tokens: list[ScoredToken] = []
        async with aclosing(reply.pieces()) as pieces:
            async for delta, own_tokens in pieces:
                message |= {field: message[field] + part if field in message else part for field, part in delta.items()}
                tokens += own_tokens or []
                if await request.is_disconnected():
                    return Response()
        logprobs = as_openai_logprobs(tokens) if body.logprobs else None
        choice = {"index": 0, "message": message, "logprobs": logprobs, "finish_reason": reply.finish_reason()}
        return JSONResponse(envelope | {"object": "chat.completion", "choices": [choice], "usage": reply.usage()})

    return app


async def _server_sent_events(reply: _Reply, envelope: dict[str, Any], with_usage: bool) -> AsyncIterator[str]:
    def event(piece: _Piece | None, finish_reason: str | None = None, **more: Any) -> str:
        choices = []
        if piece:
            logprobs = None if piece.tokens is None else as_openai_logprobs(piece.tokens)
            choices = [{"index": 0, "delta": piece.delta, "logprobs": logprobs, "finish_reason": finish_reason}]
        chunk = envelope | {"object": "chat.completion.chunk", "choices": choices} | more
        return f"data: {json.dumps(chunk)}\n\n"

    yield event(_Piece({"role": "assistant", "content": ""}))
    try:
        async with aclosing(reply.pieces()) as pieces:
            async for piece in pieces:
                yield event(piece)
    except Exception as error:  # The status has been sent, so the stream has to report it.
        yield f"data: {json.dumps(error_and_status(error)[0])}\n\n"
        return
    yield event(_Piece({}), reply.finish_reason())
    if with_usage:
        yield event(None, usage=reply.usage())
    yield "data: [DONE]\n\n"


def _as_openai_call(index: int, call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"index": index, "id": f"call_{secrets.token_hex(8)}", "type": "function", "function": function}
