"""Express an encoder with a mean-pooled linear head in transformers' own sequence classifier of its architecture.

BERT's classifier reads the first token alone, through a dense layer and an activation. So the export gets one more
transformer layer, whose attention is uniform: it writes the normalized mean of all tokens into each token. The dense
layer keeps the activation where it is linear. ModernBERT's classifier pools the mean by itself.
MPNet's attention has a bias by position even then, and its head was trained on the mean with those weights.

The factors are powers of two, so they are exact in any dtype, and they keep every value within the range of float16.
"""

import copy
import math
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForSequenceClassification

from core.export.classifier.architectures import MODERNBERT, WITH_TANH

_RESIDUAL = 2.0**-10  # the factor of a token's own state, which the residual connection adds to the mean
_MEAN = 2.0**6  # the factor of the mean, which also drowns the layer norm's epsilon
_TANH_INPUT = 2.0**-11
_GELU_IS_LINEAR_FROM = 6


@torch.no_grad()
def with_mean_pooling(encoder: Any, weight: torch.Tensor, bias: torch.Tensor) -> Any:
    """A stock classifier in float32, whose logits are `layer_norm(mean of the encoder's states) @ weight.T + bias`."""
    config = copy.deepcopy(encoder.config)
    config.num_labels = len(weight)
    is_modernbert = config.model_type == MODERNBERT
    if is_modernbert:
        config.update({"classifier_pooling": "mean", "classifier_activation": "linear"})
    else:
        config.num_hidden_layers += 1
    model = AutoModelForSequenceClassification.from_config(config, dtype=torch.float32).eval()
    model.base_model.load_state_dict(encoder.state_dict(), strict=False)
    if is_modernbert:
        _clear(model.head)
        model.head.dense.weight.fill_diagonal_(_MEAN)
        model.classifier.load_state_dict({"weight": weight, "bias": bias})
    else:
        _fill_pooling_layer(model)
        _fill_head(model, weight, bias)
    return model


def _fill_pooling_layer(model: Any) -> None:
    *_, last_trained, pooling = _of_type(model, nn.ModuleList)[0]
    for parameter in _of_type(last_trained, nn.LayerNorm)[-1].parameters():
        parameter.mul_(_RESIDUAL)
    _clear(pooling)
    _query, _key, value, output, *_ = _of_type(pooling, nn.Linear)
    value.weight.fill_diagonal_(1 / _RESIDUAL)
    output.weight.fill_diagonal_(_MEAN)


def _fill_head(model: Any, weight: torch.Tensor, bias: torch.Tensor) -> None:
    pooler = getattr(model.base_model, "pooler", None)
    heads = [*filter(None, [pooler]), *(child for child in model.children() if child is not model.base_model)]
    dense, classifier = (linear for head in heads for linear in _of_type(head, nn.Linear))
    if model.config.model_type in WITH_TANH:
        factor, offset = _TANH_INPUT, 0
    else:  # No output of a layer norm is further from 0 than the root of its width.
        factor, offset = 1.0, math.ceil(math.sqrt(dense.in_features)) + _GELU_IS_LINEAR_FROM
    dense.weight.zero_().fill_diagonal_(factor)
    dense.bias.fill_(offset)
    classifier.load_state_dict({"weight": weight / factor, "bias": bias - offset * weight.sum(1)})


def _clear(module: nn.Module) -> None:
    """Set every weight to 0, but the layer norms' scales to 1."""
    for parameter in module.parameters():
        parameter.zero_()
    for norm in _of_type(module, nn.LayerNorm):
        norm.weight.fill_(1)


def _of_type(module: nn.Module, kind: type) -> list[Any]:
    return [child for child in module.modules() if isinstance(child, kind)]
