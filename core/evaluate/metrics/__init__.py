"""The metrics. Each is a function of sums over cases, so that any bootstrap resample can be scored. No torch."""

from core.evaluate.metrics.answers import answer_metrics, answer_scores
from core.evaluate.metrics.base import LOWER_IS_BETTER, PROPORTIONS, AnswerScores, Metric, mean
from core.evaluate.metrics.confidence import confidence_metrics
from core.evaluate.metrics.kinds import LEADING_METRICS, AnswerKind, answer_kind
from core.evaluate.metrics.likelihood import CORRECT, DIVISOR, LOSS, TOKENS, loss_metrics, preference_metrics

__all__ = [
    "CORRECT",
    "DIVISOR",
    "LEADING_METRICS",
    "LOSS",
    "LOWER_IS_BETTER",
    "PROPORTIONS",
    "TOKENS",
    "AnswerKind",
    "AnswerScores",
    "Metric",
    "answer_kind",
    "answer_metrics",
    "answer_scores",
    "confidence_metrics",
    "loss_metrics",
    "mean",
    "preference_metrics",
]
