"""Attention in which every row of a batch also sees one copy of a prefix's keys and values.

A copy of a long prefix's KV cache for each row would cost more time than all the rest of a decoding step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from core.model.heads import without_peft
from core.model.private.transformers import attention_implementation, can_set_attention, set_own_attention

_NAME = "tuneboard_shared_prefix"
_ATTENTION_LAYERS = {"full_attention", "sliding_attention"}


@dataclass
class PrefixStates:
    """Each attention layer's keys and values, (1, heads, length, size). The first forward pass records them."""

    length: int
    by_layer: dict[torch.nn.Module, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)


# Generation is paused at each completion. Whoever runs the model meanwhile is in another context, and sees no prefix.
_in_use: ContextVar[PrefixStates | None] = ContextVar("prefix_states", default=None)


def can_attend_to_prefix(model: Any) -> bool:
    """Whether the model's tokens meet only in attention, which we can replace."""
    config = model.config.get_text_config()
    has_only_attention = {*(getattr(config, "layer_types", None) or ())} <= _ATTENTION_LAYERS
    return has_only_attention and can_set_attention(without_peft(model)) and attention_implementation(config) == "sdpa"


@contextmanager
def attending_to(states: PrefixStates, model: Any) -> Iterator[None]:
    config = model.config.get_text_config()
    stock = attention_implementation(config)
    set_own_attention(config, _NAME)
    token = _in_use.set(states)
    try:
        yield
    finally:
        _in_use.reset(token)
        set_own_attention(config, stock)


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    """transformers' `sdpa`, with the prefix before each row. The tensors are (rows, heads, tokens, size)."""
    prefix = _in_use.get()
    if not prefix or module not in prefix.by_layer:
        if prefix:
            prefix.by_layer[module] = (key[:, :, : prefix.length].clone(), value[:, :, : prefix.length].clone())
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **kwargs)
    rows, _, queries, size = query.shape
    scale = kwargs.get("scaling") or size**-0.5
    visible = _visible(attention_mask, queries, key.shape[2], prefix.length, kwargs.get("sliding_window"), query.device)
    prefix_key, prefix_value = prefix.by_layer[module]
    if queries == 1:
        output = _attend_one_token(query * scale, key, value, prefix_key[0], prefix_value[0], visible)
    else:
        key = torch.cat([prefix_key.expand(rows, -1, -1, -1), key], 2)
        value = torch.cat([prefix_value.expand(rows, -1, -1, -1), value], 2)
        output = scaled_dot_product_attention(query, key, value, visible, scale=scale, enable_gqa=True)
    return output.transpose(1, 2).contiguous(), None


def _visible(
    mask: torch.Tensor | None, queries: int, keys: int, prefix: int, window: int | None, device: torch.device
) -> torch.Tensor:
    """Whether a query sees each token of the prefix and of its own row: (rows or 1, 1, queries, prefix + keys)."""
    if mask is None:
        mask = torch.ones(1, 1, queries, keys, dtype=torch.bool, device=device).tril(keys - queries)
    own_tokens = mask.sum(-1, keepdim=True)
    tokens_to_the_end = torch.arange(prefix, 0, -1, device=device)
    return torch.cat([own_tokens + tokens_to_the_end <= (window or prefix + keys), mask], -1)


def _attend_one_token(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    prefix_key: torch.Tensor,
    prefix_value: torch.Tensor,
    visible: torch.Tensor,
) -> torch.Tensor:
    """A decoding step, in which all rows read the prefix in one product. Its tensors are (KV heads, tokens, size)."""
    rows, heads, _, size = query.shape
    grouped = query.reshape(rows, len(prefix_key), -1, size)  # (rows, KV heads, the query heads of each, size)
    scores = [torch.einsum("rhgs,hts->rhgt", grouped, prefix_key), grouped @ key.transpose(2, 3)]
    weights = torch.cat(scores, -1).float().masked_fill(~visible, -torch.inf).softmax(-1).to(value.dtype)
    on_prefix, on_own = weights.split([prefix_key.shape[1], key.shape[2]], -1)
    return (torch.einsum("rhgt,hts->rhgs", on_prefix, prefix_value) + on_own @ value).reshape(rows, heads, 1, -1)


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
