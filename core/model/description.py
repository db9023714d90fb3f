"""Load a model's config, tokenizer and processor, and build the encoder that turns its examples into tokens."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from core.config.declaration import AUTO
from core.config.families import Family, family_of
from core.config.options import Options
from core.data.tokens.classification import ClassificationEncoder
from core.data.tokens.encode import Encoder
from core.data.tokens.encoder_decoder import Seq2SeqEncoder
from core.data.tokens.vision import Vision
from core.diagnosis import find_shortage, first_line
from core.lazy import Lazy
from core.model.added_tokens import AddedTokens, add_tokens, fallback_eos_token, set_special_tokens
from core.model.rope import scale_rope
from core.model.source import MODEL_OPTION, ModelSource, fetch_tokenizer
from core.model.text_only_processor import TextOnlyProcessor, torchvision_missing
from core.problems import Problem, UserError

_MAX_CHANGED_TOKENS = 0.05  # the share that may differ between two tokenizers, as when reserved ones are given names


def load_config(source: ModelSource, options: Options | None = None) -> PreTrainedConfig:
    """The model's config, with the RoPE scaling that `options` ask for."""
    with explain_load_errors(source):
        config = AutoConfig.from_pretrained(source.name, **source.arguments)
    if options and options.rope_scaling and options.cutoff_len != AUTO:
        scale_rope(config, options.rope_scaling, options.cutoff_len)
    return config


def initial_encoder(
    model: ModelSource, options: Options, today: datetime | None, added: bool = True
) -> tuple[Encoder, AddedTokens]:
    """The encoder for a model that is yet to be trained, and the tokens whose embeddings are new.

    Without `added`, the option `add_special_tokens` is ignored.
    """
    config = load_config(model)
    family = family_of(config.to_dict())
    if not family.generates and options.stage_spec.generates:
        raise UserError(Problem("model_not_causal", MODEL_OPTION, model=model.name, kind=config.model_type))
    tokenizer_source = fetch_tokenizer(options, model)
    tokenizer = load_tokenizer(tokenizer_source)
    known = config.get_text_config(decoder=True).vocab_size
    if tokenizer_source is not model:
        known = _count_known_tokens(tokenizer, model, known)
    # Some vision models' text halves ship with an image placeholder that has no embedding, and is never generated.
    added_tokens: AddedTokens = {
        token: []
        for token in range(known, len(tokenizer))
        if "image" not in str(tokenizer.convert_ids_to_tokens(token))
    }
    special_tokens: dict[Any, str] = dict(options.special_tokens)
    if family.generates and not tokenizer.eos_token and "eos_token" not in special_tokens:
        special_tokens["eos_token"] = fallback_eos_token(tokenizer, config)
    added_tokens |= set_special_tokens(tokenizer, special_tokens)
    if added:
        added_tokens |= add_tokens(tokenizer, options.add_special_tokens or [])
    return _encoder_factory(family, options)(model, tokenizer, options, today), added_tokens


def saved_encoder(source: ModelSource, family: Family, options: Options, today: datetime | None = None) -> Encoder:
    """The encoder for a trained model, whose tokenizer has its added tokens already."""
    return _encoder_factory(family, options)(source, load_tokenizer(source), options, today)


def _encoder_factory(family: Family, options: Options) -> Lazy:
    return options.stage_spec.encoder or family.encoder


def _count_known_tokens(tokenizer: Any, model: ModelSource, vocab_size: int) -> int:
    """How many of a separate tokenizer's tokens the model knows. It may add to the model's own, but not change them."""
    try:
        model_vocabulary = load_tokenizer(model).get_vocab()
    except UserError:
        return vocab_size
    vocabulary = tokenizer.get_vocab()
    changed = sum(vocabulary.get(token) != token_id for token, token_id in model_vocabulary.items())
    if changed > _MAX_CHANGED_TOKENS * len(model_vocabulary):
        raise UserError(Problem("tokenizer_unrelated", "tokenizer_name_or_path", model=model.name))
    return min(len(model_vocabulary), vocab_size)


def text_encoder(source: ModelSource, tokenizer: Any, options: Options, today: datetime | None) -> Encoder:
    return Encoder(tokenizer, options, today)


def classification_encoder(source: ModelSource, tokenizer: Any, options: Options, today: datetime | None) -> Encoder:
    return ClassificationEncoder(tokenizer, options, today)


def seq2seq_encoder(source: ModelSource, tokenizer: Any, options: Options, today: datetime | None) -> Encoder:
    return Seq2SeqEncoder(tokenizer, options, today)


def vision_encoder(source: ModelSource, tokenizer: Any, options: Options, today: datetime | None) -> Encoder:
    processor = load_processor(source)
    processor.tokenizer = tokenizer
    tokenizer.chat_template = processor.chat_template or tokenizer.chat_template
    if options.do_image_splitting != AUTO:
        if isinstance(processor, TextOnlyProcessor):
            raise torchvision_missing()
        if not hasattr(processor.image_processor, "do_image_splitting"):
            raise UserError(Problem("no_tiles", "do_image_splitting", model=source.name))
        processor.image_processor.do_image_splitting = options.do_image_splitting
    return Encoder(tokenizer, options, today, Vision(processor, options.image_max_pixels))


def load_processor(source: ModelSource) -> Any:
    from transformers import AutoProcessor  # It imports torch, which a check of text data does without.

    with explain_load_errors(source):
        try:
            processor = AutoProcessor.from_pretrained(source.name, **source.arguments)
        except (ImportError, ValueError) as error:
            if not _needs_torchvision(error):
                raise
            processor = TextOnlyProcessor(source, load_tokenizer(source))
    if not getattr(processor, "image_token", None):
        raise UserError(Problem("processor_differs", MODEL_OPTION))
    return processor


def load_tokenizer(source: ModelSource) -> PreTrainedTokenizerBase:
    with explain_load_errors(source):
        tokenizer = AutoTokenizer.from_pretrained(source.name, **source.arguments)
    # Without its files, transformers builds a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(Problem("model_no_tokenizer", MODEL_OPTION, model=source.name))
    return tokenizer


@contextmanager
def explain_load_errors(source: ModelSource) -> Iterator[None]:
    """Turn an error in `from_pretrained` into a problem with the model, unless memory or disk space ran out."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or find_shortage(error):
            raise
        if _needs_torchvision(error):
            raise torchvision_missing() from None
        if "trust_remote_code" in str(error) and not source.trust_remote_code:
            raise UserError(Problem("model_needs_code", "trust_remote_code", model=source.name)) from None
        raise UserError(
            Problem("model_unloadable", MODEL_OPTION, model=source.name, reason=first_line(error))
        ) from error


def _needs_torchvision(error: Exception) -> bool:
    return isinstance(error, ImportError | ValueError) and "torchvision" in str(error).lower()
