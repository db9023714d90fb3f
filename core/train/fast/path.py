"""Switch a model to the fast path, and compute a micro-batch on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from peft.tuners import lora

from core.model import products
from core.model.batches import round_up
from core.model.heads import without_peft
from core.model.private.transformers import attention_implementation, can_set_attention, set_own_attention
from core.train import row_scores
from core.train.fast import attention
from core.train.fast.compiled import set_layers_compiled
from core.train.fast.flat import FlatBatch, flatten, split, to_device
from core.train.fast.fused import fused_class
from core.train.fast.graphs import DecoderGraphs
from core.train.fast.lora import FusedLinear, can_fuse
from core.train.fast.loss import LogitTransform, linear_cross_entropy, linear_log_probs
from core.train.fast.shifted import in_groups
from core.train.micro_batches import MicroBatch, MicroBatchOutput

T = TypeVar("T")
StageLoss = Callable[["FastPath", torch.nn.Module, MicroBatch], MicroBatchOutput]


@dataclass(frozen=True)
class TokenLogProbs:
    """The log-probabilities of a micro-batch's trained tokens."""

    values: torch.Tensor  # (at least the sum of `lengths`,), in float32: the sequences end to end, and then padding
    lengths: list[int]  # each sequence's trained tokens
    router_loss: torch.Tensor | None = None  # (), a MoE's load-balancing loss, without its coefficient

    def mask(self, multiple: int = 1) -> torch.Tensor:
        """(sequences, width), true at each sequence's first `length` places. `width` is a multiple of `multiple`."""
        return to_device(self._mask(multiple), self.values.device)

    def rows(self, multiple: int = 1) -> torch.Tensor:
        """The values laid out as `mask` is, with 0 at its padding."""
        mask = self._mask(multiple)
        index = np.full(mask.shape, len(self.values))
        index[mask] = np.arange(sum(self.lengths))
        then_zero = torch.nn.functional.pad(self.values, (0, 1))
        return then_zero.index_select(0, to_device(index.ravel(), self.values.device)).view(mask.shape)

    def _mask(self, multiple: int) -> np.ndarray:
        return np.arange(round_up(max(1, *self.lengths), multiple)) < np.array(self.lengths)[:, None]


