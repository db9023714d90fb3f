"""Keep one completion within its grammars, token by token."""

import copy
from itertools import chain
from typing import Self

import numpy as np
from llguidance import LLMatcher

from core.data.tokens.thinking import ThoughtFormat
from core.inference.constraints.matchers import require_sound, tokens_to_the_end
from core.inference.constraints.vocabulary import Vocabulary

_ANSWER_SHARE = 1 / 4  # of `max_new_tokens`: what reasoning must leave to the answer


class Guide:
    """A completion follows the grammar of a `reply` or that of tool `calls`, as it chooses. Both are copied.

    Reasoning is ended early enough for an answer. `is_in_thought` says that the prompt has opened it.
    """

    def __init__(
        self,
        reply: LLMatcher | None,
        calls: LLMatcher | None,
        vocabulary: Vocabulary,
        thought: ThoughtFormat,
        is_in_thought: bool,
        max_new_tokens: int,
    ) -> None:
        self._reply = reply
        self._matchers = [matcher.deep_copy() for matcher in (reply, calls) if matcher]
        self._vocabulary = vocabulary
        self._thought = thought
        self._tokens: list[int] = []
        self._written = thought.opening_tag.encode() if is_in_thought else b""
        self._last_of_thought = int(max_new_tokens * (1 - _ANSWER_SHARE))
        self._forced: list[int] = []  # the rest of the tag that ends the reasoning
        self._mask: np.ndarray | None = None

    def copy(self) -> Self:
        guide = copy.copy(self)
        guide._matchers = [matcher.deep_copy() for matcher in self._matchers]
        return guide

    @property
    def has_answered(self) -> bool:
        """The answer is complete, and white space has followed it. No further token changes it."""
        return self._written[-1:].isspace() and any(matcher.is_accepting() for matcher in self._matchers)

    def allowed(self, width: int) -> np.ndarray:
        """Whether each of the model's `width` tokens may come next. An EOS token may, too, if nothing else can."""
        if self._mask is None or len(self._mask) != width:
            mask = np.zeros(width, bool)
            known = min(width, self._vocabulary.size)
            for matcher in self._matchers:
                mask[:known] |= np.frombuffer(matcher.compute_logit_bias(), np.uint8)[:known] > 0
                require_sound(matcher)
            if self._forced and mask[self._forced[0]]:
                mask &= np.arange(width) == self._forced[0]
            may_end = any(matcher.is_accepting() for matcher in self._matchers) or not mask.any()
            mask[[token for token in self._vocabulary.eos_token_ids if token < width]] = may_end
            self._mask = mask
        return self._mask

    def add(self, token: int) -> None:
        """Take a token that is no EOS token. After one that was not allowed, as in a dead beam, nothing is."""
        self._mask = None
        is_known = token < self._vocabulary.size
        self._matchers = [matcher for matcher in self._matchers if is_known and matcher.consume_token(token)]
        if not self._matchers:
            return
        self._tokens = [*self._tokens, token]
        self._written += self._vocabulary.written[token]
        self._forced = self._forced[1:] if self._forced[:1] == [token] else self._forced
        if len(self._tokens) == self._last_of_thought and self._is_in_thought(self._written):
            self._forced = self._vocabulary.encode(self._thought.closing_tag)

    def ending(self) -> tuple[int, str] | None:
        """For a reply that was cut off, how many of its tokens stand, and the text after them that makes it valid.

        A tool call gets none: somebody would run it with the arguments that we made up.
        """
        if not self._reply or any(matcher.is_accepting() for matcher in self._matchers):
            return None
        tokens = self._tokens
        written = self._written
        while written.decode(errors="ignore").encode() != written:  # It ends in half a character.
            written = written.removesuffix(self._vocabulary.written[tokens[-1]])
            tokens = tokens[:-1]
        matcher = self._reply.deep_copy()
        if not matcher.consume_tokens(tokens):
            return None
        start = len(written)
        closing = self._vocabulary.spell(self._thought.closing_tag)
        for token in chain([None], tokens_to_the_end(matcher, self._vocabulary)):
            written += b"" if token is None else self._vocabulary.written[token]
            if self._is_in_thought(written) and matcher.validate_tokens(closing) == len(closing):
                matcher.consume_tokens(closing)
                written += self._thought.closing_tag.encode()
        return len(tokens), written[start:].decode()

    def _is_in_thought(self, written: bytes) -> bool:
        before, is_opened, thought = written.partition(self._thought.opening_tag.encode())
        is_in_answer = b'"' in before
        return bool(is_opened) and not is_in_answer and self._thought.closing_tag.encode() not in thought
