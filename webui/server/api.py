"""The HTTP API. Its routes call what the dashboard's buttons call, within the same reach."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse

from core import __version__
from core.config.compat.llamafactory import from_llamafactory
from core.config.declaration import declared, paths_of_kind
from core.config.jobs import AUTO_SWEEP, CHECK, JOBS, SUSPECTS, SWEEP, JobKind, NeedsModel
from core.config.paths import PathKind
from core.diagnosis import diagnose
from core.export.target import suggest_target
from core.guidance.advice import Action, advice_for
from core.problems import Failure, Problem, UserError
from core.runs import log, upkeep
from core.runs.folder import RunFolder
from core.runs.measure import measure_of
from core.runs.notes import write_notes
from core.runs.unused_data import remove_stale_uploads
from core.runs.uploads import keep_received, receiving
from core.scheduler import control
from core.scheduler.follow_up import take_advice
from core.scheduler.jobs import live_twin
from core.scheduler.request import JobRequest
from core.scheduler.review import review_config
from core.sweeps import control as sweeps
from core.sweeps.folder import SweepFolder, all_sweeps, find_sweep
from webui.context import RUN_ENVIRONMENT, Context
from webui.downloads import predicted_file, suspects_file, zipped
from webui.server.packs_api import pack_routes
from webui.server.refusals import refusal
from webui.server.uploads import save_body, upload_failure

Json = dict[str, Any]

_EXAMPLE = {"model_name_or_path": "HuggingFaceTB/SmolLM2-135M-Instruct", "dataset": "example:support_tickets"}
Config = Annotated[dict[str, Any], Body(description="The options, as in a YAML config.", examples=[_EXAMPLE])]
Settings = Annotated[dict[str, Any] | None, Body(description="The job's options.", examples=[{}])]
_ABOUT = """
Upload data, check it, train, follow, evaluate, predict and export. `{run}` is a run's id or name.

A refusal is `{"problems": [{"code", "field", "cause", "remedy"}]}`, with status 404 for what is not there, 409 for a
run that is in the wrong state, 413 for too large a body, 507 for an upload that the disk has no room for, and
422 for any other fault of the request.
"""
_WRONG_STATE = (
    "not_running", "still_running", "already_finished", "no_weights_yet", "read_only", "no_such_advice",
    "result_needed", "run_needed",
)  # fmt: skip
_STATUS = {"not_found": 404, "upload_no_space": 507, "pack_no_space": 507} | dict.fromkeys(_WRONG_STATE, 409)
_POLL_SECONDS = 0.25
_KEEP_ALIVE_POLLS = 60
_BYTES = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


def create_api(context: Context) -> FastAPI:
    # The guard checks the token. This only lets the OpenAPI page send one.
    asks_token = [Depends(HTTPBearer(auto_error=False))] if context.users else []
    api = FastAPIOffline(
        "/docs", None, title="Tuneboard", version=__version__, description=_ABOUT, dependencies=asks_token
    )
    for routes in (_data_routes, _start_routes, _run_routes, _job_routes, _sweep_routes):
        api.include_router(routes(context), prefix="/v1")
    api.include_router(pack_routes(context, partial(_run, context)), prefix="/v1")
    for kind in (Failure, OSError, RequestValidationError, HTTPException):
        api.add_exception_handler(kind, _refuse)
    return api


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return refusal(422, Problem("bad_request", reason=f"{fault['loc'][0]}: {fault['msg']}"))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, Problem("bad_request", reason=error.detail))
    failure = diagnose(error)
    status = _STATUS.get(failure.problems[0].code, 422 if isinstance(failure, UserError) else 500)
    return refusal(status, *failure.problems)


def _data_routes(context: Context) -> APIRouter:
    router = APIRouter(tags=["Data"])

    @router.put("/uploads/{name}", status_code=201, openapi_extra=_BYTES)
    async def upload(name: str, request: Request) -> dict[str, str]:
        """Keep the body as a file of this name. Give the `path` that comes back as a config's `dataset`."""
        if name.startswith(".") or not name.isprintable() or len(name.encode()) > 255:
            raise UserError(Problem("bad_path"))
        await run_in_threadpool(remove_stale_uploads, context.workspace)
        try:
            with receiving(context.workspace, name) as received:
                await save_body(request, received)
                kept = await run_in_threadpool(keep_received, context.workspace, received, context.access.who)
        except OSError as error:
            raise upload_failure(error, context.workspace.uploads_dir) from None
        return {"path": str(kept)}

    @router.post("/checks")
    async def check(config: Config) -> dict[str, Any]:
        """Audit a config and its data, and answer as `tuneboard check --json` does. It waits for the audit."""
        _, warnings = await run_in_threadpool(review_config, config, context.access)
        request = JobRequest(CHECK, context.workspace, context.access, from_llamafactory(config)[0])
        job = await run_in_threadpool(request.start)
        while (record := await run_in_threadpool(job.current_record)).is_live:
            await asyncio.sleep(_POLL_SECONDS)
        if not job.complete.exists():
            raise control.failure_of(record) or Failure(Problem("job_aborted", path=job.path))
        report = json.loads(job.full_report.read_bytes())
        report["findings"] += [warning.as_json() | {"examples": []} for warning in warnings]
        return report | {"warnings": [*report["warnings"], *map(str, warnings)]}

    return router


