import re

import pytest

from core.config.job_options import EvaluateOptions
from core.evaluate.metrics import answer_scores
from core.runs.model_ref import ModelRef
from tests.core.data.using import options_for
from webui.components.evaluation import answers_page, matrix
from webui.components.evaluation_data import look_at, with_role
from webui.markup import render

MARKUP = '"><img src=x>'
LABELS = [f"label {n:02}" for n in range(77)]


def summary_of(answers, references, kind="labels"):
    details = answer_scores(answers, references, kind, as_text=False).details
    return {"models": ["model"], "measures": {}, "verdict": {"measure": None}, **details}


def test_a_large_matrix_opens_on_its_most_confused_labels_and_loses_no_count():
    references = [*LABELS, *[LABELS[70]] * 5, *[LABELS[40]] * 3, LABELS[40], LABELS[70]]
    answers = [*LABELS, *[LABELS[20]] * 5, *[LABELS[70]] * 3, "No idea", LABELS[60]]
    summary = summary_of(answers, references)
    part, whole = matrix(summary, whole=False), matrix(summary, whole=True)
    assert [row.label for row in part.rows[:4]] == [LABELS[n] for n in (70, 20, 40, 60)]
    assert [row.counts[:4] for row in part.rows[:3]] == [[1, 5, 0, 1], [0, 1, 0, 0], [3, 0, 1, 0]]
    assert (len(part.rows), part.extra_columns, len(whole.rows)) == (12, ["not_a_label"], 77)
    assert all(row.total == references.count(row.label) for row in (*part.rows, *whole.rows))


def test_the_answers_are_selected_by_a_cell_of_the_matrix_or_as_wrong():
    pairs = [("cat", "Cat."), ("Cat", "dog"), ("dog", "cat"), ("cat", "dog")]
    rows = [
        {"row": n, "reference": label, "model_answer": answer, "model_correct": not n}
        for n, (label, answer) in enumerate(pairs)
    ]

    def selected(**request):
        page = answers_page(summary_of(["a"], ["a"]), rows, {"change": "", "page": 0} | request)
        return [row["row"] for row in page.rows]

    assert selected(label="cat", answer="dog") == [1, 3]
    assert (selected(label="cat"), selected(change="wrong")) == ([0, 1, 3], [1, 2, 3])


@pytest.mark.parametrize(
    ("answer", "recalled", "is_offered"),
    [
        ("2 litres", True, False),
        ("<think>Hm.</think>It holds 2 litres.\n", None, False),
        ("It holds 3 litres.", False, True),
    ],
)
def test_only_an_answer_that_is_not_right_is_offered_a_correction(answer, recalled, is_offered):
    row = {"index": 0, "reference": "It holds 2 litres.", "model_answer": answer, "model_recalled": recalled}
    summary = summary_of(["a"], ["a"])
    page = answers_page(summary, [row], {"change": "", "page": 0})
    assert ('data-correct="0"' in render("evaluate.answers", summary, page, "")) == is_offered


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("labels", MARKUP),
        ("label_lists", '["<img src=x>", "b"]'),
        ("json", '{"<img src=x>": 1}'),
        ("tools", '<tool_call>{"name": "<img src=x>", "arguments": {}}</tool_call>'),
    ],
)
def test_labels_fields_and_tools_stay_text(kind, answer):
    summary = summary_of([answer, answer], [answer, "other"], kind)
    markup = render("scores.details", summary)
    if kind == "labels":
        markup += render("scores.matrix", matrix(summary, whole=True))
    assert "&lt;img" in markup and not re.search(r'<img|""&gt;', markup)


def test_the_pickers_show_the_columns_in_use_and_stay_while_a_question_is_open(tmp_path):
    def look(content, columns):
        (tmp_path / "rows.csv").write_text(content)
        options = EvaluateOptions(eval_dataset=[str(tmp_path / "rows.csv")], columns=columns)
        problems, pickers = look_at(ModelRef(options_for()), options)
        return [problem.code for problem in problems], {picker.role: picker.chosen for picker in pickers}

    assert look("Prompt,Label\nJam?,red", {}) == ([], {"prompt": ["Prompt"], "response": ["Label"]})
    two = "prompt,label,target\nJam?,red,blue"
    assert look(two, {}) == (["answers_unclear"], {"prompt": ["prompt"], "response": []})
    assert look(two, with_role({}, "response", ["target"])) == ([], {"prompt": ["prompt"], "response": ["target"]})
    assert look(two, with_role({"response": "target"}, "response", [])) == ([], {"prompt": ["prompt"], "response": []})
