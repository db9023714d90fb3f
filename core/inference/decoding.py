"""How one row is decoded: a caller's `Sampling`, settled against the model's limits and generation config."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.config.declaration import AUTO
from core.config.job_options import Sampling
from core.inference.loaded_model import eos_token_ids, max_sequence_length

DEFAULT_MAX_NEW_TOKENS = 1024
# None of these may come unseen from the model's own generation config.
IGNORED_SETTINGS = (
    "temperature", "top_p", "top_k", "min_p", "typical_p", "max_length", "min_length", "min_new_tokens",
    "no_repeat_ngram_size", "bad_words_ids", "prompt_lookup_num_tokens",
)  # fmt: skip
# The overrides that `Decoding` holds. Any other needs transformers' `generate`, which runs greedily.
OWN_OVERRIDES = ("max_new_tokens", "temperature", "min_p", "eos_token_id", "suppress_tokens")
_LOWEST_TEMPERATURE = 1e-3


@dataclass(frozen=True)
class Decoding:
    max_new_tokens: int
    eos_token_ids: tuple[int, ...]
    temperature: float = 0.0  # 0 is greedy.
    top_p: float = 1.0
    top_k: int = 0
    min_p: float = 0.0
    repetition_penalty: float = 1.0
    penalizes_prompt: bool = True  # not in an encoder-decoder model
    suppressed: tuple[int, ...] = ()
    num_beams: int = 1
    seed: int | None = None

    @staticmethod
    def of(sampling: Sampling, model: Any, overrides: Mapping[str, Any], prompt_length: int) -> "Decoding":
        max_new_tokens = DEFAULT_MAX_NEW_TOKENS if sampling.max_new_tokens == AUTO else sampling.max_new_tokens
        is_encoder_decoder = model.config.is_encoder_decoder
        if limit := max_sequence_length(model):
            max_new_tokens = max(min(max_new_tokens, limit - (1 if is_encoder_decoder else prompt_length)), 1)
        does_sample = sampling.temperature > 0 if sampling.do_sample == AUTO else sampling.do_sample
        temperature = max(overrides.get("temperature") or sampling.temperature or 1.0, _LOWEST_TEMPERATURE)
        return Decoding(
            max_new_tokens=overrides.get("max_new_tokens", max_new_tokens),
            eos_token_ids=ending_tokens(model, overrides),
            temperature=temperature if does_sample else 0.0,
            top_p=sampling.top_p,
            top_k=sampling.top_k,
            min_p=overrides.get("min_p", 0.0),
            repetition_penalty=sampling.repetition_penalty,
            penalizes_prompt=not is_encoder_decoder,
            suppressed=tuple(overrides.get("suppress_tokens", model.generation_config.suppress_tokens) or ()),
            num_beams=getattr(sampling, "num_beams", 1),
            seed=sampling.seed,
        )


def ending_tokens(model: Any, overrides: Mapping[str, Any]) -> tuple[int, ...]:
    tokens = overrides.get("eos_token_id") or eos_token_ids(model)
    return (tokens,) if isinstance(tokens, int) else tuple(tokens)
