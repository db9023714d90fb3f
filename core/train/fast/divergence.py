"""A student's divergence from its teacher, from both models' hidden states, a chunk of tokens at a time.

Each chunk's gradient is taken while its logits exist. TRL's kernel computes both models' logits three or four times.
"""

import math
from typing import Any, NamedTuple

import torch

from core.model.memory import logits_per_chunk
from core.model.products import matmul
from core.train.fast.loss import LogitTransform

_TENSORS_PER_CHUNK = 4  # of the logits' size, which exist at once


class Logits(NamedTuple):
    """A model's logits, as yet uncomputed."""

    hidden: torch.Tensor  # (tokens, hidden size)
    weight: torch.Tensor  # (vocabulary, hidden size)
    bias: torch.Tensor | None
    transform: LogitTransform

    def in_float32(self) -> "Logits":
        bias = None if self.bias is None else self.bias.float()
        return Logits(self.hidden.float(), self.weight.float(), bias, self.transform)

    def of(self, chunk: slice) -> torch.Tensor:
        logits = matmul(self.hidden[chunk], self.weight.T)
        if self.bias is not None:
            logits.add_(self.bias)
        return logits if self.transform == LogitTransform() else self.transform(logits)


def linear_divergence(student: Logits, teacher: Logits, beta: float) -> tuple[torch.Tensor, torch.Tensor]:
    """The sum of the tokens' divergences, differentiable for the student; and without a gradient each token's.

    `beta` is 0 for KL(teacher ‖ student), 1 for KL(student ‖ teacher), and between them the teacher's weight in the
    mixture of the generalized Jensen-Shannon divergence.
    """
    with torch.autocast(student.hidden.device.type, enabled=False):
        return _LinearDivergence.apply(*student.in_float32(), teacher.in_float32(), beta, torch.is_grad_enabled())


class _LinearDivergence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        hidden: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor | None,
        transform: LogitTransform,
        teacher: Logits,
        beta: float,
        grad_enabled: bool,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        student = Logits(hidden, weight, bias, transform)
        ctx.gradients = [
            torch.zeros_like(tensor) if grad_enabled and needed and tensor is not None else None
            for tensor, needed in zip((hidden, weight, bias), ctx.needs_input_grad, strict=False)
        ]
        grad_hidden, grad_weight, grad_bias = ctx.gradients
        divergences = hidden.new_zeros(len(hidden))
        chunk_size = max(logits_per_chunk(hidden.is_cpu) // _TENSORS_PER_CHUNK // len(weight), 1)
        for start in range(0, len(hidden), chunk_size):
            chunk = slice(start, start + chunk_size)
            logits = student.of(chunk)
            divergences[chunk], grad_logits = _divergence(logits.log_softmax(1), teacher.of(chunk).log_softmax(1), beta)
            if transform.scale != 1:
                grad_logits.mul_(transform.scale)
            if transform.cap:
                grad_logits.mul_(transform.tanh_derivative(logits))
            if grad_hidden is not None:
                grad_hidden[chunk] = matmul(grad_logits, weight)
            if grad_weight is not None:
                grad_weight += matmul(grad_logits.T, hidden[chunk])
            if grad_bias is not None:
                grad_bias += grad_logits.sum(0)
        ctx.mark_non_differentiable(divergences)
        return divergences.sum(), divergences

    @staticmethod
    def backward(ctx: Any, *grad_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        gradients = [None if gradient is None else gradient.mul_(grad_outputs[0]) for gradient in ctx.gradients]
        ctx.gradients = None
        return *gradients, None, None, None, None


def _divergence(student: torch.Tensor, teacher: torch.Tensor, beta: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Each token's divergence, and its gradient for the student's logits. It overwrites both log-probabilities."""
    if beta == 0:
        log_ratios = teacher - student
        divergence = log_ratios.mul_(teacher.exp_()).sum(1)
        return divergence, student.exp_().sub_(teacher)
    if beta == 1:
        return _kl_and_gradient(student, teacher)
    mixture = torch.logaddexp(student + math.log1p(-beta), teacher + math.log(beta))
    teachers_kl = (teacher - mixture).mul_(teacher.exp_()).sum(1)
    # The mixture minimizes the weighted sum of the two, so its own dependence on the student adds no gradient.
    students_kl, gradient = _kl_and_gradient(student, mixture)
    return beta * teachers_kl + (1 - beta) * students_kl, gradient.mul_(1 - beta)


def _kl_and_gradient(student: torch.Tensor, target: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """KL(student ‖ target) for a fixed target, and its gradient: p (log p - log q - KL). It overwrites both."""
    terms = target.neg_().add_(student).mul_(student.exp_())
    kl = terms.sum(1, keepdim=True)
    return kl[:, 0], terms.addcmul_(student, kl, value=-1)
