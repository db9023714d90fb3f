"""When a judge is trusted, and what its verdicts then come to. No model is run."""

import random

import pytest
from scipy.stats import binomtest

from benchmarks.judging import blind, reading, simulated
from core.evaluate import intervals
from core.evaluate.judge.agreement import self_agreement
from core.evaluate.judge.probe import probe_pairs
from core.evaluate.judge.tally import Findings, JudgedCase, with_findings
from core.evaluate.wording import headline_outcome, verdict_in_words, verdict_notes
from core.inference.pairwise import Judgement, Pair, Verdict
from tests.core.evaluate.verdicts import ESSAYS, LOSSES, judged

WIN, LOSS, TIE = (Judgement((Verdict(winner),) * 2) for winner in ("first", "second", "tie"))
FLIP = Judgement((Verdict("first"), Verdict("second")))
REFUSED = Judgement((Verdict("first"), Verdict(None, failure="refused")))
IDENTICAL = Judgement()


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 200)


@pytest.fixture(scope="module")
def measured():
    """By ROUGE-L, the tuned model is clearly better."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(intervals, "_RESAMPLES", 50)
        return judged(ESSAYS, ["box box"] * 40, ESSAYS, LOSSES)[0]


def with_judge(summary, judgements, turns=1, answers=("one", "two")):
    cases = [JudgedCase(n, n // turns, Pair("?", *answers), one) for n, one in enumerate(judgements)]
    summary, _ = with_findings(summary, [], Findings(cases), may_decide=True)
    summary["judge"] |= {"has_exact_measure": False, "also_is": []}
    return summary


def trusted(judge, rows, trials, turns=1):
    rng = random.Random(0)
    return sum(simulated(judge, rows, rng, 0.8, turns)["status"] == "sound" for _ in range(trials)) / trials


@pytest.mark.parametrize(("a", "b"), [(1, 0), (0, 0), (0.5, 0.5), (1 / 3, 1 / 3), (0.1, 0.1), (0.7, 0.3)])
def test_a_judge_that_does_not_read_is_seldom_trusted_whatever_its_bias(a, b):
    most = 0.04 if a and b else 0  # 2.5%, and the simulation's own noise
    assert trusted(blind(a, b), 20, 150) <= most
    assert trusted(blind(a, b), 8, 100, turns=10) <= most


def test_a_judge_that_reads_is_trusted():
    assert trusted(reading(0.9), 30, 40) > 0.9


def test_the_interval_of_the_self_agreement_is_the_exact_binomial_one():
    found = self_agreement([WIN] * 17 + [FLIP] * 3 + [TIE, IDENTICAL, REFUSED], range(23))
    assert (found.low, found.high) == pytest.approx(binomtest(17, 20).proportion_ci())
    assert (found.value, found.rows) == (0.85, 20)


@pytest.mark.parametrize(
    ("judgements", "status"),
    [
        ([FLIP] * 10 + [IDENTICAL] * 200, "inconsistent"),
        ([WIN] * 6 + [FLIP] * 6 + [TIE] * 200, "inconsistent"),
        ([WIN] * 600 + [FLIP] * 400, "inconsistent"),
        ([TIE] * 500, "only_ties"),
        ([WIN] * 5, "too_few"),
        ([WIN] * 30 + [REFUSED] * 10 + [IDENTICAL] * 200, "incomplete"),
    ],
)
def test_an_unsound_judge_leaves_the_other_measures_under_a_headline_that_is_no_win(measured, judgements, status):
    summary = with_judge(measured, judgements)
    title, reason = verdict_in_words(summary)
    assert (summary["judge"]["status"], summary["judge"]["win_rate"]) == (status, None)
    assert (summary["verdict"], summary["measures"]) == (measured["verdict"], measured["measures"])
    assert title.startswith("No verdict") and "ROUGE-L is 100.0" in reason
    assert (headline_outcome(measured), headline_outcome(summary)) == ("better", None)


def test_a_sound_judge_overrules_rouge(measured):
    summary = with_judge(measured, [WIN] * 4 + [LOSS] * 26 + [TIE] * 4 + [FLIP] * 2 + [IDENTICAL] * 4 + [REFUSED])
    judge = summary["judge"]
    assert [judge[key] for key in ("rows", "wins", "ties", "losses", "unjudged")] == [40, 4, 10, 26, {"refused": 1}]
    assert judge["win_rate"]["low"] < judge["win_rate"]["value"] == pytest.approx(9 / 40)
    assert judge["win_rate"]["value"] < judge["win_rate"]["high"] < 0.5
    assert verdict_in_words(summary)[0] == "The judge prefers the answers of the base to this model's."
    assert "refused: 1" in verdict_notes(summary)[0]


def test_the_turns_of_a_conversation_are_one_piece_of_evidence(measured):
    judgements = [WIN] * 70 + [LOSS] * 30
    apart, together = (with_judge(measured, judgements, turns)["verdict"]["outcome"] for turns in (1, 10))
    assert (apart, together) == ("better", "unclear")
    assert with_judge(measured, [WIN] * 100, turns=50)["judge"]["status"] == "too_few"
    assert with_judge(measured, [WIN] * 100, turns=10)["judge"]["win_rate"]["low"] < 0.75


@pytest.mark.parametrize(("answers", "is_said"), [(("a long answer", "brief"), True), (("brief", "longer"), False)])
def test_it_is_said_when_the_longer_answer_wins(measured, answers, is_said):
    notes = verdict_notes(with_judge(measured, [WIN] * 18 + [LOSS] * 2, answers=answers))
    assert any("The longer answer wins 18 of the 20" in note for note in notes) is is_said


def test_references_that_are_nearly_the_same_make_no_probe():
    assert probe_pairs([Pair(f"Box {n}?", "a", "b", one + "!" * n) for n, one in enumerate(ESSAYS)]) == []
