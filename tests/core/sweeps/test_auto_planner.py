"""Auto's planner and ranking, on simulated machines."""

import math
from dataclasses import dataclass, field

import pytest

from core.sweeps.auto.costs import options_for_test, reserve_for_test
from core.sweeps.auto.planner import next_plan
from core.sweeps.auto.ranking import winner_of
from core.sweeps.auto.setup import Attempt, Contender, Pace, Plan, Setup

MILLIONS = {"small": 11, "middle": 21, "large": 86}
SCORES = {"small": 0.86, "middle": 0.87, "large": 0.89}
STARTUP = 12


def setup_of(minutes, train=670, validation=35, **changes):
    contenders = [
        Contender({"model_name_or_path": name}, size * 10**6, size * 1e6, math.log2(size))
        for name, size in MILLIONS.items()
    ]
    rows = {"train_rows": train, "validation_rows": validation, "test_rows": 60}
    task = {"labels": {"a": 1, "b": 1}}
    return Setup(seconds=60 * minutes, measure="eval_accuracy", task=task, contenders=contenders, **rows, **changes)


def pace_of(row_seconds, planned=210, steps=None, epochs=5.0):
    return Pace(
        measure="eval_accuracy",
        startup_seconds=STARTUP,
        row_seconds=row_seconds,
        rows_per_step=16,
        planned_steps=planned,
        steps=steps or planned,
        learning_rate=1e-4,
        epochs=epochs,
    )


@dataclass
class Simulation:
    """Trials take time in proportion to their size, and shorten themselves to their plan as real ones do."""

    setup: Setup
    row_seconds: float = 0.012  # of the small model
    slowdown: float = 1  # after the first trial
    missing: tuple = ()
    spent: float = 0
    attempts: list = field(default_factory=list)

    def run(self):
        while plan := next_plan(self.setup, self.attempts, self.spent):
            assert len(self.attempts) < 20
            self.attempts.append(self.attempt(plan, len(self.attempts) + 1))
        if winner := self.winner:
            self.spent += reserve_for_test(self.setup, winner.pace)
        return self

    def attempt(self, plan, number):
        name = self.setup.contenders[plan.contender].model
        self.spent += STARTUP
        if name in self.missing:
            return Attempt(number, plan)
        row_seconds = self.row_seconds * MILLIONS[name] / 11 * (self.slowdown if self.attempts else 1)
        epochs = plan.settings.get("num_train_epochs", 5.0)
        planned = math.ceil(epochs * self.setup.train_rows / 16)
        seconds = plan.ends_at - self.spent - reserve_for_test(self.setup, pace_of(row_seconds))
        steps = min(max(int(seconds / (16 * row_seconds)), 1), planned)
        self.spent += 16 * steps * row_seconds
        score = None if plan.refits else SCORES[name] * min(steps / 150, 1)
        return Attempt(number, plan, True, score, pace_of(row_seconds, planned, steps, epochs))

    @property
    def winner(self):
        return winner_of(self.setup, self.attempts)

    @property
    def tried(self):
        names = (self.setup.contenders[one.plan.contender].model for one in self.attempts)
        return [f"{name} again" if one.plan.refits else name for name, one in zip(names, self.attempts, strict=True)]


@pytest.mark.parametrize(
    ("minutes", "tried"),
    [
        (1, ["small"]),
        (2.5, ["small", "small again"]),
        (7, ["small", "large"]),
        (13.5, ["small", "large", "large again"]),
        (20, ["small", "middle", "large", "large again"]),
    ],
)
def test_time_goes_to_the_best_model_then_to_its_refit_then_to_the_models_between(minutes, tried):
    simulation = Simulation(setup_of(minutes)).run()
    assert simulation.tried == tried
    assert simulation.winner == simulation.attempts[-1]


@pytest.mark.parametrize("minutes", [3, 7, 20, 90])
@pytest.mark.parametrize("rows", [670, 200_000])
@pytest.mark.parametrize(("row_seconds", "slowdown"), [(0.002, 1), (0.012, 1), (0.012, 4), (0.2, 1)])
def test_the_limit_holds_on_slow_machines_and_large_data(minutes, rows, row_seconds, slowdown):
    simulation = Simulation(setup_of(minutes, rows, min(rows // 20, 500)), row_seconds, slowdown).run()
    assert simulation.winner
    assert simulation.spent <= 60 * minutes


def test_a_model_that_cannot_be_had_gives_way_to_the_next():
    assert Simulation(setup_of(20), missing=("large",)).run().tried[-2:] == ["large", "middle again"]
    assert Simulation(setup_of(5), missing=("small",)).run().tried[:2] == ["small", "middle"]


def test_a_fault_of_the_data_is_not_tried_with_every_model():
    failed = [Attempt(number + 1, Plan(number, 600), fault="too_many_dropped") for number in range(2)]
    assert next_plan(setup_of(20), failed[:1], 30)
    assert not next_plan(setup_of(20), failed, 30)


def test_settings_are_varied_only_where_rows_can_tell_them_apart_and_the_user_has_not_set_them():
    def varied(**changes):
        simulation = Simulation(setup_of(600, train=4000, **changes)).run()
        return {key for attempt in simulation.attempts for key in attempt.plan.settings}

    assert varied(validation=200) == {"learning_rate", "num_train_epochs"}
    assert varied(validation=200, given=["learning_rate"]) == {"num_train_epochs"}
    assert varied(validation=35) == set()


def test_the_users_validation_data_is_never_trained_on():
    assert Simulation(setup_of(60, has_own_validation=True)).run().tried == ["small", "middle", "large"]


def test_on_a_gpu_the_first_trial_leaves_the_time_to_a_larger_model():
    simulation = Simulation(setup_of(30, 200_000, 500, on_gpu=True), row_seconds=0.002).run()
    assert simulation.attempts[0].pace.share < 0.2
    assert simulation.winner.number > 1


@pytest.mark.parametrize(
    ("rows", "small", "large", "winner"),
    [(40, 0.925, 0.875, "large"), (40, 0.9, 0.6, "small"), (500, 0.925, 0.875, "small"), (20, 1.0, 0.1, "small")],
)
def test_few_rows_overrule_the_better_model_only_by_a_clear_margin(rows, small, large, winner):
    setup = setup_of(20, validation=rows)
    attempts = [Attempt(1, Plan(0, 0), True, small, pace_of(0.01)), Attempt(2, Plan(2, 0), True, large, pace_of(0.08))]
    assert setup.contenders[winner_of(setup, attempts).plan.contender].model == winner


def test_a_refit_that_was_cut_short_does_not_win():
    first = Attempt(1, Plan(0, 0), True, 0.9, pace_of(0.01))
    for steps, winner in ((200, 2), (100, 1)):
        refit = Attempt(2, Plan(0, 0, refits=1), True, None, pace_of(0.01, steps=steps))
        assert winner_of(setup_of(20), [first, refit]).number == winner


def test_a_test_that_is_short_of_time_gives_up_baselines_and_then_rows():
    setup, pace = setup_of(20), pace_of(1.0)
    assert options_for_test(setup, pace, 1000) == {}
    assert options_for_test(setup, pace, 60) == {"baselines": ["commonest", "tfidf"]}
    assert 30 <= options_for_test(setup, pace, 40)["max_samples"] < 60
    assert options_for_test(setup, pace_of(0.001), 0) == {}  # That would save no time.
