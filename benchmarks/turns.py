"""Times training programs side by side, a process an arm, by the lines that each appends to its `trainer_log.jsonl`.

On a CPU the arms take turns, a step each, so that a shared machine's slow minutes fall on all alike.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

import psutil

from core.runs import log

POLL_SECONDS = 0.02
TUNEBOARD = (sys.executable, "-c", "import sys, tuneboard; sys.exit(tuneboard.main())")  # It need not be installed.


@dataclass(frozen=True)
class Arm:
    command: list[str]
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Measurement:
    """What an arm logged. Times are in seconds of its own clock, which starts with it and stands while it is paused."""

    ends: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    whole_seconds: float = 0.0
    peak_gib: float = 0.0

    def seconds_after(self, steps: int) -> float:
        """The time from the end of step number `steps` to the end of the last."""
        return self.ends[-1] - self.ends[steps - 1]


def measure(arms: Mapping[str, Arm], folder: Path, takes_turns: bool) -> dict[str, Measurement]:
    """Run every arm to its end. The arm NAME logs a `loss` for each step to `folder/NAME/trainer_log.jsonl`."""
    results = {name: Measurement() for name in arms}
    running = [_run_arm(arm, folder / name, results[name], takes_turns) for name, arm in arms.items()]
    list(zip_longest(*running))  # Each round gives every arm one step, or without turns, its whole run.
    return results


def describe(arm: Measurement, ours: Measurement, tokens: int, untimed_steps: int = 1) -> str:
    """An arm's speed, memory and losses beside Tuneboard's. `tokens` are those of the steps that are timed."""
    seconds = arm.seconds_after(untimed_steps)
    our_seconds = ours.seconds_after(untimed_steps)
    apart = max(abs(loss - our) for loss, our in zip(arm.losses, ours.losses, strict=True))
    return (
        f"{tokens / seconds:,.0f} tokens/s, Tuneboard {seconds / our_seconds:.2f}x; peak RAM {arm.peak_gib:.2f} GiB; "
        f"whole process {arm.whole_seconds:.0f} s; losses within {apart:.1e} of Tuneboard's"
    )


def _run_arm(arm: Arm, output: Path, result: Measurement, takes_turns: bool) -> Iterator[None]:
    """Run an arm, and time each step by its line in `trainer_log.jsonl`. Yields while paused, when its clock stands."""
    began = time.monotonic()
    cursor = log.Cursor()
    ended = False
    with output.with_suffix(".txt").open("w+") as printed:
        process = psutil.Popen(arm.command, env={**os.environ, **arm.environment}, stdout=printed, stderr=printed)
        while not ended:
            time.sleep(POLL_SECONDS)
            ended = process.poll() is not None
            tail = log.read_new(output / "trainer_log.jsonl", cursor)
            cursor = tail.cursor
            result.whole_seconds = time.monotonic() - began
            losses = [event["loss"] for event in tail.events if "loss" in event]
            result.events += tail.events
            result.losses += losses
            result.ends += [result.whole_seconds] * len(losses)
            if losses and not ended:
                processes = [process, *process.children(recursive=True)]
                result.peak_gib = max(result.peak_gib, max(map(_peak_bytes, processes)) / 2**30)
                if takes_turns:
                    with _paused(processes):
                        yield
                    began = time.monotonic() - result.whole_seconds
        if process.returncode:
            printed.seek(0)
            raise SystemExit(printed.read())


@contextmanager
def _paused(processes: list[psutil.Process]) -> Iterator[None]:
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def _peak_bytes(process: psutil.Process) -> int:
    try:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    except OSError:  # It has just ended, as a compiler's processes do.
        return 0
    return max((1024 * int(line.split()[1]) for line in lines if line.startswith(("VmHWM", "VmRSS"))), default=0)
