import random
from types import SimpleNamespace

import pytest

from core.evaluate.cases import Case
from core.evaluate.metrics.answers import comparable
from core.evaluate.metrics.labels import label_key
from core.evaluate.predictions import Predictions
from core.evaluate.rambling import NEED_WHOLE_ANSWERS, WHOLE_ROWS, letters_of, may_be_stopped, rambles, stopping_rules
from core.evaluate.wording import verdict_notes
from core.inference.generation import Completion
from core.inference.loading import ModelLoader
from core.runs.model_ref import ModelRef
from tests.driving import evaluate_here, finished
from webui.components.evaluation import answers_page
from webui.markup import render


@pytest.fixture(scope="module")
def encoder(model):
    return ModelLoader(ModelRef.of_model(str(model), False)).encoder()


def cases_of(*references):
    return [Case("", 0, 0, "", None, reference, reference_tokens=2) for reference in references]


def test_stopping_changes_no_measure_that_is_reported(workspace, run):
    jobs = [evaluate_here(workspace, run, baselines="none", **more) for more in ({}, {"max_new_tokens": 32})]
    stopped, whole = map(finished, jobs)
    assert (stopped["stopped"], whole["stopped"], stopped["verdict"]) == (
        {"base": 24 - WHOLE_ROWS},
        {},
        whole["verdict"],
    )
    for name, score in stopped["measures"].items():
        assert "base" in whole["measures"][name] and ("base" in score) == (name not in NEED_WHOLE_ANSWERS)
        for model in {"base", "tuned"} & score.keys():
            assert score[model] == pytest.approx(whole["measures"][name][model], rel=1e-5)
    assert any("were stopped" in note for note in verdict_notes(stopped))
    page = answers_page(stopped, Predictions(jobs[0]).read(), {"change": "", "page": 0})
    assert render("evaluate.answers", stopped, page, "").count("could not match") == len(page.rows) - WHOLE_ROWS
    for index, (short, long) in enumerate(zip(*(Predictions(job).read() for job in jobs), strict=True)):
        assert short["base_stopped"] == (index >= WHOLE_ROWS) == (len(short["base_answer"]) < len(long["base_answer"]))
        assert long["base_answer"].startswith(short["base_answer"].rstrip("\ufffd"))


@pytest.mark.parametrize(
    ("answer", "as_label", "as_text"),
    [
        ('\n  "CARD  arrival".', False, False),
        ("top_up_failed", False, True),
        ("ｔｏｐ_ｕｐ_failed", False, True),
        ("  1000.0", False, True),
        ("<think>It is late.</think>card arrival", False, False),
        ("card arrival is the label", True, True),
        ("I am sorry to hear that", True, True),
    ],
)
def test_an_answer_is_stopped_only_once_it_can_be_no_label(encoder, answer, as_label, as_text):
    ids = encoder.tokenizer.encode(answer, add_special_tokens=False)
    cases = cases_of("card arrival", "top_up_failed", "1000", None)
    for kind, expected in (("labels", as_label), ("short", as_text)):
        rule, *_, without_reference = stopping_rules(kind, cases, encoder)
        assert (any(rule(ids[:end]) for end in range(len(ids) + 1)), without_reference) == (expected, None)


def test_every_beginning_of_a_right_answer_has_the_first_letters_of_its_reference():
    rng = random.Random(0)
    pieces = [*"aAßİıΣς1.0 '\"é각ﬁ①Ⅳ㎒\u00ad\u0301\u0345", "ss", "e\u0301", "\u1100\u1161"]
    by_key = {}
    for _ in range(5000):
        answer = "".join(rng.choices(pieces, k=rng.randint(1, 3)))
        by_key.setdefault(label_key(comparable(answer)), []).append(answer)
    for reference, *answers in by_key.values():
        for answer in answers:
            assert all((letters_of(reference) + "0").startswith(letters_of(answer[:end])) for end in range(8)), answer


def test_a_base_that_is_brief_or_reasons_and_a_task_with_partial_credit_are_left_alone(encoder):
    def answered(tokens, text=""):
        return [(case, Completion(0, text, [5] * tokens, "length", 1)) for case in cases_of("a", "b")]

    assert [rambles(one) for one in (answered(30), answered(4), answered(30, "Hm.</think>a"))] == [True, False, False]
    values, phrases = cases_of("Paris"), cases_of("on the first of May")
    reasoning = SimpleNamespace(thinking=SimpleNamespace(may_reason=True))
    assert may_be_stopped("short", values, encoder) and may_be_stopped("labels", phrases, encoder)
    assert not may_be_stopped("short", phrases, encoder) and not may_be_stopped("short", values, reasoning)
    assert not any(may_be_stopped(kind, values, encoder) for kind in ("label_lists", "json", "facts", "long", "tools"))
