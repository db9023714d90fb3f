"""Evaluate a model by the rewards that its run was trained on."""

from core.config.job_options import EvaluateOptions
from core.data.tokens.encode import Encoder
from core.evaluate.evaluators.answers import AnswerEvaluator, Completions, ModelWork
from core.evaluate.metrics import mean
from core.evaluate.rows import EvaluationRows
from core.evaluate.scoring import ModelResults
from core.rewards.combined import CombinedReward
from core.runs.model_ref import ModelRef


class RewardEvaluator(AnswerEvaluator):
    """Adds each completion's reward to `AnswerEvaluator`. Plain text has no prompts, and so no rewards."""

    objective_metrics = ("reward",)
    reads_whole_answers = True

    def __init__(self, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, rows: EvaluationRows) -> None:
        super().__init__(model_ref, options, encoder, rows)
        assert model_ref.run
        self._reward = CombinedReward(model_ref.options, model_ref.run) if self._has_prompts else None

    @property
    def _has_prompts(self) -> bool:
        return bool(self.cases[0].encoded_prompt.metadata)

    def default_max_new_tokens(self) -> int:
        if not self._has_prompts:
            return super().default_max_new_tokens()
        return int(self.model_ref.options.max_completion_length)

    def score(self, work: ModelWork, completions: Completions) -> ModelResults:
        results = super().score(work, completions)
        if not self._reward:
            return results
        prompts = [self.cases[index].encoded_prompt for index in completions]
        all_rewards = zip(completions, self._reward(prompts, list(completions.values())), strict=True)
        rewards = {index: reward for index, reward in all_rewards if reward is not None}
        metrics = {"reward": mean(list(rewards.values())).on_cases(rewards)} if rewards else {}
        columns = {"reward": [rewards.get(index) for index in range(len(self.cases))]}
        return results.preceded_by(metrics, columns)
