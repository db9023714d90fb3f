"""Prove this machine without a network: the doctor, the GPU tests and the speed benchmark.

    python3 kit.pyz RESULTS_FOLDER [doctor] [tests] [speed]

Without a part, all three run. Each ends within the time limit, and writes to the folder as it goes. Nothing is
installed into this Python. It exits with 0 if no part failed.
"""
# offline_pack.py makes this the kit's `__main__.py`. It may import only the standard library.

import argparse
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from xml.etree import ElementTree

_TUNEBOARD = ("-c", "import sys, tuneboard; sys.exit(tuneboard.main())")
_GRACE_SECONDS = 20  # between Ctrl-C and the kill
_SPEED = {
    "gpu": (
        ["--size", "1b"],
        "--gpu --steps 60 --untimed 10 --batch 16 --cutoff 1024 --rank 16 --only tuneboard-compiled-graphs",
    ),
    "cpu": (["--size", "135m", "--words", "8"], "--steps 3 --batch 2 --only"),
}


class OutOfTime(Exception):
    pass


@dataclass
class Session:
    results: Path
    work: Path  # The kit is unpacked here, once.
    deadline: float = 0.0

    @property
    def project(self) -> Path:
        return self.work / "project"

    def python(self, part: str, arguments: Sequence[object], stdout: Path | None = None) -> int:
        """Run Python in the project, and return its exit code. Its output goes to ours, and to `<part>.txt`."""
        log = self.results / f"{part}.txt"
        with log.open("ab") as writing, log.open("rb") as reading, (stdout or log).open("ab") as printed:
            reading.seek(0, os.SEEK_END)
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                cwd=self.project,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=writing,
                start_new_session=True,
            )
            try:
                while process.poll() is None:
                    if time.monotonic() > self.deadline:
                        raise OutOfTime
                    time.sleep(0.2)
                    print(reading.read().decode(errors="replace"), end="", flush=True)
            finally:
                _stop(process)
                print(reading.read().decode(errors="replace"), end="", flush=True)
        return process.returncode

    def _environment(self) -> dict[str, str]:
        paths = [self.project, self.work / "site", os.environ.get("PYTHONPATH")]
        return os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, paths))),
            "PYTHONUNBUFFERED": "1",
            "HF_HUB_OFFLINE": "1",
            "TUNEBOARD_HOME": str(self.work / "workspace"),
            "TUNEBOARD_CACHE": str(self.work / "cache"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # The machine's own plugins may not fit our pytest.
        }


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Press Ctrl-C, at which Tuneboard aborts its job, and kill what does not end by that."""
    for number in (signal.SIGINT, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(_GRACE_SECONDS)


def install(session: Session, kit: Path) -> None:
    installed = session.work / ".installed"
    if installed.exists():
        return
    with zipfile.ZipFile(kit) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        own = f"{sys.version_info.major}.{sys.version_info.minor}"
        if own != manifest["python"]:
            raise SystemExit(f"The kit is for Python {manifest['python']}. Pack it again with --python {own}.")
        here = {re.sub(r"[-_.]+", "-", found.name or "").lower() for found in distributions()}
        if missing := sorted(set(manifest["expects"]) - here):
            raise SystemExit(f"This Python lacks {', '.join(missing)}. Install that, or pack again with --has.")
        archive.extractall(session.work)
    wheels = sorted((session.work / "wheels").iterdir())
    flags = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--upgrade", "--root-user-action=ignore"]
    if session.python("install", ["-m", "pip", "--isolated", "install", *flags, "--target", "../site", *wheels]):
        raise SystemExit("The wheels could not be installed. install.txt says why.")
    installed.touch()


def doctor(session: Session) -> str:
    summary = session.results / "doctor.json"
    summary.unlink(missing_ok=True)
    minutes = (session.deadline - time.monotonic()) / 60
    limit = f"check_minutes={max(minutes / 3, 0.1):.1f}"  # A check that hangs leaves time for the others.
    try:
        status = session.python("doctor", [*_TUNEBOARD, "doctor", "--json", limit], stdout=summary)
    finally:
        for log in sorted(session.work.glob("workspace/jobs/*-doctor/checks_log.txt"))[-1:]:
            shutil.copyfile(log, session.results / "doctor_log.txt")
    return "failed" if status else "passed"


def tests(session: Session) -> str:
    """Run the GPU tests. Only their files are collected: others import the dashboard, which the kit lacks."""
    files = [
        file.relative_to(session.project)
        for file in sorted(session.project.glob("tests/**/test_*.py"))
        if re.search(r"skipif\([^@]*?reason=\"[^\"]*GPU", file.read_text("utf-8"))
    ]
    report = session.work / "tests.xml"
    flags = ["-m", "gpu", "-v", "-rfEs", "--tb=short", "-p", "pytest_timeout"]
    if session.python("tests", ["-m", "pytest", *flags, f"--junitxml={report}", *files]):
        return "failed"
    has_run = any(case.find("skipped") is None for case in ElementTree.parse(report).iter("testcase"))
    return "passed" if has_run else "skipped"


def speed(session: Session) -> str:
    has_gpu = not session.python("speed", ["-c", "import sys, torch; sys.exit(not torch.cuda.is_available())"])
    model_flags, flags = _SPEED["gpu" if has_gpu else "cpu"]
    folder = session.work / "made-up"
    benchmark = ["-m", "benchmarks.speed", folder / "alpaca.json", "--model", folder / "model", *flags.split()]
    arms = ["trl-flat-allocator", "trl-single"]
    with (session.results / "speed.txt").open("a") as log:
        print("Random weights:", *model_flags, "\nBenchmark:", flags, *arms, file=log)
    try:
        status = session.python("speed", ["-m", "benchmarks.made_up", folder, *model_flags])
        status = status or session.python("speed", [*benchmark, *arms])
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return "failed" if status else "passed"


PARTS: dict[str, Callable[[Session], str]] = {"doctor": doctor, "tests": tests, "speed": speed}


def run_part(session: Session, name: str) -> str:
    """Run it, and keep its state in results.json beside those of earlier calls. One that is killed stays `running`."""
    began = time.monotonic()

    def record(state: str) -> None:
        file = session.results / "results.json"
        earlier = json.loads(file.read_bytes()) if file.exists() else {}
        entry = {"state": state, "seconds": round(time.monotonic() - began)}
        draft = file.with_suffix(".partial")
        draft.write_text(json.dumps(earlier | {name: entry}, indent=2))
        draft.replace(file)
        print(f"==== {name}: {state}", flush=True)

    (session.results / f"{name}.txt").unlink(missing_ok=True)
    record("running")
    state = "stopped"
    try:
        state = PARTS[name](session)
    except OutOfTime:
        state = "out of time"
    finally:
        record(state)
    return state


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path, metavar="RESULTS_FOLDER")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--minutes", type=float, default=9, help="the limit for each part (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache", metavar="DIR", help="where it unpacks")
    args = parser.parse_args()
    if str(args.results) in PARTS or not set(args.parts) <= set(PARTS):
        parser.error(f"Name a folder for the results, and then any of: {', '.join(PARTS)}.")
    kit = Path(sys.argv[0]).resolve()
    work = args.work.resolve() / f"tuneboard-kit-{hashlib.sha256(kit.read_bytes()).hexdigest()[:12]}"
    session = Session(args.results.resolve(), work, time.monotonic() + 60 * args.minutes)
    session.results.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The parts are in sessions of their own.
    try:
        install(session, kit)  # It counts towards the first part's time.
        states = []
        for name in args.parts or PARTS:
            states.append(run_part(session, name))
            session.deadline = time.monotonic() + 60 * args.minutes
    except (OutOfTime, KeyboardInterrupt):
        raise SystemExit("It was stopped before the end.") from None
    return int(not set(states) <= {"passed", "skipped"})


if __name__ == "__main__":
    sys.exit(main())
