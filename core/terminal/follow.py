"""Follow a run from a terminal until it ends, passing on Ctrl-C and other stop signals."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.progress import BarColumn, Progress, TextColumn

from core.guidance.advice import Advice, advice_for
from core.locale import text
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State, StoredProblem
from core.runs.workspace import Workspace
from core.scheduler.control import abort
from core.scheduler.queue import advance
from core.scheduler.spawn import STOP_SIGNALS
from core.scheduler.status import Status
from core.terminal.report import err, plain, print_advice, print_warning

_LINE_EVERY_SECONDS = 10


class StopSignals:
    """Collects stop signals in a list. Entered before the run starts, so that no signal leaves it running unwatched."""

    def __enter__(self) -> list[int]:
        received: list[int] = []
        self._previous_handlers = {n: signal.signal(n, lambda number, _: received.append(number)) for n in STOP_SIGNALS}
        return received

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)


class _Adviser:
    """Prints a live run's advice, once for each trend."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self._printed: list[Advice] = []
        self._looked_at = time.monotonic()

    def print_news(self) -> None:
        if time.monotonic() - self._looked_at < _LINE_EVERY_SECONDS:
            return
        self._looked_at = time.monotonic()
        advice = advice_for(self._run)
        if advice and all(advice.trend is not earlier.trend for earlier in self._printed):
            print_advice(self._run, advice)
            self._printed.append(advice)


def follow(run: RunFolder, signals: list[int], echo: bool = False, quiet: bool = False) -> RunRecord:
    """Show a job's progress until it ends, and return its last record.

    Without a terminal, it prints a line now and then. `echo` passes on the job's output; `quiet` prints no progress.
    """
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(None),
        TextColumn("{task.fields[detail]}", markup=False),
    )
    known_warnings: list[StoredProblem] = []
    printed_phase = None
    printed_at = 0.0
    echoed_bytes = 0
    adviser = _Adviser(run)
    with Progress(*columns, console=err, transient=True, auto_refresh=False, disable=not err.is_terminal) as bar:
        task = bar.add_task("", detail="", total=1.0)
        while True:
            while signals:
                _relay(run, signals.pop(0))
            status = _current_status(run)
            for warning in status.warnings:
                if warning not in known_warnings and not quiet:
                    print_warning(warning)
            known_warnings = status.warnings
            if echo:
                echoed_bytes += _echo(run, echoed_bytes)
            if not status.live:
                return status.record
            if not quiet:
                adviser.print_news()
            detail = _detail(status)
            bar.update(task, description=status.activity, completed=status.share_done or 0, detail=detail, refresh=True)
            is_due = status.record.phase != printed_phase or time.monotonic() - printed_at > _LINE_EVERY_SECONDS
            if is_due and not err.is_terminal and not quiet:
                err.print(f"{status.activity}  {detail}".rstrip())
                printed_phase = status.record.phase
                printed_at = time.monotonic()
            time.sleep(0.2)


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar for work in this process."""
    with Progress(console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def _current_status(run: RunFolder) -> Status:
    """The run's status. If it waits or may auto-resume, move the queue first, in case a launcher has died."""
    record = run.current_record()
    if record.state in (State.QUEUED, State.INTERRUPTED) and record.wants:
        time.sleep(0.8)
        advance(Workspace.of(record))
    return Status.of(run)


def _echo(run: RunFolder, offset: int) -> int:
    """Print the run's output from this offset on, and return the number of bytes."""
    with suppress(FileNotFoundError), run.output.open("rb") as file:
        file.seek(offset)
        new = file.read()
        err.print(plain(new.decode(errors="replace")), end="")
        return len(new)
    return 0


def _relay(run: RunFolder, number: int) -> None:
    with suppress(UserError):  # It has just ended by itself.
        if number == signal.SIGTERM:
            abort(run, signal.SIGTERM)
        else:
            err.print(text("cli.killing" if abort(run) else "cli.stopping_here"))


def _detail(status: Status) -> str:
    """The step, the latest metrics and the time left, on one line."""
    keys = ["reward" if "reward" in status.latest else "loss"]
    if err.width >= 100:
        keys.append("throughput")
    metrics = [text(f"cli.{key}", **status.latest) for key in keys if key in status.latest]
    return " · ".join(filter(None, [status.position, *metrics, status.time_left]))
