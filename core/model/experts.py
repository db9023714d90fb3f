"""Bring a MoE's grouped matrix products under autocast.

transformers multiplies in the dtype of the experts' weights. Trained ones are float32, for which a GPU has neither a
grouped kernel nor fast tensor cores.
"""

from typing import Any

import torch
from transformers.integrations.moe import ALL_EXPERTS_FUNCTIONS

from core.model.products import compute_dtype

_NAME = "tuneboard_autocast"


class _CastExperts:
    """Stands for a module of experts, and gives its weights in another dtype."""

    def __init__(self, experts: torch.nn.Module, dtype: torch.dtype) -> None:
        self._experts = experts
        self._dtype = dtype

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._experts, name)
        return value.to(self._dtype) if isinstance(value, torch.Tensor) and value.is_floating_point() else value


def autocast_experts(model: Any) -> None:
    """Have the experts compute in autocast's dtype, as linear layers do. Those with no grouped form do so already."""
    if "auto" in model.get_experts_implementation().values():
        model.set_experts_implementation(_NAME)


def _forward(experts: Any, hidden: torch.Tensor, indices: torch.Tensor, routing_weights: torch.Tensor) -> torch.Tensor:
    """Run the experts in autocast's dtype.

    `hidden` is (tokens, hidden size); the others are (tokens, experts for a token).
    """
    dtype = compute_dtype(hidden, experts.down_proj.dtype)
    # A step of generation reads a few experts, and would spend its time on casting them all.
    is_worth_casting = torch.is_grad_enabled() or indices.numel() >= len(experts.down_proj)
    if dtype == experts.down_proj.dtype or not is_worth_casting:
        return ALL_EXPERTS_FUNCTIONS["auto"](experts, hidden, indices, routing_weights)
    return ALL_EXPERTS_FUNCTIONS["grouped_mm"](_CastExperts(experts, dtype), hidden, indices, routing_weights)


ALL_EXPERTS_FUNCTIONS.register(_NAME, _forward)
