"""RoPE scaling: extend a model's context, so that it takes longer examples."""

from typing import Any

from core.problems import Problem, UserError

# Their positions are counted from the pad token's id on, so the first few embeddings hold none.
_POSITIONS_AFTER_PAD = frozenset({
    "camembert", "data2vec-text", "longformer", "mpnet", "roberta", "roberta-prelayernorm", "xlm-roberta",
    "xlm-roberta-xl",
})  # fmt: skip


def context_limit(config: Any) -> int | None:
    """The longest sequence that the model takes, if its config says."""
    text_config = config.get_text_config(decoder=True)
    limit = getattr(text_config, "max_position_embeddings", None)
    if limit and config.model_type in _POSITIONS_AFTER_PAD:
        return limit - (1 if config.model_type == "mpnet" else config.pad_token_id or 0) - 1
    rope = rope_parameters(text_config)
    if limit and rope.get("rope_type") == "dynamic":
        return int(limit * rope["factor"] + 0.5)
    return limit


def rope_parameters(text_config: Any) -> dict[str, Any]:
    """The config's own dict of RoPE parameters, not a copy. Where layer types differ, that of full attention."""
    rope = getattr(text_config, "rope_parameters", None) or {}
    return rope.get("full_attention") or rope


def scale_rope(config: Any, rope_type: str, length: int) -> None:
    """Change the config to take `length` tokens. One that does already, such as a run's checkpoint, stays as it is."""
    text_config = config.get_text_config(decoder=True)
    limit = context_limit(config)
    rope = rope_parameters(text_config)
    if not limit or "rope_type" not in rope:
        raise UserError(Problem("no_rope", "rope_scaling", kind=config.model_type))
    if length <= limit:
        return
    if rope["rope_type"] != "default":
        raise UserError(Problem("rope_scaled", "rope_scaling", kind=rope["rope_type"], limit=limit))
    rope.update(rope_type=rope_type, factor=length / limit)
    if rope_type in ("yarn", "llama3"):
        rope.update(original_max_position_embeddings=limit)
    if rope_type == "llama3":
        rope.update(low_freq_factor=1.0, high_freq_factor=4.0)
    if rope_type != "dynamic":  # Dynamic scaling starts at the limit, which must therefore stay.
        text_config.max_position_embeddings = length
