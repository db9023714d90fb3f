"""What the verdict rests on and says, from given answers. No model is run."""

import json

import pytest

from core.evaluate import intervals
from core.evaluate.metrics import mean
from core.evaluate.wording import (
    acceptance_in_words,
    against_in_words,
    change_title,
    standings,
    verdict_in_words,
    verdict_notes,
)
from tests.core.evaluate.verdicts import ESSAYS, LOSSES, judged

LABELS = ["red", "blue", "green", "black"] * 10
PREFERENCES = ({"preferred": [0] * 40}, {"preferred": [1] * 40})


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 200)


def right_on(rows, references=LABELS):
    return [reference if at in rows else "?" for at, reference in enumerate(references)]


def outcome(summary):
    return tuple(summary["verdict"][key] for key in ("measure", "outcome", "rival"))


def test_the_verdict_is_against_the_best_baseline_and_names_it():
    baselines = {"commonest": ["red"] * 40, "tfidf": right_on(range(38))}
    summary, rows = judged(LABELS, right_on(()), right_on(range(26)), **baselines)
    assert outcome(summary) == ("accuracy", "worse", "tfidf")
    assert summary["measures"]["accuracy"]["outcome"] == "better"
    title, reason = verdict_in_words(summary)
    assert title == "This model is worse than tf-idf."
    assert reason.startswith("Accuracy is 65.0% on 40 rows, against 95.0% for tf-idf.")
    assert [(one.name, one.value) for one in standings(summary)] == [
        ("tfidf", 0.95),
        ("tuned", 0.65),
        ("commonest", 0.25),
        ("base", 0),
    ]
    assert summary["changes"] == {"improved": 0, "regressed": 12, "same": 28}
    assert (rows[30]["tfidf_answer"], rows[30]["change"]) == ("green", "regressed")


def test_to_be_better_it_must_beat_each_rival_and_not_only_the_highest():
    summary, _ = judged(LABELS, right_on(range(22)), right_on(range(30)), tfidf=right_on(range(19, 40)))
    assert summary["measures"]["accuracy"]["outcome"] == "better"
    assert outcome(summary) == ("accuracy", "unclear", "tfidf")
    title, reason = verdict_in_words(summary)
    assert title == "Too few rows to tell this model from tf-idf."
    assert reason.endswith("It takes about 120 rows to show a difference of 22.5 points.")


def test_a_model_without_a_base_is_said_to_beat_every_baseline_only_if_all_ran():
    summary, _ = judged(LABELS, right_on(()), LABELS, commonest=["red"] * 40, tfidf=right_on(range(20)))
    summary["models"].remove("base")
    assert verdict_in_words(summary)[0] == "This model is better than every baseline."
    summary["missing_baselines"] = {"embeddings": "failed"}
    assert verdict_in_words(summary)[0] == "This model is better than tf-idf."


def test_a_tie_with_a_baseline_on_few_rows_is_put_down_to_too_few():
    summary, _ = judged(LABELS, right_on(()), LABELS, tfidf=LABELS)
    assert summary["verdict"]["outcome"] == "same"
    assert verdict_in_words(summary)[0] == "Too few rows to tell this model from tf-idf."


def test_a_small_difference_on_many_rows_is_not_put_down_to_too_few():
    references = LABELS * 50
    summary, _ = judged(references, right_on(range(20, 1800), references), right_on(range(1785), references))
    assert verdict_in_words(summary)[0] == "This model is about as good as the base."


@pytest.mark.parametrize(
    ("references", "missed"),
    [
        (LABELS, "row"),
        ([f"code {n}" for n in range(40)], "row"),
        ([json.dumps({"n": n}) for n in range(40)], "field's value"),
    ],
    ids=["labels", "values", "json"],
)
def test_a_model_that_gets_nothing_right_is_not_better_by_its_loss(references, missed):
    summary, _ = judged(references, ["no"] * 40, ["code x"] * 40, LOSSES)
    assert summary["verdict"]["outcome"] == "same"
    assert verdict_in_words(summary)[0] == f"This model gets no {missed} right."
    assert "Loss did improve, from 5 to 1, but the verdict rests on the answers." in verdict_notes(summary)


