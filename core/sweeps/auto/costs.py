"""Estimate how long validating and the final test take, from the measured time of training on one row."""

from dataclasses import dataclass
from typing import Any

from core.sweeps.auto.setup import Pace, Setup

# These are in units of the time that training on one row takes.
_FORWARD = 0.35
_DECODING_ON_CPU = 3.0  # for a row that is all answer
_DECODING_ON_GPU = 15.0
# These are in units of the tuned model's time to answer. An untuned one does not know when to stop.
_BASE_AND_TUNED = 3.0
_FEW_SHOT = 2.5

_EMBEDDED_ROWS = 3000  # at most, for the baseline on the base's embeddings
_TFIDF_SECONDS_PER_ROW = 0.004
_TFIDF_MOST_SECONDS = 45
_LONGEST_STARTUP = 90  # seconds. What is beyond it was a download, or the tokenizing of large data.
_SPARE_SECONDS = 5
_MARGIN = 1.25
# The test may take this share of the limit; and the larger one, if that is what a few rows need.
_TEST_SHARE = 0.2
_LARGEST_TEST_SHARE = 0.4
_FEW_TEST_ROWS = 30
_FEWEST_TEST_ROWS = 8
_NO_SAVING = 1.15  # Nothing is given up to make a test shorter than this many times its start.
_CHEAP_BASELINES = ["commonest", "tfidf"]


@dataclass(frozen=True)
class _Cost:
    """The seconds that a test takes, as a linear function of its rows."""

    fixed: float
    per_row: float

    def of(self, rows: int) -> float:
        return self.fixed + rows * self.per_row


def validation_seconds(setup: Setup, pace: Pace) -> float:
    if pace.validation_row_seconds is not None:
        return setup.validation_rows * pace.validation_row_seconds
    generating = _generating(setup) if setup.generates_to_validate else 0
    return _MARGIN * setup.validation_rows * pace.row_seconds * (_FORWARD + generating)


def reserve_for_test(setup: Setup, pace: Pace) -> float:
    """The seconds to leave for the test of a model of this pace. A slow one is tested on fewer rows."""
    cheapest = _test_cost(setup, pace, all_baselines=False)
    fewest, few = (cheapest.of(min(setup.test_rows, rows)) for rows in (_FEWEST_TEST_ROWS, _FEW_TEST_ROWS))
    whole = _test_cost(setup, pace, all_baselines=True).of(setup.test_rows)
    return max(fewest, min(few, _LARGEST_TEST_SHARE * setup.seconds), min(whole, _TEST_SHARE * setup.seconds))


def options_for_test(setup: Setup, pace: Pace | None, seconds: float) -> dict[str, Any]:
    """The options of the fullest evaluation that takes no longer. It gives up the costly baselines before any row."""
    if not pace:
        return {}
    cost = _test_cost(setup, pace, all_baselines=False)
    seconds = max(seconds, _NO_SAVING * cost.fixed)
    if _test_cost(setup, pace, all_baselines=True).of(setup.test_rows) <= seconds:
        return {}
    rows = max(int((seconds - cost.fixed) / cost.per_row), _FEWEST_TEST_ROWS)
    return {"baselines": _CHEAP_BASELINES} | ({"max_samples": rows} if rows < setup.test_rows else {})


def _test_cost(setup: Setup, pace: Pace, all_baselines: bool) -> _Cost:
    startup = min(pace.startup_seconds, _LONGEST_STARTUP)
    fixed = _MARGIN * startup + _SPARE_SECONDS
    if setup.task["labels"]:
        fixed += min(setup.train_rows * _TFIDF_SECONDS_PER_ROW, _TFIDF_MOST_SECONDS)
    forward = _MARGIN * _FORWARD * pace.row_seconds
    if not setup.generates:
        if not all_baselines:
            return _Cost(fixed, forward)
        return _Cost(fixed + min(setup.train_rows, _EMBEDDED_ROWS) * forward, 2 * forward)
    answering = _generating(setup) * pace.row_seconds
    if setup.generates_to_validate and pace.validation_row_seconds is not None:
        answering = pace.validation_row_seconds
    models = _BASE_AND_TUNED + _FEW_SHOT * (all_baselines and setup.generates_to_validate)
    return _Cost(fixed + startup / 2, 2 * forward + _MARGIN * models * answering)  # It loads the model twice.


def _generating(setup: Setup) -> float:
    decoding = _DECODING_ON_GPU if setup.on_gpu else _DECODING_ON_CPU
    return setup.turns * (_FORWARD * (1 - setup.answer_share) + decoding * setup.answer_share)
