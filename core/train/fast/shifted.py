"""LongLoRA's shifted sparse attention, as a layout: attention takes each group of a sequence for a whole sequence."""

from dataclasses import replace
from itertools import accumulate, pairwise

import torch

from core.train.fast.flat import Layout, to_device

_GROUPS = 4  # in a sequence of the full length


def group_size_for(max_length: int) -> int:
    """A quarter of the run's max length. Were it a share of each sequence, a token could tell when the end comes."""
    return max(max_length // _GROUPS, 2)


def in_groups(layout: Layout, size: int) -> Layout:
    """Cut each sequence into groups of `size` tokens; and for the shifted heads, half a group later.

    The first and the last half-group stay apart. Rolled into one, they would let a sequence's start see its end.
    """
    return replace(_cut(layout, size, first=size), shifted=_cut(layout, size, first=size // 2))


def _cut(layout: Layout, size: int, first: int) -> Layout:
    lengths = []
    for length in layout.lengths:
        lengths += [end - start for start, end in pairwise([0, *range(first, length, size), length])]
    cu_seqlens = to_device([0, *accumulate(lengths)], layout.cu_seqlens.device, torch.int32)
    return replace(layout, lengths=lengths, max_length=max(lengths), cu_seqlens=cu_seqlens)
