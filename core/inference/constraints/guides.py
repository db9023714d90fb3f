"""Give each prompt of a request its guide, and mask a batch's logits by them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from llguidance import LLMatcher
from transformers import LogitsProcessor

from core.data.examples import Conversation
from core.data.tokens.encode import Encoder
from core.inference.constraints.answers import reply_grammar
from core.inference.constraints.calls import CallGrammar
from core.inference.constraints.guide import Guide
from core.inference.constraints.matchers import compile_grammar
from core.inference.constraints.schema_limits import size_problem
from core.inference.constraints.vocabulary import Vocabulary, vocabulary_of
from core.inference.generation import Constraint, JsonSchema
from core.problems import UserError


class Guides:
    """Compiles the grammars of one request. A constraint that cannot be followed is refused here, before any work."""

    def __init__(self, encoder: Encoder, eos_token_ids: Sequence[int], constraint: Constraint | None) -> None:
        if isinstance(constraint, JsonSchema) and (problem := size_problem(constraint.schema)):
            raise UserError(problem)
        self._encoder = encoder
        self._vocabulary = vocabulary_of(encoder, tuple(eos_token_ids))
        self._constraint = constraint
        self._replies: dict[bool, LLMatcher] = {}  # by whether the prompt has opened a thought
        self._calls: dict[int, LLMatcher] = {}  # by a prompt's index
        self._must_call: set[int] = set()
        if guide := self.for_prompt(-1, is_in_thought=False, max_new_tokens=1):
            guide.ending()  # It raises if no answer can end.

    def allow_calls(self, index: int, conversation: Conversation, must_call: Sequence[str]) -> None:
        """Let a prompt's reply call any of its tools instead of answering; or make it call one of `must_call`."""
        names = must_call or [tool["function"]["name"] for tool in conversation.tools or ()]
        grammar = CallGrammar(self._encoder, self._vocabulary, conversation).of(names)
        self._calls[index] = _compiled(grammar, self._vocabulary)
        if must_call:
            self._must_call.add(index)

    def for_prompt(self, index: int, is_in_thought: bool, max_new_tokens: int) -> Guide | None:
        reply = self._reply(is_in_thought) if self._constraint and index not in self._must_call else None
        calls = self._calls.get(index)
        if not (reply or calls):
            return None
        return Guide(reply, calls, self._vocabulary, self._encoder.thinking.format, is_in_thought, max_new_tokens)

    def _reply(self, is_in_thought: bool) -> LLMatcher:
        assert self._constraint
        if is_in_thought not in self._replies:
            grammar = reply_grammar(self._constraint, self._encoder, self._vocabulary, is_in_thought)
            self._replies[is_in_thought] = _compiled(grammar, self._vocabulary)
        return self._replies[is_in_thought]


@lru_cache(8)
def _compiled(grammar: str, vocabulary: Vocabulary) -> LLMatcher:
    return compile_grammar(grammar, vocabulary)


def bar_others(scores: torch.Tensor, is_allowed: np.ndarray) -> None:
    scores.masked_fill_(torch.from_numpy(~is_allowed).to(scores.device), -torch.inf)


class BeamMask(LogitsProcessor):
    """Masks the scores of a beam search, in which a beam's guide is found by its tokens, since beams change places."""

    def __init__(self, guides: Sequence[Guide | None], start: int) -> None:
        self._prompts = len(guides)
        self._start = start  # where the completions begin in `input_ids`
        self._guides: dict[tuple[int, ...], Guide | None] = {(at,): guide for at, guide in enumerate(guides)}

    def __deepcopy__(self, memo: object) -> "BeamMask":
        """PEFT copies the arguments of `generate` for some models."""
        return self

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        beams = len(input_ids) // self._prompts
        guides = {}
        for beam, written in enumerate(input_ids[:, self._start :].tolist()):
            key = (beam // beams, *written)
            guide = self._guides.get(key[:-1] if written else key)
            if guide and written:
                guide = guide.copy()
                guide.add(written[-1])
            guides[key] = guide
            if guide:
                bar_others(scores[beam], guide.allowed(scores.shape[1]))
        self._guides = guides
        return scores
