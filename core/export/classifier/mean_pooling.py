"""Express an encoder with a mean-pooled linear head in transformers' own sequence classifier of its architecture.

BERT's classifier reads the first token alone, through a dense layer and an activation. So the export gets one more
transformer layer, whose attention is uniform: it writes the head's output for the mean of all tokens into each token.
ModernBERT's classifier pools the mean by itself.

Either way the logits then have to pass through layer norms. Beside two large constant features, a layer norm is a
fixed scaling of the others. The constants are chosen so that no value leaves the range of float16.
"""

import copy
import math
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForSequenceClassification

from core.export.classifier.architectures import MODERNBERT, WITH_TANH

_ANCHOR = 2.0**14  # the constant
_SIGNAL = 2.0**7  # about the norm of the logits beside it
_RESIDUAL = 2.0**-14  # the scale of the token's own state, which the residual connection adds to them
_TANH_INPUT = 2.0**-4  # keeps tanh where it is linear


@torch.no_grad()
def with_mean_pooling(encoder: Any, weight: torch.Tensor, bias: torch.Tensor) -> Any:
    """A stock classifier in float32, whose logits are `mean(encoder's states) @ weight.T + bias`."""
    config = copy.deepcopy(encoder.config)
    config.num_labels = len(weight)
    is_modernbert = config.model_type == MODERNBERT
    if is_modernbert:
        config.update({"classifier_pooling": "mean", "classifier_bias": True, "classifier_activation": "linear"})
    else:
        config.num_hidden_layers += 1
    model = AutoModelForSequenceClassification.from_config(config, dtype=torch.float32).eval()
    model.base_model.load_state_dict(encoder.state_dict(), strict=False)
    fill = _fill_modernbert if is_modernbert else _fill_bert
    fill(model, weight.double().cpu(), bias.double().cpu())
    return model


def _fill_modernbert(model: Any, weight: torch.Tensor, bias: torch.Tensor) -> None:
    _clear(model.head, model.classifier)
    gain = _write_logits(model.head.dense, weight)
    model.classifier.weight[:, : len(weight)] = torch.eye(len(weight)) / gain
    model.classifier.bias.copy_(bias)


def _fill_bert(model: Any, weight: torch.Tensor, bias: torch.Tensor) -> None:
    layers = next(module for module in model.modules() if isinstance(module, nn.ModuleList))
    pooler = getattr(model.base_model, "pooler", None)
    heads = [*filter(None, [pooler]), *(child for child in model.children() if child is not model.base_model)]
    dense, classifier = (linear for head in heads for linear in _of_type(head, nn.Linear))
    last_norm = _of_type(layers[-2], nn.LayerNorm)[-1]
    query, key, value, output, *_ = _of_type(layers[-1], nn.Linear)
    _clear(layers[-1], dense, classifier)

    # The encoder's last scale and shift move into the head, so that its states can be made small.
    bias = bias + weight @ last_norm.bias.double()
    weight = weight * last_norm.weight.double()
    last_norm.weight.fill_(_RESIDUAL)
    last_norm.bias.zero_()
    value.weight.copy_(torch.eye(len(value.weight)) / _RESIDUAL)
    gain = _write_logits(output, weight)
    if model.config.model_type == "mpnet":
        # Every layer adds a bias by position to its attention scores. Added to scores this large, it is rounded away.
        # They are beyond the range of float16.
        query.bias.fill_(2.0**15)
        key.bias.fill_(2.0**15)

    labels = len(weight)
    identity = torch.eye(labels)
    if model.config.model_type in WITH_TANH:
        dense.weight[:labels, :labels] = identity * _TANH_INPUT
        classifier.weight[:, :labels] = identity / (gain * _TANH_INPUT)
    else:  # f(x) - f(-x) is x.
        dense.weight[: 2 * labels, :labels] = torch.cat([identity, -identity])
        classifier.weight[:, : 2 * labels] = torch.cat([identity, -identity], dim=1) / gain
    classifier.bias.copy_(bias)


def _write_logits(linear: nn.Linear, weight: torch.Tensor) -> float:
    """Make the first outputs the logits, beside the constants. Returns the logits' factor after a layer norm."""
    scale = _SIGNAL / max(weight.norm().item(), 1e-6)
    linear.weight[: len(weight)] = weight * scale
    linear.weight[-3] = -weight.sum(0) * scale  # This keeps the mean of all outputs at 0.
    linear.bias[-2:] = torch.tensor([_ANCHOR, -_ANCHOR])
    return scale * math.sqrt(linear.out_features / 2) / _ANCHOR


def _clear(*modules: nn.Module) -> None:
    """Set every weight to 0, but the layer norms' scales to 1."""
    for module in modules:
        for parameter in module.parameters():
            parameter.zero_()
        for norm in _of_type(module, nn.LayerNorm):
            norm.weight.fill_(1)


def _of_type(module: nn.Module, kind: type) -> list[Any]:
    return [child for child in module.modules() if isinstance(child, kind)]
