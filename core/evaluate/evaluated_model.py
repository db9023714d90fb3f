"""A model under evaluation. Its outputs come from the cache, and it is loaded only for those that are missing."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from core.config.job_options import Sampling
from core.data.answer_format import AnswerFormat
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.evaluate.rambling import Hopeless
from core.files import digest
from core.inference.generation import Completion
from core.inference.identity import base_identity, tuned_identity
from core.inference.loaded_model import LoadedModel, max_sequence_length
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import Prediction, Predictor, merged_if_exact
from core.launch.job import Job
from core.runs.output_cache import OutputCache, key_of

OnRow = Callable[[int, Completion | None], object]  # is given a prompt's index, as soon as the model has answered it

_DECODING_OPTIONS = (*Sampling.model_fields, "num_beams")


class Limits(NamedTuple):
    max_length: int
    is_encoder_decoder: bool


class EvaluatedModel:
    """The base of `loader`, or with `is_tuned` what its run made of it."""

    def __init__(
        self,
        job: Job,
        loader: ModelLoader,
        is_tuned: bool,
        batch_size: int | None = None,
        while_loading: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.encoder: Encoder = loader.encoder() if is_tuned else loader.checked_base.encoder
        self._loader = loader
        self._is_tuned = is_tuned
        self._batch_size = batch_size
        self._while_loading = while_loading
        identity = tuned_identity(loader) if is_tuned else base_identity(loader)
        self.cache = OutputCache(job.run.read_record().id, identity, self._is_as_identified)

    @cached_property
    def loaded(self) -> LoadedModel:
        with self._while_loading():
            loaded = self._loader.tuned() if self._is_tuned else self._loader.base()
            return merged_if_exact(loaded) if self._loader.options.stage_spec.generates else loaded

    @property
    def was_loaded(self) -> bool:
        return "loaded" in vars(self)

    @cached_property
    def generator(self) -> LocalGenerator:
        """One for all of its work, so that a prompt is computed once for its answer and its loss."""
        return LocalGenerator(self.loaded.model, self.loaded.encoder, self._batch_size, vllm=self.loaded.vllm)

    @cached_property
    def limits(self) -> Limits:
        def compute(_: list[int]) -> Iterator[tuple[int, Limits]]:
            model = self.loaded.model
            yield 0, Limits(max_sequence_length(model) or sys.maxsize, model.config.is_encoder_decoder)

        return Limits(*self.cache.outputs([key_of("limits")], compute)[0])

    def unload(self) -> None:
        for name in ("generator", "loaded"):
            vars(self).pop(name, None)
        gc.collect()

    def generate(
        self, prompts: Sequence[Encoded], sampling: Sampling, on_row: OnRow, hopeless: Sequence[Hopeless | None] = ()
    ) -> list[Completion]:
        """A completion for each prompt. One whose `hopeless` says so ends early, with the finish reason `stop`."""
        assert sampling.seed is not None
        rules = hopeless or [None] * len(prompts)
        inputs: list[object] = [
            (tokens_of(prompt), rule and rule.key) for prompt, rule in zip(prompts, rules, strict=True)
        ]
        # A row's random numbers follow from the seed and its place. So sampled rows are only ever computed together.
        is_sampled = sampling.temperature > 0 or sampling.do_sample is True
        if is_sampled:
            together = key_of(inputs)
            inputs = [(together, index) for index in range(len(prompts))]

        def compute(missing: list[int]) -> Iterator[tuple[int, Any]]:
            indices = [*range(len(prompts))] if is_sampled else missing
            stopped = set()

            def ends_early(at: int, token_ids: list[int]) -> bool:
                rule = rules[indices[at]]
                if rule and rule(token_ids):
                    stopped.add(at)
                return at in stopped

            for one in self.generator.generate([prompts[index] for index in indices], sampling, ends_early=ends_early):
                yield indices[one.index], _stored(one) | ({"finish_reason": "stop"} if one.index in stopped else {})
                on_row(indices[one.index], one)

        settings = key_of("completion", self._decoding(sampling))
        found = self.cache.outputs([key_of(settings, one) for one in inputs], compute)
        return [Completion(index, **stored) for index, stored in enumerate(found)]

    def predict(
        self,
        prompts: Sequence[Encoded],
        on_row: OnRow,
        answer_format: AnswerFormat | None = None,
        sampling: Sampling | None = None,
        only_text: bool = False,
    ) -> list[Prediction]:
        """What `Predictor` gives for each prompt, but for its labels and problems. Decoding must be greedy.

        With `only_text`, a prediction's confidence and completion mean nothing.
        """

        def compute(indices: list[int]) -> Iterator[tuple[int, Any]]:
            predictor = Predictor(self.loaded, answer_format, generator=self.generator)
            predictor.tells_steering = predictor.tells_confidence = not only_text
            for one in predictor.predict([prompts[index] for index in indices], sampling):
                yield indices[one.index], [one.text, one.confidence, one.completion and _stored(one.completion)]
                on_row(indices[one.index], one.completion)

        is_classifier = self._is_tuned and self._loader.model_ref.is_classifier
        decoding = None if is_classifier else self._decoding(sampling or Sampling())
        settings = key_of("prediction", answer_format, decoding, only_text)
        found = self.cache.outputs([key_of(settings, tokens_of(prompt)) for prompt in prompts], compute)
        return [
            Prediction(index, text, confidence, completion=stored and Completion(index, **stored))
            for index, (text, confidence, stored) in enumerate(found)
        ]

    def _decoding(self, sampling: Sampling) -> object:
        values = [getattr(sampling, name, None) for name in _DECODING_OPTIONS]
        return values, self.encoder.end_token_ids, [*map(sorted, self.encoder.reader.frames)]

    def _is_as_identified(self) -> bool:
        """A model may have left float16, or have found no room on its device."""
        is_on_device = self.was_loaded and self.loaded.model.device.type == self._loader.device.kind
        return is_on_device and not self._loader.has_widened


def tokens_of(sequence: Encoded) -> object:
    """All that a model reads of a sequence, for a key. An image file counts by its content."""
    images = [image if image.startswith("data:") else digest(Path(image)) for image in sequence.images]
    return sequence.input_ids, sequence.prompt_length, images


def _stored(completion: Completion) -> dict[str, Any]:
    names = ("text", "token_ids", "finish_reason", "prompt_tokens", "was_steered")
    return {name: getattr(completion, name) for name in names}
