"""Training on preference pairs: DPO and its variants through TRL's `DPOTrainer`, and the reference-free losses."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import logsigmoid, pad
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer
from trl.trainer.utils import FusedCausalLMOutput

from core.config.options import Options
from core.data.examples import IGNORE_INDEX
from core.data.tokens.encoded import Encoded
from core.model.batches import Batch, chosen_then_rejected, completion_batch
from core.model.private.accelerate import without_metrics
from core.train.fast.flat import to_device
from core.train.fast.path import FastPath
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.stages.log_ratios import LogRatioTrainer, record_log_probs
from core.train.stages.sft import SftTrainer
from core.train.trainer import BaseTrainer

_MAX_LOG_PROB = -1e-7  # ORPO's odds of a certain answer would be infinite.


class PairwiseTrainer(BaseTrainer):
    """A trainer whose loss is a mean over pairs of a chosen and a rejected answer."""

    metric_names = ("accuracy", "margin")
    _sft_tokens_per_pair = 1.0  # on average, in the current global batch

    def dummy_example(self, sequence: Encoded) -> Encoded:
        half = sequence.truncate(max(sequence.length // 2, 2))
        return half._replace(rejected=half._replace(input_ids=half.input_ids[::-1]))  # The two share no prefix.

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        pairs = [chosen._replace(rejected=rejected) for chosen, rejected in pairwise(sequences)]
        self._count_sft_tokens(pairs)
        return pairs

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        self._count_sft_tokens(sequences)
        return super().prepare_batch(sequences)

    def collate_pairs(self, pairs: MicroBatch) -> Batch:
        """A batch of (2 * pairs, length): the chosen sequences, and then the rejected ones."""
        vision, multiple = self.context.encoder.vision, self.stock_path.pad_to_multiple_of
        return self.to_device(completion_batch(chosen_then_rejected(pairs), self.model, vision, multiple))

    def sft_tokens(self, pair: Encoded) -> int:
        """The number of tokens that an added SFT loss on the chosen answer is a mean over."""
        return pair.trained_tokens

    @staticmethod
    def pairwise_output(loss: torch.Tensor, margins: torch.Tensor) -> MicroBatchOutput:
        """`margins` (pairs,) are the chosen answers' rewards less the rejected ones'."""
        correct = margins > 0
        sums = torch.stack([correct.sum(), margins.detach().sum()])
        return MicroBatchOutput(loss, sums, row_scores={"accuracy": correct})

    def _count_sft_tokens(self, pairs: list[Encoded]) -> None:
        self._sft_tokens_per_pair = sum(map(self.sft_tokens, pairs)) / len(pairs)


class DpoTrainer(PairwiseTrainer, LogRatioTrainer, DPOTrainer):
    config_class = DPOConfig
    loss_types: list[str]
    loss_weights: list[float]
    stock_only_arguments = BaseTrainer.stock_only_arguments | {"ld_alpha": None, "use_weighting": False}

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        return {"beta": options.pref_beta, "loss_type": [options.pref_loss]}

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        with self._with_sft_loss(sequences), record_log_probs(model, self.ref_model, self.args.device) as log_probs:
            mean_loss = self.compute_loss(model, self.collate_pairs(sequences))
        chosen, rejected = log_probs.log_ratios().chunk(2)
        return self.pairwise_output(mean_loss * len(sequences), self.beta * (chosen - rejected))

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        sides, multiple = side_by_side(sequences), self.stock_path.pad_to_multiple_of
        reference = chosen_first(self.reference_log_probs(sides))
        policy = path.log_probs(model, sides)
        log_probs, mask = chosen_first(policy.rows(multiple)), chosen_first(policy.mask(multiple))
        loss = self._trl_loss(log_probs, mask, policy.router_loss, reference) * len(sequences)
        if sft_weight := self.context.options.pref_ftx:  # TRL's would select tokens by a mask, which waits for the GPU.
            loss = loss - sft_weight * log_probs[: len(sequences)].sum() / self._sft_tokens_per_pair
        chosen, rejected = (log_probs.detach().sum(1) - reference).chunk(2)
        return self.pairwise_output(loss, self.beta * (chosen - rejected))

    def _trl_loss(
        self, log_probs: torch.Tensor, mask: torch.Tensor, router_loss: torch.Tensor | None, reference: torch.Tensor
    ) -> torch.Tensor:
        """TRL's mean loss, for a policy that gave `log_probs` where `mask` is true. Both are (2 * pairs, width)."""
        zeros = torch.zeros_like(log_probs)  # for TRL's metrics, which we do not log
        unused = {"entropy": zeros, "mean_logits": zeros.as_subclass(_Unindexed), "is_top1": zeros.bool()}
        output = FusedCausalLMOutput(log_probs=log_probs, aux_loss=router_loss, **unused)
        completion_mask = pad(mask.long(), (1, 0))  # as after a prompt of one token
        inputs = dict.fromkeys(("input_ids", "attention_mask", "completion_mask"), completion_mask)
        inputs["ref_chosen_logps"], inputs["ref_rejected_logps"] = reference.chunk(2)
        self.precompute_ref_logps = True
        try:
            with without_metrics(self.accelerator):
                return self.compute_loss(lambda **_: output, inputs)
        finally:
            self.precompute_ref_logps = False

    @contextmanager
    def _with_sft_loss(self, pairs: MicroBatch) -> Iterator[None]:
        """Within it TRL adds `pref_ftx`'s loss, weighed so that the micro-batches' add up to the step's mean."""
        loss_types, loss_weights = self.loss_types, self.loss_weights
        if sft_weight := self.context.options.pref_ftx:
            tokens_per_pair = sum(map(self.sft_tokens, pairs)) / len(pairs)
            self.loss_types = [*loss_types, "sft"]
            self.loss_weights = [*loss_weights, sft_weight * tokens_per_pair / self._sft_tokens_per_pair]
        try:
            yield
        finally:
            self.loss_types, self.loss_weights = loss_types, loss_weights


