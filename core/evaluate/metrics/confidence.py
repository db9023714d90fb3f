"""How well a model's confidence matches how often it is right."""

from collections.abc import Sequence

import numpy as np

from core.evaluate.metrics.base import Metric, mean

_BINS = 10


def confidence_metrics(confidences: Sequence[float], correct: Sequence[bool]) -> dict[str, Metric]:
    """Mean confidence, and the expected calibration error over bins of equal width."""
    values = np.asarray(confidences, float)
    bins = np.minimum((values * _BINS).astype(int), _BINS - 1)
    counts = np.zeros((len(values), _BINS + 1))  # each bin's gap, and then 1
    counts[np.arange(len(values)), bins] = values - np.asarray(correct, float)
    counts[:, -1] = 1
    return {
        "confidence": mean(confidences),
        "calibration_error": Metric(counts, lambda sums: float(np.abs(sums[:-1]).sum() / sums[-1])),
    }
