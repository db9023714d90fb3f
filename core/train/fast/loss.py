"""A fused linear cross-entropy: from hidden states, a chunk of tokens at a time, so all logits never exist at once."""

from dataclasses import dataclass
from typing import Any

import torch
from transformers import PreTrainedConfig

from core.model.memory import logits_per_chunk
from core.model.products import compute_dtype, matmul


@dataclass(frozen=True)
class LogitTransform:
    """What a model does to its LM head's output: scaling, as in Granite, and soft-capping, as in Gemma 2."""

    scale: float = 1.0
    cap: float | None = None

    @staticmethod
    def of(config: PreTrainedConfig) -> "LogitTransform":
        scale = (getattr(config, "logit_scale", None) or 1.0) / (getattr(config, "logits_scaling", None) or 1.0)
        return LogitTransform(scale, getattr(config, "final_logit_softcapping", None))

    def __call__(self, logits: torch.Tensor) -> torch.Tensor:
        return self.cap * torch.tanh(self.scale * logits / self.cap) if self.cap else self.scale * logits


def linear_cross_entropy(
    hidden: torch.Tensor,
    lm_head: torch.nn.Module,
    targets: torch.Tensor,
    token_weights: torch.Tensor,
    transform: LogitTransform,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The weighted sum of the tokens' losses; and without a gradient each loss, and whether its target was the top.

    `hidden` is (tokens, hidden size); `targets` and `token_weights` are (tokens,).
    """
    weight, bias = lm_head.weight, lm_head.bias
    assert isinstance(weight, torch.Tensor)
    dtype = compute_dtype(hidden, weight.dtype)
    with torch.autocast(hidden.device.type, enabled=False):
        return _LinearCrossEntropy.apply(
            hidden, weight, bias, targets, token_weights, transform, dtype, torch.is_grad_enabled()
        )


class _LinearCrossEntropy(torch.autograd.Function):
    """Takes each chunk's gradient in the forward pass, while its logits exist. Recomputing them would cost 50% more."""

    @staticmethod
    def forward(
        ctx: Any,
        hidden: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor | None,
        targets: torch.Tensor,
        token_weights: torch.Tensor,
        transform: LogitTransform,
        dtype: torch.dtype,
        grad_enabled: bool,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        ctx.gradients = [
            torch.zeros_like(tensor, dtype=torch.float32) if grad_enabled and needed and tensor is not None else None
            for tensor, needed in zip((hidden, weight, bias), ctx.needs_input_grad, strict=False)
        ]
        grad_hidden, grad_weight, grad_bias = ctx.gradients
        hidden = hidden.to(dtype)
        weight = weight.to(dtype)
        bias = None if bias is None else bias.to(dtype)
        losses = torch.zeros_like(token_weights)
        hits = torch.zeros_like(targets, dtype=torch.bool)
        chunk_size = max(logits_per_chunk(hidden.is_cpu) // len(weight), 1)
        for start in range(0, len(hidden), chunk_size):
            chunk = slice(start, start + chunk_size)
            logits = matmul(hidden[chunk], weight.T)
            if bias is not None:
                logits.add_(bias)
            logits = logits.float()
            losses[chunk], hits[chunk], grad_logits = _cross_entropy_in_place(
                logits, targets[chunk, None], token_weights[chunk, None], transform
            )
            grad_logits = grad_logits.to(dtype)
            if grad_hidden is not None:
                grad_hidden[chunk] = matmul(grad_logits, weight)
            if grad_weight is not None:
                grad_weight += matmul(grad_logits.T, hidden[chunk])
            if grad_bias is not None:
                grad_bias += grad_logits.sum(0)
        ctx.mark_non_differentiable(losses, hits)
        return losses.sum(), losses, hits

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        gradients = [None if gradient is None else gradient.mul_(grad_outputs[0]) for gradient in ctx.gradients]
        ctx.gradients = None
        return *gradients, None, None, None, None, None


def _cross_entropy_in_place(
    logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor, transform: LogitTransform
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Each token's loss, whether its prediction is correct, and the loss's gradient, which overwrites `logits`.

    `logits` is (tokens, vocabulary); `targets` and `weights` are (tokens, 1).
    """
    if transform.scale != 1:
        logits.mul_(transform.scale)
    if transform.cap:
        tanh_derivative = 1 - logits.div_(transform.cap).tanh_().square()
        logits.mul_(transform.cap)
    max_logits = logits.amax(1, keepdim=True)
    target_logits = logits.gather(1, targets)
    sum_exp = logits.sub_(max_logits).exp_().sum(1, keepdim=True)
    losses = (sum_exp.log() + max_logits - target_logits) * weights
    # softmax - one_hot(targets), times each token's weight
    gradient = logits.mul_(transform.scale * weights / sum_exp).scatter_add_(1, targets, -transform.scale * weights)
    if transform.cap:
        gradient.mul_(tanh_derivative)
    return losses[:, 0], (target_logits == max_logits)[:, 0], gradient
