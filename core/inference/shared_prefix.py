"""Compute once the tokens that all prompts begin with, such as a system prompt or a few-shot prompt's examples.

A copy of their KV cache for each row of a batch would cost more time than the rest of a step. So the model is given
only what follows them, and an attention function attends to one copy of their keys and values as well.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import signature
from itertools import takewhile
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from core.data.tokens.encoded import Encoded
from core.inference.loaded_model import num_virtual_tokens
from core.model.batches import Batch
from core.model.heads import without_peft
from core.model.private.transformers import attention_implementation, can_set_attention, set_own_attention
from core.model.shapes import needs_few_shapes

_NAME = "tuneboard_shared_prefix"
_FEWEST_TOKENS = 16
_LEAST_SHARE = 1 / 4  # of the prompts' tokens
_ATTENTION_LAYERS = {"full_attention", "sliding_attention"}
_TOLERANCE = {torch.float32: 1e-3, torch.float16: 1e-2, torch.bfloat16: 5e-2}  # as a share of the largest logit
# Generation is paused at each completion. Whoever runs the model meanwhile is in another context, and sees no prefix.
_in_use: ContextVar["SharedPrefix | None"] = ContextVar("shared_prefix", default=None)


class SharedPrefix:
    """The keys and values of some first tokens in each attention layer of a model. It holds while the weights do."""

    def __init__(self, model: Any, token_ids: list[int]) -> None:
        self.token_ids = token_ids
        self.states: dict[torch.nn.Module, tuple[torch.Tensor, torch.Tensor]] = {}  # each (1, heads, tokens, size)
        self.is_recording = False
        self._model = model

    def __len__(self) -> int:
        return len(self.token_ids)

    def begins(self, prompt: Encoded) -> bool:
        return not prompt.images and prompt.length > len(self) and prompt.input_ids[: len(self)] == self.token_ids

    def positions(self, attention_mask: torch.Tensor) -> Batch:
        """The model's argument that puts left-padded rows after the prefix."""
        return {"position_ids": (attention_mask.cumsum(1) - 1).clamp(min=0) + len(self)}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        config = self._model.config.get_text_config()
        stock = attention_implementation(config)
        set_own_attention(config, _NAME)
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)
            set_own_attention(config, stock)

    @torch.no_grad()
    def record(self, prompt: Encoded) -> bool:
        """Run the model on a prompt that begins with the prefix. True if the rest of it gives the same logits alone."""
        input_ids = torch.tensor([prompt.input_ids], device=self._model.device)
        with self.in_use():
            self.is_recording = True
            expected = self._model(input_ids=input_ids, use_cache=False, logits_to_keep=1).logits[0, -1].float()
            self.is_recording = False
            rest = input_ids[:, len(self) :]
            positions = self.positions(torch.ones_like(rest))
            actual = self._model(input_ids=rest, **positions, use_cache=False, logits_to_keep=1).logits[0, -1].float()
        return bool((actual - expected).abs().max() <= _TOLERANCE[self._model.dtype] * expected.abs().max())


def shared_prefix(model: Any, prompts: Sequence[Encoded], kept: SharedPrefix | None = None) -> SharedPrefix | None:
    """What these prompts share, if that is worth computing apart and the model allows it. One `kept` is used again."""
    texts = [prompt for prompt in prompts if not prompt.images]
    columns = zip(*(prompt.input_ids[:-1] for prompt in texts), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len({*column}) == 1, columns)]
    if kept and all(map(kept.begins, texts)) and (len(texts) < 2 or len(shared) < len(kept) + _FEWEST_TOKENS):
        return kept
    is_worth_it = len(shared) * len(texts) >= _LEAST_SHARE * sum(prompt.length for prompt in texts)
    if len(texts) < 2 or len(shared) < _FEWEST_TOKENS or not (is_worth_it and _allows_prefix(model)):
        return None
    prefix = SharedPrefix(model, shared)
    return prefix if prefix.record(min(texts, key=lambda prompt: prompt.length)) else None


def _allows_prefix(model: Any) -> bool:
    """Whether tokens meet only in attention that we can replace, at positions that we can set."""
    base = without_peft(model)
    config = model.config.get_text_config()
    has_only_attention = {*(getattr(config, "layer_types", None) or ())} <= _ATTENTION_LAYERS
    is_plain = not (model.config.is_encoder_decoder or num_virtual_tokens(model) or needs_few_shapes(model.device))
    takes_arguments = {"position_ids", "logits_to_keep"} <= signature(base.forward).parameters.keys()
    is_replaceable = can_set_attention(base) and attention_implementation(config) == "sdpa"
    return has_only_attention and is_plain and takes_arguments and is_replaceable and model.dtype in _TOLERANCE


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
    if prefix and prefix.is_recording:
        prefix.states[module] = (key[:, :, : len(prefix)].clone(), value[:, :, : len(prefix)].clone())
    if not prefix or prefix.is_recording:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **kwargs)
    rows, _, queries, size = query.shape
    scale = kwargs.get("scaling") or size**-0.5
    visible = _visible(attention_mask, queries, key.shape[2], len(prefix), kwargs.get("sliding_window"), query.device)
    prefix_key, prefix_value = prefix.states[module]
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
