"""What the optimizers need beyond transformers' own set-up."""

import sys
from contextlib import AbstractContextManager
from typing import Any

import torch

from core.config.options import LOW_RANK_OPTIMIZERS, Options
from core.problems import Problem, UserError

# They keep these objects in their state. Each holds only tensors and numbers.
_PROJECTORS = {
    "galore_torch.galore_projector": "GaLoreProjector",
    "apollo_torch.random_projector": "GradientProjector",
    "apollo_torch.svd_projector": "GaLoreProjector",
}


def low_rank_arguments(model: Any, options: Options) -> dict[str, Any]:
    """GaLore and APOLLO project the gradients of the trained linear layers, other than the output's."""
    if options.optim not in LOW_RANK_OPTIMIZERS:
        return {}
    head = model.get_output_embeddings()
    layers = [(name, layer) for name, layer in model.named_modules() if layer is not head]
    names = [name for name, layer in layers if isinstance(layer, torch.nn.Linear) and layer.weight.requires_grad]
    if not names:
        raise UserError(Problem("no_linear_layers", "optim", optim=options.optim))
    return {"optim_target_modules": names}


def speed_up_second_matrices(optimizer: torch.optim.Optimizer, model: torch.nn.Module, ratio: float) -> None:
    """LoRA+. PEFT's own function for it would drop the weight decay, and speed up DoRA's magnitudes too."""
    second = {id(weight) for name, weight in model.named_parameters() if ".lora_B." in name}
    for group in [*optimizer.param_groups]:
        if moved := [weight for weight in group["params"] if id(weight) in second]:
            group["params"] = [weight for weight in group["params"] if id(weight) not in second]
            optimizer.add_param_group(group | {"params": moved, "lr": ratio * group["lr"]})


def projectors_allowed() -> AbstractContextManager[None]:
    """torch reads an optimizer's state without running code, and so must be told of these classes."""
    found = [getattr(sys.modules[module], name) for module, name in _PROJECTORS.items() if module in sys.modules]
    return torch.serialization.safe_globals(found)
