"""A classifier: an encoder or a decoder, and a linear head over its pooled hidden states."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import linear, normalize

from core.data.tokens.encoded import Encoded
from core.data.tokens.vision import Vision
from core.model.batches import length_batches, padded_batch
from core.model.classifier_settings import ClassifierSettings
from core.model.embeddings import has_tied_embeddings
from core.model.heads import attach_head, without_peft
from core.model.inputs import TrainingInputs
from core.model.label_head_init import HeadWeights, initial_weights
from core.model.pooling import pool, pooling_for
from core.model.products import use_onednn

FILE = "label_head.safetensors"
_NAME = "label_head"
_CPU_BATCH_TOKENS = 512
_GPU_BATCH_TOKENS = 4096


class LinearHead(torch.nn.Module):
    """An affine map of the pooled state: each label has a direction from the texts' centre, and a bias.

    A decoder's stock classifier has no bias. So there the state's own share of `centre`, which is near 1 for every
    text, stands in for the constant, and the map is linear.
    """

    centre: torch.Tensor  # (hidden,), the mean pooled state before training
    gain: torch.Tensor  # ()

    def __init__(self, settings: ClassifierSettings, weights: HeadWeights) -> None:
        super().__init__()
        self.settings = settings
        self.weight = torch.nn.Parameter(weights.weight)  # (labels, hidden)
        self.bias = torch.nn.Parameter(weights.bias)  # (labels,)
        self.register_buffer("centre", weights.centre)
        self.register_buffer("gain", weights.gain)

    def forward(self, pooled: torch.Tensor) -> torch.Tensor:
        """The logits (rows, labels) before calibration, in float32."""
        with torch.autocast(pooled.device.type, enabled=False):
            return linear(pooled.to(self.weight.device, torch.float32), *self._affine())

    def calibrated(self, logits: torch.Tensor) -> torch.Tensor:
        calibration = self.settings.calibration
        return logits / calibration.temperature + calibration.shift

    @torch.no_grad()
    def folded(self) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The weight and bias of the one linear layer that gives the calibrated logits."""
        weight, bias = self._affine()
        return weight / self.settings.calibration.temperature, None if bias is None else self.calibrated(bias)

    def _affine(self) -> tuple[torch.Tensor, torch.Tensor | None]:
        centre = self.centre.float()
        weight = self.gain.float() * normalize(self.weight.float())
        bias = self.bias.float() - weight @ centre
        if self.settings.has_bias:
            return weight, bias
        return weight + bias.outer(centre / centre.square().sum()), None


def label_head_of(model: Any) -> LinearHead:
    return getattr(without_peft(model), _NAME)


def has_label_head(model: Any) -> bool:
    return hasattr(without_peft(model), _NAME)


def pooled_states(model: Any, sequences: Sequence[Encoded], wrapped: Any = None) -> torch.Tensor:
    """Run the model, and pool its last hidden states to (sequences, hidden).

    `wrapped` is the model inside DDP or DeepSpeed, through which a training step must go.
    """
    base = without_peft(model)
    batch = padded_batch(sequences, model, None)
    lm_head = base.get_output_embeddings()
    if lm_head is None:
        hidden = (wrapped or model)(**batch).last_hidden_state
        return pool(base, hidden, batch["attention_mask"].to(hidden.device), pooling_for(base))
    states: list[torch.Tensor] = []
    with ExitStack() as hooks:
        hooks.enter_context(base.base_model.register_forward_hook(lambda _, args, output: states.append(output[0])))
        hooks.enter_context(lm_head.register_forward_pre_hook(lambda _, args: args[0][:, :0]))  # It has nothing to do.
        (wrapped or model)(**batch, use_cache=False)
    [hidden] = states
    return pool(base, hidden, batch["attention_mask"].to(hidden.device), pooling_for(base))


@torch.no_grad()
def all_pooled_states(model: Any, sequences: Sequence[Encoded]) -> torch.Tensor:
    """`pooled_states` for any number of sequences, in batches of similar lengths."""
    tokens = _CPU_BATCH_TOKENS if model.device.type == "cpu" else _GPU_BATCH_TOKENS
    batches = list(length_batches(sequences, tokens))
    states = torch.cat([pooled_states(model, [sequences[index] for index in indices]) for indices in batches])
    return states[torch.tensor([index for indices in batches for index in indices]).argsort()]


class LabelHead:
    """The `Head` of the stage classify."""

    def create(self, model: Any, inputs: TrainingInputs) -> None:
        labels = inputs.data.labels
        assert labels
        pooling = pooling_for(without_peft(model))
        model.eval()
        use_onednn(model)
        weights = initial_weights(inputs, lambda sequences: all_pooled_states(model, sequences).cpu())
        _attach(model, LinearHead(ClassifierSettings(labels, pooling, inputs.data.cutoff), weights))

    def load(self, model: Any, folder: Path) -> None:
        use_onednn(model)
        _attach(model, LinearHead(ClassifierSettings.read(folder), HeadWeights(**load_file(folder / FILE))))

    def save(self, model: Any, folder: Path) -> None:
        head = label_head_of(model)
        weights = {name: weight.float().contiguous() for name, weight in head.state_dict().items()}
        save_file(weights, folder / FILE, {"format": "pt"})
        head.settings.write(folder)

    @torch.no_grad()
    def logits(self, model: Any, sequences: Sequence[Encoded], vision: Vision | None) -> torch.Tensor:
        """The calibrated logits."""
        head = label_head_of(model)
        return head.calibrated(head(all_pooled_states(model, sequences))).cpu()

    def describe(self, model: Any, logits: torch.Tensor) -> str:
        settings = label_head_of(model).settings
        [decision] = settings.decide(settings.probabilities(logits[None].numpy()))
        return decision.text


def _attach(model: Any, head: LinearHead) -> None:
    base = without_peft(model)
    lm_head = base.get_output_embeddings()
    if lm_head is not None and not has_tied_embeddings(base):
        lm_head.requires_grad_(False)  # Nothing uses its output.
    attach_head(base, _NAME, head.to(base.device))


LABEL_HEAD = LabelHead()
