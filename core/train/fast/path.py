"""Switch a model to the fast path, and compute a micro-batch on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from peft.tuners import lora

from core.model import products
from core.model.heads import without_peft
from core.model.private.transformers import attention_implementation, can_set_attention, set_own_attention
from core.train import row_scores
from core.train.fast import attention
from core.train.fast.compiled import set_layers_compiled
from core.train.fast.flat import FlatBatch, flatten, split
from core.train.fast.lora import FusedLinear, can_fuse
from core.train.fast.loss import LogitTransform, linear_cross_entropy
from core.train.micro_batches import MicroBatch, MicroBatchOutput


class FastPath:
    """The `ComputePath` for a causal LM's token loss: a flat batch, fused LoRA layers and a chunked cross-entropy."""

    split = staticmethod(split)

    def __init__(self, model: Any, router_aux_loss_coef: float = 0.0, autocast: bool = False) -> None:
        self.base = without_peft(model)
        self.logit_transform = LogitTransform.of(self.base.config.get_text_config())
        self._router_aux_loss_coef = router_aux_loss_coef
        # A vision or audio tower keeps its own attention: no flat batch goes through it.
        configs = (self.base.config, self.base.config.get_text_config()) if can_set_attention(self.base) else ()
        self._stock_attention = [(config, attention_implementation(config)) for config in configs]
        modules = list(model.modules())
        self._fusable_layers = [module for module in modules if can_fuse(module)]
        self._onednn_layers = [
            module for module in modules if products.PREFER_ONEDNN and type(module) is torch.nn.Linear
        ]
        self._autocast_adapters = [module for module in modules if autocast and isinstance(module, lora.LoraLayer)]

    def set_enabled(self, enabled: bool) -> None:
        """Swap our attention and linear layers into the model, or the stock ones back.

        Error handlers call it, so it only assigns attributes.
        """
        for config, stock_name in self._stock_attention:
            set_own_attention(config, attention.NAME if enabled else stock_name)
        for module in self._fusable_layers:
            module.__class__ = FusedLinear if enabled else lora.Linear
        for module in self._onednn_layers:
            module.__class__ = products.OneDnnLinear if enabled else torch.nn.Linear
        # PEFT would cast each input up to 32 bits, for autocast to cast it down again.
        for module in self._autocast_adapters:
            module.cast_input_dtype_enabled = not enabled

    def set_compiled(self, compiled: bool) -> None:
        """Compile each layer, or undo that."""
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
            with torch.compiler.set_stance("force_eager"):
                yield
        finally:
            self.set_enabled(True)

    def compute(self, model: torch.nn.Module, sequences: MicroBatch) -> MicroBatchOutput:
        return self.compute_flat(model, flatten(sequences, self.base.device), sequences)

    def compute_flat(self, model: torch.nn.Module, batch: FlatBatch, sequences: MicroBatch) -> MicroBatchOutput:
        """The forward pass. `model` may be wrapped for autocast or DDP, so the loss is taken inside its call."""
        results: list[torch.Tensor] = []

        def compute_loss(lm_head: torch.nn.Module, args: tuple[torch.Tensor]) -> torch.Tensor:
            [hidden] = args  # (1, tokens, hidden size)
            predicting = hidden[0].index_select(0, batch.predictors)
            results.extend(
                linear_cross_entropy(predicting, lm_head, batch.targets, batch.weights, self.logit_transform)
            )
            return hidden[:, :0]  # The LM head itself is left with nothing to compute.

        moe_arguments = {"output_router_logits": True} if self._router_aux_loss_coef else {}
        with self.base.get_output_embeddings().register_forward_pre_hook(compute_loss):
            output = model(
                input_ids=batch.input_ids,
                position_ids=batch.position_ids,
                # With no mask, transformers looks for packed sequences in `position_ids`, which waits for the GPU.
                attention_mask=batch.attention_mask,
                use_cache=False,
                flat_layout=batch.layout,  # transformers passes it on to `attention.attend`.
                **moe_arguments,
            )
        loss, token_losses, hits = results
        if len(hits) > batch.trained_tokens:  # Cut on the CPU, or the device would meet a new shape after all.
            token_losses, hits = (values.cpu()[: batch.trained_tokens] for values in (token_losses, hits))
        rows = None if torch.is_grad_enabled() else row_scores.from_tokens(sequences, token_losses, hits)
        aux_loss = self._router_aux_loss_coef * output.aux_loss if self._router_aux_loss_coef else None
        return MicroBatchOutput(loss, hits.sum().to(loss.device), aux_loss, rows)
