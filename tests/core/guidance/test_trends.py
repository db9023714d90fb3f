"""The rules that read a run's curves, on seeded simulations of each kind of run."""

import numpy as np
import pytest

from core.config.stages import GRPO, SFT
from core.guidance.trends import Curves, Trend

SEEDS = range(25)


def falling(start, floor, speed):
    """A loss by the share of the summed learning rate that has been spent."""
    return lambda spent: floor + (start - floor) * np.exp(-speed * spent)


def simulate(seed, training, validation, accuracy=None, rows=40, noise=0.25, stage=SFT):
    """A run under a cosine schedule. Its batches' losses are log-normal, and its accuracy is drawn anew each time."""
    random = np.random.RandomState(seed)
    steps = int(random.choice([60, 200, 600]))
    every = steps // int(random.choice([10, 20]))
    done = np.arange(1, steps + 1) / steps
    spent = done + np.sin(np.pi * done) / np.pi
    validations = []
    for step in (1, *range(every, steps + 1, every)):
        at = spent[step - 1] if step > 1 else 0
        if stage is GRPO:
            event = {"eval_reward": random.binomial(rows, validation(at)) / rows}
        else:
            event = {"eval_loss": validation(at) * (1 + 0.04 * (1.1 - at) * random.randn())}
        if accuracy:
            event["eval_answer_accuracy"] = random.binomial(rows, accuracy(at)) / rows
        validations.append({"current_steps": step, **event})
    if stage is GRPO:
        values = random.binomial(8, training(spent)) / 8
    else:
        values = training(spent) * random.lognormal(0, noise(spent) if callable(noise) else noise, steps)
    points = list(enumerate(values.tolist(), 1))
    # What a viewer of the live run would have been told, at each twentieth of it.
    findings = []
    for now in range(steps // 20, steps + 1, steps // 20):
        validated = [one for one in validations if one["current_steps"] <= now]
        findings.append(Curves(stage, stage.result_metrics, points[:now], validated, steps, rows).finding())
    return findings


def rising(start, ceiling, speed):
    return falling(start, ceiling, speed)


def turning(spent):
    return falling(2.5, 0.8, 12)(spent) + 1.2 * np.maximum(spent - 0.35, 0)


HEALTHY = {
    "converges": (falling(2.5, 0.7, 7), falling(2.5, 0.9, 7)),
    "noisy batches": (falling(2.5, 0.7, 7), falling(2.5, 0.9, 7), None, 40, 0.5),
    "learns little": (falling(1.3, 1.2, 5), falling(1.3, 1.25, 5), None, 40, 0.35),
    "loss near zero": (falling(3, 0.003, 12), falling(3, 0.01, 12), None, 40, rising(0.2, 1.2, 3)),
    "loss rises while accuracy holds": (falling(2.5, 0.02, 8), turning, rising(0.1, 0.9, 8), 200),
    "accuracy on few rows": (falling(2.5, 0.1, 8), falling(2.5, 0.5, 8), rising(0.1, 0.8, 8), 12),
    "reward levels off": (rising(0.2, 0.7, 8), rising(0.2, 0.7, 8), None, 40, 0, GRPO),
    "reward is rare": (rising(0.03, 0.06, 8), rising(0.03, 0.06, 8), None, 40, 0, GRPO),
}


def forgetting(spent):
    return np.where(spent < 0.7, falling(4.3, 0.8, 7)(spent), 4.3)


def blowing_up(spent):
    return np.where(spent < 0.6, falling(2.5, 0.9, 7)(spent), 6.5)


def collapsing(spent):
    return np.where(spent < 0.8, rising(0.2, 0.8, 8)(spent), 0.02)


def at_once(spent):
    return np.where(spent < 0.04, 2.5, 8)


AILING = {
    "loss turns": (Trend.OVERFITTING, falling(2.5, 0.05, 5), turning),
    "accuracy falls": (
        Trend.OVERFITTING,
        falling(2.5, 0.02, 8),
        turning,
        lambda spent: rising(0.1, 0.9, 12)(spent) - 0.45 * max(spent - 0.45, 0),
        200,
    ),
    "blows up": (Trend.DIVERGING, blowing_up, blowing_up),
    "falls back to chance": (Trend.DIVERGING, forgetting, forgetting, None, 40, 0.1),
    "blows up at once": (Trend.DIVERGING, at_once, at_once),
    "reward collapses": (Trend.DIVERGING, collapsing, collapsing, None, 40, 0, GRPO),
    "loss still falls": (Trend.UNCONVERGED, falling(3, 0.2, 1.2), falling(3, 0.3, 1.2)),
    "accuracy still rises": (
        Trend.UNCONVERGED,
        falling(4, 0.2, 1.2),
        falling(4, 0.3, 1.2),
        lambda spent: 0.02 + 0.7 * spent**2,
        200,
    ),
}


@pytest.mark.parametrize("kind", HEALTHY)
def test_a_healthy_run_gets_no_finding(kind):
    alarms = {seed: found for seed in SEEDS if (found := [*filter(None, simulate(seed, *HEALTHY[kind]))])}
    assert len(alarms) <= 1, alarms


@pytest.mark.parametrize("kind", AILING)
def test_an_ailing_run_is_told_its_own_trend(kind):
    trend, *curves = AILING[kind]
    runs = [simulate(seed, *curves) for seed in SEEDS]
    assert {finding.trend for run in runs for finding in run if finding} == {trend}
    assert sum(bool(run[-1]) for run in runs) >= 0.9 * len(runs)
    assert sum(bool(run[-2]) for run in runs) >= 0.8 * len(runs)  # while it still trains


def test_harder_rows_late_in_a_file_are_no_divergence():
    def in_order(spent):
        return np.where(spent < 0.9, falling(2, 0.4, 7)(spent), 1.8)

    def validation(spent):
        return falling(2.5, 1.5, 7)(spent) - 6 * max(spent - 0.9, 0)

    trends = {finding.trend for seed in SEEDS for finding in simulate(seed, in_order, validation) if finding}
    assert Trend.DIVERGING not in trends
