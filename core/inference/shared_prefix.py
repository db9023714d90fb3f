"""Compute once the tokens that all prompts begin with, such as a system prompt or a few-shot prompt's examples."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from inspect import signature
from itertools import takewhile
from typing import Any

import torch

from core.data.tokens.encoded import Encoded
from core.inference.loaded_model import num_virtual_tokens
from core.inference.prefix_attention import PrefixStates, attending_to, can_attend_to_prefix
from core.model.heads import without_peft
from core.model.shapes import needs_few_shapes

_FEWEST_TOKENS = 16
_TOLERANCE = {torch.float32: 1e-3, torch.float16: 1e-2, torch.bfloat16: 5e-2}  # as a share of the largest logit


class SharedPrefix(ABC):
    """What a model has computed of some first tokens. It holds while the weights do."""

    allows_padding: bool
    least_share: float  # of the prompts' tokens, from which it saves time

    def __init__(self, model: Any, token_ids: list[int]) -> None:
        self.token_ids = token_ids
        self._model = model

    def __len__(self) -> int:
        return len(self.token_ids)

    def begins(self, prompt: Encoded) -> bool:
        return not prompt.images and prompt.length > len(self) and prompt.input_ids[: len(self)] == self.token_ids

    @abstractmethod
    def compute(self, input_ids: torch.Tensor) -> torch.Tensor:
        """Compute the prefix of a prompt. Returns the logits after the whole prompt, as the stock model gives them."""

    @abstractmethod
    def arguments(self, attention_mask: torch.Tensor) -> dict[str, Any]:
        """The model's arguments, beside the tokens that follow the prefix, which have this mask."""

    def in_use(self) -> AbstractContextManager[None]:
        return nullcontext()

    @torch.no_grad()
    def computes_as_stock(self, prompt: Encoded) -> bool:
        """Compute the prefix, and check that the rest of the prompt then gives the stock model's logits."""
        input_ids = torch.tensor([prompt.input_ids], device=self._model.device)
        expected = self.compute(input_ids)
        rest = input_ids[:, len(self) :]
        with self.in_use():
            actual = self._last_logits(rest, **self.arguments(torch.ones_like(rest)))
        return bool((actual - expected).abs().max() <= _TOLERANCE[self._model.dtype] * expected.abs().max())

    def _last_logits(self, input_ids: torch.Tensor, **arguments: Any) -> torch.Tensor:
        return self._model(input_ids=input_ids, logits_to_keep=1, **arguments).logits[0, -1].float()

    def _positions(self, attention_mask: torch.Tensor) -> torch.Tensor:
        return (attention_mask.cumsum(1) - 1).clamp(min=0) + len(self)


class _AttendedPrefix(SharedPrefix):
    """Every row attends to one copy of the prefix's keys and values."""

    allows_padding = True
    least_share = 1 / 4

    def compute(self, input_ids: torch.Tensor) -> torch.Tensor:
        self._states = PrefixStates(len(self))
        with self.in_use():
            return self._last_logits(input_ids)

    def arguments(self, attention_mask: torch.Tensor) -> dict[str, Any]:
        return {"attention_mask": attention_mask, "position_ids": self._positions(attention_mask)}

    def in_use(self) -> AbstractContextManager[None]:
        return attending_to(self._states, self._model)


class _CopiedPrefix(SharedPrefix):
    """Each row gets a copy of the cache, for a model with recurrent layers or an attention of its own."""

    allows_padding = False  # It would come between the prefix and the rest.
    least_share = 3 / 4

    def compute(self, input_ids: torch.Tensor) -> torch.Tensor:
        self._cache = self._model(input_ids=input_ids[:, : len(self)], use_cache=True, logits_to_keep=1).cache
        return self._last_logits(input_ids)

    def arguments(self, attention_mask: torch.Tensor) -> dict[str, Any]:
        cache = copy.deepcopy(self._cache)
        cache.reorder_cache(attention_mask.new_zeros(len(attention_mask)))
        whole_mask = torch.nn.functional.pad(attention_mask, (len(self), 0), value=1)
        return {"attention_mask": whole_mask, "position_ids": self._positions(attention_mask), "cache": cache}


def shared_prefix(model: Any, prompts: Sequence[Encoded], kept: SharedPrefix | None = None) -> SharedPrefix | None:
    """What these prompts share, if that is worth computing apart and the model allows it. One `kept` is used again."""
    texts = [prompt for prompt in prompts if not prompt.images]
    columns = zip(*(prompt.input_ids[:-1] for prompt in texts), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len({*column}) == 1, columns)]
    if kept and all(map(kept.begins, texts)) and (len(texts) < 2 or len(shared) < len(kept) + _FEWEST_TOKENS):
        return kept
    if len(texts) < 2 or len(shared) < _FEWEST_TOKENS or not _allows_prefix(model):
        return None
    prefix = (_AttendedPrefix if can_attend_to_prefix(model) else _CopiedPrefix)(model, shared)
    if len(shared) * len(texts) < prefix.least_share * sum(prompt.length for prompt in texts):
        return None
    # A model may have no such cache, or be unable to go on from one with several tokens.
    with suppress(AttributeError, NotImplementedError, RuntimeError, ValueError):
        return prefix if prefix.computes_as_stock(max(texts, key=lambda prompt: prompt.length)) else None
    return None


def _allows_prefix(model: Any) -> bool:
    is_plain = not (model.config.is_encoder_decoder or num_virtual_tokens(model) or needs_few_shapes(model.device))
    takes_arguments = {"position_ids", "logits_to_keep"} <= signature(without_peft(model).forward).parameters.keys()
    return is_plain and takes_arguments and model.dtype in _TOLERANCE
