"""A language model's cross-entropy and token accuracy on given sequences."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from core.data.examples import IGNORE_INDEX, RawText
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.evaluate.evaluated_model import EvaluatedModel, tokens_of
from core.evaluate.metrics import CORRECT, DIVISOR, LOSS, TOKENS
from core.inference.engine.scoring import Score, score_of
from core.inference.generation import Completion
from core.inference.loaded_model import LoadedModel
from core.model.batches import length_batches, logits_and_labels
from core.runs.output_cache import key_of

GENERAL_TEXT = Path(__file__).with_name("general_text.txt")
_BATCH_TOKENS = 1024
_POSITIONS_AT_ONCE = 256  # whose logits are copied to float32
_SEQUENCES_AT_ONCE = 32


class TokenTotals:
    """Sums over the trained tokens of each group of sequences. What the cache lacks is computed a batch at a time."""

    def __init__(self, model: EvaluatedModel, groups: Sequence[Sequence[Encoded]]) -> None:
        self._model = model
        self._totals = np.zeros((len(groups), 4))
        self._missing: dict[int, list[tuple[str, Encoded]]] = {}  # by the group, each sequence with its key
        self._batch: list[tuple[int, str, Encoded]] = []
        for group, sequences in enumerate(groups):
            for sequence in (one for one in sequences if one.spans):
                key = key_of("loss", tokens_of(sequence), sequence.spans)
                if stored := model.cache.get(key):
                    self._add(group, Score(*stored))
                else:
                    self._missing.setdefault(group, []).append((key, sequence))

    def prompt_answered(self, groups: Iterable[int], prompt: list[int], completion: Completion | None) -> None:
        """Take these groups next: the model has just answered their prompt, and still has it in its KV cache."""
        for group in groups:
            for key, sequence in self._missing.pop(group, ()):
                if completion and (score := _score_as_written(sequence, prompt, completion)):
                    self._model.cache.put(key, score)
                    self._add(group, score)
                else:
                    self._model.generator.hold(sequence)
                    self._batch.append((group, key, sequence))
        if len(self._batch) >= _SEQUENCES_AT_ONCE:
            self._compute_batch()

    def result(self, progress: Callable[[float], None] = lambda share: None) -> np.ndarray:
        """A line for each group, in the columns that `loss_metrics` takes."""
        by_tokens = sorted(self._missing, key=lambda group: self._missing[group][0][1].input_ids)
        for done, group in enumerate(by_tokens):
            self._batch += [(group, *one) for one in self._missing.pop(group)]
            if len(self._batch) >= _SEQUENCES_AT_ONCE:
                self._compute_batch()
                progress(done / len(by_tokens))
        self._compute_batch()
        self._totals[:, DIVISOR] = self._totals[:, TOKENS]
        return self._totals

    def _compute_batch(self) -> None:
        if not self._batch:
            return
        batch, self._batch = self._batch, []
        sequences = [sequence for _, _, sequence in batch]
        scores = self._model.generator.score(sequences)
        others = [index for index in range(len(batch)) if index not in scores]
        for at, score in padded_scores(self._model.loaded, [sequences[index] for index in others]):
            scores[others[at]] = score
        for index, (group, key, _) in enumerate(batch):
            if np.isfinite(scores[index].loss):
                self._model.cache.put(key, scores[index])
            self._add(group, scores[index])

    def _add(self, group: int, score: Score) -> None:
        self._totals[group, [LOSS, CORRECT, TOKENS]] += score


def _score_as_written(sequence: Encoded, prompt: list[int], completion: Completion) -> Score | None:
    """The score of a reference that the model has just written, token for token, if it was sure of each."""
    written = prompt + completion.token_ids
    is_reference = [span[:2] for span in sequence.spans] == [(len(prompt), len(written))]
    logprobs = completion.logprobs
    if not (logprobs and is_reference and sequence.input_ids[: len(written)] == written):
        return None
    are_top_choices = all(logprob > math.log(1 / 2) for logprob in logprobs)
    return Score(-sum(logprobs), len(logprobs), len(logprobs)) if are_top_choices else None


def padded_scores(loaded: LoadedModel, sequences: Sequence[Encoded]) -> Iterator[tuple[int, Score]]:
    """Each sequence's index and score, by the stock forward pass, which takes any model and images."""
    for batch in length_batches(sequences, _BATCH_TOKENS):
        with torch.no_grad():
            logits, labels = logits_and_labels(loaded.model, [sequences[at] for at in batch], loaded.encoder.vision)
        for index, row_logits, row_labels in zip(batch, logits, labels, strict=True):
            total = Score()
            for places in (row_labels != IGNORE_INDEX).nonzero()[:, 0].split(_POSITIONS_AT_ONCE):
                losses, hits = score_of(row_logits[places], row_labels[places])
                total = total.plus(losses, hits)
            yield index, total


def general_text_totals(model: EvaluatedModel) -> np.ndarray:
    """The totals of each paragraph of the bundled text. An encoder-decoder model is given the first half."""
    limit, is_encoder_decoder = model.limits
    groups = []
    for paragraph in GENERAL_TEXT.read_text(encoding="utf-8").strip().split("\n\n"):
        split = paragraph.find(" ", len(paragraph) // 2) if is_encoder_decoder else 0
        sequences = model.encoder.encode(RawText(paragraph[:split], paragraph[split:].lstrip()))
        groups.append([sequence.truncate(min(limit, sequence.length - 1)) for sequence in sequences])  # without EOS
    return TokenTotals(model, groups).result()


class AddedTokenSplitter:
    """Rewrites a run's token ids for its base model, which lacks the added tokens and reads each as several."""

    def __init__(self, source: Encoder, target: Encoder) -> None:
        vocabulary = target.tokenizer.get_vocab()
        self._pieces = {
            token_id: target.tokenizer.encode(token, add_special_tokens=False)
            for token, token_id in source.tokenizer.get_added_vocab().items()
            if token not in vocabulary
        }

    def ids(self, ids: list[int]) -> list[int]:
        return [piece for token_id in ids for piece in self._pieces.get(token_id, [token_id])]

    def sequence(self, sequence: Encoded) -> Encoded:
        def moved(position: int) -> int:
            return len(self.ids(sequence.input_ids[:position]))

        spans = [(moved(start), moved(end), 1.0) for start, end, _ in sequence.spans]
        return Encoded(self.ids(sequence.input_ids), spans, moved(sequence.prompt_length), sequence.images)