def _run_routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/runs", tags=["Runs"])

    @router.get("")
    def list_runs(search: str = "") -> list[Json]:
        """The records of all runs, newest first; or of those that have each word of `search`."""
        return [record.as_listed() for record in upkeep.search(context.workspace, search)]

    @router.get("/{run}")
    def show(run: str) -> Json:
        """The run's `run.json`, with the newest values of its log as `latest`, its `validation` and its `advice`."""
        found = _run(context, run)
        measure = measure_of(found.current_record())
        advice = advice_for(found)
        return _described(found) | {"validation": measure and measure.as_json(), "advice": advice and advice.as_json()}

    @router.post("/{run}/advice", status_code=202)
    def follow_advice(run: str, action: Annotated[Action, Body(embed=True)]) -> Json:
        """Do the `action` of the run's `advice`. Answers with the run to go on with: this one, or a new one."""
        found = _run(context, run)
        return _described(take_advice(found, action, context.workspace, context.access, RUN_ENVIRONMENT))

    @router.get(
        "/{run}/log", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}}
    )
    def read_log(run: str, follow: bool = False) -> Response:
        """The lines of `trainer_log.jsonl`. With `follow`, new ones come as they are written, until the run ends.

        An empty line keeps an idle connection open. If the run resumes meanwhile, its log comes again from the start.
        """
        return StreamingResponse(_lines(_run(context, run), follow), media_type="application/x-ndjson")

    @router.put("/{run}/notes")
    def edit_notes(run: str, notes: Annotated[str, Body()], base: Annotated[str, Body()] = "") -> dict[str, str]:
        """Change the notes from `base`, as you read them, to `notes`. What others have written meanwhile is kept."""
        return {"notes": write_notes(_run(context, run), notes, base)}

    @router.post("/{run}/abort", status_code=202)
    def abort(run: str, kill: bool = False) -> Json:
        """Ask the run to save and stop. A repeat does nothing, unless it says `kill`."""
        found = _run(context, run)
        stop = control.abort if kill else control.abort_gently
        stop(found)
        return _described(found)

    @router.delete("/{run}", status_code=204)
    def delete(run: str) -> None:
        """Delete the run with all its files, and the uploads and cached data that no other run uses."""
        control.delete(_run(context, run), context.workspace)

    @router.post("/{run}/resume", status_code=202)
    def resume(run: str) -> Json:
        """Go on from the newest whole checkpoint."""
        found = _run(context, run)
        control.resume(found, context.workspace, context.access, RUN_ENVIRONMENT)
        return _described(found)

    return router


def _start_routes(context: Context) -> APIRouter:
    """A route for each kind of job whose record asks for one."""
    router = APIRouter()
    for kind in JOBS.values():
        if not kind.route:
            continue
        prefix = "" if kind.needs_model is NeedsModel.NO else "/runs/{run}"
        router.add_api_route(
            f"{prefix}/{kind.route.path}",
            _starter(context, kind),
            methods=["POST"],
            status_code=201,
            name=kind.name,
            description=kind.route.description,
            tags=["Runs" if kind.trains else "Jobs"],
        )
    return router


