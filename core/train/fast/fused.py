"""RMSNorm and RoPE with fewer trips through memory, for Llama's kin in float32 on a CPU.

A GPU gets the same from `torch.compile`, which on a CPU is slower than eager execution.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from core.train.fast.attention import attend

# Their norms and attention layers compute the same, but for a sliding window, and norms on the queries and keys.
_FAMILIES = ("Llama", "Mistral", "Qwen2", "Qwen3", "Qwen3Moe")


def fused_class(module: torch.nn.Module) -> Any:
    """The module's class with a fused `forward` for flat batches, or None if there is none."""
    forward = _FORWARDS.get(type(module).__name__)
    is_transformers_own = type(module).__module__.startswith("transformers.models.") and "forward" not in vars(module)
    if not (forward and is_transformers_own):
        return None
    is_float32_on_cpu = all(weight.is_cpu and weight.dtype == torch.float32 for weight in module.parameters())
    stock_class: type = type(module)
    return _subclass(stock_class, forward) if is_float32_on_cpu else None


@cache
def _subclass(stock_class: type, forward: Callable[..., Any]) -> type:
    """A subclass, since transformers takes an instance's own `forward` off a norm at each `train()` and `eval()`."""
    return type(stock_class.__name__, (stock_class,), {"forward": forward})


def _norm_forward(module: Any, hidden_states: torch.Tensor) -> torch.Tensor:
    return _RmsNorm.apply(hidden_states.float(), module.weight, module.variance_epsilon)


def _attention_forward(
    module: Any, hidden_states: torch.Tensor, position_embeddings: tuple[torch.Tensor, torch.Tensor], **kwargs: Any
) -> tuple[torch.Tensor, None]:
    query, key, value = (
        projection(hidden_states).unflatten(-1, (-1, module.head_dim))  # (1, tokens, heads, head_dim)
        for projection in (module.q_proj, module.k_proj, module.v_proj)
    )
    if hasattr(module, "q_norm"):
        query, key = module.q_norm(query), module.k_norm(key)
    cos, sin = (table[:, :, None] for table in position_embeddings)
    query, key = _Rope.apply(query, cos, sin), _Rope.apply(key, cos, sin)
    qkv = (states.transpose(1, 2) for states in (query, key, value))
    dropout = module.attention_dropout if module.training else 0.0
    output, _ = attend(module, *qkv, **kwargs, dropout=dropout, scaling=module.scaling)
    return module.o_proj(output.flatten(2)), None


_FORWARDS: dict[str, Callable[..., Any]] = {
    **{f"{family}RMSNorm": _norm_forward for family in _FAMILIES},
    **{f"{family}Attention": _attention_forward for family in _FAMILIES},
}


class _RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, weight: torch.Tensor, epsilon: float) -> torch.Tensor:
        mean_square = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square() / x.shape[-1]
        inverse_rms = (mean_square + epsilon).rsqrt()
        ctx.save_for_backward(x, weight, inverse_rms)
        return (x * inverse_rms).mul_(weight)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weight, inverse_rms = ctx.saved_tensors
        [grad_output] = grad_outputs
        grad_weight = (grad_output * x).mul_(inverse_rms).flatten(0, -2).sum(0) if ctx.needs_input_grad[1] else None
        grad_normed = grad_output * weight
        along_x = (grad_normed * x).mean(-1, keepdim=True) * inverse_rms.square()  # The norm cancels this part.
        return grad_normed.addcmul_(x, along_x, value=-1).mul_(inverse_rms), grad_weight, None


class _Rope(torch.autograd.Function):
    """A rotation, whose backward pass is the rotation by the opposite angle."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(cos, sin)
        return _rotate(x, cos, sin, direction=1)

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        cos, sin = ctx.saved_tensors
        return _rotate(grad_outputs[0], cos, sin, direction=-1), None, None


def _rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, direction: int) -> torch.Tensor:
    """Turn each pair of features, which lie half a head apart. `cos` and `sin` have each angle in both halves."""
    half = x.shape[-1] // 2
    rotated = x * cos
    rotated[..., :half].addcmul_(x[..., half:], sin[..., :half], value=-direction)
    rotated[..., half:].addcmul_(x[..., :half], sin[..., half:], value=direction)
    return rotated
