"""Quantize a loaded model with the `hqq` package's own layers, which transformers cannot do. `hqq` is an extra."""

from typing import Any

import torch
from hqq.core import quantize
from torch import nn
from transformers.pytorch_utils import Conv1D

from core.model.lora_targets import has_experts, linear_layers, router_modules
from core.model.memory import HQQ_GROUP_SIZE

# On a MoE, PEFT takes a layer with one of these names for the experts unless it is an `nn.Linear`.
_EXPERT_NAMES = (".gate_proj", ".up_proj", ".down_proj", ".w1", ".w2", ".w3")


class HQQLinear(quantize.HQQLinear):
    """hqq's layer, fit for mixed precision and for models that read a layer's `weight`. PEFT knows it by this name."""

    @property
    def weight(self) -> torch.Tensor:
        return self.dequantize()

    def matmul(self, x: torch.Tensor, transpose: bool = True) -> torch.Tensor:
        """The backward pass calls this outside autocast, with a gradient in autocast's dtype."""
        weight = self.dequantize().to(x.dtype)
        return x @ (weight.T if transpose else weight)


def quantize_model(model: Any, bits: int, device: str) -> None:
    """Quantize a model that is on the CPU, one layer at a time, and leave it on `device`."""
    config = quantize.BaseQuantizeConfig(nbits=bits, group_size=HQQ_GROUP_SIZE)
    dtype = model.dtype
    for name in _quantizable(model):
        layer = model.get_submodule(name)
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        bias = None if layer.bias is None else nn.Parameter(layer.bias.detach(), requires_grad=False)
        on_device = weight.detach().to(device).contiguous()
        model.set_submodule(name, HQQLinear.from_weights(on_device, bias, config, dtype, device))
    model.to(device)


def _quantizable(model: Any) -> list[str]:
    """The names of the linear layers to quantize.

    Routers stay as they are, and so do the layers that a model keeps in float32, or that fill no pair of groups.
    """
    routers = router_modules(model)
    kept_names = _EXPERT_NAMES if has_experts(model) else ()
    return [
        name
        for name, layer in linear_layers(model).items()
        if type(layer) in (nn.Linear, Conv1D) and layer not in routers and not name.endswith(kept_names)
        if all(weight.dtype == model.dtype for weight in layer.parameters())
        if next(layer.parameters()).numel() % (2 * HQQ_GROUP_SIZE) == 0
    ]
