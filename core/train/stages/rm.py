"""Training a reward model: TRL's `RewardTrainer`, on a decoder with a value head."""

from typing import Any

import torch
import trl
from transformers.modeling_outputs import SequenceClassifierOutput

from core.data.tokens.encoded import Encoded
from core.model.private.accelerate import without_metrics
from core.model.value_head import scores_as_logits, scores_of
from core.train.fast.path import FastPath
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.stages.dpo import PairwiseTrainer, chosen_first, side_by_side
from core.train.trainer import TrainerContext


class RewardTrainer(PairwiseTrainer, trl.RewardTrainer):
    config_class = trl.RewardConfig

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        kwargs["model"].config.num_labels = 1  # TRL takes only a model that gives one score.
        super().__init__(context, **kwargs)

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        batch = self.collate_pairs(sequences)
        del batch["completion_mask"]
        with scores_as_logits(self.model, batch["attention_mask"]):
            mean_loss, output = self.compute_loss(model, batch, return_outputs=True)
        chosen, rejected = output.logits[:, 0].chunk(2)
        return self.pairwise_output(mean_loss * len(sequences), chosen - rejected)

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        states = path.hidden_states(model, [*map(_with_one_target_after, side_by_side(sequences))])
        scores = chosen_first(scores_of(self.model, states))
        output = SequenceClassifierOutput(logits=scores)
        with without_metrics(self.accelerator):
            mean_loss = self.compute_loss(lambda **_: output, {"attention_mask": torch.ones_like(scores)})
        chosen, rejected = scores[:, 0].chunk(2)
        return self.pairwise_output(mean_loss * len(sequences), chosen - rejected)


def _with_one_target_after(sequence: Encoded) -> Encoded:
    """The score comes from the last token's state, which is the one that would predict a token after the end."""
    end = len(sequence.input_ids)
    return Encoded([*sequence.input_ids, 0], [(end, end + 1, 1.0)])
