"""Abort, save, resume, wait for and delete a job. A live job is reached by a signal to its launcher."""

import os
import shutil
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from core.config.access import Access
from core.files import digest, require_writable
from core.lazy import Lazy
from core.locale import Phrase
from core.locks import RECORD_LOCK
from core.problems import ExitCode, Failure, Problem, UserError
from core.runs.folder import RunFolder
from core.runs.inputs import require_inputs
from core.runs.lineage import check_consulted_code, refuse_if_needed
from core.runs.processes import belongs_to, kill_processes
from core.runs.record import RunRecord, State, now
from core.runs.signal_files import leave_signal
from core.runs.stored import stored_options
from core.runs.unused_data import removing_data_of
from core.runs.workspace import Workspace
from core.scheduler import kept_environment, slurm
from core.scheduler.other_machine import adapt_to_machine, check_can_resume_here
from core.scheduler.placement import placement_of
from core.scheduler.queue import advance, enqueue
from core.scheduler.request import JobRequest, LifeLockTaker
from core.scheduler.spawn import SAVE_SIGNAL

_REMOVE_LEFT_STAGING = Lazy(".export.start:remove_left_staging")
_KEEP_SWEEP_RESULTS = Lazy(".sweeps.results:keep_before_deleting")


def abort(run: RunFolder, with_signal: signal.Signals = signal.SIGABRT) -> bool:
    """Ask the job to save and stop; if it was asked before, kill it. Returns whether it was killed."""
    with run.locked():
        record = run.refresh_state()
        if not record.is_live:
            raise _wrong_state("not_running", record)
        kept_environment.forget(run.path)  # An aborted job never starts again by itself.
        if record.state == State.QUEUED:
            if record.slurm_job:
                slurm.cancel(record.slurm_job)
            code = ExitCode.TERMINATED if with_signal == signal.SIGTERM else ExitCode.OK
            run.write(record.updated(state=State.ABORTED, phase=None, exit_code=code, ended_at=now()))
        elif record.is_in_process:  # That process is not ours to signal or to kill. It polls the record.
            run.write(record.updated(state=State.STOPPING))
            return False
        else:
            _signal(run, record, with_signal)
            with suppress(OSError):  # The signal is what counts, and must work on a full disk.
                run.write(record.updated(state=State.STOPPING))
    if record.state == State.QUEUED and record.wants:  # It may have blocked others in the queue.
        advance(Workspace.of(record))
    return record.state == State.STOPPING


def abort_gently(run: RunFolder) -> None:
    """Abort, but never kill: a second tab, or a script's retry, may ask again of a run that is already saving."""
    if run.current_record().state != State.STOPPING:
        abort(run)


def save_now(run: RunFolder) -> None:
    """Ask the run for a checkpoint at the end of the step under way."""
    with run.locked():
        record = run.refresh_state()
        if record.state != State.RUNNING or not record.job_kind.trains:
            raise _wrong_state("nothing_to_save", record)
        if record.is_in_process:
            run.write(record.updated(save_asked_at=now()))
        else:
            _signal(run, record, SAVE_SIGNAL)


def _wrong_state(code: str, record: RunRecord) -> UserError:
    return UserError(Problem(code, run=record.name, state=Phrase(record.state, f"states.{record.state}")))


def _signal(run: RunFolder, record: RunRecord, number: signal.Signals) -> None:
    """Signal the launcher. If that has died and left workers behind, a stop signal kills those instead."""
    if record.slurm_job:
        if run.outcomes.exists() and os.geteuid() not in (0, run.outcomes.stat().st_uid):
            leave_signal(run, number)
        else:
            slurm.send(record.slurm_job, number)
        return
    if record.host != socket.gethostname():
        raise UserError(Problem("other_host", run=record.name, host=record.host))
    with suppress(ProcessLookupError):
        if _is_another_accounts(record.pid):
            leave_signal(run, number)
        elif belongs_to(record.pid, run):
            os.kill(record.pid, number)
        elif number != SAVE_SIGNAL:
            kill_processes(run, record.pid)


