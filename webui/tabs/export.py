"""The Export tab: choose a run and a format, watch the job that writes and verifies it, and download the result."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.config.check import given_values, validated
from core.config.declaration import declared
from core.config.job_options import ExportOptions
from core.config.jobs import EXPORT
from core.config.yaml_text import read_config
from core.export.files import files_of
from core.export.formats import default_format, formats_of, unused_options
from core.export.snippets import local_snippet
from core.export.target import suggest_target
from core.locale import text
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.lookup import find_export
from core.scheduler.jobs import live_twin
from core.scheduler.request import JobRequest
from core.scheduler.status import Status
from webui.components.events import NO_PREPROCESS, UNQUEUED
from webui.components.form import Form, Updates
from webui.components.job_list import JobList
from webui.components.model_picker import FINAL, ModelPicker
from webui.components.panels import Payload, live_panel
from webui.context import Context
from webui.downloads import download_problem, or_not_found, zipped
from webui.gradio_uploads import claimed
from webui.markup import collect_problems, html, render, render_problems


class ExportTab:
    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context = context
        self._jobs = JobList(context, EXPORT, self._show, lambda record: files_of(record).values())
        self.routes = [*self._jobs.routes, Route("/tuneboard/export/download/{run}/{job}", self._download)]
        form = self.form = Form(ExportOptions, "export-")
        empty = html(render("parts.empty", "export"), visible=False)
        with gr.Row(elem_classes="split") as content:
            with gr.Column(scale=4, elem_classes="job-form"):
                with gr.Column(elem_classes="card", elem_id="export-form"):
                    with gr.Row():
                        picker = self._picker = ModelPicker(context, "export", any_model=False)
                    option = declared(ExportOptions)["format"]
                    form.add(option.name, gr.Radio, choices=_labelled(option.choices or ()), value=option.default)
                    form.add("gguf_type")
                    form.add("lora_post_process_for_vllm")
                    form.add("export_dir", gr.Textbox, info=text("export.target_help"), max_lines=1)
                    self._refusal = html(visible=False, elem_id="export-refusal")
                    button = gr.Button(text("export.start"), variant="primary", elem_id="export-start")
                form.add_groups()
            with gr.Column(scale=7):
                live_panel("export", render("export.skeleton"))
        with gr.Row(elem_id="export-loading"):
            load = gr.UploadButton(text("export.load_yaml"), size="sm", scale=0, min_width=0, elem_id="export-yaml")
            self._loaded = html(elem_id="export-loaded")

        self._suggested = gr.Textbox("", visible=False)
        self.kept_inputs = [*form.inputs, self._suggested]  # over a reload
        inputs = {*picker.inputs, *form.inputs, self._suggested}
        outputs = [*form.feedback, form.widgets["export_dir"], self._suggested, self._refusal]
        opened, *others = picker.wire(tab)
        for event in (opened.then, *(other.then for other in others), form.widgets["format"].input):
            event(self._suggest, inputs, [*outputs, form.widgets["format"]], **NO_PREPROCESS)
        picker.show_unless_empty(opened, content, empty)
        self._chosen = gr.Textbox(visible=False)
        loading = load.upload(self._load, load, [*form.inputs, self._loaded, self._chosen], **UNQUEUED)
        loading.then(None, self._chosen, js="(chosen) => window.tuneboard.reopen(...chosen.split(' '))")
        button.click(self._export, inputs, outputs, **NO_PREPROCESS).then(**picker.announce)

    def _suggest(self, inputs: Mapping[Any, Any]) -> Updates:
        """Offer the formats that suit the run, and a folder."""
        radio = self.form.widgets["format"]
        updates: Updates = {}
        unused: list[str] = []
        with collect_problems():  # `_renewed_folder` meets the same problem, and shows it.
            model_ref = self._picker.model_ref(*(inputs[widget] for widget in self._picker.inputs))
            unused = unused_options(model_ref)
            formats = formats_of(model_ref)
            chosen = inputs[radio] if inputs[radio] in formats else default_format(model_ref)
            inputs = {**inputs, radio: chosen}
            info = " ".join(text(f"export.format_uses.{name}") for name in formats)
            updates[radio] = gr.update(choices=_labelled(formats), value=chosen, info=info)
        values, _ = self.form.read(inputs)
        updates |= self.form.show(values, [], unused=unused)
        with collect_problems() as problems:
            updates |= self._renewed_folder(inputs, values)
        return updates | {self._refusal: gr.update(value=render_problems(problems, "warning"), visible=bool(problems))}

    def _renewed_folder(self, inputs: Mapping[Any, Any], values: Mapping[str, Any]) -> Updates:
        """Put a free folder into the box, unless the user has typed one."""
        folder = str(self._free_folder(inputs, values).relative_to(self._context.workspace.path))
        box = self.form.widgets["export_dir"]
        return {box: folder, self._suggested: folder} if inputs[box] in (None, "", inputs[self._suggested]) else {}

    def _free_folder(self, inputs: Mapping[Any, Any], values: Mapping[str, Any]) -> Path:
        """A folder that is named after the run, checkpoint and format."""
        weights = inputs[self._picker.weights]
        name = self._picker.model_ref(inputs[self._picker.run], weights).name
        step = None if weights == FINAL else f"step-{weights}"
        return suggest_target("-".join(filter(None, [name, step, values.get("format")])), self._context.workspace)

    def _load(self, upload: str) -> Updates:
        """Fill the form from an export config of LLaMA-Factory's."""
        with collect_problems() as problems, claimed(upload) as file:
            model_ref, values = find_export(self._context.workspace, read_config(file), self._context.access)
            assert model_ref.run
            updates = {self._loaded: render_problems(model_ref.warnings, "warning")}
            updates[self._chosen] = f"{model_ref.run.read_record().id} {model_ref.step or FINAL}"
            return self.form.fill(given_values(validated(ExportOptions, values))) | updates
        return {self._loaded: render_problems(problems), self._chosen: ""}

    def _export(self, inputs: Mapping[Any, Any]) -> Updates:
        values, unreadable = self.form.read(inputs)
        renewed: Updates = {}
        unused: list[str] = []
        with collect_problems() as problems:
            if unreadable:
                raise UserError(*unreadable)
            model_ref = self._picker.model_ref(*(inputs[widget] for widget in self._picker.inputs))
            unused = unused_options(model_ref)
            values = {name: value for name, value in values.items() if name not in unused}
            request = JobRequest(EXPORT, self._context.workspace, self._context.access, values, model_ref)
            if values.get("export_dir") != inputs[self._suggested]:
                request.start()
            elif not live_twin(request, request.options(), ignoring=["export_dir"]):  # A second click has a new one.
                replace(request, values={**values, "export_dir": self._free_folder(inputs, values)}).start()
            renewed = self._renewed_folder(inputs, values)
        return self.form.report(values, problems, self._refusal, unused) | renewed

    def _show(self, jobs: list[RunFolder], payload: Payload) -> dict[str, Any]:
        statuses = [Status.of(job) for job in jobs]
        written = [status.record for status in statuses if files_of(status.record)]
        problems = {record.id: download_problem(record, self._context.access) for record in written}
        snippets = {record.id: local_snippet(record).code for record in written}
        return {"slots": {"jobs": render("export.jobs", statuses, payload["run"], problems, snippets)}}

    def _download(self, request: Request) -> Response:
        job = self._jobs.find(request.path_params)
        if not job:
            return Response(status_code=404)
        return or_not_found(zipped(job.read_record(), self._context.access))


def _labelled(formats: Iterable[str]) -> list[tuple[str, str]]:
    return [(text(f"export.formats.{name}"), name) for name in formats]
