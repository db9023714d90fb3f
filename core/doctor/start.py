"""Queue the doctor's job, and remove what its checks leave behind."""

import shutil
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from core.config.check import validated
from core.config.doctor_options import DoctorOptions
from core.config.options import Options
from core.config.yaml_text import read_config
from core.runs.folder import RunFolder
from core.runs.processes import Role
from core.runs.record import State
from core.scheduler import kept_environment
from core.scheduler.jobs import queue_job
from core.scheduler.queue import devices_wanted
from core.scheduler.request import JobRequest

_MOST_GPUS = 2


def start_doctor(request: JobRequest) -> RunFolder:
    """Queue the job; or return the one with the same options that is queued or running already."""
    options: DoctorOptions = request.options()
    for job in RunFolder(request.workspace.path).jobs_of(request.kind):
        if job.current_record().state in (State.QUEUED, State.RUNNING) and options_of(job) == options:
            return job
    as_training = Options.partial(use_cpu=options.use_cpu, gpu_ids=options.gpu_ids)
    candidates = list(dict.fromkeys(devices_wanted(as_training, 1)["among"]))
    wants_two = not options.checks or "two_ranks" in options.checks
    count = min(len(candidates), _MOST_GPUS if wants_two else 1)
    return queue_job(request, options, wants={"count": count, "among": candidates})


def options_of(job: RunFolder) -> DoctorOptions:
    return validated(DoctorOptions, read_config(job.config))


def scratch_of(job: RunFolder) -> Path:
    """The checks' folder: on the workspace's disk, and beside the job, since no run may lie inside another."""
    return job.path.with_name(f".{job.path.name}.scratch")


def clean_up(job: RunFolder) -> None:
    scratch = scratch_of(job)
    kill_processes_in(scratch)
    for record in scratch.glob("**/run.json"):
        kept_environment.forget(record.parent)
    shutil.rmtree(scratch, ignore_errors=True)


def kill_processes_in(scratch: Path) -> None:
    """Kill the examiner, the runs that it has started, and their children. The runs are detached, and outlive it."""
    found = [process for process in psutil.process_iter() if _works_in(process, scratch)]
    for process in found.copy():
        with suppress(psutil.Error):
            found += process.children(recursive=True)
    # All are stopped first, since a watchdog acts on its launcher's death.
    for end in (psutil.Process.suspend, psutil.Process.kill):
        for process in found:
            with suppress(psutil.Error):
                end(process)


def _works_in(process: psutil.Process, scratch: Path) -> bool:
    with suppress(psutil.Error):
        words = pairwise(process.cmdline())
        return any(word in tuple(Role) and Path(after).is_relative_to(scratch) for word, after in words)
    return False
