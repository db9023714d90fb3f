"""Estimate a run's peak memory from its model's config, and choose micro-batches that fit. Loads nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.config.declaration import AUTO
from core.config.devices import strategy_of
from core.config.families import ENCODER, family_of
from core.config.options import Options
from core.model.layer_sizes import TextConfig, features_in, layer_sizes, parameters_in
from core.model.quantized_formats import is_dequantized, quantization_of

GIB = 2**30
HQQ_GROUP_SIZE = 64  # weights that share a scale and a zero
MEMORY_PLAN_OPTIONS = ("checkpointed_layers", "gradient_checkpointing", "max_tokens_per_pass")
ATTENTION_BYTES = 12  # in eager attention, for each pair of tokens and each head: scores, softmax and gradient
_USABLE = 0.9  # of the free memory
MAX_BLOCKED_ATTENTION = 768  # tokens in a sequence whose attention probabilities a CPU keeps for the backward pass
# Larger micro-batches are no faster.
_MAX_CPU_MICRO_BATCH_TOKENS = 768
_MAX_GPU_MICRO_BATCH_TOKENS = 16_384
_DIVERGENCE_TILE = (4096, 32_768)  # the tokens and the logits of each that TRL's distillation loss holds at once
_CPU_LIBRARIES = 0.55 * GIB
_GPU_CONTEXT = 0.5 * GIB
_CPU_FRAGMENTATION = 1.2  # for the holes that malloc leaves between activations
# The state's size, in 32-bit copies of the trained weights, by a word in the optimizer's name. Adam keeps two.
_OPTIMIZER_COPIES = {
    "sgd": 0,
    "adafactor": 0,
    "8bit": 0.5,
    "galore": 0.5,
    "apollo": 0.5,
    "lion": 1,
    "adagrad": 1,
    "rms": 1,
}


def logits_per_chunk(on_cpu: bool) -> int:
    """How many logits the chunked loss holds at once."""
    return 2**24 if on_cpu else 2**26


def optimizer_copies(options: Options) -> float:
    """The size of the optimizer's state, in 32-bit copies of the trained weights."""
    return next((copies for word, copies in _OPTIMIZER_COPIES.items() if word in options.optim), 2)


@dataclass(frozen=True)
class ModelShape:
    """The sizes of a model that its memory depends on."""

    parameters: int
    embeddings: int  # parameters in the input embeddings and the LM head
    vocabulary: int
    layers: int
    hidden: int
    queries: int  # attention heads times their size
    keys: int  # key-value heads times their size
    feed_forward: int  # the MLP's inner size; for a MoE, summed over the experts that one token goes through
    experts: int  # parameters in a MoE's experts, which bitsandbytes does not quantize
    linear_features: int  # `in_features` plus `out_features`, summed over the layers that `lora_target: all` means
    expert_features: int = 0  # the same over every expert
    expert_layers: int = 0
    bits: int = 0  # per weight, of a checkpoint that comes quantized
    heads: int = 1
    is_encoder: bool = False
    keeps_attention: bool = False  # Its attention scores are held for the backward pass.
    has_untrained_tokens: bool = False  # A run must train their embeddings, as it does those of `add_special_tokens`.

    @staticmethod
    def of(config: Mapping[str, Any]) -> "ModelShape | None":
        """Read from `config.json`. None if that does not state the sizes under names that we know."""
        text = TextConfig(config)
        hidden, layers, vocabulary = text.hidden, len(text.layer_types), text.size("vocab_size")
        if not (hidden and layers and vocabulary):
            return None
        sizes = layer_sizes(text)
        embeddings = vocabulary * hidden * (1 if text.values.get("tie_word_embeddings", True) else 2)
        embeddings += layers * text.size("vocab_size_per_layer_input") * text.size("hidden_size_per_layer_input")
        experts = text.experts * parameters_in(sizes.experts)
        active_experts = text.size("num_experts_per_tok", "top_k_experts") or 1
        is_encoder = family_of(config) is ENCODER
        return ModelShape(
            parameters=embeddings + parameters_in(sizes.adapted + sizes.others) + experts,
            embeddings=embeddings,
            vocabulary=vocabulary,
            layers=layers,
            hidden=hidden,
            queries=text.heads * text.head_dim,
            keys=text.key_heads * text.head_dim,
            feed_forward=text.expert_size * active_experts if experts else text.intermediate,
            experts=experts,
            linear_features=features_in(sizes.adapted),
            expert_features=text.experts * features_in(sizes.experts),
            expert_layers=sizes.expert_layers,
            bits=_quantization_bits(quantization_of(config)),
            heads=text.heads,
            is_encoder=is_encoder,
            # Most encoders have attention dropout or a position bias, with which PyTorch may compute the whole matrix.
            keeps_attention=is_encoder and text.kind != "modernbert",
        )


