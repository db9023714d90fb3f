"""What every recipe is: a list of tasks, and the questions to a teacher that make one row of each.

A task's requests depend only on the task and on the replies to its earlier ones. So a resumed job asks the same
things again, and finds their replies stored.
"""

import json
import random
import re
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import xxhash

from core.config.declaration import AUTO
from core.config.synthesize_options import SynthesizeOptions
from core.data.examples import Conversation, Example
from core.data.held_out.trainable import TrainableRow
from core.inference.chat_model import Answer, Request
from core.inference.chat_model_ref import Role
from core.problems import Problem
from core.synthesize.row_form import Cells
from core.synthesize.seed_data import SeedData

# Not "I'm sorry to hear that", nor "I can't find my card"
_REFUSAL = re.compile(
    r"\W*((i'?m|i am) (very |really )?(sorry|afraid)|sorry|i apologi[sz]e|unfortunately|as an ai[^,.]*)?[,.]? ?(but )?"
    r"i( cannot| can'?t| won'?t| will not|'?m (unable|not able) to| am (unable|not able) to) "
    r"((help|assist)( you)? with (that|this)|comply|fulfil+ (that|this|your)|answer (that|this)"
    r"|(provide|generate|create|write) (that|this|such|content))"
)


class Task(NamedTuple):
    place: int  # of its row in the output
    subject: Any  # the recipe's own: a row, a passage, some examples
    group: str = ""  # the quota that its row counts for


class Ask(NamedTuple):
    request: Request
    temperature: float
    expected_tokens: int  # of the reply, for the estimate
    role: Role = "teacher"


@dataclass(frozen=True)
class MadeRow:
    cells: Cells  # without the marks
    example: Conversation
    made_from: tuple[int, ...] = ()
    shown: dict[str, str] = field(default_factory=dict)  # in a preview, beside its prompt and its answer
    rewordings: Sequence["MadeRow | Drop"] = ()  # further rows of the same task, which stand or fall with this one


class Drop(Exception):
    """A task makes no row. `reason` is a key of `synthesize.dropped` in the locale."""

    def __init__(self, reason: str, text: str = "", detail: str = "", prompt: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.text = text  # what the model wrote
        self.detail = detail
        self.prompt = prompt  # if the teacher made that too


# Yields what to ask next, and is sent the answers in that order.
Steps = abc.Generator[Sequence[Ask], list[Answer], MadeRow]


class Recipe(ABC):
    name: str
    rows_per_task = 1  # with the `rewordings`

    def __init__(self, data: SeedData, options: SynthesizeOptions) -> None:
        self.data = data
        self.options = options

    @property
    @abstractmethod
    def default_instruction(self) -> str: ...

    @abstractmethod
    def list_tasks(self) -> list[Task]:
        """The tasks, in the order in which to do them. Any first few stand for all."""

    @abstractmethod
    def steps(self, task: Task) -> Steps:
        """Ask what the task needs, and make its row. Raises `Drop`."""

    @abstractmethod
    def typical_asks(self, task: Task) -> list[Ask]:
        """About what `steps` asks if nothing is dropped."""

    @abstractmethod
    def describe(self, task: Task) -> tuple[str, str]:
        """Where a task comes from, and its prompt or passage, for the list of dropped rows."""

    def given_prompt(self, task: Task) -> TrainableRow | None:
        """The row whose prompt the made row will have, if the teacher makes none. A repeat then costs no tokens."""
        return None

    def known_examples(self) -> list[Example]:
        """The data's own rows, which no made row may repeat."""
        return []

    def labels(self) -> list[str]:
        return []

    def check(self) -> None:  # noqa: B027 - Few recipes have more to check.
        """Raise if the tasks so far show that even the rows which were kept cannot be trusted."""

    def warnings(self) -> list[Problem]:
        return []

    def file_rows(self, made: dict[int, Cells]) -> list[Cells]:
        """The output's rows. `made` is by the rows' places, which for one row a task are the tasks'."""
        return [made[place] for place in sorted(made)]

    @cached_property
    def tasks(self) -> list[Task]:
        return self.list_tasks()

    @cached_property
    def quotas(self) -> dict[str, int]:
        """How many rows each group of tasks is to make. Further tasks stand in for the dropped ones."""
        most = self.rows_per_task * len(self.tasks)
        return {"": min(most, self.options.num_rows or most)}

    @property
    def instruction(self) -> str:
        return (self.options.instruction or "").strip() or self.default_instruction

    @property
    def has_own_instruction(self) -> bool:
        """Whether the user wrote the instruction. It may then ask for another language or form than the data's."""
        return self.instruction.split() != self.default_instruction.split()

    def temperature(self, auto: float) -> float:
        return auto if self.options.temperature == AUTO else self.options.temperature

    def limit(self, auto: int) -> int:
        return auto if self.options.max_new_tokens == AUTO else self.options.max_new_tokens

    def seed(self, *of: object) -> int:
        return xxhash.xxh32_intdigest(ascii((self.options.seed, *of)).encode()) >> 1

    def shuffled(self, tasks: list[Task]) -> list[Task]:
        return random.Random(self.options.seed).sample(tasks, len(tasks))


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.match(text[:300].lower().replace("\u2019", "'")))


def whole_text(answer: Answer) -> str:
    """The text of an answer that came to its end."""
    if not answer.ok:
        raise Drop(answer.outcome, answer.text, answer.detail)
    return answer.text


def texts_in(answer: Answer, names: Sequence[str]) -> dict[str, str]:
    """The members of a JSON object that was asked to have a text under each of these names."""
    text = whole_text(answer)
    value = answer.json()
    if not (isinstance(value, dict) and all(isinstance(value.get(name), str) for name in names)):
        raise Drop("refused" if is_refusal(text) else "malformed", text)
    texts = {name: value[name].strip() for name in names}
    if any(map(is_refusal, texts.values())):
        raise Drop("refused", text)
    if not any(character.isalnum() for own in texts.values() for character in own):
        raise Drop("empty", text)
    return texts
