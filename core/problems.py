"""What went wrong and what to do about it, in one form for the terminal, the page and `run.json`."""

from enum import IntEnum
from typing import Any

from core.locale import text


class ExitCode(IntEnum):
    OK = 0
    USER_FAULT = 1
    TERMINATED = 143
    INTERNAL = 203


class Problem:
    """An error or a warning. `code` names its text under `problems` in the locale; `field` is the option at fault."""

    def __init__(self, code: str, field: str | None = None, /, **values: object) -> None:
        self.code = code
        self.field = field
        self.values = {name: str(value) for name, value in values.items()}
        self.cause = text(f"problems.{code}.cause", **self.values)
        self.remedy = text(f"problems.{code}.remedy", **self.values)

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"

    def as_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Failure(Exception):
    """An end with a known cause, shown without a traceback."""

    exit_code = ExitCode.INTERNAL

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


class UserError(Failure):
    """The user's input is at fault."""

    exit_code = ExitCode.USER_FAULT
