"""The launcher: holds a run's life lock, supervises its worker, relays aborts, and records how the run ended.

Started as `python -m core.launch.launcher RUN_FOLDER LOCK_DESCRIPTOR`, with the stop signals blocked.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil

from core.diagnosis import diagnose, diagnose_death
from core.files import cache_home
from core.launch.outcome import Outcome
from core.problems import Failure, Problem
from core.runs.checkpoints import remove_unsealed
from core.runs.folder import RunFolder, State, now
from core.runs.spawn import STOP_SIGNALS, spawn

_NEARLY_FULL = 2**20
_VISIBLE = ("CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES", "ZE_AFFINITY_MASK")
# By default glibc hands each large tensor's pages back to the system, and a CPU step then spends a third of its time
# faulting them in again. Its caches of small blocks pin holes between the large ones, and add a tenth to the peak.
KEEP_PAGES = {
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
}


def supervise(run: RunFolder, life: int) -> Outcome:
    # The worker notices our death when this pipe, to which nothing is ever written, closes.
    worker = spawn("core.launch.worker", run, life, stdin=subprocess.PIPE, env=_worker_environment(run))
    awaited = {*STOP_SIGNALS, signal.SIGCHLD}
    received: list[int] = []
    killed = False
    while worker.poll() is None:
        number = signal.sigwait(awaited)
        if number == signal.SIGCHLD:
            continue
        # Clusters repeat SIGTERM while they wait for the save, so only a second abort kills.
        killed = killed or (bool(received) and number != signal.SIGTERM)
        received.append(number)
        worker.send_signal(signal.SIGKILL if killed else number)
        with suppress(OSError):
            run.update(state=State.STOPPING)
    _end_stragglers()
    if outcome := Outcome.load(run):
        return outcome
    if killed:
        return Outcome.stopped(signal.SIGTERM in received)
    if shutil.disk_usage(run.path).free < _NEARLY_FULL:
        return Outcome.failed(Failure(Problem("disk_full")))
    return Outcome.failed(diagnose_death(worker.returncode))


def conclude(run: RunFolder, life: int, outcome: Outcome) -> None:
    """The final state and the lock's release happen as one, so whoever sees the first can resume at once."""
    run.reserve.unlink(missing_ok=True)
    with run.locked():
        record = run.stored()
        with suppress(OSError):
            remove_unsealed(run)
        shutil.rmtree(run.unfinished, ignore_errors=True)
        if record["kind"] == "export":
            shutil.rmtree(record["staging"], ignore_errors=True)
        run.outcome.unlink(missing_ok=True)
        if outcome.state == State.FINISHED:
            run.complete.touch()
        run.write(record | asdict(outcome) | {"ended_at": now(), "phase": None, "progress": None})
        os.close(life)


def _end_stragglers() -> None:
    """A data loader's processes outlive their worker by some seconds, and hold the life lock that they inherited."""

    def others() -> Iterator[psutil.Process]:
        for process in psutil.process_iter():
            with suppress(psutil.Error, ProcessLookupError, PermissionError):
                if os.getpgid(process.pid) == os.getpid() != process.pid and process.status() != psutil.STATUS_ZOMBIE:
                    yield process

    while stragglers := list(others()):
        for process in stragglers:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.02)


def _worker_environment(run: RunFolder) -> dict[str, str]:
    """One process uses one device, unless its model is spread; TRL refuses to start when it sees several."""
    first = {name: os.environ.get(name, "0").split(",")[0] for name in _VISIBLE if not run.stored().get("spread")}
    quiet = dict.fromkeys(("HF_HUB_DISABLE_PROGRESS_BARS", "HF_DATASETS_DISABLE_PROGRESS_BARS", "TQDM_DISABLE"), "1")
    compiled = {
        "TORCHINDUCTOR_CACHE_DIR": str(cache_home() / "compiled")
    }  # torch's own place does not outlive a reboot.
    return KEEP_PAGES | compiled | dict(os.environ) | first | quiet


def main() -> int:
    run, life = RunFolder(Path(sys.argv[1])), int(sys.argv[2])
    signal.signal(signal.SIGCHLD, lambda *_: None)  # An ignored signal would never reach sigwait on macOS.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    try:
        outcome = supervise(run, life)
    except OSError as error:
        outcome = Outcome.failed(diagnose(error))
    conclude(run, life, outcome)
    return outcome.exit_code


if __name__ == "__main__":
    sys.exit(main())
