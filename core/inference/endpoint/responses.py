"""What a response means: a completion, a request's own failure, or a reason to wait."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from core.data.reasoning import strip_reasoning
from core.inference.chat_model import Outcome, Request, Usage, estimate_tokens
from core.inference.endpoint.client import Response

_TOO_LONG = re.compile(
    r"context.?(length|size|window)|maximum (model )?length|(prompt|input|conversation|request|string).{0,20}"
    r"(too.(long|large)|exceeds)|too many (input )?tokens|reduce the length|input token count"
)
_FILTERED = re.compile(r"content.?(filter|policy|management)|invalid_prompt|moderation|flagged|usage polic")
_NO_QUOTA = re.compile(r"insufficient.(quota|balance|credits|funds)|billing.(hard.limit|not.active)|credit balance")
_FILTER_REASONS = ("content_filter", "refusal", "safety", "recitation", "prohibited_content")
_CUT_REASONS = ("length", "max_tokens", "model_length")
_BROKEN_REASONS = ("error", "abort", "insufficient_system_resource")


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str
    usage: Usage
    detail: str
    has_reasoning: bool


def read_reply(response: Response, request: Request) -> Reply | None:
    """None if the body is no chat completion."""
    choices = response.body.get("choices") if isinstance(response.body, dict) else None
    choice = _mapping(choices[0]) if isinstance(choices, list) and choices else {}
    message = _mapping(choice.get("message"))
    reason = str(choice.get("finish_reason")).lower()
    content = message.get("content") or ""
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(content, list):  # in parts, as Mistral's reasoning models answer
        parts = [*map(_mapping, content)]
        reasoning = [part for part in parts if part.get("type") == "thinking"] or reasoning
        content = "".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")
    is_filtered = reason.startswith(_FILTER_REASONS)
    if not (message or is_filtered) or not isinstance(content, str) or reason in _BROKEN_REASONS:
        return None
    content = content.strip()
    text = content if content.startswith(("{", "[")) else strip_reasoning(content)
    reported = _mapping(response.body.get("usage"))
    hidden = _mapping(reported.get("completion_tokens_details")).get("reasoning_tokens")
    estimate = Usage(request.estimated_prompt_tokens(), estimate_tokens(f"{reasoning}{content}"), is_estimate=True)
    outcome: Outcome = "ok" if text else "empty"
    detail = ""
    if is_filtered or message.get("refusal"):
        outcome = "refused"
        detail = Response(0, message.get("refusal") or reason).message
    elif reason in _CUT_REASONS:
        outcome = "cut_off"
    has_reasoning = bool(reasoning or hidden or text != content)
    return Reply(outcome, text, _usage(reported) or estimate, detail, has_reasoning)


def with_true_status(response: Response) -> Response:
    """OpenRouter sends 200 before it knows, and then an error that holds the status."""
    code = response.error.get("code") if response.status == 200 else None
    return replace(response, status=code) if isinstance(code, int) and 400 <= code < 600 else response


def error_words(response: Response) -> str:
    return " ".join(str(value) for value in response.error.values()).lower()


def own_fault(response: Response) -> Outcome | None:
    """The outcome, if an error is about this request's prompt alone."""
    words = error_words(response)
    if response.status in (400, 403, 422) and _FILTERED.search(words):
        return "refused"
    if response.status == 429:  # It is larger than a whole minute's allowance.
        return "too_long" if "request too large" in words else None
    return (
        "too_long"
        if response.status == 413 or (response.status in (400, 422, 500) and _TOO_LONG.search(words))
        else None
    )


def is_out_of_quota(response: Response) -> bool:
    return response.status == 402 or (response.status >= 400 and bool(_NO_QUOTA.search(error_words(response))))


def retry_after(response: Response) -> float | None:
    """The seconds that the server asks us to wait."""
    headers = response.headers
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if not math.isnan(seconds := float(headers[name]) / per_second):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - now, 0)
    return None


def _usage(reported: dict[str, Any]) -> Usage | None:
    prompt, completion, total = (reported.get(f"{part}_tokens") for part in ("prompt", "completion", "total"))
    if not (isinstance(prompt, int) and isinstance(completion, int) and prompt > 0 and completion >= 0):
        return None
    # Gemini and xAI count reasoning in the total alone.
    return Usage(prompt, max(completion, total - prompt) if isinstance(total, int) else completion)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
