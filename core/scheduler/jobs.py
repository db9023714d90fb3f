"""Make a job's folder and put it in the queue."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.check import given_values, validated
from core.config.declaration import OptionSet, paths_of_kind
from core.config.jobs import JobKind
from core.config.paths import PathKind
from core.config.yaml_text import dump_config, read_config
from core.files import digest, is_read_only, require_writable
from core.gpus import CPU
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.record import DeviceRequest, RunRecord, State
from core.runs.workspace import Workspace
from core.scheduler import kept_environment
from core.scheduler.queue import advance, devices_wanted, enqueue
from core.scheduler.request import JobRequest


def start_plain_job(request: JobRequest) -> RunFolder:
    """The `start` of a kind that has nothing to refuse beyond its options."""
    return queue_job(request, request.options())


def queue_job(request: JobRequest, options: OptionSet, warnings: Sequence[Problem] = (), **fields: Any) -> RunFolder:
    """Queue a job in the next free folder of its run, or of the workspace if it has none. `fields` go to its record.

    If the same job on a model or on data is queued or running already, that one is returned, and nothing is started.
    """
    job = make_job(request, options, warnings, **fields)
    advance(request.workspace)
    return job


def make_job(
    request: JobRequest,
    options: OptionSet,
    warnings: Sequence[Problem] = (),
    variables: Mapping[str, str] | None = None,
    **fields: Any,
) -> RunFolder:
    """`queue_job`, without moving the queue. For `variables`, see `enqueue`."""
    kind = request.kind
    model_ref = request.model_ref
    if model_ref:
        options = options.model_copy(update={"checkpoint": model_ref.step})
        warnings = [*model_ref.warnings, *warnings]
        fields |= {
            "of_run": model_ref.run is not None,
            "checkpoint": model_ref.step,
            "model": model_ref.options.model_name_or_path,
            "wants": _device_request(kind, model_ref),
            "stall_minutes": model_ref.options.stall_minutes,
        }
    owner = model_ref.run if model_ref and model_ref.run else request.workspace
    if model_ref and model_ref.run and not kind.waits_for_gpu:  # It can do without the queue, and so without writing.
        owner = model_ref.run.place_for_jobs()
        if is_read_only(request.workspace.path):
            fields |= {"wants": None, "devices": []}
            targets = (getattr(options, key) for key in paths_of_kind(kind.options, PathKind.OUTPUT))
            if any(target and target.is_relative_to(request.workspace.path) for target in targets):
                require_writable(request.workspace.path)
    with owner.locked():
        if model_ref and model_ref.run:
            model_ref.run.read_record()  # It raises if the run was deleted while we waited for its lock.
        if twin := live_twin(request, options, fingerprints=fields.get("fingerprints")):
            return twin
        job = RunFolder(_next_folder(owner.path / kind.folder, kind))
        record = RunRecord.new(kind, job.path.name, workspace=str(request.workspace.path), **fields)
        record = record.updated(started_by=request.access.who).with_warnings(*warnings)
        create_job(job, given_values(options), record, variables=variables)
    return job


def live_twin(
    request: JobRequest,
    options: OptionSet,
    ignoring: Collection[str] = (),
    fingerprints: Mapping[str, str] | None = None,
) -> RunFolder | None:
    """The queued or running job of this kind that has the same model and options, but for those named in `ignoring`.

    Its record must also have these `fingerprints`, which stand for the files that it reads.
    """
    model_ref = request.model_ref
    if not (model_ref or fingerprints):  # Nothing then says that its result would be the same.
        return None
    ignored = {*ignoring, "checkpoint"}
    owner = (model_ref and model_ref.run) or RunFolder(request.workspace.path)
    for job in owner.jobs_of(request.kind):
        with suppress(OSError, UserError):
            record = job.current_record()
            has_same_model = not model_ref or (
                record.checkpoint == model_ref.step and record.model == model_ref.options.model_name_or_path
            )
            has_same_files = (fingerprints or {}).items() <= record.fingerprints.items()
            if has_same_model and has_same_files and record.state in (State.QUEUED, State.RUNNING):
                theirs = validated(request.kind.options, read_config(job.config))
                if theirs.model_dump(mode="json", exclude=ignored) == options.model_dump(mode="json", exclude=ignored):
                    return job
    return None


def create_job(
    job: RunFolder,
    config: Mapping[str, Any],
    record: RunRecord,
    fill: Callable[[RunFolder], None] | None = None,
    variables: Mapping[str, str] | None = None,
) -> None:
    """Write the folder and enqueue it. `fill` adds further files first. On a failure, no folder is left."""
    Workspace.of(record).audience.make(job.path)
    try:
        job.config.touch(exist_ok=False)  # Of two workspaces that want one folder, only one gets it.
    except FileExistsError:
        raise UserError(Problem("folder_in_use", "output_dir", path=job.path)) from None
    try:
        job.config.write_text(dump_config(config), encoding="utf-8")
        if fill:
            fill(job)
        with job.locked():
            enqueue(
                job, record.updated(folder=str(job.path), settings={job.config.name: digest(job.config)}), variables
            )
    except (OSError, UserError):
        kept_environment.forget(job.path)
        shutil.rmtree(job.path, ignore_errors=True)  # It was empty, and half a job would block the next try.
        raise


def _device_request(kind: JobKind, model_ref: ModelRef) -> DeviceRequest | None:
    """One GPU, whichever is free. A CPU can be shared, so it is not waited for."""
    wanted = devices_wanted(model_ref.options.model_copy(update={"gpu_ids": None}), 1)
    if wanted["among"] == [CPU]:
        return None
    return DeviceRequest(count=wanted["count"], among=wanted["among"], or_none=not kind.waits_for_gpu)


def _next_folder(parent: Path, kind: JobKind) -> Path:
    """The next numbered folder, such as `003-export`."""
    prefixes = (path.name.partition("-")[0] for path in parent.glob("*"))
    last = max((int(prefix) for prefix in prefixes if prefix.isdecimal()), default=0)
    return parent / f"{last + 1:03}-{kind.name}"
