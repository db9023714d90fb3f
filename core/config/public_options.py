"""A run's options as they may be published: what repeats the run, with no path, account, host or secret."""

import os
import re
from pathlib import Path, PurePath
from typing import Any

from core.config.families import Family
from core.config.options import OPTIONS, Options

_GROUPS = ("main", "stage", "data", "reading", "prompting", "lora", "experts", "optimizer")
_OTHERS = (
    "tokenizer_name_or_path", "rope_scaling", "embedding_size_multiple_of", "dtype", "bf16", "fp16", "quantization_bit",
    "quantization_method", "quantization_type", "double_quantization", "num_processes", "eval_steps",
    "load_best_model_at_end", "early_stopping_steps", "target_loss", "max_minutes", "shift_attn",
)  # fmt: skip
_WITHHELD = ("model_name_or_path", "chat_template", "dataset_dir")
_SECRET_NAME = re.compile(r"token(?!s|izer)|key|secret|passw|credential", re.IGNORECASE)
_MIN_SECRET_LENGTH = 8
_HUB_TOKEN = re.compile(r"\bhf_[A-Za-z0-9]{30,}")
_REMOVED = "<removed>"


def public_options(options: Options, family: Family) -> dict[str, Any]:
    """The options that were set and had an effect on the weights. Paths are cut down to their last part."""
    values = options.model_dump(mode="json")
    groups = (*_GROUPS, "vision") if family.takes_images else _GROUPS
    shown = {}
    for name, option in OPTIONS.items():
        is_shown = (option.metadata.group in groups or name in _OTHERS) and name not in _WITHHELD
        is_set = name in options.model_fields_set and values[name] not in (None, {}, [])
        if is_shown and is_set and option.applies(values):
            is_path = option.path_rule is not None
            shown[name] = public_value(values[name], is_path)
    if arguments := {key: value for key, value in options.extra_args.items() if _is_plain_argument(key, value)}:
        shown["extra_args"] = arguments
    return shown


def public_value(value: Any, is_path: bool = False) -> Any:
    """A copy without secrets. A mapping's keys may be files' paths."""
    if isinstance(value, dict):
        return {public_name(key): public_value(item, is_path) for key, item in value.items()}
    if isinstance(value, list):
        return [public_value(item, is_path) for item in value]
    if isinstance(value, str):
        return public_name(value) if is_path else _without_secrets(value)
    return value


def public_name(entry: str) -> str:
    """An absolute path's last part, or any other name as it is."""
    path = PurePath(entry)
    if path == Path.home():  # Its name is the account's.
        return "~"
    return _without_secrets(path.name if path.is_absolute() else entry)


def _without_secrets(content: str) -> str:
    for name, secret in os.environ.items():
        if _SECRET_NAME.search(name) and len(secret) >= _MIN_SECRET_LENGTH:
            content = content.replace(secret, _REMOVED)
    return _HUB_TOKEN.sub(_REMOVED, content).replace(f"{Path.home()}/", "~/")


def _is_plain_argument(key: str, value: Any) -> bool:
    """Whether a trainer's argument is a number, a switch or the name of a method. Other text could be anything."""
    return isinstance(value, int | float) or (key.endswith(("_type", "_strategy")) and isinstance(value, str))
