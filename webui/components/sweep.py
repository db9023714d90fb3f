"""A sweep's page on the Runs tab: its heading, and its leaderboard."""

from core.sweeps.auto import leaderboard
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import SweepStatus
from webui.components.evaluation import bars
from webui.markup import render


def sweep_row(status: SweepStatus) -> str:
    """A sweep's row in the list of runs."""
    score = status.score_of(status.best) if status.best else None
    return render("sweep.row", status, leaderboard.format_score(status.record.measure, score))


def sweep_slots(status: SweepStatus, drawn: list[str]) -> tuple[str, str]:
    """The heading and the tables. `drawn` are the ids of the runs in the chart, whose colours the leaderboard shows."""
    if not isinstance(status, AutoStatus):
        return render("sweep.heading", status), render("sweep.leaderboard", status, drawn)
    summary = status.test_summary
    test = render("auto.test", summary, bars(summary)) if summary else ""
    return render("auto.heading", status, leaderboard), test + render("auto.board", status, leaderboard, drawn)
