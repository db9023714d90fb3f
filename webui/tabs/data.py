"""The Data tab: the Train tab's data, audited by a job, and any example as the model sees it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from core.check.start import CheckFolder, find_check, start_check
from core.config.draft import Draft
from core.data.tokens.classification import ANSWER
from core.data.tokens.pieces import token_pieces
from core.problems import UserError
from core.scheduler import control
from core.scheduler.status import Status
from webui.components.columns import pickers
from webui.components.cures import Cures, examples_of
from webui.components.draft import draft_route
from webui.components.make import MakeView
from webui.components.panels import Payload, json_route, live_panel
from webui.components.reading import read_data
from webui.components.rows import RowsView
from webui.components.suspects import SuspectsView
from webui.components.versions import with_latest_data
from webui.context import Context
from webui.markup import collect_problems, render


class DataTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        make = MakeView(context)
        self.routes = [
            draft_route("data/open", self._open),
            json_route("data/watch", self._watch, self._watched),
            json_route("data/example", self._example),
            Route("/tuneboard/data/dropped/{check}", self._download),
            *RowsView(context).routes,
            *make.routes,
            *Cures(context).routes,
            *SuspectsView(context).routes,
        ]
        live_panel("data", render("data.skeleton", make.skeleton_arguments()))

    def _open(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """Preview the draft's data and start its audit, in place of the previous one."""
        with collect_problems() as unsaved:
            if with_latest_data(draft, self._context) is not draft:
                return {"isOutdated": True}
        preview, unread = read_data(draft, self._context.access)
        unread = unread or unsaved
        key = ""
        with collect_problems() as refused:
            if draft.has_data and not draft.problems and not unread:
                key = start_check(self._context.workspace, draft.values, self._context.access).path.name
        if payload["check"] != key and (superseded := self._find(payload)):
            with suppress(UserError):  # It has usually ended.
                control.abort(superseded)
        slots = {
            "rows": render("data.rows", preview, draft.options.stage_spec.dataset_type.has_classes),
            "question": render("reading.questions", [*draft.problems, *unread, *refused], None),
            "mapping": render("reading.pickers", pickers(preview, draft), "data"),
        }
        return {"slots": slots, "check": key, "isEmpty": not draft.has_data and not draft.problems}

    def _find(self, payload: Mapping[str, Any]) -> CheckFolder | None:
        return find_check(self._context.workspace, payload.get("check"))

    def _watched(self, payload: Payload) -> list[Path]:
        return [check.record_file] if (check := self._find(payload)) else []

    def _watch(self, payload: Payload) -> dict[str, Any]:
        check = self._find(payload)
        report = check.results() if check else None
        slots = {"audit": render("data.audit", Status.of(check), report) if check else ""}
        slots["lengths"] = render("data.lengths", report) if report and report["lengths"] else ""
        slots["labels"] = render("data.labels", report["labels"]) if report and "labels" in report else ""
        return {"slots": slots, "examples": examples_of(report).starts[-1] if report else 0}

    def _example(self, payload: Payload) -> dict[str, Any]:
        check = self._find(payload)
        report = check.results() if check else None
        if not report:
            return {"slots": {"example": ""}}
        examples = examples_of(report)
        number = min(max(int(payload["example"]), 0), examples.starts[-1] - 1)
        sides = [side for sequence in examples.sequences_of(number) for side in sequence.sides]
        sequences = [(side, token_pieces(side, examples.sets[0].tokenizer_file)) for side in sides]
        first, pieces = sequences[0]
        if first.metadata and ANSWER in first.metadata:  # A classifier's loss is on its labels, and on no token.
            markup = render("data.classified", examples.row_of(number), pieces, first.metadata[ANSWER])
            return {"slots": {"example": markup}}
        return {"slots": {"example": render("data.example", examples.row_of(number), sequences)}}

    def _download(self, request: Request) -> Response:
        check = self._find(request.path_params)
        if not check or not check.dropped_rows.exists():
            return Response(status_code=404)
        return FileResponse(check.dropped_rows, filename=check.dropped_rows.name)
