"""The Export tab: choose a run and its weights, and watch the job that merges and verifies them."""

from pathlib import Path
from typing import Any

import gradio as gr

from core.locale import text
from core.problems import Problem, UserError
from core.runs import control
from core.runs.checkpoints import whole_checkpoints
from core.runs.folder import RunFolder, State
from core.runs.start import start_export
from core.runs.status import Status
from webui.context import Context
from webui.markup import collected, html, notes, render
from webui.panels import Asked, call, live_panel
from webui.wiring import RAW

_FINAL = "final"


class ExportTab:
    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context = context
        self.routes = [call("export/watch", self._watch, self._watched), call("export/abort", self._abort)]
        self._empty = html(render("parts.empty", "export"), visible=False)
        with gr.Row(elem_classes="split") as self._content:
            with gr.Column(scale=4, elem_classes="card", elem_id="export-form"):
                html(render("parts.hint", text("export.about")))
                self._run = gr.Dropdown(label=text("export.run"), interactive=True, elem_id="export-run")
                self._weights = gr.Dropdown(label=text("export.checkpoint"), interactive=True, filterable=False)
                self._target = gr.Textbox(label=text("export.target"), info=text("export.target_help"), max_lines=1)
                self._refusal = html(visible=False, elem_id="export-refusal")
                button = gr.Button(text("export.start"), variant="primary", elem_id="export-start")
            with gr.Column(scale=7):
                live_panel("export", render("export.skeleton"))

        shown = [self._weights, self._target, self._refusal]
        everything = [self._empty, self._content, self._run, *shown]
        remember = {"fn": None, "inputs": self._run, "js": "(run) => window.tuneboard.select(run)"}
        tab.select(self._open, self._run, everything, js="() => window.tuneboard.selected()", **RAW).then(**remember)
        self._run.input(self._choose, self._run, shown, **RAW).then(**remember)
        self._weights.input(self._suggest, [self._run, self._weights], self._target, **RAW)
        button.click(self._export, [self._run, self._weights, self._target], self._refusal, **RAW).then(**remember)

    def _jobs(self, asked: Asked) -> list[RunFolder]:
        run = self._context.run(asked["run"])
        return run.jobs()[::-1] if run else []

    def _watched(self, asked: Asked) -> list[Path]:
        return [job.record_file for job in self._jobs(asked)]

    def _watch(self, asked: Asked) -> dict[str, Any]:
        return {"slots": {"jobs": render("export.jobs", [Status.of(job) for job in self._jobs(asked)])}}

    def _abort(self, asked: Asked) -> dict[str, Any]:
        with collected() as problems:
            for job in self._jobs(asked):
                if job.stored()["id"] == asked["job"]:
                    control.abort(job)
        return {"refusal": notes(problems)}

    def _open(self, selected: str | None) -> tuple[Any, ...]:
        choices = {
            record["id"]: record["name"]
            for record in self._context.workspace.records()
            if record["state"] == State.FINISHED
            or whole_checkpoints(RunFolder(Path(record["path"])), weights_only=True)
        }
        chosen = (selected if selected in choices else None) if selected else next(iter(choices), None)
        runs = gr.update(choices=[(name, run_id) for run_id, name in choices.items()], value=chosen)
        return gr.update(visible=not choices), gr.update(visible=bool(choices)), runs, *self._choose(chosen or selected)

    def _choose(self, run_id: str | None) -> tuple[Any, ...]:
        run = self._context.run(run_id)
        record = run.record() if run else {}
        weights = [(text("export.final"), _FINAL)] if record.get("state") == State.FINISHED else []
        saved = whole_checkpoints(run, weights_only=True) if run else []
        weights += [(text("export.step", step=one.step), str(one.step)) for one in reversed(saved)]
        if not weights:
            problem = Problem("nothing_to_export", run=record["name"]) if run else Problem("export_needs_run")
            return gr.update(choices=[], value=None), "", gr.update(value=notes([problem], "warning"), visible=True)
        first = weights[0][1]
        return gr.update(choices=weights, value=first), self._suggest(run_id, first), gr.update(visible=False)

    def _suggest(self, run_id: str | None, weights: str | None) -> str:
        run, workspace = self._context.run(run_id), self._context.workspace
        name = (run.stored()["name"] if run else "") + ("" if weights == _FINAL else f"-step-{weights}")
        return str(workspace.free_export_dir(name).relative_to(workspace.path))

    def _export(self, run_id: str | None, weights: str | None, target: str | None) -> Any:
        with collected() as problems:
            run = self._context.run(run_id)
            if run is None:
                raise UserError(Problem("export_needs_run"))
            if not (target or "").strip():
                raise UserError(Problem("export_needs_folder", "export_dir"))
            step = int(weights) if weights and weights.isdecimal() else None
            start_export(run, str(target).strip(), step, self._context.access)
        return gr.update(value=notes(problems), visible=bool(problems))
