"""Attention over the KV cache for a flat batch, registered with transformers under `NAME`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from core.inference.engine.blocks import SHARED, Costs, Span, batched_blocks, common_prefix
from core.inference.engine.kv_cache import KvCache
from core.model.attention_weights import attention_weights
from core.model.private.torch import cpu_attention
from core.model.products import compute_dtype
from core.model.window_mask import WindowMask, describe_mask

NAME = "tuneboard_engine"
_CPU_COSTS = Costs(call=1500, block=500, most_keys=4096, key_multiple=1)  # What it gathers stays in the CPU's cache.
_ACCELERATOR_COSTS = Costs(call=200_000, block=0, most_keys=65_536, key_multiple=16)
_LONG_PREFIX = 128  # tokens

_Index = torch.Tensor | slice


class _Call(NamedTuple):
    places: _Index  # of the queries in the pass: (blocks * queries)
    slots: _Index  # (blocks * keys)
    mask: torch.Tensor  # to add to the scores: (blocks, 1, queries * the query heads of a KV head, keys)


class _Plan(NamedTuple):
    calls: list[_Call]
    order: _Index  # each token's place among the calls' outputs
    prefix: _Index | None  # the slots that every query sees, which the calls leave out


@dataclass
class EnginePass:
    """One forward pass, as attention needs it. The layers that are alike share a plan."""

    cache: KvCache
    spans: list[Span]
    written_slots: torch.Tensor  # one for each token
    _plans: dict[tuple[int | None, int, torch.dtype, bool], _Plan] = field(default_factory=dict)

    def plan(self, window: int | None, groups: int, dtype: torch.dtype, may_split: bool) -> _Plan:
        key = (window, groups, dtype, may_split)
        if key not in self._plans:
            is_within_window = window and all(len(span.slots) <= window for span in self.spans)
            self._plans[key] = self.plan(None, *key[1:]) if is_within_window else self._new_plan(*key)
        return self._plans[key]

    def _new_plan(self, window: int | None, groups: int, dtype: torch.dtype, may_split: bool) -> _Plan:
        device = self.written_slots.device
        spans = self.spans
        prefix = None
        if may_split and not window and len(spans) > 1 and (shared := common_prefix(spans)) >= _LONG_PREFIX:
            prefix = _index(spans[0].slots[:shared], device)
            spans = [span._replace(slots=span.slots[shared:]) for span in spans]
        order = np.empty(len(self.written_slots), np.int64)
        calls = []
        outputs = 0
        for batch, counts in batched_blocks(spans, window, _CPU_COSTS if device.type == "cpu" else _ACCELERATOR_COSTS):
            is_real = np.arange(batch.shape[0]) < np.array(counts)[:, None]
            order[batch.queries[0][is_real]] = outputs + np.flatnonzero(is_real)
            outputs += is_real.size
            query_position, query_sequence = torch.from_numpy(batch.queries[1:]).to(device)[:, :, :, None]
            key_position, key_sequence = torch.from_numpy(batch.keys[1:]).to(device)[:, :, None]
            visible = (key_position <= query_position) & ((key_sequence == SHARED) | (key_sequence == query_sequence))
            if window:
                visible &= key_position > query_position - window
            mask = torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, -torch.inf)
            places, slots = (_index(lines[0].ravel(), device) for lines in batch)
            calls.append(_Call(places, slots, mask.repeat_interleave(groups, 1)[:, None]))
        return _Plan(calls, _index(order, device), prefix)


def _index(indices: np.ndarray, device: torch.device) -> _Index:
    """Consecutive indices, as those of a single row mostly are, need no copy."""
    is_consecutive = (np.diff(indices) == 1).all()
    return slice(int(indices[0]), int(indices[-1]) + 1) if is_consecutive else torch.from_numpy(indices).to(device)


def _take(states: torch.Tensor, index: _Index) -> torch.Tensor:
    return states[index] if isinstance(index, slice) else states.index_select(0, index)


def attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: WindowMask,
    *,
    engine_pass: EnginePass,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: torch.Tensor | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """The attention function. Takes (1, heads, tokens, head_dim), and returns (1, tokens, heads, head_dim).

    The query heads of a KV head count as further queries, so no key is repeated. `s_aux` is gpt-oss's sinks.
    On a CPU all queries meet a long common prefix in one call without a mask, as in cascade attention.
    """
    dtype = compute_dtype(query, value.dtype)
    query, key, value = (states[0].transpose(0, 1).to(dtype) for states in (query, key, value))
    heads, head_dim = query.shape[1:]
    kv_heads = key.shape[1]
    groups = heads // kv_heads
    stored = engine_pass.cache.write(module, engine_pass.written_slots, key, value)
    is_plain = not softcap and s_aux is None
    may_split = is_plain and query.is_cpu and dtype == torch.float32 and value.shape[-1] == head_dim
    plan = engine_pass.plan(attention_mask.window, groups, dtype, may_split)
    scale = head_dim**-0.5 if scaling is None else scaling
    outputs = []
    log_sums = []
    for places, slots, mask in plan.calls:
        blocks, _one, rows, width = mask.shape
        queries = _by_kv_head(_take(query, places), blocks, kv_heads)
        keys, values = (_take(states, slots).view(blocks, width, kv_heads, -1).transpose(1, 2) for states in stored)
        if plan.prefix is not None:
            output, log_sum = cpu_attention(queries, keys, values, mask, scale)
            log_sums.append(_by_token(log_sum, groups))
        elif is_plain:
            output = scaled_dot_product_attention(queries, keys, values, mask, scale=scale)
        else:
            sinks = None if s_aux is None else s_aux.view(kv_heads, groups).repeat(1, rows // groups)[..., None]
            output = attention_weights(queries @ keys.mT * scale, mask == 0, softcap, sinks) @ values
        outputs.append(_by_token(output, groups))
    output = _take(torch.cat(outputs) if len(outputs) > 1 else outputs[0], plan.order)
    if plan.prefix is not None:
        keys, values = (_take(states, plan.prefix).transpose(0, 1)[None] for states in stored)
        of_prefix, log_sum = cpu_attention(_by_kv_head(query, 1, kv_heads), keys, values, None, scale)
        prefix_share = (_by_token(log_sum, groups) - _take(torch.cat(log_sums), plan.order)).sigmoid()
        output = output.lerp(_by_token(of_prefix, groups), prefix_share)
    return output.contiguous()[None], None


def _by_kv_head(query: torch.Tensor, blocks: int, kv_heads: int) -> torch.Tensor:
    """From (tokens, heads, head_dim) to (blocks, KV heads, a block's tokens * groups, head_dim)."""
    return query.unflatten(1, (kv_heads, -1)).unflatten(0, (blocks, -1)).transpose(1, 2).flatten(2, 3)


def _by_token(states: torch.Tensor, groups: int) -> torch.Tensor:
    """The inverse of `_by_kv_head`."""
    return states.unflatten(2, (-1, groups)).transpose(1, 2).flatten(2, 3).flatten(0, 1)


AttentionInterface.register(NAME, attend)
AttentionMaskInterface.register(NAME, describe_mask)
