"""`run.json` as a typed model. A field has the name of its key, which is public: see docs/run-folder.md."""

import secrets
from datetime import UTC, datetime
from enum import Enum, StrEnum
from pathlib import Path
from typing import Any, NotRequired, Self

from pydantic import BaseModel, ConfigDict, with_config
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict  # Before Python 3.12, pydantic refuses typing's own.

from core.config.families import DECODER, FAMILIES, Family
from core.config.jobs import JOBS, MACHINE, TRAIN_ON_SAGEMAKER, JobKind
from core.config.stages import SFT, STAGES, Stage
from core.config.tuners import LORA, TUNERS, Tuner
from core.problems import Problem, UserError

FORMAT_VERSION = 1
KEEP_UNKNOWN_KEYS = ConfigDict(extra="allow")
_NOT_STORED = ("path", "damage")
StoredProblem = dict[str, Any]  # as `Problem.as_json` gives it


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    STOPPING = "stopping"
    FINISHED = "finished"
    ABORTED = "aborted"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    UNREADABLE = "unreadable"  # The record is of a newer format, or damaged past recovery. Never stored.


LIVE = (State.QUEUED, State.RUNNING, State.STOPPING)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@with_config(KEEP_UNKNOWN_KEYS)
class Progress(TypedDict):
    done: int
    total: int


@with_config(KEEP_UNKNOWN_KEYS)
class DeviceRequest(TypedDict):
    count: int
    among: list[str]
    or_none: NotRequired[bool]  # It starts without a device rather than wait for one.


@with_config(KEEP_UNKNOWN_KEYS)
class SweepTrial(TypedDict):
    id: str  # the sweep's
    trial: int


@with_config(KEEP_UNKNOWN_KEYS)
class AwaitedRun(TypedDict):
    id: str
    name: str
    path: str


@with_config(KEEP_UNKNOWN_KEYS)
class EncodedData(TypedDict):
    sets: list[str]  # folders in the cache
    added_tokens: list[int]
    new_tokens: list[int]  # those of `added_tokens` that the base's vocabulary lacks
    by_prompt: NotRequired[bool]  # The split is by whole prompts. Release 0.1 split by rows.
    has_images: NotRequired[bool]


