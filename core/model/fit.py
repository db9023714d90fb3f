"""Whether a listed model fits this machine, by the memory plan, before there is any data."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from core.config.options import Options
from core.data.cutoff import DEFAULT_CUTOFF
from core.hardware import Machine, free_ram
from core.model.layer_sizes import TextConfig
from core.model.listing import Listing
from core.model.memory import GIB, MemoryBudget, ModelShape
from core.model.quantized_formats import quantized_by

Fit = Literal["fits", "slow", "qlora", "too_large"]
_LARGEST_FOR_A_CPU = 1e9  # parameters
_ENCODER_TOKENS = 512
_MAX_LAYERS = 1000
_MAX_PARAMETERS = 1e14
_TYPICAL_VOCABULARY = 150_000
_EXPERTS_SHARE = 0.9  # of a MoE's parameters


def shape_of(listing: Listing) -> ModelShape | None:
    """A listed model's shape, from its config; or else, as for a gated model, that of a usual model of its size."""
    with suppress(AttributeError, TypeError, ValueError, ArithmeticError):  # Anyone may have written the config.
        layers = TextConfig(listing.config).size("num_hidden_layers", "n_layer")
        if layers <= _MAX_LAYERS and (shape := ModelShape.of(listing.config)) and shape.parameters < _MAX_PARAMETERS:
            return shape
    if not listing.parameters:
        return None
    layers = max(round(16 * (listing.parameters / 1e9) ** (1 / 3)), 1)
    heads = max(round(math.sqrt(listing.parameters / (14 * layers)) / 128), 1)
    sizes = {"hidden_size": 128 * heads, "intermediate_size": 448 * heads, "num_hidden_layers": layers}
    attention = {"num_attention_heads": heads, "num_key_value_heads": math.ceil(heads / 4)}
    others = {"vocab_size": _TYPICAL_VOCABULARY, "hidden_act": "silu", "tie_word_embeddings": listing.parameters < 6e9}
    typical = ModelShape.of(sizes | attention | others)
    assert typical
    embeddings = listing.embeddings or min(typical.embeddings, listing.parameters // 3)
    experts = min(int(_EXPERTS_SHARE * listing.parameters), listing.parameters - embeddings) if listing.is_moe else 0
    return replace(typical, parameters=listing.parameters, embeddings=embeddings, experts=experts)


def fit_of(listing: Listing, shape: ModelShape, options: Options, machine: Machine) -> Fit:
    """How the model fits the machine's memory.

    That is with LoRA's defaults and one example of 2,048 tokens at a time. Of `options`, only the device counts.
    An encoder is trained whole, on 512 tokens at a time.
    """
    on_cpu = options.use_cpu or not machine.gpu
    gpu_bytes = machine.limited_to(options.gpu_ids).memory_gib * GIB * options.gpu_memory_fraction
    available = free_ram() if on_cpu else gpu_bytes

    tokens = _ENCODER_TOKENS if listing.is_encoder else DEFAULT_CUTOFF

    def fits(**values: object) -> bool:
        defaults = Options.partial().model_copy(update=values)
        budget = MemoryBudget(shape, defaults, on_cpu, tokens, tokens)
        return budget.peak(tokens, checkpointed=shape.layers) <= available

    if fits(finetuning_type="full" if listing.is_encoder else "lora"):
        return "slow" if on_cpu and shape.parameters > _LARGEST_FOR_A_CPU else "fits"
    return "qlora" if not quantized_by(listing.config) and fits(quantization_bit=4) else "too_large"
