"""The record of a metric, and the few formulas that most metrics share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

LOWER_IS_BETTER = (
    "loss",
    "perplexity",
    "forward_kl",
    "reverse_kl",
    "missed_calls",
    "needless_calls",
    "calibration_error",
)
# A line of these is (hits, total).
PROPORTIONS = (
    *("accuracy", "exact_match", "exact_set", "json_valid", "preferred", "ended", "judge_wins", "recalled"),
    *("right_tool", "right_arguments", "missed_calls", "needless_calls"),
)


@dataclass(frozen=True)
class Metric:
    """A metric on some cases. `counts` has a line for each case, and `compute` gives the value from a sum of lines."""

    counts: np.ndarray
    compute: Callable[[np.ndarray], float]
    case_indices: Sequence[int] | None = None  # the case that each line is of; None if every case has a line

    @property
    def value(self) -> float:
        return self.compute(self.counts.sum(0, dtype=float))

    def on_cases(self, indices: Iterable[int]) -> "Metric":
        """The same metric among more cases. `indices` has the new index of each case that it was computed on."""
        indices = list(indices)
        if self.case_indices is not None:
            indices = [indices[index] for index in self.case_indices]
        return replace(self, case_indices=indices)

    def by_conversation(self, conversations: Sequence[int]) -> "Metric":
        """A line for each conversation, given the conversation of each case. Only such lines are independent."""
        of_line = np.asarray(conversations)
        if self.case_indices is not None:
            of_line = of_line[list(self.case_indices)]
        distinct, lines = np.unique(of_line, return_inverse=True)
        if len(distinct) == len(of_line):
            return self
        counts = np.zeros((len(distinct), self.counts.shape[1]), self.counts.dtype)
        np.add.at(counts, lines, self.counts)
        return Metric(counts, self.compute)


@dataclass(frozen=True)
class AnswerScores:
    """How some answers compare with their references."""

    metrics: dict[str, Metric]
    correct: list[bool]  # for each answer, whether it is right as a whole
    details: dict[str, Any] = field(default_factory=dict)  # tables for the summary, such as `fields`


def ratio(sums: np.ndarray) -> float:
    return float(sums[0] / max(sums[1], 1))


def mean(values: Sequence[float]) -> Metric:
    return Metric(np.array([[value, 1] for value in values], float), ratio)


def micro_f1(lines: Sequence[tuple[int, int, int]], is_right: Sequence[bool]) -> Metric:
    """F1 over all items. A case's line counts its items that are right, that it gave, and that were expected.

    Where no item is given or expected, F1 is undefined. It is then the share of the cases that are right.
    """

    def compute(sums: np.ndarray) -> float:
        right, given, expected = sums[:3]
        return float(2 * right / (given + expected)) if given + expected else ratio(sums[3:])

    return Metric(np.array([[*line, hit, 1] for line, hit in zip(lines, is_right, strict=True)], float), compute)


def class_scores(right: int, predicted: int, support: int) -> dict[str, Any]:
    """The scores of one label, field or tool. One that is undefined is 0, as in scikit-learn."""
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(support, 1),
        "f1": 2 * right / max(predicted + support, 1),
        "support": support,
        "predicted": predicted,
    }
