"""What the Evaluate tab draws of a summary: its standings, its confusion matrix and a page of its answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from core.evaluate.metrics.answers import comparable
from core.evaluate.metrics.labels import label_key
from core.evaluate.results import is_share
from core.evaluate.wording import Standing, rival_of, standings

Summary = dict[str, Any]

_ROWS_PER_PAGE = 20
_MATRIX_LABELS = 12  # A matrix of more is first shown in part.
_MAX_MATRIX_LABELS = 200


class Bar(NamedTuple):
    """A standing, with its value and its interval in percent of the track."""

    standing: Standing
    value: float
    low: float
    high: float


def bars(summary: Summary) -> list[Bar]:
    """A bar for each standing, if there are several. The track starts at zero, unless a score is below that."""
    found = standings(summary)
    if len(found) < 2:
        return []
    start = min(0, *(one.low for one in found))
    end = 1 if is_share(summary["verdict"]["measure"]) else max(0, *(max(one.high, one.value) for one in found))
    scale = 100 / ((end - start) or 1)
    return [Bar(one, *(round(scale * (x - start), 1) for x in (one.value, one.low, one.high))) for one in found]


def could_use_judge(summary: Summary) -> bool:
    """Whether it has two models' answers in free text, and no judge has compared them."""
    has_two_answers = len(summary["models"]) == 2 and len(summary.get("cut_off", ())) == 2
    is_free_text = summary.get("kind") in ("long", "text", "facts") or summary["verdict"]["measure"] == "rouge_l"
    has_answers = has_two_answers and "ended" in summary["measures"]
    return has_answers and is_free_text and not summary.get("judge")


class MatrixRow(NamedTuple):
    label: str
    counts: list[int]  # for each label that is shown
    others: int  # answers that are a label which is not shown
    not_a_label: int

    @property
    def total(self) -> int:
        return sum(self.counts) + self.others + self.not_a_label


@dataclass(frozen=True)
class Matrix:
    rows: list[MatrixRow]
    all_labels: int
    part: int  # how many labels its short form has

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.all_labels

    @property
    def extra_columns(self) -> list[str]:
        """The fields of `MatrixRow` beside its `counts` that some row needs."""
        return [name for name in ("others", "not_a_label") if any(getattr(row, name) for row in self.rows)]

    @property
    def can_be_whole(self) -> bool:
        return self.all_labels <= _MAX_MATRIX_LABELS


def matrix(summary: Summary, whole: bool) -> Matrix:
    """The confusion matrix. Of many labels, unless `whole`, it shows the most confused, in their pairs."""
    counts: dict[str, dict[str, int]] = summary["confusion_matrix"]["counts"]
    not_a_label: dict[str, int] = summary["confusion_matrix"]["not_a_label"]
    labels = list(counts)
    if len(labels) > (_MAX_MATRIX_LABELS if whole else _MATRIX_LABELS):
        errors = [(count, label, other) for label in labels for other, count in counts[label].items() if other != label]
        errors += [(count, label, label) for label, count in not_a_label.items()]
        confused = (label for _, *pair in sorted(errors, key=lambda error: -error[0]) for label in pair)
        labels = list(dict.fromkeys([*confused, *labels]))[:_MATRIX_LABELS]
    rows = []
    for label in labels:
        shown = [counts[label].get(other, 0) for other in labels]
        rows.append(MatrixRow(label, shown, sum(counts[label].values()) - sum(shown), not_a_label.get(label, 0)))
    return Matrix(rows, len(counts), min(len(counts), _MATRIX_LABELS))


@dataclass(frozen=True)
class AnswersPage:
    rows: list[dict[str, Any]]
    first: int  # the index of its first row among those that are selected
    count: int  # of those
    filters: dict[str, int]  # how many rows each has; "" is all
    change: str  # the filter in use
    label: str | None  # the reference and the answer of a cell of the matrix, if one is selected
    answer: str | None
    rivals: list[str]  # the models and baselines whose answers may stand beside the subject's
    beside: str | None

    @staticmethod
    def is_right(row: Mapping[str, Any], model: str) -> bool:
        """Whether a model's answer needs no correction."""
        if row.get(f"{model}_correct") or row.get(f"{model}_recalled"):
            return True
        answer, reference = row.get(f"{model}_answer"), row.get("reference")
        if answer is None or reference is None:
            return answer == reference
        return comparable(answer).strip() == comparable(reference).strip()


def _by_judges_result(judge: dict[str, Any], rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    results = ("win", "tie", "loss") if judge.get("status") == "sound" else ()
    by_result = {result: [row for row in rows if row["judge_result"] == result] for result in results}
    doubtful = {
        "inconsistent": [row for row in rows if row.get("judge_note") == "inconsistent"],
        "unjudged": [row for row in rows if row.get("judge_note") and not row["judge_result"]],
    }
    return by_result | {name: found for name, found in doubtful.items() if found}


def answers_page(summary: Summary, rows: list[dict[str, Any]], request: Mapping[str, Any]) -> AnswersPage:
    """One page of the rows that a request selects.

    `request` has the `page` and the filter, as `change`; and may have a `label`, an `answer` and a `beside`.
    """
    *others, subject = summary["models"]
    wrong = [row for row in rows if row.get(f"{subject}_correct") is False]
    by_filter = {"": rows} | ({"wrong": wrong} if wrong else {})
    judge = summary.get("judge", {})
    if not judge.get("decides"):  # Its wins and losses are the changes.
        by_filter |= {way: [row for row in rows if row.get("change") == way] for way in summary.get("changes", ())}
    by_filter |= _by_judges_result(judge, rows)
    selected = by_filter.get(request["change"], rows)
    label, answer = request.get("label"), request.get("answer")
    for column, wanted in (("reference", label), (f"{subject}_answer", answer)):
        if wanted is not None:
            selected = [row for row in selected if label_key(comparable(row[column] or "")) == label_key(wanted)]
    rivals = [*others, *summary.get("baselines", ())]
    beside = next((name for name in (request.get("beside"), rival_of(summary), *rivals) if name in rivals), None)
    first = _ROWS_PER_PAGE * int(request["page"])
    filters = {name: len(found) for name, found in by_filter.items()}
    shown = selected[first : first + _ROWS_PER_PAGE]
    return AnswersPage(shown, first, len(selected), filters, request["change"], label, answer, rivals, beside)
