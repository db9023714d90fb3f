"""The log-ratios of policy and reference that DPO and KTO learn from.

On the stock path they are read out of the forward passes that TRL's loss makes. On the fast path we compute them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from core.data.tokens.encoded import Encoded
from core.train.dataloader import BATCH_KEY, GlobalBatch
from core.train.reference_cache import ReferenceCache
from core.train.trainer import BaseTrainer, TrainerContext

# In sequences, of about 100 bytes each. Validation may fill as many more, so that training cannot crowd it out.
_CACHE_CAPACITY = 2**19


class LogRatioTrainer(BaseTrainer):
    """A trainer with a reference model, whose log-probability of a sequence the fast path computes only once."""

    def __init__(self, context: TrainerContext, **kwargs: Any) -> None:
        super().__init__(context, ref_model=context.ref_model, **kwargs)
        options = context.options
        # A run may leave float16 on its way, or be resumed on another kind of device.
        self.reference_cache = ReferenceCache(precision=str((options.dtype, options.bf16, options.fp16)))

    def recurring_sequences(self, sequences: list[Encoded], is_training: bool) -> list[Encoded]:
        """Those that the reference model scores for a global batch, and that may come again."""
        return [side for sequence in sequences for side in sequence.sides]

    @torch.no_grad()
    def reference_log_probs(self, sequences: list[Encoded]) -> torch.Tensor:
        """(sequences,), from the cache or else on the fast path. Call it before the policy holds its activations."""
        cache = self.reference_cache
        if missing := [sequence for sequence in sequences if sequence not in cache]:
            with self.reference_path.enabled() as path:
                rows = path.log_probs(self.ref_model, missing).rows(self.stock_path.pad_to_multiple_of)
            cache.add(missing, rows.sum(1))
        return cache.get(sequences, self.args.device)

    def training_step(
        self, model: torch.nn.Module, inputs: dict[str, GlobalBatch], num_items_in_batch: Any = None
    ) -> torch.Tensor:
        loss = super().training_step(model, inputs, num_items_in_batch)
        self._commit_to_cache(inputs[BATCH_KEY], is_training=True)
        return loss

    def prediction_step(
        self, model: torch.nn.Module, inputs: dict[str, GlobalBatch], *_: Any, **__: Any
    ) -> tuple[None, None, None]:
        nothing = super().prediction_step(model, inputs)
        self._commit_to_cache(inputs[BATCH_KEY], is_training=False)
        return nothing

    def train(self, resume_from_checkpoint: str | None = None, **kwargs: Any) -> Any:
        self.reference_cache.discard_pending()  # of the self-check and the memory trial
        if resume_from_checkpoint:
            self.reference_cache.load(Path(resume_from_checkpoint))
        return super().train(resume_from_checkpoint, **kwargs)

    def save_model(self, output_dir: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().save_model(output_dir, *args, **kwargs)
        if output_dir and self.args.should_save:
            self.reference_cache.save(Path(output_dir))

    def _commit_to_cache(self, batch: GlobalBatch, is_training: bool) -> None:
        # In 8 bits the rounding depends much on a batch's outliers, and cancels only if the policy had the same batch.
        if not self.fallback.is_on_fast_path or self.context.options.quantization_bit == 8:
            self.reference_cache.discard_pending()
        capacity = _CACHE_CAPACITY if is_training else 2 * _CACHE_CAPACITY
        self.reference_cache.commit(self.recurring_sequences(batch.sequences, is_training), capacity, self.accelerator)


@dataclass
class SequenceLogProbs:
    """Each sequence's summed log-probability: first under the policy, and then under the reference."""

    by_model: list[torch.Tensor] = field(default_factory=list)

    def log_ratios(self) -> torch.Tensor:
        """log π(completion) - log π_ref(completion), with the shape (sequences,). Not differentiable."""
        return self.by_model[0] - self.by_model[1]


@contextmanager
def record_log_probs(policy: torch.nn.Module, reference: torch.nn.Module, device: Any) -> Iterator[SequenceLogProbs]:
    """A context around `compute_loss`, which must run the policy before the reference."""
    recorded = SequenceLogProbs()

    def record(module: torch.nn.Module, args: Any, output: Any) -> None:
        recorded.by_model.append(output.log_probs.detach().sum(1).to(device))

    with policy.register_forward_hook(record), reference.register_forward_hook(record):
        yield recorded
