"""What auto knows: its setup, which is fixed at the start, and what each trial has measured."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

from pydantic import TypeAdapter

from core.runs.record import StoredProblem


class _Stored:
    """A dataclass that a record holds as plain JSON."""

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return _adapter(cls).validate_python(stored)

    def as_json(self) -> dict[str, Any]:
        return _adapter(type(self)).dump_python(self, mode="json")


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class Contender:
    """A model that may be tried."""

    values: dict[str, Any]  # the options that choose it
    parameters: int
    work: float  # Its time for a row is about in proportion to this.
    prior: float  # how good it is expected to be, in doublings of a model's size
    refusal: StoredProblem | None = None  # why it cannot be tried

    @property
    def model(self) -> str:
        return self.values["model_name_or_path"]


@dataclass(frozen=True, kw_only=True)
class Setup(_Stored):
    seconds: float  # the time limit
    measure: str  # its key in a trial's log
    task: dict[str, Any]  # as `core.data.task.Task`
    contenders: list[Contender]  # cheapest first
    train_rows: int
    validation_rows: int
    test_rows: int
    has_own_validation: bool = False  # The user gave it, so it is never trained on.
    has_own_test: bool = False
    tries_all: bool = False  # The user named the models.
    given: list[str] = field(default_factory=list)  # the options that the user set
    on_gpu: bool = False
    generates: bool = False  # The test makes the models write their answers.
    generates_to_validate: bool = False
    answer_share: float = 0.0  # of an example's text
    turns: float = 1.0  # the answers in an example, on average


@dataclass(frozen=True, kw_only=True)
class Pace(_Stored):
    """What a trial has measured of this machine, and how far it has shortened its schedule."""

    measure: str
    startup_seconds: float  # from its start to its first step
    row_seconds: float  # of training
    other_seconds: float = 0.0  # of all its validations and saves
    validation_row_seconds: float | None = None
    rows_per_step: int
    planned_steps: int
    steps: int
    # (step, the planned step whose learning rate it has). The steps between two of these are interpolated.
    schedule: list[tuple[int, float]] = field(default_factory=list)
    learning_rate: float
    epochs: float

    @property
    def planned_rows(self) -> int:
        return self.planned_steps * self.rows_per_step

    @property
    def share(self) -> float:
        """The share of the planned steps that it trains."""
        return self.steps / self.planned_steps


@dataclass(frozen=True)
class Plan(_Stored):
    """One trial."""

    contender: int  # an index into `Setup.contenders`
    ends_at: float  # by the sweep's clock, in seconds. The trial and a test of it must both be over by then.
    settings: dict[str, Any] = field(default_factory=dict)  # the options in which it differs from the defaults
    refits: int | None = None  # the number of the trial that it repeats, with the validation rows too


@dataclass(frozen=True)
class Attempt:
    """A trial that has ended."""

    number: int
    plan: Plan
    is_finished: bool = False
    score: float | None = None
    pace: Pace | None = None
    result_share: float = 1.0  # of its steps, after which it was at its best
    fault: str | None = None  # the code of its error, unless that is the model's own