class _Unindexed(torch.Tensor):
    """The input of a metric that nobody reads. It ignores indexing, since selecting by a mask waits for the GPU."""

    def __getitem__(self, index: Any) -> torch.Tensor:
        return self


class ReferenceFreeTrainer(PairwiseTrainer, SFTTrainer):
    """ORPO and SimPO, on `SFTTrainer`'s fused LM head.

    TRL's experimental trainers for them hold all logits at once, and tokenize by themselves.
    """

    config_class = SFTConfig
    config_arguments = staticmethod(SftTrainer.config_arguments)

    def sft_tokens(self, pair: Encoded) -> int:
        """As in TRL, ORPO's SFT loss covers the prompt too, unless that has images."""
        return pair.trained_tokens if pair.images else pair.spans[-1][1] - 1

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        batch = self.collate_pairs(sequences)
        completion_mask = batch.pop("completion_mask").bool()  # (2 * pairs, length)
        label_mask = completion_mask
        if self.context.options.pref_loss == "orpo" and not sequences[0].images:
            label_mask = completion_mask.flip(1).cumsum(1).flip(1).bool()  # every token up to the completion's last
        labels = batch["input_ids"].masked_fill(~label_mask, IGNORE_INDEX)
        output = model(**batch, labels=labels, fused_lm_head=True)
        log_probs = output.log_probs[:, 1 - labels.shape[1] :]  # (2 * pairs, length - 1), without any virtual tokens
        return self._output(log_probs, completion_mask[:, 1:])

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        sides, multiple = side_by_side(sequences), self.stock_path.pad_to_multiple_of
        is_answer = [[True] * side.trained_tokens for side in sides]
        if self.context.options.pref_loss == "orpo":
            is_answer[::2] = [[*map(bool, pair.weights[1 : pair.spans[-1][1]])] for pair in sequences]
            sides[::2] = [pair._replace(spans=[(1, pair.spans[-1][1], 1.0)]) for pair in sequences]
        log_probs = path.log_probs(model, sides).rows(multiple)
        padded = [row + [False] * (log_probs.shape[1] - len(row)) for row in is_answer]
        answer_mask = to_device(np.array(padded), log_probs.device)
        return self._output(chosen_first(log_probs), chosen_first(answer_mask))

    def _output(self, log_probs: torch.Tensor, answer_mask: torch.Tensor) -> MicroBatchOutput:
        """Both are (2 * pairs, width). Under ORPO, `log_probs` has every token of the SFT loss, and 0 elsewhere."""
        options = self.context.options
        beta = float(options.pref_beta)
        chosen, rejected = ((log_probs * answer_mask).sum(1) / answer_mask.sum(1)).chunk(2)
        margins = beta * (chosen - rejected)
        if options.pref_loss == "simpo":
            return self.pairwise_output(-logsigmoid(margins - options.simpo_gamma).sum(), margins)
        sft_loss = -log_probs[: len(chosen)].sum() / self._sft_tokens_per_pair
        return self.pairwise_output(
            sft_loss - beta * logsigmoid(_log_odds(chosen) - _log_odds(rejected)).sum(), margins
        )


def side_by_side(pairs: MicroBatch) -> list[Encoded]:
    """Each chosen sequence, followed by its rejected one, so that the fast path computes their prompt once."""
    return [side for pair in pairs for side in pair.sides]


def chosen_first(values: torch.Tensor) -> torch.Tensor:
    """Reorder rows from `side_by_side` to TRL's layout: all chosen sequences, and then all rejected ones."""
    return torch.cat([values[::2], values[1::2]])


def _log_odds(log_prob: torch.Tensor) -> torch.Tensor:
    """log(p / (1 - p))"""
    return log_prob - torch.log(-torch.expm1(log_prob.clamp(max=_MAX_LOG_PROB)))
