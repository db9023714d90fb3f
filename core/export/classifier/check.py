"""Compare an exported classifier's probabilities with the trained model's, from raw texts of the run's own data."""

import numpy as np
import torch
from peft import PeftModel

from core.export.context import ExportContext
from core.export.verify import is_nearer_to_base
from core.inference.classifier import Classifier
from core.inference.loaded_model import LoadedModel
from core.problems import Failure, Problem
from core.runs.held_out_sample import held_out_conversations

BATCH_SIZE = 4
_TOLERANCE = {"float32": 1e-3, "float16": 2e-2, "bfloat16": 0.15}  # in any label's probability
_HELD_OUT_TEXTS = 22


class ProbabilityCheck:
    """Records the trained model's probabilities, so it must be made before the adapter is merged."""

    def __init__(self, context: ExportContext, trained: LoadedModel) -> None:
        self._context = context
        classifier = Classifier(trained)
        self.settings = classifier.settings
        self.texts = _texts(context, classifier)
        self._lengths = [classifier.encode(text).length for text in self.texts]
        self._expected = classifier.probabilities(self.texts)
        self._without_adapter = None
        if isinstance(trained.model, PeftModel):
            with trained.model.disable_adapter():
                self._without_adapter = classifier.probabilities(self.texts)

    def verify(self, in_batches: np.ndarray, first_alone: np.ndarray, *dtypes: str) -> None:
        """Fail unless the probabilities are the trained model's, within the tolerance of the coarsest of `dtypes`.

        `in_batches` is (texts, labels), from padded batches. `first_alone` is (1, labels), from no batch.
        """
        allowed = max(_TOLERANCE[dtype] for dtype in dtypes)
        differences = np.concatenate([in_batches - self._expected, first_alone - self._expected[:1]])
        difference = float(np.abs(differences).max())
        if not difference <= allowed:  # NaN too
            raise Failure(Problem("export_scores_differ", difference=f"{difference:.3g}", allowed=f"{allowed:g}"))
        compared = (in_batches, self._without_adapter, self._expected)
        if self._without_adapter is not None and is_nearer_to_base(*map(torch.from_numpy, compared)):
            raise Failure(Problem("export_is_base"))
        is_same = (self.settings.chosen(in_batches) == self.settings.chosen(self._expected)).all(1)
        middle = len(self.texts) // 2
        self._context.summary |= {
            "probabilities": {
                "difference": difference,
                "allowed": allowed,
                "same_labels": float(is_same.mean()),
                "texts": len(self.texts),
                "shortest": min(self._lengths),
                "longest": max(self._lengths),
            },
            "prompt": self.texts[middle],
            "answer": self.settings.decide(in_batches)[middle].text,
        }


def _texts(context: ExportContext, classifier: Classifier) -> list[str]:
    """Held-out texts from the shortest to the longest, one that spells out special tokens, and one that must be cut."""
    encoder = classifier.loaded.encoder
    tokenizer = encoder.tokenizer
    own = [encoder.prompt_text(conversation) for conversation in held_out_conversations(context.run)]
    own = own or tokenizer.batch_decode([probe.input_ids for probe in context.probes], skip_special_tokens=True)
    own = sorted(dict.fromkeys(filter(str.strip, own)), key=len) or ["Hello"]
    texts = [own[index] for index in np.unique(np.linspace(0, len(own) - 1, _HELD_OUT_TEXTS).astype(int))]
    with_special_tokens = " ".join([*tokenizer.all_special_tokens[:4], texts[0]])
    joined = " ".join(reversed(texts))
    length = len(tokenizer.encode(joined, add_special_tokens=False, verbose=False))
    too_long = " ".join([joined] * (classifier.settings.max_length // max(length, 1) + 2))
    return [*texts, with_special_tokens, too_long]
