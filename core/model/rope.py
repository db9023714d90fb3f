"""Stretch a model's rotary positions, so that it takes longer examples."""

from typing import Any

from core.problems import Problem, UserError


def context_limit(config: Any) -> int | None:
    text = config.get_text_config(decoder=True)
    limit, rope = getattr(text, "max_position_embeddings", None), rope_of(text)
    return limit and int(limit * rope["factor"] + 0.5) if rope.get("rope_type") == "dynamic" else limit


def rope_of(text_config: Any) -> dict[str, Any]:
    """The model's own mapping; or, where kinds of layer differ, that of the layers that see everything."""
    rope = getattr(text_config, "rope_parameters", None) or {}
    return rope.get("full_attention") or rope


def stretch(config: Any, kind: str, length: int) -> None:
    """A config that takes `length` tokens already, such as that of a run's own checkpoint, stays as it is."""
    text, limit = config.get_text_config(decoder=True), context_limit(config)
    rope = rope_of(text)
    if not limit or "rope_type" not in rope:
        raise UserError(Problem("no_rope", "rope_scaling", kind=config.model_type))
    if length <= limit:
        return
    if rope["rope_type"] != "default":
        raise UserError(Problem("rope_scaled", "rope_scaling", kind=rope["rope_type"], limit=limit))
    rope |= {"rope_type": kind, "factor": length / limit}
    rope |= {"original_max_position_embeddings": limit} if kind in ("yarn", "llama3") else {}
    rope |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0} if kind == "llama3" else {}
    if kind != "dynamic":  # That one starts to scale at the limit, which must therefore stay.
        text.max_position_embeddings = length
