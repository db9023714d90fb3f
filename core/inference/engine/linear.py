"""Linear layers for float32, with a LoRA adapter merged into a copy of the weight."""

from typing import Any

import torch
from peft.tuners import lora

from core.model import products
from core.model.private.torch import shallow_copy

_FEW_ROWS = 8  # MKL computes the transposed product of so few up to a third faster.


class FrozenLinear(torch.nn.Linear):
    """A layer that multiplies by `effective`. `weight` stays the model's own, for whoever reads its dtype or shape."""

    effective: torch.Tensor
    needed: torch.Tensor | None = None  # for an LM head: the only outputs to compute. The others are -inf.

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

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if self.needed is None:
            return _linear(input, self.effective, self.bias)
        some = _linear(input, self.effective[self.needed], None if self.bias is None else self.bias[self.needed])
        return some.new_full((*some.shape[:-1], len(self.effective)), -torch.inf).index_copy_(-1, self.needed, some)


def _linear(input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    rows = input.numel() // input.shape[-1]
    if rows <= 1 or not input.is_cpu:
        return torch.nn.functional.linear(input, weight, bias)
    input_rows = input.reshape(rows, -1)
    is_few = rows <= _FEW_ROWS and not products.PREFER_ONEDNN
    output = (weight @ input_rows.T).T.contiguous() if is_few else products.matmul(input_rows, weight.T)
    return (output if bias is None else output.add_(bias)).view(*input.shape[:-1], -1)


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
