"""`expand`: more rows like the data's own. With labels, the rare ones get them first."""

import heapq
import random
from collections import Counter
from functools import cached_property
from statistics import fmean

from core.config.synthesize_options import SynthesizeOptions
from core.data.examples import Example, answer_text, prompt_text
from core.data.held_out.trainable import TrainableRow
from core.data.language import ENGLISH, is_clearly_not_in, language_of
from core.inference.chat_model import Request, estimate_tokens
from core.problems import Problem, UserError
from core.synthesize.recipes.answering import Answerer, hashes_of
from core.synthesize.recipes.base import Ask, Drop, MadeRow, Recipe, Steps, Task, as_json, object_schema, texts_in
from core.synthesize.row_form import Cells, RowForm
from core.synthesize.seed_data import SeedData, conversation_of, is_answered, is_text_chat, turn

_SHOTS = 4
_SHOT_CHARACTERS = 6000
_TRIES_A_ROW = 3
_FEWEST_ROWS = 20  # that are made unless the user says how many
_MOST_ROWS = 1000
_TEMPERATURE = 0.9
# One for each request. Asked the same thing many times, a model writes nearly the same.
_VARIATIONS = (
    "Use other words.",
    "Describe another situation.",
    "Begin it in another way.",
    "Make it a little shorter.",
    "Add a concrete detail.",
    "Write it as another person would.",
)


