"""A head: what a stage puts on a model in place of generating text, such as a reward model's single score."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from peft import PeftModel

from core.config.options import Options
from core.data.tokens.encoded import Encoded
from core.data.tokens.vision import Vision
from core.model.inputs import TrainingInputs
from core.model.private.transformers import exclude_from_saving


class Head(Protocol):
    """It joins the model's modules, and keeps its weights in a file of its own. `model` may be wrapped by PEFT."""

    def create(self, model: Any, inputs: TrainingInputs) -> None:
        """Put a new head on the model, for training on the inputs' data."""

    def load(self, model: Any, folder: Path) -> None:
        """Put on the model the head that `save` wrote."""

    def save(self, model: Any, folder: Path) -> None: ...

    def logits(self, model: Any, sequences: Sequence[Encoded], vision: Vision | None) -> torch.Tensor:
        """The head's outputs, on the CPU, with the shape (sequences, outputs)."""

    def describe(self, model: Any, logits: torch.Tensor) -> str:
        """One sequence's outputs in words, where a generative model would show its answer."""


def head_of(options: Options) -> Head | None:
    """The head of the stage, or None if its result generates text."""
    lazy = options.stage_spec.head
    return lazy.load() if lazy else None


def without_peft(model: Any) -> Any:
    """The transformers model inside a `PeftModel`, or the model itself."""
    return model.get_base_model() if isinstance(model, PeftModel) else model


def attach_head(model: Any, name: str, module: torch.nn.Module) -> None:
    """Add the module to the model, so that it is trained and moved with it, but keep it out of the model's files."""
    base = without_peft(model)
    base.add_module(name, module)
    exclude_from_saving(base, [f"{name}.{key}" for key in module.state_dict()])
