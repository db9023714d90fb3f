"""What the terminal prints of a finished evaluation."""

from typing import Any

from rich.table import Table
from rich.text import Text

from core.evaluate import wording
from core.evaluate.judge.wording import cost_in_words
from core.evaluate.predictions import Predictions
from core.evaluate.results import format_metric
from core.locale import text
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.terminal.report import out, plain, say

_SHOWN_CONFUSIONS = 5
_SHOWN_FIELDS = 30
_FIELD_SCORES = ("precision", "recall", "f1")


def print_evaluation_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        say("evaluation_aborted")
        return
    title, reason = wording.verdict_in_words(summary)
    out.print(Text.assemble((plain(title), "bold"), " ", plain(reason)))
    for sentence in (*wording.verdict_notes(summary), *wording.against_in_words(summary)):
        out.print(plain(sentence))
    if judge := summary.get("judge"):
        out.print("", Text(plain(text("judge.title", name=judge["name"])), "bold"), sep="\n")
        for sentence in (*wording.judge_in_words(summary), *cost_in_words(judge)):
            out.print(plain(sentence))
    if summary.get("baselines") and wording.standings(summary):
        out.print("", _standings_table(summary), sep="\n")
    out.print("", _score_table(summary), "", sep="\n")
    if summary.get("fields"):
        out.print(_field_table(summary["fields"]), "", sep="\n")
    for confusion in summary.get("confusions", [])[:_SHOWN_CONFUSIONS]:
        say("confusion", **confusion)
    if acceptance := wording.acceptance_in_words(summary):
        out.print(plain(acceptance))
    say("predictions", path=Predictions(job).file("csv"))


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column()
    for heading in headings:
        table.add_column(Text(plain(heading)), justify="right")
    return table


def _standings_table(summary: dict[str, Any]) -> Table:
    measure = summary["verdict"]["measure"]
    table = _table(text(f"evaluate.measures.{measure}"), text("verdict.interval"))
    for one in wording.standings(summary):
        interval = text("evaluate.range", low=format_metric(measure, one.low), high=format_metric(measure, one.high))
        table.add_row(
            Text(plain(one.title)), format_metric(measure, one.value), interval, style="bold" * one.is_subject
        )
    return table


def _score_table(summary: dict[str, Any]) -> Table:
    models = summary["models"]
    headings = [wording.model_title(summary, model) for model in models]
    table = _table(*headings, *([text("evaluate.models.difference")] if len(models) > 1 else []))
    for name, score in [*summary["measures"].items(), ("general_loss", summary["general_loss"])]:
        if not score:
            continue
        cells = [format_metric(name, score[model]["value"]) if model in score else "–" for model in models]
        if "difference" in score:
            interval = {key: format_metric(name, value, "+") for key, value in score["difference"].items()}
            cells.append(text("evaluate.interval", **interval))
        table.add_row(text(f"evaluate.measures.{name}"), *cells)
    return table


def _field_table(fields: dict[str, dict[str, Any]]) -> Table:
    table = _table(*(text(f"verdict.field_scores.{name}") for name in _FIELD_SCORES))
    for field, scores in list(fields.items())[:_SHOWN_FIELDS]:
        table.add_row(Text(plain(field)), *(format_metric(name, scores[name]) for name in _FIELD_SCORES))
    return table
