"""An evaluation's cases as the rows that it keeps for corrections."""

from collections.abc import Iterator, Sequence
from typing import Any

from core.data.labels import NO_LABELS
from core.evaluate.evaluators.base import Evaluator
from core.runs.asked_rows import AskedRow


def asked_rows(evaluator: Evaluator, predictions: Sequence[dict[str, Any]], subject: str) -> Iterator[AskedRow | None]:
    examples = evaluator.rows.examples
    for case, row in zip(evaluator.cases, predictions, strict=True):
        answer = row.get(f"{subject}_answer") or (NO_LABELS if evaluator.kind == "label_lists" else "")
        whole_answer = "" if row.get(f"{subject}_ended") is False else answer
        example = examples.text_of(case.example)
        yield AskedRow.of(example, whole_answer, case.reference is not None, examples.marks[case.example], case.message)
