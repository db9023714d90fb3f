"""The queue, which needs no daemon: it is a workspace's `queued` folders, and a lock file for each device.

`enqueue` marks a job as waiting. `advance` gives free devices to the jobs at the front; it is called by whoever
starts, lists, aborts or ends a job, and by the waiter (`waiter.py`) if a job's processes all die at once.
Next: `spawn.launch` starts the launcher of a job that has got its devices.
"""

import fcntl
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from core.config.jobs import JOBS
from core.config.options import Options
from core.diagnosis import diagnose
from core.files import is_read_only
from core.gpus import CPU
from core.hardware import Machine
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.processes import Role, command_for
from core.runs.record import DeviceRequest, RunRecord, State
from core.runs.workspace import Workspace, slug
from core.scheduler import kept_environment, slurm
from core.scheduler.auto_resume import count_auto_resume, will_auto_resume
from core.scheduler.dependencies import settle
from core.scheduler.spawn import as_failed, as_queued, child_environment, environment_of, launch, variables_to_record
from core.scheduler.waiter import has_waiter, keep_waiter, wake_waiter

Starter = Callable[[RunFolder, RunRecord, list[int]], None]  # as `launch`; the numbers are the devices' locks


class Entry(NamedTuple):
    run: RunFolder
    record: RunRecord


def devices_wanted(options: Options, processes: int) -> DeviceRequest:
    """How many devices a job needs, and which ones qualify. `processes` is their number on this machine."""
    if options.use_cpu:
        return {"count": 1, "among": [CPU]}
    machine = Machine.this()
    gpu_ids = options.gpu_ids or []
    if not machine.devices and not gpu_ids:
        return {"count": 1, "among": [CPU]}
    # NCCL cannot join MIG instances, and one process cannot spread a model over them.
    takes_several = processes > 1 or bool(options.device_map)
    unfit = [gpu.id for gpu in machine.gpus if gpu.is_mig_instance and takes_several]
    offered = [device for device in machine.devices if device not in unfit]
    candidates = list(dict.fromkeys(map(machine.device_id, gpu_ids))) or offered
    if not set(candidates) <= set(offered) or processes > len(candidates):
        field = "gpu_ids" if gpu_ids else "num_processes"
        wanted = ", ".join(gpu_ids) or str(processes)
        raise UserError(Problem("too_few_gpus", field, wanted=wanted, ids=", ".join(offered) or "–"))
    return {"count": len(candidates) if options.device_map else processes, "among": candidates}


def enqueue(run: RunFolder, record: RunRecord, variables: Mapping[str, str] | None = None) -> None:
    """Put a job at the back of the queue. Call under `run.locked`, and `advance` afterwards.

    A job for Slurm waits in Slurm's queue instead, and one that needs no device starts at once. A job gets this
    process's environment; or, if it is made on behalf of a sweep, that sweep's `variables`.
    """
    variables = child_environment() if variables is None else variables
    record = as_queued(record, place=time.time())
    record = record.updated(environment=variables_to_record(variables) | record.environment)
    if record.slurm_flags is not None:
        flags = {"job-name": slug(record.name), "output": str(run.output).replace("%", "%%"), "chdir": str(run.path)}
        command = command_for(".launch.allocation", Role.LAUNCHER, run)
        job_id = slurm.submit(command, flags | record.slurm_flags, environment_of(run, record, variables))
        run.write(record.updated(slurm_job=job_id))
    elif record.wants:
        if not record.is_in_process:
            kept_environment.keep(run.path, variables)
        run.write(record)
    else:
        launch(run, record)


def advance(workspace: Workspace, in_process: Mapping[RunFolder, Starter] | None = None) -> None:
    """Start every queued job whose devices are free, in order.

    A job that must wait reserves its devices against those behind it, so that it is not starved. A run that trains in
    its Python caller's process starts only when that caller passes a function for it in `in_process`.
    """
    if is_read_only(workspace.path):
        return
    workspace.follow_move()
    for kind in JOBS.values():
        if kind.queue_more and (workspace.path / kind.folder).is_dir():  # Most have none, and save the import.
            kind.queue_more(workspace)
    starters = in_process or {}
    with workspace.locked(), suppress(OSError):
        entries = [
            _requeue_if_due(entry) for entry in _local_jobs(workspace) if not _is_another_workspaces(entry, workspace)
        ]
        if behind := [run for run, record in _in_queue_order(entries) if record.waits_for]:
            settle(behind)
            entries = [Entry(run, run.read_record()) if run in behind else Entry(run, old) for run, old in entries]
        reserved: set[str] = set()
        for run, record in _in_queue_order(entries):
            assert record.wants
            if record.waits_for:  # It reserves no device, so it holds up nobody.
                continue
            candidates = [device for device in record.wants["among"] if device not in reserved]
            if (account := kept_environment.other_account(run.path)) is not None:
                if has_waiter(workspace, account):  # Without one, as after a reboot, it holds nobody up.
                    _try_start(workspace, run, candidates, record.wants["count"], partial(wake_waiter, account=account))
                    reserved.update(candidates)
                continue
            starter = starters.get(run) if record.is_in_process else launch
            if starter and _try_start(workspace, run, candidates, record.wants["count"], starter):
                continue
            if record.wants.get("or_none"):
                _try_start(workspace, run, [], 0, launch)
            else:
                reserved.update(candidates)
        keep_waiter(workspace, [run for run, record in entries if record.is_live])
    kept_environment.forget_unneeded()


