"""An auto sweep at one moment: its clock, its ranking, its winner and the winner's test."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from core.config.jobs import EVALUATE
from core.problems import Problem, UserError
from core.runs.best import default_step
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State, StoredProblem
from core.sweeps.auto.ranking import ranked, winner_of
from core.sweeps.auto.setup import Attempt, Pace, Plan, Setup
from core.sweeps.folder import SweepStatus, Trial
from core.sweeps.record import AutoState, SweepRecord

OUT_OF_TIME = "trial_out_of_time"
_TOLERANCE = 1.05  # of the limit


@dataclass(frozen=True)
class AutoStatus(SweepStatus):
    """The status of an auto sweep. Until it has chosen its winner, the record's `count` exceeds its trials by one."""

    @property
    def auto(self) -> AutoState:
        assert self.record.auto
        return self.record.auto

    @cached_property
    def setup(self) -> Setup:
        return Setup.from_json(self.auto["setup"])

    def plan_of(self, trial: Trial) -> Plan:
        return Plan.from_json(self.record.trials[trial.number - 1]["plan"])

    def pace_of(self, trial: Trial) -> Pace | None:
        return Pace.from_json(trial.record.pace) if trial.record and trial.record.pace else None

    @cached_property
    def attempts(self) -> list[Attempt]:
        """The trials as the planner sees them. One that was deleted before the decision counts as unfinished."""
        attempts = []
        for trial in self.trials:
            summary = (trial.record.summary if trial.record else None) or {}
            is_finished = (trial.outcome if self.is_decided else trial.state) == State.FINISHED
            result_share = summary["result_step"] / summary["steps"] if summary.get("result_step") else 1.0
            error = trial.error
            fault = error["code"] if error and error.get("field") != "model_name_or_path" else None
            measured = (trial.score, self.pace_of(trial), result_share, fault)
            attempts.append(Attempt(trial.number, self.plan_of(trial), is_finished, *measured))
        return attempts

    # The clock

    @property
    def spent(self) -> float:
        """Seconds by the wall clock, without those in which it was stopped or waited in the queue."""
        if self.test and self.test.state in (State.FINISHED, State.FAILED):
            return self._spent_until(_timestamp(self.test.ended_at))
        return self._spent_until(time.time() if self.is_live else self._last_activity())

    def paused(self) -> SweepRecord:
        """The record of the sweep as stopped, with its clock."""
        return self._paused_after(self.spent)

    def paused_at_crash(self) -> SweepRecord:
        """`paused`, with the clock as it stood when a job last wrote something."""
        return self._paused_after(self._spent_until(self._last_activity()))

    def _paused_after(self, spent: float) -> SweepRecord:
        return self.record.updated(stopped=True, auto=self.auto | {"spent": spent, "since": None})

    def _spent_until(self, end: float) -> float:
        since = self.auto["since"]
        if since is None:
            return self.auto["spent"]
        waited = 0.0
        for job in self._jobs:
            left_queue = end if job.state == State.QUEUED else _timestamp(job.started_at or job.ended_at)
            if job.wants and job.place > 0:
                waited += max(min(left_queue, end) - max(job.place, since), 0)
        return self.auto["spent"] + max(end - since - waited, 0)

    def _last_activity(self) -> float:
        times = [self.auto["since"] or 0]
        for job in self._jobs:
            if job.state != State.INTERRUPTED:
                times.append(_timestamp(job.ended_at))
                continue
            for file in (RunFolder(job.path).trainer_log, RunFolder(job.path).output):  # Its end was noticed later.
                with suppress(OSError):
                    times.append(file.stat().st_mtime)
        return max(times)

    @property
    def _jobs(self) -> list[RunRecord]:
        return [record for record in (*(trial.record for trial in self.trials), self.test) if record]

    # The state

    @property
    def is_decided(self) -> bool:
        return len(self.trials) >= self.record.count

    @property
    def has_given_up(self) -> bool:
        return False  # The planner decides that.

    @property
    def has_work_left(self) -> bool:
        if not self.is_decided:
            return True
        return bool(self.winner) and not (self.test and self.test.state == State.FINISHED)

    @property
    def state(self) -> State:
        if self.live or self.needs_more_trials:
            return super().state
        if self.test and self.test.is_live:
            return State.STOPPING if self.test.state == State.STOPPING else State.RUNNING
        if not self.is_decided or (self.test and self.test.state in (State.ABORTED, State.INTERRUPTED)):
            return State.ABORTED
        return State.FINISHED if self.best else State.FAILED

    @property
    def total(self) -> int:
        return len(self.trials)

    # The ranking

    @property
    def ranking(self) -> list[Trial]:
        """The winner, then the other trials that finished, best first, and then the rest in their order."""
        first = [self.best.number] if self.best else []
        numbers = [*first, *(attempt.number for attempt in ranked(self.setup, self.attempts))]
        return [self.trials[number - 1] for number in dict.fromkeys([*numbers, *range(1, len(self.trials) + 1)])]

    @cached_property
    def best(self) -> Trial | None:
        """The winner, or the leader so far. Until a trial has finished, one that was stopped with a checkpoint."""
        if number := self.auto["winner"]:
            return self.trials[number - 1]
        if attempt := winner_of(self.setup, self.attempts):
            return self.trials[attempt.number - 1]
        stopped = (trial for trial in self.trials if trial.state in (State.ABORTED, State.INTERRUPTED))
        return next((trial for trial in stopped if default_step(trial.run)), None)

    @property
    def best_left(self) -> Trial | None:
        if self.best and self.best.record:
            return self.best
        return next((trial for trial in self.ranking if trial.state == State.FINISHED), None)

    def score_of(self, trial: Trial) -> float | None:
        """The trial's score. A refit has no validation rows, and takes that of the trial that it repeats."""
        repeated = self.plan_of(trial).refits
        return self.trials[repeated - 1].score if repeated else trial.score

    @property
    def skipped(self) -> list[tuple[str, StoredProblem]]:
        """The models that were not tried, each with the reason."""
        tried = {attempt.plan.contender for attempt in self.attempts}
        unneeded = Problem("model_not_tried").as_json() if self.is_decided and self.best else None
        untried = (model for index, model in enumerate(self.setup.contenders) if index not in tried)
        return [(model.model, reason) for model in untried if (reason := model.refusal or unneeded)]

    # The test

    @property
    def test_job(self) -> RunFolder | None:
        winner = self.winner
        name = self.auto["test_job"]
        return RunFolder(winner.run.path / EVALUATE.folder / name) if winner and name else None

    @cached_property
    def test(self) -> RunRecord | None:
        """The record of the winner's evaluation on the test rows."""
        with suppress(UserError, OSError):
            return self.test_job.current_record() if self.test_job else None
        return None

    @property
    def test_summary(self) -> dict[str, Any] | None:
        return self.test.summary if self.test and self.test.state == State.FINISHED else None

    @property
    def warnings(self) -> list[StoredProblem]:
        warnings = list(super().warnings)
        if self.test and self.test.error:
            warnings.append(self.test.error)
        if self.state == State.FINISHED and self.spent > _TOLERANCE * self.setup.seconds:
            minutes = {"spent": f"{self.spent / 60:.1f}", "limit": f"{self.setup.seconds / 60:g}"}
            warnings.append(Problem("time_limit_passed", "time_limit", **minutes).as_json())
        return warnings

    def as_json(self) -> dict[str, Any]:
        """A sweep's JSON with auto's additions, and with the winning run's id as `winner`."""
        listed = super().as_json()
        for entry, trial in zip(listed["trials"], self.ranking, strict=True):
            entry |= self.facts_of(trial)
        summary = self.test_summary or {}
        return listed | {
            "winner": self.winner.record.id if self.winner and self.winner.record else None,
            "task": self.setup.task,
            "time_limit": self.setup.seconds / 60,
            "minutes": round(self.spent / 60, 2),
            "rows": {part: getattr(self.setup, f"{part}_rows") for part in ("train", "validation", "test")},
            "skipped": [{"model": model, "reason": reason} for model, reason in self.skipped],
            "test": self._test_score(summary),
            "baselines": summary.get("baselines"),
            "verdict": summary.get("verdict"),
        }

    def facts_of(self, trial: Trial) -> dict[str, Any]:
        """The trial's model, size and speed."""
        plan, pace = self.plan_of(trial), self.pace_of(trial)
        validated = self.pace_of(self.trials[plan.refits - 1]) if plan.refits else pace
        row_seconds = validated.validation_row_seconds if validated else None
        summary = (trial.record.summary if trial.record else None) or {}
        return {
            "id": trial.record.id if trial.record else None,
            "model": self.setup.contenders[plan.contender].model,
            "parameters": summary.get("parameters") or self.setup.contenders[plan.contender].parameters,
            "rows_per_second": round(1 / row_seconds, 2) if row_seconds else None,
            "train_seconds": summary.get("train_seconds"),
            "share_trained": round(pace.share, 3) if pace else None,
            "refits": plan.refits,
        }

    def _test_score(self, summary: dict[str, Any]) -> dict[str, Any] | None:
        measure = summary["verdict"]["measure"] if summary else None
        if not (measure and self.test):
            return None
        estimate = summary["measures"][measure][summary["models"][-1]]
        return {"measure": measure, **estimate, "rows": summary["rows"], "job": self.test.id}


def _timestamp(moment: str | None) -> float:
    return datetime.fromisoformat(moment).timestamp() if moment else 0.0
