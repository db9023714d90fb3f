"""The base of the recipes whose tasks are rows of the data, for which the teacher writes only answers."""

from abc import abstractmethod

from core.data.examples import prompt_text
from core.data.held_out.trainable import TrainableRow
from core.synthesize.recipes.base import Drop, Recipe, Steps, Task
from core.synthesize.seed_data import is_text_chat, place_of


class GivenPromptsRecipe(Recipe):
    @abstractmethod
    def steps_for(self, row: TrainableRow) -> Steps:
        """`steps` for a row that has only text."""

    def given_prompt(self, task: Task) -> TrainableRow:
        row: TrainableRow = task.subject
        return row

    def steps(self, task: Task) -> Steps:
        if not is_text_chat(task.subject):
            raise Drop("has_tools")
        return (yield from self.steps_for(task.subject))

    def describe(self, task: Task) -> tuple[str, str]:
        return place_of(task.subject), prompt_text(task.subject.example)
