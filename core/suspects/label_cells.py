"""Read and write a row's labels in its own cells, in the form that they have there."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from core.data.cells import as_text_or_json, parse_if_json
from core.data.columns.paths import MISSING, cell_at
from core.data.columns.shapes import Shape
from core.data.labels import LabelSet, label_key, listed_labels
from core.data.reasoning import strip_reasoning
from core.data.rows import Row, UnusableRow
from core.mend.cells import cells_with

_MESSAGE_TEXT_KEYS = ("content", "value", "text", "content.0.text")
_FLAG_SPELLINGS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def label_keys(cells: Mapping[str, Any], shape: Shape, labels: Sequence[str], label_set: LabelSet) -> list[str]:
    """The columns or the path that hold a row's `labels`. Empty if none does, as where a row template makes them."""
    columns = (key for role in ("response", "messages") for key in shape.keys_of(role))
    paths = (f"{column}.-1.{key}" for column in columns for key in _MESSAGE_TEXT_KEYS)
    in_messages = ([path] for path in paths if isinstance(_value(cells, path), str))
    candidates = filter(None, (*in_messages, shape.keys_of("response")))
    return next((keys for keys in candidates if labels_in(cells, keys, label_set) == [*labels]), [])


def labels_in(cells: Mapping[str, Any], keys: Sequence[str], label_set: LabelSet) -> list[str] | None:
    """None if the cells cannot be read."""
    try:
        if len(keys) > 1:
            return label_set.read(json.dumps({_name(key): _is_set(_value(cells, key)) for key in keys}))
        return label_set.read(strip_reasoning(as_text_or_json(_value(cells, keys[0]))).strip())
    except UnusableRow:
        return None


def cells_for(
    cells: Mapping[str, Any], keys: Sequence[str], labels: Sequence[str], label_set: LabelSet
) -> dict[str, Any] | None:
    """The cells that give the row these labels. None if its form cannot say them."""
    changed: dict[str, Any] = {}
    for key in keys:
        old = _value(cells, key)
        new = _flag(_name(key), labels, old) if len(keys) > 1 else _written(labels, old, label_set)
        changed |= cells_with({**cells, **changed}, key, new)
    return changed if keys and labels_in({**cells, **changed}, keys, label_set) == [*labels] else None


def _written(labels: Sequence[str], old: Any, label_set: LabelSet) -> Any:
    parsed = parse_if_json(old)
    if isinstance(parsed, dict | list) and (listed := listed_labels(as_text_or_json(old))) is not None:
        new: Any
        if isinstance(parsed, dict):
            names = [*parsed, *(label for label in labels if label_key(label) not in map(label_key, parsed))]
            new = {name: _flag(name, labels, next(iter(parsed.values()))) for name in names}
        elif listed != [*map(as_text_or_json, parsed)]:  # flags by position
            new = [_flag(str(position), labels, flag) for position, flag in enumerate(parsed)]
        else:
            new = [_like(label, parsed[0]) if parsed else label for label in labels]
        return json.dumps(new, ensure_ascii=False) if isinstance(old, str) else new
    return _like(label_set.write(labels), old)


def _like(label: str, old: Any) -> Any:
    """The label as a number or a boolean, if the old one is that."""
    if isinstance(old, bool) and label in ("true", "false"):
        return label == "true"
    is_integer = label.removeprefix("-").isdecimal() and str(int(label)) == label
    return int(label) if isinstance(old, int | float) and is_integer else label


def _flag(name: str, labels: Sequence[str], old: Any) -> Any:
    is_set = label_key(name) in map(label_key, labels)
    if isinstance(old, int | float):
        return type(old)(is_set)
    return next((pair for pair in _FLAG_SPELLINGS if old in pair), _FLAG_SPELLINGS[0])[is_set]


def _is_set(flag: Any) -> bool:
    return any(str(flag).strip() == on for _, on in _FLAG_SPELLINGS)


def _name(key: str) -> str:
    return key.rpartition(".")[2]


def _value(cells: Mapping[str, Any], key: str) -> Any:
    value = cell_at(Row(0, dict(cells)), key)
    return None if value is MISSING else value
