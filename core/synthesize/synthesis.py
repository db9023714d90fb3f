"""Do a recipe's tasks in waves, until its quotas are met. What is kept does not depend on the order of the replies."""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from core.config.synthesize_options import PREVIEW_ROWS
from core.data.examples import Conversation, answer_text, prompt_text
from core.data.held_out.prompts import Prompts
from core.data.rows import UnusableRow
from core.inference.chat_model import Answer
from core.problems import UserError
from core.synthesize.recipes.base import Ask, Drop, MadeRow, Recipe, Steps, Task
from core.synthesize.repeats import Repeats
from core.synthesize.seed_data import conversation_of, is_answered
from core.synthesize.teachers import Teachers

_FIRST_WAVE = 16  # Each later one is as large as all before it, so a useless teacher shows early.
_LARGEST_WAVE = 256
_PREVIEW_TRIES = 3 * PREVIEW_ROWS + 1


class DroppedRow(NamedTuple):
    reason: str
    source: str
    prompt: str
    text: str
    detail: str


@dataclass
class _Attempt:
    """A task under way."""

    task: Task
    steps: Steps
    asks: Sequence[Ask] = ()
    answers: dict[int, Answer] = field(default_factory=dict)
    outcome: MadeRow | Drop | None = None
    replies: int = 0

    def advance(self) -> None:
        try:
            answers = [self.answers[at] for at in range(len(self.asks))]
            self.asks = self.steps.send(answers) if self.asks else next(self.steps)
            self.answers = {}
        except StopIteration as end:
            self.outcome = end.value
        except Drop as drop:
            self.outcome = drop
        except UnusableRow as error:
            self.outcome = Drop("malformed", "\n".join(one.text for one in answers), str(error))


class Synthesis:
    """A recipe under way. `made` and `dropped` hold what there is so far, however `run_wave` ends."""

    def __init__(self, recipe: Recipe, teachers: Teachers) -> None:
        self.recipe = recipe
        self.teachers = teachers
        self.made: dict[int, MadeRow] = {}  # by their places
        self.by_task: list[list[MadeRow]] = []  # the same rows, in the order in which they were made
        self.dropped: list[DroppedRow] = []
        self.asked = 0  # tasks that have ended, and that took a reply
        self._is_preview = recipe.options.preview
        self._wanted = min(sum(recipe.quotas.values()), recipe.rows_per_task * len(recipe.tasks))
        self._open = Counter(recipe.quotas)
        self._pending = deque(recipe.tasks)
        data = recipe.data
        self._split = None if recipe.name == "documents" else data.split
        held_out = [row.example for row in self._split.withheld if is_answered(row)] if self._split else []
        self._repeats = Repeats([*held_out, *data.test_examples(of_documents=not self._split)], recipe.known_examples())

    @property
    def has_too_few(self) -> bool:
        """Whether so little is usable that going on would waste the budget."""
        return len(self.by_task) < int(self.recipe.options.min_usable_share * self.asked)

    @property
    def has_more(self) -> bool:
        is_given_up = self._is_preview and self.asked >= _PREVIEW_TRIES
        return bool(self._pending) and self._tasks_wanted > 0 and not is_given_up

    @property
    def _tasks_wanted(self) -> int:
        """How many more it takes, if they drop nothing."""
        wanted = math.ceil((self._wanted - len(self.made)) / self.recipe.rows_per_task)
        return min(wanted, PREVIEW_ROWS - len(self.by_task)) if self._is_preview else wanted

    def run_wave(self, progress: Callable[[int, int], None]) -> None:
        """Do the next tasks. After a stop or an error, those that have ended are kept."""
        attempts = [_Attempt(task, self.recipe.steps(task)) for task in self._next_wave()]
        for attempt in attempts:
            attempt.advance()
        unasked = [attempt.outcome is not None for attempt in attempts]
        total = self.asked + min(self._tasks_wanted, len(attempts) + len(self._pending))

        def report() -> None:
            # A wave's first requests all go before its second ones, so a task under way counts in part.
            shares = (1 if attempt.outcome else attempt.replies / (attempt.replies + 1) for attempt in attempts)
            progress(self.asked + int(sum(shares)), total)

        try:
            while self._step(attempts, report):
                pass
        except UserError:
            while self._step(attempts, report, only_stored=True):
                pass
            raise
        finally:
            for attempt, is_unasked in zip(attempts, unasked, strict=True):
                if attempt.outcome:
                    self.asked += not is_unasked
                    self._settle(attempt.task, attempt.outcome)

    def _next_wave(self) -> list[Task]:
        size = min(max(self.asked, _FIRST_WAVE), _LARGEST_WAVE, self._tasks_wanted)
        wave: list[Task] = []
        spare = []
        taken: Counter[str] = Counter()
        while self._pending and len(wave) < size:
            task = self._pending.popleft()
            given = self.recipe.given_prompt(task)
            if taken[task.group] >= self._open[task.group]:
                spare += [task] if self._open[task.group] else []
            elif given and (reason := self._repeat(conversation_of(given))):
                self._settle(task, Drop(reason))
            else:
                taken[task.group] += self.recipe.rows_per_task
                wave.append(task)
        self._pending.extendleft(reversed(spare))
        return wave

    def _step(self, attempts: list[_Attempt], report: Callable[[], None], only_stored: bool = False) -> bool:
        """Ask what the attempts wait for. Returns whether any answer came."""
        waiting = [
            (attempt, at, ask)
            for attempt in attempts
            for at, ask in enumerate(attempt.asks)
            if not attempt.outcome and at not in attempt.answers
        ]
        has_answer = False
        for index, answer in self.teachers.answer([ask for _, _, ask in waiting], only_stored):
            has_answer = True
            attempt, at, _ = waiting[index]
            attempt.answers[at] = answer
            attempt.replies += 1
            if len(attempt.answers) == len(attempt.asks):
                attempt.advance()
            report()
        return has_answer

    def _settle(self, task: Task, outcome: MadeRow | Drop) -> None:
        if first := self._keep(task, 0, outcome):
            others = enumerate(first.rewordings, 1)
            kept = (self._keep(task, at, other) for at, other in others if self._open[task.group])
            self.by_task.append([first, *filter(None, kept)])

    def _keep(self, task: Task, at: int, outcome: MadeRow | Drop) -> MadeRow | None:
        """Note a task's row number `at` as made or as dropped."""
        if isinstance(outcome, MadeRow):
            reason = None if self.recipe.given_prompt(task) else self._repeat(outcome.example)
            if not reason:
                self.made[task.place * self.recipe.rows_per_task + at] = outcome
                self._open[task.group] -= 1
                return outcome
            outcome = Drop(reason, answer_text(outcome.example), prompt=prompt_text(outcome.example))
        source, prompt = self.recipe.describe(task)
        self.dropped.append(DroppedRow(outcome.reason, source, outcome.prompt or prompt, outcome.text, outcome.detail))
        return None

    def _repeat(self, chat: Conversation) -> str | None:
        if self._split:
            prompts = Prompts.of([chat])
            if prompts.found_in(self._split.withheld_prompts).any():
                return "repeats_held_out"
        return self._repeats.reason(chat)
