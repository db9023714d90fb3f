"""Choose auto's next trial from the times that the earlier ones took. Nothing here reads a clock or a file.

The cheapest model goes first, which gives a winner early and measures the machine. The time that is left then goes, in
this order of need, to the best model that it allows, to a refit of the winner on the validation rows too, to the models
between, and to other settings.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sweeps.auto.costs import reserve_for_test
from core.sweeps.auto.ranking import expected, expected_of, ranked
from core.sweeps.auto.setup import Attempt, Pace, Plan, Setup

# A larger model uses the hardware better, so its time grows more slowly than its work.
_SCALING_ON_CPU = 0.85
_SCALING_ON_GPU = 0.6
_MARGIN = 1.1
_UNMEASURED_MARGIN = 1.2  # more, for a model whose time is only scaled from another's
_ENDING_SECONDS = 3
# On a GPU, a large model on some of the rows beats a small one on all. So there the first trial only gets a share.
_FIRST_SHARE_ON_GPU = 0.15
_FIRST_SECONDS_ON_GPU = 180
_WORTH_A_TRIAL = 0.25  # doublings
_FEWEST_STEPS = 20
_ENOUGH_ROWS = 100  # to tell two settings of one model apart
_POOR_SCORE = 0.7  # Below it, other settings may gain enough to show on few rows.
_WORTH_A_REFIT = 0.015  # the validation rows, as a share of the training rows
_LEAST_REFIT_SHARE = 0.85
_SAME_FAULTS = 2


def next_plan(setup: Setup, attempts: Sequence[Attempt], spent: float) -> Plan | None:
    """The next trial; None if it is time to test the winner. `spent` is in seconds, and all `attempts` have ended."""
    leaders = ranked(setup, attempts)
    tried = {attempt.plan.contender for attempt in attempts}
    untried = [index for index, one in enumerate(setup.contenders) if not one.refusal and index not in tried]
    if not leaders:
        return _first_plan(setup, attempts, untried, spent)
    if any(attempt.plan.refits for attempt in attempts) or not leaders[0].pace:
        return None
    return _Planner(setup, attempts, leaders[0], setup.seconds - spent).plan(untried)


def _first_plan(setup: Setup, attempts: Sequence[Attempt], untried: list[int], spent: float) -> Plan | None:
    faults = Counter(attempt.fault for attempt in attempts if attempt.fault)
    if not untried or max(faults.values(), default=0) >= _SAME_FAULTS:
        return None
    seconds = setup.seconds - spent
    if setup.on_gpu and len(untried) > 1:
        seconds = min(seconds, max(_FIRST_SHARE_ON_GPU * seconds, _FIRST_SECONDS_ON_GPU))
    return Plan(untried[0], spent + seconds)


@dataclass(frozen=True)
class _Planner:
    setup: Setup
    attempts: Sequence[Attempt]
    leader: Attempt
    left: float  # seconds

    def plan(self, untried: list[int]) -> Plan | None:
        if self._is_perfect and not self.setup.tries_all:
            return self._refit()
        target = self._target(untried)
        kept = self.leader.plan.contender if target is None else target
        whole = self._seconds(kept) * (1 if target is None else _UNMEASURED_MARGIN)
        later = 0 if target is None else whole
        trials = (target is not None) + _LEAST_REFIT_SHARE
        has_time_to_refit = trials * self._seconds(kept) + self._test_seconds(kept) <= self.left
        if self._wants_refit and has_time_to_refit and not (self.setup.tries_all and untried):
            later += whole
        for contender, settings in self._extras(untried, target):
            own_test = self._test_seconds(contender)
            afterwards = later + max(self._test_seconds(kept) - own_test, 0)
            if self._seconds(contender, settings) + own_test + afterwards <= self.left:
                return Plan(contender, self.setup.seconds - afterwards, settings)
        return self._refit() if target is None else Plan(target, self.setup.seconds)

    def _target(self, untried: list[int]) -> int | None:
        """The model that is expected to be best after the training that there is time for, if it beats those tried."""
        sound = [attempt for attempt in self.attempts if attempt.is_finished]
        cut_short = [attempt.plan.contender for attempt in sound if attempt.pace and attempt.pace.share < 1]
        failed = {attempt.plan.contender for attempt in self.attempts if not attempt.is_finished}
        best = max(expected_of(self.setup, attempt) for attempt in sound) + _WORTH_A_TRIAL
        target = None
        for contender in sorted({*untried, *cut_short} - failed):
            pace = self._pace(contender)
            share = self._affordable_share(contender)
            if share * pace.planned_steps >= min(_FEWEST_STEPS, pace.planned_steps):
                value = expected(self.setup, contender, share, pace.planned_rows)
                if value > best:
                    best, target = value, contender
        return target

    def _extras(self, untried: list[int], target: int | None) -> Iterator[tuple[int, dict[str, Any]]]:
        """The trials that are worth making if time is to spare."""
        setup = self.setup
        leading = setup.contenders[self.leader.plan.contender]
        for contender in untried:
            if contender == target:
                return
            model = setup.contenders[contender]
            if setup.tries_all or self._tells_apart or model.prior >= leading.prior or model.work < leading.work:
                yield contender, {}
        if target is None and (self._tells_apart or (self.leader.score or 0) < _POOR_SCORE):
            made = [attempt.plan.settings for attempt in self._of(self.leader.plan.contender)]
            yield from ((self.leader.plan.contender, one) for one in self._variations() if one not in made)

    def _variations(self) -> Iterator[dict[str, Any]]:
        """Settings near the default ones, of the options that the user has left open."""
        pace = next(attempt.pace for attempt in self._of(self.leader.plan.contender) if attempt.pace)
        settings = self.leader.plan.settings
        if not {"max_steps", "num_train_epochs"} & {*self.setup.given} and self.leader.result_share == 1:
            yield settings | {"num_train_epochs": 2 * pace.epochs}
        if "learning_rate" not in self.setup.given and "learning_rate" not in settings:
            for factor in (2, 0.5):
                yield settings | {"learning_rate": float(f"{factor * pace.learning_rate:.2g}")}

    def _refit(self) -> Plan | None:
        plan, pace = self.leader.plan, self.leader.pace
        assert pace
        settings = dict(plan.settings)
        if self.leader.result_share < 1:  # It overfitted after that, which the refit has no rows to notice.
            if {"max_steps", "num_train_epochs"} & {*self.setup.given}:
                return None
            settings["num_train_epochs"] = round(pace.epochs * pace.share * self.leader.result_share, 2)
        needed = _LEAST_REFIT_SHARE * self._seconds(plan.contender, settings) + self._test_seconds(plan.contender)
        if not self._wants_refit or needed > self.left:
            return None
        return Plan(plan.contender, self.setup.seconds, settings, refits=self.leader.number)

    @property
    def _wants_refit(self) -> bool:
        setup = self.setup
        return not setup.has_own_validation and setup.validation_rows >= _WORTH_A_REFIT * setup.train_rows

    @property
    def _tells_apart(self) -> bool:
        return self.setup.validation_rows >= _ENOUGH_ROWS or self.setup.measure == "eval_bits_per_byte"

    @property
    def _is_perfect(self) -> bool:
        is_share = self.setup.measure not in ("eval_bits_per_byte", "eval_loss", "eval_reward")
        return is_share and self.leader.score == 1 and self.setup.validation_rows >= _ENOUGH_ROWS

    def _of(self, contender: int) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.plan.contender == contender]

    def _pace(self, contender: int) -> Pace:
        """A model's pace with the default settings: as measured, or scaled from the nearest in size that was."""
        models = self.setup.contenders
        measured = [(one.plan.contender, one.pace, one.plan.settings) for one in self.attempts if one.pace]
        nearest, pace, _ = min(  # Of several, the latest: the machine may have become busier.
            reversed(measured),
            key=lambda one: (one[0] != contender, abs(math.log(models[one[0]].work / models[contender].work))),
        )
        default = next((pace for _, pace, settings in measured if "num_train_epochs" not in settings), pace)
        scaling = _SCALING_ON_GPU if self.setup.on_gpu else _SCALING_ON_CPU
        factor = (models[contender].work / models[nearest].work) ** scaling
        return replace(
            pace,
            startup_seconds=min(one.startup_seconds for _, one, _ in measured),  # The others had a download.
            row_seconds=factor * pace.row_seconds,
            other_seconds=factor * pace.other_seconds,
            validation_row_seconds=pace.validation_row_seconds and factor * pace.validation_row_seconds,
            planned_steps=math.ceil(default.planned_rows / pace.rows_per_step),
            epochs=default.epochs,
        )

    def _seconds(self, contender: int, settings: dict[str, Any] | None = None) -> float:
        """The estimated time of a whole trial."""
        pace = self._pace(contender)
        rows = pace.planned_rows * (settings or {}).get("num_train_epochs", pace.epochs) / pace.epochs
        return _MARGIN * (_overhead(pace) + rows * pace.row_seconds)

    def _test_seconds(self, contender: int) -> float:
        return reserve_for_test(self.setup, self._pace(contender))

    def _affordable_share(self, contender: int) -> float:
        pace = self._pace(contender)
        seconds = self.left - self._test_seconds(contender) - _MARGIN * _overhead(pace)
        return min(seconds / (_MARGIN * pace.planned_rows * pace.row_seconds), 1)


def _overhead(pace: Pace) -> float:
    return pace.startup_seconds + pace.other_seconds + _ENDING_SECONDS
