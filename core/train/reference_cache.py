"""Keep each sequence's log-probability under the frozen reference model, for later epochs and validations.

The last digits of a value depend on the micro-batch that it was computed in. So that a resumed run repeats an unbroken
one, every rank holds the same values, and each checkpoint has them too.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash

from core.data.tokens.encoded import Encoded
from core.train.fast.flat import to_device

FILE = "reference_log_probs.pt"


class ReferenceCache:
    """Values by a hash of the sequence. Those that a step adds are this rank's alone, until `commit` ends the step."""

    def __init__(self, precision: str) -> None:
        self._precision = precision  # of the reference model, in any words
        self._values: dict[int, float] = {}
        self._pending: dict[int, torch.Tensor] = {}  # They stay on the device, since reading one would wait for it.

    def __contains__(self, sequence: Encoded) -> bool:
        key = _key_of(sequence)
        return key in self._values or key in self._pending

    def get(self, sequences: list[Encoded], device: torch.device) -> torch.Tensor:
        """Their values, with the shape (sequences,). A sequence that the cache lacks has NaN."""
        keys = [*map(_key_of, sequences)]
        committed = to_device(np.array([self._values.get(key, math.nan) for key in keys], np.float32), device)
        return torch.stack([*map(self._pending.get, keys, committed.unbind())])

    def add(self, sequences: list[Encoded], values: torch.Tensor) -> None:
        self._pending.update(zip(map(_key_of, sequences), values.unbind(), strict=True))

    def discard_pending(self) -> None:
        self._pending.clear()

    def commit(self, sequences: list[Encoded], capacity: int, accelerator: Any) -> None:
        """Keep what any rank has added for these sequences, and drop the rest. Every rank must call it alike.

        A full cache takes no more. An epoch comes back to the oldest entries first, so evicting would leave no hits.
        """
        keys = [key for key in dict.fromkeys(map(_key_of, sequences)) if key not in self._values]
        keys = keys[: max(capacity - len(self._values), 0)]
        added = torch.stack([*self._pending.values()]).tolist() if self._pending else []
        pending = dict(zip(self._pending, added, strict=True))
        values = [pending.get(key, math.nan) for key in keys]
        self._pending.clear()
        if keys and accelerator.num_processes > 1:
            by_rank = accelerator.gather(torch.tensor([values], device=accelerator.device))
            values = by_rank.nanmean(0).tolist()
        self._values.update((key, value) for key, value in zip(keys, values, strict=True) if math.isfinite(value))

    def save(self, checkpoint: Path) -> None:
        if self._values:
            keys, values = torch.tensor([*self._values]), torch.tensor([*self._values.values()])
            torch.save({"precision": self._precision, "keys": keys, "values": values}, checkpoint / FILE)

    def load(self, checkpoint: Path) -> None:
        """Take a checkpoint's values, if it has any of this precision."""
        if (checkpoint / FILE).exists():
            saved = torch.load(checkpoint / FILE, weights_only=True)
            if saved["precision"] == self._precision:
                self._values = dict(zip(saved["keys"].tolist(), saved["values"].tolist(), strict=True))


def _key_of(sequence: Encoded) -> int:
    """A hash of the tokens, and of which of them count. It fits in a signed 64-bit integer."""
    bounds = [bound for start, end, _ in sequence.spans for bound in (start, end)]
    return xxhash.xxh3_64_intdigest(np.array([len(bounds), *bounds, *sequence.input_ids], np.int64).tobytes()) >> 1
