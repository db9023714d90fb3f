"""What the terminal prints when a prediction has ended."""

import shlex

from rich.table import Table

from core.locale import text
from core.predict.summary import acceptance_in_words, columns_in_words, skipped_in_words
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.terminal.report import out, plain

_SHOWN_LABELS = 12


def print_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        done = (record.data or {}).get("done", 0)
        out.print(plain(text("predict.aborted", done=done, path=shlex.quote(str(job.path)))))
        return
    out.print(plain(text("predict.written", **summary)))
    out.print(plain(columns_in_words(summary)))
    for sentence in (*skipped_in_words(summary), *filter(None, [acceptance_in_words(summary)])):
        out.print(plain(sentence))
    labels = [*summary["labels"].items()]
    table = Table("", "", "", box=None, pad_edge=False, show_header=False)
    table.columns[1].justify = table.columns[2].justify = "right"
    for label, count in labels[:_SHOWN_LABELS]:
        table.add_row(plain(label), f"{count:,}", f"{count / summary['answered']:.0%}")
    if labels:
        out.print(table)
    if len(labels) > _SHOWN_LABELS:
        out.print(text("predict.more_labels", count=len(labels) - _SHOWN_LABELS))
