"""Auto's leaderboard in words, for the terminal and the page."""

from dataclasses import dataclass
from pathlib import Path

from core.config.sweep_space import LOWER_IS_BETTER
from core.config.yaml_text import dump_value
from core.locale import text
from core.runs.record import State
from core.sweeps.auto.ranking import ranked
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import Trial


@dataclass(frozen=True)
class Line:
    trial: Trial
    model: str
    settings: str  # how it differs from the model's default run
    score: str
    speed: str
    size: str
    time: str
    is_winner: bool


def lines_of(status: AutoStatus) -> list[Line]:
    return [line_of(status, trial) for trial in status.ranking]


def line_of(status: AutoStatus, trial: Trial) -> Line:
    facts = status.facts_of(trial)
    settings = [f"{key} {dump_value(value)}" for key, value in status.plan_of(trial).settings.items()]
    if "quantization_bit" in trial.params:
        settings.append("QLoRA")
    if facts["refits"]:
        settings.append(text("auto_sweep.refit", number=facts["refits"]))
    if (facts["share_trained"] or 1) < 1:
        settings.append(text("auto_sweep.shortened", share=max(facts["share_trained"], 0.01)))
    score = format_score(status.record.measure, status.score_of(trial))
    speed, seconds = facts["rows_per_second"], facts["train_seconds"]
    return Line(
        trial,
        model=short_name(facts["model"]),
        settings=", ".join(settings),
        score=f"({score})" if facts["refits"] and score else score,
        speed=f"{speed:,.{int(speed < 10)}f}" if speed else "",
        size=_size(facts["parameters"]),
        time=f"{int(seconds // 60)}:{int(seconds % 60):02}" if seconds else "",
        is_winner=trial == status.winner,
    )


def short_name(model: str) -> str:
    return Path(model).name


def measure_title(status: AutoStatus) -> str:
    return text(f"auto_sweep.measures.{status.record.measure}")


def format_score(measure: str, score: float | None) -> str:
    if score is None:
        return ""
    return f"{score:.3f}" if measure in (*LOWER_IS_BETTER, "eval_reward", "eval_margin") else f"{score:.1%}"


def task_in_words(status: AutoStatus) -> str:
    setup = status.setup
    kind = text(f"auto_sweep.kinds.{setup.task['kind']}", labels=len(setup.task["labels"]))
    rows = {"train": setup.train_rows, "validation": setup.validation_rows, "test": setup.test_rows}
    return text("auto_sweep.task", kind=kind, **rows)


def time_in_words(status: AutoStatus) -> str:
    return text("auto_sweep.time", spent=status.spent / 60, limit=status.setup.seconds / 60)


def notes_on(status: AutoStatus) -> list[str]:
    """What the table would otherwise seem to get wrong, and what is yet to come."""
    notes = []
    leaders = ranked(status.setup, status.attempts)
    scores = [attempt.score or 0 for attempt in leaders]
    if scores and status.record.measure not in LOWER_IS_BETTER and scores[0] < max(scores):
        notes.append(text("auto_sweep.prior_decided", rows=status.setup.validation_rows))
    if status.winner and status.plan_of(status.winner).refits:
        notes.append(text("auto_sweep.refit_wins"))
    if status.winner and not status.test_summary and status.state == State.ABORTED:
        notes.append(text("auto_sweep.untested"))
    if (summary := status.test_summary) and "not_asked" in summary.get("missing_baselines", {}).values():
        notes.append(text("auto_sweep.short_test"))
    return notes


def _size(parameters: int) -> str:
    if parameters >= 1e9:
        return f"{parameters / 1e9:.1f}B"
    if parameters >= 1e6:
        return f"{parameters / 1e6:.0f}M"
    return f"{parameters / 1e3:.0f}k" if parameters else ""
