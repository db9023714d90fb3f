"""Training on answers marked good or bad: TRL's `KTOTrainer`, with its KL term estimated over the global batch."""

from typing import Any

import torch
from trl import KTOConfig, KTOTrainer

from core.config.options import Options
from core.data.examples import IGNORE_INDEX
from core.data.tokens.encoded import Encoded
from core.model.batches import Batch, completion_batch
from core.model.private.trl import KlEstimateMixin
from core.train.fast.fallback import Work
from core.train.fast.flat import to_device
from core.train.fast.path import FastPath
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard, StepPlan
from core.train.stages.log_ratios import LogRatioTrainer, record_log_probs
from core.train.trainer import TrainerContext

_MADE_UP_KL = 2.0


class KtoTrainer(LogRatioTrainer, KlEstimateMixin, KTOTrainer):
    config_class = KTOConfig

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        super().__init__(context, **kwargs)
        self.args.train_sampling_strategy = context.options.train_sampling_strategy
        self.kl_estimate = torch.zeros(1, device=self.args.device)

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        return {
            "beta": options.pref_beta,
            "desirable_weight": options.kto_chosen_weight,
            "undesirable_weight": options.kto_rejected_weight,
            # TRL mismatches the answers once, and so refuses to shuffle. We do it in each step, and undo this setting.
            "train_sampling_strategy": "sequential",
        }

    def dummy_example(self, sequence: Encoded) -> Encoded:
        return sequence._replace(is_desirable=True)

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        self.kl_estimate = torch.full_like(self.kl_estimate, _MADE_UP_KL)
        return [sequence._replace(is_desirable=number != 1) for number, sequence in enumerate(sequences)]

    def recurring_sequences(self, sequences: list[Encoded], is_training: bool) -> list[Encoded]:
        """Shuffling gives each prompt another mismatched answer in each epoch. Otherwise those come again too."""
        is_shuffled = is_training and self.context.options.train_sampling_strategy == "random"
        return sequences if is_shuffled else sequences + self._mismatched(sequences)

    @torch.no_grad()
    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        """Estimate the KL term: the mean log-ratio of policy and reference, for each prompt with another's answer."""
        total = self.in_micro_batches(self.data_parallel.shard(self._mismatched(sequences)), self._sum_log_ratios)
        self.kl_estimate = total / len(sequences)
        return super().prepare_batch(sequences)

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        good = self._labels(sequences)
        with record_log_probs(model, self.ref_model, self.args.device) as log_probs:
            mean_loss = self.compute_loss(model, self._collate(sequences) | {"label": good})
        return self._output(mean_loss, log_probs.log_ratios(), good)

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """The loss is written out here, since TRL's selects rows by their labels, which waits for the GPU."""
        good = self._labels(sequences)
        reference = self.reference_log_probs(sequences)
        policy = path.log_probs(model, sequences)
        log_ratios = policy.rows(self.stock_path.pad_to_multiple_of).sum(1) - reference
        kl = self.kl_estimate.clamp(min=0) if self.calculate_KL else 0  # Without it, this is `apo_zero_unpaired`.
        gains = self.beta * (log_ratios - kl)
        losses = torch.where(
            good, self.desirable_weight * (-gains).sigmoid(), self.undesirable_weight * gains.sigmoid()
        )
        aux_loss = 0 if policy.router_loss is None else self.aux_loss_coef * policy.router_loss
        return self._output(losses.mean() + aux_loss, log_ratios.detach(), good)

    def metrics_from_sums(self, num_items: float, sums: list[float]) -> dict[str, float]:
        num_good, good_rewards, num_bad, bad_rewards, correct = sums
        metrics = {"accuracy": correct / num_items}
        if num_good and num_bad:
            metrics["margin"] = good_rewards / num_good - bad_rewards / num_bad
        return metrics

    def _labels(self, sequences: MicroBatch) -> torch.Tensor:
        return to_device([bool(sequence.is_desirable) for sequence in sequences], self.args.device)

    def _output(self, mean_loss: torch.Tensor, log_ratios: torch.Tensor, good: torch.Tensor) -> MicroBatchOutput:
        rewards = self.beta * log_ratios
        correct = torch.where(good, rewards > 0, rewards < 0)
        sums = torch.stack([good, good * rewards, ~good, ~good * rewards, correct]).sum(1)
        return MicroBatchOutput(mean_loss * len(good), sums, row_scores={"accuracy": correct})

    def _mismatched(self, sequences: list[Encoded]) -> list[Encoded]:
        """Each prompt, with the answer of the example before it."""
        cutoff = self.context.options.cutoff_len
        assert isinstance(cutoff, int)
        return [_with_answer_of(sequence, sequences[i - 1]).truncate(cutoff) for i, sequence in enumerate(sequences)]

    def _sum_log_ratios(self, step_plan: StepPlan) -> torch.Tensor:
        """The sum over all ranks' sequences, with the shape (1,)."""

        def own_sum(work: Work) -> torch.Tensor:
            return torch.stack([self._log_ratio(micro_batch) * weight for micro_batch, weight in work]).sum()

        total = self.fallback.run(own_sum, step_plan.micro_batches, lambda total: bool(total.isfinite()))
        return self.accelerator.reduce(total[None])

    def _log_ratio(self, sequences: MicroBatch) -> torch.Tensor:
        """Summed over the sequences."""
        self.execution.begin(sequences)
        if isinstance(path := self.execution.path, FastPath):
            policy = path.log_probs(self.model, sequences).rows(self.stock_path.pad_to_multiple_of).sum(1)
            return (policy - self.reference_log_probs(sequences)).sum()
        batch = self._collate(sequences)
        labels = batch["input_ids"].masked_fill(batch.pop("completion_mask") == 0, IGNORE_INDEX)
        policy = self.model(**batch, labels=labels, fused_lm_head=True).log_probs
        reference = self.ref_model(**batch, labels=labels, fused_lm_head=True).log_probs
        return policy.sum() - reference.sum()

    def _collate(self, sequences: MicroBatch) -> Batch:
        vision, multiple = self.context.encoder.vision, self.stock_path.pad_to_multiple_of
        return self.to_device(completion_batch(sequences, self.model, vision, multiple))


def _with_answer_of(sequence: Encoded, other: Encoded) -> Encoded:
    """The prompt of `sequence`, followed by the answer of `other`."""
    prompt_length = sequence.spans[0][0]
    answer = other.input_ids[other.spans[0][0] : other.spans[-1][1]]
    input_ids = sequence.input_ids[:prompt_length] + answer
    return Encoded(input_ids, [(prompt_length, len(input_ids), 1.0)], prompt_length, sequence.images)
