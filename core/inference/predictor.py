"""Answer many prompts, each with a confidence, by a generative model or a classifier alike.

Evaluate and Predict both use it, so that a threshold on the confidence means the same in both.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from peft import PeftModel
from peft.tuners.lora import LoraLayer

from core.config.declaration import AUTO
from core.config.job_options import Sampling
from core.data.answer_format import AnswerFormat
from core.data.examples import Example
from core.data.rows import UnusableRow
from core.data.tokens.encoded import Encoded
from core.data.tokens.thinking import THINK
from core.inference.classifier import Classifier, is_classifier
from core.inference.constraints.settled import label_is_settled
from core.inference.decoding import DEFAULT_MAX_NEW_TOKENS, ending_tokens
from core.inference.generation import Chat, Completion
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.prompts import prompt_of, read_chat, require_room
from core.model.loading import is_quantized
from core.problems import Problem, UserError
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef

Question = Encoded | Chat | Example  # An example's last answer is not read.

_CLASSIFIED_AT_ONCE = 256
_SPARE_TOKENS = 32


@dataclass(frozen=True)
class Prediction:
    index: int  # of its prompt
    text: str  # without any reasoning
    confidence: float  # from 0 to 1
    labels: tuple[str, ...] | None = None  # where the answers are labels
    completion: Completion | None = None  # of a generative model
    problem: Problem | None = None  # why the prompt has no answer
    is_truncated: bool = False  # A classifier read only the start of its text.


class Predictor:
    """A generative model's answers are held to `answer_format`. The model's weights must not change meanwhile."""

    def __init__(
        self,
        loaded: LoadedModel,
        answer_format: AnswerFormat | None = None,
        batch_size: int | None = None,
        generator: LocalGenerator | None = None,
    ) -> None:
        self.loaded = loaded
        self.answer_format = answer_format
        self.classifier = Classifier(loaded) if is_classifier(loaded) else None
        self._generator = generator or LocalGenerator(loaded.model, loaded.encoder, batch_size, vllm=loaded.vllm)
        self.tells_steering = True  # Without it, only the allowed tokens' logits are computed.
        self.tells_confidence = True  # Without it, a label is completed as soon as no other begins as it does.

    @staticmethod
    def load(model_ref: ModelRef, batch_size: int | None = None) -> "Predictor":
        """The predictor of a run, with its own answer format; or of a model that has no run."""
        loader = ModelLoader(model_ref)
        loaded = loader.tuned() if model_ref.run else loader.base()
        if not is_classifier(loaded):
            model_ref.require_generation()
        predictor = Predictor(merged_if_exact(loaded), answer_format_of(model_ref), batch_size)
        predictor.tells_steering = False
        return predictor

    def predict(
        self, prompts: Sequence[Question], sampling: Sampling | None = None, cancel: threading.Event | None = None
    ) -> Iterator[Prediction]:
        """Yield a prediction for each prompt, in no fixed order. Without `sampling`, decoding is greedy."""
        encoded = {}
        for index, prompt in enumerate(prompts):
            try:
                encoded[index] = self._encode(prompt)
            except UnusableRow as error:
                yield Prediction(index, "", 0.0, problem=Problem("bad_conversation", reason=error.reason))
            except UserError as error:
                yield Prediction(index, "", 0.0, problem=error.problems[0])
        cancel = cancel or threading.Event()
        if self.classifier:
            yield from _classify(self.classifier, encoded, cancel)
        elif encoded:
            yield from self._generate(encoded, sampling or Sampling(), cancel)

    def forget_prompts(self) -> None:
        if not self.classifier:
            self._generator.forget_prompts()

    def _encode(self, prompt: Question) -> Encoded:
        given: Any = read_chat(prompt) if isinstance(prompt, Chat) else prompt
        if self.classifier:
            return self.classifier.encode_whole(given)
        encoded = given if isinstance(given, Encoded) else prompt_of(given, self.loaded.encoder)
        require_room(self.loaded.model, encoded)
        return encoded

    def _generate(
        self, encoded: dict[int, Encoded], sampling: Sampling, cancel: threading.Event
    ) -> Iterator[Prediction]:
        indices = [*encoded]
        prompts = [*encoded.values()]
        if sampling.max_new_tokens == AUTO:
            sampling = sampling.model_copy(update={"max_new_tokens": self._max_new_tokens()})
        answer_format = self.answer_format
        is_settled = None
        if answer_format and not self.tells_confidence:
            is_settled = label_is_settled(answer_format, self.loaded.encoder, ending_tokens(self.loaded.model, {}))
        completions = self._generator.generate(
            prompts,
            sampling,
            constraint=answer_format,
            logprobs=True,
            cancel=cancel,
            ends_early=is_settled,
            only_confidence=not self.tells_steering,
        )
        for completion in completions:
            index = indices[completion.index]
            text = _without_reasoning(completion.text)
            labels = None
            if answer_format and answer_format.label_set:
                text = answer_format.tidy(text)
                labels = tuple(answer_format.label_set.read(text))
            yield Prediction(index, text, completion.confidence or 0.0, labels, replace(completion, index=index))

    def _max_new_tokens(self) -> int:
        """Enough for an answer well longer than any in training, since a token is mostly several bytes."""
        if not self.answer_format:
            return DEFAULT_MAX_NEW_TOKENS
        may_reason = self.answer_format.has_reasoning or self.loaded.encoder.thinking.may_reason
        return self.answer_format.longest_bytes + _SPARE_TOKENS + DEFAULT_MAX_NEW_TOKENS * may_reason


def _classify(classifier: Classifier, encoded: dict[int, Encoded], cancel: threading.Event) -> Iterator[Prediction]:
    limit = classifier.settings.max_length
    by_length = sorted(encoded, key=lambda index: -min(encoded[index].length, limit))
    for start in range(0, len(by_length), _CLASSIFIED_AT_ONCE):
        if cancel.is_set():
            return
        indices = by_length[start : start + _CLASSIFIED_AT_ONCE]
        for index, decision in zip(indices, classifier.classify([encoded[index] for index in indices]), strict=True):
            labels = tuple(decision.labels)
            yield Prediction(
                index, decision.text, decision.confidence, labels, is_truncated=encoded[index].length > limit
            )


def _without_reasoning(text: str) -> str:
    """A completion's reasoning comes first. A tag further on is text, as in a string of JSON."""
    return text.partition(THINK.closing_tag)[2].strip() if text.startswith(THINK.opening_tag) else text


def merged_if_exact(loaded: LoadedModel) -> LoadedModel:
    """Merge a LoRA adapter where that changes nothing but the speed."""
    if _merges_exactly(loaded.model):
        loaded.model = loaded.model.merge_and_unload()
    return loaded


def _merges_exactly(model: Any) -> bool:
    """Fewer bits would round the adapter's change away, and tied embeddings would pass it on to each other."""
    if not isinstance(model, PeftModel) or model.active_peft_config.is_prompt_learning:
        return False
    embeddings = (model.get_input_embeddings(), model.get_output_embeddings())
    adapts_embeddings = any(isinstance(module, LoraLayer) for module in embeddings)
    trains_tokens = getattr(model.active_peft_config, "trainable_token_indices", None)
    return model.dtype == torch.float32 and not (is_quantized(model) or adapts_embeddings or trains_tokens)
