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
    result_metrics: Sequence[str]
    training: Sequence[Point]  # of `training_metric`
    validations: Sequence[log.Event]
    total_steps: int
    validation_rows: int
    tested_step: int | None = None  # a step that training has found better than the last, by a test row by row

    def finding(self) -> Finding | None:
        """The gravest trend that the curves show now."""
        return self._training_diverges() or self._validation_worsens() or self._still_improves()

    @cached_property
    def metric(self) -> str:
        return leading_metric(self.result_metrics, self.validations)

    def costs(self, metric: str) -> list[Point]:
        """A validation metric's curve."""
        return [(one["current_steps"], _sign(metric) * one[metric]) for one in self.validations if metric in one]

    def is_clearly_better(self, step: int) -> bool:
        """Whether that step's validation beats each of the last two, by enough to matter and to be no noise."""
        later = [point for point in self.costs(self.metric) if point[0] > 1]
        costs = [cost for _, cost in later]
        at = [one for one, _ in later].index(step)
        recent = min(costs[-2:])
        if step == self.tested_step:
            return recent - costs[at] > self._smallest_change(costs[at])
        # The best of many validations is a lucky one, so it counts together with its better neighbour.
        neighbour = min(costs[max(at - 1, 0) : at] + costs[at + 1 : at + 2], default=costs[at])
        level = max(costs[at], (costs[at] + neighbour) / 2)
        return recent - level > self._margin((level + recent) / 2)

    def _smallest_change(self, cost: float) -> float:
        return 0.02 if is_share(self.metric) else 0.05 * abs(cost) + 0.02

    def _margin(self, cost: float) -> float:
        """By how much two validations near this cost must differ, to matter and to be no noise."""
        values = [value for step, value in self.costs(self.metric) if step > 1]
        chance = 0.0 if is_share(self.metric) else 4 * _noise(values)
        if self.metric != "eval_loss":
            scale = max(1, *map(abs, values))  # A reward has the user's own.
            chance = max(chance, 2.5 * scale * self._standard_error(abs(cost) / scale))
        return max(self._smallest_change(cost), chance)

    def _training_diverges(self) -> Finding | None:
        """The training curve has lost half of what it had gained, or has left its start far behind."""
        metric, windows = training_metric(self.stage), self._windows
        if len(windows) < 2:
            return None
        sign, values = _sign(metric), [value for _, value in self.training]
        step, start = windows[0]
        has_blown_up = metric == "loss" and max(cost for _, cost in windows) > 2 * min(values[0], start) + 2
        if has_blown_up and start > 2 * values[0] + 2:  # within the first window
            step, start = self.training[0]
        step, lowest = min([(step, start), *windows[1:-1]], key=lambda point: point[1])
        now = windows[-1][1]
        scale = max(abs(start), abs(lowest), values[0] if metric == "loss" else 0)
        if has_blown_up:  # Such a curve is noisy too, which must not excuse it.
            chance = 0.0
        elif metric == "loss":
            chance = max(7 * _noise(values), 5 * _spread(values)) / math.sqrt(self._window_points)
        else:  # A rare reward is mostly 0, and so is its median change.
            chance = 6 * _spread(values) / math.sqrt(self._window_points)
        if now - lowest <= max(0.5 * (start - lowest), 0.4 * scale, chance):
            return None
        if not has_blown_up and self._validation_holds():
            return None
        return Finding(Trend.DIVERGING, metric, step, sign * lowest, sign * now)

    def _validation_holds(self) -> bool:
        """Whether the latest validation was as good as any, as when harder rows come late in an unshuffled file."""
        costs = self.costs(self.metric)
        if len(costs) < 2:
            return False
        best = min(cost for _, cost in costs)
        return costs[-1][1] - best <= self._margin(best)

    def _validation_worsens(self) -> Finding | None:
        """The last two validations are clearly worse than the best one."""
        costs = self.costs(self.metric)
        later = [point for point in costs if point[0] > 1]
        if len(later) < 3:
            return None
        step, best = min(later, key=lambda point: (point[1], point[0] != self.tested_step))
        sign, now = _sign(self.metric), later[-1][1]
        first_step, first = costs[0]
        if first_step == 1 and first < best:  # It is worse than it began, so no checkpoint is worth having.
            is_clear = min(now, later[-2][1]) - first > 2 * self._margin(first) and self._loss_agrees(1)
            return Finding(Trend.DIVERGING, self.metric, 1, sign * first, sign * now) if is_clear else None
        if not (self.is_clearly_better(step) and self._loss_agrees(step)):
            return None
        trend = Trend.OVERFITTING if self._training_has_improved(step) else Trend.DIVERGING
        return Finding(trend, self.metric, step, sign * best, sign * now)

    def _loss_agrees(self, step: int) -> bool:
        """Whether the validation loss confirms a fall in accuracy since that step. On few rows, that jumps about."""
        return not is_share(self.metric) or self._loss_has_risen(step)

    def _loss_has_risen(self, step: int) -> bool:
        losses = dict(self.costs("eval_loss"))
        return step in losses and losses[max(losses)] > 1.05 * losses[step]

    def _training_has_improved(self, step: int) -> bool:
        """Whether the training curve is no worse than it was at that step."""
        then = next((cost for end, cost in self._windows if end >= step), None)
        return then is None or self._windows[-1][1] <= then + 0.2 * abs(self._windows[0][1])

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
            is_improving = half > self._margin(costs[-1][1]) and third > 0
        step, middle = _near(costs, 1 / 2)
        sign = _sign(self.metric)
        return (
            Finding(Trend.UNCONVERGED, self.metric, step, sign * middle, sign * costs[-1][1]) if is_improving else None
        )

    def _loss_still_falls(self) -> bool:
        """Whether the validation loss has fallen in the run's second half, and in its last third.

        The thresholds are low, since a cosine schedule spends only 6% of its summed rate in the last third.
        """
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
        size, metric = self._window_points, training_metric(self.stage)
        typical = median if metric == "loss" else fmean  # A loss has spikes, and a reward may be only 0 or 1.
        ends = sorted({*range(len(self.training), size - 1, -size), size}) if len(self.training) >= 2 * size else []
        windows = (self.training[end - size : end] for end in ends)
        return [(points[-1][0], _sign(metric) * typical([value for _, value in points])) for points in windows]


def training_metric(stage: Stage) -> str:
    """The training curve to watch. The loss says nothing of a run that learns from rewards."""
    return "reward" if stage.has_rewards else "loss"


def _sign(metric: str) -> int:
    return 1 if metric.endswith("loss") else -1


def _noise(values: Sequence[float]) -> float:
    """The standard deviation about a smooth curve, from the median size of the second differences."""
    slopes = [after - before for before, after in pairwise(values)]
    bends = [abs(after - before) for before, after in pairwise(slopes)]
    return 1.4826 * median(bends) / math.sqrt(6) if bends else 0.0


def _spread(values: Sequence[float]) -> float:
    """The standard deviation about a smooth curve, from the mean square of its changes."""
    return math.sqrt(fmean((after - before) ** 2 for before, after in pairwise(values)) / 2)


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
