"""Rearrange a weight from transformers' layout into llama.cpp's.

Each function takes the config, the weight's name within its block, such as `attn_q.weight`, and the weight. It returns
the tensors to write in its place, by name.
"""

from collections.abc import Callable
from typing import Any

import torch

from core.export.gguf.hyperparameters import head_dim

Tensors = dict[str, torch.Tensor]
Layout = Callable[[Any, str, torch.Tensor], Tensors]


def rotate_neighbours(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """transformers rotates a head's halves against each other; llama.cpp's Llama and its kin rotate neighbours."""
    if name.startswith(("attn_q.", "attn_k.")):
        weight = weight.unflatten(0, (-1, 2, head_dim(config) // 2)).transpose(1, 2).reshape(weight.shape)
    return {name: weight}


def add_one_to_norms(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """Add 1 to the norms' weights, for models whose RMSNorm multiplies by `1 + weight`."""
    is_centred = name.endswith("norm.weight") and name != "ssm_norm.weight"
    return {name: weight.float() + 1 if is_centred else weight}


def split_gate_and_up(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    if "gate_up" not in name:
        return {name: weight}
    gate, up = weight.chunk(2, dim=-2)
    return {name.replace("gate_up", "gate"): gate, name.replace("gate_up", "up"): up}


def gpt_oss_experts(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """Undo how gpt-oss stores its experts: transposed, with the gate's and the up projection's outputs interleaved."""
    if "_exps" not in name:
        return {name: weight}
    parts = {name: weight}
    if "gate_up" in name:
        parts = {name.replace("gate_up", "gate"): weight[..., ::2], name.replace("gate_up", "up"): weight[..., 1::2]}
    return {key: part.mT if part.ndim == 3 else part for key, part in parts.items()}


def granite_dense(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """Without routed experts, the shared one is an ordinary MLP."""
    return {name if config.num_local_experts else name.replace("_shexp", ""): weight}


def recurrent(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """Depthwise convolutions lose their one input channel, and decay rates are no longer logarithms."""
    if name in ("ssm_conv1d.weight", "shortconv.conv.weight"):
        weight = weight.squeeze(1)
    return {name: -weight.float().exp() if name == "ssm_a" else weight}


def mamba2(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    if name in ("ssm_a", "ssm_d"):
        weight = weight.unsqueeze(1)
    elif name == "ssm_norm.weight":
        weight = weight.unflatten(0, (getattr(config, "n_groups", 1), -1))
    return {name: weight}


def tile_value_heads(config: Any, name: str, weight: torch.Tensor) -> Tensors:
    """Gated DeltaNet's value heads are grouped by their key head; llama.cpp cycles through the key heads."""
    key_heads = config.linear_num_key_heads
    group_size = config.linear_num_value_heads // key_heads

    def tiled(values: torch.Tensor) -> torch.Tensor:
        return values.unflatten(0, (key_heads, group_size, -1)).transpose(0, 1).flatten(0, 2)

    if name in ("attn_qkv.weight", "ssm_conv1d.weight"):
        values_from = 2 * key_heads * config.linear_key_head_dim
        weight = torch.cat([weight[:values_from], tiled(weight[values_from:])])
    elif name in ("attn_gate.weight", "ssm_alpha.weight", "ssm_beta.weight", "ssm_a", "ssm_dt.bias"):
        weight = tiled(weight)
    elif name == "ssm_out.weight":
        weight = tiled(weight.T).T
    return {name: weight}