class StoredRecord(BaseModel):
    """A JSON file of ours. It is written back with just the keys that it had or was given, unknown ones included."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format_version: int
    id: str
    kind: str
    name: str
    created_at: str = ""
    started_by: str = ""
    host: str = ""
    environment: dict[str, str] = {}
    warnings: list[StoredProblem] = []

    path: Path = Path()  # the folder that it was read from; never stored
    damage: StoredProblem | None = None  # why the file could not be read as it is; never stored

    @classmethod
    def new(cls, kind: JobKind, name: str, **fields: Any) -> Self:
        record = cls(format_version=FORMAT_VERSION, id=secrets.token_hex(6), kind=kind.name, name=name)
        return record.updated(created_at=now(), warnings=[], environment={}).updated(**fields)

    def updated(self, **changes: Any) -> Self:
        """A validated copy with these changes. Only a file may bring an unknown key, so a typo here raises."""
        if unknown := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)}")
        return self.model_validate(self.as_json() | {"path": self.path, "damage": self.damage} | changes)

    @property
    def is_newer(self) -> bool:
        """Whether a later release wrote it, in a format that this one does not know."""
        return self.format_version > FORMAT_VERSION

    @property
    def is_readable(self) -> bool:
        return getattr(self, "state", None) != State.UNREADABLE

    @property
    def was_rebuilt(self) -> bool:
        """Whether it was once rebuilt from other files, so that it may lack its counts and its fingerprints."""
        return any(warning["code"] == "record_rebuilt" for warning in self.warnings)

    def require_readable(self) -> None:
        """Refuse a record that is only a stand-in for a newer one, or for one that could not be recovered."""
        if self.damage and not self.is_readable:
            raise UserError(Problem.from_json(self.damage))

    def with_warnings(self, *problems: Problem) -> Self:
        """A copy with each of these warnings, once."""
        warnings = list(self.warnings)
        for problem in problems:
            if not any(map(problem.is_same_as, warnings)):
                warnings.append(problem.as_json())
        return self.updated(warnings=warnings)

    def as_json(self) -> dict[str, Any]:
        """What the file holds."""
        stored = {key: value for key, value in self if key in self.model_fields_set and key not in _NOT_STORED}
        return {
            key: to_jsonable_python(value) if isinstance(value, Enum | tuple) else value
            for key, value in stored.items()
        }


class RunRecord(StoredRecord):
    # Where it stands
    state: State = State.QUEUED
    phase: str | None = None
    progress: Progress | None = None
    total_steps: int | None = None
    started_at: str | None = None
    ended_at: str | None = None
    stalled_since: str | None = None
    exit_code: int | None = None
    error: StoredProblem | None = None
    summary: dict[str, Any] | None = None  # Its keys depend on the kind of job.
    notes: str = ""

    # What it trains
    model: str = ""
    dataset: list[str] | None = None
    stage: str = ""
    finetuning_type: str = ""
    started_from: str | None = None
    family: str = ""
    quantized_by: str | None = None
    sweep: SweepTrial | None = None
    foreign: str | None = None  # the output folder of LLaMA-Factory's that this run stands for

    # What training found and chose
    data: dict[str, Any] | None = None
    prompt_layouts: list[str] = []  # of the prompts that were made of several columns
    column_roles: list[dict[str, str | list[str]]] = []  # each way in which its files' columns were read
    encoded: EncodedData = EncodedData(sets=[], added_tokens=[], new_tokens=[])
    fingerprints: dict[str, str | None] = {}
    settings: dict[str, str] = {}  # the hash of each YAML file, by its name
    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    execution: dict[str, Any] | None = None
    auto: dict[str, dict[str, Any]] = {}
    pace: dict[str, Any] | None = None  # what a trial of auto has measured; see `core.sweeps.auto.setup.Pace`
    rules_fired: dict[str, dict[str, Any]] | None = None
    brought_callbacks: list[str] = []
    save_model_dir: str | None = None
    is_copying: bool = False
    chosen_step: int | None = None  # the checkpoint that the user has made the run's model
    follow_ups: dict[str, str] = {}  # the id of the run that its advice has started, by the action
    retrained_from: str | None = None  # the id of the run whose config it repeats, on corrected data

    # Its id in each tracker
    tensorboard_run: str | None = None
    wandb_run: str | None = None
    trackio_run: str | None = None
    mlflow_run: str | None = None
    aim_run: str | None = None

    # Where it is, and where it has been
    folder: str = ""  # in which it was last written
    moved: dict[str, str] = {}  # where the paths in its YAML files are now, by what they were
    opened_from: str | None = None  # the name of the pack that it came in
    withheld: list[str] = []  # the options that were taken out when the pack was opened, since they run code
    adapted: dict[str, Any] = {}  # the options that differ on this machine

    # The queue
    waits_for: list[AwaitedRun] = []  # the unfinished runs that it builds on
    workspace: str = ""
    wants: DeviceRequest | None = None  # the devices that it waits for
    place: float = 0.0  # its order in the queue: the lowest goes first
    devices: list[str] | None = None
    auto_resume: int = 0
    auto_resumes: int = 0
    was_stopping: bool = False
    stall_minutes: float | None = None

    # Its processes
    pid: int = 0
    parent_pid: int | None = None  # the process that started the launcher, if the job must end with it
    processes: int = 1  # on one machine
    machines: int = 1
    machine_rank: int = 0
    accelerate: bool = False
    spread: bool = False  # One process spreads the model over several devices.
    attended: bool = False  # It trains in its Python caller's process.
    save_asked_at: str | None = None
    slurm_flags: dict[str, str] | None = None
    slurm_job: str | None = None
    meeting: tuple[str, int] | None = None  # the rendezvous: the first node's name and port
    sagemaker: bool = False
    sagemaker_job: str = ""
    sagemaker_open: bool = False

    # A job on a model
    of_run: bool = False  # Otherwise `model` names a model that has no run.
    checkpoint: int | None = None
    export_dir: str = ""
    output_file: str = ""  # of a prediction or a synthesis
    format: str = ""
    staging: str = ""
    pushed_to: str | None = None

    @classmethod
    def new(cls, kind: JobKind, name: str, **fields: Any) -> Self:
        unstarted = dict.fromkeys(("summary", "phase", "progress", "error", "exit_code"))
        return super().new(kind, name, **{"state": State.QUEUED, **unstarted, **fields})

    def as_listed(self) -> dict[str, Any]:
        """As the commands and the HTTP API give it: with its folder as `path`."""
        return self.as_json() | {"path": str(self.path)}

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def has_moved(self) -> bool:
        """Whether it names paths that were not checked when it was started here."""
        return bool(self.moved or self.opened_from)

    @property
    def is_in_process(self) -> bool:
        """Whether it trains in its Python caller's process, and so has no launcher. The stored key is `attended`."""
        return self.attended

    @property
    def is_secondary_node(self) -> bool:
        """Whether it is a multi-node run's part on a node with `machine_rank` above 0."""
        return self.kind == MACHINE.name

    # A later release may store a name that this one lacks. Such a run is still listed, as an ordinary one.

    @property
    def job_kind(self) -> JobKind:
        return TRAIN_ON_SAGEMAKER if self.sagemaker else JOBS.get(self.kind) or JobKind(name=self.kind)

    @property
    def stage_spec(self) -> Stage:
        return STAGES.get(self.stage, SFT)

    @property
    def tuner(self) -> Tuner:
        return TUNERS.get(self.finetuning_type, LORA)

    @property
    def family_spec(self) -> Family:
        return FAMILIES.get(self.family, DECODER)
