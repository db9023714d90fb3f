"""Write labels, flags and typed text in the form that a file's own cell has. `sample` is such a cell."""

import json
from collections.abc import Sequence
from typing import Any

from core.data.cells import as_text_or_json, parse_if_json
from core.data.formats.json_stream import DECODER
from core.data.labels import label_key, listed_labels
from core.data.rows import Decimal

_FLAG_SPELLINGS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def labels_like(labels: Sequence[str], sample: Any, as_text: str) -> Any:
    """The labels as flags, as a list, or as Python prints one. Any other cell gets `as_text`, such as `a; b`."""
    parsed = parse_if_json(sample)
    if isinstance(parsed, str) and parsed.startswith("['"):
        return repr([*labels])
    if not isinstance(parsed, dict | list) or listed_labels(as_text_or_json(sample)) is None:
        return typed_like(as_text, sample)
    keys = {*map(label_key, labels)}
    new: Any
    if isinstance(parsed, dict):
        names = [*parsed, *(label for label in labels if label_key(label) not in map(label_key, parsed))]
        new = {name: flag_like(label_key(name) in keys, next(iter(parsed.values()))) for name in names}
    elif are_flags(parsed):
        new = [flag_like(str(position) in keys, flag) for position, flag in enumerate(parsed)]
    else:
        new = [typed_like(label, parsed[0] if parsed else "") for label in labels]
    return json.dumps(new, ensure_ascii=False) if isinstance(sample, str) else new


def are_flags(sample: Any) -> bool:
    """Whether labels are given as `{"spam": true}` or `[0, 1, 1]`."""
    parsed = parse_if_json(sample)
    if isinstance(parsed, list):
        return listed_labels(as_text_or_json(parsed)) != [*map(as_text_or_json, parsed)]
    return isinstance(parsed, dict)


def flag_like(is_set: bool, sample: Any) -> Any:
    if isinstance(sample, str):
        return type(sample)(next((pair for pair in _FLAG_SPELLINGS if sample in pair), _FLAG_SPELLINGS[0])[is_set])
    return type(sample)(is_set) if isinstance(sample, int | float) else int(is_set)


def is_set(flag: Any) -> bool:
    return any(str(flag).strip() == on for _, on in _FLAG_SPELLINGS)


def typed_like(text: str, sample: Any) -> Any:
    """In a column of numbers, or of true and false, text that is one becomes one."""
    if isinstance(sample, str | None) and not isinstance(sample, Decimal):
        return text
    try:
        value = DECODER.decode(text)
    except (ValueError, RecursionError):
        return text if text.strip() else None
    return value if isinstance(value, int | Decimal) else text
