"""The one interface through which text is generated: by training, evaluation, export, chat and `serve`."""

import threading
from collections import abc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from core.config.job_options import Sampling
from core.data.answer_format import AnswerFormat
from core.data.tokens.call_formats import ToolCall
from core.data.tokens.encoded import Encoded


@dataclass(frozen=True)
class Chat:
    """A conversation to answer, in any form that a data file may hold it in. Images must be data URLs."""

    messages: list[Any]
    tools: Any = None
    must_call: Sequence[str] = ()  # the names of the tools of which the answer has to call one


@dataclass(frozen=True)
class JsonSchema:
    """A schema that a client has given. An answer has an object's keys in the order of its `properties`."""

    schema: dict[str, Any]


class ScoredToken(NamedTuple):
    written: bytes  # A character may take several tokens.
    logprob: float
    likeliest: Sequence["ScoredToken"] = ()  # at its position


Constraint = AnswerFormat | JsonSchema
# `Encoded` is for a caller that holds the exact tokens of training. Only a generator with that tokenizer can take it.
Prompt = Chat | Encoded
FinishReason = Literal["eos", "stop", "length"]  # an EOS token, a stop text, or `max_new_tokens`
TextCallback = Callable[[int, str], object]  # is given a prompt's index, and the next piece of its completion
TokensCallback = Callable[[int, list[ScoredToken]], object]


@dataclass(frozen=True)
class Completion:
    index: int  # of its prompt
    # Without the EOS token, the stop text, or white space at either end. Whatever the model's own form, its reasoning
    # is in <think> tags, and a tool call is JSON.
    text: str
    token_ids: list[int]  # all that were generated, with the EOS token
    finish_reason: FinishReason
    prompt_tokens: int
    # One for each of `token_ids`, if asked for. They are the model's own, before temperature, top-p or a penalty.
    logprobs: list[float] | None = None
    tool_calls: Sequence[ToolCall] = ()  # only of a `Chat` with tools
    # With `logprobs`: the probability of the answer, given the reasoning, among those that the constraint allows.
    # It is 0 for one that was cut off.
    confidence: float | None = None
    # The constraint has masked the likeliest token, or completed the answer. If not, greedy decoding needed none.
    was_steered: bool = False

    @property
    def ended(self) -> bool:
        """It was not cut off by `max_new_tokens`."""
        return self.finish_reason != "length"

    @property
    def content_ids(self) -> list[int]:
        """`token_ids` without the EOS token."""
        return self.token_ids[:-1] if self.finish_reason == "eos" else self.token_ids


Completions = abc.Generator[Completion, None, None]


class Generator(Protocol):
    def generate(
        self,
        prompts: Sequence[Prompt],
        sampling: Sampling,
        *,
        stop: Sequence[str] = (),
        constraint: Constraint | None = None,
        logprobs: bool = False,
        top_logprobs: int = 0,
        on_tokens: TokensCallback | None = None,
        on_text: TextCallback | None = None,
        on_reasoning: TextCallback | None = None,
        cancel: threading.Event | None = None,
    ) -> Completions:
        """Yield one completion for each prompt, as soon as it ends. So they come in no fixed order.

        The call itself raises `UserError` for a prompt that cannot be answered. The work is done as the result is
        iterated, which one thread must do. To stop early, close the result, or set `cancel` from any thread.
        Unfinished completions are then dropped.

        A completion ends before the first of the `stop` texts. `on_reasoning` streams its reasoning, and `on_text`
        its content. Where it may call a tool, the content comes in one piece at the end, without the calls. With
        `logprobs`, `on_tokens` is given the tokens of each piece of content just before, each with its `top_logprobs`.

        A `constraint` holds the answer, and leaves reasoning and tool calls free. An answer that reaches
        `max_new_tokens` is completed in the shortest way, so that it is valid too. Its `finish_reason` is `length`.
        """


def in_prompt_order(completions: Iterable[Completion]) -> list[Completion]:
    return sorted(completions, key=lambda completion: completion.index)
