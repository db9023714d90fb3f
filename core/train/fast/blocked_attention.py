"""Causal attention for short sequences on a CPU, a block of queries at a time.

PyTorch's CPU kernel takes keys 512 at a time, so for a short sequence it computes the masked half too, and all of it
again in the backward pass. Here a block meets only the keys up to its end, and its probabilities are kept.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from core.model.memory import MAX_BLOCKED_ATTENTION
from core.train.fast.flat import Layout

_BLOCK = 64  # queries
_MAX_THREADS = 8  # A block's products are too small to share among more.


class _Block(NamedTuple):
    rows: slice  # of the queries, which have a row for each token and each head of a group
    keys: slice


def suits_blocks(query: torch.Tensor, layout: Layout, window: int | None) -> bool:
    """Whether `blocked_attention` can compute this, and is the faster way."""
    if torch.compiler.is_compiling():  # Each field of the layout that is read would be a guard, and compile anew.
        return False
    is_short = layout.max_length <= min(window or MAX_BLOCKED_ATTENTION, MAX_BLOCKED_ATTENTION)
    is_float32_on_cpu = query.is_cpu and query.dtype == torch.float32
    has_whole_sequences = layout.own_lengths is not None and layout.shifted is None
    return is_float32_on_cpu and is_short and has_whole_sequences and torch.get_num_threads() <= _MAX_THREADS


def blocked_attention(qkv: list[torch.Tensor], layout: Layout, scale: float) -> torch.Tensor:
    """Attend within each sequence of the row. All tensors are (tokens, heads, head_dim).

    A shared prefix gives its keys and values to each sequence, but its own queries are computed once.
    """
    query, key, value = qkv
    if layout.expand_index is not None:
        key, value = (states.index_select(0, layout.expand_index) for states in (key, value))
    assert layout.own_lengths is not None
    blocks = list(_blocks(layout.own_lengths, layout.lengths, groups=query.shape[1] // key.shape[1]))
    return _BlockedAttention.apply(query, key, value, blocks, scale)


def _blocks(query_lengths: list[int], key_lengths: list[int], groups: int) -> Iterator[_Block]:
    first_query = first_key = 0
    for queries, keys in zip(query_lengths, key_lengths, strict=True):
        for start in range(0, queries, _BLOCK):
            end = min(start + _BLOCK, queries)
            rows = slice(groups * (first_query + start), groups * (first_query + end))
            yield _Block(rows, slice(first_key, first_key + keys - queries + end))
        first_query += queries
        first_key += keys


def _by_key_head(states: torch.Tensor, key_heads: int) -> torch.Tensor:
    """From (tokens, heads, size) to (key heads, tokens * groups, size), so that one product serves a whole group."""
    return states.unflatten(1, (key_heads, -1)).transpose(0, 1).flatten(1, 2).contiguous()


def _by_token(states: torch.Tensor, tokens: int) -> torch.Tensor:
    """The inverse of `_by_key_head`."""
    return states.unflatten(1, (tokens, -1)).transpose(0, 1).flatten(1, 2)


class _BlockedAttention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, blocks: list[_Block], scale: float
    ) -> torch.Tensor:
        tokens, heads, _ = query.shape
        key_heads = key.shape[1]
        groups = heads // key_heads
        query, key, value = (_by_key_head(states, key_heads) for states in (query, key * scale, value))
        causal = query.new_full((_BLOCK, _BLOCK), -torch.inf).triu(1).repeat_interleave(groups, 0)
        outputs, kept = [], []
        for block in blocks:
            scores = torch.bmm(query[:, block.rows], key[:, block.keys].mT)
            size = scores.shape[1] // groups
            scores[..., -size:].add_(causal[: size * groups, :size])
            probabilities = scores.softmax(-1)
            outputs.append(torch.bmm(probabilities, value[:, block.keys]))
            if any(ctx.needs_input_grad):
                kept.append(probabilities)
        output = _by_token(torch.cat(outputs, 1), tokens)
        ctx.save_for_backward(query, key, value, output, *kept)
        ctx.blocks, ctx.scale = blocks, scale
        return output

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        query, key, value, output, *kept = ctx.saved_tensors
        [grad_output] = grad_outputs
        # For each row, the mean of its probabilities' gradients, which the softmax's backward pass subtracts.
        means = _by_key_head((grad_output * output).sum(-1, keepdim=True), len(key))
        grad_output = _by_key_head(grad_output, len(key))
        grad_queries, grad_key, grad_value = [], torch.zeros_like(key), torch.zeros_like(value)
        for block, probabilities in zip(ctx.blocks, kept, strict=True):
            grad_rows = grad_output[:, block.rows]
            grad_value[:, block.keys].add_(torch.bmm(probabilities.mT, grad_rows))
            grad_scores = torch.bmm(grad_rows, value[:, block.keys].mT).sub_(means[:, block.rows]).mul_(probabilities)
            grad_queries.append(torch.bmm(grad_scores, key[:, block.keys]))
            grad_key[:, block.keys].add_(torch.bmm(grad_scores.mT, query[:, block.rows]))
        grad_query = _by_token(torch.cat(grad_queries, 1), len(output))
        return grad_query, grad_key.mul_(ctx.scale).transpose(0, 1), grad_value.transpose(0, 1), None, None
