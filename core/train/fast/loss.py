"""Losses and log-probabilities from hidden states, a chunk of the logits at a time, so that all never exist at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import PreTrainedConfig

from core.model.memory import logits_per_chunk
from core.model.products import addmm_, compute_dtype, matmul

_CACHED_LOGITS = 2**20  # as many as stay in a CPU's cache
_MIN_TILE = 256  # tokens of the vocabulary; fewer would make a poor matmul


@dataclass(frozen=True)
class LogitTransform:
    """What a model does to its LM head's output: scaling, as in Granite, and soft-capping, as in Gemma 2."""

    scale: float = 1.0
    cap: float | None = None

    @staticmethod
    def of(config: PreTrainedConfig) -> "LogitTransform":
        scale = (getattr(config, "logit_scale", None) or 1.0) / (getattr(config, "logits_scaling", None) or 1.0)
        return LogitTransform(scale, getattr(config, "final_logit_softcapping", None))

    def at_temperature(self, temperature: float) -> "LogitTransform":
        """This transform, followed by a division by `temperature`."""
        return LogitTransform(self.scale / temperature, self.cap and self.cap / temperature)

    def __call__(self, logits: torch.Tensor) -> torch.Tensor:
        return self.cap * torch.tanh(self.scale * logits / self.cap) if self.cap else self.scale * logits

    def apply_(self, logits: torch.Tensor) -> None:
        """Transform the logits in place. Not differentiable."""
        if self.cap:
            logits.mul_(self.scale / self.cap).tanh_().mul_(self.cap)
        elif self.scale != 1:
            logits.mul_(self.scale)

    def tanh_derivative(self, transformed: torch.Tensor) -> torch.Tensor | float:
        """The soft-cap's factor in the gradient, from the transformed logits."""
        return 1 - (transformed / self.cap).square_() if self.cap else 1.0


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


def linear_log_probs(
    hidden: torch.Tensor, lm_head: torch.nn.Module, targets: torch.Tensor, transform: LogitTransform
) -> torch.Tensor:
    """Each target's log-probability, in float32. `hidden` is (tokens, hidden size); `targets` is (tokens,)."""
    weight, bias = lm_head.weight, lm_head.bias
    assert isinstance(weight, torch.Tensor)
    dtype = compute_dtype(hidden, weight.dtype)
    with torch.autocast(hidden.device.type, enabled=False):
        return _LinearLogProbs.apply(hidden, weight, bias, targets, transform, dtype, torch.is_grad_enabled())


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
        wanted = [grad_enabled and needed for needed in ctx.needs_input_grad[:3]]
        losses, hits, ctx.gradients = _in_chunks(hidden, weight, bias, targets, token_weights, transform, dtype, wanted)
        ctx.mark_non_differentiable(losses, hits)
        return losses.sum(), losses, hits

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        gradients = [None if gradient is None else gradient.mul_(grad_outputs[0]) for gradient in ctx.gradients]
        ctx.gradients = None
        return *gradients, None, None, None, None, None


class _LinearLogProbs(torch.autograd.Function):
    """A token's log-probability depends on its own hidden state alone, with the gradient W[target] - softmax W.

    So under a frozen LM head the forward pass takes that gradient, and the backward pass only scales it. A trained
    head's gradient is a sum over tokens, whose factors are not known yet: there the logits are computed again.
    """

    @staticmethod
    def forward(
        ctx: Any,
        hidden: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor | None,
        targets: torch.Tensor,
        transform: LogitTransform,
        dtype: torch.dtype,
        grad_enabled: bool,
    ) -> torch.Tensor:
        ctx.trains_head = any(ctx.needs_input_grad[1:3])
        ctx.settings = transform, dtype
        wanted = [grad_enabled and ctx.needs_input_grad[0] and not ctx.trains_head, False, False]
        minus_ones = torch.full_like(targets, -1, dtype=torch.float32)  # A log-probability is a negated loss.
        log_probs, _, gradients = _in_chunks(hidden, weight, bias, targets, minus_ones, transform, dtype, wanted)
        ctx.save_for_backward(*((hidden, weight, bias, targets) if ctx.trains_head else gradients[:1]))
        return log_probs

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        [factors] = grad_outputs
        if not ctx.trains_head:
            [grad_hidden] = ctx.saved_tensors
            return grad_hidden * factors[:, None], None, None, None, None, None, None
        hidden, weight, bias, targets = ctx.saved_tensors
        transform, dtype = ctx.settings
        wanted = ctx.needs_input_grad[:3]
        with torch.autocast(hidden.device.type, enabled=False):
            _, _, gradients = _in_chunks(hidden, weight, bias, targets, -factors, transform, dtype, wanted)
        return *gradients, None, None, None, None


