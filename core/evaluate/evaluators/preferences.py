"""Evaluate how far a model prefers the chosen answers to the rejected ones."""

from collections.abc import Sequence

from core.data.tokens.encoded import Encoded
from core.evaluate.cases import Case
from core.evaluate.evaluated_model import EvaluatedModel
from core.evaluate.evaluators.answers import AnswerEvaluator, Completions, ModelWork
from core.evaluate.evaluators.base import HeadEvaluator, Progress
from core.evaluate.metrics import DIVISOR, LOSS, preference_metrics
from core.evaluate.scoring import Columns, ModelResults


class PreferenceEvaluator(AnswerEvaluator):
    """Adds each answer's mean log-probability to `AnswerEvaluator`. A KTO case may have only one of the two."""

    objective_metrics = ("margin", "preferred")

    def sides_of(self, case: Case) -> tuple[list[Encoded], ...]:
        return case.sequences, case.rejected_sequences

    def score(self, work: ModelWork, completions: Completions) -> ModelResults:
        results = super().score(work, completions)
        if not any(case.rejected_sequences or case.is_pair for case in self.cases):
            return results
        chosen, rejected = (
            [-float(row[LOSS] / row[DIVISOR]) if row[DIVISOR] else None for row in work.totals[:, side]]
            for side in (0, 1)
        )
        return results.preceded_by(
            preference_metrics(chosen, rejected, _destroyed(self.cases)), _columns(chosen, rejected)
        )


class RewardModelEvaluator(HeadEvaluator):
    """Compares a reward model's scores for the two answers of each pair."""

    objective_metrics = ("preferred", "margin")  # With no base to compare it with, a margin says little.

    def evaluate(self, model: EvaluatedModel, progress: Progress) -> ModelResults:
        sequences = [sequence for case in self.cases for sequence in (*case.sequences, *case.rejected_sequences)]
        scores = iter(self.logits(model, sequences, progress).view(-1, 2).tolist() if sequences else ())
        chosen, rejected = zip(*(next(scores) if case.sequences else (None, None) for case in self.cases), strict=True)
        return ModelResults(preference_metrics(chosen, rejected, _destroyed(self.cases)), _columns(chosen, rejected))


def _destroyed(cases: Sequence[Case]) -> list[int]:
    return [index for index, case in enumerate(cases) if case.is_pair and not case.sequences]


def _columns(chosen: Sequence[float | None], rejected: Sequence[float | None]) -> Columns:
    """The predictions file calls them `for` and `against`."""
    return {"for": list(chosen), "against": list(rejected)}
