"""The Runs tab: all runs, and the selected one live. `static/runs.js` asks for what has changed."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from core.files import bytes_in, is_read_only
from core.guidance.advice import advice_for
from core.locale import section
from core.problems import Problem, UserError
from core.runs import log, upkeep
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.notes import write_notes
from core.runs.record import now
from core.runs.trace import read_trained_rows
from core.runs.workspace import Workspace
from core.scheduler import control, queue
from core.scheduler.follow_up import follow_up_of, take_advice
from core.scheduler.status import Status
from webui.components.comparison import MAX_CURVES, Comparison
from webui.components.corrections import render_comparison_offer, start_comparison
from webui.components.curves import points
from webui.components.packs import pack_routes, render_missing
from webui.components.panels import Payload, json_route, live_panel
from webui.components.run_table import RunTable
from webui.components.versions import versions_of_run
from webui.components.viewers import Viewers, files_of
from webui.context import RUN_ENVIRONMENT, Context
from webui.markup import collect_problems, render, render_problems

_SAMPLES_BYTES = 256 * 1024
_MAX_STEPS = 1000
_SLOTS = ("head", "actions", "progress", "measures", "summary", "details")


class RunsTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._viewers = Viewers(lambda run: _render_run(run, context.workspace))
        table = RunTable(context.workspace)
        live_panel("runs", render("runs.skeleton", section("chart"), MAX_CURVES, context.access.remote_code))
        self.routes = [
            json_route("runs/table", lambda payload: table.changes(payload["version"])),
            json_route("runs/watch", self._watch, self._watched),
            json_route("runs/act", self._act),
            json_route("runs/advice", self._take_advice),
            json_route("runs/compare-with-earlier", lambda payload: start_comparison(context, payload)),
            json_route("runs/notes", self._save_notes),
            json_route("runs/rows", self._rows),
            *pack_routes(context),
            *Comparison(context).routes,
        ]

    def _watched(self, payload: Payload) -> list[Path]:
        run = self._context.run(payload["run"])
        return files_of(run) if run else []

    def _watch(self, payload: Payload) -> dict[str, Any]:
        """The run's panels, and the points logged since the page's cursor."""
        if not (run := self._context.run(payload["run"])):
            return {"missing": True}
        view = self._viewers.view(run) | {"pause": self._viewers.pause()}
        return view | points(log.read_new(run.trainer_log, log.Cursor(*payload["cursor"])))

    def _rows(self, payload: Payload) -> dict[str, Any]:
        run = self._context.run(payload["run"])
        last = int(payload["last"])
        first = max(int(payload["first"]), last - _MAX_STEPS)
        return {"rows": render("runs.rows", first, last, *read_trained_rows(run, first, last)) if run else ""}

    def _act(self, payload: Payload) -> dict[str, Any]:
        workspace = self._context.workspace
        actions: dict[str, Callable[[RunFolder], object]] = {
            "abort": control.abort_gently,
            "kill": control.abort,
            "cancel": control.abort_gently,
            "save": control.save_now,
            "sooner": lambda run: queue.move(workspace, run, -1),
            "later": lambda run: queue.move(workspace, run, 1),
            "resume": lambda run: control.resume(run, workspace, self._context.access, RUN_ENVIRONMENT),
            "delete": lambda run: control.delete(run, workspace),
            "name": lambda run: upkeep.rename(run, str(payload["value"]), workspace),
            "prune": lambda run: upkeep.prune(run, workspace),
        }
        with collect_problems() as problems:
            if run := self._context.run(payload["run"]):
                actions[payload["action"]](run)
        return {"refusal": render_problems(problems)}

    def _take_advice(self, payload: Payload) -> dict[str, Any]:
        """The advice's button. `run` in the reply is the run to show next."""
        context = self._context
        with collect_problems() as problems:
            if run := context.run(payload["run"]):
                next_run = take_advice(run, str(payload["advice"]), context.workspace, context.access, RUN_ENVIRONMENT)
                return {"run": next_run.read_record().id, "refusal": ""}
        return {"refusal": render_problems(problems)}

    def _save_notes(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            if not (run := self._context.run(payload["run"])):
                raise UserError(Problem("notes_run_gone"))
            return {"notes": write_notes(run, str(payload["notes"]), str(payload["base"])), "refusal": ""}
        return {"refusal": render_problems(problems)}


def _render_run(run: RunFolder, workspace: Workspace) -> dict[str, Any]:
    status = Status.of(run)
    steps = [checkpoint.step for checkpoint in complete_checkpoints(run)]
    slots = {slot: render(f"runs.{slot}", status, run, steps) for slot in _SLOTS}
    slots["head"] += render("versions.of_run", versions_of_run(status.record, workspace))
    advice = advice_for(run)
    follow_up = follow_up_of(run, advice, workspace) if advice else None
    slots["advice"] = render("runs.advice", advice, follow_up and follow_up.read_record())
    slots["advice"] += render_comparison_offer(status.record, workspace)
    slots["failure"] = render("runs.failure", status, advice)
    slots["warnings"] = render("runs.warnings", status, advice)
    if is_read_only(run.path):
        slots["warnings"] += render_problems([Problem("folder_read_only", path=run.path)], "warning")
    slots["samples"] = render("runs.samples", log.first(run.samples), log.latest(run.samples, _SAMPLES_BYTES))
    slots["rollouts"] = render("runs.rollouts", log.latest(run.rollouts, _SAMPLES_BYTES))
    spare = [] if status.live else upkeep.spare_checkpoints(run, workspace)
    spare_sizes = [bytes_in(one.path) for one in spare]
    can_pack = status.record.is_readable and not (status.live or status.record.foreign)
    slots["disk"] = render("runs.disk", bytes_in(run.path), len(steps), spare_sizes, can_pack)
    slots["warnings"] += render_missing(run)
    return {
        "live": status.live,
        "row": render("runs.row", status),
        "slots": slots,
        "typed": {"name": status.record.name, "notes": status.record.notes},
        "log": log.output_tail(run.output),
        # The log's times are in this machine's zone, which the page shifts to the viewer's.
        "logged_at": datetime.fromisoformat(status.record.ended_at or now()).astimezone().isoformat(timespec="seconds"),
        "total": status.total_steps,
        "views": list(status.record.stage_spec.charts),
    }
