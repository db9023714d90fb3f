"""The Data tab's view of the likely wrong labels: start the job, follow it, and decide on what it has found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.config.draft import Draft
from core.config.jobs import SUSPECTS
from core.mend.editor import editors_of
from core.problems import Problem, UserError
from core.runs.record import RunRecord, State
from core.scheduler import control
from core.scheduler.request import JobRequest
from core.scheduler.status import Status
from core.suspects.results import SuspectsFolder
from core.suspects.review import Decision, Review, Reviewed
from core.suspects.start import has_labels, jobs_for, options_for, split_key
from core.suspects.summary import headline, notes
from webui.components.draft import draft_route
from webui.components.job_list import find_job
from webui.components.panels import Payload
from webui.components.task import task_in
from webui.components.versions import with_latest_data
from webui.context import RUN_ENVIRONMENT, Context
from webui.downloads import suspects_file
from webui.markup import collect_problems, render, render_problems

PAGE_ROWS = 25


class _Searches:
    """The jobs on the draft's data."""

    def __init__(self, draft: Draft, context: Context) -> None:
        self._who = context.access.who
        self._options = options_for(draft.values, context.access)
        self._editors = editors_of(context.workspace, self._options, context.access)
        self.jobs = jobs_for(context.workspace, self._editors, self._options)

    @cached_property
    def finished(self) -> SuspectsFolder | None:
        return next((job for job in self.jobs if job.current_record().state == State.FINISHED), None)

    @property
    def is_outdated(self) -> bool:
        assert self.finished
        return self.finished.read_record().fingerprints["split"] != split_key(self._editors, self._options)

    def review(self) -> Review:
        assert self.finished
        return Review(self.finished.results(), self._editors, self._who)


@dataclass(frozen=True)
class _Listing:
    """What the template shows of a finished job."""

    record: RunRecord
    headline: str
    notes: list[str]
    items: list[Reviewed]
    start: int  # of the page, in `items`
    bulk: int
    can_undo_bulk: bool
    is_outdated: bool

    @property
    def page(self) -> list[Reviewed]:
        return self.items[self.start : self.start + PAGE_ROWS]

    @property
    def decided(self) -> int:
        return sum(item.decision is not Decision.OPEN for item in self.items)


class SuspectsView:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.routes = [
            draft_route("suspects/offer", self._offer),
            draft_route("suspects/show", self._show),
            Route("/tuneboard/suspects/download/{job}", self._download),
        ]

    def _offer(self, draft: Draft, _: Payload) -> dict[str, Any]:
        """Whether the draft's data has labels."""
        with collect_problems():
            if draft.has_data and _Searches(draft, self._context).jobs:
                return {"isOffered": True}
        task = task_in(draft, self._context)
        return {"isOffered": bool(task and has_labels(task, draft.options) and not task.has_images)}

    def _show(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """Do the payload's `action`, if it has one, and show the view as it then is."""
        with collect_problems() as refused:
            if payload.get("action"):
                self._act(draft, payload)
        reply: dict[str, Any] = {"slots": {"head": "", "list": ""}}
        with collect_problems() as unread:
            reply = self._view(_Searches(draft, self._context), payload)
        return reply | {"refusal": render_problems(refused or unread)}

    def _act(self, draft: Draft, payload: Payload) -> None:
        context = self._context
        action = payload["action"]
        if action == "start":
            values = with_latest_data(draft, context).values
            JobRequest(SUSPECTS, context.workspace, context.access, values, environment=RUN_ENVIRONMENT).start()
            return
        searches = _Searches(draft, context)
        if action == "abort":
            if searches.jobs and searches.jobs[0].current_record().is_live:
                control.abort(searches.jobs[0])
            return
        record = searches.finished.read_record() if searches.finished else None
        if not record or record.id != payload.get("job") or (action == "bulk" and searches.is_outdated):
            raise UserError(Problem("suspects_list_changed"))
        review = searches.review()
        if action == "bulk":
            review.apply_bulk()
        elif action == "undo_bulk":
            review.undo_bulk(record.created_at)
        else:
            _decide(review, payload)

    def _view(self, searches: _Searches, payload: Payload) -> dict[str, Any]:
        status = Status.of(searches.jobs[0]) if searches.jobs else None
        is_live = bool(status and status.live)
        if is_live or not searches.finished:
            return {"slots": {"head": render("suspects.head", status, None), "list": ""}, "isLive": is_live}
        record = searches.finished.read_record()
        assert record.summary
        review = searches.review()
        items = review.items
        start = payload.get("start") if payload.get("job") == record.id else None
        if start is None:
            start = next((at for at, item in enumerate(items) if item.decision is Decision.OPEN), 0)
        start = max(min(int(start), len(items) - 1), 0) // PAGE_ROWS * PAGE_ROWS
        listing = _Listing(
            record=record,
            headline=headline(record.summary),
            notes=notes(record.summary),
            items=items,
            start=start,
            bulk=len(review.bulk),
            can_undo_bulk=bool(review.bulk_changes(record.created_at)),
            is_outdated=searches.is_outdated,
        )
        slots = {"head": render("suspects.head", status, listing), "list": render("suspects.list", listing, PAGE_ROWS)}
        labels = review.results.labels
        return {"slots": slots, "job": record.id, "start": start, "labels": labels.names, "several": labels.is_multi}

    def _download(self, request: Request) -> Response:
        job = find_job(self._context, SUSPECTS, request.path_params)
        outcome = job and suspects_file(job.read_record())
        return outcome if isinstance(outcome, Response) else Response(status_code=404)


def _decide(review: Review, payload: Payload) -> None:
    wanted = (payload["dataset"], payload["id"])
    suspect = next((one for one in review.results.suspects if (one.dataset, one.id) == wanted), None)
    if not suspect:
        raise UserError(Problem("suspects_list_changed"))
    match payload["action"]:
        case "accept":
            review.relabel(suspect, suspect.suggested)
        case "keep":
            review.relabel(suspect, suspect.given)
        case "pick":
            review.relabel(suspect, payload["labels"])
        case "leave_out":
            review.leave_out(suspect)
        case "reopen":
            review.reopen(suspect)
