"""Write labels, flags and typed text in the form that a file's own cell has. `model` is such a cell."""

import json
from collections.abc import Sequence
from typing import Any

from core.data.cells import as_text_or_json, parse_if_json
from core.data.formats.json_stream import DECODER
from core.data.labels import label_key, listed_labels
from core.data.rows import Decimal

_FLAG_SPELLINGS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def labels_like(labels: Sequence[str], model: Any, as_text: str) -> Any:
    """The labels as flags, as a list, or as Python prints one. Any other cell gets `as_text`, such as `a; b`."""
    parsed = parse_if_json(model)
    if isinstance(parsed, str) and parsed.startswith("['"):
        return repr([*labels])
    if not isinstance(parsed, dict | list) or listed_labels(as_text_or_json(model)) is None:
        return typed_like(as_text, model)
    keys = {*map(label_key, labels)}
    new: Any
    if isinstance(parsed, dict):
        names = [*parsed, *(label for label in labels if label_key(label) not in map(label_key, parsed))]
        new = {name: flag_like(label_key(name) in keys, next(iter(parsed.values()))) for name in names}
    elif are_flags(parsed):
        new = [flag_like(str(position) in keys, flag) for position, flag in enumerate(parsed)]
    else:
        new = [typed_like(label, parsed[0] if parsed else "") for label in labels]
    return json.dumps(new, ensure_ascii=False) if isinstance(model, str) else new


def are_flags(model: Any) -> bool:
    """Whether labels are given as `{"spam": true}` or `[0, 1, 1]`."""
    parsed = parse_if_json(model)
    if isinstance(parsed, list):
        return listed_labels(as_text_or_json(parsed)) != [*map(as_text_or_json, parsed)]
    return isinstance(parsed, dict)


def flag_like(is_set: bool, model: Any) -> Any:
    if isinstance(model, str):
        return type(model)(next((pair for pair in _FLAG_SPELLINGS if model in pair), _FLAG_SPELLINGS[0])[is_set])
    return type(model)(is_set) if isinstance(model, int | float) else int(is_set)


def is_set(flag: Any) -> bool:
    return any(str(flag).strip() == on for _, on in _FLAG_SPELLINGS)


def typed_like(text: str, model: Any) -> Any:
    """In a column of numbers, or of true and false, text that is one becomes one."""
    if isinstance(model, str | None) and not isinstance(model, Decimal):
        return text
    try:
        value = DECODER.decode(text)
    except (ValueError, RecursionError):
        return text if text.strip() else None
    return value if isinstance(value, int | Decimal) else text
