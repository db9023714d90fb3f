"""Tell from a run's curves whether it diverges, overfits or has not converged.

Each rule asks for a change that matters and that is beyond the curve's own noise, so a healthy run gets no finding.
Inside, every curve is a cost: lower is better, and an accuracy or a reward has its sign turned.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from core.config.stages import Stage
from core.runs import log
from core.runs.measure import is_share, leading_metric
from core.runs.validations import Point

_WINDOW_POINTS = 5  # A training curve is read in windows of at least this many points,
_WINDOWS = 20  # and in about this many.
_JUDGED_FROM = 0.8  # of the steps. Before that, every healthy run is still improving.


class Trend(StrEnum):
    DIVERGING = "diverging"
    OVERFITTING = "overfitting"
    UNCONVERGED = "unconverged"


class Finding(NamedTuple):
    """A trend, and the change of one metric that shows it: from `before`, at `step`, to `now`."""

    trend: Trend
    metric: str  # its key in the log
    step: int
    before: float
    now: float


@dataclass(frozen=True)
class Curves:
    stage: Stage
    training: Sequence[Point]  # of the stage's `metric`
    validations: Sequence[log.Event]
    total_steps: int
    validation_rows: int

    def finding(self) -> Finding | None:
        """The gravest trend that the curves show now."""
        return self._training_diverges() or self._validation_worsens() or self._still_improves()

    @cached_property
    def metric(self) -> str:
        return leading_metric(self.stage, self.validations)

    def costs(self, metric: str) -> list[Point]:
        """A validation metric's curve."""
        return [(one["current_steps"], _sign(metric) * one[metric]) for one in self.validations if metric in one]

    def margin(self, cost: float) -> float:
        """By how much a validation must be worse than one of this cost, to matter and not to be noise."""
        if is_share(self.metric):
            return max(0.02, 3 * self._standard_error(-cost))
        values = [value for step, value in self.costs(self.metric) if step > 1]
        if self.metric == "eval_loss":
            return max(0.05 * cost + 0.02, 4 * _noise(values))
        # Rewards are sampled, and their scale is the user's.
        return max(1.5 * max(map(abs, values)) / math.sqrt(self.validation_rows), 4 * _noise(values))

    def _training_diverges(self) -> Finding | None:
        """The training curve has lost half of what it had gained, or has left its start far behind."""
        metric, windows = self.stage.metric, self._windows
        if len(windows) < 2:
            return None
        is_loss = metric == "loss"
        # A loss can blow up within the first window. A reward is too noisy for its first point to say anything.
        first = (self.training[0][0], self.training[0][1]) if is_loss else windows[0]
        start = min(windows[0][1], 2 * first[1]) if is_loss else first[1]
        step, lowest = min([(first[0], start), *windows[:-1]], key=lambda point: point[1])
        now = windows[-1][1]
        scale = start if is_loss else max(abs(start), abs(lowest))
        # Far from its lowest, a curve that has blown up is noisy too. So the noise is also judged by the time before.
        noise = _noise([value for _, value in self.training]) / math.sqrt(self._window_points)
        margin = max(0.5 * (start - lowest), 0.3 * scale, min(7 * noise, 2 * scale) if is_loss else 6 * noise)
        if now - lowest <= margin or self._is_at_its_best():
            return None
        return Finding(Trend.DIVERGING, metric, step, _sign(metric) * lowest, _sign(metric) * now)

    def _is_at_its_best(self) -> bool:
        """Whether a validation within the last two windows was the best so far, as when the rows come in order."""
        costs = self.costs(self.metric)
        if len(costs) < 2:
            return False
        is_recent = costs[-1][0] >= self._windows[-2][0]
        return (
            is_recent and costs[-1][1] < min(cost for _, cost in costs[:-1]) and not self._loss_has_risen(costs[0][0])
        )

    def _validation_worsens(self) -> Finding | None:
        """The last two validations are clearly worse than the best one."""
        costs = self.costs(self.metric)
        later = [point for point in costs if point[0] > 1]
        if len(later) < 3:
            return None
        step, best = min(later, key=lambda point: point[1])
        recent = min(cost for _, cost in later[-2:])
        sign = _sign(self.metric)
        first_step, first = costs[0]
        if first_step == 1 and first < best and recent - first > self.margin(first):  # No checkpoint is worth having.
            is_confirmed = self._loss_agrees(first_step)
            return Finding(Trend.DIVERGING, self.metric, 1, sign * first, sign * later[-1][1]) if is_confirmed else None
        if recent - best <= self.margin(best) or not self._loss_agrees(step):
            return None
        trend = Trend.OVERFITTING if self._training_has_improved(step) else Trend.DIVERGING
        return Finding(trend, self.metric, step, sign * best, sign * later[-1][1])

    def _loss_agrees(self, step: int) -> bool:
        """An accuracy on few rows jumps about. Its fall counts only if the validation loss has risen with it."""
        return not is_share(self.metric) or self._loss_has_risen(step)

    def _loss_has_risen(self, step: int) -> bool:
        losses = dict(self.costs("eval_loss"))
        return step in losses and losses[max(losses)] > 1.05 * losses[step]

    def _training_has_improved(self, step: int) -> bool:
        """Whether the training curve is no worse than it was at that step."""
        then = next((cost for end, cost in self._windows if end >= step), None)
        return then is None or self._windows[-1][1] <= then + 0.1 * abs(self._windows[0][1])

    def _still_improves(self) -> Finding | None:
        """Near the end, the second half of the run has gained clearly, and its last third has gained too."""
        costs = [point for point in self.costs(self.metric) if point[0] > 1]
        if len(costs) < 3 or costs[-1][0] < _JUDGED_FROM * self.total_steps:
            return None
        if is_share(self.metric):
            half, third = _gains(costs)
            is_clear = half > max(0.02, 1.5 * self._standard_error(-costs[-1][1])) and third > 0
            is_improving = is_clear and self._loss_still_falls()
        elif self.metric == "eval_loss":
            is_improving = self._loss_still_falls()
        else:
            half, third = _gains(costs)
            is_improving = half > self.margin(costs[-1][1]) and third > 0
        step, middle = _near(costs, 1 / 2)
        sign = _sign(self.metric)
        return (
            Finding(Trend.UNCONVERGED, self.metric, step, sign * middle, sign * costs[-1][1]) if is_improving else None
        )

    def _loss_still_falls(self) -> bool:
        """The thresholds are low, since a cosine schedule spends only 6% of its summed rate in the last third."""
        losses = [point for point in self.costs("eval_loss") if point[0] > 1]
        if len(losses) < 3:
            return False
        half, third = _gains(losses)
        values = [value for _, value in losses]
        noise = _noise(values)
        return half > max(0.04 * values[-1], 0.03, 4 * noise) and third > max(0.01 * values[-1], 1.5 * noise)

    def _standard_error(self, share: float) -> float:
        rows = self.validation_rows
        smoothed = (share * rows + 1) / (rows + 2)  # so that 100% of a few rows is not taken as certain
        return math.sqrt(smoothed * (1 - smoothed) / rows)

    @property
    def _window_points(self) -> int:
        return max(_WINDOW_POINTS, len(self.training) // _WINDOWS)

    @cached_property
    def _windows(self) -> list[Point]:
        """The last step and the typical cost of each window. The last one ends at the newest point."""
        size, metric = self._window_points, self.stage.metric
        typical = median if metric == "loss" else fmean  # A loss has spikes, and a reward may be only 0 or 1.
        ends = sorted({*range(len(self.training), size - 1, -size), size}) if len(self.training) >= 2 * size else []
        windows = (self.training[end - size : end] for end in ends)
        return [(points[-1][0], _sign(metric) * typical([value for _, value in points])) for points in windows]


def _sign(metric: str) -> int:
    return 1 if metric.endswith("loss") else -1


def _noise(values: Sequence[float]) -> float:
    """The standard deviation about a smooth curve, from the median size of the second differences."""
    slopes = [after - before for before, after in pairwise(values)]
    bends = [abs(after - before) for before, after in pairwise(slopes)]
    return 1.4826 * median(bends) / math.sqrt(6) if bends else 0.0


def _near(costs: Sequence[Point], share: float) -> Point:
    """The point nearest to that share of the way, other than the last."""
    return min(costs[:-1], key=lambda point: abs(point[0] - share * costs[-1][0]))


def _gains(costs: Sequence[Point]) -> tuple[float, float]:
    """The gain over the second half of a curve, and over its last third. A dense curve is smoothed first."""
    reach = len(costs) // 10

    def around(point: Point) -> float:
        at = costs.index(point)
        return fmean(cost for _, cost in costs[max(at - reach, 0) : at + reach + 1])

    end = around(costs[-1])
    return around(_near(costs, 1 / 2)) - end, around(_near(costs, 2 / 3)) - end