def _starter(context: Context, kind: JobKind) -> Callable[..., Json]:
    outputs = paths_of_kind(kind.options, PathKind.OUTPUT)
    required_outputs = {key for key in outputs if declared(kind.options)[key].field.is_required()}

    def suggested(values: Json, name: str) -> Path:
        if kind.route and kind.route.suggest_output:
            return kind.route.suggest_output(values, context.workspace, context.access)
        return suggest_target(name, context.workspace)

    def request(values: Json, name: str) -> JobRequest:
        """A place to write to, if the job needs one and is given none, is a new one in the workspace."""
        defaults = {key: suggested(values, name) for key in required_outputs - values.keys()}
        return JobRequest(kind, context.workspace, context.access, defaults | values, environment=RUN_ENVIRONMENT)

    def start(config: Config) -> Json:
        return _described(request(config, kind.name).start())

    def start_on_run(run: str, settings: Settings = None) -> Json:
        found = _run(context, run)
        values = settings or {}
        asked = request(values, found.read_record().name).on_run(found)
        defaulted = required_outputs - values.keys()  # A repeated request would get another folder.
        twin = live_twin(asked, asked.options(), ignoring=defaulted) if defaulted else None
        return _described(twin or asked.start())

    return start if kind.needs_model is NeedsModel.NO else start_on_run


def _job_routes(context: Context) -> APIRouter:
    """The routes of a run's jobs, and of the workspace's own, which have no run."""
    router = APIRouter(tags=["Jobs"])

    def job_of_run(run: str, job: str) -> RunFolder:
        return _job(_run(context, run), job)

    def job_of_workspace(job: str) -> RunFolder:
        return _job(RunFolder(context.workspace.path), job)

    kinds = [kind for kind in JOBS.values() if kind.route and not kind.trains]
    on_runs = [kind for kind in kinds if kind.needs_model is not NeedsModel.NO]
    without_run = [kind for kind in kinds if kind.needs_model is NeedsModel.NO]
    router.include_router(_routes_of_one_job(context, on_runs, job_of_run), prefix="/runs/{run}/jobs/{job}")
    router.include_router(_routes_of_one_job(context, without_run, job_of_workspace), prefix="/jobs/{job}")

    @router.delete("/jobs/{job}", status_code=204)
    def delete_job(job: str) -> None:
        """Delete the folder of a job that has no run, and the uploads that nothing else uses. Its output file stays."""
        control.delete(job_of_workspace(job), context.workspace)

    @router.get(
        "/runs/{run}/jobs/{job}/download",
        response_class=Response,
        responses={200: {"content": {"application/zip": {}, "application/octet-stream": {}}}},
    )
    def download(run: str, job: str) -> Response:
        """A prediction's output file, or an export's files as one zip file. 404 if they are gone or have changed."""
        record = job_of_run(run, job).read_record()
        outcome = (predicted_file if record.output_file else zipped)(record, context.access)
        return refusal(404, outcome) if isinstance(outcome, Problem) else outcome

    @router.get(
        "/jobs/{job}/download", response_class=Response, responses={200: {"content": {"application/octet-stream": {}}}}
    )
    def download_file(job: str) -> Response:
        """The file of a finished job that has no run: made rows, or the list of likely wrong labels."""
        record = job_of_workspace(job).read_record()
        outcome = suspects_file(record) if record.job_kind is SUSPECTS else predicted_file(record, context.access)
        return refusal(404, outcome) if isinstance(outcome, Problem) else outcome

    return router


