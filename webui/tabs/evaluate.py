"""The Evaluate tab: start an evaluation, and read its verdict, its scores and every answer."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import Any

import gradio as gr
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from core.config.declaration import declared
from core.config.draft import FILE_OPTIONS, overridden
from core.config.job_options import EvaluateOptions
from core.config.jobs import EVALUATE
from core.config.yaml_text import apply_overrides
from core.evaluate.judge.start import judge_warnings
from core.evaluate.predictions import Predictions
from core.locale import text
from core.problems import Problem, UserError, localize
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import RunRecord
from core.runs.stored import stored_options
from core.runs.uploads import keep_upload
from core.scheduler.request import JobRequest
from core.scheduler.status import Status
from webui.components.against_picker import AgainstPicker
from webui.components.corrections import CorrectionRoutes
from webui.components.evaluation import answers_page, bars, could_use_judge, matrix
from webui.components.evaluation_data import look_at, with_role
from webui.components.events import NO_PREPROCESS, UNQUEUED
from webui.components.form import Form, Updates
from webui.components.job_list import JobList
from webui.components.judge_form import JudgeForm
from webui.components.model_picker import FINAL, ModelPicker
from webui.components.panels import Payload, json_route, live_panel
from webui.context import Context
from webui.gradio_uploads import claimed
from webui.markup import collect_problems, html, render, render_problems


class EvaluateTab:
    def __init__(self, context: Context, tab: gr.Tab) -> None:
        self._context = context
        self._jobs = JobList(context, EVALUATE, self._show)
        self.routes = [
            *self._jobs.routes,
            *CorrectionRoutes(context, "evaluate", self._finished).routes,
            json_route("evaluate/answers", self._answers),
            json_route("evaluate/details", self._details),
            json_route("evaluate/judge_note", self._judge_note),
            Route("/tuneboard/evaluate/download/{run}/{job}/{kind}", self._download),
        ]
        form = self.form = Form(EvaluateOptions, "evaluate-")
        with gr.Row(elem_classes="split"):
            with gr.Column(scale=3, elem_classes="job-form"):
                with gr.Column(elem_classes="card", elem_id="evaluate-form"):
                    html(render("parts.hint", text("evaluate.about")))
                    picker = self._picker = ModelPicker(context, "evaluate", any_model=True)
                    form.add("eval_dataset", placeholder=text("evaluate.held_out"))
                    upload = gr.UploadButton(text("evaluate.drop"), size="sm", elem_id="evaluate-upload")
                    self._columns = html(visible=False, elem_id="evaluate-columns")
                    self._against = AgainstPicker(context, "evaluate", has_baselines=True)
                    self._judge = JudgeForm(context)
                    self._refusal = html(visible=False, elem_id="evaluate-refusal")
                    button = gr.Button(text("evaluate.start"), variant="primary", elem_id="evaluate-start")
                form.add_groups()
            with gr.Column(scale=8):
                panel = live_panel("evaluate", render("evaluate.skeleton"), ["answer", "pick"])
        choice_events = picker.wire(tab)
        self._against.wire(picker, choice_events)
        inputs = {*picker.inputs, *form.inputs}
        feedback = [*form.feedback, self._refusal]
        ask = {"fn": self._ask, "inputs": inputs, "outputs": [*feedback, self._columns], **NO_PREPROCESS}
        show_pickers = {"fn": self._pickers, "inputs": inputs, "outputs": self._columns, **NO_PREPROCESS}
        self._upload = upload
        upload.upload(self._keep_upload, {upload, *form.inputs}, form.inputs, **UNQUEUED).success(**ask)
        panel.answer(self._answer, inputs, form.inputs, **NO_PREPROCESS).then(**ask)
        panel.pick(self._pick, inputs, form.inputs, **NO_PREPROCESS).then(**ask)
        form.widgets["eval_dataset"].submit(**ask)
        form.widgets["eval_dataset"].blur(**show_pickers)
        for event in choice_events[:2]:  # The weights do not change how a file is read.
            event.then(**show_pickers)
        self._sent = [self._judge.box, self._against.box, *inputs]
        clicked = button.click(self._evaluate, self._sent, feedback, js=JudgeForm.fill_box, **NO_PREPROCESS)
        clicked.then(**picker.announce)

    def _keep_upload(self, inputs: Mapping[Any, Any]) -> Updates:
        """Make an upload the data, without what was said of the previous file."""
        with collect_problems() as problems, claimed(inputs[self._upload]) as file:
            kept = keep_upload(self._context.workspace, file, self._context.access.who)
            replaces_a_file = bool(inputs[self.form.widgets["eval_dataset"]])
            cleared = dict.fromkeys(FILE_OPTIONS if replaces_a_file else ())
            return self.form.change(inputs, cleared | {"eval_dataset": [str(kept)]})
        raise gr.Error(escape(" ".join(localize(problems[0]))), print_exception=False)

    def _answer(self, inputs: Mapping[Any, Any], event: gr.EventData) -> Updates:
        """Put the answer to a question about the data into the form."""
        values, _ = self.form.read(inputs)
        applied = apply_overrides(values, event.overrides)
        return self.form.change(inputs, {name: applied[name] for name in overridden(event.overrides)})

    def _pick(self, inputs: Mapping[Any, Any], event: gr.EventData) -> Updates:
        """Put the columns of one picker into the form."""
        columns = self.form.read(inputs)[0].get("columns")
        picked = with_role(columns if isinstance(columns, dict) else {}, event.role, event.columns)
        return self.form.change(inputs, {"columns": picked})

    def _ask(self, inputs: Mapping[Any, Any]) -> Updates:
        """Show what is unclear about the data at once, and not only when Evaluate is pressed."""
        problems, pickers = self._look(inputs)
        return self.form.report(self.form.read(inputs)[0], problems, self._refusal) | {self._columns: pickers}

    def _pickers(self, inputs: Mapping[Any, Any]) -> Any:
        return self._look(inputs)[1]

    def _look(self, inputs: Mapping[Any, Any]) -> tuple[list[Problem], Any]:
        """The data's problems, and the update that shows its column pickers."""
        markup = ""
        with collect_problems() as problems:
            request = self._request(inputs)
            assert request.model_ref
            found, pickers = look_at(request.model_ref, request.options())
            problems += found
            markup = render("reading.pickers", pickers, "evaluate").strip()
        return problems, gr.update(value=markup, visible=bool(markup))

    def _judge_note(self, payload: Payload) -> dict[str, Any]:
        """Say before Evaluate is pressed that a judge would not decide."""
        warnings = []
        with collect_problems():
            if self._context.run(payload.get("run")):
                warnings = judge_warnings(self._picker.model_ref(payload["run"], payload.get("weights")))
        return {"slots": {"judge-note": render_problems(warnings, "warning")}}

    def _evaluate(self, *sent: Any) -> Updates:
        inputs = dict(zip(self._sent, sent, strict=True))
        with collect_problems() as problems:
            request = self._request(inputs, self._against.model_ref(inputs[self._against.box]))
            replace(request, values={**request.values, **JudgeForm.values(inputs[self._judge.box])}).start()
        return self.form.report(self.form.read(inputs)[0], problems, self._refusal)

    def _request(self, inputs: Mapping[Any, Any], against: ModelRef | None = None) -> JobRequest:
        values, unreadable = self.form.read(inputs)
        if unreadable:
            raise UserError(*unreadable)
        if against and against.run:
            values["against"] = str(against.weights_folder() if against.step else against.run.path)
        elif against:
            values["against"] = against.options.model_name_or_path
        model_ref = self._picker.model_ref(*(inputs[widget] for widget in self._picker.inputs))
        return JobRequest(EVALUATE, self._context.workspace, self._context.access, values, model_ref)

    def _finished(self, payload: Payload) -> RunFolder | None:
        job = self._jobs.find(payload)
        return job if job and _summary_of(job.read_record()) else None

    def _answers(self, payload: Payload) -> dict[str, Any]:
        if not (job := self._finished(payload)):
            return {"slots": {"answers": ""}}
        record = job.read_record()
        summary = record.summary or {}
        rows = [row | {"index": index} for index, row in enumerate(Predictions(job).read())]
        page = answers_page(summary, rows, payload)
        links = f"tuneboard/evaluate/download/{payload['run'] if record.of_run else '-'}/{payload['job']}"
        return {"slots": {"answers": render("evaluate.answers", summary, page, links)}}

    def _details(self, payload: Payload) -> dict[str, Any]:
        """The tables of scores. With many labels they are too large to send with every poll."""
        job = self._finished(payload)
        summary = job.read_record().summary if job else None
        slots = {"details": render("scores.details", summary) if summary else ""}
        if summary and summary.get("confusion_matrix"):
            slots["matrix"] = render("scores.matrix", matrix(summary, bool(payload.get("whole"))))
        return {"slots": slots}

    def _download(self, request: Request) -> Response:
        job = self._finished(request.path_params)
        kind = request.path_params["kind"]
        if not job or kind not in ("csv", "jsonl"):
            return Response(status_code=404)
        file = Predictions(job).file(kind)
        return FileResponse(file, filename=file.name)

    def _show(self, jobs: list[RunFolder], payload: Payload) -> dict[str, Any]:
        """The job that was asked for, else the newest of the chosen weights; and a line for each of the others."""

        def is_chosen(record: RunRecord) -> bool:
            if payload.get("job"):
                return record.id == payload["job"]
            if record.of_run or not record.is_readable:
                return str(record.checkpoint or FINAL) == payload["weights"]
            # The record has a local model's absolute path, which ends in what was typed.
            name = os.path.normpath(payload["run"].strip()).lstrip("/")
            return f"/{record.model}".endswith(f"/{name}")

        statuses = [Status.of(job) for job in jobs]
        chosen = next((status for status in statuses if is_chosen(status.record)), None)
        others = [status for status in statuses if status is not chosen]
        summary = _summary_of(chosen.record) if chosen else None
        onward = _onward(self._context.run(payload.get("run"))) if summary else []
        drawn = (bars(summary), onward, could_use_judge(summary)) if summary else ([], [], False)
        job = render("evaluate.job", chosen, declared(EvaluateOptions), *drawn)
        slots = {"job": job, "earlier": render("evaluate.earlier", others)}
        return {
            "slots": slots,
            "finished": chosen.record.id if chosen and chosen.record.summary and not chosen.live else None,
        }


def _summary_of(record: RunRecord) -> dict[str, Any] | None:
    """The summary of a job that has ended. One that was stopped while it asked the judge has its other results."""
    return None if record.is_live else record.summary


def _onward(run: RunFolder | None) -> list[str]:
    """The tabs that can put an evaluated run to work."""
    with suppress(UserError, OSError):
        if run:
            stage = stored_options(run).stage_spec
            can_predict = not (stage.is_reward_model or stage.dataset_type.is_plain_text)
            return ["predict", "export"] if can_predict else ["export"]
    return []