def _quantization_bits(quantization: Mapping[str, Any]) -> int:
    if not quantization or is_dequantized(quantization):
        return 0
    return quantization.get("bits") or (4 if quantization.get("load_in_4bit") else 8)


@dataclass(frozen=True)
class MemoryPlan:
    micro_batch_tokens: int
    checkpointed_layers: int  # those with gradient checkpointing
    peak_bytes: int
    fits: bool
    bytes_per_token: int  # of a micro-batch's activations

    def is_tight(self, free_bytes: float) -> bool:
        return 2 * self.peak_bytes > free_bytes


class _ShardFractions(NamedTuple):
    """How much of each one device holds, under DDP, ZeRO or FSDP."""

    optimizer: float
    gradients: float
    weights: float


@dataclass(frozen=True)
class MemoryBudget:
    """Estimates the memory that a run needs on one device."""

    shape: ModelShape
    options: Options
    on_cpu: bool
    longest: int  # tokens in the longest example
    step_tokens: int  # tokens in the largest step
    teacher: ModelShape | None = None  # of the model that it distils from

    def plan(self, free_bytes: float) -> MemoryPlan:
        """Checkpoint as few layers as lets the longest example fit; then make micro-batches as large as fit."""
        usable = _USABLE * free_bytes
        tokens = 0 if self.options.max_tokens_per_pass == AUTO else self.options.max_tokens_per_pass
        checkpointed = self._layers_to_checkpoint(self._largest_micro_batch(tokens), usable)
        if not tokens:
            sizes = range(_MAX_CPU_MICRO_BATCH_TOKENS if self.on_cpu else _MAX_GPU_MICRO_BATCH_TOKENS, 64, -64)
            tokens = next((size for size in sizes if self.peak(size, checkpointed) <= usable), 64)
        peak = self.peak(self._largest_micro_batch(tokens), checkpointed)
        return MemoryPlan(
            tokens, checkpointed, peak, peak <= free_bytes, self._activation_bytes_per_token(checkpointed)
        )

    def peak(self, tokens: int, checkpointed: int) -> int:
        """The peak in bytes, with a micro-batch of this many tokens and this many checkpointed layers."""
        tokens //= self.options.sequence_parallel_size
        states = self._model_state_bytes()
        if self._activation_size < self._weight_size and not checkpointed:
            # Mixed precision keeps a 16-bit copy of each weight for the backward pass.
            states += self.shape.parameters * self._activation_size
        states += self._expert_copy_bytes(checkpointed) + self._teacher_bytes(tokens)
        has_lm_head = not self.options.stage_spec.dataset_type.has_classes
        lm_head = self._lm_head_gradient_bytes() if has_lm_head else 0
        logits = self._logits_bytes(tokens) if has_lm_head else 0
        per_token = self._activation_bytes_per_token(checkpointed)
        if self.on_cpu:
            return int(_CPU_LIBRARIES + states + lm_head + logits + _CPU_FRAGMENTATION * tokens * per_token)
        return int(_GPU_CONTEXT + states + lm_head + logits + tokens * per_token)

    def _largest_micro_batch(self, max_tokens: int) -> int:
        """The tokens in the largest micro-batch. None is larger than a step, and no example is ever split."""
        return max(self.longest, min(max_tokens, self.step_tokens))

    def _layers_to_checkpoint(self, tokens: int, usable_bytes: float) -> int:
        options, layers = self.options, self.shape.layers
        if options.gradient_checkpointing is False:
            return 0
        if options.checkpointed_layers != AUTO:
            return min(options.checkpointed_layers, layers)
        if options.gradient_checkpointing is True:
            return layers
        return next((count for count in range(layers) if self.peak(tokens, count) <= usable_bytes), layers)

    def _model_state_bytes(self) -> float:
        """The weights, their gradients and the optimizer's state."""
        shape, options, held = self.shape, self.options, self._shard_fractions
        bits = options.effective("quantization_bit") or shape.bits
        linear_size = 1.04 * bits / 8 if bits else self._weight_size
        if options.effective("quantization_method") == "hqq":
            linear_size = bits / 8 + 2 * self._weight_size / HQQ_GROUP_SIZE
        never_quantized = shape.embeddings + shape.experts
        weights = never_quantized * self._weight_size + (shape.parameters - never_quantized) * linear_size
        if options.needs_reference and (options.pissa_init or not options.trains_adapter):
            weights *= 2  # The reference model cannot share them.
        trained = options.tuner.trained_parameters(shape, options)
        if shape.is_encoder and options.tuner.trains_all_weights and not self._trains_tokens:
            trained -= shape.embeddings
        if options.effective("additional_target") or self._unfreezes_embeddings:
            trained += shape.embeddings
        if options.trains_adapter:
            weights += trained * 4
        return held.weights * weights + trained * 4 * (held.gradients + held.optimizer * optimizer_copies(options))

    def _teacher_bytes(self, tokens: int) -> float:
        """The teacher's weights, whole on each device, one layer's activations, and the tiles of TRL's divergence."""
        if not (teacher := self.teacher):
            return 0
        size = 4 if self.on_cpu else 2
        never_quantized = teacher.embeddings + teacher.experts
        linear_size = 1.04 * teacher.bits / 8 if teacher.bits else size
        weights = never_quantized * size + (teacher.parameters - never_quantized) * linear_size
        activations = tokens * size * (4 * teacher.hidden + 3 * teacher.feed_forward)
        tile = min(tokens, _DIVERGENCE_TILE[0]) * min(teacher.vocabulary, _DIVERGENCE_TILE[1])
        return weights + activations + 4 * tile * (8 if self.on_cpu else 3)  # On a GPU its kernels work in place.

    def _expert_copy_bytes(self, checkpointed: int) -> int:
        """The memory that `lora_experts` takes for copies of the experts.

        PEFT adds the adapter to a copy of a layer's experts, which lives until that layer's backward pass.
        That pass also makes the copy's gradient, and in a checkpointed layer the copy itself again.
        """
        shape = self.shape
        if not (shape.expert_layers and self.options.effective("lora_experts")):
            return 0
        kept = math.ceil(shape.expert_layers * (shape.layers - checkpointed) / shape.layers)
        return (max(kept, 1) + 1) * (shape.experts // shape.expert_layers) * self._weight_size

    def _activation_bytes_per_token(self, checkpointed: int) -> int:
        shape = self.shape
        values = 2 * shape.hidden + 3 * shape.queries + 2 * shape.keys + 4 * shape.feed_forward
        # Each of a layer's two norms keeps its input in 32 bits, and again if its own weight is trained.
        norms = 4 * shape.hidden * (2 if self.options.trains_adapter else 4)
        per_layer = self._activation_size * values + norms
        if shape.keeps_attention:
            per_layer += ATTENTION_BYTES * shape.heads * self.longest
        elif self.on_cpu and self._activation_size == 4:  # A token attends to half of its sequence, on average.
            per_layer += 4 * shape.heads * min(self.longest, MAX_BLOCKED_ATTENTION) // 2
        layer_inputs = checkpointed * shape.hidden * self._weight_size
        return per_layer * (shape.layers - checkpointed + 1) + layer_inputs

    def _logits_bytes(self, tokens: int) -> int:
        """One chunk of logits in 32 bits. Under mixed precision, they and their gradient exist in 16 bits too."""
        logits = min(tokens * self.shape.vocabulary, logits_per_chunk(self.on_cpu))
        return logits * (8 if self._activation_size == 2 else 4)

    def _lm_head_gradient_bytes(self) -> int:
        """The memory for training the LM head.

        A trained LM head's gradient is summed in 32 bits. To train a few of its rows, PEFT also copies it twice.
        """
        parameters = self.shape.vocabulary * self.shape.hidden
        if self._trains_tokens and self.options.trains_adapter:
            return parameters * (4 + 2 * self._weight_size)
        return parameters * 4 if self.options.tuner.trains_all_weights or self._unfreezes_embeddings else 0

    @property
    def _trains_tokens(self) -> bool:
        has_tokens = self.shape.has_untrained_tokens or self.options.add_special_tokens
        return bool(has_tokens) and not self.options.tuner.prepends_tokens

    @property
    def _unfreezes_embeddings(self) -> bool:
        """Without an adapter, a few rows cannot be trained alone."""
        return self._trains_tokens and not (self.options.trains_adapter or self.options.tuner.trains_all_weights)

    @cached_property
    def _shard_fractions(self) -> _ShardFractions:
        """How much of the model's state this device holds. Offloading to the CPU is not counted on."""
        strategy = strategy_of(self.options)
        zero_stage = 3 if strategy.shards_weights else strategy.zero_stage
        shard = 1 / self.options.processes
        copies_of_gradients = 2 if strategy.kind == "DDP" else 1  # DDP reduces them in buckets of its own.
        return _ShardFractions(
            optimizer=shard if zero_stage >= 1 else 1,
            gradients=shard if zero_stage >= 2 else copies_of_gradients,
            weights=shard if zero_stage == 3 else 1,
        )

    @cached_property
    def _weight_size(self) -> int:
        """Bytes in a weight that is not quantized."""
        if self.options.dtype == AUTO:
            return 2 if self.options.trains_adapter and not self.on_cpu else 4
        return 4 if self.options.dtype == "float32" else 2

    @cached_property
    def _activation_size(self) -> int:
        """Bytes in an activation."""
        options = self.options
        if True in (options.bf16, options.fp16) or options.dtype in ("bfloat16", "float16"):
            return 2
        return 4 if self.on_cpu or (options.bf16 is False and options.fp16 is False) else 2
