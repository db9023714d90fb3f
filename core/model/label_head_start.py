"""The weights that a classifier's head starts from: each label points at the mean of its rows and at its own name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from core.data.examples import Conversation
from core.data.labels import LabelSet
from core.data.prepare import PreparedData
from core.data.tokens.encoded import Encoded
from core.model.inputs import TrainingInputs

_ROWS_PER_LABEL = 16
_MIN_ROWS = 256  # With few labels, each gets more rows.
_NAME_WEIGHT = 0.25
_SCALE = 12.0  # the logit of a text that lies exactly in a label's direction


class Start(NamedTuple):
    """The tensors of a `LinearHead`."""

    weight: torch.Tensor
    bias: torch.Tensor
    centre: torch.Tensor
    gain: torch.Tensor


def start_of(inputs: TrainingInputs, embed: Callable[[Sequence[Encoded]], torch.Tensor]) -> Start:
    """`embed` gives the untrained model's pooled states, (sequences, hidden)."""
    data, labels = inputs.data, inputs.data.labels
    assert labels
    examples = _sample(data, labels)
    states = embed([data.examples.sequences_of(example)[0] for example in examples])
    members = torch.zeros(len(examples), len(labels.names))
    for row, example in enumerate(examples):
        members[row, labels.indices(data.answers[example])] = 1
    centre = states.mean(0)
    radius = (states - centre).norm(dim=1).mean().clamp(min=1e-6)
    features = (states - centre) / radius
    means = members.T @ features / members.sum(0)[:, None]
    names = normalize(embed([_name_as_text(inputs, name) for name in labels.names]) - centre)
    weight = normalize(means + _NAME_WEIGHT * (names - names.mean(0)))
    shares = torch.tensor(labels.counts) / labels.rows
    if labels.is_multi:  # The boundary lies half-way to each label's mean.
        bias = shares.logit(1e-3) - _SCALE * (weight * means).sum(1) / 2
    else:
        bias = shares.log() - shares.log().mean()
    return Start(weight, bias, centre, _SCALE / radius)


def _sample(data: PreparedData, labels: LabelSet) -> list[int]:
    """Random training examples, until each label has enough. Rows without labels count as one more label."""
    enough = max(_ROWS_PER_LABEL, _MIN_ROWS // len(labels.names))
    indices = {answer: labels.indices(answer) or [-1] for answer in set(data.answers)}
    counts = [0] * (len(labels.names) + 1)
    sample = []
    for example in np.random.RandomState(0).permutation(np.unique(data.train)).tolist():
        own = indices[data.answers[example]]
        if any(counts[index] < enough for index in own):
            sample.append(example)
            for index in own:
                counts[index] += 1
    return sample


def _name_as_text(inputs: TrainingInputs, name: str) -> Encoded:
    [sequence] = inputs.encoder.encode(Conversation([{"role": "user", "content": name.replace("_", " ")}]))
    return inputs.encoder.truncate(sequence, inputs.data.cutoff)
