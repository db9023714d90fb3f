"""A loaded teacher, whose distribution over the next token lines up with its student's.

The teacher reads each prompt through its own chat template, and then the same completion as the student.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from peft import PeftModel

from core.config.job_options import Sampling
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encoded import Encoded
from core.inference.loaded_model import LoadedModel, eos_token_ids, max_sequence_length
from core.inference.loading import ModelLoader
from core.inference.local_generator import LocalGenerator
from core.inference.predictor import merged_if_exact
from core.model.loading import shape_of
from core.model.memory import ModelShape
from core.problems import Problem
from core.runs.model_ref import ModelRef

_TEMPLATE_TOKENS = 2048  # A teacher's template and system prompt may add this many to a prompt.


class Teacher:
    """It is frozen, and no part of the student, so nothing trains or saves it."""

    def __init__(self, model_ref: ModelRef, student: LoadedModel, warn: Callable[[Problem], None]) -> None:
        loader = ModelLoader(model_ref, warn=warn)
        loaded = merged_if_exact(loader.tuned()) if model_ref.run else loader.base()
        self.model = loaded.model.eval().requires_grad_(False)
        self.shape = _shape_of(self.model, model_ref)
        self._encoder = loaded.encoder
        self._context = max_sequence_length(self.model) or sys.maxsize
        self._input_rows = _embedding_rows(self.model)
        self._student_rows = _embedding_rows(student.model)
        self._end_ids = [*dict.fromkeys([*student.encoder.end_token_ids, *eos_token_ids(self.model)])]
        _align_head(self.model, self._student_rows, self._encoder.end_token_id, student.encoder.end_token_id)

    def reading(self, sequence: Encoded) -> Encoded:
        """A prompt and its completion, as the teacher reads them."""
        # A model may sample a spare row of its embeddings, which the other lacks.
        completion = [token if token < self._input_rows else 0 for token in completion_of(sequence)]
        return with_completion(self._prompt(sequence, len(completion)), completion)

    def answers(
        self, prompts: Sequence[Encoded], max_tokens: int, batch_size: int | None
    ) -> Iterator[tuple[int, list[int]]]:
        """Its greedy completion of each prompt, with the prompt's index, as each ends."""
        own_prompts = [self._prompt(prompt, max_tokens) for prompt in prompts]
        overrides = {"eos_token_id": self._end_ids, "suppress_tokens": [*range(self._input_rows, self._student_rows)]}
        generator = LocalGenerator(
            self.model, self._encoder, batch_size, overrides={name: ids for name, ids in overrides.items() if ids}
        )
        for completion in generator.generate(own_prompts, Sampling(max_new_tokens=max_tokens)):
            yield completion.index, completion.token_ids

    def _prompt(self, sequence: Encoded, completion_tokens: int) -> Encoded:
        """The student's own tokens serve for a conversation that the teacher's template refuses."""
        ids = sequence.input_ids[: sequence.prompt_length]
        room = min(max(self._context - completion_tokens, 1), len(ids) + _TEMPLATE_TOKENS)
        assert sequence.metadata
        with suppress(UnusableRow):
            ids = self._encoder.prompt_ids(Conversation(sequence.metadata["messages"], sequence.metadata["tools"]))
        return Encoded(ids[-room:], [], len(ids[-room:]))


def prompt_of(sequence: Encoded) -> Encoded:
    """An example's prompt, without the answer that its row may have."""
    return Encoded(sequence.input_ids[: sequence.prompt_length], [], sequence.prompt_length, metadata=sequence.metadata)


def with_completion(prompt: Encoded, completion: list[int]) -> Encoded:
    length = len(prompt.input_ids)
    spans = [(length, length + len(completion), 1.0)]
    return Encoded(prompt.input_ids + completion, spans, length, metadata=prompt.metadata)


def completion_of(sequence: Encoded) -> list[int]:
    return sequence.input_ids[sequence.prompt_length :]


def _shape_of(model: Any, model_ref: ModelRef) -> ModelShape:
    shape = shape_of(model.get_base_model() if isinstance(model, PeftModel) else model)
    return replace(shape, bits=model_ref.options.effective("quantization_bit") or shape.bits)


def _embedding_rows(model: Any) -> int:
    return int(model.get_input_embeddings().weight.shape[0])


@torch.no_grad()
def _align_head(model: Any, rows: int, own_end: int, students_end: int) -> None:
    """Give the teacher a plain LM head with as many rows as the student's, whose end token is the student's.

    Embeddings are padded to different sizes within a family. And a student that learnt to end its answers with the
    teacher's token would never stop.
    """
    head = model.get_output_embeddings()
    if type(head) is torch.nn.Linear and len(head.weight) == rows and own_end == students_end:
        return
    weight, bias = _as_linear(head)

    def aligned(values: torch.Tensor) -> torch.nn.Parameter:
        unlikely = values.mean(0, keepdim=True).expand(max(rows - len(values), 0), *values.shape[1:])
        values = torch.cat([values[:rows], unlikely])
        values[[own_end, students_end]] = values[[students_end, own_end]]
        return torch.nn.Parameter(values, requires_grad=False)

    plain = torch.nn.Linear(weight.shape[1], rows, bias=False, device="meta")
    plain.weight = aligned(weight)
    if bias is not None:
        plain.bias = aligned(bias)
    base = model.get_base_model() if isinstance(model, PeftModel) else model
    base.set_output_embeddings(plain)
    base.config.get_text_config(decoder=True).vocab_size = rows


def _as_linear(head: Any) -> tuple[torch.Tensor, torch.Tensor | None]:
    """TRL reads only a head's weight, and would miss an adapter on it. So such a head's is read off its outputs."""
    if type(head) is torch.nn.Linear:
        return head.weight, head.bias
    identity = torch.eye(head.weight.shape[1], dtype=head.weight.dtype, device=head.weight.device)
    bias = head(torch.zeros_like(identity[:1]))[0]
    return (head(identity) - bias).T, bias
