"""A classifier as Chat and `serve` use it: messages in, and labels with their probabilities out."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.data.conversation import MessageReader
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encoded import Encoded
from core.inference.classifier import Classifier, load_classifier
from core.inference.trained_outputs import read_probes
from core.model.classifier_settings import Decision
from core.problems import Problem, UserError
from core.runs.held_out_sample import held_out_conversations
from core.runs.model_ref import ModelRef

TOP_LABELS = 5  # that Chat shows
_ROLE_PREFIX = re.compile(r"\s*(system|user) ?: ")


@dataclass(frozen=True)
class Classification:
    decision: Decision
    probabilities: dict[str, float]  # calibrated, in the order of the classifier's labels
    tokens: int  # that were read
    is_truncated: bool

    def top(self, count: int) -> list[tuple[str, float]]:
        """The likeliest labels, with their probabilities."""
        return sorted(self.probabilities.items(), key=lambda pair: -pair[1])[:count]

    def shown(self) -> list[tuple[str, float]]:
        """The labels that were given, and the runners-up."""
        return self.top(max(TOP_LABELS, len(self.decision.labels) + 1))


class MessageClassifier:
    """Several threads may encode, while one classifies."""

    def __init__(self, classifier: Classifier, reads_conversations: bool) -> None:
        self._classifier = classifier
        self._reads_conversations = reads_conversations
        self._lock = threading.Lock()
        self.labels = classifier.labels.names

    @staticmethod
    def load(model_ref: ModelRef) -> "MessageClassifier":
        assert model_ref.run
        classifier = load_classifier(model_ref)
        encoder = classifier.loaded.encoder
        if conversations := held_out_conversations(model_ref.run):
            has_roles = any(encoder.prompt_text(one) != _last_question(one.messages) for one in conversations)
        else:
            probes = [probe.input_ids for probe in read_probes(model_ref.run)]
            has_roles = any(map(_ROLE_PREFIX.match, encoder.tokenizer.batch_decode(probes, skip_special_tokens=True)))
        return MessageClassifier(classifier, has_roles)

    def classify_messages(self, messages: list[Any]) -> Classification:
        return self.classify(self.encode_messages(messages))[0]

    def encode_messages(self, messages: list[Any]) -> list[Encoded]:
        """A classifier that was trained on single texts reads the user's last message alone.

        So neither the system prompt that a generative model needed nor an earlier turn changes its answer.
        """
        try:
            return [self._encode(messages)]
        except UnusableRow as error:
            raise UserError(Problem("bad_conversation", "messages", reason=error.reason)) from None

    def encode_texts(self, texts: Sequence[str]) -> list[Encoded]:
        sequences = []
        for index, text in enumerate(texts):
            try:
                sequences.append(self._encode([{"role": "user", "content": text}]))
            except UnusableRow as error:
                raise UserError(Problem("text_unusable", "input", index=index, reason=error.reason)) from None
        return sequences

    def _encode(self, messages: list[Any]) -> Encoded:
        """All the tokens, before any are cut off."""
        reader = MessageReader({})
        turns = reader.read(messages)
        question = _last_question(turns)
        if not question.strip():
            raise UnusableRow("no_prompt")
        if not self._reads_conversations:
            turns = [{"role": "user", "content": question}]
        with self._lock:
            return self._classifier.loaded.encoder.encode(Conversation(turns, None, reader.images))[0]

    def classify(self, sequences: Sequence[Encoded]) -> list[Classification]:
        limit = self._classifier.settings.max_length
        probabilities = self._classifier.probabilities(sequences)
        results = zip(sequences, self._classifier.decide(probabilities), probabilities.tolist(), strict=True)
        return [
            Classification(
                decision, dict(zip(self.labels, row, strict=True)), min(one.length, limit), one.length > limit
            )
            for one, decision, row in results
        ]


def _last_question(messages: Sequence[Any]) -> str:
    return next((message["content"] for message in reversed(messages) if message["role"] == "user"), "")
