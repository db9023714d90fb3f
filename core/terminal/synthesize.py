"""What the terminal prints when a synthesis starts, and when it has ended."""

import shlex

from rich.table import Table
from rich.text import Text

from core.locale import text
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.synthesize.summary import estimate_in_words, in_words
from core.terminal.report import out, plain

_SHOWN = ("prompt", "rewordings", "response", "rejected", "source")


def print_start(record: RunRecord) -> None:
    if estimate := (record.data or {}).get("estimate"):
        out.print(plain(estimate_in_words(estimate)))


def print_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        for sentence in (*in_words(record.data or {}), text("synthesize.aborted", path=shlex.quote(str(job.path)))):
            out.print(plain(sentence))
        return
    if summary.get("dry_run") or summary["preview"]:
        out.print(plain(text("synthesize.instruction", **summary["estimate"])))
    if summary.get("dry_run"):
        return
    table = Table.grid(padding=(0, 2))
    for sample in summary["samples"] if summary["preview"] else ():
        table.add_row()
        for key in filter(sample.get, _SHOWN):
            table.add_row(Text(key, "dim"), plain(sample[key]))
    if summary["preview"]:
        out.print(table, "")
    for sentence in in_words(summary):
        out.print(plain(sentence))
    if summary["dropped"]:
        out.print(plain(text("synthesize.see_dropped", **summary)))
    out.print(plain(text("synthesize.after_preview" if summary["preview"] else "synthesize.written", **summary)))
