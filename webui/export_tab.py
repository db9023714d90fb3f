"""The Export tab: choose a run and a format, watch the job that writes and verifies it, and download the result."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from zipstream import ZipStream

from core.config.check import validated
from core.config.job_options import ExportOptions
from core.locale import text
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.jobs import start_export
from core.runs.status import Status
from webui.context import Context
from webui.form import Form, Updates
from webui.job_list import JobList
from webui.markup import collected, html, notes, render
from webui.panels import Asked, live_panel
from webui.subject_picker import FINAL, SubjectPicker
from webui.wiring import RAW


class ExportTab:
    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context, self._jobs = context, JobList(context, "export", self._show)
        self.routes = [*self._jobs.routes, Route("/tuneboard/export/download/{run}/{job}", self._download)]
        form = self._form = Form(ExportOptions, "export-")
        empty = html(render("parts.empty", "export"), visible=False)
        with gr.Row(elem_classes="split") as content:
            with gr.Column(scale=4, elem_classes="job-form"):
                with gr.Column(elem_classes="card", elem_id="export-form"):
                    with gr.Row():
                        picker = self._picker = SubjectPicker(context, "export", any_model=False)
                    formats = [(text(f"export.formats.{name}"), name) for name in ("merged", "adapter", "gguf")]
                    form.add("format", gr.Radio, choices=formats, value="merged")
                    form.add("gguf_type")
                    form.add("lora_post_process_for_vllm")
                    form.add("export_dir", gr.Textbox, info=text("export.target_help"), max_lines=1)
                    self._refusal = html(visible=False, elem_id="export-refusal")
                    button = gr.Button(text("export.start"), variant="primary", elem_id="export-start")
                form.add_groups()
            with gr.Column(scale=7):
                live_panel("export", render("export.skeleton"))

        self._suggested = gr.Textbox("", visible=False)
        typed = {*picker.inputs, *form.inputs, self._suggested}
        shown = [*form.feedback, form.widgets["export_dir"], self._suggested, self._refusal]
        opened, *others = picker.wire(tab)
        for event in (opened.then, *(other.then for other in others), form.widgets["format"].input):
            event(self._suggest, typed, shown, **RAW)
        opened.then(
            lambda run: [gr.update(visible=not run), gr.update(visible=bool(run))], picker.run, [empty, content], **RAW
        )
        button.click(self._export, typed, shown, **RAW).then(**picker.announce)

    def _suggest(self, typed: Mapping[Any, Any]) -> Updates:
        """A free folder, named after the choice, unless the user has typed one."""
        (values, _), weights = self._form.read(typed), typed[self._picker.weights]
        updates = self._form.show(values, [])
        with collected() as problems:
            parts = [self._picker.subject(typed[self._picker.run], weights).name, values.get("format")]
            parts.insert(1, None if weights == FINAL else f"step-{weights}")
            folder = self._context.workspace.free_export_dir("-".join(filter(None, parts)))
            box = self._form.widgets["export_dir"]
            if (typed[box] or "") in ("", typed[self._suggested]):
                updates[box] = updates[self._suggested] = str(folder.relative_to(self._context.workspace.path))
        return updates | {self._refusal: gr.update(value=notes(problems, "warning"), visible=bool(problems))}

    def _export(self, typed: Mapping[Any, Any]) -> Updates:
        values, unreadable = self._form.read(typed)
        with collected() as problems:
            if unreadable:
                raise UserError(*unreadable)
            subject = self._picker.subject(*(typed[widget] for widget in self._picker.inputs))
            start_export(subject, validated(ExportOptions, values), self._context.access)
        return self._form.report(values, problems, self._refusal)

    def _show(self, jobs: list[RunFolder], asked: Asked) -> dict[str, Any]:
        statuses = [Status.of(job) for job in jobs]
        at_hand = {status.record["id"] for status in statuses if self._files(status.record)}
        return {"slots": {"jobs": render("export.jobs", statuses, asked["run"], at_hand)}}

    def _files(self, record: Mapping[str, Any]) -> dict[str, Path]:
        """Those that the export wrote, if they are all still there and within the page's reach."""
        files = {name: Path(record["export_dir"], name) for name in (record["summary"] or {}).get("files", ())}
        return files if all(file.is_file() and self._context.access.reaches(file) for file in files.values()) else {}

    def _download(self, request: Request) -> Response:
        """One zip, made as it is sent."""
        job = self._jobs.find(request.path_params)
        if not job or not (files := self._files(job.stored())):
            return Response(status_code=404)
        archive, folder = ZipStream(sized=True), Path(job.stored()["export_dir"]).name
        for name, file in files.items():
            archive.add_path(file, f"{folder}/{name}")
        headers = {
            "Content-Length": str(len(archive)),
            "Content-Disposition": f"attachment; filename*=utf-8''{quote(folder)}.zip",
        }
        return StreamingResponse(iter(archive), media_type="application/zip", headers=headers)
