"""Supervised fine-tuning and continued pretraining: TRL's `SFTTrainer`, on sequences that our encoder has labelled."""

from typing import Any

import torch
from torch.nn.functional import pad
from trl import SFTConfig, SFTTrainer

from core.config.options import Options
from core.data.examples import IGNORE_INDEX
from core.data.tokens.encoded import Encoded
from core.model.batches import pad_rows, padded_batch
from core.train import row_scores
from core.train.fast.path import FastPath
from core.train.micro_batches import MicroBatch, MicroBatchOutput
from core.train.parallel.data_parallel import Shard
from core.train.trainer import BaseTrainer
from core.train.validation import Validator


class LossValidator(Validator):
    """Reports the loss and, where answers are right or wrong, the share that greedy decoding would get right.

    In these stages `eval_accuracy` is that of generated answers, not of tokens.
    """

    def metrics(self, totals: list[float]) -> dict[str, float]:
        metrics = {"loss": super().metrics(totals)["loss"]}
        if self.has_exact_answers:
            hits = [float(not misses) for misses in self.row_scores["eval_misses"]]
            self.row_scores["eval_answer_accuracy"] = hits
            metrics["answer_accuracy"] = sum(hits) / len(hits)
        return metrics


class TokenLossTrainer(BaseTrainer):
    """A trainer whose loss is the cross-entropy, averaged over the trained tokens of the global batch."""

    validator_class = LossValidator

    def num_items(self, sequences: list[Encoded]) -> int:
        return sum(sequence.trained_tokens for sequence in sequences)

    def prepare_batch(self, sequences: list[Encoded]) -> Shard:
        two_untrained_tokens = Encoded([0, 0], [], 1)  # the cheapest filler
        return super().prepare_batch(sequences)._replace(filler=[two_untrained_tokens])


class SftTrainer(TokenLossTrainer, SFTTrainer):
    config_class = SFTConfig
    stock_only_arguments = BaseTrainer.stock_only_arguments | {"loss_type": "nll"}

    @staticmethod
    def config_arguments(options: Options, batch_size: int) -> dict[str, Any]:
        return {"dataset_kwargs": {"skip_prepare_dataset": True}}

    def compute_fast(self, path: FastPath, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        return path.token_loss(model, sequences)

    def self_check_batch(self, sequences: list[Encoded]) -> MicroBatch:
        """No examples: the self-check of the model itself has compared this loss."""
        return []

    def compute_micro_batch(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """TRL's loss, with each token's term multiplied by its weight. By default `compute_fast` runs instead."""
        multiple = self.stock_path.pad_to_multiple_of
        batch = padded_batch(sequences, self.model, self.context.encoder.vision, multiple)
        labels = [sequence.labels for sequence in sequences]
        batch["labels"] = pad_rows(labels, IGNORE_INDEX, self.model.device, multiple)
        weights = pad_rows([sequence.weights for sequence in sequences], 0.0, self.args.device, multiple)
        captured = []

        # TRL calls the model with `fused_lm_head=True`, which returns `log_probs` and `is_top1` in place of logits.
        def apply_weights(module: torch.nn.Module, args: Any, output: Any) -> None:
            if getattr(output, "log_probs", None) is not None:
                # `offset` is -1, since nothing predicts the first token, plus prompt tuning's virtual tokens.
                offset = output.log_probs.shape[1] - weights.shape[1]
                captured.append((output, output.log_probs.detach()))
                output.log_probs = output.log_probs * pad(weights, (offset, 0)).to(output.log_probs)

        # TRL divides by `num_items_in_batch`, and by default multiplies by the number of ranks. We want the plain sum.
        trl_factor = self.accelerator.num_processes if self.args.average_tokens_across_devices else 1
        with model.register_forward_hook(apply_weights):
            loss = self.compute_loss(model, self.to_device(batch), num_items_in_batch=trl_factor)
        output, unweighted_log_probs = captured[0]
        aux_loss = self.aux_loss_coef * output.aux_loss if self.aux_loss_coef else None
        if self.args.loss_type == "dft":  # Its factor is a token's probability, which TRL took after the weighting.
            loss = -(output.log_probs * unweighted_log_probs.exp()).sum()
        elif aux_loss is not None:
            loss = loss - aux_loss  # TRL has added it.
        rows = None
        if not torch.is_grad_enabled():
            starts = [weights.shape[1] - output.log_probs.shape[1]] * len(sequences)
            rows = row_scores.from_padded(sequences, -output.log_probs, output.is_top1, starts)
        return MicroBatchOutput(loss, output.is_top1.sum(), aux_loss, rows)
