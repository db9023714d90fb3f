"""Flatten sequences into one padding-free row of tokens, in which a prefix that several share stands once."""

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import torch

from core.data.tokens.encoded import Encoded
from core.model.shapes import bucket, fillers, needs_few_shapes
from core.train.micro_batches import MicroBatch

_MIN_SHARED_PREFIX = 4  # A shorter prefix saves less than its bookkeeping costs.
_SHARED_TOKEN_COST = 0.25  # Attention still holds a shared token once for each sequence.


@dataclass(frozen=True)
class Layout:
    """Where the sequences are in the row, for attention. The two indices are None if the row is just those."""

    lengths: list[int]  # of each whole sequence
    max_length: int
    cu_seqlens: torch.Tensor  # (sequences + 1,), the cumulative lengths
    expand_index: torch.Tensor | None  # (sum of lengths,), turns the row into the whole sequences, end to end
    compact_index: torch.Tensor | None  # (tokens,), turns those back into the row
    shifted: "Layout | None" = None  # other boundaries for the second half of the heads, under `shift_attn`
    own_lengths: list[int] | None = None  # of each sequence without the prefix that it shares; None if any is padded


@dataclass(frozen=True)
class FlatBatch:
    input_ids: torch.Tensor  # (1, tokens)
    position_ids: torch.Tensor  # (1, tokens)
    attention_mask: torch.Tensor  # (1, tokens), 0 at padding
    layout: Layout
    predictors: torch.Tensor  # (trained tokens,), the index in the row whose output predicts each target
    targets: torch.Tensor  # (trained tokens,)
    weights: torch.Tensor  # (trained tokens,)
    trained_tokens: int  # Any further targets are padding, with no weight.


def split(sequences: list[Encoded], max_tokens: int) -> list[MicroBatch]:
    """Form as few micro-batches as `max_tokens` allows, of similar size, with common prefixes together.

    A preference pair stays whole, and counts as its two sides, one after the other.
    """
    ordered = sorted(sequences, key=lambda sequence: sequence.input_ids)
    inputs = [[*map(_input_ids, sequence.sides)] for sequence in ordered]
    costs = [sum(map(len, sides)) - sum(starmap(_tokens_saved, pairwise(sides))) for sides in inputs]
    savings = [0.0, *(_tokens_saved(before[-1], sides[0]) for before, sides in pairwise(inputs))]

    def fill(limit: float) -> list[MicroBatch]:
        micro_batches: list[MicroBatch] = []
        room = 0.0
        for sequence, cost, saving in zip(ordered, costs, savings, strict=True):
            room -= cost - saving
            if room < 0:
                micro_batches.append([])
                room = limit - cost
            micro_batches[-1].append(sequence)
        return micro_batches

    # The lowest limit that needs no more micro-batches gives the most even ones.
    fewest = len(fill(max_tokens))
    candidates = (fill(max_tokens * tenths / 10) for tenths in range(5, 11))
    return next(micro_batches for micro_batches in candidates if len(micro_batches) == fewest)


def flatten(sequences: MicroBatch, device: torch.device) -> FlatBatch:
    """Lay the sequences out in one row. Each shares a prefix with the one before it, if they have one.

    For a device that needs few shapes, the row, the targets and what attention sees of each sequence are padded at
    their ends. Attention is causal, so no real token sees that padding.
    """
    is_padded = needs_few_shapes(device)
    empty = np.empty(0, int)
    # Each list collects the pieces of one tensor of `FlatBatch` or `Layout`.
    ids = [empty]
    positions = [empty]
    expand_index = [empty]
    compact_index = [empty]
    predictors = [empty]
    targets = [empty]
    weights = [empty]
    lengths: list[int] = []
    own_lengths = []
    previous_inputs = empty
    row_indices = empty  # where each token of the current sequence is in the row
    row_length = 0
    for sequence in sequences:
        inputs = _input_ids(sequence)
        shared = _shared_prefix_length(previous_inputs, inputs)
        new_positions = np.arange(shared, len(inputs))
        row_indices = np.concatenate([row_indices[:shared], row_length + new_positions - shared])
        ids.append(inputs[shared:])
        positions.append(new_positions)
        attended = bucket(len(inputs)) if is_padded else len(inputs)
        expand_index += [row_indices, np.zeros(attended - len(inputs), int)]
        compact_index.append(sum(lengths) + new_positions)
        for start, end, weight in sequence.spans:
            predictors.append(row_indices[start - 1 : end - 1])
            targets.append(np.array(sequence.input_ids[start:end], int))
            weights.append(np.full(len(targets[-1]), weight))
        lengths.append(attended)
        own_lengths.append(len(new_positions))
        row_length += len(new_positions)
        previous_inputs = inputs

    trained_tokens = sum(map(len, targets))
    mask = [np.ones(row_length, int)]
    if is_padded:
        filler_lengths = fillers(sum(lengths))
        lengths += filler_lengths
        expand_index.append(np.zeros(sum(filler_lengths), int))
        for parts in (ids, positions, mask, compact_index):
            parts.append(np.zeros(bucket(row_length) - row_length, int))
        for parts in (predictors, targets, weights):
            parts.append(np.zeros(bucket(trained_tokens) - trained_tokens, int))

    def joined(parts: list[np.ndarray], dtype: torch.dtype = torch.int64) -> torch.Tensor:
        return to_device(np.concatenate(parts), device, dtype)

    is_rearranged = is_padded or row_length < sum(lengths)
    layout = Layout(
        lengths=lengths,
        max_length=max(lengths),
        cu_seqlens=to_device(np.cumsum([0, *lengths]), device, torch.int32),
        expand_index=joined(expand_index) if is_rearranged else None,
        compact_index=joined(compact_index) if is_rearranged else None,
        own_lengths=None if is_padded else own_lengths,
    )
    return FlatBatch(
        input_ids=joined(ids)[None],
        position_ids=joined(positions)[None],
        attention_mask=joined(mask)[None],
        layout=layout,
        predictors=joined(predictors),
        targets=joined(targets),
        weights=joined(weights, torch.float32),
        trained_tokens=trained_tokens,
    )


def to_device(values: np.ndarray | list[int], device: torch.device, dtype: torch.dtype | None = None) -> torch.Tensor:
    """Queue a copy to the device. From any but pinned memory, the host would wait for the GPU."""
    tensor = torch.as_tensor(values, dtype=dtype)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def _input_ids(sequence: Encoded) -> np.ndarray:
    """The input tokens: all before the last trained token, which is only a target."""
    length = sequence.spans[-1][1] - 1 if sequence.spans else 1
    return np.array(sequence.input_ids[:length])


def _tokens_saved(first: np.ndarray, second: np.ndarray) -> float:
    return (1 - _SHARED_TOKEN_COST) * _shared_prefix_length(first, second)


def _shared_prefix_length(first: np.ndarray, second: np.ndarray) -> int:
    length = min(len(first), len(second))
    first_difference = int(np.append(first[:length] != second[:length], True).argmax())
    return first_difference if first_difference >= _MIN_SHARED_PREFIX else 0
