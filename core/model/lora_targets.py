"""Choose what LoRA adapts, and name it so that PEFT adapts exactly that, in training and wherever it is loaded."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

from core.config.options import Options
from core.model.adapter_files import ADAPTER_CONFIG
from core.problems import Problem, UserError

Modules = dict[str, nn.Module]  # by their names in the model
Targets = dict[str, Any]  # the arguments of `LoraConfig` that say where the adapter goes

_TARGET_KEYS = ("target_modules", "target_parameters", "exclude_modules", "rank_pattern", "alpha_pattern")
_ROUTER_CLASSES = ("Router", "Gating")
_ROUTER_NAMES = ("gate", "router", "shared_expert_gate")  # beside a module named `experts`


def lora_targets(model: Any, options: Options, frozen: set[nn.Parameter]) -> Targets:
    """The targets that `lora_target` and `lora_experts` ask for. No router is one, nor a layer that is `frozen`."""
    linears = linear_layers(model)
    routers = router_modules(model)
    allowed = {
        name: layer for name, layer in linears.items() if layer not in routers and frozen.isdisjoint(layer.parameters())
    }
    is_all = options.lora_target in (["all"], ["all-linear"])
    chosen = default_layers(model, allowed) if is_all else match_targets(allowed, options.lora_target, "lora_target")
    if not has_experts(model):
        names: str | list[str] = options.lora_target
        if is_all:  # PEFT's "all-linear" misses the layers of GPTQ and the like.
            is_plain = all(isinstance(layer, nn.Linear | Conv1D) for layer in linears.values())
            names = "all-linear" if is_plain else list(chosen)
        kept = chosen if is_all else allowed
        return {"target_modules": names, "exclude_modules": [name for name in linears if name not in kept] or None}

    fused = fused_experts(model) if options.lora_experts else {}
    if options.lora_experts:
        chosen |= {name: layer for name, layer in allowed.items() if _is_expert(name)}
    # On a MoE, PEFT takes "all-linear" and bare names such as `down_proj` to mean experts and routers too.
    suffixes = _with_parents(chosen)
    endings = tuple(f".{suffix}" for suffix in suffixes)
    others = [name for name, _ in model.named_modules() if name.endswith(endings) and name not in chosen]
    return {
        "target_modules": suffixes,
        "target_parameters": _with_parents(fused) or None,
        "exclude_modules": others or None,
    }


def saved_targets(folder: Path) -> Targets:
    """The targets of the adapter in `folder`."""
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    return {key: config[key] for key in _TARGET_KEYS if config.get(key)}


def linear_layers(model: Any) -> Modules:
    """The model's linear layers, without the LM head."""
    lm_head = model.get_output_embeddings()
    return {name: module for name, module in model.named_modules() if _is_linear(module) and module is not lm_head}


def features_of(layer: Any) -> int:
    """A linear layer's `in_features` plus its `out_features`."""
    return sum(layer.weight.shape) if type(layer) is Conv1D else layer.in_features + layer.out_features


def default_layers(model: nn.Module, linears: Modules) -> Modules:
    """The layers that `all` means: no router or expert, and of a Mamba mixer only the input projection.

    Mamba's fused kernels read the weights of its other layers directly, and would pass an adapter by.
    """
    mixers = {name for name, module in model.named_modules() if hasattr(module, "A_log") and hasattr(module, "D")}
    bypassed = {name for name in linears if name.rpartition(".")[0] in mixers and ".in_proj" not in name}
    routers = router_modules(model)
    return {
        name: layer for name, layer in linears.items() if not (layer in routers or name in bypassed or _is_expert(name))
    }


def router_modules(model: nn.Module) -> set[nn.Module]:
    """The modules that choose or weigh a MoE's experts, with all their parts."""
    routers = [module for module in model.modules() if type(module).__name__.endswith(_ROUTER_CLASSES)]
    for block in model.modules():
        children = dict(block.named_children())
        if "experts" in children:
            routers += [children[name] for name in _ROUTER_NAMES if name in children]
    return {part for router in routers for part in router.modules()}


def fused_experts(model: nn.Module) -> dict[str, nn.Parameter]:
    """The weights that hold one matrix for each expert, by name."""
    return {
        f"{module_name}.{name}": weight
        for module_name, module in model.named_modules()
        if type(module).__name__.endswith("Experts")
        for name, weight in module.named_parameters(recurse=False)
        if weight.ndim == 3
    }


def has_experts(model: nn.Module) -> bool:
    return any(
        name.endswith(".experts") or type(module).__name__.endswith("Experts") for name, module in model.named_modules()
    )


def adapts_experts(tuned: nn.Module) -> bool:
    """Whether a model that has its adapter trains any of its experts."""
    adapted = [(name, module) for name, module in tuned.named_modules() if isinstance(module, LoraLayer)]
    return any(_is_expert(name) or fused_experts(module) for name, module in adapted)


def match_targets(modules: Modules, targets: list[str], field: str) -> Modules:
    """The modules whose names end in one of `targets`. Refuses a target that matches none.

    PEFT is content when any one target matches, so a typo in another would go unnoticed.
    """
    found: Modules = {}
    for target in targets:
        matches = {name: module for name, module in modules.items() if f".{name}".endswith(f".{target}")}
        if not matches:
            suffixes = dict.fromkeys(name.rpartition(".")[2] for name in modules)
            known = ", ".join(suffix for suffix in suffixes if not suffix.isdecimal())
            raise UserError(Problem("unknown_target", field, target=target, known=known))
        found |= matches
    return found


def _is_linear(module: nn.Module) -> bool:
    """Whether it is a linear layer. Quantized linear layers, such as GPTQ's, need not inherit from `nn.Linear`."""
    has_features = hasattr(module, "in_features") and hasattr(module, "out_features")
    return isinstance(module, nn.Linear | Conv1D) or (has_features and not list(module.children()))


def _is_expert(name: str) -> bool:
    """Whether a linear layer belongs to a routed expert, in a model whose experts are not fused."""
    return ".experts." in name


def _with_parents(names: Iterable[str]) -> list[str]:
    """The last two parts of each name, such as `self_attn.q_proj`."""
    return sorted({".".join(name.split(".")[-2:]) for name in names})
