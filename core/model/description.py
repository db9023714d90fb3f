"""Load what describes a model, its config and its tokenizer, and blame the model for what goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from core.diagnosis import find_shortage, first_line
from core.model.source import FIELD, ModelSource
from core.problems import Problem, UserError


def load_config(source: ModelSource) -> PreTrainedConfig:
    with blamed_on(source):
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
    with blamed_on(source):
        tokenizer = AutoTokenizer.from_pretrained(source.name, **source.arguments)
    # Without its files, transformers builds a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(Problem("model_no_tokenizer", FIELD, model=source.name))
    return tokenizer


@contextmanager
def blamed_on(source: ModelSource) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if find_shortage(error):
            raise
        if "trust_remote_code" in str(error) and not source.trust_remote_code:
            raise UserError(Problem("model_needs_code", "trust_remote_code", model=source.name)) from None
        raise UserError(Problem("model_unloadable", FIELD, model=source.name, reason=first_line(error))) from error
