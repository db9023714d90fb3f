"""Print what `tuneboard auto` has set out to do, and its leaderboard."""

import shlex
from typing import Any

from rich.text import Text

from core.evaluate.results import format_metric
from core.evaluate.wording import acceptance_in_words, standings, verdict_in_words, verdict_notes
from core.locale import text
from core.runs.record import State
from core.sweeps.auto import leaderboard
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import Trial
from core.terminal.report import err, folding_table, out, plain, say


def print_start(status: AutoStatus) -> None:
    err.print(plain(text("auto_sweep.started", name=status.record.name, limit=status.setup.seconds / 60)))
    err.print(plain(leaderboard.task_in_words(status)))


def print_trial(status: AutoStatus, trial: Trial) -> None:
    line = leaderboard.line_of(status, trial)
    model = f"{line.model} ({line.settings})" if line.settings else line.model
    score = line.score if trial.state == State.FINISHED else (trial.error or {}).get("cause", "")
    words = text("auto_sweep.trial", number=trial.number, model=model, state=text(f"states.{trial.state}"), score=score)
    err.print(plain(f"[{leaderboard.time_in_words(status)}] {words}".rstrip()))


def print_leaderboard(status: AutoStatus) -> None:
    headings = [text(f"auto_sweep.columns.{name}") for name in ("model", "speed", "size", "time")]
    table = folding_table("#", headings[0], leaderboard.measure_title(status), *headings[1:])
    for line in leaderboard.lines_of(status):
        state = "" if line.trial.state == State.FINISHED else text(f"states.{line.trial.state}")
        model = "\n".join(filter(None, (line.model, line.settings, state)))
        cells = (line.trial.number, model, line.score, line.speed, line.size, line.time)
        table.add_row(*(Text(plain(cell)) for cell in cells), style="bold" if line.is_winner else None)
    out.print(table, soft_wrap=False)
    failed = [(status.facts_of(trial)["model"], trial.error) for trial in status.trials if trial.error]
    for model, reason in (*failed, *status.skipped):
        out.print(plain(f"{leaderboard.short_name(model)}: {reason['cause']}"), style="dim")
    for note in leaderboard.notes_on(status):
        out.print(plain(note))
    if summary := status.test_summary:
        _print_test(summary)
    out.print()
    out.print(leaderboard.time_in_words(status))
    if status.winner:
        key = "auto_sweep.winner" if summary else "auto_sweep.untested_winner"
        out.print(plain(text(key, name=shlex.quote(status.winner.label))))
    if status.state == State.ABORTED:
        say("sweep_stopped", name=shlex.quote(status.record.name))


def _print_test(summary: dict[str, Any]) -> None:
    out.print()
    if measure := summary["verdict"]["measure"]:
        title = text("auto_sweep.test", rows=summary["rows"], measure=text(f"evaluate.measures.{measure}"))
        table = folding_table(title, "", text("auto_sweep.interval"))
        for one in standings(summary):
            value, low, high = (format_metric(measure, end) for end in (one.value, one.low, one.high))
            table.add_row(Text(plain(one.title)), value, f"{low} – {high}", style="bold" if one.is_subject else None)
        out.print(table, soft_wrap=False)
    headline, reason = verdict_in_words(summary)
    out.print(Text.assemble((plain(headline), "bold"), " ", plain(reason)))
    for note in filter(None, (*verdict_notes(summary), acceptance_in_words(summary))):
        out.print(plain(note))
