"""The private names of TRL's trainers that we use. Each mixin goes before TRL's trainer among a class's bases."""

from collections.abc import Callable
from typing import Any

import torch


def discard_trl_metrics(trainer: Any) -> None:
    """Empty the lists in which TRL's trainers collect their metrics. transformers' own `Trainer` has none."""
    for collected in getattr(trainer, "_metrics", {}).values():
        collected.clear()


class PretokenizedMixin:
    """Stops `DPOTrainer`, `KTOTrainer` and `RewardTrainer` from tokenizing. Only `SFTTrainer` has an option for it."""

    def _prepare_dataset(self, dataset: Any, processing_class: Any, args: Any, dataset_name: str) -> Any:
        return dataset


class KlEstimateMixin:
    """Gives `KTOTrainer` a ready KL estimate, where it would run both models on mismatched completions."""

    kl_estimate: torch.Tensor  # (1,)
    ref_model: Any

    def _compute_kl_logps(self, model: torch.nn.Module, batch: Any) -> torch.Tensor:
        # TRL subtracts the reference's result from the policy's, and takes the mean.
        return torch.zeros_like(self.kl_estimate) if model is self.ref_model else self.kl_estimate


class RolloutMixin:
    """Lets `GRPOTrainer` and `RLOOTrainer` score completions that we sample, from prompts that are tokenized."""

    def sample_rollouts(self) -> list[list[int]]:
        """The token ids of one completion for each prompt that `generate_and_score` was given."""
        raise NotImplementedError

    def score_rollouts(self, model: torch.nn.Module, width: int) -> torch.Tensor:
        """The policy's or the reference's log-probabilities of those completions' tokens: (rollouts, width)."""
        raise NotImplementedError

    def generate_and_score(self, prompt_ids: list[list[int]]) -> dict[str, Any]:
        """Call `sample_rollouts`, `score_rollouts` and the reward function, and return the inputs of `compute_loss`."""
        self._rollout_prompt_ids = prompt_ids
        rows = [{"prompt": ""} for _ in prompt_ids]
        return self._generate_and_score_completions(rows)  # type: ignore[attr-defined]

    def stock_log_probs(self, model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        """TRL's own log-probabilities, in the shape of the batch's `completion_ids`, with 0 at padding."""
        ids, mask = (torch.cat([batch[f"prompt_{part}"], batch[f"completion_{part}"]], 1) for part in ("ids", "mask"))
        width = batch["completion_ids"].shape[1]
        log_probs, _, _ = super()._get_per_token_logps_and_entropies(model, ids, mask, width)  # type: ignore[misc]
        return log_probs * batch["completion_mask"].to(log_probs.device)

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, Any, Any]:
        if not kwargs.get("compute_entropy"):  # Only the loss asks for that.
            return self.score_rollouts(model, logits_to_keep), None, None
        stock = super()._get_per_token_logps_and_entropies  # type: ignore[misc]
        return stock(model, input_ids, attention_mask, logits_to_keep, *args, **kwargs)

    def _tokenize_prompts(self, prompts: list[Any]) -> tuple[list[list[int]], None, dict[str, Any]]:
        return self._rollout_prompt_ids, None, {}


class GrpoRolloutMixin(RolloutMixin):
    def _generate_single_turn(self, *_: Any, **__: Any) -> tuple[list[list[int]], None, None]:
        return self.sample_rollouts(), None, None  # Only for vLLM does TRL want log-probabilities and a sampling mask.


class RlooRolloutMixin(RolloutMixin):
    def _generate_single_turn(self, *_: Any, **__: Any) -> list[list[int]]:
        return self.sample_rollouts()


class DivergenceMixin:
    """Lets `DistillationTrainer` take its loss on hidden states that we compute, with no padding among them."""

    teacher_models: dict[None, Any]

    def summed_divergence(
        self, model: torch.nn.Module, student_states: Callable[[Any], torch.Tensor], teacher_states: torch.Tensor
    ) -> torch.Tensor:
        """TRL's divergence, summed over the tokens.

        Both states are (tokens, hidden). `student_states` is given the unwrapped model, within DDP's forward pass.
        """
        self._states = student_states, teacher_states
        one_row = torch.ones((1, len(teacher_states)), dtype=torch.long, device=teacher_states.device)
        inputs = dict.fromkeys(("completion_ids", "completion_mask"), one_row)
        inputs |= dict.fromkeys(("prompt_ids", "prompt_mask"), one_row[:, :0])
        try:
            return self.compute_loss(model, inputs, num_items_in_batch=1)  # type: ignore[attr-defined]
        finally:
            del self._states

    def _get_last_hidden_state(self, model: torch.nn.Module, *_: Any) -> torch.Tensor:
        student_states, teacher_states = self._states
        return (teacher_states if model is self.teacher_models[None] else student_states(model))[None]
