"""The launcher: a detached process that holds a job's locks, runs its workers, and records how the job ended.

`scheduler/spawn.py` starts it with the stop signals blocked, and with the file descriptors of the life lock and the
device locks as arguments. Next: `Supervision` starts the workers. At the end, the launcher moves the queue on.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from core.diagnosis import diagnose
from core.launch.outcome import FAST_PATH_RESTART, Outcome, first_rank_of
from core.launch.supervision import AWAITED_SIGNALS, Supervision
from core.lazy import Lazy
from core.problems import ExitCode
from core.runs.checkpoints import remove_unsealed
from core.runs.folder import RunFolder
from core.runs.processes import Role, command_for, own_arguments
from core.runs.record import State, now
from core.runs.workspace import Workspace
from core.scheduler import kept_environment
from core.scheduler.auto_resume import count_auto_resume, may_auto_resume
from core.scheduler.spawn import STOP_SIGNALS, as_running, prepare_folder

_MAIN_MACHINE_TIMEOUT_SECONDS = 120
_advance = Lazy(".scheduler.queue:advance")  # The workers need not wait for its import.


def supervise(folder: RunFolder, locks: Sequence[int]) -> int:
    """Run the job to its end, and return its exit code."""
    for number in (signal.SIGCHLD, signal.SIGALRM):
        signal.signal(number, lambda *_: None)  # An ignored signal would never reach sigwait on macOS.
    signal.pthread_sigmask(signal.SIG_BLOCK, AWAITED_SIGNALS)
    command = command_for(".launch.watchdog", Role.WATCHDOG, folder, os.getpid())
    watchdog = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    try:
        outcome = _run_with_retries(folder, locks)
    except OSError as error:
        outcome = Outcome.failed(diagnose(error))
    record = folder.read_record()
    finalize(folder, locks, outcome)
    if record.wants:
        _advance(Workspace.of(record))
    watchdog.communicate(b".")  # Any byte tells it that we end normally.
    return outcome.exit_code


def _run_with_retries(folder: RunFolder, locks: Sequence[int]) -> Outcome:
    """Run the workers; and again after a crash, as often as `auto_resume` allows, or to leave the fast path."""
    with folder.locked():  # Whoever started us holds this until the record is written.
        is_secondary_node = folder.read_record().is_secondary_node
    while True:
        supervision = Supervision(folder, locks)
        _advance.load()  # now, since the code may be upgraded while the job runs
        outcome = supervision.wait()
        if is_secondary_node:
            return _outcome_of_main_machine(folder, outcome)
        if not outcome.error:
            return outcome
        record = folder.read_record()
        leaves_fast_path = outcome.error["code"] == FAST_PATH_RESTART and record.machines == 1
        if not (leaves_fast_path or (outcome.is_crash and may_auto_resume(record))):
            return outcome
        _clean_up(folder)
        with folder.locked():
            if supervision.stop_signals or signal.sigpending() & set(STOP_SIGNALS):
                return outcome
            record = folder.read_record()
            if not leaves_fast_path:
                record = count_auto_resume(record, outcome.error)
            if not may_auto_resume(record):
                kept_environment.forget(folder.path)
            remove_unsealed(folder)
            prepare_folder(folder)
            folder.write(as_running(record, os.getpid()))


def _outcome_of_main_machine(folder: RunFolder, own: Outcome) -> Outcome:
    """On a secondary node: wait for machine 0 to record how the run ended, and end the same way."""
    run = folder.trained_run()
    deadline = time.monotonic() + _MAIN_MACHINE_TIMEOUT_SECONDS
    with suppress(OSError):
        if own.state != State.FINISHED and not Outcome.by_rank(run):  # Machine 0 may not know that we have ended.
            own.save(run, first_rank_of(folder))
    record = run.current_record()
    while record.state in (State.RUNNING, State.STOPPING) and time.monotonic() < deadline:
        time.sleep(0.1)
        record = run.current_record()
    return own if record.is_live else Outcome(record.state, record.exit_code or ExitCode.OK, record.error)


def _clean_up(folder: RunFolder) -> None:
    if clean_up := folder.read_record().job_kind.clean_up:
        clean_up(folder)


def finalize(run: RunFolder, locks: Sequence[int], outcome: Outcome) -> None:
    """Remove temporary files, record the outcome, and release the locks.

    The last two happen under the record lock, so whoever sees the final state can resume at once.
    """
    run.reserve.unlink(missing_ok=True)
    kept_environment.forget(run.path)
    _clean_up(run)
    with run.locked():
        record = run.read_record().updated(
            **asdict(outcome), ended_at=now(), phase=None, progress=None, stalled_since=None
        )
        with suppress(OSError):
            remove_unsealed(run)
        for temporary in (run.unfinished, run.outcomes):
            shutil.rmtree(temporary, ignore_errors=True)
        if outcome.state == State.FINISHED:
            run.complete.touch()
        if record.slurm_job and outcome.exit_code == ExitCode.TERMINATED:  # Slurm may start it again.
            record = record.updated(state=State.QUEUED, phase="waiting")
        run.write(record)
        Workspace.of(record).audience.extend_to_files(run.path)
        for lock in locks:
            os.close(lock)


if __name__ == "__main__":
    own_folder, descriptors = own_arguments()
    sys.exit(supervise(own_folder, [*map(int, descriptors)]))
