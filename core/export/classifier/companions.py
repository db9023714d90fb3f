"""What goes with a classifier's weights: a tokenizer that pads and cuts as in training, and the labels."""

from pathlib import Path
from typing import Any

from core.model.classifier_settings import ClassifierSettings


def summary_of(settings: ClassifierSettings, tokenizer: Any) -> dict[str, Any]:
    """What the snippets and the model card need to know."""
    return {
        "labels": len(settings.labels.names),
        "multi_label": settings.labels.is_multi,
        "threshold": settings.calibration.threshold,
        "at_least_one_label": not settings.labels.unlabelled,
        "max_length": settings.max_length,
        "split_special_tokens": tokenizer.split_special_tokens,
        "pooling": settings.pooling,
        "calibration_rows": settings.calibration.rows,
    }


def add_labels(config: Any, settings: ClassifierSettings) -> None:
    """Put the labels into a transformers config. `pipeline` goes by `problem_type` in choosing softmax or sigmoid."""
    config.id2label = dict(enumerate(settings.labels.names))
    config.label2id = {name: index for index, name in config.id2label.items()}
    config.problem_type = "multi_label_classification" if settings.labels.is_multi else "single_label_classification"
    if settings.labels.is_multi:
        config.label_threshold = settings.calibration.threshold


def prepare_tokenizer(tokenizer: Any, settings: ClassifierSettings) -> None:
    """Give the tokenizer training's length, and a pad token that no text ends in.

    A decoder's stock classifier reads the last token that is not the pad token.
    """
    last = tokenizer.convert_ids_to_tokens(tokenizer.encode("a")[-1])
    candidates = [tokenizer.pad_token, tokenizer.eos_token, *tokenizer.all_special_tokens]
    tokenizer.pad_token = next((token for token in candidates if token and token != last), last)
    tokenizer.chat_template = None  # The classifier never saw one.
    for name, value in {"model_max_length": settings.max_length, "padding_side": "right"}.items():
        setattr(tokenizer, name, value)
        tokenizer.init_kwargs[name] = value


def save_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Save the tokenizer, with padding and truncation set in `tokenizer.json`, for programs that read only that."""
    backend = tokenizer.backend_tokenizer
    backend.enable_truncation(tokenizer.model_max_length)
    backend.enable_padding(pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
    tokenizer.save_pretrained(folder)
    backend.no_truncation()
    backend.no_padding()
