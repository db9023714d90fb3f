"""Evaluate a distilled model by how near it is to its teacher."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from uuid import uuid4

import numpy as np
import torch

from core.config.job_options import EvaluateOptions
from core.data.cache import ENCODING_OPTIONS
from core.data.examples import IGNORE_INDEX
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.evaluate.evaluated_model import EvaluatedModel, tokens_of
from core.evaluate.evaluators.answers import AnswerEvaluator, Completions, ModelWork
from core.evaluate.evaluators.base import Progress
from core.evaluate.metrics import Metric
from core.evaluate.metrics.base import ratio
from core.evaluate.rows import EvaluationRows
from core.evaluate.scoring import ModelResults, for_each_case
from core.inference.identity import base_identity, tuned_identity
from core.inference.loading import ModelLoader
from core.inference.teacher import Teacher, with_completion
from core.inference.teacher_description import describe_teacher, teacher_fingerprint, teacher_of
from core.model.batches import logits_and_labels
from core.model.teacher import TEACHER_OPTION, differing_tokens
from core.problems import Failure, Problem
from core.runs.model_ref import ModelRef
from core.runs.output_cache import key_of
from core.runs.teacher import teacher_name

_METRICS = ("forward_kl", "reverse_kl", "teacher_agreement")  # in the order of `_sums`
_POSITIONS_AT_ONCE = 128


class DistillationEvaluator(AnswerEvaluator):
    """Adds the KL divergences and the top-token agreement, at each token of the teacher's greedy answers.

    Every model reads the same text, which none can make easy for itself, as by repeating a phrase.
    """

    work_share = 0.4

    def __init__(self, model_ref: ModelRef, options: EvaluateOptions, encoder: Encoder, rows: EvaluationRows) -> None:
        super().__init__(model_ref, options, encoder, rows)
        trained_for = "reverse_kl" if model_ref.options.distill_beta >= 0.5 else "forward_kl"
        self.objective_metrics = tuple(dict.fromkeys((trained_for, "teacher_agreement", *_METRICS)))
        self._answers: dict[int, list[int]] = {}  # the teacher's, by the index of the case

    def default_max_new_tokens(self) -> int:
        has_prompts = self.cases[0].encoded_prompt.metadata
        return int(self.model_ref.options.max_completion_length) if has_prompts else super().default_max_new_tokens()

    def score(self, work: ModelWork, completions: Completions) -> ModelResults:
        results = super().score(work, completions)
        can_compare = self._vocabulary and not differing_tokens(
            self._vocabulary, work.model.encoder.tokenizer.get_vocab()
        )
        indices = [index for index, case in enumerate(self.cases) if case.encoded_prompt.metadata and can_compare]
        sums = self._compare(work.model, indices, work.remaining_progress) if indices else None
        teacher = {"name": teacher_name(self.model_ref.options), "is_gone": not self._vocabulary}
        results = replace(results, details=results.details | {"teacher": teacher})
        if sums is None:
            return results
        metrics = {name: Metric(sums[:, [at, -1]], ratio).on_cases(indices) for at, name in enumerate(_METRICS)}
        columns = {
            name: for_each_case(dict(zip(indices, map(ratio, metric.counts), strict=True)), self.cases)
            for name, metric in metrics.items()
        }
        return results.preceded_by(metrics, columns)

    def case_columns(self) -> dict[str, list]:
        answers = {index: self.encoder.decode(self._without_end(ids)) for index, ids in self._answers.items()}
        return super().case_columns() | ({"teacher_answer": for_each_case(answers, self.cases)} if answers else {})

    def _without_end(self, ids: list[int]) -> list[int]:
        return ids[:-1] if ids[-1] in self.encoder.end_token_ids else ids

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        """The teacher's. Empty if the teacher is gone, or another has taken its place: the rest is still measured."""
        run = self.model_ref.run
        assert run
        try:
            description = describe_teacher(self.model_ref.options, run)
            fingerprint = teacher_fingerprint(teacher_of(self.model_ref.options, run))
        except Failure as error:
            print(error, file=sys.stderr)
            return {}
        is_same = fingerprint == run.read_record().fingerprints.get(TEACHER_OPTION, fingerprint)
        return {**description.vocabulary} if description and is_same else {}

    @cached_property
    def _teacher_key(self) -> str:
        """All that decides what the teacher reads and gives. Where that cannot be known, no other job has this key."""
        model_ref = teacher_of(self.model_ref.options, self.model_ref.run)
        loader = ModelLoader(model_ref)
        identity = tuned_identity(loader) if model_ref.run else base_identity(loader)
        return key_of(identity or uuid4(), model_ref.options.model_dump(mode="json", include=ENCODING_OPTIONS))

    def _compare(self, model: EvaluatedModel, indices: list[int], progress: Progress) -> np.ndarray:
        """A line of `_sums` for each of these cases. The teacher is in memory only meanwhile, and only if need be."""
        model_ref = teacher_of(self.model_ref.options, self.model_ref.run)
        teacher = cache(lambda: Teacher(model_ref, model.loaded, lambda problem: print(problem, file=sys.stderr)))
        prompts = [self.cases[index].encoded_prompt for index in indices]
        prompts = [prompt._replace(prompt_length=len(prompt.input_ids)) for prompt in prompts]
        max_tokens = int(self.model_ref.options.max_completion_length)
        room = max(model.limits.max_length - max_tokens, 1)

        def answer(missing: list[int]) -> Iterator[tuple[int, list[int]]]:
            batch_size = self.options.per_device_eval_batch_size
            for done, (at, ids) in enumerate(
                teacher().answers([prompts[at] for at in missing], max_tokens, batch_size), 1
            ):
                yield missing[at], ids
                progress(done / len(missing) / 2)

        def compare(missing: list[int]) -> Iterator[tuple[int, list[float]]]:
            for done, at in enumerate(missing, 1):
                prompt = prompts[at]._replace(input_ids=prompts[at].input_ids[-room:])
                sequence = with_completion(prompt, self._answers[indices[at]])
                theirs = _logits(teacher().model, teacher().reading(sequence))
                yield at, _sums(theirs, _logits(model.loaded.model, sequence))
                progress((1 + done / len(missing)) / 2)

        keys = [key_of(self._teacher_key, max_tokens, tokens_of(prompt), prompt.metadata) for prompt in prompts]
        if not self._answers:
            answers = model.cache.outputs([key_of("teacher's answer", key) for key in keys], answer)
            self._answers = dict(zip(indices, answers, strict=True))
        keys = [key_of("divergences", key, self._answers[index]) for key, index in zip(keys, indices, strict=True)]
        lines = model.cache.outputs(keys, compare)
        if not np.isfinite(lines).all():
            raise Failure(Problem("loss_not_finite"))
        return np.array(lines)


@torch.no_grad()
def _logits(model: torch.nn.Module, sequence: Encoded) -> torch.Tensor:
    """For each token of the completion: (tokens, vocabulary)."""
    logits, labels = logits_and_labels(model, [sequence], None)
    return logits[labels != IGNORE_INDEX]


def _sums(teacher: torch.Tensor, student: torch.Tensor) -> list[float]:
    """Over the tokens: KL(teacher ‖ student), KL(student ‖ teacher), those with the same top choice, and all."""
    forward = reverse = agreeing = 0.0
    for theirs, ours in zip(teacher.split(_POSITIONS_AT_ONCE), student.split(_POSITIONS_AT_ONCE), strict=True):
        theirs = theirs.to(ours.device).float().log_softmax(1)
        ours = ours.float().log_softmax(1)
        forward += (theirs.exp() * (theirs - ours)).sum().item()
        reverse += (ours.exp() * (ours - theirs)).sum().item()
        agreeing += (theirs.argmax(1) == ours.argmax(1)).sum().item()
    return [forward, reverse, agreeing, len(student)]
