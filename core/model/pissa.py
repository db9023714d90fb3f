"""PiSSA initializes an adapter from the base weights' principal components, and subtracts those from the base.

So the trained adapter means nothing without the initial one, which a randomized SVD would not find twice alike.
"""

import json
import math
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict
from peft.tuners import lora
from safetensors.torch import load_file, save, save_file

from core.files import replace_file, write_json
from core.model.adapter_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS


@torch.no_grad()
def save_or_restore_initial(model: Any, file: Path) -> None:
    """Save a new adapter's weights. On a resume, restore the saved ones, and correct the base weights to match."""
    if not file.exists():
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        replace_file(file, save({name: weight.contiguous() for name, weight in weights.items() if ".lora_" in name}))
        return
    initial = load_file(file)
    for name, layer in model.named_modules():
        if isinstance(layer, lora.Linear):
            lora_a = layer.lora_A["default"].weight
            lora_b = layer.lora_B["default"].weight
            initial_a = initial[f"{name}.lora_A.weight"].to(lora_a)
            initial_b = initial[f"{name}.lora_B.weight"].to(lora_a)
            correction = layer.scaling["default"] * (lora_b @ lora_a - initial_b @ initial_a)
            layer.base_layer.weight += correction.T if layer.fan_in_fan_out else correction
            lora_a.copy_(initial_a)
            lora_b.copy_(initial_b)


def convert(folder: Path, initial_file: Path, target: Path) -> None:
    """Write the plain LoRA adapter for the unchanged base model: B A - B₀ A₀, which has twice the rank."""
    weights = load_file(folder / ADAPTER_WEIGHTS)
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    for name, initial in load_file(initial_file).items():
        if ".lora_A." in name:
            weights[name] = torch.cat([weights[name], initial], dim=0)
        else:
            weights[name] = torch.cat([weights[name], -initial], dim=1)
    alpha = config["lora_alpha"] * (math.sqrt(2) if config["use_rslora"] else 2)  # The scaling stays the same.
    target.mkdir(parents=True, exist_ok=True)
    save_file(weights, target / ADAPTER_WEIGHTS, {"format": "pt"})
    write_json(target / ADAPTER_CONFIG, config | {"r": 2 * config["r"], "lora_alpha": alpha, "init_lora_weights": True})
