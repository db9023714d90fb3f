"""Causal attention within each sequence of a flat batch, registered with transformers under `NAME`."""

import inspect
from typing import Any

import torch
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from core.locale import phrase
from core.model.attention_weights import attention_weights
from core.model.products import compute_dtype
from core.model.window_mask import WindowMask, describe_mask
from core.train.fast.blocked_attention import blocked_attention, suits_blocks
from core.train.fast.flat import Layout

NAME = "tuneboard_flat"
# torch 2.11 has no such argument.
_ENABLE_GQA: dict[str, Any] = {"enable_gqa": True} if "enable_gqa" in inspect.signature(varlen_attn).parameters else {}


def attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: WindowMask,
    *,
    flat_layout: Layout,
    dropout: float = 0.0,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: torch.Tensor | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """The attention function. Takes (1, heads, tokens, head_dim), and returns (1, tokens, heads, head_dim).

    `s_aux` is gpt-oss's attention sinks: for each head, one more logit in the softmax, which has no value.
    """
    dtype = compute_dtype(query, value.dtype)
    qkv = [states[0].transpose(0, 1).to(dtype) for states in (query, key, value)]  # each (tokens, heads, head_dim)
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    if _is_plain(dropout, softcap, s_aux) and suits_blocks(qkv[0], flat_layout, attention_mask.window):
        return blocked_attention(qkv, flat_layout, scale)[None], None
    if flat_layout.expand_index is not None:
        qkv = [states.index_select(0, flat_layout.expand_index) for states in qkv]
    settings = (attention_mask.window, scale, dropout, softcap)
    if flat_layout.shifted is None:
        output = _attend_within(qkv, flat_layout, s_aux, *settings)
    else:
        halves = zip((flat_layout, flat_layout.shifted), _halves_of_heads(qkv, s_aux), strict=False)
        output = torch.cat([_attend_within(half, layout, sinks, *settings) for layout, (half, sinks) in halves], 1)
    if flat_layout.compact_index is not None:
        output = output.index_select(0, flat_layout.compact_index)
    return output[None], None


def has_flash_kernel(query: torch.Tensor, value: torch.Tensor) -> bool:
    """Whether the FlashAttention inside PyTorch takes these tensors."""
    head_dim = query.shape[-1]
    is_half_on_cuda = is_on_cuda(query) and query.element_size() == 2
    has_supported_size = head_dim == value.shape[-1] and head_dim <= 256 and head_dim % 8 == 0
    return is_half_on_cuda and has_supported_size and gpu_has_flash(query.device)


def is_on_cuda(tensor: torch.Tensor) -> bool:
    return tensor.is_cuda


def gpu_has_flash(device: torch.device) -> bool:
    """From Ampere on. Under ROCm the capability is the gfx number, and only MI300 and its successors are trusted."""
    capability = torch.cuda.get_device_capability(device)
    return (9, 4) <= capability < (10, 0) if torch.version.hip else capability >= (8, 0)


def _is_plain(dropout: float, softcap: float | None, sinks: torch.Tensor | None) -> bool:
    return not dropout and not softcap and sinks is None


def _attend_within(
    qkv: list[torch.Tensor],
    layout: Layout,
    sinks: torch.Tensor | None,
    window: int | None,
    scale: float,
    dropout: float,
    softcap: float | None,
) -> torch.Tensor:
    """Attention within the layout's sequences. As a closure, its graph break would leave `attend` uncompiled."""
    if _is_plain(dropout, softcap, sinks) and has_flash_kernel(qkv[0], qkv[2]):
        return _varlen_attention(qkv, layout, window, scale)
    return _attention_by_sequence(qkv, layout, window, scale, dropout, softcap, sinks)


def _halves_of_heads(
    qkv: list[torch.Tensor], sinks: torch.Tensor | None
) -> list[tuple[list[torch.Tensor], torch.Tensor | None]]:
    """The first half of the query heads and the second, each with its keys, values and sinks. One head stays whole."""
    query, key, value = qkv
    if key.shape[1] % 2:  # The middle key head serves both halves.
        key, value = (states.repeat_interleave(query.shape[1] // states.shape[1], 1) for states in (key, value))
    halves = zip(*(states.chunk(2, 1) for states in (query, key, value)), strict=True)
    return [(list(half), None if sinks is None else sinks.chunk(2)[number]) for number, half in enumerate(halves)]


def _varlen_attention(qkv: list[torch.Tensor], layout: Layout, window: int | None, scale: float) -> torch.Tensor:
    """All sequences in one call of FlashAttention."""
    query, key, value = (states.contiguous() for states in qkv)
    window_size = (window - 1 if window else -1, 0)  # tokens to the left and to the right
    output = varlen_attn(
        query,
        key,
        value,
        layout.cu_seqlens,
        layout.cu_seqlens,
        layout.max_length,
        layout.max_length,
        scale=scale,
        window_size=window_size,
        **_ENABLE_GQA,
    )
    assert isinstance(output, torch.Tensor)
    return output


@torch.compiler.disable  # The count of sequences changes with every micro-batch.
def _attention_by_sequence(
    qkv: list[torch.Tensor],
    layout: Layout,
    window: int | None,
    scale: float,
    dropout: float,
    softcap: float | None,
    sinks: torch.Tensor | None,
) -> torch.Tensor:
    """One call of SDPA for each sequence. With `softcap` or `sinks`, which SDPA lacks, plain matrix products."""
    if not layout.lengths:  # as in a CUDA graph
        raise NotImplementedError(phrase("values.attends_by_sequence"))
    needs_scores = bool(softcap) or sinks is not None
    outputs = []
    for sequence in zip(*(states.split(layout.lengths) for states in qkv), strict=True):
        query, key, value = (states.transpose(0, 1)[None] for states in sequence)  # (1, heads, length, head_dim)
        length = query.shape[2]
        mask = None
        if needs_scores or (window and length > window):
            mask = query.new_ones(length, length, dtype=torch.bool).tril().triu(1 - (window or length))
        # On a GPU the memory-efficient kernel takes no grouped queries, and the one that does needs quadratic memory.
        if needs_scores or not query.is_cpu:
            groups = query.shape[1] // key.shape[1]
            key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
        if needs_scores and mask is not None:
            by_head = None if sinks is None else sinks.view(-1, 1, 1)
            probabilities = attention_weights(query @ key.mT * scale, mask, softcap, by_head)
            output = torch.dropout(probabilities, dropout, True) @ value
        else:
            is_grouped = key.shape[1] != query.shape[1]
            output = scaled_dot_product_attention(
                query, key, value, mask, dropout, is_causal=mask is None, scale=scale, enable_gqa=is_grouped
            )
        outputs.append(output[0].transpose(0, 1))
    return torch.cat(outputs) if len(outputs) > 1 else outputs[0]


AttentionInterface.register(NAME, attend)
AttentionMaskInterface.register(NAME, describe_mask)
