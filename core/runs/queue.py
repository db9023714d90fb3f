"""The queue: the `queued` run folders of a workspace, and a lock for each device. Whoever calls `advance` moves it."""

import fcntl
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.options import Options
from core.diagnosis import diagnose
from core.model.suggestions import Machine
from core.problems import Problem, UserError
from core.runs import slurm
from core.runs.folder import Record, RunFolder, State, now
from core.runs.spawn import environment_of, launch, own_variables
from core.runs.workspace import Workspace, slug

CPU = "cpu"
Queued = tuple[RunFolder, Record]


def devices_wanted(options: Options, processes: int) -> dict[str, Any]:
    """How many devices, and among which. `processes` are this machine's."""
    visible = () if options.use_cpu else Machine.this().devices
    named = options.effective("gpu_ids")
    if not visible and not named:
        return {"count": 1, "among": [CPU]}
    if not {*(named or ())} <= {*visible} or processes > len(visible):
        field = "gpu_ids" if named else "num_processes"
        raise UserError(
            Problem(
                "too_few_gpus", field, wanted=", ".join(named or [str(processes)]), ids=", ".join(visible) or "none"
            )
        )
    among = named or [*visible]
    return {"count": len(among) if options.device_map else processes, "among": among}


def enqueue(run: RunFolder, record: Record, first: bool = False) -> None:
    """Under `run.locked`. One that wants no devices starts at once, and one for Slurm waits in that queue."""
    record = record | {"state": State.QUEUED, "phase": "waiting", "progress": None, "error": None, "exit_code": None}
    record |= {"host": socket.gethostname(), "place": -time.time() if first else time.time(), "ended_at": None}
    if not first:  # That one is put back by whoever happens to move the queue.
        record["environment"] = own_variables() | record["environment"]
    if record.get("slurm_flags") is not None:
        flags = {"job-name": slug(record["name"]), "output": str(run.output).replace("%", "%%"), "chdir": str(run.path)}
        command = [sys.executable, "-m", "core.launch.allocation", str(run.path)]
        run.write(
            record | {"slurm_job": slurm.submit(command, flags | record["slurm_flags"], environment_of(run, record))}
        )
    elif record.get("wants"):
        run.write(record)
    else:
        launch(run, record)


def waiting(workspace: Workspace) -> list[Queued]:
    """On this machine, in order."""
    queued = [pair for pair in _own(workspace) if pair[1]["state"] == State.QUEUED]
    return sorted(queued, key=lambda pair: pair[1]["place"])


def place_of(record: Record) -> int | None:
    """Counted from 1."""
    order = [other["id"] for _, other in waiting(Workspace(Path(record["workspace"])))] if record.get("wants") else []
    return order.index(record["id"]) + 1 if record["id"] in order else None


def advance(workspace: Workspace) -> None:
    """Start what can start. A job that must wait keeps its devices from those behind it, so that it is not starved."""
    with workspace.locked(), suppress(OSError):
        for run, record in _own(workspace):
            if record["state"] == State.INTERRUPTED and not record.get("was_stopping") and may_resume_itself(record):
                _resume(run)
        spoken_for: set[str] = set()
        for run, record in waiting(workspace):
            among = [device for device in record["wants"]["among"] if device not in spoken_for]
            if not _start(workspace, run, among, record["wants"]["count"]):
                spoken_for.update(among)


def move(workspace: Workspace, run: RunFolder, by: int) -> None:
    """Towards the front, if `by` is negative."""
    with workspace.locked():
        queued = waiting(workspace)
        order = [folder for folder, _ in queued]
        if run not in order:
            raise UserError(Problem("not_queued", run=run.stored()["name"]))
        place = order.index(run)
        order.insert(max(place + by, 0), order.pop(place))
        for folder, (_, record) in zip(order, queued, strict=True):
            folder.update(place=record["place"])
    advance(workspace)


def _own(workspace: Workspace) -> Iterator[Queued]:
    for owner in (*workspace.folders(), RunFolder(workspace.path)):
        for run in (owner, *owner.jobs()):
            with suppress(UserError, OSError):
                record = run.record()
                if record.get("wants") and record["host"] == socket.gethostname():
                    yield run, record


def _resume(run: RunFolder) -> None:
    with run.locked():
        if (record := run.settle())["state"] == State.INTERRUPTED:
            enqueue(run, resumed_by_itself(record, record["error"]["cause"]), first=True)


def may_resume_itself(record: Record) -> bool:
    """One machine of several would wait for the others, and hold its devices."""
    return record.get("auto_resumes", 0) < record.get("auto_resume", 0) and record.get("machines", 1) == 1


def resumed_by_itself(record: Record, cause: str) -> Record:
    count = record.get("auto_resumes", 0) + 1
    warning = Problem("auto_resumed", count=count, limit=record["auto_resume"], cause=cause).as_json()
    return record | {"auto_resumes": count, "warnings": [*record["warnings"], warning]}


def _start(workspace: Workspace, run: RunFolder, among: list[str], count: int) -> bool:
    locks: dict[str, int] = {}
    try:
        for device in among:
            if len(locks) < count and (lock := _take(workspace, device)) is not None:
                locks[device] = lock
        if len(locks) < count:
            return False
        with run.locked():
            if (record := run.stored())["state"] == State.QUEUED:
                _launch(run, record | {"devices": [*locks]}, [*locks.values()])
        return True
    finally:
        for lock in locks.values():
            os.close(lock)


def _launch(run: RunFolder, record: Record, locks: list[int]) -> None:
    try:
        for lock in locks:
            os.ftruncate(lock, 0)
            os.pwrite(lock, os.fsencode(run.path), 0)
        launch(run, record, locks)
    except OSError as error:  # The others go on.
        failure = diagnose(error)
        ending = {"error": failure.problems[0].as_json(), "exit_code": failure.exit_code, "ended_at": now()}
        run.write(record | ending | {"state": State.FAILED, "phase": None})


def _take(workspace: Workspace, device: str) -> int | None:
    """The lock's file names its last holder, whose workers may outlive the processes that held the lock."""
    folder = workspace.path / "devices"
    folder.mkdir(exist_ok=True)
    lock = os.open(folder / slug(f"{socket.gethostname()}-{device}"), os.O_RDWR | os.O_CREAT, 0o666)
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        last = RunFolder(Path(os.fsdecode(os.pread(lock, 8192, 0))))
        record = last.record() if last.path.is_absolute() and last.is_run() else {}
        if record.get("state") not in (State.RUNNING, State.STOPPING) or device not in record.get("devices", ()):
            return lock
    os.close(lock)
    return None
