"""A view of a model: other modules with the same weights, whose attention and mode can be set apart."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from transformers import PreTrainedConfig

from core.model.heads import without_peft
from core.model.private.torch import shallow_copy
from core.model.private.transformers import set_own_attention

_RECORDED_OUTPUTS = ("output_router_logits", "output_hidden_states", "output_attentions")

Replace = Callable[[torch.nn.Module], torch.nn.Module | None]


def view_of(model: Any, attention: str, replace: Replace = lambda module: None) -> Any:
    """The model in eval mode and uncompiled, with this attention, and with the modules that `replace` gives."""
    view = _viewed(model, replace, {})
    whole = without_peft(view).config
    for config in (whole, whole.get_text_config()):
        set_own_attention(config, attention)
        for name in _RECORDED_OUTPUTS:
            if getattr(config, name, False):
                setattr(config, name, False)
    return view


def _viewed(module: torch.nn.Module, replace: Replace, configs: dict[int, Any]) -> Any:
    """One module's view. As a recursive closure it would be a cycle, which keeps the merged weights alive."""
    if (replacement := replace(module)) is not None:
        return replacement
    config = vars(module).get("config")
    children = [*module.named_children()]
    if not children and config is None and next(module.parameters(), None) is not None:
        return module  # A quantized layer has state beside its weights.
    view: Any = shallow_copy(module)
    vars(view).pop("forward", None)
    view.training = False
    if isinstance(config, PreTrainedConfig):
        view.config = copy.deepcopy(config, configs)
    for name, child in children:
        setattr(view, name, _viewed(child, replace, configs))
    return view
