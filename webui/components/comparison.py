"""The Runs tab with several runs in view: those that were ticked, or a sweep's trials."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.evaluate.side_by_side import side_by_side
from core.evaluate.wording import verdict_in_words
from core.runs import comparison, log
from core.runs.folder import RunFolder
from core.scheduler.status import Status
from core.sweeps import control as sweeps
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import SweepFolder, SweepStatus, find_sweep
from webui.components.curves import points
from webui.components.panels import Payload, json_route
from webui.components.sweep import sweep_slots
from webui.context import Context
from webui.markup import collect_problems, render, render_problems

MAX_CURVES = 12


class Comparison:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.routes = [json_route("runs/compare", self._compare, self._watched), json_route("runs/sweep", self._act)]

    def _chosen(self, payload: Payload) -> tuple[SweepStatus | None, list[RunFolder]]:
        """The runs to draw: those that were ticked; or, of a sweep, the live trials and the best of the others."""
        if sweep := find_sweep(self._context.workspace, payload.get("sweep")):
            sweep_status = sweep.status()
            shown = {trial.number: trial.run for trial in (*sweep_status.live, *sweep_status.ranking) if trial.record}
            return sweep_status, [shown[number] for number in sorted([*shown][:MAX_CURVES])]
        return None, [run for run in map(self._context.run, payload.get("runs", [])[:MAX_CURVES]) if run]

    def _watched(self, payload: Payload) -> list[Path]:
        status, runs = self._chosen(payload)
        if isinstance(status, AutoStatus) and status.test_job:
            runs.append(status.test_job)
        return [file for run in runs for file in (run.record_file, run.trainer_log)]

    def _compare(self, payload: Payload) -> dict[str, Any]:
        sweep_status, runs = self._chosen(payload)
        statuses = [Status.of(run) for run in runs]
        records = [status.record for status in statuses]
        curves = []
        for run, status in zip(runs, statuses, strict=True):
            cursor = log.Cursor(*payload.get("cursors", {}).get(status.record.id, ()))
            curve = {"id": status.record.id, "name": status.record.name, "total": status.total_steps}
            curves.append(curve | points(log.read_new(run.trainer_log, cursor)))
        if sweep_status:
            heading, tables = sweep_slots(sweep_status, [record.id for record in records])
        else:
            trained = [comparison.training_scores(record) for record in records]
            evaluations = [comparison.evaluation_of(run) for run in runs]
            evaluated = side_by_side(evaluations)
            verdicts = [job and job.summary and verdict_in_words(job.summary)[0] for job in evaluations]
            losses_agree = comparison.have_comparable_losses(records)
            heading = render("compare.heading", statuses)
            differences = comparison.differences(runs)
            tables = render("compare.tables", statuses, trained, evaluated, verdicts, differences, losses_agree)
        views = dict.fromkeys(view for record in records for view in record.stage_spec.charts)
        return {
            "missing": not sweep_status and not runs,
            "slots": {"heading": heading, "tables": tables},
            "runs": curves,
            "views": list(views) or ["loss"],
        }

    def _act(self, payload: Payload) -> dict[str, Any]:
        workspace = self._context.workspace
        actions: dict[str, Callable[[SweepFolder], object]] = {
            "abort": sweeps.stop,
            "resume": lambda sweep: sweeps.resume(sweep, workspace, self._context.access),
            "delete": lambda sweep: sweeps.delete(sweep, workspace),
        }
        with collect_problems() as problems:
            if sweep := find_sweep(workspace, payload["sweep"]):
                actions[payload["action"]](sweep)
        return {"refusal": render_problems(problems)}
