"""Lay examples out as one row of tokens, in which a prefix that several share stands once."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch

from core.data.encoded import Encoded

_LEAST_SHARED = 4  # A shorter prefix saves less than its bookkeeping costs.
_SHARED_COST = 0.25  # Attention still holds a shared token once for each example.


@dataclass(frozen=True)
class Layout:
    """What attention needs. `spread` turns the row into the whole examples, end to end; `gather` turns them back."""

    lengths: list[int]
    longest: int
    bounds: torch.Tensor
    spread: torch.Tensor | None
    gather: torch.Tensor | None


@dataclass(frozen=True)
class FlatPass:
    """The output at `predictors[i]` should be `targets[i]`."""

    input_ids: torch.Tensor
    position_ids: torch.Tensor
    layout: Layout
    predictors: torch.Tensor
    targets: torch.Tensor
    weights: torch.Tensor


def split(sequences: list[Encoded], max_tokens: int) -> list[list[Encoded]]:
    """As few passes as `max_tokens` allows, of like size, with like beginnings together. A longer one goes alone."""
    ordered = sorted(sequences, key=lambda sequence: sequence.input_ids)
    inputs = [_inputs(sequence) for sequence in ordered]
    shared = [0, *(_shared(*pair) for pair in pairwise(inputs))]

    def filled(limit: float) -> list[list[Encoded]]:
        passes: list[list[Encoded]] = []
        room = 0.0
        for sequence, ids, common in zip(ordered, inputs, shared, strict=True):
            room -= len(ids) - (1 - _SHARED_COST) * common
            if room < 0:
                passes.append([])
                room = limit - len(ids)
            passes[-1].append(sequence)
        return passes

    fewest = len(filled(max_tokens))
    return next(passes for tenths in range(5, 11) if len(passes := filled(max_tokens * tenths / 10)) == fewest)


def flatten(sequences: list[Encoded], device: torch.device) -> FlatPass:
    ids, positions, spread, gather, predictors, targets, weights = ([np.empty(0, int)] for _ in range(7))
    lengths: list[int] = []
    earlier, rows, size = np.empty(0, int), np.empty(0, int), 0
    for sequence in sequences:
        inputs = _inputs(sequence)
        common = _shared(earlier, inputs)
        own = np.arange(common, len(inputs))
        earlier, rows = inputs, np.concatenate([rows[:common], size + own - common])
        ids.append(inputs[common:])
        positions.append(own)
        spread.append(rows)
        gather.append(sum(lengths) + own)
        for start, end, weight in sequence.spans:
            predictors.append(rows[start - 1 : end - 1])
            targets.append(np.array(sequence.input_ids[start:end], int))
            weights.append(np.full(len(targets[-1]), weight))
        lengths.append(len(inputs))
        size += len(own)

    def placed(parts: list[np.ndarray], dtype: torch.dtype = torch.int64) -> torch.Tensor:
        tensor = torch.from_numpy(np.concatenate(parts)).to(dtype)
        # From pinned memory the copy is queued; from any other, the host waits for the GPU.
        return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)

    bounds = placed([np.cumsum([0, *lengths])], torch.int32)
    shares = size < sum(lengths)
    indices = (placed(spread), placed(gather)) if shares else (None, None)
    layout = Layout(lengths, max(lengths), bounds, *indices)
    trained = placed(predictors), placed(targets), placed(weights, torch.float32)
    return FlatPass(placed(ids)[None], placed(positions)[None], layout, *trained)


def _inputs(sequence: Encoded) -> np.ndarray:
    """Nothing is predicted from the last trained token, or from what follows it."""
    return np.array(sequence.input_ids[: sequence.spans[-1][1] - 1 if sequence.spans else 1])


def _shared(first: np.ndarray, second: np.ndarray) -> int:
    length = min(len(first), len(second))
    common = int(np.append(first[:length] != second[:length], True).argmax())
    return common if common >= _LEAST_SHARED else 0
