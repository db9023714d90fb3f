"""The confidence above which predictions can be accepted unread, chosen so that it holds on new rows.

The lowest confidence at which these very rows reach the accuracy would fail on new ones about half of the time. So the
thresholds are tested in turn, from the highest down. An exact binomial test must show that the rows above one are
accurate enough. A test that passes hands its share of the error rate on to the next, as in the fallback procedure.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.evaluate.finished import evaluations_of, is_sound
from core.evaluate.power import rounded_up
from core.runs.model_ref import ModelRef

ACCURACY = 0.95
DECIMALS = 4  # of a confidence, as Predict writes it
_ALPHA = 0.05  # the chance of a threshold at which new rows fall short
_MIN_ROWS = math.ceil(math.log(_ALPHA) / math.log(ACCURACY))  # With fewer, not even all being right proves it.
_START_RATIO = 0.7  # A run of tests may start at all rows, at this share of them, at this share of that, and so on.
_FEWEST_AT_START = 90
_MAX_ROWS_NEEDED = 100_000


def acceptance(confidences: Sequence[float | None], correct: Sequence[bool | None]) -> dict[str, Any] | None:
    """The summary's `acceptance`, from each row's confidence and whether its prediction is right."""
    pairs = [pair for pair in zip(confidences, correct, strict=True) if pair[1] is not None]
    if all(confidence is None for confidence, _ in pairs):
        return None
    rounded = np.array([-1.0 if confidence is None else round(confidence, DECIMALS) for confidence, _ in pairs])
    order = np.argsort(-rounded, kind="stable")
    ranked = rounded[order]
    errors = np.cumsum([not pairs[row][1] for row in order])
    # Rows of equal confidence are accepted together, and one without a confidence never is.
    counts = np.flatnonzero((np.diff(ranked, append=-2) < 0) & (ranked >= 0)) + 1
    accepted = _most_accepted(counts, errors[counts - 1])
    return {
        "accuracy": ACCURACY,
        "threshold": float(ranked[accepted - 1]) if accepted else None,
        "rows": len(pairs),
        "accepted": accepted,
        "share": accepted / len(pairs),
        "accepted_accuracy": float(1 - errors[accepted - 1] / accepted) if accepted else None,
        "rows_needed": None if accepted else _rows_needed(counts, errors[counts - 1], len(pairs)),
    }


def acceptance_of(model_ref: ModelRef) -> dict[str, Any] | None:
    """The `acceptance` of the newest evaluation of these weights that answered as Predict does.

    One that had too few rows to find a threshold says nothing against an earlier one's, and is passed over.
    """
    for evaluation in evaluations_of(model_ref) if model_ref.run else ():
        found = (evaluation.record.summary or {}).get("acceptance")
        if found and not found["rows_needed"] and is_sound(evaluation, model_ref):
            return found
    return None


def _most_accepted(counts: np.ndarray, errors: np.ndarray) -> int:
    """The largest of the rising `counts` of surest rows that is proved accurate, given the `errors` among each."""
    from scipy.special import bdtr  # the binomial distribution's CDF; `scipy.stats` takes a second to import

    if not len(counts):
        return 0
    sizes = [float(counts[-1])]
    while sizes[-1] * _START_RATIO >= _FEWEST_AT_START:
        sizes.append(sizes[-1] * _START_RATIO)
    shares = np.bincount(np.searchsorted(counts, sizes), minlength=len(counts)) * _ALPHA / len(sizes)
    p_values = bdtr(errors, counts, 1 - ACCURACY)
    accepted = 0
    level = 0.0
    for count, share, p_value in zip(counts.tolist(), shares.tolist(), p_values.tolist(), strict=True):
        level += share
        if level and p_value <= level:
            accepted = count
        else:
            level = 0.0
    return accepted


def _rows_needed(counts: np.ndarray, errors: np.ndarray, rows: int) -> int | None:
    """About how many rows with these results would prove a threshold. None if too few of these reach the accuracy."""
    is_promising = (errors < (1 - ACCURACY) * counts) & (counts >= max(rows / 4, 3))
    needed = rounded_up(max(_MIN_ROWS, rows + 1))
    while is_promising.any() and needed < _MAX_ROWS_NEEDED:
        scale = needed / rows
        if _most_accepted(np.round(counts * scale).astype(int), np.round(errors * scale)):
            return needed
        needed = rounded_up(needed * 1.2)
    return None
