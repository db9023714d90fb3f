"""The matrices in a model's layers, told from its `config.json`. Imports neither torch nor transformers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Matrix = tuple[int, int]  # in_features, out_features

_EXPERT_COUNTS = ("num_local_experts", "num_experts", "n_routed_experts")
_NEMOTRON_BLOCKS = {"M": "mamba", "*": "attention", "-": "mlp", "E": "moe"}


@dataclass
class LayerSizes:
    """The matrices of all the layers together."""

    adapted: list[Matrix] = field(default_factory=list)  # those that `lora_target: all` means
    experts: list[Matrix] = field(default_factory=list)  # of one expert in each MoE layer
    others: list[Matrix] = field(default_factory=list)  # routers, and the output projections of Mamba
    expert_layers: int = 0


def parameters_in(matrices: list[Matrix]) -> int:
    return sum(inputs * outputs for inputs, outputs in matrices)


def features_in(matrices: list[Matrix]) -> int:
    """The parameters of a rank-1 adapter on each."""
    return sum(inputs + outputs for inputs, outputs in matrices)


class TextConfig:
    """The language model's part of a `config.json`, whose sizes go by several names."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.values = {**config, **(config.get("text_config") or {})}
        self.kind = str(self.values.get("model_type"))
        self.hidden = self.size("hidden_size", "n_embd", "n_embed", "dim")
        self.heads = self.size("num_attention_heads", "n_head", "n_heads") or 1
        self.head_dim = self.size("head_dim") or self.hidden // self.heads
        self.key_heads = self.size("num_key_value_heads") or self.heads
        self.experts = self.size(*_EXPERT_COUNTS) if self.values.get("enable_moe_block", True) else 0
        self.intermediate = self._intermediate_size()
        self.expert_size = self.size("moe_intermediate_size") or self.intermediate
        self.layer_types = self._layer_types()

    @property
    def has_experts(self) -> bool:
        return self.experts > 1

    def size(self, *names: str) -> int:
        """The value of the first of these keys that holds a positive integer, or else 0."""
        values = (self.values.get(name) for name in names)
        return next((value for value in values if type(value) is int and value > 0), 0)

    def _intermediate_size(self) -> int:
        size = self.size("block_ff_dim", "intermediate_size", "n_inner", "ffn_dim", "hidden_dim") or 4 * self.hidden
        if not self.values.get("block_auto_adjust_ff_dim"):
            return size
        multiple = self.size("block_multiple_of") or 1  # LFM2 states the size of an MLP that has no gate.
        return math.ceil(2 * size // 3 / multiple) * multiple

    def _layer_types(self) -> list[str]:
        if isinstance(pattern := self.values.get("hybrid_override_pattern"), str):
            return [_NEMOTRON_BLOCKS.get(letter, "attention") for letter in pattern]
        named = self.values.get("layer_types") or self.values.get("layers_block_type")
        if isinstance(named, list):
            return [str(name) for name in named]
        return ["attention"] * min(self.size("num_hidden_layers", "n_layer", "n_layers"), 10_000)


def layer_sizes(config: TextConfig) -> LayerSizes:
    """List the matrices of every layer.

    An architecture that is not told apart here is counted as Llama's, or with experts as Mixtral's.
    """
    sizes = LayerSizes()
    has_one_block_a_layer = config.kind == "nemotron_h"
    for index, kind in enumerate(config.layer_types):
        if kind in ("mlp", "moe"):
            _add_feed_forward(sizes, config, index, is_moe=kind == "moe")
            continue
        _add_mixer(sizes, config, index, kind)
        if not has_one_block_a_layer:
            is_dense = index < config.size("first_k_dense_replace", "num_dense_layers")
            _add_feed_forward(sizes, config, index, is_moe=config.has_experts and not is_dense)
        if per_layer_input := config.size("hidden_size_per_layer_input"):
            # A gate, a projection, and this layer's part of the projection of the embeddings.
            sizes.adapted += [(config.hidden, per_layer_input), (per_layer_input, config.hidden), (0, per_layer_input)]
    return sizes


def _add_mixer(sizes: LayerSizes, config: TextConfig, index: int, kind: str) -> None:
    hidden, size = config.hidden, config.size
    mamba_heads = size("mamba_num_heads", "mamba_n_heads")
    is_recurrent = kind in ("mamba", "linear_attention")
    if is_recurrent and mamba_heads:
        inner = mamba_heads * size("mamba_head_dim", "mamba_d_head") or hidden * size("mamba_expand")
        states = size("n_groups", "mamba_n_groups") * size("ssm_state_size", "mamba_d_state")
        sizes.adapted.append((hidden, 2 * inner + 2 * states + mamba_heads))
        sizes.others.append((inner, hidden))
    elif is_recurrent and (heads := size("linear_num_value_heads")):  # Gated DeltaNet
        keys = size("linear_num_key_heads") * size("linear_key_head_dim")
        values = heads * size("linear_value_head_dim")
        sizes.adapted += [(hidden, outputs) for outputs in (2 * keys + values, values, heads, heads)]
        sizes.adapted.append((values, hidden))
    elif kind == "conv":
        sizes.adapted += [(hidden, 3 * hidden), (hidden, hidden)]
    else:
        sizes.adapted += _attention(config, index, is_global=kind == "full_attention")


def _attention(config: TextConfig, index: int, is_global: bool) -> list[Matrix]:
    hidden, head_dim, key_heads = config.hidden, config.head_dim, config.key_heads
    keys_are_values = is_global and config.values.get("attention_k_eq_v")
    if is_global:
        head_dim = config.size("global_head_dim") or head_dim
    if keys_are_values:
        key_heads = config.size("num_global_key_value_heads") or key_heads
    if own := _layer_overrides(config, index):
        head_dim = own.size("head_dim") or head_dim
        key_heads = own.size("num_key_value_heads") or key_heads
    queries = config.heads * head_dim
    has_output_gate = config.size("linear_num_value_heads") > 0
    matrices = [(hidden, queries * (2 if has_output_gate else 1)), (queries, hidden)]
    if not _shares_keys(config, index):
        matrices += [(hidden, key_heads * head_dim)] * (1 if keys_are_values else 2)
    return matrices


def _layer_overrides(config: TextConfig, index: int) -> TextConfig | None:
    overrides = config.values.get("per_layer_config")
    for layer, values in overrides.items() if isinstance(overrides, dict) else ():
        if str(layer).isdecimal() and int(layer) == index and isinstance(values, dict):
            return TextConfig(values)
    return None


def _shares_keys(config: TextConfig, index: int) -> bool:
    """Whether the layer reuses an earlier layer's keys and values."""
    return index >= len(config.layer_types) - config.size("num_kv_shared_layers")


def _add_feed_forward(sizes: LayerSizes, config: TextConfig, index: int, is_moe: bool) -> None:
    hidden = config.hidden
    activation = config.values.get("hidden_act") or config.values.get("hidden_activation")
    is_gated = (
        activation == "silu" or "gemma" in config.kind or config.kind.startswith(("gpt_oss", "lfm2", "modernbert"))
    )
    up_projections = 2 if is_gated else 1
    dense = config.size("shared_intermediate_size") or config.intermediate
    if is_moe:
        sizes.experts += [(hidden, up_projections * config.expert_size), (config.expert_size, hidden)]
        sizes.others.append((hidden, config.experts))
        sizes.expert_layers += 1
        if not config.values.get("enable_moe_block"):  # Gemma 4 keeps its whole MLP beside the experts.
            shared = ("shared_intermediate_size", "shared_expert_intermediate_size")
            dense = config.size(*shared, "moe_shared_expert_intermediate_size")
            dense = dense or config.size("n_shared_experts") * config.expert_size
    if config.values.get("use_double_wide_mlp") and _shares_keys(config, index):
        dense *= 2
    if dense and config.size("shared_intermediate_size"):  # Granite's gate and up projections are one layer.
        sizes.adapted += [(hidden, 2 * dense), (dense, hidden)]
    elif dense:
        sizes.adapted += [*[(hidden, dense)] * up_projections, (dense, hidden)]
