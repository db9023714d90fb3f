"""The head beside an exported adapter: one linear layer with the calibration inside, which any program can apply."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from core.model.classifier_settings import ClassifierSettings
from core.model.heads import attach_head
from core.model.label_head import LabelHead, label_head_of

FILE = "classifier_head.safetensors"


class _FoldedLinear(torch.nn.Linear):
    settings: ClassifierSettings

    def calibrated(self, logits: torch.Tensor) -> torch.Tensor:
        return logits


class FoldedHead(LabelHead):
    def save(self, model: Any, folder: Path) -> None:
        head = label_head_of(model)
        weight, bias = head.folded()
        weights = {"weight": weight.contiguous(), "bias": weight.new_zeros(len(weight)) if bias is None else bias}
        save_file(weights, folder / FILE, {"format": "pt"})
        head.settings.write(folder)

    def load(self, model: Any, folder: Path) -> None:
        weights = load_file(folder / FILE)
        labels, width = weights["weight"].shape
        head = _FoldedLinear(width, labels, device=model.device)
        head.load_state_dict(weights)
        head.settings = ClassifierSettings.read(folder)
        attach_head(model, "label_head", head)
