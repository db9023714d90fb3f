"""Split a padded batch into passes that fit in memory and waste little on padding."""

from collections.abc import Mapping

import torch

Batch = Mapping[str, torch.Tensor]


def split_batch(batch: Batch, max_tokens: int, multiple: int = 1) -> list[dict[str, torch.Tensor]]:
    """Rows of like length share a pass, cut to its longest row. A row longer than `max_tokens` goes alone."""
    lengths = batch["attention_mask"].sum(dim=1).tolist()
    groups: list[tuple[int, list[int]]] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        width = -(-lengths[row] // multiple) * multiple
        if groups and _joins(*groups[-1], width, max_tokens):
            groups[-1][1].append(row)
        else:
            groups.append((width, [row]))
    return [{key: tensor[rows, :width] for key, tensor in batch.items()} for width, rows in groups]


def _joins(group_width: int, rows: list[int], width: int, max_tokens: int) -> bool:
    return group_width * (len(rows) + 1) <= max_tokens and group_width - width <= max_tokens // 16
