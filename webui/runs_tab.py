"""The Runs tab: all runs, and the selected one live. `static/runs.js` asks for what has changed."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

from core.locale import section
from core.runs import control, log, queue
from core.runs.checkpoints import whole_checkpoints
from core.runs.folder import RunFolder
from core.runs.status import Status
from core.runs.trace import rows_of
from webui.context import RUN_ENVIRONMENT, Context
from webui.markup import collected, notes, render
from webui.panels import Asked, call, live_panel
from webui.run_table import RunTable

_SCORES = ("eval_exact_match", "eval_json_valid", "eval_rouge_l", "eval_bleu", "eval_ended")
_VALIDATED = [side + key for key in ("loss", "reward", "margin", "accuracy") for side in ("", "eval_")]
_CURVES = (*_VALIDATED, "completion_length", "learning_rate", "grad_norm", *_SCORES)
# Each stage's own views of the chart. It opens with the first.
_VIEWS = dict.fromkeys(("dpo", "kto", "rm"), ("loss", "margin", "accuracy"))
_VIEWS |= dict.fromkeys(("grpo", "rloo"), ("reward", "completion_length", "loss"))
_SAMPLES_BYTES, _MOST_STEPS = 256 * 1024, 1000
_SLOTS = ("head", "actions", "failure", "progress", "measures", "warnings", "summary", "details")


class RunsTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        table = RunTable(context.workspace)
        self.panel = live_panel("runs", render("runs.skeleton", section("chart")), ["clone", "further"])
        self.routes = [
            call("runs/table", lambda asked: table.changes(asked["version"])),
            call("runs/watch", self._watch, self._watched),
            call("runs/act", self._act),
            call("runs/rows", self._rows),
        ]

    def _watched(self, asked: Asked) -> list[Path]:
        run = self._context.run(asked["run"])
        return [run.record_file, run.trainer_log, run.output] if run else []

    def _watch(self, asked: Asked) -> dict[str, Any]:
        run = self._context.run(asked["run"])
        return _changes(run, log.Cursor(*asked["cursor"])) if run else {"missing": True}

    def _rows(self, asked: Asked) -> dict[str, Any]:
        run, last = self._context.run(asked["run"]), int(asked["last"])
        first = max(int(asked["first"]), last - _MOST_STEPS)
        return {"rows": render("runs.rows", first, last, *rows_of(run, first, last)) if run else ""}

    def _act(self, asked: Asked) -> dict[str, Any]:
        actions: dict[str, Callable[[RunFolder], object]] = {
            "abort": _abort_gently,
            "kill": control.abort,
            "cancel": _abort_gently,
            "save": control.save_now,
            "sooner": lambda run: queue.move(self._context.workspace, run, -1),
            "later": lambda run: queue.move(self._context.workspace, run, 1),
            "resume": lambda run: control.resume(run, self._context.workspace, self._context.access, RUN_ENVIRONMENT),
            "delete": lambda run: control.delete(run, self._context.workspace),
        }
        with collected() as problems:
            if run := self._context.run(asked["run"]):
                actions[asked["action"]](run)
        return {"refusal": notes(problems)}


def _changes(run: RunFolder, cursor: log.Cursor) -> dict[str, Any]:
    """One refresh of the selected run. Its cost follows the new lines, not the log's length."""
    status = Status.of(run)
    tail = log.read_new(run.trainer_log, cursor)
    checkpoints = [checkpoint.step for checkpoint in whole_checkpoints(run)]
    return {
        "live": status.live,
        "row": render("runs.row", status),
        "slots": {slot: render(f"runs.{slot}", status, run, checkpoints) for slot in _SLOTS}
        | {"samples": render("runs.samples", log.first(run.samples), log.latest(run.samples, _SAMPLES_BYTES))}
        | {"rollouts": render("runs.rollouts", log.latest(run.rollouts, _SAMPLES_BYTES))},
        "log": log.output_tail(run.output),
        "total": status.total_steps,
        "views": _VIEWS.get(status.record["stage"], ["loss"]),
        "points": {key: [[e["current_steps"], e[key]] for e in tail.events if key in e] for key in _CURVES},
        "cursor": astuple(tail.cursor),
        "restarted": tail.restarted,
        "more": tail.more,
    }


def _abort_gently(run: RunFolder) -> None:
    """A second tab may still show Abort for a run that is already saving; that press must not kill it."""
    if run.record()["state"] != "stopping":
        control.abort(run)
