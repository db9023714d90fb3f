"""PEFT's LoRA layer with fewer trips through memory."""

from typing import Any

import torch
from peft.tuners import lora

from core.model.products import addmm_, compute_dtype, matmul, narrow_matmul


class FusedLinear(lora.Linear):
    """A LoRA layer that computes in the base layer's dtype, and sums its two products in place.

    PEFT's casts the input up to the adapter's dtype, and goes over the whole output once to scale and once to add.
    """

    def forward(self, x: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        (adapter,) = self.active_adapters
        base = self.base_layer
        dtype = compute_dtype(x, base.weight.dtype)
        rows = x.flatten(0, -2).to(dtype)  # (tokens, in_features)
        weight = base.weight.to(dtype)
        lora_a = self.lora_A[adapter].weight.to(dtype)
        lora_b = self.lora_B[adapter].weight.to(dtype)
        output = _LoraFunction.apply(rows, weight, lora_a, lora_b, self.scaling[adapter])
        if base.bias is not None:
            output = output + base.bias.to(dtype)
        return output.unflatten(0, x.shape[:-1])


def can_fuse(module: Any) -> bool:
    """Whether the module is plain LoRA on an unquantized layer, without dropout or a variant such as DoRA."""
    if type(module) is not lora.Linear or module.lora_variant or type(module.base_layer) is not torch.nn.Linear:
        return False
    return all(isinstance(dropout, torch.nn.Identity) for dropout in module.lora_dropout.values())


class _LoraFunction(torch.autograd.Function):
    """x Wᵀ + s (x Aᵀ) Bᵀ for a frozen W. In both directions, the base's product is added to the adapter's in place."""

    @staticmethod
    def forward(
        ctx: Any, x: torch.Tensor, weight: torch.Tensor, lora_a: torch.Tensor, lora_b: torch.Tensor, scale: float
    ) -> torch.Tensor:
        low_rank = narrow_matmul(x, lora_a.T).mul_(scale)  # (tokens, rank)
        ctx.save_for_backward(x, weight, lora_a, lora_b, low_rank)
        ctx.scale = scale
        return addmm_(matmul(low_rank, lora_b.T), x, weight.T)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weight, lora_a, lora_b, low_rank = ctx.saved_tensors
        grad_output = grad_outputs[0].contiguous()
        grad_low_rank = narrow_matmul(grad_output, lora_b).mul_(ctx.scale)
        grad_x = addmm_(matmul(grad_low_rank, lora_a), grad_output, weight) if ctx.needs_input_grad[0] else None
        grad_b = matmul(low_rank.T, grad_output).T  # Not `grad_output.T @`, which would be narrow.
        grad_a = matmul(grad_low_rank.T, x)
        return grad_x, None, grad_a, grad_b, None
