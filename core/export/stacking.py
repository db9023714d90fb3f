"""Concatenate the LoRA adapters of runs that build on each other into one, which belongs on the first run's base.

Σ sᵢ Bᵢ Aᵢ is [s₁B₁ s₂B₂ …] [A₁; A₂; …], so the ranks add up and nothing is approximated.
"""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from core.files import write_json
from core.model.adapter_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS

_MATRIX = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")
_NOT_PLAIN = (
    "use_dora", "lora_bias", "modules_to_save", "trainable_token_indices", "target_parameters", "rank_pattern",
    "alpha_pattern", "layer_replication", "alora_invocation_tokens",
)  # fmt: skip


def is_plain_lora(folder: Path) -> bool:
    """Whether the adapter does no more than add s B A to linear layers."""
    config = _config(folder)
    is_plain_lora = config.get("peft_type") == "LORA" and not any(map(config.get, _NOT_PLAIN))
    if not (is_plain_lora and (folder / ADAPTER_WEIGHTS).is_file()):
        return False
    with safe_open(folder / ADAPTER_WEIGHTS, "pt") as weights:
        return all(map(_MATRIX.fullmatch, weights.keys()))


def stack(folders: Sequence[Path], target: Path) -> None:
    """Write the sum of these plain adapters. One that lacks a layer gives it zeros, so that all have one rank."""
    configs = [_config(folder) for folder in folders]
    adapters = [load_file(folder / ADAPTER_WEIGHTS) for folder in folders]
    shapes = {name: weight.shape for adapter in adapters for name, weight in adapter.items()}
    stacked = {}
    for name, (rows, columns) in shapes.items():
        is_a = name.endswith(".lora_A.weight")
        blocks = []
        for config, adapter in zip(configs, adapters, strict=True):
            zeros = torch.zeros((config["r"], columns) if is_a else (rows, config["r"]))
            blocks.append(adapter.get(name, zeros).float() * (1 if is_a else _scaling(config)))
        stacked[name] = torch.cat(blocks, dim=0 if is_a else 1)
    rank = sum(config["r"] for config in configs)
    modules = sorted({_MATRIX.sub(r"\1", name) for name in stacked})
    changes = {"r": rank, "lora_alpha": rank, "use_rslora": False, "target_modules": modules, "exclude_modules": None}
    save_file(stacked, target / ADAPTER_WEIGHTS, {"format": "pt"})
    write_json(target / ADAPTER_CONFIG, configs[-1] | changes)


def _scaling(config: dict[str, Any]) -> float:
    return config["lora_alpha"] / (math.sqrt(config["r"]) if config.get("use_rslora") else config["r"])


def _config(folder: Path) -> dict[str, Any]:
    return json.loads((folder / ADAPTER_CONFIG).read_bytes())
