import numpy as np
import pytest
import sacrebleu

from core.evaluate.intervals import compare_models
from core.evaluate.metrics import answer_kind, answer_metrics, answer_scores, mean
from core.evaluate.wording import verdict_in_words, verdict_notes

SENTENCES = [
    "The parcel left our depot on Monday and should reach you by Friday.",
    "Press and hold the button for ten seconds to reset it.",
]


def values(answers, references, kind="long"):
    return {name: measure.value for name, measure in answer_metrics(answers, references, kind).items()}


@pytest.mark.parametrize(
    ("references", "others", "kind"),
    [
        (['{"a": 1}', "[2]"], [], "json"),
        (["1", "2", "3"], [], "short"),
        (["yes", "no", "Yes", "no"], [], "labels"),
        (["a", "b"], ["a", "b", "a"], "labels"),
        (SENTENCES, [], "long"),
        (["包裹已经在星期一离开我们的仓库了"] * 2, [], "long"),
        ([], [], "text"),
        (["卡片已经丢失或者被人偷走", "卡片还没有送到我的家里来"] * 2, [], "labels"),
        (['<think>\n\n</think>\n\n{"a": 1}', "{}"], [], "json"),
    ],
)
def test_the_kind_of_data_is_read_from_its_answers(references, others, kind):
    assert answer_kind(references, others) == kind


def test_bleu_is_sacrebleus_for_the_corpus_and_rouge_counts_words():
    answers = ["The parcel left the depot on Monday and should arrive by Friday.", "Hold the button for ten seconds."]
    found = values(answers, SENTENCES)
    assert 100 * found["bleu"] == pytest.approx(sacrebleu.corpus_bleu(answers, [SENTENCES]).score)
    assert found["rouge_1"] == pytest.approx((2 * 10 / 25 + 2 * 6 / 17) / 2)


@pytest.mark.parametrize(
    ("answer", "reference", "rouge", "tokens"),
    [
        ("今天天气很好", "今天天气不好", 5 / 6, "zh"),
        ("きょうはとてもさむい", "きょうはとてもあつい", 8 / 10, "char"),
        ("сегодня на улице очень тепло", "Сегодня на улице очень холодно", 4 / 5, "13a"),
        ("आज मौसम बहुत अच्छा है", "आज मौसम बहुत खराब है", 4 / 5, "13a"),
    ],
)
def test_other_scripts_are_scored_by_their_words_or_characters(answer, reference, rouge, tokens):
    found = values([answer], [reference])
    assert found["rouge_l"] == pytest.approx(rouge)
    assert (
        0 < 100 * found["bleu"] == pytest.approx(sacrebleu.corpus_bleu([answer], [[reference]], tokenize=tokens).score)
    )


def test_json_is_compared_as_data_and_must_be_whole():
    answers = ['{"b":2, "a":1}', '{"a": true, "b": 2}', '{"a": 1, "b": 2', '{"a": NaN}', "12"]
    found = values(answers, ['{"a": 1, "b": 2}'] * 5, "json")
    assert (found["exact_match"], found["json_valid"]) == (1 / 5, 2 / 5)


def test_labels_forgive_case_and_a_full_stop_and_every_class_counts_alike():
    answers, references = ["Cat.", "cat", "cat", "cat", "a bird?"], ["cat", "cat", "cat", "dog", "dog"]
    found = values(answers, references, "labels")
    assert (found["exact_match"], found["accuracy"], found["macro_f1"]) == pytest.approx(
        (2 / 5, 3 / 5, (6 / 7 + 0) / 2)
    )
    assert answer_scores(answers * 2, references * 2, "labels").details["confusions"][0] == {
        "reference": "dog",
        "answer": "cat",
        "count": 2,
    }


@pytest.mark.parametrize(
    ("name", "base", "tuned", "outcome"),
    [
        ("accuracy", [0] * 8, [1] * 8, "better"),
        ("loss", [0] * 8, [1] * 8, "worse"),
        ("accuracy", [0] * 4, [1] * 4, "unclear"),
        ("accuracy", [1] * 9, [1] * 9, "same"),
        ("accuracy", [0, 1] * 50, [1, 0] * 48 + [1] * 4, "unclear"),
        ("accuracy", [1] * 50 + [0] * 50, [1] * 58 + [0] * 42, "better"),  # Unpaired, these would overlap.
    ],
)
def test_the_verdict_rests_on_the_paired_rows(name, base, tuned, outcome):
    assert compare_models(name, {"base": mean(base), "tuned": mean(tuned)})["outcome"] == outcome


def test_the_interval_is_that_of_the_normal_approximation_for_many_rows():
    base, gain = np.random.RandomState(1).normal([[0], [0.5]], [[9], [1]], (2, 400))
    found, margin = (
        compare_models("x", {"base": mean(base), "tuned": mean(base + gain)})["difference"],
        1.96 * gain.std() / 20,
    )
    assert (found["low"], found["high"]) == pytest.approx((gain.mean() - margin, gain.mean() + margin), abs=0.01)


def test_a_share_of_few_rows_is_never_certain():
    alone = compare_models("preferred", {"model": mean([1] * 8)})["model"]
    assert (alone["low"], alone["high"]) == pytest.approx((8 / (8 + 1.96**2), 1), abs=1e-4)
    # Of 21 rows, 1 is right both times, 7 become wrong and 1 becomes right.
    base, tuned = [1] * 8 + [0] * 13, [1] + [0] * 7 + [1] + [0] * 12
    gain = compare_models("accuracy", {"base": mean(base), "tuned": mean(tuned)})["difference"]
    assert (gain["low"], gain["high"]) == pytest.approx((-0.507, -0.026), abs=1e-3)


def test_a_thought_is_not_scored_and_labels_forgive_any_scripts_quotes():
    answers = ["<think>Hm, no.</think> yes", "<think>It is yes", "「正面」。", '"yes".', "A-"]
    found = values(answers, ["<think>\n\n</think>\n\nyes", "yes", "正面", "yes", "A"], "labels")
    assert (found["exact_match"], found["accuracy"]) == (1 / 5, 3 / 5)


@pytest.mark.parametrize(("preferred", "warned"), [(8, True), (16, False)])
def test_a_better_model_that_still_prefers_the_rejected_answers_is_called_so(preferred, warned):
    models = {"base": mean([0] * 20), "tuned": mean([1] * preferred + [0] * (20 - preferred))}
    summary = {"models": [*models], "measures": {"preferred": compare_models("preferred", models)}}
    summary["verdict"] = {"measure": "preferred", "outcome": "better"}
    assert (verdict_in_words(summary)[0], bool(verdict_notes(summary))) == (
        "This model is better than the base.",
        warned,
    )
