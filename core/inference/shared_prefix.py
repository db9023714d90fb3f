"""For transformers' `generate`: compute once the tokens that all prompts begin with, and copy their cache to each row.

This serves models with recurrent layers, which the engine cannot run.
"""

import copy
from collections.abc import Sequence
from contextlib import suppress
from inspect import signature
from itertools import takewhile
from typing import Any

import torch

from core.data.tokens.encoded import Encoded
from core.inference.loaded_model import num_virtual_tokens, same_logits
from core.model.heads import without_peft
from core.model.shapes import needs_few_shapes

_FEWEST_TOKENS = 16
# Only prompts of one length can share a batch, since padding would come between the prefix and the rest. So it saves
# time from this share of the prompts' tokens on.
_LEAST_SHARE = 3 / 4


class SharedPrefix:
    """What a model has computed of some first tokens. It holds while the weights do."""

    @torch.no_grad()
    def __init__(self, model: Any, token_ids: list[int]) -> None:
        self.token_ids = token_ids
        self._model = model
        self._cache = model(torch.tensor([token_ids], device=model.device), use_cache=True, logits_to_keep=1).cache

    def __len__(self) -> int:
        return len(self.token_ids)

    def begins(self, prompt: Encoded) -> bool:
        return not prompt.images and prompt.length > len(self) and prompt.input_ids[: len(self)] == self.token_ids

    def arguments(self, attention_mask: torch.Tensor) -> dict[str, Any]:
        """The model's arguments, beside the tokens that follow the prefix, which have this mask."""
        cache = copy.deepcopy(self._cache)
        cache.reorder_cache(attention_mask.new_zeros(len(attention_mask)))
        whole_mask = torch.nn.functional.pad(attention_mask, (len(self), 0), value=1)
        return {"attention_mask": whole_mask, "position_ids": attention_mask.cumsum(1) - 1 + len(self), "cache": cache}

    @torch.no_grad()
    def computes_as_stock(self, prompt: Encoded) -> bool:
        """Whether the rest of a prompt, after the prefix, gives the logits of the whole."""
        whole = torch.tensor([prompt.input_ids], device=self._model.device)
        rest = whole[:, len(self) :]
        expected = self._model(input_ids=whole, logits_to_keep=1).logits
        actual = self._model(input_ids=rest, logits_to_keep=1, **self.arguments(torch.ones_like(rest))).logits
        return same_logits(actual, expected, self._model)


def shared_prefix(model: Any, prompts: Sequence[Encoded], kept: SharedPrefix | None = None) -> SharedPrefix | None:
    """What these prompts share, if that is worth computing apart and the model allows it. One `kept` is used again."""
    texts = [prompt for prompt in prompts if not prompt.images]
    columns = zip(*(prompt.input_ids[:-1] for prompt in texts), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len({*column}) == 1, columns)]
    if kept and all(map(kept.begins, texts)) and (len(texts) < 2 or len(shared) < len(kept) + _FEWEST_TOKENS):
        return kept
    if len(texts) < 2 or len(shared) < _FEWEST_TOKENS or not _allows_prefix(model):
        return None
    if len(shared) * len(texts) < _LEAST_SHARE * sum(prompt.length for prompt in texts):
        return None
    # A model may have no such cache, or be unable to go on from one with several tokens.
    with suppress(AttributeError, NotImplementedError, RuntimeError, ValueError):
        prefix = SharedPrefix(model, shared)
        return prefix if prefix.computes_as_stock(max(texts, key=lambda prompt: prompt.length)) else None
    return None


def _allows_prefix(model: Any) -> bool:
    is_plain = not (model.config.is_encoder_decoder or num_virtual_tokens(model) or needs_few_shapes(model.device))
    takes_arguments = {"position_ids", "logits_to_keep"} <= signature(without_peft(model).forward).parameters.keys()
    return is_plain and takes_arguments and not (model.training or torch.distributed.is_initialized())
