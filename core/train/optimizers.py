"""What the optimizers need beyond transformers' own set-up."""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any

import torch

from core.config.options import LOW_RANK_OPTIMIZERS, Options
from core.problems import Problem, UserError

# GaLore and APOLLO keep objects of these classes in their state. Each holds only tensors and numbers.
_PROJECTORS = {
    "galore_torch.galore_projector": "GaLoreProjector",
    "apollo_torch.random_projector": "GradientProjector",
    "apollo_torch.svd_projector": "GaLoreProjector",
}


def low_rank_arguments(model: Any, options: Options) -> dict[str, Any]:
    """The training arguments that make GaLore or APOLLO project every trained linear layer but the LM head."""
    if options.optim not in LOW_RANK_OPTIMIZERS:
        return {}
    lm_head = model.get_output_embeddings()
    names = [
        name
        for name, layer in model.named_modules()
        if isinstance(layer, torch.nn.Linear) and layer.weight.requires_grad and layer is not lm_head
    ]
    if not names:
        raise UserError(Problem("no_linear_layers", "optim", optim=options.optim))
    return {"optim_target_modules": names}


def apply_loraplus(optimizer: torch.optim.Optimizer, model: torch.nn.Module, ratio: float) -> None:
    """LoRA+: move the `lora_B` matrices into parameter groups with `ratio` times the learning rate.

    PEFT's own function for it would drop the weight decay, and raise the rate of DoRA's magnitudes too.
    """
    lora_b = [weight for name, weight in model.named_parameters() if ".lora_B." in name]
    with_own_rate(optimizer, lora_b, lambda rate: ratio * rate)


def with_own_rate(
    optimizer: torch.optim.Optimizer, weights: Iterable[torch.Tensor], rate_of: Callable[[float], float]
) -> None:
    """Move the weights into parameter groups of their own. `rate_of` is given the rate that they had."""
    ids = {*map(id, weights)}
    for group in list(optimizer.param_groups):
        if moved := [weight for weight in group["params"] if id(weight) in ids]:
            group["params"] = [weight for weight in group["params"] if id(weight) not in ids]
            optimizer.add_param_group(group | {"params": moved, "lr": rate_of(group["lr"])})


def allow_loading_projectors() -> AbstractContextManager[None]:
    """A context in which `torch.load(weights_only=True)` accepts the state of GaLore and APOLLO."""
    classes = [getattr(sys.modules[module], name) for module, name in _PROJECTORS.items() if module in sys.modules]
    return torch.serialization.safe_globals(classes)
