"""Choose the recipe that fits the data, and estimate what it will take. No teacher is asked."""

import math
from dataclasses import dataclass
from statistics import median
from typing import Any

from core.config.declaration import AUTO
from core.config.synthesize_options import SynthesizeOptions
from core.data.read import DOCUMENT_FORMATS, RICH_TEXT_FORMATS
from core.synthesize.recipes.answer import AnswerRecipe
from core.synthesize.recipes.base import Recipe
from core.synthesize.recipes.documents import DocumentsRecipe
from core.synthesize.recipes.expand import ExpandRecipe
from core.synthesize.recipes.prefer import PreferRecipe
from core.synthesize.seed_data import SeedData, is_answered

RECIPES: dict[str, type[Recipe]] = {
    recipe.name: recipe for recipe in (AnswerRecipe, DocumentsRecipe, ExpandRecipe, PreferRecipe)
}
_ESTIMATED_TASKS = 40
_SHORTEST_DOCUMENT = 100  # bytes. A table's shorter texts are prompts.
_QUESTION_MARKS = ("?", "？", "؟")


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    fitting: list[str]  # the recipes that fit the data, the best first

    @staticmethod
    def of(options: SynthesizeOptions) -> "Plan":
        """The plan for options whose paths are located."""
        data = SeedData(options)
        fitting = _fitting_recipes(data, options)
        return Plan(RECIPES[fitting[0] if options.recipe == AUTO else options.recipe](data, options), fitting)

    def outline(self) -> dict[str, Any]:
        """What the whole job will do. The tokens are estimated from its first tasks, as if no row were dropped."""
        recipe = self.recipe
        rows = sum(recipe.quotas.values())
        task_count = math.ceil(rows / recipe.rows_per_task)
        tasks = recipe.tasks[: min(task_count, _ESTIMATED_TASKS)]
        asks = [ask for task in tasks for ask in recipe.typical_asks(task)]
        scale = task_count / len(tasks)
        prompt_tokens = round(scale * sum(ask.request.estimated_prompt_tokens() for ask in asks))
        completion_tokens = round(scale * sum(ask.expected_tokens for ask in asks))
        return {
            "recipe": recipe.name,
            "recipes": [*dict.fromkeys([*self.fitting, recipe.name])],
            "instruction": recipe.instruction,
            "default_instruction": recipe.default_instruction,
            "labels": recipe.labels(),
            "rows": rows,
            "real_rows": len(recipe.file_rows({})),
            "requests": round(scale * len(asks)),
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "tokens": prompt_tokens + completion_tokens,
        }


def _fitting_recipes(data: SeedData, options: SynthesizeOptions) -> list[str]:
    if not data.formats.isdisjoint(RICH_TEXT_FORMATS) or (options.recipe == "documents" and not data.is_text):
        return ["documents"]
    if data.is_text:
        are_prompts = options.labels or options.json_schema or _are_prompts(data)
        fitting = ["answer", "expand", "prefer", "documents"] if are_prompts else ["documents", "answer"]
    elif all(map(is_answered, data.rows)):
        fitting = ["expand", "prefer"]
    else:
        fitting = ["expand", "answer", "prefer"] if _blank_is_no_label(data) else ["answer", "expand", "prefer"]
    if data.has_pairs or data.dataset_type.has_rejected or options.rejected_model or options.judge_model:
        return [*dict.fromkeys(["prefer", *fitting])]
    return fitting


def _are_prompts(data: SeedData) -> bool:
    texts = [text.content.strip() for text in data.texts]
    if not texts:
        return False
    are_questions = 2 * sum(text.endswith(_QUESTION_MARKS) for text in texts) > len(texts)
    is_table = data.formats.isdisjoint(DOCUMENT_FORMATS)
    return are_questions or (is_table and median(len(text.encode()) for text in texts) < _SHORTEST_DOCUMENT)


def _blank_is_no_label(data: SeedData) -> bool:
    """Among labels such as `a; b`, a classifier reads a blank so. If most are blank, they are yet to be labelled."""
    label_set = data.answer_format and data.answer_format.label_set
    return bool(label_set and label_set.separator) and 2 * sum(map(is_answered, data.rows)) > len(data.rows)
