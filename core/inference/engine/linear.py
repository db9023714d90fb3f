"""Linear layers for float32: with a LoRA adapter merged into a copy of the weight, and packed for oneDNN."""

from typing import Any

import torch
from peft.tuners import lora

from core.model import products
from core.model.private.torch import onednn_linear, onednn_packed, shallow_copy


class FrozenLinear(torch.nn.Linear):
    """`weight` stays the model's own, for whoever reads its dtype or shape. The product is with `effective`."""

    effective: torch.Tensor

    @staticmethod
    def of(layer: Any) -> "FrozenLinear":
        """From a layer that `is_plain`, or that `is_mergeable`."""
        base = layer if is_plain(layer) else layer.base_layer
        frozen: Any = shallow_copy(base)
        frozen.__class__ = FrozenLinear
        frozen.effective = base.weight.detach()
        if layer is not base:
            (adapter,) = layer.active_adapters
            lora_a, lora_b = (matrix[adapter].weight.detach().float() for matrix in (layer.lora_A, layer.lora_B))
            frozen.effective = torch.addmm(frozen.effective, lora_b, lora_a, alpha=layer.scaling[adapter])
        return frozen

    def pack(self) -> None:
        """Put the weight in oneDNN's layout. Otherwise each product does that anew, however few its rows."""
        self.effective = onednn_packed(self.effective)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if self.effective.is_mkldnn:
            output = onednn_linear(input, self.effective)
        else:
            output = products.matmul(input.flatten(0, -2), self.effective.T).unflatten(0, input.shape[:-1])
        return output if self.bias is None else output.add_(self.bias)


def is_plain(layer: Any) -> bool:
    """Whether it is an unquantized linear layer that computes in float32."""
    if type(layer) not in (torch.nn.Linear, products.OneDnnLinear) or type(layer.weight) is not torch.nn.Parameter:
        return False
    return layer.weight.dtype == products.compute_dtype(layer.weight, layer.weight.dtype) == torch.float32


def is_mergeable(layer: Any) -> bool:
    """Whether it is plain LoRA on a plain layer. With fewer bits, a merge would round the adapter's change away."""
    if not isinstance(layer, lora.Linear) or layer.lora_variant or not is_plain(layer.base_layer):
        return False
    is_one_adapter = len(layer.active_adapters) == 1 and layer.active_adapters[0] in layer.lora_A
    return is_one_adapter and not (layer.merged or layer.disable_adapters or any(layer.lora_bias.values()))
