"""`answer`: the teacher answers or labels the prompts that lack an answer."""

from core.config.synthesize_options import SynthesizeOptions
from core.data.examples import Example, prompt_text
from core.data.held_out.trainable import TrainableRow
from core.problems import Problem, UserError
from core.synthesize.recipes.answering import Answerer, hashes_of, with_answer
from core.synthesize.recipes.base import Ask, MadeRow, Steps, Task
from core.synthesize.recipes.given_prompts import GivenPromptsRecipe
from core.synthesize.row_form import Cells, RowForm
from core.synthesize.seed_data import SeedData, conversation_of, is_answered, place_of


class AnswerRecipe(GivenPromptsRecipe):
    name = "answer"

    def __init__(self, data: SeedData, options: SynthesizeOptions) -> None:
        super().__init__(data, options)
        if all(map(is_answered, data.rows)):
            raise UserError(Problem("synthesize_all_answered", "recipe", name=data.name))
        self._form = RowForm(data)
        self._answerer = Answerer(self)

    @property
    def default_instruction(self) -> str:
        return self._answerer.form.instruction

    def labels(self) -> list[str]:
        label_set = self._answerer.form.label_set
        return [*label_set.names] if label_set else []

    def known_examples(self) -> list[Example]:
        return [row.example for row in self.data.rows if is_answered(row)]

    def list_tasks(self) -> list[Task]:
        return self.shuffled([Task(place, row) for place, row in enumerate(self.data.rows) if not is_answered(row)])

    def steps_for(self, row: TrainableRow) -> Steps:
        shots = self._answerer.nearest(conversation_of(row))
        [reply] = yield [self._ask(row, shots)]
        answer = self._answerer.form.read(reply)
        cells = self._form.answered(row, answer)
        self._form.read(cells)
        return MadeRow(cells, with_answer(conversation_of(row), answer), hashes_of(shots), {"source": place_of(row)})

    def typical_asks(self, task: Task) -> list[Ask]:
        return [self._ask(task.subject, self._answerer.nearest(conversation_of(task.subject)))]

    def file_rows(self, made: dict[int, Cells]) -> list[Cells]:
        rows = enumerate(self.data.rows) if self.options.keep_real_rows else ()
        real = {place: self._form.copy(row) for place, row in rows if is_answered(row)}
        return self._form.with_roles(super().file_rows(real | made))

    def _ask(self, row: TrainableRow, shots: list[TrainableRow]) -> Ask:
        chat = conversation_of(row)
        temperature = self.temperature(0)
        seed = self.seed(prompt_text(chat)) if temperature else None
        return self._answerer.ask(chat, shots, self.instruction, temperature, seed)
