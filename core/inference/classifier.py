"""Sort texts into labels with a run of the stage classify."""

from collections.abc import Sequence

import numpy as np

from core.data.examples import Conversation
from core.data.tokens.encoded import Encoded
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.model.classifier_settings import Decision
from core.model.label_head import LABEL_HEAD, has_label_head, label_head_of
from core.problems import Failure, Problem
from core.runs.model_ref import ModelRef

Input = str | Conversation | Encoded  # A conversation's last answer, if it ends in one, is not read.


def is_classifier(loaded: LoadedModel) -> bool:
    return has_label_head(loaded.model)


class Classifier:
    def __init__(self, loaded: LoadedModel) -> None:
        self.loaded = loaded
        self.settings = label_head_of(loaded.model).settings
        self.labels = self.settings.labels
        self.is_multi = self.labels.is_multi

    def encode(self, given: Input) -> Encoded:
        """The tokens that the model reads. A long text is cut as it was in training."""
        return self.loaded.encoder.truncate(self.encode_whole(given), self.settings.max_length)

    def encode_whole(self, given: Input) -> Encoded:
        encoder = self.loaded.encoder
        if isinstance(given, str):
            given = Conversation([{"role": "user", "content": given}])
        sequence = given if isinstance(given, Encoded) else encoder.encode(given)[0]
        if not sequence.input_ids:  # A decoder's tokenizer gives an empty text no token at all.
            return self.encode_whole(" ")
        return sequence

    def probabilities(self, inputs: Sequence[Input]) -> np.ndarray:
        """Calibrated, with the shape (inputs, labels). A row sums to 1, unless it may have several labels."""
        if not inputs:
            return np.zeros((0, len(self.labels.names)))
        logits = LABEL_HEAD.logits(self.loaded.model, [*map(self.encode, inputs)], None)
        if not logits.isfinite().all():
            raise Failure(Problem("classifier_not_finite"))
        return self.settings.probabilities(logits.numpy())

    def decide(self, probabilities: np.ndarray) -> list[Decision]:
        return self.settings.decide(probabilities)

    def classify(self, inputs: Sequence[Input]) -> list[Decision]:
        return self.decide(self.probabilities(inputs))


def load_classifier(model_ref: ModelRef) -> Classifier:
    return Classifier(ModelLoader(model_ref).tuned())