def _routes_of_one_job(context: Context, kinds: list[JobKind], find: Callable[..., RunFolder]) -> APIRouter:
    router = APIRouter()

    @router.get("")
    def show_job(found: Annotated[RunFolder, Depends(find)]) -> Json:
        """The job's `run.json`."""
        return _described(found)

    @router.post("/abort", status_code=202)
    def abort_job(found: Annotated[RunFolder, Depends(find)]) -> Json:
        """Stop the job. It leaves nothing half-written."""
        control.abort_gently(found)
        return _described(found)

    if any(kind.resume for kind in kinds):

        @router.post("/resume", status_code=202)
        def resume_job(found: Annotated[RunFolder, Depends(find)], settings: Settings = None) -> Json:
            """Go on from where the job stopped. A synthesis takes a higher `max_teacher_tokens`."""
            control.resume(found, context.workspace, context.access, RUN_ENVIRONMENT, values=settings)
            return _described(found)

    return router


def _job(owner: RunFolder, reference: str) -> RunFolder:
    """The owner's job with this id or folder name."""
    for job in owner.jobs():
        if reference in (job.read_record().id, job.path.name):
            return job
    raise UserError(Problem("not_found", name=reference))


def _sweep_routes(context: Context) -> APIRouter:
    router = APIRouter(prefix="/sweeps", tags=["Sweeps"])

    def sweep_of(reference: str) -> SweepFolder:
        if sweep := find_sweep(context.workspace, reference):
            return sweep
        raise UserError(Problem("not_found", name=reference))

    @router.post("", status_code=201)
    def start_sweep(config: Config) -> Json:
        """Start the sweep that a config's `sweep` describes."""
        request = JobRequest(SWEEP, context.workspace, context.access, config, environment=RUN_ENVIRONMENT)
        return request.start().status().as_json()

    @router.post("/auto", status_code=201)
    def start_auto(config: Config) -> Json:
        """Find the best model for a `dataset` within `time_limit` minutes. Any training option that is set is kept."""
        request = JobRequest(AUTO_SWEEP, context.workspace, context.access, config, environment=RUN_ENVIRONMENT)
        return request.start().status().as_json()

    @router.get("")
    def list_sweeps() -> list[Json]:
        """Newest first."""
        return [sweep.status().as_json() for sweep, _ in reversed(all_sweeps(context.workspace))]

    @router.get("/{sweep}")
    def show_sweep(sweep: str) -> Json:
        """Its state, its winner, and its trials, the best first."""
        return sweep_of(sweep).status().as_json()

    @router.post("/{sweep}/abort", status_code=202)
    def abort_sweep(sweep: str) -> Json:
        """Its trials save and stop, and no more are made."""
        sweeps.stop(sweep_of(sweep))
        return show_sweep(sweep)

    @router.delete("/{sweep}", status_code=204)
    def delete_sweep(sweep: str) -> None:
        """Delete the sweep and all its trials but the winner, which stays as a run."""
        sweeps.delete(sweep_of(sweep), context.workspace)

    @router.post("/{sweep}/resume", status_code=202)
    def resume_sweep(sweep: str) -> Json:
        """Go on with the trials that were stopped, and then with new ones."""
        sweeps.resume(sweep_of(sweep), context.workspace, context.access)
        return show_sweep(sweep)

    return router


def _run(context: Context, reference: str) -> RunFolder:
    """The run with this id or name. A path finds none."""
    if run := context.run(reference):
        return run
    paths = [str(record.path) for record in context.workspace.records() if record.name == reference]
    if len(paths) > 1:
        raise UserError(Problem("run_ambiguous", run=reference, paths=", ".join(paths)))
    if not paths:
        raise UserError(Problem("not_found", name=reference))
    return RunFolder(Path(paths[0]))


def _described(run: RunFolder) -> Json:
    return run.current_record().as_listed() | {"latest": log.latest(run.trainer_log)}


async def _lines(run: RunFolder, follow: bool) -> AsyncIterator[bytes]:
    cursor = log.Cursor()
    idle = 0
    while True:
        is_live = follow and (await run_in_threadpool(run.current_record)).is_live  # asked first, so no line is missed
        tail = await run_in_threadpool(log.read_new, run.trainer_log, cursor)
        cursor = tail.cursor
        idle = 0 if tail.events else idle + 1
        if tail.events or idle % _KEEP_ALIVE_POLLS == 0:
            yield b"".join(map(log.encode, tail.events)) or b"\n"
        if not tail.more:
            if not is_live:
                return
            await asyncio.sleep(_POLL_SECONDS)