def _is_another_accounts(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def resume(
    run: RunFolder,
    workspace: Workspace,
    access: Access,
    environment: Mapping[str, str] | None = None,
    take_life_lock: LifeLockTaker | None = None,
    values: Mapping[str, Any] | None = None,
) -> None:
    """Put a job that has stopped back in the queue, as its kind says. `values` may set its `resume_options`."""
    workspace.follow_move()
    check_resume(run)
    kind = run.read_record().job_kind
    assert kind.resume
    if fixed := [key for key in values or () if key not in kind.resume_options]:
        raise UserError(Problem("resume_cannot_change", key=fixed[0], keys=", ".join(kind.resume_options) or "none"))
    request = JobRequest(kind, workspace, access, values or {}, environment=environment, take_life_lock=take_life_lock)
    kind.resume(run, request)


def check_resume(run: RunFolder) -> None:
    """Refuse a job that cannot be resumed, and change nothing."""
    record = run.current_record()
    record.require_readable()
    kind = record.job_kind
    if not kind.resume:
        raise UserError(Problem("job_not_resumable", name=record.name, kind=record.kind))
    if record.foreign:
        raise UserError(Problem("read_only", run=record.name))
    require_unedited_settings(run, record)
    _require_stopped(record)
    require_writable(run.path)
    if kind.trains:
        check_can_resume_here(run)


def require_unedited_settings(run: RunFolder, record: RunRecord) -> None:
    """Refuse a job whose YAML files no longer have the hashes in its record."""
    for name, recorded_hash in record.settings.items():
        if not (run.path / name).exists() or digest(run.path / name) != recorded_hash:
            raise UserError(Problem("settings_edited", file=name, config=run.config))


def resume_training(run: RunFolder, request: JobRequest) -> None:
    """Requeue a run. Its worker resumes from the newest complete checkpoint, or from the start if there is none."""
    options = stored_options(run)
    request.access.check_code(options)
    check_consulted_code(options, request.access)
    require_inputs(run, options, request.access)
    adapt_to_machine(run)
    options = stored_options(run)
    placement = placement_of(options, request.workspace, request.environment, bool(request.take_life_lock))
    request.workspace.link(run)
    requeue(run, request, **placement, auto_resumes=0, chosen_step=None)


def requeue(job: RunFolder, request: JobRequest, **changes: Any) -> None:
    """Run a job once more in its folder, where it finds what it has done so far. `changes` go to its record."""
    with job.locked():
        record = job.refresh_state()
        _require_stopped(record)
        if request.take_life_lock:
            request.take_life_lock(job)
        enqueue(job, record.updated(**changes))
    advance(request.workspace)


def _require_stopped(record: RunRecord) -> None:
    if record.is_live:
        raise UserError(Problem("still_running", run=record.name))
    if record.state == State.FINISHED:
        raise UserError(Problem("already_finished", run=record.name))


def wait(run: RunFolder) -> RunRecord:
    """Block until the job has ended, and return its record."""
    while (record := run.current_record()).is_live:
        time.sleep(0.1)
    return record


def failure_of(record: RunRecord) -> Failure | None:
    """The exception that stands for the job's error, if it has one."""
    if not record.error:
        return None
    error_class = UserError if record.exit_code == ExitCode.USER_FAULT else Failure
    return error_class(Problem.from_json(record.error))


def check_delete(run: RunFolder, workspace: Workspace) -> None:
    """Refuse a run that cannot be deleted, and change nothing."""
    for record in (folder.read_record() for folder in (run, *run.jobs())):
        if record.is_newer:  # It may be running, or be needed, in ways that this release cannot see.
            record.require_readable()
    if owner := workspace.other_owner(run, run.read_record()):
        raise UserError(Problem("run_is_anothers", run=run.read_record().name, workspace=owner.path))
    if run.is_busy():
        raise UserError(Problem("still_running", run=run.read_record().name))
    refuse_if_needed(run, workspace)
    for folder in (run.path, run.path.resolve().parent):
        require_writable(folder)


def delete(run: RunFolder, workspace: Workspace) -> None:
    """Delete a run. The workspace's lock keeps new runs from building on it, and its own keeps out Resume and jobs."""
    check_delete(run, workspace)
    if run.read_record().sweep:  # This takes the sweep's lock, which comes before the workspace's.
        _KEEP_SWEEP_RESULTS(run, workspace)
    with removing_data_of(workspace, [run.path]), workspace.locked():
        refuse_if_needed(run, workspace)
        with run.locked():
            record = run.refresh_state()
            if record.is_live or any(job.current_record().is_live for job in run.jobs()):
                raise UserError(Problem("still_running", run=record.name))
            _REMOVE_LEFT_STAGING(run)
            kept_environment.forget(run.path)
            _remove_locked(run)
        workspace.unlink(run.path)


def _remove_locked(run: RunFolder) -> None:
    """Remove a run's folder. Its lock's file goes last, or a newcomer would make another and get in."""
    folder = run.path.resolve()
    order = {run.record_file.name: 1, RECORD_LOCK: 2}
    for entry in sorted(folder.iterdir(), key=lambda entry: order.get(entry.name, 0)):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)
    shutil.rmtree(folder)
