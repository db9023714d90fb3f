"""The Runs tab: all runs, and the selected one live. `static/runs.js` asks for what has changed."""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

from core.locale import section
from core.runs import control, log
from core.runs.checkpoints import whole_checkpoints
from core.runs.folder import RunFolder
from core.runs.status import Status
from webui.context import RUN_ENVIRONMENT, Context
from webui.markup import collected, live_panel, notes, render
from webui.run_table import RunTable

_CURVES = ("loss", "eval_loss", "learning_rate", "grad_norm")
_SLOTS = ("head", "actions", "failure", "progress", "measures", "warnings", "details")


class RunsTab:
    def __init__(self, context: Context) -> None:
        runs = RunTable(context.workspace)
        actions: dict[str, Callable[[RunFolder], object]] = {
            "abort": _abort_gently,
            "kill": control.abort,
            "resume": lambda run: control.resume(run, context.access, RUN_ENVIRONMENT),
            "delete": control.delete,
        }

        def table(request: dict[str, Any]) -> dict[str, Any]:
            return runs.changes(request["version"])

        def watch(request: dict[str, Any]) -> dict[str, Any]:
            run = context.run(request["run"])
            return run_changes(run, log.Cursor(*map(int, request["cursor"]))) if run else {"missing": True}

        def act(request: dict[str, Any]) -> dict[str, str]:
            with collected() as problems:
                if run := context.run(request["run"]):
                    actions[request["action"]](run)
            return {"refusal": notes(problems)}

        self.panel = live_panel("runs", render("runs.skeleton", section("chart")), [table, watch, act], ["clone"])


def run_changes(run: RunFolder, cursor: log.Cursor) -> dict[str, Any]:
    """One refresh of the selected run. Its cost follows the new lines, not the log's length."""
    status = Status.of(run)
    tail = log.read_new(run.trainer_log, cursor)
    checkpoints = [checkpoint.step for checkpoint in whole_checkpoints(run)]
    return {
        "state": status.record["state"],
        "slots": {slot: render(f"runs.{slot}", status, run, checkpoints) for slot in _SLOTS},
        "log": log.output_tail(run.output),
        "total": status.total_steps,
        "points": {key: [[e["current_steps"], e[key]] for e in tail.events if key in e] for key in _CURVES},
        "cursor": astuple(tail.cursor),
        "restarted": tail.restarted,
        "more": tail.more,
    }


def _abort_gently(run: RunFolder) -> None:
    """A second tab may still show Abort for a run that is already saving; that press must not kill it."""
    if run.record()["state"] != "stopping":
        control.abort(run)
