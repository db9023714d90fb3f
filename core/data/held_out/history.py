"""What a split must respect of the past: the prompts that the model has seen, and the split that a run has stored."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from core.data.held_out.prompts import NO_HASHES, Prompts
from core.problems import Problem


@dataclass(frozen=True)
class StoredSplit:
    validation: np.ndarray
    fingerprint: str | None  # of the data that it was made for; None if any data of `examples` examples will do
    examples: int | None  # in the training datasets; None if the run's record has lost the count
    by_prompt: bool  # False if release 0.1 drew it, by rows
    folders: list[Path] = field(default_factory=list)  # the encoded datasets that it was made from
    checkpoint: Path | None = None  # the newest one that was trained with it


@dataclass(frozen=True)
class History:
    trained: np.ndarray = field(default_factory=NO_HASHES.copy)  # hashes of the prompts that earlier runs trained on
    warnings: tuple[Problem, ...] = ()  # about earlier runs whose prompts are not known
    split: StoredSplit | None = None
    test: Prompts | None = None  # of the rows that the run must neither train nor validate on
    pinned: np.ndarray = field(default_factory=NO_HASHES.copy)  # those of `trained` that were marked `train_only`