def _in_chunks(
    hidden: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    targets: torch.Tensor,
    token_weights: torch.Tensor,
    transform: LogitTransform,
    dtype: torch.dtype,
    wanted: Sequence[bool],
) -> tuple[torch.Tensor, torch.Tensor, list[torch.Tensor | None]]:
    """Each token's weighted loss, whether its target was the top, and the gradients of the losses' sum.

    Those are of `hidden`, `weight` and `bias`, in float32, and None where they are not `wanted`.
    """
    if hidden.is_cpu and dtype == torch.float32 and not any(wanted[1:]):
        return _in_vocabulary_tiles(hidden.float(), weight.float(), bias, targets, token_weights, transform, wanted[0])
    gradients = [
        torch.zeros_like(tensor, dtype=torch.float32) if is_wanted and tensor is not None else None
        for tensor, is_wanted in zip((hidden, weight, bias), wanted, strict=True)
    ]
    grad_hidden, grad_weight, grad_bias = gradients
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
    return losses, hits, gradients


def _cross_entropy_in_place(
    logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor, transform: LogitTransform
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Each token's loss, whether its prediction is correct, and the loss's gradient, which overwrites `logits`.

    `logits` is (tokens, vocabulary); `targets` and `weights` are (tokens, 1).
    """
    transform.apply_(logits)
    tanh_derivative = transform.tanh_derivative(logits) if transform.cap else None
    max_logits = logits.amax(1, keepdim=True)
    target_logits = logits.gather(1, targets)
    sum_exp = logits.sub_(max_logits).exp_().sum(1, keepdim=True)
    losses = (sum_exp.log() + max_logits - target_logits) * weights
    # softmax - one_hot(targets), times each token's weight
    gradient = logits.mul_(transform.scale * weights / sum_exp).scatter_add_(1, targets, -transform.scale * weights)
    if tanh_derivative is not None:
        gradient.mul_(tanh_derivative)
    return losses[:, 0], (target_logits == max_logits)[:, 0], gradient


def _in_vocabulary_tiles(
    hidden: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    targets: torch.Tensor,
    token_weights: torch.Tensor,
    transform: LogitTransform,
    wants_gradient: bool,
) -> tuple[torch.Tensor, torch.Tensor, list[torch.Tensor | None]]:
    """`_in_chunks` for a frozen LM head on a CPU, with an online softmax, so that the logits never leave the cache.

    The gradient is the softmax's mean of the head's rows, less the target's row. That mean is summed as in
    FlashAttention. A trained head's gradient would need the whole softmax first.
    """
    max_logits = hidden.new_full((len(hidden), 1), torch.finfo(hidden.dtype).min)
    sum_exp = torch.zeros_like(max_logits)
    target_logits = torch.zeros_like(max_logits)
    sum_rows = torch.zeros_like(hidden)
    tile_size = max(_CACHED_LOGITS // max(len(hidden), 1) // _MIN_TILE, 1) * _MIN_TILE
    for start in range(0, len(weight), tile_size):
        rows = weight[start : start + tile_size]
        logits = matmul(hidden, rows.T)
        if bias is not None:
            logits.add_(bias[start : start + tile_size])
        transform.apply_(logits)
        # A target's own tile is the last to write its logit.
        columns = targets[:, None] - start
        target_logits = torch.where(columns >= 0, logits.gather(1, columns.clamp(0, len(rows) - 1)), target_logits)
        tanh_derivative = transform.tanh_derivative(logits) if transform.cap and wants_gradient else None
        new_max = torch.maximum(max_logits, logits.amax(1, keepdim=True))
        rescale = (max_logits - new_max).exp_()
        max_logits = new_max
        exps = logits.sub_(max_logits).exp_()
        sum_exp.mul_(rescale).add_(exps.sum(1, keepdim=True))
        if wants_gradient:
            addmm_(sum_rows.mul_(rescale), exps if tanh_derivative is None else exps.mul_(tanh_derivative), rows)
    losses = (sum_exp.log() + max_logits - target_logits)[:, 0] * token_weights
    grad_hidden = None
    if wants_gradient:
        target_rows = weight[targets] * transform.tanh_derivative(target_logits)
        grad_hidden = sum_rows.div_(sum_exp).sub_(target_rows).mul_(transform.scale * token_weights[:, None])
    return losses, (target_logits == max_logits)[:, 0], [grad_hidden, None, None]
