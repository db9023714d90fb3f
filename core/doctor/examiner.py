"""The examiner: a child process that runs one check after another, so that a crash or a hang costs only that check.

It is kept while checks hold, since its imports take seconds. After a failure it is replaced: a CUDA error poisons
every later call in its process.
"""

import faulthandler
import json
import os
import re
import signal
import subprocess
import time
import traceback
from dataclasses import asdict, dataclass, replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Literal

from core.diagnosis import diagnose
from core.doctor.bench import Bench, Failed, Skipped
from core.doctor.redaction import is_secret
from core.doctor.start import kill_processes_in
from core.gpus import visibility
from core.launch.imports import quick_imports
from core.lazy import Lazy
from core.runs.folder import RunFolder
from core.runs.processes import Role, command_for, own_arguments

_POLL_SECONDS = 0.2
_TRACE_FRAMES = 6
_FRAME = re.compile(r'File "(.+)", line (\d+),? in (\S+)')


@dataclass(frozen=True)
class Result:
    verdict: Literal["ok", "failed", "skipped"]
    detail: str
    trace: str = ""  # the innermost frames of an error, a crash or a hang


class Examiner:
    """The parent's end. The process is started by the first check that needs it."""

    def __init__(self, bench: Bench, log: Path) -> None:
        self._bench = bench
        self._log = log
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def run(self, check: Lazy, seconds: float) -> Result:
        process, connection = self._child = self._child or self._start()
        logged_before = self._log.stat().st_size
        result = _exchange(process, connection, check, seconds)
        if result.verdict != "failed":
            return result
        self.close()
        return replace(result, trace=_innermost_frames(self._log.read_bytes()[logged_before:].decode(errors="replace")))

    def close(self) -> None:
        if self._child:
            process, connection = self._child
            kill_processes_in(self._bench.folder)
            process.kill()
            process.poll()  # No wait: a process that is stuck in a driver may never end.
            connection.close()
            self._child = None

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        bench = self._bench
        bench.folder.mkdir(parents=True, exist_ok=True)
        ours, theirs = Pipe()
        arguments = (theirs.fileno(), int(bench.use_cpu), *bench.gpus)
        command = command_for(".doctor.examiner", Role.WORKER, RunFolder(bench.folder), *arguments)
        with theirs, self._log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(  # type: ignore[call-overload]
                command, cwd=bench.folder, env=_environment(bench), pass_fds=[theirs.fileno()], **streams
            )
        return process, ours


def _environment(bench: Bench) -> dict[str, str]:
    """Our environment, without secrets or the network. Its caches are new, so that compilation really happens."""
    variables = {name: value for name, value in os.environ.items() if not is_secret(name)}
    for name in ("TUNEBOARD_CACHE", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
        variables[name] = str(bench.folder / "caches" / name.lower())
    first_gpu = visibility(bench.gpus[:1]) if bench.gpus else {}  # TRL refuses a process several.
    return variables | first_gpu | {"HF_HUB_OFFLINE": "1"}


def _exchange(process: subprocess.Popen[bytes], connection: Connection, check: Lazy, seconds: float) -> Result:
    deadline = time.monotonic() + seconds
    try:
        connection.send_bytes(check.name.encode())
        while not connection.poll(_POLL_SECONDS):
            if process.poll() is not None:  # Its own children may hold the connection open.
                raise EOFError
            if time.monotonic() > deadline:
                process.send_signal(signal.SIGUSR2)  # It logs where each thread stands.
                time.sleep(_POLL_SECONDS)
                return Result("failed", f"It hung: no result after {seconds:g} s.")
        return Result(**json.loads(connection.recv_bytes()))
    except (EOFError, ConnectionError):
        status = process.wait()
        ending = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
        return Result("failed", f"Its process {ending}.")


def _innermost_frames(output: str) -> str:
    """The innermost frames of the output's last traceback, or of faulthandler's dump, which lists them in reverse."""
    _, is_dump, dump = output.rpartition("Current thread")
    frames = _FRAME.findall(dump.partition("\n\n")[0])[::-1] if is_dump else _FRAME.findall(output)
    return "\n".join(f"{file}:{line} in {function}" for file, line, function in frames[-_TRACE_FRAMES:])


def examine(check: Lazy, bench: Bench) -> Result:
    try:
        with quick_imports():
            function = check.load()
        return Result("ok", function(bench))
    except Skipped as reason:
        return Result("skipped", str(reason))
    except Failed as fault:
        return Result("failed", str(fault))
    except Exception as error:
        traceback.print_exception(error)
        problem = diagnose(error).problems[0]
        return Result("failed", problem.values["error"] if problem.code == "unexpected" else str(problem))


def main() -> None:
    folder, (descriptor, use_cpu, *gpus) = own_arguments()
    bench = Bench(folder.path, tuple(gpus), bool(int(use_cpu)))
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR2)
    connection = Connection(int(descriptor))
    while True:
        check = Lazy(connection.recv_bytes().decode())
        print(f"==== {check.name.rpartition(':')[2]}", flush=True)
        connection.send_bytes(json.dumps(asdict(examine(check, bench))).encode())


if __name__ == "__main__":
    main()
