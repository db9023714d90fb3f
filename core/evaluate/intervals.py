"""Confidence intervals for a metric, and whether two models differ on it by more than chance.

Wherever several models' metrics are given, the last is the subject, and a difference is the subject's minus another's.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from core.evaluate.metrics import LOWER_IS_BETTER, PROPORTIONS, Metric
from core.evaluate.proportions import newcombe_interval, wilson_interval

# With fewer rows that differ, even all of them going one way would happen by chance more than once in twenty.
MIN_DIFFERING_ROWS = 6
_RESAMPLES = 2000
_WEIGHTS_AT_ONCE = 2_000_000
_MIN_ROW_CHANGE = 1e-4
# Below these, a row has not changed for a reader: a shared word more or less, or 1% of perplexity.
_NOTICEABLE_ROW_CHANGE = {"rouge_l": 0.1, "loss": 0.01}

Estimate = dict[str, Any]  # `value`, `low` and `high`


def compare_models(name: str, metrics: dict[str, Metric]) -> dict[str, Any]:
    """The entry of the summary's `measures` for one model or two."""
    return as_score(compare_with_each(name, metrics), list(metrics), len([*metrics.values()][-1].counts))


def compare_with_each(name: str, metrics: dict[str, Metric]) -> dict[str, Estimate]:
    """Each model's value with its 95% interval. All but the subject also have a `difference` and an `outcome`."""
    *others, subject = metrics
    hits = hits_of(name, metrics)
    if hits:
        intervals = {model: wilson_interval(rows) for model, rows in hits.items()}
        differences = {model: newcombe_interval(hits[model], hits[subject]) for model in others}
    else:
        values = _resampled(metrics)
        intervals = {model: _bootstrap_interval(name, values[model], metrics[model]) for model in metrics}
        differences = {model: _percentiles(values[subject] - values[model]) for model in others}
    estimates = {model: _estimate(metric.value, intervals[model]) for model, metric in metrics.items()}
    for model in others:
        difference = _estimate(metrics[subject].value - metrics[model].value, differences[model])
        outcome = _outcome(name, differing_rows(metrics[model], metrics[subject]), difference)
        estimates[model] |= {"difference": difference, "outcome": outcome}
    return estimates


def as_score(estimates: dict[str, Estimate], models: list[str], rows: int) -> dict[str, Any]:
    """An entry of `measures`: each of the `models`' estimates, and for two, their difference and the outcome."""
    score: dict[str, Any] = {model: without_comparison(estimates[model]) for model in models} | {"rows": rows}
    if len(models) == 2:
        score |= {key: estimates[models[0]][key] for key in ("difference", "outcome")}
    return score


def without_comparison(estimate: Estimate) -> Estimate:
    return {key: estimate[key] for key in ("value", "low", "high")}


def on_same_cases(metrics: dict[str, Metric], case_count: int) -> dict[str, Metric]:
    """The metrics with a line for the same cases. A case that only some count is a line of zeros in the rest."""
    indices = {model: list(_case_indices(metric)) for model, metric in metrics.items()}
    if all(own == next(iter(indices.values())) for own in indices.values()):
        return metrics
    counted = sorted({index for own in indices.values() for index in own})
    aligned = {}
    for model, metric in metrics.items():
        counts = np.zeros((case_count, metric.counts.shape[1]), metric.counts.dtype)
        counts[indices[model]] = metric.counts
        aligned[model] = replace(metric, counts=counts[counted], case_indices=counted)
    return aligned


def row_changes(name: str, rival: Metric, subject: Metric) -> dict[int, str]:
    """`improved`, `regressed` or `same`, by the index of each case that the metric applies to."""
    sign = -1 if name in LOWER_IS_BETTER else 1
    changes = {}
    for index, before, after in zip(_case_indices(subject), rival.counts, subject.counts, strict=True):
        gain = sign * (subject.compute(after) - rival.compute(before))
        if abs(gain) < _NOTICEABLE_ROW_CHANGE.get(name, _MIN_ROW_CHANGE):
            changes[index] = "same"
        else:
            changes[index] = "improved" if gain > 0 else "regressed"
    return changes


def hits_of(name: str, metrics: dict[str, Metric]) -> dict[str, np.ndarray] | None:
    """Each model's zeros and ones, if the metric is a proportion of lines that are each one hit or one miss."""
    if name not in PROPORTIONS:
        return None
    totals = [metric.counts[:, 1] for metric in metrics.values()]
    is_counted = totals[0] == 1
    if not is_counted.any() or any((total != is_counted).any() for total in totals):
        return None
    return {model: metric.counts[is_counted, 0] for model, metric in metrics.items()}


def differing_rows(rival: Metric, subject: Metric) -> int:
    if rival.counts.shape != subject.counts.shape:  # One of them gave labels or fields that the other never did.
        lines = zip(rival.counts, subject.counts, strict=True)
        return sum(abs(rival.compute(theirs) - subject.compute(ours)) >= _MIN_ROW_CHANGE for theirs, ours in lines)
    return int((~np.isclose(rival.counts, subject.counts, rtol=1e-4, atol=1e-6)).any(1).sum())


def _outcome(name: str, differing: int, difference: Estimate) -> str:
    if not differing or difference["low"] == difference["high"] == 0:
        return "same"
    if differing < MIN_DIFFERING_ROWS or difference["low"] <= 0 <= difference["high"]:
        return "unclear"
    return "better" if (difference["value"] < 0) == (name in LOWER_IS_BETTER) else "worse"


def _resampled(metrics: dict[str, Metric]) -> dict[str, np.ndarray]:
    """A paired bootstrap: each resample of the lines is scored for every model."""
    rows = len(next(iter(metrics.values())).counts)
    random = np.random.RandomState(0)
    at_once = max(_WEIGHTS_AT_ONCE // rows, 1)
    values: dict[str, list[float]] = {model: [] for model in metrics}
    for start in range(0, _RESAMPLES, at_once):
        count = min(at_once, _RESAMPLES - start)
        drawn = random.randint(rows, size=(count, rows)) + rows * np.arange(count)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=count * rows).reshape(count, rows).astype(np.float32)
        for model, metric in metrics.items():
            values[model] += map(metric.compute, weights @ metric.counts)
    return {model: np.array(resampled) for model, resampled in values.items()}


def _bootstrap_interval(name: str, values: np.ndarray, metric: Metric) -> tuple[float, float]:
    """If every row is right, or every one wrong, so is every resample. A share then gets Wilson's interval."""
    low, high = _percentiles(values)
    is_share = name in PROPORTIONS or name.endswith("_f1")
    if is_share and low == high and low in (0, 1):
        return wilson_interval(np.full(len(metric.counts), low))
    return low, high


def _percentiles(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return low, high


def _case_indices(metric: Metric) -> Any:
    return range(len(metric.counts)) if metric.case_indices is None else metric.case_indices


def _estimate(value: float, interval: tuple[float, float]) -> Estimate:
    return {"value": value, "low": float(interval[0]), "high": float(interval[1])}
