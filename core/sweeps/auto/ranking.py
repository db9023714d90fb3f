"""Rank auto's trials: by their validation scores, drawn towards what is known of their models as far as rows are few.

Forty rows cannot tell 88% from 90%, while a larger model of one kind is nearly always the better. So the estimate is
the posterior mean, with a normal prior whose mean and spread are shares of the error that is left.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from core.config.sweep_space import LOWER_IS_BETTER
from core.sweeps.auto.setup import Attempt, Setup

_GAIN_PER_DOUBLING = 0.06  # of the error
_PRIOR_SPREAD = 0.12  # of the error
_DISAGREEMENT = 0.7  # the rows on which two good models differ, as a share of the error
_LEAST_ERROR = 0.02
_OTHER_SETTINGS = 0.25  # doublings. The defaults are a little likelier to be right.
# What halving the training costs, in doublings: more where few rows are seen, since training has then hardly begun.
_HALVING_OF_FEW = 1.5
_HALVING_OF_MANY = 0.7
_MANY_ROWS = 8000
_UNBOUNDED = (*LOWER_IS_BETTER, "eval_reward")
_REFIT_SHARE = 0.75  # of the steps of the trial that it repeats, below which a refit is the worse of the two


def expected(setup: Setup, contender: int, share: float, planned_rows: float) -> float:
    """How good a model is expected to be after this share of its training, in doublings of a model's size."""
    halving = _HALVING_OF_MANY if share * planned_rows >= _MANY_ROWS else _HALVING_OF_FEW
    return setup.contenders[contender].prior + halving * math.log2(min(share, 1))


def expected_of(setup: Setup, attempt: Attempt) -> float:
    share, rows = (attempt.pace.share, attempt.pace.planned_rows) if attempt.pace else (1, 0)
    return expected(setup, attempt.plan.contender, share, rows) - _OTHER_SETTINGS * bool(attempt.plan.settings)


def ranked(setup: Setup, attempts: Sequence[Attempt]) -> list[Attempt]:
    """The finished trials that have a score, best first."""
    scored = [attempt for attempt in attempts if attempt.is_finished and attempt.score is not None]
    scores = [attempt.score or 0 for attempt in scored]
    if setup.measure in _UNBOUNDED:  # Every token or reward is evidence, so these are precise.
        estimates = [-score if setup.measure in LOWER_IS_BETTER else score for score in scores]
    else:
        estimates = _posterior(scores, [expected_of(setup, attempt) for attempt in scored], setup.validation_rows)
    order = sorted(range(len(scored)), key=lambda index: -estimates[index])
    return [scored[index] for index in order]


def winner_of(setup: Setup, attempts: Sequence[Attempt]) -> Attempt | None:
    """The best trial; or its refit, if that has trained about as long."""
    leader = next(iter(ranked(setup, attempts)), None)
    if not leader:
        return None
    for attempt in attempts:
        is_refit = attempt.plan.refits == leader.number and attempt.is_finished
        if is_refit and attempt.pace and attempt.pace.share >= _REFIT_SHARE * (leader.pace.share if leader.pace else 1):
            return attempt
    return leader


def _posterior(scores: list[float], priors: list[float], rows: int) -> list[float]:
    if not scores:
        return []
    error = max(1 - max(scores), _LEAST_ERROR)
    noise = _DISAGREEMENT * error / max(rows, 1)  # the variance of a difference between two scores
    spread = 2 * (_PRIOR_SPREAD * error) ** 2
    weight = spread / (spread + noise)
    centre = fmean(priors)
    estimates = []
    for score, prior in zip(scores, priors, strict=True):
        # The prior is for trials that have worked. One that is behind beyond all chance has not.
        has_failed = max(scores) - score > 3 * math.sqrt(noise + spread) + 2 / max(rows, 1)
        gain = _GAIN_PER_DOUBLING * error * (prior - centre)
        estimates.append(weight * score + (1 - weight) * gain - has_failed)
    return estimates
