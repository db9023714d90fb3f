"""`sweep.json` as a typed model."""

from pathlib import Path
from typing import Any, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict  # Before Python 3.12, pydantic refuses typing's own.

from core.runs.record import KEEP_UNKNOWN_KEYS, StoredProblem, StoredRecord
from core.runs.workspace import slug


@with_config(KEEP_UNKNOWN_KEYS)
class TrialResult(TypedDict):
    """How a trial ended. It is read only once the trial's run has been deleted."""

    name: str
    state: str
    score: float | None


@with_config(KEEP_UNKNOWN_KEYS)
class TrialEntry(TypedDict):
    params: dict[str, Any]
    path: str
    made: bool  # Its run was made, or was refused.
    refusal: StoredProblem | None
    result: NotRequired[TrialResult]
    plan: NotRequired[dict[str, Any]]  # for a trial of auto, its `Plan`


@with_config(KEEP_UNKNOWN_KEYS)
class AutoState(TypedDict):
    setup: dict[str, Any]  # its `Setup`
    spent: float  # the seconds on its clock at `since`
    since: float | None  # when it was started or resumed, as `time.time` counts; None while it is stopped
    winner: int | None  # the trial's number, once that is decided
    test_job: str | None  # the folder's name of the winner's evaluation


@with_config(KEEP_UNKNOWN_KEYS)
class StoredAccess(TypedDict):
    """The `Access` of whoever started the sweep."""

    bases: list[str]
    roots: list[str] | None
    remote_code: bool


class SweepRecord(StoredRecord):
    measure: str = "eval_loss"  # the metric that ranks the trials
    count: int = 0  # of trials in all
    at_once: int = 1  # how many trials are queued or running at a time
    prunes: bool = True
    trials: list[TrialEntry] = Field(default_factory=list)
    tried_before: int = 0  # the count of trials at the last resume
    stopped: bool = False
    place: str = ""  # the folder in which the trials' runs are made
    access: StoredAccess = StoredAccess(bases=[], roots=[], remote_code=False)
    auto: AutoState | None = None  # for `tuneboard auto`
    moved_at: str = ""  # when a trial was last planned or made
    workspace: str = ""  # in which it was last written
    moved: dict[str, str] = Field(default_factory=dict)  # where the paths in its config are now, by what they were

    @property
    def has_trials_to_make(self) -> bool:
        return len(self.trials) < self.count or not all(entry["made"] for entry in self.trials)

    def next_trial(self, params: dict[str, Any]) -> TrialEntry:
        """The entry of one more trial, whose run is yet to be made."""
        path = Path(self.place, f"{slug(self.name)}-trial-{len(self.trials) + 1}")
        return TrialEntry(params=params, path=str(path), made=False, refusal=None)
