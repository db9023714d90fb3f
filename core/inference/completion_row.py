"""One prompt's completion while it is generated: what it may go on with, where it ends, and what is streamed."""

import math
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch

from core.config.job_options import Sampling
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.replies import Reply
from core.inference.constraints.guide import Guide
from core.inference.constraints.guides import Guides
from core.inference.constraints.vocabulary import vocabulary_of
from core.inference.decoding import Decoding
from core.inference.generation import Completion, FinishReason, ScoredToken, TextCallback, TokensCallback
from core.inference.text_stream import TextStream

_PROMPT_ENDING_TOKENS = 32  # enough for the opening of a thought, even if it is spelt out

EndsEarly = Callable[[int, list[int]], bool]  # is given a prompt's index, and its completion's tokens so far


@dataclass(frozen=True)
class Request:
    """The arguments of one call of `generate`, but for its prompts' tokens."""

    sampling: Sampling
    stop: Sequence[str]
    logprobs: bool
    on_text: TextCallback | None
    on_reasoning: TextCallback | None
    cancel: threading.Event
    tools: Mapping[int, list[dict[str, Any]] | None] = field(default_factory=dict)  # by a prompt's index
    guides: Guides | None = None
    top_logprobs: int = 0
    on_tokens: TokensCallback | None = None
    ends_early: EndsEarly | None = None
    only_confidence: bool = False


