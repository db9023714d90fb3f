"""A sweep's folder, and its status at one moment: its trials, their ranking and its state.

Each trial is an ordinary run, whose log holds its score. `results.py` keeps that for when the run is gone.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from core.config.jobs import SWEEP
from core.config.moves import Moves
from core.config.options import Options
from core.config.sweep_space import LOWER_IS_BETTER
from core.config.yaml_text import read_config
from core.files import lock_file
from core.lazy import Lazy
from core.problems import Problem, UserError
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.record import LIVE, RunRecord, State, StoredProblem
from core.runs.record_file import RecordFile
from core.runs.workspace import Workspace
from core.scheduler.auto_resume import will_auto_resume
from core.sweeps.location import where_it_is
from core.sweeps.record import SweepRecord, TrialResult

PRUNED = "sweep_pruning"  # a pruned trial's `stopped_by`
DATA_CHANGED = "sweep_data_changed"  # the error of a trial that found other data than the earlier ones
_FAILURES_TO_GIVE_UP = 3
_AUTO_STATUS = Lazy(".sweeps.auto.status:AutoStatus")
_REBUILD = Lazy(".sweeps.rebuild:rebuild")


class Validation(NamedTuple):
    step: int
    fraction: float  # of the run's steps
    score: float


@dataclass(frozen=True)
class Trial:
    number: int
    params: dict[str, Any]
    run: RunFolder
    record: RunRecord | None  # None until its run is made, and once that has been deleted
    was_made: bool
    refusal: StoredProblem | None  # why its run could not be made
    metric: str
    result: TrialResult | None = None

    @property
    def state(self) -> str:
        """A run's state, or `pruned` or `deleted`."""
        if not self.record:
            if self.refusal:
                return State.FAILED
            return "deleted" if self.was_made else State.QUEUED
        if will_auto_resume(self.record):
            return State.QUEUED
        return "pruned" if self._summary.get("stopped_by") == PRUNED else self.record.state

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def outcome(self) -> str:
        """Its state; for a deleted trial, the state that it had."""
        return self.result["state"] if self.result and not self.record else self.state

    @property
    def is_finished(self) -> bool:
        """Whether it trained to its end, or until it was pruned."""
        return self.outcome in (State.FINISHED, "pruned")

    @property
    def can_resume(self) -> bool:
        found_other_data = self.state == State.FAILED and self.error and self.error["code"] == DATA_CHANGED
        return self.state in (State.ABORTED, State.INTERRUPTED) or bool(found_other_data)

    @property
    def label(self) -> str:
        """Its run's name, also once that is gone."""
        return self.name or (self.result["name"] if self.result else self.run.path.name)

    @property
    def name(self) -> str | None:
        """Its run's name."""
        return self.record.name if self.record else None

    @property
    def error(self) -> StoredProblem | None:
        return self.record.error if self.record else self.refusal

    @property
    def scores(self) -> list[Validation]:
        """The sweep's metric at each validation so far."""
        if self.record:
            with suppress(OSError):
                stat = self.run.trainer_log.stat()
                return _read_scores(self.run.trainer_log, self.metric, stat.st_mtime_ns, stat.st_size)
        return []

    @property
    def score(self) -> float | None:
        """The score of the weights that became its result; until it has one, the latest score."""
        if not self.record:
            return self.result["score"] if self.result else None
        result_step = self._summary.get("result_step") or float("inf")
        return next((score for step, _, score in reversed(self.scores) if step <= result_step), None)

    @property
    def _summary(self) -> dict[str, Any]:
        return self.record.summary if self.record and self.record.summary else {}


@lru_cache(2048)
def _read_scores(file: Path, metric: str, *_cache_key: int) -> list[Validation]:
    return [
        Validation(event["current_steps"], event["current_steps"] / event["total_steps"], event[metric])
        for event in log.read_all(file)
        if metric in event
    ]


