"""Preference pairs: TRL's DPO trainer, and on its fused head the two losses that need no reference model."""

from typing import Any

import torch
from torch.nn.functional import logsigmoid
from trl import DPOConfig, DPOTrainer

from core.config.options import Options
from core.data.encoded import Encoded
from core.data.examples import IGNORE
from core.model.batches import Batch, both_sides, with_answers
from core.train.passes import Result
from core.train.stepping import Setting, Stepped

_LEAST_SURPRISE = -1e-7  # ORPO's odds of a certain answer would be infinite.


class Paired(Stepped, DPOTrainer):
    config_class = DPOConfig
    measures = ("accuracy", "margin")

    def __init__(self, setting: Setting, **arguments: Any) -> None:
        # Without a reference, TRL would make itself one.
        super().__init__(setting, ref_model=setting.reference or _Nothing(arguments["model"]), **arguments)
        self._tokens_a_pair = 1.0

    @staticmethod
    def arguments(options: Options, examples: int) -> dict[str, Any]:
        losses = [options.pref_loss if options.needs_reference else "sigmoid"]
        return {"beta": options.pref_beta, "loss_type": losses + ["sft"] * bool(options.effective("pref_ftx"))}

    def trial(self, sequence: Encoded) -> Encoded:
        half = sequence.cut(max(sequence.length // 2, 2))
        return half._replace(rival=half)

    def prepared(self, sequences: list[Encoded]) -> list[Encoded]:
        self._tokens_a_pair = sum(map(self._supervised, sequences)) / len(sequences)
        return sequences

    def compute_pass(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result:
        options, count = self.setting.options, len(sequences)
        batch = with_answers(both_sides(sequences), self.model, self.setting.encoder.vision, self.stock_path.multiple)
        # A supervised term is a mean over tokens. So weighted, the passes' means add up to the step's.
        share = sum(map(self._supervised, sequences)) / count / self._tokens_a_pair
        if not options.needs_reference:
            return self._without_reference(model, batch, share)
        if options.pref_ftx:
            self.loss_weights = [1.0, options.pref_ftx * share]
        loss = self.compute_loss(model, batch)
        means = [self.last_measure(f"rewards/{name}") for name in ("accuracies", "margins")]
        return Result(loss * count, loss.new_tensor(means) * count)

    def _supervised(self, sequence: Encoded) -> int:
        """As in TRL, ORPO's supervised term takes in the prompt."""
        is_whole = self.setting.options.pref_loss == "orpo" and not sequence.images
        return sequence.spans[-1][1] - 1 if is_whole else sequence.trained

    def _without_reference(self, model: torch.nn.Module, batch: Batch, share: float) -> Result:
        options, answers = self.setting.options, batch.pop("completion_mask").bool()
        is_whole = options.pref_loss == "orpo" and "pixel_values" not in batch
        scored = answers.flip(1).cumsum(1).flip(1).bool() if is_whole else answers
        labels = batch["input_ids"].masked_fill(~scored, IGNORE)
        logs = model(**batch, labels=labels, fused_lm_head=True).log_probs[:, 1 - labels.shape[1] :]
        chosen, rejected = ((logs * answers[:, 1:]).sum(1) / answers[:, 1:].sum(1)).chunk(2)
        margins, count = self.beta * (chosen - rejected), len(chosen)
        if options.pref_loss == "simpo":
            loss = -logsigmoid(margins - options.simpo_gamma).sum()
        else:
            odds = [mean - torch.log(-torch.expm1(mean.clamp(max=_LEAST_SURPRISE))) for mean in (chosen, rejected)]
            supervised = -logs[:count].sum() / scored[:count, 1:].sum()
            loss = supervised * share * count - self.beta * logsigmoid(odds[0] - odds[1]).sum()
        return Result(loss, torch.stack([(margins > 0).sum(), margins.detach().sum()]))


class _Nothing(torch.nn.Module):
    """Stands in for a reference model that is never called."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.config = model.config
