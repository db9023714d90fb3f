"""The power calculation and the threshold for accepting rows unread, each checked by simulation."""

import numpy as np
import pytest

from core.evaluate import intervals
from core.evaluate.acceptance import acceptance
from core.evaluate.intervals import compare_models, compare_with_each
from core.evaluate.metrics import Metric, mean
from core.evaluate.metrics.base import micro_f1, ratio
from core.evaluate.power import paired_proportion_rows, rounded_up, rows_to_show


def metric(values):
    return Metric(np.stack([values, np.ones(len(values))], 1), ratio)


def share_found_better(name, draw, trials):
    pairs = (dict(zip(("rival", "subject"), map(metric, draw()), strict=True)) for _ in range(trials))
    return np.mean([compare_with_each(name, pair)["rival"]["outcome"] == "better" for pair in pairs])


@pytest.mark.parametrize(("only_subject", "only_rival"), [(0.15, 0.05), (0.06, 0.04), (0.05, 0), (0.4, 0.1)])
def test_the_rows_needed_for_a_proportion_show_its_difference_four_times_in_five(only_subject, only_rival):
    random = np.random.RandomState(0)
    needed = rounded_up(paired_proportion_rows(only_subject + only_rival, only_subject - only_rival))

    def draw(rows):
        chances = [only_subject, only_rival, 0.4, 0.6 - only_subject - only_rival]
        kinds = random.choice(4, rows, p=chances)
        return np.isin(kinds, (1, 2)), np.isin(kinds, (0, 2))

    assert 0.74 < share_found_better("accuracy", lambda: draw(needed), 400) < 0.9
    assert share_found_better("accuracy", lambda: draw(needed // 2), 400) < 0.62


def test_the_rows_needed_for_a_mean_show_its_difference_four_times_in_five(monkeypatch):
    random = np.random.RandomState(0)

    def draw(rows):
        rival = random.uniform(0.2, 0.6, rows)
        return rival, rival + random.normal(0.03, 0.1, rows)

    rival, subject = map(metric, draw(400))
    difference = compare_with_each("rouge_l", {"rival": rival, "subject": subject})["rival"]["difference"]
    needed = rounded_up(rows_to_show("rouge_l", rival, subject, difference, 0.03))
    monkeypatch.setattr(intervals, "_RESAMPLES", 300)
    assert 0.7 < share_found_better("rouge_l", lambda: draw(needed), 200) < 0.9


def test_an_f1_of_few_rows_that_are_all_right_is_not_certain():
    found = compare_models("field_f1", {"model": micro_f1([(2, 2, 2)] * 8, [True] * 8)})["model"]
    assert found == pytest.approx(compare_models("accuracy", {"model": mean([1] * 8)})["model"]) and found["low"] < 0.7


CHANCES_OF_BEING_RIGHT = {
    "calibrated": lambda confidence: confidence,
    "overconfident": lambda confidence: confidence**3,
    "just short everywhere": lambda confidence: np.full_like(confidence, 0.945),
}


@pytest.mark.parametrize("chance", CHANCES_OF_BEING_RIGHT.values(), ids=CHANCES_OF_BEING_RIGHT)
def test_the_threshold_holds_on_new_rows(chance, monkeypatch):
    monkeypatch.setattr("core.evaluate.acceptance._rows_needed", lambda *_: None)
    random = np.random.RandomState(0)
    population = random.beta(4, 0.5, 50_000).round(4)
    accuracy = chance(population)
    failures = naive_failures = 0
    for _ in range(200):
        confidences = random.choice(population, 600)
        correct = random.random(600) < chance(confidences)
        threshold = acceptance(confidences.tolist(), correct.tolist())["threshold"]
        failures += threshold is not None and accuracy[population >= threshold].mean() < 0.95
        order = np.argsort(-confidences)
        reached = np.flatnonzero(np.cumsum(correct[order]) / np.arange(1, 601) >= 0.95)
        naive_failures += len(reached) and accuracy[population >= confidences[order[reached[-1]]]].mean() < 0.95
    assert failures <= 14 and naive_failures > 70  # 5% would be 10.


def test_the_threshold_accepts_most_of_what_could_be():
    random = np.random.RandomState(0)
    confidences = random.beta(4, 0.5, 3000)
    ranked = np.sort(confidences)[::-1]
    possible = (np.cumsum(ranked) / np.arange(1, 3001) >= 0.95).mean()
    found = acceptance(confidences.tolist(), (random.random(3000) < confidences).tolist())
    assert 0.88 * possible < found["share"] < possible
    assert found["accepted"] == (confidences.round(4) >= found["threshold"]).sum()


def test_few_rows_give_no_threshold_but_how_many_would():
    few = acceptance([0.9] * 30, [True] * 30)
    assert (few["threshold"], few["rows_needed"]) == (None, 59)
    assert acceptance([0.9] * 59, [True] * 59)["threshold"] == 0.9
    hopeless = acceptance([0.9] * 500, [True, False] * 250)
    assert (hopeless["threshold"], hopeless["rows_needed"]) == (None, None)


def test_rows_of_one_confidence_are_accepted_together_and_rows_without_a_reference_do_not_count():
    assert acceptance([1.0] * 200, [True] * 150 + [False] * 50)["threshold"] is None
    found = acceptance([0.99] * 300 + [0.5] * 60 + [None, 1.0], [True] * 300 + [False] * 60 + [True, None])
    assert (found["threshold"], found["accepted"], found["rows"]) == (0.99, 300, 361)
    assert acceptance([None, 0.5], [True, None]) is None