@dataclass(frozen=True)
class SweepStatus:
    record: SweepRecord
    trials: list[Trial]

    @property
    def greater_is_better(self) -> bool:
        return self.record.measure not in LOWER_IS_BETTER

    @property
    def live(self) -> list[Trial]:
        """The trials that are queued or running."""
        return [trial for trial in self.trials if trial.is_live]

    @property
    def has_given_up(self) -> bool:
        """Whether its first trials, or the first since it was resumed, all failed, so that the rest would too."""
        ended = [trial for trial in self.trials[self.record.tried_before :] if not trial.is_live]
        all_failed = all(trial.state == State.FAILED for trial in ended)
        return len(ended) >= _FAILURES_TO_GIVE_UP and all_failed and not self.best

    @property
    def needs_more_trials(self) -> bool:
        return not self.record.stopped and len(self.trials) < self.record.count and not self.has_given_up

    @property
    def state(self) -> State:
        """The sweep's state, derived from its trials', since each can be aborted or resumed by itself."""
        if not self.record.is_readable:
            return State.UNREADABLE
        if self.live or self.needs_more_trials:
            is_stopping = self.record.stopped and all(trial.state == State.STOPPING for trial in self.live)
            return State.STOPPING if is_stopping else State.RUNNING
        was_cancelled = not self.best and any(trial.state == State.ABORTED for trial in self.trials)
        if (self.record.stopped and self.has_work_left) or was_cancelled:
            return State.ABORTED
        return State.FINISHED if self.best else State.FAILED

    @property
    def has_work_left(self) -> bool:
        """Whether Resume would find a trial to go on with, or one to make."""
        return len(self.trials) < self.record.count or any(trial.can_resume for trial in self.trials)

    @property
    def can_resume(self) -> bool:
        """Whether it is idle and has work left. A stopped sweep is idle even if one trial was resumed by itself."""
        is_idle = not self.is_live or (self.record.stopped and self.state == State.RUNNING)
        return is_idle and self.has_work_left

    @property
    def total(self) -> int:
        """How many trials it has in all, as far as that is known."""
        return self.record.count

    @property
    def finished(self) -> int:
        return sum(trial.is_finished for trial in self.trials)

    @property
    def unfinished(self) -> dict[str, int]:
        """How many trials have ended in each other way."""
        return Counter(trial.state for trial in self.trials if not trial.is_live and not trial.is_finished)

    @property
    def keys(self) -> list[str]:
        """The options that vary."""
        return [*dict.fromkeys(key for trial in self.trials for key in trial.params)]

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def ranking(self) -> list[Trial]:
        """The trials, best first. Finished ones come before the rest, and those without a score come last."""
        sign = -1 if self.greater_is_better else 1

        def rank(trial: Trial) -> tuple[bool, bool, float]:
            score = trial.score
            return score is None, trial.outcome != State.FINISHED, sign * (score or 0)

        return sorted(self.trials, key=rank)

    @property
    def best(self) -> Trial | None:
        """The best trial that finished, even if it has been deleted."""
        finished = (trial for trial in self.ranking if trial.outcome == State.FINISHED and trial.score is not None)
        return next(finished, None)

    @property
    def warnings(self) -> list[StoredProblem]:
        """The record's warnings, and one for as long as the best trial is gone."""
        best = self.best
        if not best or best.record:
            return self.record.warnings
        score = self.score_of(best)  # Auto's best may be a stopped trial, which has none.
        deleted = Problem("best_trial_deleted", name=best.label, score="–" if score is None else f"{score:.4g}")
        return [*self.record.warnings, deleted.as_json()]

    @property
    def error(self) -> StoredProblem | None:
        """Why the record cannot be read, if so."""
        return None if self.record.is_readable else self.record.damage

    @property
    def winner(self) -> Trial | None:
        """The best trial that finished. None once that has been deleted: no other takes its place."""
        return self.best_left if self.best_left == self.best else None

    def score_of(self, trial: Trial) -> float | None:
        return trial.score

    @property
    def best_left(self) -> Trial | None:
        """The best trial that finished and still exists."""
        finished = (trial for trial in self.ranking if trial.state == State.FINISHED and trial.score is not None)
        return next(finished, None)

    def as_json(self) -> dict[str, Any]:
        """What `tuneboard sweep --json` and the HTTP API give."""
        keys = ("id", "name", "created_at", "started_by", "measure")
        stored = {key: getattr(self.record, key) for key in keys} | {"count": self.total}
        leaderboard = [
            {
                "number": trial.number,
                "run": trial.name,
                "path": str(trial.run.path),
                "state": trial.state,
                "score": self.score_of(trial),
                "params": trial.params,
                "error": trial.error,
            }
            for trial in self.ranking
        ]
        winner = self.winner
        stored |= {"warnings": self.warnings, "error": self.error, "finished": self.finished}
        return stored | {"state": self.state, "winner": winner.name if winner else None, "trials": leaderboard}


@dataclass(frozen=True)
class SweepFolder:
    path: Path

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def record_file(self) -> Path:
        return self.path / "sweep.json"

    @property
    def test_rows(self) -> Path:
        """Of auto: the rows that its trials leave out, and on which the winner is tested."""
        return RunFolder(self.path).test_rows

    def read_record(self) -> SweepRecord:
        """Read `sweep.json`, through `RecordFile`. Raises without one, as while the folder is made or deleted."""
        if record := self._file.read(lambda: os.path.lexists(self.record_file), lambda sound: _REBUILD(self, sound)):
            return where_it_is(record) if record.is_readable else record
        raise UserError(Problem("not_found", name=self.path.name))

    def values(self) -> dict[str, Any]:
        """The values of its config, with each path where it is now."""
        return Moves(self.read_record().moved).values(read_config(self.config), Options)

    @property
    def _file(self) -> RecordFile[SweepRecord]:
        return RecordFile(self.record_file, SweepRecord, SWEEP.name, required=("count", "measure", "trials"))

    def write(self, record: SweepRecord) -> None:
        """Replace `sweep.json` atomically. Call under `locked`."""
        self._file.write(record)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with lock_file(self.path / ".lock"):
            yield

    def status(self) -> SweepStatus:
        record = self.read_record()
        trials = []
        for number, entry in enumerate(record.trials, 1):
            run = RunFolder(Path(entry["path"]))
            run_record = _trial_record(run, record.id, number)
            stored = (entry["made"], entry["refusal"], record.measure, entry.get("result"))
            trials.append(Trial(number, entry["params"], run, run_record, *stored))
        return _AUTO_STATUS(record, trials) if record.auto else SweepStatus(record, trials)


def _trial_record(run: RunFolder, sweep_id: str, number: int) -> RunRecord | None:
    """The record of the trial's run. None if the folder is gone, or now holds another run."""
    with suppress(UserError, OSError):
        record = run.current_record()
        has_lost_its_sweep = not record.sweep and (record.was_rebuilt or not record.is_readable)
        if record.sweep == {"id": sweep_id, "trial": number} or has_lost_its_sweep:
            return record
    return None


def all_sweeps(workspace: Workspace) -> list[tuple[SweepFolder, SweepRecord]]:
    """The workspace's sweeps with their records, oldest first."""
    found = []
    for sweep in map(SweepFolder, workspace.sweeps_dir.glob("[!.]*")):
        with suppress(OSError, UserError):
            found.append((sweep, sweep.read_record()))
    return sorted(found, key=lambda pair: pair[1].created_at)


def find_sweep(workspace: Workspace, reference: object) -> SweepFolder | None:
    """The sweep with this id or name."""
    return next((sweep for sweep, record in all_sweeps(workspace) if reference in (record.id, record.name)), None)
