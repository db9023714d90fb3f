"""Follow a sweep from a terminal, and print its leaderboard."""

import json
import shlex
import signal
import time
from argparse import Namespace
from collections.abc import Callable

from rich.text import Text

from core.config.yaml_text import dump_value
from core.locale import text
from core.problems import ExitCode
from core.runs.record import State
from core.runs.workspace import Workspace
from core.scheduler.queue import advance
from core.sweeps import control as sweeps
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import SweepFolder, SweepStatus, Trial
from core.terminal import auto
from core.terminal.follow import StopSignals
from core.terminal.report import err, folding_table, out, plain, print_error, print_warning, say


def follow_sweep(workspace: Workspace, start: Callable[[], SweepFolder], args: Namespace) -> int:
    """Call `start`, follow the sweep to its end unless `--detach` is given, and return the exit code."""
    with StopSignals() as signals:
        sweep = start()
        status = sweep.status()
        status.record.require_readable()
        if isinstance(status, AutoStatus):
            auto.print_start(status)
        else:
            err.print(plain(text("cli.sweep", **status.record.as_json())))
        for warning in (warned := status.warnings):
            print_warning(warning)
        if signals or not getattr(args, "detach", False):
            status = _follow(workspace, sweep, signals)
    for warning in status.warnings:
        if warning not in warned:
            print_warning(warning)
    if getattr(args, "json", False):
        print(json.dumps(status.as_json(), indent=2))
    elif isinstance(status, AutoStatus) and not status.is_live:
        auto.print_leaderboard(status)
    elif not status.is_live:
        _print_leaderboard(status)
    if status.state != State.FAILED:
        return ExitCode.TERMINATED if signal.SIGTERM in signals else ExitCode.OK
    for trial in status.trials:
        if trial.error:
            print_error(trial.error)
            exit_code = trial.record.exit_code if trial.record else None
            return exit_code or ExitCode.USER_FAULT
    return ExitCode.USER_FAULT


def _follow(workspace: Workspace, sweep: SweepFolder, signals: list[int]) -> SweepStatus:
    """Print a line whenever a trial changes its state, and return the sweep's last status."""
    printed = {(trial.number, trial.state) for trial in sweep.status().trials if not trial.is_live}
    is_testing = False
    while (status := sweep.status()).is_live:
        if signals and status.state != State.STOPPING:
            sweeps.stop(sweep)
            err.print(text("cli.stopping_sweep"))
        for trial in status.trials:
            if trial.state != State.QUEUED and (trial.number, trial.state) not in printed:
                printed.add((trial.number, trial.state))
                _print_trial(status, trial)
        if isinstance(status, AutoStatus) and status.test and not is_testing:
            is_testing = True
            err.print(text("auto_sweep.testing"))
        if not any(trial.state == State.RUNNING for trial in status.trials):
            advance(workspace)
        time.sleep(0.5)
    return status


def _print_trial(status: SweepStatus, trial: Trial) -> None:
    if isinstance(status, AutoStatus):
        auto.print_trial(status, trial)
        return
    line = text(
        "cli.trial",
        number=trial.number,
        count=status.total,
        params=dump_value(trial.params),
        state=text(f"states.{trial.state}"),
        score=_format_score(trial.score),
    )
    err.print(plain(line.rstrip()))


def _print_leaderboard(status: SweepStatus) -> None:
    keys = status.keys
    table = folding_table(text("runs.columns.name"), text("runs.columns.state"), status.record.measure, *keys)
    for trial in status.ranking:
        params = [dump_value(trial.params.get(key)) for key in keys]
        cells = [trial.label, trial.state, _format_score(trial.score), *params]
        table.add_row(*(Text(plain(cell)) for cell in cells))
    out.print(table, soft_wrap=False)
    out.print(text("compare.finished", done=status.finished, count=status.record.count))
    if status.state == State.ABORTED:
        say("sweep_stopped", name=shlex.quote(status.record.name))
    elif best := status.best_left:
        say("winner" if status.winner else "best_left", path=shlex.quote(str(best.run.path)))


def _format_score(score: float | None) -> str:
    return "" if score is None else f"{score:.4g}"
