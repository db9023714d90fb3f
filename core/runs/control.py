"""Abort, resume, wait for and delete a run."""

import os
import shutil
import signal
import socket
import time
from contextlib import suppress

import psutil

from core.config.access import Access
from core.problems import Problem, UserError
from core.runs.folder import FORMAT_VERSION, LIVE, Record, RunFolder, State
from core.runs.lineage import refuse_if_needed
from core.runs.spawn import launch
from core.runs.start import Environment, is_busy
from core.runs.stored import stored_options
from core.runs.workspace import Workspace


def abort(run: RunFolder, with_signal: signal.Signals = signal.SIGABRT) -> bool:
    """Ask the run to save and stop; if it was asked before, kill it. Returns whether it was killed."""
    with run.locked():
        record = run.settle()
        if record["state"] not in LIVE:
            raise UserError(Problem("not_running", run=record["name"], state=record["state"]))
        if record["host"] != socket.gethostname():
            raise UserError(Problem("other_host", run=record["name"], host=record["host"]))
        # The life lock is held, so the pid is still this run's: its launcher's, and its process group's.
        with suppress(ProcessLookupError):
            if _is_gone(record["pid"]):
                os.killpg(record["pid"], signal.SIGKILL)
            else:
                os.kill(record["pid"], with_signal)
        with suppress(OSError):  # The signal is what counts, and must work on a full disk.
            run.write(record | {"state": State.STOPPING})
    return record["state"] == State.STOPPING


def resume(run: RunFolder, access: Access, environment: Environment = None) -> None:
    """Go on from the newest whole checkpoint, or from the start if there is none."""
    access.check_code(stored_options(run))
    with run.locked():
        record = run.settle()
        if record["format_version"] > FORMAT_VERSION:
            raise UserError(Problem("newer_format", run=record["name"]))
        if record["state"] in LIVE:
            raise UserError(Problem("still_running", run=record["name"]))
        if record["state"] == State.FINISHED:
            raise UserError(Problem("already_finished", run=record["name"]))
        launch(run, record, environment)


def wait(run: RunFolder) -> Record:
    while (record := run.record())["state"] in LIVE:
        time.sleep(0.1)
    return record


def delete(run: RunFolder, workspace: Workspace) -> None:
    if is_busy(run):
        raise UserError(Problem("still_running", run=run.stored()["name"]))
    refuse_if_needed(run, workspace)
    shutil.rmtree(run.path.resolve())


def _is_gone(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
