"""A run's best validation, as its summary and its checkpoints store it, and the weights that follow from it."""

from contextlib import suppress
from typing import Any, TypedDict

from core.locale import text
from core.runs import log
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.record import State


class BestValidation(TypedDict):
    """The best validation beside the latest one. It is stored as `best`."""

    metric: str  # its key in the log
    step: int
    value: float
    last_step: int
    last_value: float
    is_result: bool  # Its checkpoint takes the place of the last step's.
    is_noise: bool  # It beats the latest, but by no more than chance would.


def best_validation(run: RunFolder) -> BestValidation | None:
    """The best validation of a finished run, or as of the newest checkpoint. Release 0.1 stored none."""
    record = run.read_record()
    if record.state == State.FINISHED:
        return (record.summary or {}).get("best")
    with suppress(IndexError, OSError):  # A live run removes checkpoints.
        return complete_checkpoints(run, weights_only=True)[-1].progress().get("best")
    return None


def default_step(run: RunFolder) -> int | None:
    """The step of the weights that stand for the run: its result, or the checkpoint that would be if it ended now."""
    record = run.read_record()
    if record.state == State.FINISHED:
        return (record.summary or {}).get("result_step")
    steps = [checkpoint.step for checkpoint in complete_checkpoints(run, weights_only=True)]
    if record.chosen_step in steps:
        return record.chosen_step
    best = best_validation(run)
    if best and best["is_result"] and best["step"] in steps:
        return best["step"]
    return max(steps, default=None)


def kept_steps(run: RunFolder) -> set[int]:
    """The best step and a finished run's last, unless the final model is a copy of it. Pruning keeps these."""
    record = run.read_record()
    summary = record.summary or {}
    best = best_validation(run)
    if record.state == State.FINISHED:
        steps = {best["step"] if best else summary.get("best_eval_step"), summary.get("steps")}
        return {step for step in steps if step and step != summary.get("result_step")}
    if best or record.chosen_step:
        return {step for step in (best and best["step"], record.chosen_step) if step}
    validations = filter(log.is_validation, log.read_all(run.trainer_log))
    return {event["current_steps"] for event in sorted(validations, key=log.validation_score)[:1]}


def value_at_result(summary: dict[str, Any], metric: str) -> float | None:
    """A validation metric of the run's result, which need not be its last step."""
    return summary.get(f"result_{metric}", summary.get(metric))


def result_in_words(summary: dict[str, Any]) -> str:
    """Why a finished run's result is an earlier step, or why not the best one. Empty if the best is the last."""
    best: BestValidation | None = summary.get("best")
    step = summary.get("result_step")
    if best and step == best["step"] != summary["steps"]:
        return text("best.is_result", **_values(best))
    if step and step != summary["steps"]:
        return text("runs.ended_with", step=step)
    if best and best["is_noise"]:
        return text("best.is_noise", **_values(best))
    return ""


def _values(best: BestValidation) -> dict[str, Any]:
    form = "{:.1%}" if best["metric"].endswith(("accuracy", "_f1")) else "{:.4g}"
    return {
        "metric": text(f"best.metrics.{best['metric']}"),
        "step": best["step"],
        "value": form.format(best["value"]),
        "last_step": best["last_step"],
        "last_value": form.format(best["last_value"]),
    }
