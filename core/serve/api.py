"""OpenAI's `/v1/chat/completions`, for models that generate text.

`transformers serve` does not fit: it loads whichever model a request names, has no key, and writes its own prompts.
"""

from collections.abc import AsyncIterator, Callable, Mapping
from functools import cache
from typing import Any

from fastapi import FastAPI, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from core.data.answer_format import AnswerFormat
from core.inference.local_generator import LocalGenerator
from core.serve.admission import unless_disconnected
from core.serve.chat_request import ChatRequest
from core.serve.model_thread import ModelThread
from core.serve.openai_app import (
    END_OF_STREAM,
    create_app,
    error_and_status,
    new_envelope,
    require_model,
    server_sent_event,
)
from core.serve.reply import Piece, Reply
from core.serve.response_format import as_openai_logprobs


def create_api(
    generators: Mapping[str, LocalGenerator],
    key: str | None,
    answer_format: Callable[[], AnswerFormat | None] = lambda: None,
) -> FastAPI:
    """The application that serves these models by name. Each answers all of its requests in one continuous batch.

    `answer_format` is called when a request first asks for it, since it may have to read the run's data.
    """
    answer_format = cache(answer_format)
    models = {name: ModelThread(generator) for name, generator in generators.items()}
    app = create_app(list(generators), key)

    @app.post("/v1/chat/completions")
    async def complete(body: ChatRequest, request: Request) -> Response:
        require_model(body.model, generators)
        reply = Reply(body)
        await reply.start(models[body.model], answer_format)
        if body.stream:
            return _EventStream(reply)
        try:
            return await unless_disconnected(request, _whole_response(reply))
        finally:
            reply.cancel()

    return app


async def _whole_response(reply: Reply) -> Response:
    pieces: list[list[Piece]] = [[] for _ in range(reply.body.choices)]
    async for piece in reply.pieces():
        pieces[piece.choice].append(piece)
    choices = [_whole_choice(own, bool(reply.body.logprobs)) for own in pieces]
    envelope = new_envelope("chatcmpl", reply.body.model)
    return JSONResponse(envelope | {"object": "chat.completion", "choices": choices, "usage": reply.usage()})


def _whole_choice(pieces: list[Piece], with_logprobs: bool) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": ""}
    for piece in pieces:
        message |= {field: message[field] + part if field in message else part for field, part in piece.delta.items()}
    tokens = [token for piece in pieces for token in piece.tokens or ()]
    return {
        "index": pieces[-1].choice,
        "message": message,
        "logprobs": as_openai_logprobs(tokens) if with_logprobs else None,
        "finish_reason": pieces[-1].finish_reason,
    }


class _EventStream(StreamingResponse):
    """However it ends, the reply is cancelled. A generator's `finally` would not run if it has never been started."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(_server_sent_events(reply), media_type="text/event-stream")
        self._reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._reply.cancel()


async def _server_sent_events(reply: Reply) -> AsyncIterator[str]:
    body = reply.body
    envelope = new_envelope("chatcmpl", body.model) | {"object": "chat.completion.chunk"}

    def event(piece: Piece) -> str:
        logprobs = None if piece.tokens is None else as_openai_logprobs(piece.tokens)
        choice = {"index": piece.choice, "delta": piece.delta, "logprobs": logprobs}
        return server_sent_event(envelope | {"choices": [choice | {"finish_reason": piece.finish_reason}]})

    for choice in range(body.choices):
        yield event(Piece(choice, {"role": "assistant", "content": ""}))
    try:
        async for piece in reply.pieces():
            yield event(piece)
    except Exception as error:  # The status has been sent, so the stream has to report it.
        yield server_sent_event(error_and_status(error)[0])
        return
    if (body.stream_options or {}).get("include_usage"):
        yield server_sent_event(envelope | {"choices": [], "usage": reply.usage()})
    yield END_OF_STREAM
