"""What the terminal prints when a search for wrong labels has ended."""

import shlex

from core.locale import text
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.suspects.results import SuspectsFolder
from core.suspects.summary import headline, notes
from core.terminal.report import folding_table, out, plain, say

_SHOWN_ROWS = 10
_SHOWN_CHARACTERS = 100


def print_summary(job: RunFolder, record: RunRecord) -> None:
    summary = record.summary
    if not summary:
        say("job_state", state=record.state)
        return
    out.print(plain(" ".join([headline(summary), *notes(summary)])))
    headings = (text(f"suspects.columns.{name}") for name in ("row", "text", "given", "suggested", "wrong"))
    table = folding_table(*headings)
    for suspect in SuspectsFolder(job.path).results().suspects[: min(summary["likely_wrong"], _SHOWN_ROWS)]:
        words = " ".join(suspect.text.split())[:_SHOWN_CHARACTERS]
        cells = (str(suspect.row), words, ", ".join(suspect.given), ", ".join(suspect.suggested))
        table.add_row(*map(plain, cells), suspect.percent)
    if table.rows:
        out.print(table)
    out.print(plain(text("suspects.written", **summary)))
    if "dataset" in summary:
        entries = shlex.quote(",".join(summary["dataset"]))
        out.print(plain(text("suspects.applied", entries=entries, **summary)))
    elif summary["likely_wrong"] > summary["likely_wrong_held_out"]:
        out.print(plain(text("suspects.how_to_apply")))
