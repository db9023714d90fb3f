"""Compute the last layer's MLP only for the tokens that need logits. Nothing reads its output for the others."""

from typing import Any

import torch

from core.inference.engine.linear import FrozenLinear


class LastMlp(torch.nn.Module):
    """Gives the MLP's output at `places`, and zeros elsewhere. Both it and its input are (1, tokens, hidden)."""

    places: torch.Tensor

    def __init__(self, mlp: torch.nn.Module) -> None:
        super().__init__()
        self.mlp = mlp

    def forward(self, hidden_states: torch.Tensor) -> torch.Tensor:
        if len(self.places) == hidden_states.shape[1]:
            return self.mlp(hidden_states)
        some = self.mlp(hidden_states.index_select(1, self.places))
        return some.new_zeros(hidden_states.shape).index_copy_(1, self.places, some)


def skip_unread_tokens(view: Any) -> LastMlp | None:
    """Put a `LastMlp` into a view whose last layer has a dense MLP in float32."""
    last: Any = [*getattr(view.get_decoder(), "layers", [None])][-1]
    mlp = getattr(last, "mlp", None)
    if not isinstance(mlp, torch.nn.Module):
        return None
    weighted = [child for child in mlp.children() if next(child.parameters(), None) is not None]
    if not (weighted and all(isinstance(child, FrozenLinear) for child in weighted)):
        return None
    last.mlp = LastMlp(mlp)
    return last.mlp
