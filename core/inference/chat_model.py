"""A teacher or a judge: a model that answers many chats, here or at an OpenAI-compatible endpoint. No torch.

Unlike a `Generator`, it has no token ids, and a prompt that cannot be answered fails alone.
"""

import json
import math
import re
from collections import abc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from core.config.declaration import AUTO
from core.config.job_options import Sampling
from core.problems import Problem, UserError

DEFAULT_MAX_NEW_TOKENS = 1024
_BYTES_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 5
_TEMPLATE_TOKENS = 64  # for a chat template's own words, such as a default system prompt
_FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)

Outcome = Literal[
    "ok",
    "cut_off",  # by `max_new_tokens`
    "empty",
    "refused",  # by the model, or by a content filter
    "too_long",  # The prompt does not fit the context.
    "rejected",  # The model or the endpoint takes other requests, but not this one.
    "failed",  # No completion came, in several tries. Alone of these it is worth asking again on a resume.
]


@dataclass(frozen=True)
class Request:
    """With a `schema`, the messages must still ask for that JSON: not every server can enforce it."""

    messages: list[Any]
    schema: dict[str, Any] | None = None
    max_new_tokens: int | None = None  # in place of the sampling's
    seed: int | None = None  # for an endpoint. The sampling's is not sent: equal prompts would get equal answers.

    def answer_limit(self, sampling: Sampling) -> int:
        if self.max_new_tokens:
            return self.max_new_tokens
        return DEFAULT_MAX_NEW_TOKENS if sampling.max_new_tokens == AUTO else sampling.max_new_tokens

    def estimated_prompt_tokens(self) -> int:
        return math.ceil(self._bytes() / _BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE * len(self.messages)

    def most_prompt_tokens(self) -> int:
        """An upper bound for any tokenizer: no token is shorter than a byte."""
        schema_bytes = len(json.dumps(self.schema)) if self.schema else 0
        return self._bytes() + schema_bytes + 2 * _TOKENS_PER_MESSAGE * len(self.messages) + _TEMPLATE_TOKENS

    def _bytes(self) -> int:
        values = (value for message in self.messages for key, value in message.items() if key != "role")
        return sum(len(str(value).encode(errors="replace")) for value in values)


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0  # with those of reasoning
    # The most that requests may have cost whose answers were lost, as in a timeout. They count against the cap.
    unconfirmed_tokens: int = 0
    is_estimate: bool = False  # The endpoint did not report all of it.

    @property
    def total(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def at_most(self) -> int:
        return self.total + self.unconfirmed_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.unconfirmed_tokens + other.unconfirmed_tokens,
            self.is_estimate or other.is_estimate,
        )


@dataclass(frozen=True)
class Answer:
    index: int  # of its request
    outcome: Outcome
    text: str = ""  # without reasoning, or white space at either end
    usage: Usage = Usage()  # of all its tries
    detail: str = ""  # why it is not `ok`, in the server's words, without any key

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    def json(self) -> Any:
        """The JSON object or list in the text, also in a code fence or amid prose; None if there is none."""
        starts = [at for at in map(self.text.find, "{[") if at >= 0]
        outermost = [self.text[at : self.text.rfind("}" if self.text[at] == "{" else "]") + 1] for at in sorted(starts)]
        for candidate in (self.text, *_FENCED.findall(self.text), *outermost[:1]):
            with suppress(ValueError, RecursionError):
                if isinstance(value := json.loads(candidate, strict=False), dict | list):
                    return value
        return None


Answers = abc.Generator[Answer, None, None]


class TokenCapReached(UserError):
    """The next request could exceed the cap on tokens."""

    @staticmethod
    def at(role: str, cap: int, usage: Usage, needed: int) -> "TokenCapReached":
        counts = {"cap": f"{cap:,}", "used": f"{usage.at_most:,}", "needed": f"{needed:,}"}
        key = f"max_{role}_tokens"
        return TokenCapReached(Problem("token_cap_reached", key, key=key, **counts))


class ChatModel(Protocol):
    name: str  # to show, and to mark rows with
    usage: Usage  # so far. The caller may set it to what earlier attempts and other models have spent of the cap.

    def ask(self, requests: Sequence[Request], sampling: Sampling, stop: Callable[[], bool] = bool) -> Answers:
        """Yield one answer for each request, as soon as it ends. So they come in no fixed order.

        Once `stop()` is true, no more is asked. An endpoint's answers in flight are paid for, and still come: iterate
        to the end. They also come before the `UserError` for what no request can get past, such as a wrong key, a
        server that is down, or `TokenCapReached`.
        """


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
