"""A model in memory with its encoder, and what its configs say of lengths and EOS tokens."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch

from core.data.tokens.encode import Encoder
from core.model.products import compute_dtype
from core.model.rope import context_limit

if TYPE_CHECKING:
    from core.inference.vllm_engine import VllmEngine

# As shares of the largest logit. A token that sees the wrong context is off by about as much as that logit.
_TOLERANCE = {torch.float16: 0.05, torch.bfloat16: 0.25}  # Rounding alone gives SmolLM2 0.07 in bfloat16.
_FLOAT32_TOLERANCE = 1e-3
_INT8_TOLERANCE = 0.25  # LLM.int8() rounds the activations too, and by the batch.


@dataclass
class LoadedModel:
    """A transformers or PEFT model, and the encoder that turns examples into its tokens."""

    model: Any
    encoder: Encoder
    vllm: "VllmEngine | None" = None  # if vLLM is here, and could load the same model from its files


def max_sequence_length(model: Any) -> int | None:
    """The model's context length, less the virtual tokens of prompt tuning. None if it has no limit."""
    limit = context_limit(model.config)
    return limit and limit - num_virtual_tokens(model)


def num_virtual_tokens(model: Any) -> int:
    peft_config = getattr(model, "active_peft_config", None)
    return getattr(peft_config, "num_virtual_tokens", None) or 0


def eos_token_ids(model: Any) -> list[int]:
    ids = model.generation_config.eos_token_id
    return [ids] if isinstance(ids, int) else list(ids)


def same_logits(actual: torch.Tensor, expected: torch.Tensor, model: Any) -> bool:
    """Whether two ways of running the model agree, but for rounding. Some models bar tokens with -inf."""
    tolerance = _TOLERANCE.get(compute_dtype(expected, model.dtype), _FLOAT32_TOLERANCE)
    if getattr(model, "is_loaded_in_8bit", False):
        tolerance = _INT8_TOLERANCE
    largest = expected.float().nan_to_num(neginf=0).abs().max().item()
    return actual.float().allclose(expected.float(), rtol=0, atol=tolerance * largest)
