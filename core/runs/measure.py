"""The validation metric that a run is judged by, and its value for the weights that stand for the run."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from core.locale import Phrase, phrase
from core.problems import UserError
from core.runs import log
from core.runs.best import default_step, value_at_result
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.stored import stored_options
from core.runs.validations import validations_in

_FLOOR = 0.05  # An accuracy that never passes this says little, so the stage's next metric decides.


class Measure(NamedTuple):
    metric: str  # its key in the log
    value: float

    @property
    def name(self) -> Phrase:
        """Such as "accuracy"."""
        return phrase(f"best.metrics.{self.metric}")

    def __str__(self) -> str:
        return f"{self.value:.1%}" if is_share(self.metric) else f"{self.value:.3f}"

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def is_share(metric: str) -> bool:
    """Whether it runs from 0 to 1, as an accuracy or an F1 does."""
    return metric not in ("eval_loss", "eval_reward")


def leading_metric(result_metrics: Sequence[str], validations: Sequence[log.Event]) -> str:
    """The task's own metric: the first of a run's `result_metrics` that is informative.

    The first step's validation counts only until there is another.
    """
    *preferred, fallback = result_metrics
    later = [event for event in validations if event.get("current_steps") != 1] or validations
    return next((name for name in preferred if any(event.get(name, 0) > _FLOOR for event in later)), fallback)


def result_metrics_of(record: RunRecord) -> tuple[str, ...]:
    """The run's `result_metrics`. Only a classifier's depend on its options, so no other run's are read."""
    if record.stage_spec.dataset_type.has_classes:
        with suppress(UserError, OSError):
            return stored_options(RunFolder(record.path)).result_metrics
    return record.stage_spec.result_metrics


def measure_of(record: RunRecord) -> Measure | None:
    """The leading metric of a live run's latest validation, or of a stopped run's model. None without validation."""
    metrics, summary = result_metrics_of(record), record.summary or {}
    if record.state == State.FINISHED:  # The summary spares a list of many runs the reading of their logs.
        keys = (*metrics, "eval_loss")
        result = {key: value for key in keys if (value := value_at_result(summary, key)) is not None}
        if result:
            return _measure_in(result, leading_metric(metrics, [result]))
    run = RunFolder(record.path)
    if not (validations := validations_in(run.trainer_log)):
        return None
    step = None if record.is_live else default_step(run)
    until_step = [event for event in validations if not step or event["current_steps"] <= step]
    return _measure_in(until_step[-1], leading_metric(metrics, validations)) if until_step else None


def _measure_in(validation: log.Event, metric: str) -> Measure | None:
    """The metric's value in a validation, or else the loss.

    A run of an earlier release, or of another tool, may have logged only its loss.
    """
    return next((Measure(key, validation[key]) for key in (metric, "eval_loss") if key in validation), None)
