"""Keep a waiter (`launch/waiter.py`) for as long as something is to start once a running job has ended.

There is at most one for a workspace, a machine and an account.
"""

import fcntl
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.files import replace_file
from core.lazy import module_name
from core.locks import try_lock
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.processes import Role
from core.runs.record import RunRecord, State, now
from core.runs.workspace import Workspace, slug
from core.scheduler import kept_environment
from core.scheduler.auto_resume import may_auto_resume
from core.scheduler.spawn import child_environment, machine_variables, variables_to_record


def keep_waiter(workspace: Workspace, live_jobs: Iterable[RunFolder]) -> None:
    """List the running jobs for the waiter and see that there is one; or dismiss it. Call under `workspace.locked`."""
    records = []
    for job in live_jobs:
        with suppress(UserError):
            records.append(job.read_record())
    watch_list = _watch_list(workspace, os.geteuid())
    if not any(map(_needs_waiter, records)):
        watch_list.unlink(missing_ok=True)
        return
    running = [record for record in records if record.state in (State.RUNNING, State.STOPPING)]
    watch_list.parent.mkdir(exist_ok=True)
    watched = [{"path": str(record.path), "started_at": record.started_at} for record in running]
    replace_file(watch_list, json.dumps(watched).encode(), durable=False)
    with watch_list.with_suffix(".lock").open("a") as lock, suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _start_waiter(workspace, lock.fileno(), watch_list)


def has_waiter(workspace: Workspace, account: int) -> bool:
    with suppress(PermissionError), try_lock(_watch_list(workspace, account).with_suffix(".lock")) as is_free:
        return not is_free
    return False


def wake_waiter(job: RunFolder, record: RunRecord, _locks: list[int], account: int) -> None:
    """Have another account's waiter start its job, whose devices are free. It takes that job for one that died."""
    watched = [{"path": str(job.path), "started_at": now()}]
    replace_file(_watch_list(Workspace.of(record), account), json.dumps(watched).encode(), durable=False)


def _watch_list(workspace: Workspace, account: int) -> Path:
    return workspace.path / "devices" / slug(f"waiter-{socket.gethostname()}-{account}.json")


def _needs_waiter(record: RunRecord) -> bool:
    """Whether the job waits, or its death would make one due: itself again, or its sweep's next trial."""
    if record.is_in_process or kept_environment.is_another_accounts(record.path):
        return False
    if record.state == State.QUEUED:
        return True
    return record.state == State.RUNNING and (bool(record.sweep) or may_auto_resume(record))


def _start_waiter(workspace: Workspace, lock: int, watch_list: Path) -> None:
    """Start the waiter, without tokens or keys: it may outlive the job that those came with."""
    arguments = [Role.WAITER, str(workspace.path), str(lock), str(watch_list)]
    waiter = subprocess.Popen(
        [sys.executable, "-m", module_name(".launch.waiter"), *arguments],
        cwd="/",
        env=machine_variables() | variables_to_record(child_environment()),
        pass_fds=[lock],
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    threading.Thread(target=waiter.wait, daemon=True).start()  # or it would linger as a zombie
