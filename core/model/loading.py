"""Load a model's config, tokenizer and weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from core.diagnosis import find_shortage, first_line
from core.model.source import FIELD, ModelSource
from core.problems import Problem, UserError


def load_config(source: ModelSource) -> PreTrainedConfig:
    with _blamed_on(source):
        config = AutoConfig.from_pretrained(source.name, **source.arguments)
    masked = any(name.endswith("ForMaskedLM") for name in config.architectures or [])
    if config.is_encoder_decoder or masked:
        raise UserError(Problem("model_not_causal", FIELD, model=source.name, kind=config.model_type))
    if getattr(config, "quantization_config", None):
        raise UserError(Problem("model_quantized", FIELD, model=source.name))
    return config


def context_limit(config: PreTrainedConfig) -> int | None:
    return getattr(config.get_text_config(), "max_position_embeddings", None)


def load_tokenizer(source: ModelSource) -> PreTrainedTokenizerBase:
    with _blamed_on(source):
        tokenizer = AutoTokenizer.from_pretrained(source.name, **source.arguments)
    # Without its files, transformers builds a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(Problem("model_no_tokenizer", FIELD, model=source.name))
    return tokenizer


def load_model(source: ModelSource, dtype: str) -> PreTrainedModel:
    with _blamed_on(source):
        model, report = AutoModelForCausalLM.from_pretrained(
            source.name, dtype=getattr(torch, dtype), output_loading_info=True, **source.arguments
        )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise UserError(Problem("model_incomplete", FIELD, model=source.name, count=len(missing), first=missing[0]))
    return model


def stop_on(model: PreTrainedModel, end_token_id: int) -> None:
    """Make generation stop at the token that ends the trained answers."""
    known = model.generation_config.eos_token_id
    known = [] if known is None else [known] if isinstance(known, int) else known
    if end_token_id not in known:
        model.generation_config.eos_token_id = [end_token_id, *known]


@contextmanager
def _blamed_on(source: ModelSource) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if find_shortage(error):
            raise
        if "trust_remote_code" in str(error) and not source.trust_remote_code:
            raise UserError(Problem("model_needs_code", "trust_remote_code", model=source.name)) from None
        raise UserError(Problem("model_unloadable", FIELD, model=source.name, reason=first_line(error))) from error
