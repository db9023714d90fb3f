"""Start the launcher of a run, and the launcher's worker."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any

from core.runs.folder import Record, RunFolder, State, now
from core.shipped import CHECKOUT

STOP_SIGNALS = (signal.SIGABRT, signal.SIGINT, signal.SIGTERM)
_RESERVE_BYTES = 256 * 1024


def launch(run: RunFolder, record: Record, environment: Mapping[str, str] | None = None) -> None:
    """Under `run.locked`: start the launcher, detached, and record the run as running.

    The life lock is taken here and inherited, so there is no moment at which a starting run looks dead.
    """
    run.outcome.unlink(missing_ok=True)
    run.reserve.write_bytes(os.urandom(_RESERVE_BYTES))
    variables = child_environment() | {
        "LLAMABOARD_ENABLED": "1",
        "LLAMABOARD_WORKDIR": str(run.path),
        **(environment or {}),
    }
    life = run.take_life_lock()
    try:
        with run.output.open("ab") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            launcher = spawn("core.launch.launcher", run, life, env=variables, start_new_session=True, **streams)
        threading.Thread(target=launcher.wait, daemon=True).start()  # or it would linger as a zombie
        started = {"state": State.RUNNING, "phase": "starting", "progress": None, "error": None, "exit_code": None}
        where = {"pid": launcher.pid, "host": socket.gethostname(), "started_at": now(), "ended_at": None}
        try:
            run.write(record | started | where)
        except OSError:
            launcher.kill()
            raise
    finally:
        os.close(life)


def child_environment() -> dict[str, str]:
    variables = os.environ | {
        "PYTHONSAFEPATH": "1",
        "PYTHONUNBUFFERED": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, [CHECKOUT, os.environ.get("PYTHONPATH")]))),
    }
    # A child works in a folder of its own, where the user's relative paths would mean something else.
    for name in (
        "HF_HOME",
        "HF_HUB_CACHE",
        "HF_TOKEN_PATH",
        "HF_DATASETS_CACHE",
        "TUNEBOARD_CACHE",
        "LLAMA_CPP_CONVERTER",
    ):
        if variables.get(name):
            variables[name] = os.path.abspath(os.path.expanduser(variables[name]))  # noqa: PTH100, PTH111
    return variables


def spawn(module: str, run: RunFolder, life: int, **popen: Any) -> subprocess.Popen[bytes]:
    """The child is born with the stop signals blocked, so an abort waits for its handlers instead of dumping core."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        command = [sys.executable, "-m", module, str(run.path), str(life)]
        return subprocess.Popen(command, cwd=run.path, pass_fds=[life], **popen)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
