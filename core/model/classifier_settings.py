"""All of a classifier but its weights, as `classifier.json` holds it in each checkpoint and result. Needs no torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from core.data.labels import LabelSet

FILE = "classifier.json"
Pooling = Literal["mean", "weighted_mean", "last"]  # see core/model/pooling.py


@dataclass(frozen=True)
class Calibration:
    """The calibrated logits are the head's, divided by `temperature`, plus `shift`."""

    temperature: float = 1.0
    shift: float = 0.0
    threshold: float = 0.5  # With several labels a row, the probability from which a label is given
    rows: int = 0  # the held-out rows that it was fitted on


class Decision(NamedTuple):
    labels: list[str]
    text: str  # the labels as the training data writes an answer
    confidence: float  # the probability that exactly these labels are right


@dataclass(frozen=True)
class ClassifierSettings:
    labels: LabelSet  # in the order of the head's outputs
    pooling: Pooling
    max_length: int  # A longer text is cut to this many tokens.
    calibration: Calibration = Calibration()

    @staticmethod
    def read(folder: Path) -> "ClassifierSettings":
        stored = json.loads((folder / FILE).read_bytes())
        labels = LabelSet.from_json(stored["labels"])
        return ClassifierSettings(labels, stored["pooling"], stored["max_length"], Calibration(**stored["calibration"]))

    @property
    def has_bias(self) -> bool:
        """Whether the head has a bias. A decoder's head has none, like transformers' own classifier on a decoder."""
        return self.pooling != "last"

    def write(self, folder: Path) -> None:
        (folder / FILE).write_bytes(json.dumps(asdict(self), ensure_ascii=False, indent=2).encode())

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """From calibrated logits (rows, labels): a softmax, or with several labels a row each label's sigmoid."""
        logits = logits.astype(np.float64)
        totals = np.logaddexp(0, logits) if self.labels.is_multi else np.logaddexp.reduce(logits, 1, keepdims=True)
        return np.exp(logits - totals)

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        """Whether each row gets each label. It may get none only if some training row had none."""
        is_top = np.arange(probabilities.shape[1]) == probabilities.argmax(1)[:, None]
        if not self.labels.is_multi:
            return is_top
        is_likely = probabilities >= self.calibration.threshold
        return is_likely if self.labels.unlabelled else is_likely | is_top

    def decide(self, probabilities: np.ndarray) -> list[Decision]:
        chosen = self.chosen(probabilities)
        others = 1 - probabilities if self.labels.is_multi else 1
        confidences = np.where(chosen, probabilities, others).prod(1)
        decisions = []
        for row, confidence in zip(chosen, confidences.tolist(), strict=True):
            names = [self.labels.names[index] for index in np.flatnonzero(row)]
            decisions.append(Decision(names, self.labels.write(names), confidence))
        return decisions
