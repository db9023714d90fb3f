"""How a job ended, as the worker tells it to the launcher. An exit code cannot carry a cause."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from core.files import write_json
from core.problems import ExitCode, Failure
from core.runs.folder import RunFolder, State


@dataclass(frozen=True)
class Outcome:
    state: str
    exit_code: int = ExitCode.OK
    error: dict[str, Any] | None = None

    @staticmethod
    def failed(failure: Failure) -> "Outcome":
        return Outcome(State.FAILED, failure.exit_code, failure.problems[0].as_json())

    @staticmethod
    def stopped(terminated: bool) -> "Outcome":
        return Outcome(State.ABORTED, ExitCode.TERMINATED if terminated else ExitCode.OK)

    @staticmethod
    def load(run: RunFolder) -> "Outcome | None":
        return Outcome(**json.loads(run.outcome.read_bytes())) if run.outcome.exists() else None

    def save(self, run: RunFolder) -> None:
        write_json(run.outcome, asdict(self))
