"""Turn a text's last hidden states into one vector, in a way that the model's stock classifier can reproduce."""

from typing import Any

import torch
from torch.nn.functional import layer_norm

from core.model.classifier_settings import Pooling

_EPSILON = 1e-12


def pooling_for(model: Any) -> Pooling:
    """The pooling that suits the model.

    An export pools by one more attention layer. MPNet adds a bias by position in each, so its mean is weighted.
    """
    if model.get_output_embeddings() is not None:
        return "last"
    return "weighted_mean" if model.config.model_type == "mpnet" else "mean"


def pool(model: Any, states: torch.Tensor, mask: torch.Tensor, pooling: Pooling) -> torch.Tensor:
    """(rows, hidden), from states (rows, length, hidden) and their attention mask.

    A decoder gives its last token's state. An encoder gives the mean, through a LayerNorm without weights.
    """
    if pooling == "last":
        is_last = mask * (mask.cumsum(1) == mask.sum(1, keepdim=True))
        return (states * is_last[..., None]).sum(1).float()
    states = states.float()
    if pooling == "weighted_mean":  # Each head weighs its own features, as it would attend from the first token.
        scores = model.base_model.encoder.compute_position_bias(states[:1])[:, :, 0].float()  # (1, heads, length)
        shares = scores.masked_fill(mask[:, None] == 0, -torch.inf).softmax(-1).transpose(1, 2)
        mean = (states.unflatten(2, (shares.shape[2], -1)) * shares[..., None]).sum(1).flatten(1)
    else:
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    return layer_norm(mean, mean.shape[-1:], eps=_EPSILON)
