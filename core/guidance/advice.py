"""What a run's curves say about it, and the one thing to do. `core/scheduler/follow_up.py` does it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from core.config.declaration import AUTO
from core.config.options import Options
from core.guidance.trends import Curves, Finding, Trend, training_metric
from core.locale import phrase
from core.problems import Problem, UserError
from core.runs.best import best_validation, default_step
from core.runs.checkpoints import complete_checkpoints
from core.runs.chosen import can_use
from core.runs.folder import RunFolder
from core.runs.measure import Measure, result_metrics_of
from core.runs.record import RunRecord, State
from core.runs.stored import stored_options
from core.runs.validations import training_curve, validations_in

_RATE_DIVISOR = 5
_LONGER = 2
# The warnings and the error of a run that say what advice of each trend says.
_SAME_AS = {Trend.DIVERGING: ("diverged", "got_worse", "not_finite"), Trend.OVERFITTING: ("overfitted", "got_worse")}


class Action(StrEnum):
    USE_BEST = "use_best"
    RETRY = "retry"
    TRAIN_LONGER = "train_longer"


@dataclass(frozen=True)
class Advice:
    trend: Trend
    problem: Problem  # what the curves show, and what the action will do
    action: Action | None = None  # None if there is nothing left to do
    step: int | None = None  # of the checkpoint to use
    changes: dict[str, Any] = field(default_factory=dict)  # the options in which the new run differs

    def replaces(self, code: str) -> bool:
        """Whether a warning or an error of this code would say the same again."""
        return code in _SAME_AS.get(self.trend, ())

    def as_json(self) -> dict[str, Any]:
        words = {"cause": self.problem.cause, "remedy": self.problem.remedy}
        return {"trend": self.trend, **words, "action": self.action, "step": self.step, "changes": self.changes}


def advice_for(run: RunFolder) -> Advice | None:
    """The advice on a run. None for a healthy one, for a sweep's trial, and for another tool's run."""
    record = run.current_record()
    if not record.is_readable or not record.job_kind.trains or record.sweep or record.foreign:
        return None
    if record.state == State.QUEUED or not run.resolved.exists():
        return None
    curves = Curves(
        stage=record.stage_spec,
        result_metrics=result_metrics_of(record),
        training=training_curve(run.trainer_log, training_metric(record.stage_spec)),
        validations=validations_in(run.trainer_log),
        total_steps=record.total_steps or 0,
        validation_rows=max((record.data or {}).get("validation", 0), 1),
    )
    with suppress(UserError, OSError):  # Its options may be damaged, and a live run removes checkpoints.
        best = best_validation(run)
        if best and best["is_result"] and stored_options(run).load_best_model_at_end == AUTO:
            curves = replace(curves, tested_step=best["step"])
        if record.error and record.error["code"] == "not_finite":
            return _retry(stored_options(run), "advice_not_finite", step=record.error["values"]["step"])
        if finding := curves.finding():
            return _advice_on(finding, curves, run, record)
    return None


def _advice_on(finding: Finding, curves: Curves, run: RunFolder, record: RunRecord) -> Advice | None:
    is_validation = finding.metric.startswith("eval_")
    metric = finding.metric if is_validation else f"eval_{finding.metric}"
    before, now = Measure(metric, finding.before), Measure(metric, finding.now)
    name = phrase("advice.validation" if is_validation else "advice.training", metric=before.name)
    facts: dict[str, Any] = {"metric": name, "step": f"{finding.step:,}", "before": before, "now": now}
    if finding.trend is Trend.DIVERGING:
        return _retry(stored_options(run), "advice_diverging", **facts)
    if finding.trend is Trend.OVERFITTING:
        return _use_best(curves, run, record, facts)
    has_run_its_course = record.state == State.FINISHED and not (record.summary or {}).get("stopped_by")
    return _train_longer(stored_options(run), facts) if has_run_its_course or record.state == State.RUNNING else None


def _retry(options: Options, code: str, **facts: Any) -> Advice:
    rate = float(f"{float(options.learning_rate) / _RATE_DIVISOR:.2g}")
    problem = Problem(code, rate=f"{rate:g}", old_rate=f"{options.learning_rate:g}", **facts)
    return Advice(Trend.DIVERGING, problem, Action.RETRY, changes={"learning_rate": rate})


def _train_longer(options: Options, facts: dict[str, Any]) -> Advice:
    """Advise a new run of twice the length. This one cannot go on, as its learning rate has decayed to nothing."""
    key = "max_steps" if options.max_steps else "num_train_epochs"
    length = _LONGER * getattr(options, key)
    problem = Problem("advice_unconverged", length=phrase(f"advice.{key}", count=f"{length:,.10g}"), **facts)
    return Advice(Trend.UNCONVERGED, problem, Action.TRAIN_LONGER, changes={key: length})


def _use_best(curves: Curves, run: RunFolder, record: RunRecord, facts: dict[str, Any]) -> Advice | None:
    best = best_validation(run)
    if best and best["is_noise"] and best["metric"] == curves.metric:  # The test row by row knows more than the log.
        return None
    costs = curves.costs(curves.metric)
    better = {step: cost for step, cost in costs if step > 1 and curves.is_clearly_better(step)}
    saved = {checkpoint.step for checkpoint in complete_checkpoints(run, weights_only=True)}
    in_use = record.chosen_step if record.is_live else default_step(run)
    # Of equals, the one that training keeps.
    ranked = sorted(better, key=lambda step: (better[step], not best or step != best["step"]))
    step = next((step for step in ranked if step in saved or step == in_use), None)
    if step and step == in_use:
        return Advice(Trend.OVERFITTING, Problem("advice_overfitted_in_use", kept=f"{step:,}", **facts))
    if not step:
        return Advice(Trend.OVERFITTING, Problem("advice_overfitted_not_kept", **facts))
    if not can_use(run):
        return Advice(Trend.OVERFITTING, Problem("advice_overfitted_choose", kept=step, **facts))
    code = "advice_overfitting" if record.is_live else "advice_overfitted"
    return Advice(Trend.OVERFITTING, Problem(code, kept=f"{step:,}", **facts), Action.USE_BEST, step)
