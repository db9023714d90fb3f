"""The Data tab's Make view: outline a synthesis of the draft's data, preview it, start it, and follow it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from core.config.declaration import declared
from core.config.draft import Draft
from core.config.jobs import SYNTHESIZE
from core.config.options import OPTIONS
from core.config.synthesize_options import SynthesizeOptions
from core.config.yaml_text import apply_overrides
from core.endpoints import Endpoint
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.uploads import hold_uploads
from core.scheduler import control
from core.scheduler.status import Status
from core.synthesize.output import DROPPED_FILE, ROWS_SO_FAR
from core.synthesize.start import outline, stored_options
from core.synthesize.teachers import model_refs
from webui.components.columns import pickers
from webui.components.draft import draft_route
from webui.components.job_list import JobList
from webui.components.made_data import request_for
from webui.components.panels import Payload, json_route
from webui.components.reading import read_data
from webui.components.versions import with_latest_data
from webui.context import RUN_ENVIRONMENT, Context
from webui.downloads import or_not_found, output_problem, predicted_file
from webui.markup import collect_problems, render, render_problems, set_name

_OPTIONS = declared(SynthesizeOptions)
_AT_HAND = ("num_rows", "max_teacher_tokens")
_NO_BOX = ("keep_real_rows", "rejected_url", "judge_url")  # Only the teacher's picker says where data goes.
_GROUPS = ("rows", "sampling", "endpoint")
_GROUPED = [name for group in _GROUPS for name, option in _OPTIONS.items() if option.metadata.group == group]
_MORE = (*(name for name in _GROUPED if name not in _NO_BOX), "output_file")
_BOXES = (*_AT_HAND, *_MORE)
_FOR_ANY_DATA = tuple(name for name in _BOXES if name not in ("labels", "json_schema", "output_file"))
_SIDE_FILES = {"dropped": DROPPED_FILE, "so-far": ROWS_SO_FAR}
_EARLIER_JOBS = 20


@dataclass(frozen=True)
class JobView:
    status: Status
    options: SynthesizeOptions

    @property
    def counts(self) -> dict[str, Any]:
        record = self.status.record
        return (record.data or {}) | (record.summary or {})

    @property
    def recipe(self) -> str | None:
        return self.counts.get("estimate", {}).get("recipe")

    @property
    def endpoints(self) -> list[Endpoint]:
        return [*dict.fromkeys(ref.endpoint for ref in model_refs(self.options).values() if ref.endpoint)]

    @property
    def side_files(self) -> list[str]:
        return [name for name, file in _SIDE_FILES.items() if (Path(self.status.record.path) / file).is_file()]


class MakeView:
    """The view's routes. The browser keeps what is typed, and sends it with the draft."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._jobs = JobList(context, SYNTHESIZE, self._show)
        self.routes = [
            *self._jobs.routes,
            draft_route("synthesize/outline", self._outline),
            draft_route("synthesize/start", self._start),
            json_route("synthesize/resume", self._resume),
            draft_route("synthesize/delete", self._delete),
            Route("/tuneboard/synthesize/download/{job}", self._download),
            Route("/tuneboard/synthesize/download/{job}/{file}", self._download),
        ]

    def skeleton_arguments(self) -> tuple[Any, ...]:
        """The arguments of the macro `make.skeleton`."""
        context = self._context
        return _OPTIONS, _AT_HAND, _MORE, context.base_access.endpoints, context.upload_bytes

    def _outline(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """The recipes that fit the data, and the chosen one's instruction and estimate; or what stands in the way."""
        slots = dict.fromkeys(("recipes", "questions", "estimate"), "")
        if not draft.has_data:
            return {"slots": slots, "data": "", "outline": None, "hidden": []}
        data = ", ".join(map(set_name, draft.options.dataset))
        if data != payload.get("data"):
            payload |= {"recipe": None, "typed": {name: payload["typed"].get(name) for name in _FOR_ANY_DATA}}
        plain = chosen = None
        with collect_problems() as problems:
            draft = with_latest_data(draft, self._context)
            plain = outline(request_for(draft, self._context, {}))  # A mistyped option still leaves the recipes.
            recipe = payload["recipe"] if payload.get("recipe") in plain["recipes"] else plain["recipe"]
            plain |= {"recipe": recipe}
            values = _values(payload, recipe)
            is_plain = values.keys() == {"recipe"} and recipe == plain["recipes"][0]
            chosen = plain if is_plain else outline(request_for(draft, self._context, values))
        slots["questions"] = render("reading.questions", problems, None, OPTIONS)
        if any(problem.code.startswith("shape_") for problem in problems):
            preview = read_data(draft, self._context.access).preview
            slots["questions"] += render("reading.pickers", pickers(preview, draft, compact=True), "make")
        if plain:
            slots["recipes"] = render("make.recipes", plain["recipes"])
        if chosen:
            slots["estimate"] = render("make.estimate", chosen["rows"], int(float(f"{chosen['tokens']:.2g}")))
        shown = chosen or plain
        return {
            "slots": slots,
            "data": data,
            "outline": shown and {"recipe": shown["recipe"], "instruction": shown["default_instruction"]},
            "typed": payload["typed"],
            "hidden": [name for name in _BOXES if shown and not _OPTIONS[name].applies({"recipe": shown["recipe"]})],
        }

    def _start(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            teacher = {name: str(payload["teacher"].get(name) or "") or None for name in ("model", "url")}
            values = _values(payload, payload["recipe"])
            values |= {"teacher_model": teacher["model"], "teacher_url": teacher["url"]}
            values |= {"preview": True} if payload["isPreview"] else {}
            job = request_for(with_latest_data(draft, self._context), self._context, values).start()
            return {"job": job.read_record().id, "slots": {"refused": ""}}
        return {"slots": {"refused": render("reading.questions", problems, "error", OPTIONS)}}

    def _resume(self, payload: Payload) -> dict[str, Any]:
        context = self._context
        with collect_problems() as problems:
            if job := self._jobs.find(payload):
                cap = {"max_teacher_tokens": _number(payload["cap"]) or None} if "cap" in payload else {}
                control.resume(job, context.workspace, context.access, RUN_ENVIRONMENT, values=cap)
        return {"refusal": render_problems(problems)}

    def _delete(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        context = self._context
        with collect_problems() as problems:
            if job := self._jobs.find(payload):
                hold_uploads(context.workspace, draft.source, context.access.who)  # It may be made again from these.
                control.delete(job, context.workspace)
        return {"refusal": render_problems(problems)}

    def _show(self, jobs: list[RunFolder], payload: Payload) -> dict[str, Any]:
        """The job that was asked for, else the newest live one; and a line for each of the others."""
        views = []
        for job in jobs:
            with collect_problems():
                views.append(JobView(Status.of(job), stored_options(job)))
        views = [view for view in views if not view.options.dry_run]
        asked = (view for view in views if view.status.record.id == payload.get("job"))
        chosen = next(asked, None) or next((view for view in views if view.status.live), None)
        markup = ""
        if chosen:
            record = chosen.status.record
            has_file = record.state == State.FINISHED and not chosen.options.preview
            markup = render("make.job", chosen, output_problem(record, self._context.access) if has_file else None)
        others = [view for view in views if view is not chosen and (view.status.live or not view.options.preview)]
        return {
            "slots": {"job": markup, "earlier": render("make.earlier", others[:_EARLIER_JOBS])},
            "job": chosen and chosen.status.record.id,
            "isWhole": bool(chosen and not chosen.options.preview),
        }

    def _download(self, request: Request) -> Response:
        job = self._jobs.find(request.path_params)
        if job and "file" not in request.path_params:
            return or_not_found(predicted_file(job.read_record(), self._context.access))
        name = _SIDE_FILES.get(request.path_params.get("file", ""))
        if job and name and (file := job.path / name).is_file() and self._context.access.allows(file):
            return FileResponse(file, filename=name)
        return Response(status_code=404)


def _values(payload: Payload, recipe: str) -> dict[str, Any]:
    """What is typed in the boxes that this recipe has."""
    typed = {name: str(payload["typed"].get(name) or "").strip() for name in _BOXES}
    typed |= {name: _number(typed[name]) for name in _AT_HAND}
    given = [f"{name}={entry}" for name, entry in typed.items() if entry and _OPTIONS[name].applies({"recipe": recipe})]
    instruction = payload["instructions"].get(recipe)
    return apply_overrides({"recipe": recipe}, given) | ({"instruction": instruction} if instruction else {})


def _number(typed: object) -> str:
    """A count as the page prints it, such as 20,000, without its separators."""
    return re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))", "", str(typed).strip())
