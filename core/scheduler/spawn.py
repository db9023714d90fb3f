"""Start a job's launcher as a detached process, and build the environment of it and its children.

`queue.advance` calls `launch`. Next: the new process runs `core/launch/launcher.py`, and outlives whoever started it.
"""

import os
import shutil
import signal
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from core.permissions import PERMISSIONS_VARIABLE
from core.problems import Failure, Problem
from core.runs.folder import RunFolder
from core.runs.processes import Role, command_for
from core.runs.record import RunRecord, State, now
from core.scheduler import kept_environment
from core.scheduler.auto_resume import may_auto_resume
from core.shipped import CHECKOUT

STOP_SIGNALS = (signal.SIGABRT, signal.SIGINT, signal.SIGTERM)
SAVE_SIGNAL = signal.SIGUSR1
SIGNALS = (*STOP_SIGNALS, SAVE_SIGNAL)
_RESERVE_BYTES = 256 * 1024
_PATH_VARIABLES = (
    "HF_HOME", "HF_HUB_CACHE", "HF_TOKEN_PATH", "HF_DATASETS_CACHE", "TUNEBOARD_CACHE", "LLAMA_CPP_CONVERTER",
    "MODELSCOPE_CACHE",
)  # fmt: skip
_RECORDED_VARIABLES = (
    *_PATH_VARIABLES,
    "HF_HUB_OFFLINE",
    "MLFLOW_TRACKING_URI",
    "RECORD_VRAM",
    "WANDB_MODE",
    "WANDB_PROJECT",
)
# What a job takes from the process that starts it if its own environment is gone: these describe the machine.
_MACHINE_VARIABLES = (
    "PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*", "LD_LIBRARY_PATH", "PYTHON*",
    "VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_*", "*_VISIBLE_DEVICES", "*_NUM_THREADS", "GOMP_*", "SSL_CERT_*",
    "HF_HUB_DISABLE_TELEMETRY", PERMISSIONS_VARIABLE,
)  # fmt: skip


def launch(run: RunFolder, record: RunRecord, locks: Sequence[int] = ()) -> None:
    """Start the launcher, and record the job as running. Call under `run.locked`.

    The launcher inherits `locks`, which are the devices'. The life lock is taken here and inherited too, so there is no
    moment at which a starting run looks dead.
    """
    prepare_folder(run)
    variables = kept_environment.kept(run.path) if record.wants else child_environment()
    if variables is None:
        variables = machine_variables()
        record = record.with_warnings(Problem("environment_lost"))
    life_lock = run.take_life_lock()
    try:
        with run.output.open("ab") as output:
            launcher = spawn(
                ".launch.launcher",
                Role.LAUNCHER,
                run,
                [life_lock, *locks],
                env=environment_of(run, record, variables),
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        threading.Thread(target=launcher.wait, daemon=True).start()  # or it would linger as a zombie
        try:
            run.write(as_running(record, launcher.pid))
        except OSError:
            launcher.kill()
            raise
        if not may_auto_resume(record):  # Nothing is left on disk, however the job ends.
            kept_environment.forget(run.path)
    finally:
        os.close(life_lock)


def prepare_folder(run: RunFolder) -> None:
    """Forget how an earlier attempt ended, and reserve the disk space that recording a full disk takes."""
    shutil.rmtree(run.outcomes, ignore_errors=True)
    run.outcomes.mkdir()
    run.reserve.write_bytes(os.urandom(_RESERVE_BYTES))


def as_running(record: RunRecord, pid: int) -> RunRecord:
    return _new_attempt(record).updated(state=State.RUNNING, phase="starting", pid=pid, started_at=now())


def as_queued(record: RunRecord, place: float) -> RunRecord:
    return _new_attempt(record).updated(state=State.QUEUED, phase="waiting", place=place)


def as_failed(record: RunRecord, failure: Failure) -> RunRecord:
    """The record of a queued job that cannot be started."""
    error = failure.problems[0].as_json()
    return record.updated(state=State.FAILED, phase=None, error=error, exit_code=failure.exit_code, ended_at=now())


def _new_attempt(record: RunRecord) -> RunRecord:
    return record.updated(host=socket.gethostname(), progress=None, error=None, exit_code=None, ended_at=None)


def variables_to_record(variables: Mapping[str, str]) -> dict[str, str]:
    """Those of a job's variables that its record keeps. None of them is a secret."""
    return {name: value for name, value in variables.items() if _is_recorded(name, value)}


def machine_variables() -> dict[str, str]:
    """Those of this process's variables that any job may have."""
    variables = child_environment().items()
    return {name: value for name, value in variables if any(fnmatchcase(name, each) for each in _MACHINE_VARIABLES)}


def _is_recorded(name: str, value: str) -> bool:
    has_credentials = "://" in value and "@" in value  # No password may be written to a run's folder.
    return name in _RECORDED_VARIABLES and not has_credentials


def environment_of(run: RunFolder, record: RunRecord, variables: Mapping[str, str]) -> dict[str, str]:
    """The environment of a job's launcher. `variables` are those of whoever queued it."""
    as_llamaboard = {"LLAMABOARD_ENABLED": "1", "LLAMABOARD_WORKDIR": str(run.path)}  # for users' code; we read neither
    return dict(variables) | as_llamaboard | record.environment


def child_environment() -> dict[str, str]:
    """This process's environment, adjusted for a Python child that runs in another folder."""
    variables = os.environ | {
        "PYTHONSAFEPATH": "1",
        "PYTHONUNBUFFERED": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, [CHECKOUT, os.environ.get("PYTHONPATH")]))),
    }
    # By default a waiting OpenMP thread spins 300,000 times, which on a busy machine starves the awaited one.
    variables.setdefault("GOMP_SPINCOUNT", "20000")
    variables.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would read every installed package's metadata.
    # A child works in a folder of its own, where the user's relative paths would mean something else.
    for name in _PATH_VARIABLES:
        if variables.get(name):
            variables[name] = os.path.abspath(os.path.expanduser(variables[name]))  # noqa: PTH100, PTH111
    return variables


def spawn(module: str, role: Role, run: RunFolder, locks: Sequence[int], **popen: Any) -> subprocess.Popen[bytes]:
    """Run `python -m module` as one of a job's processes. It inherits the file descriptors in `locks`.

    It starts with our signals blocked, so an early abort waits for its handlers instead of dumping core.
    """
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        command = command_for(module, role, run, *locks)
        return subprocess.Popen(command, cwd=run.path, pass_fds=locks, **popen)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
