"""The weights that a classifier's head starts from: each label points at the mean of its rows and at its own name."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy, normalize

from core.data.examples import Conversation
from core.data.labels import LabelSet
from core.data.prepare import PreparedData
from core.data.tokens.encoded import Encoded
from core.model.inputs import TrainingInputs

_ROWS_PER_LABEL = 32
_MIN_ROWS = 256  # With few labels, each gets more rows.
_SMALLEST_RADIUS = 0.01  # of the centre's length. Texts that hardly differ must not make the head amplify noise.
_NAME_WEIGHT = 0.25
# The logit of a text that lies exactly in a label's direction. It is lower where labels are hard to tell apart.
_SCALES = (5.0, 7.0, 10.0, 14.0)
_MULTI_LABEL_SCALE = 20.0
_SAYS_NOTHING = re.compile(r"(label|class)?[\W\d_]*|true|false|yes|no|[a-z]", re.IGNORECASE)


class HeadWeights(NamedTuple):
    """The tensors of a `LinearHead`."""

    weight: torch.Tensor
    bias: torch.Tensor
    centre: torch.Tensor
    gain: torch.Tensor


def initial_weights(inputs: TrainingInputs, embed: Callable[[Sequence[Encoded]], torch.Tensor]) -> HeadWeights:
    """Compute the head's weights from a sample of the training rows.

    `embed` gives the untrained model's pooled states, (sequences, hidden).
    """
    data, labels = inputs.data, inputs.data.labels
    assert labels
    examples = _sample(data, labels)
    states = embed([data.examples.sequences_of(example)[0] for example in examples])
    members = torch.zeros(len(examples), len(labels.names))
    for row, example in enumerate(examples):
        members[row, labels.indices(data.examples.answers[example])] = 1
    centre = states.mean(0)
    radius = (states - centre).norm(dim=1).mean().clamp(min=_SMALLEST_RADIUS * centre.norm().item())
    features = (states - centre) / radius
    sums, sizes = members.T @ features, members.sum(0)[:, None]
    hints = torch.zeros_like(sums)
    if named := [index for index, name in enumerate(labels.names) if not _SAYS_NOTHING.fullmatch(name)]:
        names = normalize(embed([_name_as_text(inputs, labels.names[index]) for index in named]) - centre)
        hints[named] = _NAME_WEIGHT * (names - names.mean(0))  # without what all names share, such as being short
    weight = normalize(sums / sizes + hints)
    shares = torch.tensor(labels.counts) / labels.rows
    if labels.is_multi:  # Each label's boundary lies half-way between its rows and the others.
        scale = _MULTI_LABEL_SCALE
        others = -sums / (len(features) - sizes).clamp(min=1)  # All features sum to 0.
        bias = shares.logit(1e-3) - scale * (weight * (sums / sizes + others)).sum(1) / 2
    else:
        own = members.argmax(1)
        # A row is compared with its own label as that would be without the row.
        without_row = normalize((sums[own] - features) / (sizes[own] - 1).clamp(min=1) + hints[own])
        similarities = (features @ weight.T).scatter(1, own[:, None], (features * without_row).sum(1, keepdim=True))
        scale = min(_SCALES, key=lambda scale: cross_entropy(scale * similarities, own).item())
        bias = shares.log() - shares.log().mean()
    return HeadWeights(weight, bias, centre, scale / radius)


def _sample(data: PreparedData, labels: LabelSet) -> list[int]:
    """Random training examples, until each label has enough. Rows without labels count as one more label."""
    enough = max(_ROWS_PER_LABEL, _MIN_ROWS // len(labels.names))
    indices = {answer: labels.indices(answer) or [-1] for answer in set(data.examples.answers)}
    counts = [0] * (len(labels.names) + 1)
    sample = []
    for example in np.random.RandomState(0).permutation(np.unique(data.train)).tolist():
        own = indices[data.examples.answers[example]]
        if any(counts[index] < enough for index in own):
            sample.append(example)
            for index in own:
                counts[index] += 1
    return sample


def _name_as_text(inputs: TrainingInputs, name: str) -> Encoded:
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)
    [sequence] = inputs.encoder.encode(Conversation([{"role": "user", "content": words}]))
    return inputs.encoder.truncate(sequence, inputs.data.cutoff)