class FastPath:
    """The `ComputePath` for a causal LM: a flat batch, fused LoRA layers and an LM head that works in chunks.

    `compute` gives the stage's loss, which `stage_loss` builds from `token_loss`, `log_probs` or `apply_head`. Those
    take sequences in any order, and compute once what a sequence's start has in common with the one before it.
    """

    split = staticmethod(split)

    def __init__(
        self, model: Any, router_aux_loss_coef: float = 0.0, autocast: bool = False, stage_loss: StageLoss | None = None
    ) -> None:
        self._stage_loss = stage_loss or FastPath.token_loss
        self.base = without_peft(model)
        self.shift_group_size: int | None = None  # of shifted sparse attention, which only training has
        self.graphs: DecoderGraphs | None = None
        self.logit_transform = LogitTransform.of(self.base.config.get_text_config())
        self._is_compiled = False
        self._router_aux_loss_coef = router_aux_loss_coef
        # A vision or audio tower keeps its own attention: no flat batch goes through it.
        configs = (self.base.config, self.base.config.get_text_config()) if can_set_attention(self.base) else ()
        self._stock_attention = [(config, attention_implementation(config)) for config in configs]
        modules = list(model.modules())
        self._fusable_layers = [module for module in modules if can_fuse(module)]
        self._fused_modules = [(module, type(module), fused) for module in modules if (fused := fused_class(module))]
        self._onednn_layers = [
            module for module in modules if products.PREFER_ONEDNN and type(module) is torch.nn.Linear
        ]
        self._autocast_adapters = [module for module in modules if autocast and isinstance(module, lora.LoraLayer)]

    def set_enabled(self, enabled: bool) -> None:
        """Swap our attention, norms and linear layers into the model, or the stock ones back.

        Error handlers call it, so it only assigns attributes.
        """
        for config, stock_name in self._stock_attention:
            set_own_attention(config, attention.NAME if enabled else stock_name)
        for module in self._fusable_layers:
            module.__class__ = FusedLinear if enabled else lora.Linear
        for module, stock_class, fused in self._fused_modules:
            module.__class__ = fused if enabled else stock_class
        for module in self._onednn_layers:
            module.__class__ = products.OneDnnLinear if enabled else torch.nn.Linear
        # PEFT would cast each input up to 32 bits, for autocast to cast it down again.
        for module in self._autocast_adapters:
            module.cast_input_dtype_enabled = not enabled

    def set_compiled(self, compiled: bool) -> None:
        """Compile each layer, or undo that."""
        self._is_compiled = compiled
        set_layers_compiled(self.base, compiled)

    def remove(self) -> None:
        """Leave the model stock and uncompiled, from whatever state a fault has left it in."""
        self.set_compiled(False)
        self.set_enabled(False)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """A context in which the model is stock and uncompiled, as generation needs it."""
        self.set_enabled(False)
        try:
            with torch.compiler.set_stance("force_eager") if self._is_compiled else nullcontext():
                yield
        finally:
            self.set_enabled(True)

    @contextmanager
    def enabled(self) -> Iterator["FastPath"]:
        """A context for a model that is stock at all other times, such as a reference model or a teacher."""
        self.set_enabled(True)
        try:
            yield self
        finally:
            self.set_enabled(False)

    def compute(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        return self._stage_loss(self, model, sequences)

    def token_loss(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        """The weighted sum of the trained tokens' cross-entropies."""
        return self.compute_flat(model, flatten(sequences, self.base.device), sequences)

    def log_probs(self, model: torch.nn.Module, sequences: MicroBatch, temperature: float = 1.0) -> TokenLogProbs:
        """The trained tokens' log-probabilities, differentiable. The spans' weights play no part."""
        batch = flatten(sequences, self.base.device)
        lm_head = self.base.get_output_embeddings()
        transform = self.logit_transform.at_temperature(temperature)
        values, router_loss = self.apply_head(
            model, batch, lambda hidden: linear_log_probs(hidden, lm_head, batch.targets, transform)
        )
        return TokenLogProbs(values, [sequence.trained_tokens for sequence in sequences], router_loss)

    def hidden_states(self, model: torch.nn.Module, sequences: MicroBatch) -> torch.Tensor:
        """What the LM head would predict the trained tokens from: (trained tokens, hidden size), differentiable."""
        batch = flatten(sequences, self.base.device)
        states, _ = self.apply_head(model, batch, lambda hidden: hidden[: batch.trained_tokens])
        return states

    def compute_flat(self, model: torch.nn.Module, batch: FlatBatch, sequences: MicroBatch) -> MicroBatchOutput:
        """`token_loss` for sequences that are flattened already."""
        lm_head = self.base.get_output_embeddings()
        (loss, token_losses, hits), router_loss = self.apply_head(
            model,
            batch,
            lambda hidden: linear_cross_entropy(hidden, lm_head, batch.targets, batch.weights, self.logit_transform),
        )
        if len(hits) > batch.trained_tokens:  # Cut on the CPU, or the device would meet a new shape after all.
            token_losses, hits = (values.cpu()[: batch.trained_tokens] for values in (token_losses, hits))
        rows = None if torch.is_grad_enabled() else row_scores.from_tokens(sequences, token_losses, hits)
        aux_loss = None if router_loss is None else self._router_aux_loss_coef * router_loss
        return MicroBatchOutput(loss, hits.sum().to(loss.device), aux_loss, rows)

    def apply_head(
        self, model: torch.nn.Module, batch: FlatBatch, head: Callable[[torch.Tensor], T]
    ) -> tuple[T, torch.Tensor | None]:
        """The forward pass, with `head` in the LM head's place. Returns its result, and a MoE's load-balancing loss.

        `head` gets the states that predict `batch.targets`: (targets, hidden size). `model` may be wrapped for autocast
        or DDP, so it runs inside the model's call.
        """
        results: list[T] = []

        def run_head(lm_head: torch.nn.Module, args: tuple[torch.Tensor]) -> torch.Tensor:
            [hidden] = args  # (1, tokens, hidden size)
            results.append(head(hidden[0].index_select(0, batch.predictors)))
            return hidden[:, :0]  # The LM head itself is left with nothing to compute.

        moe_arguments = {"output_router_logits": True} if self._router_aux_loss_coef else {}
        group_size = self.shift_group_size if self.base.training else None
        layout = in_groups(batch.layout, group_size) if group_size else batch.layout
        replaying = self.graphs.serving(batch) if self.graphs else nullcontext()
        with self.base.get_output_embeddings().register_forward_pre_hook(run_head), replaying:
            output = model(
                input_ids=batch.input_ids,
                position_ids=batch.position_ids,
                # With no mask, transformers looks for packed sequences in `position_ids`, which waits for the GPU.
                attention_mask=batch.attention_mask,
                use_cache=False,
                flat_layout=layout,  # transformers passes it on to `attention.attend`.
                **moe_arguments,
            )
        [result] = results
        return result, output.aux_loss if self._router_aux_loss_coef else None