class Row:
    """One prompt and its completion so far. It leaves its batch when it has finished, has failed or is dropped."""

    def __init__(self, index: int, prompt: Encoded, request: Request, encoder: Encoder, decoding: Decoding) -> None:
        self.index = index
        self.prompt = prompt
        self.token_ids: list[int] = []
        self.finish_reason: FinishReason | None = None
        self.was_steered = False
        self.error: Exception | None = None
        self.request = request
        self.decoding = decoding
        self._was_dropped = False
        self._seed = decoding.seed
        if decoding.temperature and decoding.seed is None:  # from torch, whose state a checkpoint holds
            self._seed = int(torch.randint(2**62, (), device="cpu"))
        self._encoder = encoder
        self._tools = request.tools.get(index)
        self._is_streamed = bool(request.on_text or request.on_reasoning)
        self._stream = TextStream(encoder.tokenizer, request.stop) if request.stop or self._is_streamed else None
        self._opened = encoder.reader.opened_thought(encoder.decode(prompt.input_ids[-_PROMPT_ENDING_TOKENS:]))
        self._sent = Reply()
        self._logprobs: list[float] = []
        self._among_allowed: list[float] = []  # each token's log-probability among those that the guide allowed
        self._unsent: list[ScoredToken] = []
        self._completed: str | None = None  # the whole text, if the guide had to complete it

    @cached_property
    def guide(self) -> Guide | None:
        guides = self.request.guides
        return guides.for_prompt(self.index, bool(self._opened), self.decoding.max_new_tokens) if guides else None

    @cached_property
    def random(self) -> np.random.Generator:
        """Its own random numbers, so that its tokens do not depend on the other rows."""
        return np.random.default_rng([(self._seed or 0) % 2**64, self.index])

    @property
    def is_dropped(self) -> bool:
        return not (self.finish_reason or self.error) and (self._was_dropped or self.request.cancel.is_set())

    @property
    def is_over(self) -> bool:
        return bool(self.finish_reason or self.error or self.is_dropped)

    def drop(self) -> None:
        """Give up the row. Any thread may."""
        self._was_dropped = True

    @contextmanager
    def failing_alone(self) -> Iterator[None]:
        """A context whose error, from a grammar or a callback, ends this row only. `completion` raises it."""
        try:
            yield
        except Exception as error:
            self.error = error

    def add(self, token: int, logprobs: torch.Tensor | None = None) -> None:
        """Append a token, stream its text, and finish if it is the last. `logprobs` is (vocabulary,), on the CPU."""
        if logprobs is not None:
            self._score(token, logprobs)
        self.token_ids.append(token)
        if token in self.decoding.eos_token_ids:
            self.finish("eos")
            return
        if self.guide:
            self.guide.add(token)
        if self._stream and self._stream.add(token):
            self._send(self._stream.text, is_partial=True)
        is_at_limit = len(self.token_ids) == self.decoding.max_new_tokens
        ends_early = self.request.ends_early
        if self._stream and self._stream.stopped:
            self.finish("stop")
        elif is_at_limit or (ends_early and ends_early(self.index, self.token_ids)):
            self.finish("length")

    def finish(self, reason: FinishReason) -> None:
        self.finish_reason = reason
        if self.guide and reason != "stop" and (ending := self.guide.ending()):
            kept, text = ending
            self._completed = self._encoder.decode(self.token_ids[:kept]) + text
            self.was_steered = True
        if self._stream:
            self._stream.flush()
            self._send(self._completed or self._stream.text, is_partial=False)

    def completion(self) -> Completion:
        if self.error:
            raise self.error
        assert self.finish_reason
        if self._stream and self._stream.stopped:
            written = self._stream.text
        else:
            token_ids = self.token_ids[:-1] if self.finish_reason == "eos" else self.token_ids
            written = self._completed or self._encoder.decode(token_ids)
        reader = self._encoder.reader
        return Completion(
            self.index,
            reader.standard_text(self._opened + written),
            self.token_ids,
            self.finish_reason,
            self.prompt.length,
            self._logprobs if self.request.logprobs and not self.request.only_confidence else None,
            reader.read(self._opened + written, self._tools).tool_calls,
            self._confidence(written) if self.request.logprobs else None,
            self.was_steered or bool(self.request.only_confidence and self.guide),
        )

    def _score(self, token: int, logprobs: torch.Tensor) -> None:
        logprob = among_allowed = logprobs[token].item()
        if self.guide and self.guide.has_answered:
            among_allowed = 0
        elif self.guide:
            allowed = logprobs.numpy()[self.guide.allowed(len(logprobs))]
            among_allowed -= torch.from_numpy(allowed).logsumexp(0).item()
        self._logprobs.append(logprob)
        self._among_allowed.append(among_allowed)
        if self.request.on_tokens and token not in self.decoding.eos_token_ids:
            bytes_of = vocabulary_of(self._encoder, self.decoding.eos_token_ids).bytes_of
            values, tokens = logprobs.topk(self.request.top_logprobs)
            likeliest = [*map(ScoredToken, map(bytes_of, tokens.tolist()), values.tolist())]
            self._unsent.append(ScoredToken(bytes_of(token), logprob, likeliest))

    def _confidence(self, written: str) -> float:
        if self.finish_reason == "length" or self._completed:
            return 0.0
        thought = self._encoder.thinking.format
        start = 0
        if thought.closing_tag in written and thought.opening_tag in (self._opened + written).partition('"')[0]:
            lengths = range(len(self.token_ids))
            start = bisect_left(
                lengths, True, key=lambda n: thought.closing_tag in self._encoder.decode(self.token_ids[:n])
            )
        total = sum(self._among_allowed[start:])
        return 0.0 if math.isnan(total) else math.exp(min(total, 0))

    def _send(self, written: str, is_partial: bool) -> None:
        """Stream what the text so far adds to the reasoning and to the content."""
        if not self._is_streamed:
            return
        reply = self._encoder.reader.read(self._opened + written, self._tools, is_partial)
        reasoning = reply.reasoning[len(self._sent.reasoning) :]
        # A client compares a label as it comes, so no white space may follow it.
        content = (reply.content.rstrip() if self.guide else reply.content)[len(self._sent.content) :]
        if self.request.on_reasoning and reasoning:
            self.request.on_reasoning(self.index, reasoning)
        if self.request.on_tokens and content:
            self.request.on_tokens(
                self.index, self._unsent if self._sent.content else _last_with(self._unsent, content)
            )
            self._unsent = []
        if self.request.on_text and content:
            self.request.on_text(self.index, content)
        self._sent = Reply(self._sent.reasoning + reasoning, self._sent.content + content)


def _last_with(tokens: list[ScoredToken], text: str) -> list[ScoredToken]:
    """As few of the last tokens as hold the text. Those before them wrote the reasoning, or the template's markers."""
    written = b""
    for start in reversed(range(len(tokens))):
        written = tokens[start].written + written
        if text in written.decode(errors="replace"):
            return tokens[start:]
    return tokens
