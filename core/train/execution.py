"""The micro-batch size and gradient checkpointing, how they give way after an OOM, and how they come back.

The option and the stored keys say `pass` for a micro-batch, as in `max_tokens_per_pass` and `pass_tokens`.
"""

import gc
import math
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from transformers.modeling_layers import GradientCheckpointingLayer

from core.data.tokens.encoded import Encoded
from core.diagnosis import is_out_of_memory
from core.launch.job import Job
from core.model.device import release_memory
from core.model.rope import rope_parameters
from core.problems import Failure, Problem
from core.train.fast.graphs import DecoderGraphs
from core.train.micro_batches import ComputePath, MicroBatch

T = TypeVar("T")
_EFFICIENT_TOKENS = 2048  # Smaller micro-batches leave a GPU idle, which soon costs more than checkpointing does.
_STEPS_BEFORE_GROWING = 8


class Execution:
    """How a run computes its steps: on which path, how many tokens at once, and with how many layers checkpointed."""

    def __init__(self, job: Job, model: Any, path: ComputePath, micro_batch_tokens: int) -> None:
        self.path = path
        self.micro_batch_tokens = micro_batch_tokens
        self.checkpointed_layers = 0
        self.graphs: DecoderGraphs | None = None  # the fast path's
        self._job = job
        self._model = model
        self._layers = [module for module in model.modules() if isinstance(module, GradientCheckpointingLayer)]
        self._current: MicroBatch = []
        self._retries = 0
        self._shrink_floor = 0  # in tokens
        self._has_checkpointing = False  # It has been turned on in the model, even if no layer uses it now.
        self._given_up: list[tuple[int, int]] = []  # the tokens and checkpointed layers before each OOM
        self._steps_to_wait = _STEPS_BEFORE_GROWING
        self._calm_steps = 0  # since the last OOM
        self._has_grown = False  # since the last OOM
        config = model.config.get_text_config(decoder=True)
        rope = rope_parameters(config)
        rope_type = rope.get("rope_type")
        self._longrope_from = rope["original_max_position_embeddings"] if rope_type == "longrope" else math.inf
        self._dynamic_rope_from = config.max_position_embeddings if rope_type == "dynamic" else math.inf

    def checkpoint_layers(self, count: int) -> None:
        """Turn on gradient checkpointing in the first `count` layers.

        The backward pass needs the last layers' activations first, so keeping those costs the least.
        """
        if count and self._model.supports_gradient_checkpointing:
            if not self._has_checkpointing:
                self._model.activation_checkpointing_enable({"use_reentrant": False})
                self._has_checkpointing = True
            self.checkpointed_layers = min(count, len(self._layers) or count)
            self._apply_checkpointing()

    def prefer_checkpointing(self, longest: int) -> None:
        """After an OOM, checkpoint before micro-batches get small. The `longest` example has to fit in any case."""
        self._shrink_floor = max(longest, min(self.micro_batch_tokens // 2, _EFFICIENT_TOKENS))

    def grow_back(self) -> None:
        """Call this before each step that can be retried. Once memory has sufficed for a while, it undoes one retreat.

        Memory may have been short only for one batch, or while another program held it.
        """
        self._calm_steps += 1
        if self._given_up and self._calm_steps > self._steps_to_wait:
            self.micro_batch_tokens, self.checkpointed_layers = self._given_up.pop()
            self._has_grown = True
            self._record()

    def begin(self, micro_batch: MicroBatch) -> None:
        """Call this before each forward pass, so that a retry knows what did not fit."""
        self._current = micro_batch
        self._apply_checkpointing()  # TRL turns it on for all layers at times.

    def split(self, sequences: list[Encoded]) -> list[MicroBatch]:
        """Group the sequences into micro-batches."""
        groups: dict[tuple[bool, bool, int], list[Encoded]] = {}
        for sequence in sequences:
            groups.setdefault(self._group_of(sequence), []).append(sequence)
        return [batch for group in groups.values() for batch in self.path.split(group, self.micro_batch_tokens)]

    def retry_on_oom(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it fits in memory. It must `split` anew, and start from nothing, each time."""
        while True:
            try:
                return attempt()
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            had_graphs = self.release_graphs()  # Nothing else can use the memory that they hold.
            gc.collect()  # Only outside the handler does the error let go of the micro-batch's tensors.
            release_memory()
            if had_graphs:
                self._job.log_message("graphs_released")
            else:
                self._use_less_memory()

    def release_graphs(self) -> bool:
        """Run eagerly from now on. False if the run did so already."""
        if not self.graphs:
            return False
        self.graphs.release()
        self._record()
        return True

    def describe(self) -> dict[str, Any]:
        """For `execution` in `run.json`."""
        return {
            "pass_tokens": self.micro_batch_tokens,
            "checkpointed_layers": self.checkpointed_layers,
            "retries": self._retries,
            "cuda_graphs": len(self.graphs or ()),
        }

    def _group_of(self, sequence: Encoded) -> tuple[bool, bool, int]:
        """Only sequences of one group may share a micro-batch.

        Those with images go apart from text. LongRoPE and dynamic RoPE take their frequencies from the longest
        sequence in a batch, so a long one must not meet another whose frequencies it would change.
        """
        dynamic_length = sequence.length if sequence.length > self._dynamic_rope_from else 0
        return bool(sequence.images), sequence.length > self._longrope_from, dynamic_length

    def _apply_checkpointing(self) -> None:
        if self._has_checkpointing:
            for index, layer in enumerate(self._layers):
                layer.gradient_checkpointing = index < self.checkpointed_layers

    def _use_less_memory(self) -> None:
        """Shrink the micro-batches to the floor; then checkpoint, a quarter of the layers at a time; then shrink on."""
        before = self.micro_batch_tokens, self.checkpointed_layers
        tokens = sum(sequence.padded_tokens for sequence in self._current)
        size = min(self.micro_batch_tokens, tokens)
        can_shrink = len(self._current) > 1
        if can_shrink and size > self._shrink_floor:
            self.micro_batch_tokens = max(size * 2 // 3, self._shrink_floor)
        elif not self._checkpoint_more():
            if not can_shrink:
                raise Failure(Problem("example_too_large", "cutoff_len", tokens=f"{tokens:,}"))
            self.micro_batch_tokens = size * 2 // 3
        self._given_up.append(before)
        if self._has_grown:  # Each attempt that fails costs part of a step, so they become ever rarer.
            self._steps_to_wait *= 2
        self._calm_steps = 0
        self._has_grown = False
        self._retries += 1
        self._job.log_message("retrying", **self.describe())
        self._record()

    def _checkpoint_more(self) -> bool:
        """False if no layer is left, or if there is no backward pass to keep anything for."""
        before = self.checkpointed_layers
        if torch.is_grad_enabled():
            self.checkpoint_layers(before + max(len(self._layers) // 4, 1) if self._layers else 1)
        return self.checkpointed_layers > before

    def _record(self) -> None:
        if recorded := self._job.run.read_record().execution:
            self._job.run.update(execution=recorded | self.describe())