def waiting(workspace: Workspace) -> list[Entry]:
    """The jobs that are queued on this machine, from the front."""
    return _in_queue_order(_local_jobs(workspace))


def busy_devices(workspace: Workspace) -> set[str]:
    """The devices that a new job would not get at once: those in use, and those that queued jobs may take."""
    busy: set[str] = set()
    for _, record in _local_jobs(workspace):
        if record.state != State.QUEUED:
            busy.update((record.devices or ()) if record.is_live else ())
        elif record.wants and not record.waits_for:
            busy.update(record.wants["among"])
    return busy


def running(workspace: Workspace) -> list[Entry]:
    """The jobs that hold this machine's devices."""
    return [entry for entry in _local_jobs(workspace) if entry.record.state in (State.RUNNING, State.STOPPING)]


def move(workspace: Workspace, run: RunFolder, by: int) -> None:
    """Move a queued job by so many positions: towards the front, if `by` is negative."""
    with workspace.locked():
        queued = waiting(workspace)
        order = [entry.run for entry in queued]
        if run not in order:
            raise UserError(Problem("not_queued", run=run.read_record().name))
        index = order.index(run)
        order.insert(max(index + by, 0), order.pop(index))
        for folder, previous in zip(order, queued, strict=True):
            folder.update(place=previous.record.place)
    advance(workspace)


def _in_queue_order(entries: Iterable[Entry]) -> list[Entry]:
    queued = (entry for entry in entries if entry.record.state == State.QUEUED)
    return sorted(queued, key=lambda entry: entry.record.place)


def _local_jobs(workspace: Workspace) -> Iterator[Entry]:
    """The runs and jobs, in any state, that use this machine's devices."""
    for owner in (*workspace.folders(), RunFolder(workspace.path)):
        for run in (owner, *owner.jobs()):
            with suppress(UserError, OSError):
                record = run.current_record()
                if record.wants and record.host == socket.gethostname():
                    yield Entry(run, record)


def _is_another_workspaces(entry: Entry, workspace: Workspace) -> bool:
    """Whether another workspace's queue is to start the run. A copy lists its original's runs that lie outside it."""
    run, record = entry
    if not (record.job_kind.trains and record.workspace and (record.is_live or will_auto_resume(record))):
        return False
    return bool(workspace.other_owner(run, record))


def _requeue_if_due(entry: Entry) -> Entry:
    """Put an interrupted run that has `auto_resume` at the front."""
    if not will_auto_resume(entry.record):
        return entry
    run = entry.run
    with run.locked():
        record = run.refresh_state()
        if record.state == State.INTERRUPTED and record.error:
            record = count_auto_resume(record, record.error)
            run.write(as_queued(record, place=-time.time()))
        return Entry(run, run.read_record())


def _try_start(workspace: Workspace, run: RunFolder, candidates: list[str], count: int, starter: Starter) -> bool:
    """Lock `count` of the candidate devices and start the job on them. Returns False if too few are free."""
    locks: dict[str, int] = {}
    try:
        for device in candidates:
            if len(locks) == count:
                break
            lock = _lock_device(workspace, device)
            if lock is not None:
                locks[device] = lock
        if len(locks) < count:
            return False
        with run.locked():
            record = run.read_record()
            if record.state == State.QUEUED:  # It may have been aborted meanwhile.
                _start(run, record.updated(devices=list(locks)), list(locks.values()), starter)
        return True
    finally:
        for lock in locks.values():  # The job has its own copies of the descriptors, which keep the locks.
            os.close(lock)


def _start(run: RunFolder, record: RunRecord, locks: list[int], starter: Starter) -> None:
    """Write the job's path into its devices' lock files, and start it."""
    try:
        for lock in locks:
            os.ftruncate(lock, 0)
            os.pwrite(lock, os.fsencode(run.path), 0)
        starter(run, record, locks)
    except OSError as error:  # This job fails, and the queue goes on.
        run.write(as_failed(record, diagnose(error)))


def _lock_device(workspace: Workspace, device: str) -> int | None:
    """Lock a device and return the file descriptor; None if the device is in use."""
    folder = workspace.path / "devices"
    folder.mkdir(exist_ok=True)
    lock = os.open(folder / slug(f"{socket.gethostname()}-{device}"), os.O_RDWR | os.O_CREAT, 0o666)
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The file names its last holder, whose workers may outlive the launcher that held the lock.
        last_holder = RunFolder(Path(os.fsdecode(os.pread(lock, 8192, 0))))
        if not (_is_in(workspace, last_holder) and _is_running_on(last_holder, device)):
            return lock
    os.close(lock)
    return None


def _is_in(workspace: Workspace, job: RunFolder) -> bool:
    """Whether the job is this workspace's. A copied workspace's lock files name the jobs of the original."""
    if job.path.is_relative_to(workspace.path):
        return True
    return job.path.is_absolute() and any(
        Path(os.path.realpath(job.path)).is_relative_to(os.path.realpath(place))
        for place in (workspace.path, *(run.path for run in workspace.folders()))
    )


def _is_running_on(run: RunFolder, device: str) -> bool:
    if not run.path.is_absolute() or not run.is_run():
        return False
    record = run.current_record()
    return record.state in (State.RUNNING, State.STOPPING) and device in (record.devices or ())
