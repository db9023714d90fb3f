"""Attention's softmax for what SDPA lacks: soft-capping, and gpt-oss's sinks."""

import torch


def attention_weights(
    scores: torch.Tensor, visible: torch.Tensor, softcap: float | None, sinks: torch.Tensor | None
) -> torch.Tensor:
    """The probabilities, in the shape and dtype of the scaled `scores`, which are (..., queries, keys).

    A sink is one more score in a query's softmax, and has no value. `sinks` broadcasts to (..., queries, 1).
    """
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    scores = scores.masked_fill(~visible, -torch.inf)
    if sinks is None:
        return scores.softmax(-1, dtype=torch.float32).to(scores.dtype)
    # As in transformers, gpt-oss's scores stay in their dtype. Its 64 heads' would not fit in 32 bits.
    with_sinks = torch.cat([scores, sinks.to(scores.dtype).expand(*scores.shape[:-1], 1)], -1)
    return with_sinks.softmax(-1, dtype=scores.dtype)[..., :-1]
