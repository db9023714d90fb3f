"""Evaluate a run of the stage classify: its labels against the references, and its confidence against its accuracy."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from core.data.examples import Conversation
from core.data.labels import LabelSet
from core.data.prepare import Examples
from core.data.tokens.classification import ClassificationEncoder, answer_of
from core.evaluate.cases import Case
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators.base import Evaluator, Progress, counting
from core.evaluate.metrics import AnswerKind
from core.evaluate.scoring import ModelResults, score_answers
from core.model.classifier_settings import ClassifierSettings

_SPARE_TOKENS = 32


class ClassifierEvaluator(Evaluator):
    """The base model has no head for these labels, so the run is compared with baselines alone."""

    evaluates_base = False

    @cached_property
    def labels(self) -> LabelSet:
        return ClassifierSettings.read(self.model_ref.weights_folder()).labels

    def build_cases(self, examples: Examples, indices: Iterable[int]) -> list[Case]:
        assert isinstance(self.encoder, ClassificationEncoder)
        without_reference = set(examples.with_flag("no_reference").tolist())
        cases = []
        for index in map(int, indices):
            example = examples.text_of(index)
            assert isinstance(example, Conversation)
            [sequence] = examples.sequences_of(index)
            reference = None if index in without_reference else answer_of(example)
            cases.append(Case(*examples.row_of(index), index, self.encoder.text_of(example), sequence, reference))
        return cases

    def find_kind(self) -> AnswerKind:
        return "label_lists" if self.labels.is_multi else "labels"

    def default_max_new_tokens(self) -> int:
        """A classifier generates nothing, but a baseline may. No text has more tokens than bytes."""
        return _SPARE_TOKENS + max(len((case.reference or "").encode()) for case in self.cases)

    def evaluate(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        in_order = model.predict([case.encoded_prompt for case in self.cases], counting(progress, len(self.cases)))
        return self.score_answers([each.text for each in in_order], [each.confidence for each in in_order])

    def score_answers(
        self, answers: Sequence[str | None], confidences: Sequence[float | None] | None = None
    ) -> ModelResults:
        """Both sides are read as the run read its labels, which a few references alone could not show."""
        cases = [replace(case, reference=self._standard(case.reference)) for case in self.cases]
        known = [self._standard(name) or "" for name in self.labels.names]
        results = score_answers(cases, [*map(self._standard, answers)], self.kind, confidences, known, as_text=False)
        return replace(results, columns=results.columns | {"answer": list(answers)})

    def _standard(self, answer: str | None) -> str | None:
        """One label as the run spells it, or several as a JSON list."""
        if answer is None:
            return None
        labels = self.labels.read(answer)
        return json.dumps(labels, ensure_ascii=False) if self.labels.is_multi else "".join(labels)
