"""Follow a sweep from a terminal, and print its leaderboard."""

import json
import shlex
import signal
import time
from argparse import Namespace
from collections.abc import Callable

from rich.table import Table
from rich.text import Text

from core.config.yaml_text import dump_value
from core.locale import text
from core.problems import ExitCode
from core.runs.folder import LIVE, State
from core.runs.queue import advance
from core.runs.workspace import Workspace
from core.sweeps import flow
from core.sweeps.folder import Standing, SweepFolder
from core.terminal.follow import StopSignals
from core.terminal.report import err, out, plain, print_error, print_warning, say


def attend_sweep(workspace: Workspace, start: Callable[[], SweepFolder], args: Namespace) -> int:
    with StopSignals() as signals:
        sweep = start()
        standing = sweep.standing()
        err.print(plain(text("cli.sweep", **standing.record)))
        for warning in standing.record["warnings"]:
            print_warning(warning)
        if signals or not getattr(args, "detach", False):
            standing = _follow(workspace, sweep, signals)
    if getattr(args, "json", False):
        print(json.dumps(standing.as_json(), indent=2))
    elif standing.state not in LIVE:
        _print_board(standing)
    if standing.state != State.FAILED:
        return ExitCode.TERMINATED if signal.SIGTERM in signals else ExitCode.OK
    failed = next((trial for trial in standing.trials if trial.error), None)
    if failed and failed.error:
        print_error(failed.error)
    return failed.record["exit_code"] if failed and failed.record else ExitCode.USER_FAULT


def _follow(workspace: Workspace, sweep: SweepFolder, signals: list[int]) -> Standing:
    told = {(trial.number, trial.state) for trial in sweep.standing().trials if trial.state not in LIVE}
    while (standing := sweep.standing()).state in LIVE:
        if signals and not standing.record["stopped"]:
            flow.stop(sweep)
            err.print(text("cli.stopping_sweep"))
        for trial in standing.trials:
            if trial.state != State.QUEUED and (trial.number, trial.state) not in told:
                told.add((trial.number, trial.state))
                facts = {
                    "number": trial.number,
                    "count": standing.record["count"],
                    "state": text(f"states.{trial.state}"),
                }
                err.print(
                    plain(
                        text("cli.trial", params=dump_value(trial.params), score=_shown(trial.score), **facts).rstrip()
                    )
                )
        if not any(trial.state == State.RUNNING for trial in standing.trials):
            advance(workspace)
        time.sleep(0.5)
    return standing


def _print_board(standing: Standing) -> None:
    keys = [*standing.trials[0].params] if standing.trials else []
    table = Table(
        text("runs.columns.name"),
        text("runs.columns.state"),
        standing.record["measure"],
        *keys,
        box=None,
        pad_edge=False,
    )
    for column in table.columns:
        column.overflow = "fold"
    for trial in standing.ranking:
        cells = (trial.record["name"] if trial.record else trial.run.path.name, trial.state, _shown(trial.score))
        table.add_row(*(Text(plain(cell)) for cell in (*cells, *(dump_value(trial.params[key]) for key in keys))))
    out.print(table, soft_wrap=False)
    if standing.state == State.ABORTED:
        say("sweep_stopped", name=shlex.quote(standing.record["name"]))
    elif winner := standing.winner:
        say("winner", path=shlex.quote(str(winner.run.path)))


def _shown(score: float | None) -> str:
    return "" if score is None else f"{score:.4g}"
