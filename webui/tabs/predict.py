"""The Predict tab: choose a run, drop a file, follow the job, look at its answers, and download the file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.config.declaration import declared
from core.config.job_options import PredictOptions
from core.config.jobs import PREDICT
from core.config.yaml_text import apply_overrides
from core.data.columns.paths import as_names, nested_paths
from core.data.columns.shapes import columns_of
from core.data.preview import Preview
from core.predict.prompts import Prompts
from core.predict.start import require_answers
from core.predict.summary import acceptance_in_words, columns_in_words, read_preview, skipped_in_words
from core.predict.target import FIELD, suggest_output
from core.problems import Problem
from core.runs.folder import RunFolder
from core.runs.record import State
from core.scheduler import control
from core.scheduler.jobs import live_twin
from core.scheduler.request import JobRequest
from core.scheduler.status import Status
from webui.components.columns import Picker
from webui.components.corrections import CorrectionRoutes
from webui.components.job_list import JobList
from webui.components.model_picker import ModelPicker
from webui.components.panels import Payload, json_route, live_panel
from webui.context import RUN_ENVIRONMENT, Context
from webui.downloads import or_not_found, output_problem, predicted_file
from webui.markup import collect_problems, html, render, render_problems

_MORE_OPTIONS = ("file", FIELD, "default_system", "max_new_tokens", "per_device_eval_batch_size", "dataset_encoding")
_SHOWN_ROWS = 5


class PredictTab:
    """The tab and its routes. The browser keeps what was said of the file, and sends it as overrides."""

    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context = context
        self._jobs = JobList(context, PREDICT, self._show, lambda record: [Path(record.output_file)])
        self.routes = [
            *self._jobs.routes,
            *CorrectionRoutes(context, "predict", self._jobs.find).routes,
            json_route("predict/read", self._read),
            json_route("predict/start", self._start),
            json_route("predict/resume", self._resume),
            Route("/tuneboard/predict/download/{run}/{job}", self._download),
        ]
        options = [declared(PredictOptions)[name] for name in _MORE_OPTIONS]
        empty = html(render("parts.empty", "predict"), visible=False)
        with gr.Row(elem_classes="split") as content:
            with gr.Column(scale=4, elem_classes="job-form"):
                with gr.Column(elem_classes="card", elem_id="predict-form"):
                    with gr.Row():
                        picker = self._picker = ModelPicker(context, "predict", any_model=False)
                    html(render("predict.form", context.upload_bytes))
                html(render("predict.more_options", options))
            with gr.Column(scale=8):
                live_panel("predict", render("predict.skeleton"))
        opened, *_ = picker.wire(tab)
        picker.show_unless_empty(opened, content, empty)

    def _request(self, payload: Payload) -> JobRequest:
        """The prediction that the page asks for. Without an output file, it gets a free name in the workspace."""
        context = self._context
        model_ref = self._picker.model_ref(payload["run"], payload["weights"])
        values = apply_overrides({"file": payload["file"]}, payload["overrides"])
        values[FIELD] = values.get(FIELD) or suggest_output(values, context.workspace, context.access)
        return JobRequest(PREDICT, context.workspace, context.access, values, model_ref, RUN_ENVIRONMENT)

    def _read(self, payload: Payload) -> dict[str, Any]:
        """The file's first rows, its pickers, and what must be asked about it."""
        prompts = None
        used: dict[str, list[str]] = {}
        warnings: list[Problem] = []
        with collect_problems() as problems:
            request = self._request(payload)
            assert request.model_ref
            require_answers(request.model_ref)
            options = request.options()
            prompts = Prompts(request.model_ref, options)
            # The pickers show the user's own choice if the next line raises a question.
            used = {role: as_names(names) for role, names in options.columns.items()}
            used = prompts.columns.used
            warnings = [*prompts.columns.warnings, *prompts.file.warnings]
        preview = _preview(prompts, problems) if prompts else None
        pickers = _pickers(preview, used, prompts) if preview and prompts else []
        questions = render("predict.questions", problems, warnings, pickers, declared(PredictOptions))
        return {"slots": {"questions": questions, "file": render("predict.file", preview), "start-refusal": ""}}

    def _start(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            request = self._request(payload)
            is_named = any(override.startswith(f"{FIELD}=") for override in payload["overrides"])
            # A second click would get a name of its own.
            twin = None if is_named else live_twin(request, request.options(), ignoring=[FIELD])
            return {"job": (twin or request.start()).read_record().id, "slots": {"start-refusal": ""}}
        questions = render("reading.questions", problems, None, declared(PredictOptions))
        return {"slots": {"questions": "", "start-refusal": questions}}

    def _resume(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            if job := self._jobs.find(payload):
                control.resume(job, self._context.workspace, self._context.access, RUN_ENVIRONMENT)
        return {"refusal": render_problems(problems)}

    def _show(self, jobs: list[RunFolder], payload: Payload) -> dict[str, Any]:
        """The job that was asked for, else the newest; and a line for each of the others."""
        statuses = [Status.of(job) for job in jobs]
        chosen = next((one for one in statuses if one.record.id == payload.get("job")), next(iter(statuses), None))
        result = None
        if chosen and chosen.record.state == State.FINISHED and (summary := chosen.record.summary):
            result = {
                "problem": output_problem(chosen.record, self._context.access),
                "columns": columns_in_words(summary),
                "skipped": skipped_in_words(summary),
                "acceptance": acceptance_in_words(summary),
                "preview": read_preview(RunFolder(chosen.record.path)),
            }
        others = [status for status in statuses if status is not chosen]
        job = render("predict.job", chosen, result, payload.get("run"))
        slots = {"job": job, "earlier": render("predict.earlier", others)}
        return {"slots": slots, "finished": chosen.record.id if chosen and result else None}

    def _download(self, request: Request) -> Response:
        job = self._jobs.find(request.path_params)
        if not job:
            return Response(status_code=404)
        return or_not_found(predicted_file(job.read_record(), self._context.access))


def _preview(prompts: Prompts, problems: list[Problem]) -> Preview:
    """What could be read of the file, however far that got."""
    head = []
    with collect_problems():
        head = prompts.file.head
    table = prompts.file.data_file.table
    shown = [row for row in head if not row.parse_error][:_SHOWN_ROWS]
    preview = Preview(prompts.file.name, columns_of(head), shown, next(iter(problems), None), paths=nested_paths(head))
    return replace(preview, table=table) if table.rows else preview


def _pickers(preview: Preview, used: dict[str, list[str]], prompts: Prompts) -> list[Picker]:
    """A picker for the prompt, and one for each other part that the run's prompts had."""
    if not preview.columns or "messages" in used:
        return []
    layouts = prompts.trained.layouts
    roles = ["prompt", *(role for role in ("query", "system", "images") if any(role in one for one in layouts))]
    joined = {role for layout in layouts for role, names in layout.items() if len(names) > 1}
    return [Picker.of(preview, role, used.get(role, []), role in joined) for role in roles]
