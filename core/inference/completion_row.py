"""One prompt's completion while it is generated: what it may go on with, where it ends, and what is streamed."""

import math
import threading
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from core.config.job_options import Sampling
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.replies import Reply
from core.inference.constraints.guides import Guides
from core.inference.constraints.vocabulary import vocabulary_of
from core.inference.generation import Completion, FinishReason, ScoredToken, TextCallback, TokensCallback
from core.inference.text_stream import TextStream

_PROMPT_ENDING_TOKENS = 32  # enough for the opening of a thought, even if it is spelt out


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


class Row:
    def __init__(self, index: int, prompt: Encoded, request: Request, encoder: Encoder, kwargs: dict) -> None:
        self.index = index
        self.prompt = prompt
        self.token_ids: list[int] = []
        self.finish_reason: FinishReason | None = None
        self.was_steered = False
        self._request = request
        self._encoder = encoder
        self._tools = request.tools.get(index)
        self._eos_token_ids = kwargs["eos_token_id"]
        self._max_new_tokens = kwargs["max_new_tokens"]
        self._is_streamed = bool(request.on_text or request.on_reasoning)
        self._stream = TextStream(encoder.tokenizer, request.stop) if request.stop or self._is_streamed else None
        self._opened = encoder.reader.opened_thought(encoder.decode(prompt.input_ids[-_PROMPT_ENDING_TOKENS:]))
        self._sent = Reply()
        self._logprobs: list[float] = []
        self._among_allowed: list[float] = []  # each token's log-probability among those that the guide allowed
        self._unsent: list[ScoredToken] = []
        self._completed: str | None = None  # the whole text, if the guide had to complete it
        guides = request.guides
        self.guide = guides.for_prompt(index, bool(self._opened), self._max_new_tokens) if guides else None

    @property
    def has_streamed(self) -> bool:
        return bool(self._sent.reasoning or self._sent.content)

    def masked(self, scores: torch.Tensor) -> torch.Tensor:
        """The next token's scores, without those that the guide forbids."""
        if not self.guide or self.finish_reason:
            return scores
        is_allowed = self.guide.allowed(len(scores)).to(scores.device)
        self.was_steered |= not is_allowed[scores.argmax()].item()
        return scores.masked_fill(~is_allowed, -torch.inf)

    def add(self, token: int, logprobs: torch.Tensor | None = None) -> None:
        """`logprobs` are the model's at this step, for the whole vocabulary."""
        if logprobs is not None:
            self._score(token, logprobs)
        self.token_ids.append(token)
        if token in self._eos_token_ids:
            return self.finish("eos")
        if self.guide:
            self.guide.add(token)
        if self._stream:
            if self._stream.add(token):
                self._send(self._stream.text, is_partial=True)
            if self._stream.stopped:
                return self.finish("stop")
        if len(self.token_ids) == self._max_new_tokens:
            self.finish("length")
        return None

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
            self._logprobs if self._request.logprobs else None,
            reader.read(self._opened + written, self._tools).tool_calls,
            self._confidence(written) if self._request.logprobs else None,
            self.was_steered,
        )

    def _score(self, token: int, logprobs: torch.Tensor) -> None:
        logprob = among_allowed = logprobs[token].item()
        if self.guide and self.guide.has_answered:
            among_allowed = 0
        elif self.guide:
            among_allowed -= logprobs[self.guide.allowed(len(logprobs)).to(logprobs.device)].logsumexp(0).item()
        self._logprobs.append(logprob)
        self._among_allowed.append(among_allowed)
        if self._request.on_tokens and token not in self._eos_token_ids:
            bytes_of = vocabulary_of(self._encoder, tuple(self._eos_token_ids)).bytes_of
            values, tokens = logprobs.topk(self._request.top_logprobs)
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
        if self._request.on_reasoning and reasoning:
            self._request.on_reasoning(self.index, reasoning)
        if self._request.on_tokens and content:
            self._request.on_tokens(
                self.index, self._unsent if self._sent.content else _last_with(self._unsent, content)
            )
            self._unsent = []
        if self._request.on_text and content:
            self._request.on_text(self.index, content)
        self._sent = Reply(self._sent.reasoning + reasoning, self._sent.content + content)


def _last_with(tokens: list[ScoredToken], text: str) -> list[ScoredToken]:
    """As few of the last tokens as hold the text. Those before them wrote the reasoning, or the template's markers."""
    written = b""
    for start in reversed(range(len(tokens))):
        written = tokens[start].written + written
        if text in written.decode(errors="replace"):
            return tokens[start:]
    return tokens
