"""Supervised fine-tuning of an encoder-decoder model, for which TRL has no trainer."""

import torch
from torch.nn.functional import cross_entropy
from transformers import Trainer, TrainingArguments

from core.data.encoded import Encoded
from core.model.batches import in_two_parts, rows
from core.train.passes import Result
from core.train.stages.sft import ByToken


class TwoPart(ByToken, Trainer):
    config_class = TrainingArguments

    def trial(self, sequence: Encoded) -> Encoded:
        half = sequence.length // 2
        return Encoded(sequence.input_ids, [(half, sequence.length, 1.0)], half)

    def compute_pass(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result:
        batch, labels = in_two_parts(sequences, self.model)
        logits = model(**self.placed(batch), use_cache=False).logits.float()
        weights = rows([one.weights[one.asked :] for one in sequences], 0.0, logits.device)
        losses = cross_entropy(logits.flatten(0, 1), labels.to(logits.device).flatten(), reduction="none")
        return Result((losses * weights.flatten()).sum(), (logits.argmax(-1) == labels.to(logits.device)).sum())
