"""Matrix products. PyTorch gives those in float32 to MKL, which leaves AMD's AVX-512 unused; oneDNN uses it."""

import os
from typing import Any

import torch

from core.model.private.torch import onednn_linear

_CPU = torch.cpu.get_capabilities()
# Chosen by the CPU's model, not by a benchmark: the two round differently, and a resumed run must repeat
# an unbroken one.
PREFER_ONEDNN = bool(
    torch.backends.mkldnn.is_available() and "AMD" in _CPU.get("cpu_name", "") and _CPU.get("avx512_f")
)
# Two caches keep code for each shape, and every micro-batch has new shapes. With their usual 1,024 entries, they take
# over 1 GiB.
for _capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_capacity, "64")


def compute_dtype(tensor: torch.Tensor, default: torch.dtype) -> torch.dtype:
    """The dtype of autocast on the tensor's device, or `default` if autocast is off."""
    device_type = tensor.device.type
    return torch.get_autocast_dtype(device_type) if torch.is_autocast_enabled(device_type) else default


def matmul(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`left @ right`, through oneDNN where that is faster. Not differentiable."""
    return onednn_linear(left, right.T) if _uses_onednn(left) else left @ right


def narrow_matmul(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`matmul` for a result with few columns, such as LoRA's rank. MKL computes its transpose up to 4 times faster."""
    return (right.T @ left.T).T if left.is_cpu and not _uses_onednn(left) else matmul(left, right)


def addmm_(total: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`total += left @ right`. Not differentiable."""
    return total.add_(matmul(left, right)) if _uses_onednn(left) else total.addmm_(left, right)


def _uses_onednn(left: torch.Tensor) -> bool:
    is_cpu_float32 = left.is_cpu and left.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return PREFER_ONEDNN and is_cpu_float32 and left.numel() > 0 and not torch.compiler.is_compiling()


def use_onednn(model: torch.nn.Module) -> None:
    """Have the model's plain linear layers multiply through oneDNN, on a CPU where that is faster."""
    for module in model.modules():
        if PREFER_ONEDNN and type(module) is torch.nn.Linear:
            module.__class__ = OneDnnLinear


class OneDnnLinear(torch.nn.Linear):
    """`nn.Linear`, with its products through `matmul`."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        is_plain_weight = type(self.weight) is torch.nn.Parameter  # A subclass is quantized or sharded.
        if not (is_plain_weight and _uses_onednn(input)):
            return super().forward(input)
        output = _LinearFunction.apply(input.reshape(-1, self.in_features), self.weight)
        if self.bias is not None:
            output = output + self.bias
        return output.view(*input.shape[:-1], -1)


class _LinearFunction(torch.autograd.Function):
    """x Wᵀ"""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(x if weight.requires_grad else None, weight)
        return matmul(x, weight.T)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        [grad_output] = grad_outputs
        grad_x = matmul(grad_output, weight) if ctx.needs_input_grad[0] else None
        grad_weight = None if x is None else matmul(grad_output.T, x)
        return grad_x, grad_weight
