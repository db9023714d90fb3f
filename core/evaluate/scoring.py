"""Score the answers that a model or a baseline gave to an evaluation's cases. No torch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from core.evaluate.cases import Case
from core.evaluate.metrics import AnswerKind, Metric, answer_scores, confidence_metrics, mean
from core.evaluate.metrics.answers import comparable
from core.evaluate.metrics.facts import states_fact

Columns = dict[str, list[Any]]  # by a column's name, its value for each case


@dataclass(frozen=True)
class ModelResults:
    """How one model did on the cases."""

    metrics: dict[str, Metric]
    columns: Columns  # The predictions file has each as `<model>_<name>`.
    details: dict[str, Any] = field(default_factory=dict)  # tables for the summary, such as `fields` and `labels`
    general_loss: Metric | None = None  # on text from outside the task, to show catastrophic forgetting
    correct: Sequence[bool | None] = ()  # for each case, whether its answer is right; None without a reference
    confidences: Sequence[float | None] | None = None  # for each case
    constrained: "ModelResults | None" = None  # of a generative run's answers when they are held to its format
    changed_by_constraint: int = 0  # how many of those differ from the free ones

    @property
    def as_predicted(self) -> "ModelResults":
        """The results of the answers that Predict gives."""
        return self.constrained or self

    def preceded_by(self, metrics: dict[str, Metric], columns: Columns) -> "ModelResults":
        return replace(self, metrics=metrics | self.metrics, columns=columns | self.columns)


def score_answers(
    cases: Sequence[Case],
    answers: Sequence[str | None],
    kind: AnswerKind,
    confidences: Sequence[float | None] | None = None,
    known_answers: Iterable[str] = (),
    as_text: bool = True,
) -> ModelResults:
    """`answers` has one for each case. Where a case has a reference, a missing answer is a wrong one.

    The last two arguments are those of `answer_scores`.
    """
    assert len(answers) == len(cases)
    columns: Columns = {"answer": list(answers)}
    if confidences is not None:
        columns["confidence"] = list(confidences)
    scored = [index for index, case in enumerate(cases) if case.reference is not None]
    if not scored:
        return ModelResults({}, columns, correct=[None] * len(cases), confidences=confidences)

    references = [cases[index].reference or "" for index in scored]
    scores = answer_scores([answers[index] or "" for index in scored], references, kind, known_answers, as_text)
    metrics = scores.metrics
    if kind == "facts":
        recalled = {index: _recalls(cases[index], answers[index] or "") for index in scored}
        metrics = {"recalled": mean([*recalled.values()])} | metrics
        columns["recalled"] = for_each_case(recalled, cases)
    if confidences is not None:
        metrics = metrics | confidence_metrics([confidences[index] or 0.0 for index in scored], scores.correct)
    correct = for_each_case(dict(zip(scored, scores.correct, strict=True)), cases)
    if kind in ("labels", "label_lists", "json", "tools"):  # Free text may be right in other words.
        columns["correct"] = correct
    return ModelResults(on_cases(metrics, scored), columns, scores.details, correct=correct, confidences=confidences)


def _recalls(case: Case, answer: str) -> bool:
    return states_fact(comparable(answer), comparable(case.reference or ""), case.prompt)


def on_cases(metrics: Mapping[str, Metric], indices: Sequence[int]) -> dict[str, Metric]:
    return {name: metric.on_cases(indices) for name, metric in metrics.items()}


def for_each_case(by_index: Mapping[int, Any], cases: Sequence[Case]) -> list[Any]:
    """A column, with None for the cases that have no value."""
    return [by_index.get(index) for index in range(len(cases))]
