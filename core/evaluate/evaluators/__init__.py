"""One evaluator for each kind of task. A stage's record names the one that evaluates its runs."""

from core.evaluate.evaluators.answers import AnswerEvaluator
from core.evaluate.evaluators.base import Evaluator, HeadEvaluator
from core.evaluate.evaluators.classifier import ClassifierEvaluator
from core.evaluate.evaluators.distillation import DistillationEvaluator
from core.evaluate.evaluators.preferences import PreferenceEvaluator, RewardModelEvaluator
from core.evaluate.evaluators.rewards import RewardEvaluator
from core.evaluate.scoring import ModelResults

__all__ = [
    "AnswerEvaluator",
    "ClassifierEvaluator",
    "DistillationEvaluator",
    "Evaluator",
    "HeadEvaluator",
    "ModelResults",
    "PreferenceEvaluator",
    "RewardEvaluator",
    "RewardModelEvaluator",
]
