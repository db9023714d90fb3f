"""How much is computed at once, and what gives way when memory runs out. None of it changes a gradient."""

import gc
import math
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from transformers.modeling_layers import GradientCheckpointingLayer

from core.data.encode import Encoded
from core.diagnosis import is_out_of_memory
from core.launch.job import Job
from core.problems import Failure, Problem
from core.train.passes import Path

T = TypeVar("T")
Passes = list[list[Encoded]]


class Execution:
    """`current` is the pass under way: whoever computes sets it, so that a retry knows what did not fit."""

    def __init__(self, job: Job, model: Any, path: Path, pass_tokens: int) -> None:
        self.path, self.pass_tokens, self.checkpointed = path, pass_tokens, 0
        self.current: list[Encoded] = []
        self._job, self._model = job, model
        self._layers = [module for module in model.modules() if isinstance(module, GradientCheckpointingLayer)]
        self._retries = 0
        rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
        self._short = rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else math.inf

    def checkpoint(self, count: int) -> None:
        """The first layers. The last ones are the first to be needed again, so keeping theirs costs the least."""
        if count and self._model.supports_gradient_checkpointing:
            if not self.checkpointed:
                self._model.activation_checkpointing_enable({"use_reentrant": False})
            for number, layer in enumerate(self._layers):
                layer.gradient_checkpointing = number < count
            self.checkpointed = min(count, len(self._layers) or count)

    def split(self, sequences: list[Encoded]) -> Passes:
        """LongRoPE turns a whole pass to other frequencies when any example in it is long, so those go apart."""
        sides = ([one for one in sequences if (len(one.input_ids) > self._short) == long] for long in (True, False))
        return [part for side in sides if side for part in self.path.split(side, self.pass_tokens)]

    def run(self, sequences: list[Encoded], compute: Callable[[Passes], T]) -> T:
        """`compute` starts from nothing each time that it is called."""
        while True:
            try:
                return compute(self.split(sequences))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            gc.collect()  # Only outside the handler does the error let go of the pass's tensors.
            if torch.accelerator.is_available():
                torch.accelerator.empty_cache()
            self._make_room()

    def describe(self) -> dict[str, Any]:
        return {"pass_tokens": self.pass_tokens, "checkpointed_layers": self.checkpointed, "retries": self._retries}

    def _make_room(self) -> None:
        tokens, before = sum(len(sequence.input_ids) for sequence in self.current), self.checkpointed
        if len(self.current) > 1:
            self.pass_tokens = min(self.pass_tokens, tokens) * 2 // 3
        else:
            if torch.is_grad_enabled():
                self.checkpoint(before + max(len(self._layers) // 4, 1) if self._layers else 1)
            if self.checkpointed == before:
                raise Failure(Problem("example_too_large", "cutoff_len", tokens=f"{tokens:,}"))
        self._retries += 1
        self._job.say("retrying", **self.describe())
        if chosen := self._job.run.stored().get("execution"):
            self._job.run.update(execution=chosen | self.describe())