class ExpandRecipe(Recipe):
    name = "expand"

    def __init__(self, data: SeedData, options: SynthesizeOptions) -> None:
        super().__init__(data, options)
        self._form = RowForm(data)
        self._answerer = Answerer(self)
        answer_format = data.answer_format
        self._label_set = self._answerer.form.label_set or (answer_format and answer_format.label_set)
        self._seeds = self._seeds_by_group()
        if not self._seeds:
            raise UserError(Problem("synthesize_no_examples", "dataset", name=data.name))
        texts = [as_json(self._form.prompt_parts(row)) for rows in self._seeds.values() for row in rows[:200]]
        lengths = [*map(estimate_tokens, texts)]
        self._expected = round(fmean(lengths))
        self._limit = self.limit(max(128, min(3 * max(lengths), 4096)))

    @property
    def default_instruction(self) -> str:
        alike = (
            "It must fit the label that is named" if self._label_set else "It is of the same kind as the earlier ones"
        )
        return (
            f"You write examples of what users send, as training data. Write one new example at a time. {alike}, "
            "and has the language and the style of the earlier ones. It is no copy of them."
        )

    def labels(self) -> list[str]:
        return [*self._seeds] if self._label_set else []

    def known_examples(self) -> list[Example]:
        return [row.example for row in self.data.rows]

    @cached_property
    def quotas(self) -> dict[str, int]:
        return dict(Counter(self._groups))

    def list_tasks(self) -> list[Task]:
        numbers: Counter[str] = Counter()
        tasks = []
        for place, group in enumerate(self._groups * _TRIES_A_ROW):
            tasks.append(Task(place, numbers[group], group))
            numbers[group] += 1
        return tasks

    def steps(self, task: Task) -> Steps:
        shots = self._shots(task)
        like = shots[-1]
        [reply] = yield [self._ask(task, shots)]
        parts = texts_in(reply, [*self._form.prompt_parts(like)])
        written = "\n".join(parts.values())
        if self._is_in_other_language(written, shots):
            raise Drop("other_language", written)
        if self._label_set:
            answer = answer_text(like.example)
        else:
            chat = self._form.read(self._form.new(like, parts, None))
            examples = self._answerer.nearest(chat)
            [reply] = yield [self._answerer.ask(chat, examples, self._answer_instruction)]
            try:
                answer = self._answerer.form.read(reply)
            except Drop as drop:
                raise Drop(drop.reason, drop.text, drop.detail, written) from None
            shots += examples
        cells = self._form.new(like, parts, answer)
        return MadeRow(cells, self._form.read(cells), hashes_of(shots))

    def typical_asks(self, task: Task) -> list[Ask]:
        shots = self._shots(task)
        asks = [self._ask(task, shots)]
        if not self._label_set:
            chat = conversation_of(shots[-1])
            asks.append(self._answerer.ask(chat, self._answerer.nearest(chat), self._answer_instruction))
        return asks

    def describe(self, task: Task) -> tuple[str, str]:
        return task.group, ""

    def file_rows(self, made: dict[int, Cells]) -> list[Cells]:
        rows = self.data.rows if self.options.keep_real_rows else ()
        blank_is_no_label = bool(self._label_set and self._label_set.separator)
        real = [self._form.copy(row) for row in rows if is_answered(row) or blank_is_no_label]
        return self._form.with_roles([*real, *super().file_rows(made)])

    @property
    def _answer_instruction(self) -> str:
        """The user's own instruction may be about the answers too."""
        usual = self._answerer.form.instruction
        return (
            f"{usual}\n\nThe messages were written to this brief:\n{self.instruction}"
            if self.has_own_instruction
            else usual
        )

    def _seeds_by_group(self) -> dict[str, list[TrainableRow]]:
        """The rows that new ones are modelled on: by label, or else all as one group."""
        if not self._label_set:
            rows = self.data.examples or [*filter(is_text_chat, self.data.split.rows)]
            return {"": rows} if rows else {}
        seeds: dict[str, list[TrainableRow]] = {name: [] for name in self._label_set.names}
        for row in self.data.examples:
            # The label of a longer chat is not that of its first message.
            if sum(message["role"] == "user" for message in conversation_of(row).messages) == 1:
                for at in self._label_set.indices(answer_text(row.example)):
                    seeds[self._label_set.names[at]].append(row)
        wanted = [*seeds]
        if self.options.labels:
            if unknown := [name for name in self.options.labels if self._label_set.index(name) is None]:
                raise UserError(Problem("synthesize_label_unknown", "labels", label=unknown[0], name=self.data.name))
            wanted = [self._label_set.read(name)[0] for name in self.options.labels]
        return {name: seeds[name] for name in wanted if seeds[name]}

    @cached_property
    def _groups(self) -> list[str]:
        """For each row to make, its label: always the one that has the fewest rows so far."""
        seeds = len({id(row) for rows in self._seeds.values() for row in rows})
        wanted = self.options.num_rows or min(max(seeds, _FEWEST_ROWS), _MOST_ROWS)
        if not self._label_set:
            return [""] * wanted
        answers = (answer_text(row.example) for row in self.data.rows if is_answered(row))
        counts = Counter(label for answer in answers for label in self._label_set.read(answer))
        heap = sorted((counts[name], self.seed(name), name) for name in self._seeds)
        groups = []
        for _ in range(wanted):
            count, order, name = heap[0]
            heapq.heapreplace(heap, (count + 1, order, name))
            groups.append(name)
        return groups

    def _shots(self, task: Task) -> list[TrainableRow]:
        """A few rows of the task's group. The new row gets the labels and the system prompt of the last."""
        rng = random.Random(self.seed(task.group, task.subject))
        rows = self._seeds[task.group]
        like, *others = rng.sample(rows, min(len(rows), 10 * _SHOTS))
        if self._label_set and self._label_set.is_multi:
            labels = self._label_set.read(answer_text(like.example))
            others = [row for row in others if self._label_set.read(answer_text(row.example)) == labels]
        shots = [like]
        for row in others[: _SHOTS - 1]:
            if sum(len(prompt_text(shot.example)) for shot in (row, *shots)) <= _SHOT_CHARACTERS:
                shots.insert(0, row)
        return shots

    def _ask(self, task: Task, shots: list[TrainableRow]) -> Ask:
        """The examples stand as the teacher's own earlier replies, so no delimiter is needed, and none can be faked."""
        names = [*self._form.prompt_parts(shots[-1])]
        wanted = "example"
        if self._label_set:
            labels = self._label_set.read(answer_text(shots[-1].example))
            wanted += f" with the label{'s' * (len(labels) > 1)} {', '.join(map(as_json, labels))}"
        system = f"{self.instruction}\n\nReply only with JSON: {as_json(dict.fromkeys(names, '...'))}"
        messages = [turn("system", system), turn("user", f"Write an {wanted}.")]
        for number, shot in enumerate(shots, task.subject):
            variation = _VARIATIONS[number % len(_VARIATIONS)] if shot is shots[-1] else ""
            messages.append(turn("assistant", as_json(self._form.prompt_parts(shot))))
            messages.append(turn("user", f"Write a different {wanted}. {variation}".strip()))
        schema = object_schema({name: {"type": "string"} for name in names})
        request = Request(messages, schema, self._limit, self.seed(task.group, task.subject))
        return Ask(request, self.temperature(_TEMPERATURE), self._expected)

    @cached_property
    def _is_multilingual(self) -> bool:
        return language_of([prompt_text(row.example) for row in self.data.split.rows]).is_multilingual

    def _is_in_other_language(self, written: str, shots: list[TrainableRow]) -> bool:
        """Teachers slip into English, and hardly ever out of it."""
        if self.has_own_instruction or not self._is_multilingual:
            return False
        texts = ["\n".join(self._form.prompt_parts(shot).values()) for shot in shots]
        codes = {language_of([text]).code for text in texts} - {ENGLISH}
        has_english = any(all(is_clearly_not_in(text, code) for code in codes) for text in texts)
        return not has_english and all(is_clearly_not_in(written, code) for code in codes)
