"""A run's processes on this machine. Each has the run's folder in its command line."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from core.runs.folder import RunFolder

WORKER, AGENT = "core.launch.worker", "core.launch.agent"


def is_of(process: psutil.Process, run: RunFolder, *modules: str) -> bool:
    with suppress(psutil.Error):
        words = process.cmdline()
        return any(word in modules and Path(after) == run.path for word, after in pairwise(words))
    return False


def has_workers(run: RunFolder) -> bool:
    return any(is_of(process, run, WORKER) for process in psutil.process_iter())


def end_processes(run: RunFolder, group: int) -> None:
    """All but this one: the launcher's `group`, and the groups that accelerate's workers lead."""

    def others() -> Iterator[psutil.Process]:
        groups, everyone = {group}, [process for process in psutil.process_iter() if process.pid != os.getpid()]
        groups |= {process.pid for process in everyone if is_of(process, run, WORKER)}
        for process in everyone:
            with suppress(psutil.Error, ProcessLookupError, PermissionError):
                is_ours = os.getpgid(process.pid) in groups or is_of(process, run, WORKER, AGENT)
                if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                    yield process

    while left := list(others()):
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.02)