def test_a_model_that_never_calls_is_not_said_to_get_every_turn_wrong():
    never_calls = {"call_f1": [0] * 40}
    summary, _ = judged(ESSAYS, ESSAYS, ESSAYS, (never_calls, never_calls), ("call_f1",))
    assert verdict_in_words(summary)[0] == "This model gets no tool call right."


def test_no_row_right_is_said_even_where_the_rows_are_too_few_to_call_it_worse():
    summary, _ = judged(LABELS[:4] * 2, ["no"] * 8, ["no"] * 8, commonest=["red"] * 8)
    assert (summary["verdict"]["outcome"], verdict_in_words(summary)[0]) == ("unclear", "This model gets no row right.")


def test_preferences_that_turn_the_answers_wrong_are_worse():
    summary, _ = judged(LABELS, LABELS, right_on(range(10)), PREFERENCES, ("margin", "preferred"))
    assert outcome(summary) == ("accuracy", "worse", "base")


@pytest.mark.parametrize(
    ("tuned", "found", "title"),
    [
        (["a a a a"] * 40, "mixed", "This model's own answers score lower than those of the base."),
        (ESSAYS, "better", "This model prefers the good answers more than the base does."),
    ],
)
def test_preferences_among_long_answers_count_only_while_its_own_answers_hold(tuned, found, title):
    summary, _ = judged(ESSAYS, ESSAYS, tuned, PREFERENCES, ("margin", "preferred"))
    assert (outcome(summary), verdict_in_words(summary)[0]) == (("preferred", found, "base"), title)


def test_long_answers_are_judged_by_their_words_and_the_verdict_says_what_that_cannot_show():
    assert outcome(judged(ESSAYS, ESSAYS, ["box box"] * 40, LOSSES)[0]) == ("rouge_l", "worse", "base")
    summary, _ = judged(ESSAYS, ["box box"] * 40, ESSAYS, LOSSES)
    assert "closer to the references" in verdict_in_words(summary)[0]
    assert "cannot show that an answer is true" in verdict_notes(summary)[0]


def test_the_turns_of_one_conversation_are_not_counted_as_evidence_apart():
    summary, _ = judged(LABELS, right_on(()), right_on(range(20)), conversations=[n // 10 for n in range(40)])
    assert (summary["conversations"], summary["verdict"]["outcome"]) == (4, "unclear")
    assert summary["verdict"]["rows_needed"] > 40


def test_cut_answers_and_missing_baselines_are_named():
    summary, _ = judged(LABELS, right_on(()), right_on(range(37)), ({}, {"ended": [1] * 37 + [0] * 3}))
    notes = verdict_notes(summary | {"missing_baselines": {"commonest": "no_rows", "tfidf": "no_rows"}})
    assert notes[0].startswith("3 of its 40 answers were cut off at 32 tokens")
    assert notes[1].endswith("its data has changed or gone: the commonest answer, tf-idf.")


def test_a_summary_of_an_earlier_release_is_worded():
    loss = intervals.compare_models("loss", {"base": mean([5, 6] * 4), "tuned": mean([1] * 8)})
    summary = {"rows": 8, "models": ["base", "tuned"], "measures": {"loss": loss}}
    summary["verdict"] = {"measure": "loss", "outcome": "better"}
    assert verdict_in_words(summary)[0] == "This model predicts the text better than the base."
    assert [one.name for one in standings(summary) if one.is_rival] == ["base"]
    assert (verdict_notes(summary), against_in_words(summary), acceptance_in_words(summary)) == ([], [], None)


def test_a_shared_word_more_changes_no_row_and_many_make_it_closer_but_not_improved():
    base = [essay.replace("jar of jam", "tin for tea") for essay in ESSAYS]
    one_word = [essay.replace("jar of jam", "tin of tea") for essay in ESSAYS]
    summary, _ = judged(ESSAYS, base, one_word[:30] + ESSAYS[30:])
    assert summary["changes"] == {"improved": 10, "regressed": 0, "same": 30}
    assert change_title(summary, "improved") == "Closer in words"
