"""OpenAI's `/v1/chat/completions`, for models that generate text.

`transformers serve` does not fit: it loads whichever model a request names, has no key, and writes its own prompts.
"""

import asyncio
import json
import secrets
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Request
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response, StreamingResponse

from core.config.check import validated
from core.config.job_options import Sampling
from core.data.conversation import read_tools
from core.data.rows import UnusableRow
from core.data.tokens.call_formats import ToolCall
from core.inference.generation import Chat, Completion, Generator
from core.problems import Failure, Problem, UserError
from core.serve.openai_app import create_app, error_and_status, new_envelope, require_model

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
    logprobs: Literal[False] | None = None
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None
    frequency_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    presence_penalty: Annotated[float, Field(ge=0, le=0)] | None = None
    response_format: dict[Literal["type"], Literal["text"]] | None = None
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


class _Reply:
    """The answer to one request, which is generated on the model's thread and read on the event loop."""

    def __init__(self, generator: Generator, thread: ThreadPoolExecutor, body: ChatRequest) -> None:
        self._thread = thread
        self._chat = body.chat()
        self._max_calls = 1 if body.parallel_tool_calls is False else None
        self._loop = asyncio.get_running_loop()
        self._deltas = asyncio.Queue[dict[str, Any] | None]()  # None marks the end.
        self._cancel = threading.Event()
        self._completion: Completion | None = None
        # A bad conversation is refused here, while the response's status can still say so.
        self._completions = generator.generate(
            [self._chat],
            body.sampling(),
            stop=body.stop_texts(),
            on_text=partial(self._on_piece, "content"),
            on_reasoning=partial(self._on_piece, "reasoning_content"),
            cancel=self._cancel,
        )

    def _on_piece(self, field: str, index: int, piece: str) -> None:
        self._loop.call_soon_threadsafe(self._deltas.put_nowait, {field: piece})

    async def deltas(self) -> AsyncGenerator[dict[str, Any], None]:
        """The message in pieces, its tool calls last. Closing this stops the model."""
        work = self._loop.run_in_executor(self._thread, lambda: list(self._completions))
        work.add_done_callback(lambda _: self._deltas.put_nowait(None))
        try:
            while (delta := await self._deltas.get()) is not None:
                yield delta
            [self._completion] = await work
            if calls := self._tool_calls():
                yield {"tool_calls": [_as_openai_call(index, call) for index, call in enumerate(calls)]}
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


def create_api(generators: Mapping[str, Generator], key: str | None) -> FastAPI:
    """The application that serves these models by name. Each answers one request at a time, on a thread of its own."""
    threads = {name: ThreadPoolExecutor(1) for name in generators}
    app = create_app(list(generators), key)

    @app.post("/v1/chat/completions")
    async def complete(body: ChatRequest, request: Request) -> Response:
        require_model(body.model, generators)
        reply = _Reply(generators[body.model], threads[body.model], body)
        envelope = new_envelope("chatcmpl", body.model)
        if body.stream:
            with_usage = bool((body.stream_options or {}).get("include_usage"))
            return StreamingResponse(_server_sent_events(reply, envelope, with_usage), media_type="text/event-stream")
        message: dict[str, Any] = {"role": "assistant", "content": ""}
        async with aclosing(reply.deltas()) as deltas:
            async for delta in deltas:
                message |= {field: message[field] + part if field in message else part for field, part in delta.items()}
                if await request.is_disconnected():
                    return Response()
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason()}
        return JSONResponse(envelope | {"object": "chat.completion", "choices": [choice], "usage": reply.usage()})

    return app


async def _server_sent_events(reply: _Reply, envelope: dict[str, Any], with_usage: bool) -> AsyncIterator[str]:
    def event(delta: dict[str, Any] | None, finish_reason: str | None = None, **more: Any) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        chunk = envelope | {"object": "chat.completion.chunk", "choices": choices} | more
        return f"data: {json.dumps(chunk)}\n\n"

    yield event({"role": "assistant", "content": ""})
    try:
        async with aclosing(reply.deltas()) as deltas:
            async for delta in deltas:
                yield event(delta)
    except Exception as error:  # The status has been sent, so the stream has to report it.
        yield f"data: {json.dumps(error_and_status(error)[0])}\n\n"
        return
    yield event({}, reply.finish_reason())
    if with_usage:
        yield event(None, usage=reply.usage())
    yield "data: [DONE]\n\n"


def _as_openai_call(index: int, call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"index": index, "id": f"call_{secrets.token_hex(8)}", "type": "function", "function": function}
