"""A classifier's routes: `/v1/classify` in the form of vLLM's, and chat completions whose answer is the label."""

import asyncio
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Request
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from core.data.tokens.encoded import Encoded
from core.serve.admission import Places, unless_disconnected
from core.serve.classifier import Classification, MessageClassifier
from core.serve.classifier_batcher import ClassifierBatcher
from core.serve.openai_app import END_OF_STREAM, create_app, new_envelope, require_model, server_sent_event
from core.serve.response_format import LOWEST_LOGPROB

_MAX_TEXTS = 2048


class ClassifyRequest(BaseModel):
    model: str | None = None
    input: str | Annotated[list[str], Field(min_length=1, max_length=_MAX_TEXTS)]
    use_activation: Literal[True] | None = None  # vLLM's switch for logits in place of probabilities


class LabelChatRequest(BaseModel):
    """Sampling parameters are ignored. One that asks for any other answer than a label is refused."""

    model: str
    messages: list[dict[str, Any]]
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    logprobs: bool | None = False
    top_logprobs: Annotated[int, Field(ge=0)] | None = None
    n: Literal[1] | None = 1
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None
    response_format: dict[Literal["type"], Literal["text"]] | None = None
    tool_choice: Literal["auto", "none"] | None = None


def create_classifier_api(name: str, classifier: MessageClassifier, key: str | None) -> FastAPI:
    app = create_app([name], key)
    batcher = ClassifierBatcher(classifier.classify)
    places = Places()

    async def respond(
        encode: Callable[[], list[Encoded]], write: Callable[[list[Classification]], Response]
    ) -> Response:
        with places.holding_one():
            return write(await batcher.classify(await asyncio.to_thread(encode)))

    @app.post("/classify")  # vLLM has it here, and SGLang under /v1.
    @app.post("/v1/classify")
    async def classify(body: ClassifyRequest, request: Request) -> Response:
        require_model(body.model or name, [name])
        encode = partial(classifier.encode_texts, [body.input] if isinstance(body.input, str) else body.input)
        return await unless_disconnected(request, respond(encode, partial(_as_listing, name, classifier.labels)))

    @app.post("/v1/chat/completions")
    async def complete(body: LabelChatRequest, request: Request) -> Response:
        require_model(body.model, [name])
        encode = partial(classifier.encode_messages, body.messages)
        return await unless_disconnected(request, respond(encode, partial(_as_completion, body)))

    return app


def _as_listing(name: str, labels: Sequence[str], results: list[Classification]) -> Response:
    data = [_as_entry(index, result) for index, result in enumerate(results)]
    listing = {"object": "list", "classes": labels, "data": data}
    return JSONResponse(new_envelope("classify", name) | listing | {"usage": _usage(results)})


def _as_completion(body: LabelChatRequest, results: list[Classification]) -> Response:
    [result] = results
    message = {"role": "assistant", "content": result.decision.text}
    scores = [{"label": label, "score": score} for label, score in result.shown()]
    choice = {
        "index": 0,
        "logprobs": _logprobs(result, body.top_logprobs or 0) if body.logprobs else None,
        "finish_reason": "stop",
        "classification": _verdict(result) | {"scores": scores},
    }
    envelope = new_envelope("chatcmpl", body.model)
    if not body.stream:
        whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return JSONResponse(envelope | whole | {"usage": _usage(results)})
    envelope["object"] = "chat.completion.chunk"
    chunks = [envelope | {"choices": [choice | {"delta": message}]}]
    if (body.stream_options or {}).get("include_usage"):
        chunks.append(envelope | {"choices": [], "usage": _usage(results)})
    events = "".join(map(server_sent_event, chunks)) + END_OF_STREAM
    return Response(events, media_type="text/event-stream")


def _verdict(result: Classification) -> dict[str, Any]:
    decision = result.decision
    return {"labels": decision.labels, "confidence": decision.confidence, "truncated": result.is_truncated}


def _as_entry(index: int, result: Classification) -> dict[str, Any]:
    probabilities = list(result.probabilities.values())
    entry = {"index": index, "label": result.decision.text, "probs": probabilities, "num_classes": len(probabilities)}
    return entry | _verdict(result)


def _logprobs(result: Classification, alternatives: int) -> dict[str, Any]:
    """The whole answer is one token, whose probability is the confidence. Its alternatives are the likeliest labels."""

    def entry(token: str, probability: float) -> dict[str, Any]:
        logprob = math.log(probability) if probability > 0 else LOWEST_LOGPROB
        return {"token": token, "logprob": logprob, "bytes": list(token.encode())}

    top = [entry(*pair) for pair in result.top(alternatives)]
    answer = entry(result.decision.text, result.decision.confidence)
    return {"content": [answer | {"top_logprobs": top}], "refusal": None}


def _usage(results: list[Classification]) -> dict[str, int]:
    tokens = sum(result.tokens for result in results)
    return {"prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens}
