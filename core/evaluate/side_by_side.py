"""The scores of several runs' evaluations, on the rows that they share.

Evaluations of one file may differ in their rows, since each leaves out those that its model has trained on.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from core.evaluate.predictions import Predictions
from core.runs.comparison import evaluation_scores
from core.runs.folder import RunFolder
from core.runs.record import RunRecord

RowKey = tuple[str, str | None, str | None]  # its prompt, its reference and its rejected answer


@dataclass(frozen=True)
class SideBySide:
    scores: dict[str, list[float | None]]  # for each metric, each run's score; None where it has none
    has_same_rows: bool
    shared_rows: int = 0  # If it is not 0, the answers were scored again on these.


class _Job(NamedTuple):
    folder: RunFolder
    id: str  # Another job may come to have its folder.
    kind: Any  # of its answers
    subject: str  # the name that it gives the run's model


def side_by_side(evaluations: list[RunRecord | None]) -> SideBySide:
    jobs = [_job_of(record) if record else None for record in evaluations]
    try:
        has_same_rows, rescored = _on_shared_rows(tuple(jobs))
    except (OSError, ValueError, KeyError):  # Its predictions are gone, so its rows are not known.
        has_same_rows, rescored = False, None
    return rescored or SideBySide(evaluation_scores(evaluations), has_same_rows)


def _job_of(record: RunRecord) -> _Job:
    summary = record.summary or {}
    return _Job(RunFolder(record.path), record.id, summary.get("kind"), summary.get("models", ["tuned"])[-1])


@lru_cache(32)
def _on_shared_rows(jobs: tuple[_Job | None, ...]) -> tuple[bool, SideBySide | None]:
    """Whether the jobs have the same rows; if not, their answers' scores on any rows that they all have."""
    present = [job for job in jobs if job]
    if len(present) < 2:
        return True, None
    predictions = {job: Predictions(job.folder).read() for job in present}
    first, *others = (Counter(map(_key, rows)) for rows in predictions.values())
    if all(rows == first for rows in others):
        return True, None
    answers = {
        job: {_key(row): answer for row in rows if (answer := row.get(f"{job.subject}_answer")) is not None}
        for job, rows in predictions.items()
    }
    shared = [key for key in first if key[1] is not None and all(key in by_row for by_row in answers.values())]
    if not shared or len({job.kind for job in present}) > 1:
        return False, None
    from core.evaluate.metrics import answer_scores  # It loads numpy.

    references = [key[1] or "" for key in shared]
    as_text = all(job.subject == "tuned" for job in present)  # A classifier writes no text.
    metrics = {
        job: answer_scores([answers[job][key] for key in shared], references, job.kind, as_text=as_text).metrics
        for job in present
    }
    names = [name for name in metrics[present[0]] if all(name in found for found in metrics.values())]
    scores = {name: [metrics[job][name].value if job else None for job in jobs] for name in names}
    return False, SideBySide(scores, has_same_rows=True, shared_rows=len(shared))


def _key(row: dict[str, Any]) -> RowKey:
    return row["prompt"], row["reference"], row.get("rejected")
