"""A run's `summary` in `run.json`, and the warnings that follow from it."""

import resource
import sys
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from torch import nn

from core.model.device import Device
from core.model.loading import num_parameters
from core.model.memory import GIB
from core.problems import Problem
from core.runs import log
from core.runs.best import BestValidation
from core.runs.checkpoints import checkpoint_at, complete_checkpoints
from core.runs.folder import RunFolder

_METRICS = ("loss", "reward", "margin", "accuracy", "answer_accuracy", "micro_f1", "macro_f1")


def count_parameters(model: nn.Module) -> dict[str, int]:
    """Count all parameters and the trained ones. Call it before sharding."""
    trained = sum(weight.numel() for weight in model.parameters() if weight.requires_grad)
    return {"parameters": num_parameters(model), "trainable_parameters": trained}


def summarise(
    run: RunFolder, device: Device, steps: int, train_seconds: float, best: BestValidation | None
) -> dict[str, Any]:
    """The run's times and peak memory, each metric's first and last value, and its best validation."""
    events = log.read_all(run.trainer_log)
    since_creation = datetime.now(UTC) - datetime.fromisoformat(run.read_record().created_at)
    peak_ram = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    summary: dict[str, Any] = {
        "steps": steps,
        "train_seconds": round(train_seconds, 1),
        "whole_seconds": round(since_creation.total_seconds(), 1),
        "last_checkpoint": complete_checkpoints(run)[-1].path.name,
        "peak_ram": round(peak_ram / GIB, 2),
        **device.peak_memory(),
    }
    for key in (*_METRICS, *(f"eval_{metric}" for metric in _METRICS)):
        if values := [event[key] for event in events if key in event]:
            summary |= {f"first_{key}": values[0], key: values[-1]}
    if validations := list(filter(log.is_validation, events)):
        lowest = min(validations, key=log.validation_score)
        summary |= {f"best_{key}": lowest[key] for key in ("eval_loss", "eval_reward") if key in lowest}
        summary["best_eval_step"] = lowest["current_steps"]
        summary["best"] = best
        checkpoint = checkpoint_at(run, best["step"] if best else lowest["current_steps"])
        summary["best_checkpoint"] = checkpoint.path.name if checkpoint.is_complete() else None
    if tied := [event["tied"] for event in events if "tied" in event]:
        summary["tied"] = fmean(tied)
    return summary


def with_result(summary: dict[str, Any], run: RunFolder, step: int) -> dict[str, Any]:
    """The summary of a run whose result is the checkpoint of `step`, with that step's validation."""
    changes: dict[str, Any] = {"result_step": step}
    for event in filter(log.is_validation, log.read_all(run.trainer_log)):
        if event["current_steps"] == step:
            changes |= {f"result_{key}": value for key, value in event.items() if key.startswith("eval_")}
    if summary.get("best_checkpoint") and not (run.path / summary["best_checkpoint"]).exists():
        changes["best_checkpoint"] = None
    return summary | changes


def result_warnings(summary: dict[str, Any]) -> list[Problem]:
    """Warn of a run that finished, but learnt nothing, overfitted or diverged."""
    if "tied" in summary:  # The loss says nothing of a run that learns from rewards.
        return _reward_warnings(summary)
    if "eval_loss" in summary:
        return _validation_warnings(summary)
    first, last = summary["first_loss"], summary["loss"]
    if last > 2 * first + 1:
        return [Problem("diverged", "learning_rate", first=f"{first:.3g}", last=f"{last:.3g}")]
    return []


def _reward_warnings(summary: dict[str, Any]) -> list[Problem]:
    if summary["tied"] > 0.95 and summary.get("reward") == summary.get("first_reward"):
        return [Problem("no_signal", "reward_funcs", share=f"{summary['tied']:.0%}")]
    return []


def _validation_warnings(summary: dict[str, Any]) -> list[Problem]:
    first, best = summary["first_eval_loss"], summary["best_eval_loss"]
    best_step = summary["best_eval_step"]
    result = summary.get("result_eval_loss", summary["eval_loss"])
    metric = summary["best"]["metric"] if summary["best"] else "eval_loss"
    if metric != "eval_loss" and summary.get(f"result_{metric}", summary[metric]) > summary[f"first_{metric}"]:
        return []  # A model that grows surer of its few mistakes has a rising loss, while it gets more right.
    is_classifier = "eval_micro_f1" in summary and "eval_answer_accuracy" not in summary
    if is_classifier:  # Its head starts out good, so its loss on few rows may rise a little.
        has_fallen = summary.get("result_eval_micro_f1", summary["eval_micro_f1"]) < summary["first_eval_micro_f1"]
        if not (has_fallen and result > 1.5 * first):
            return []
    if result > 1.02 * first:
        return [Problem("got_worse", "learning_rate", first=f"{first:.3g}", last=f"{result:.3g}")]
    if metric == "eval_loss" and result > 1.1 * best + 0.02:
        return [Problem("overfitted", "num_train_epochs", best=f"{best:.3g}", last=f"{result:.3g}", step=best_step)]
    return []
