"""PiSSA starts an adapter from the base's largest components, and takes those out of the base.

So its adapter means nothing without the starting point, which a fast decomposition would not find twice alike.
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

WEIGHTS, CONFIG = "adapter_model.safetensors", "adapter_config.json"


@torch.no_grad()
def keep_start(model: Any, file: Path) -> None:
    """Record a new adapter's weights; or, if that was done before a resume, make the base fit those instead."""
    if not file.exists():
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        return replace_file(file, save({name: one.contiguous() for name, one in weights.items() if ".lora_" in name}))
    start = load_file(file)
    for name, layer in model.named_modules():
        if isinstance(layer, lora.Linear):
            down, up = layer.lora_A["default"].weight, layer.lora_B["default"].weight
            first_down, first_up = (start[f"{name}.lora_{side}.weight"].to(down) for side in "AB")
            change = layer.scaling["default"] * (up @ down - first_up @ first_down)
            layer.base_layer.weight += change.T if layer.fan_in_fan_out else change
            down.copy_(first_down)
            up.copy_(first_up)
    return None


def convert(folder: Path, start_file: Path, target: Path) -> None:
    """Write the plain adapter for the untouched base: the trained product less the first one, at twice the rank."""
    weights, config = load_file(folder / WEIGHTS), json.loads((folder / CONFIG).read_bytes())
    for name, first in load_file(start_file).items():
        is_down = ".lora_A." in name
        weights[name] = torch.cat([weights[name], first if is_down else -first], dim=0 if is_down else 1)
    alpha = config["lora_alpha"] * (math.sqrt(2) if config["use_rslora"] else 2)
    target.mkdir(parents=True, exist_ok=True)
    save_file(weights, target / WEIGHTS, {"format": "pt"})
    write_json(target / CONFIG, config | {"r": 2 * config["r"], "lora_alpha": alpha, "init_lora_weights": True})
