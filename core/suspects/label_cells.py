"""Read and write a row's labels in its own cells, in the form that they have there."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from core.data.cells import as_text_or_json
from core.data.columns.paths import MISSING, cell_at
from core.data.columns.shapes import Shape
from core.data.labels import LabelSet, label_key
from core.data.reasoning import strip_reasoning
from core.data.rows import Row, UnusableRow
from core.mend.cell_forms import flag_like, is_set, labels_like
from core.mend.cells import cells_with

_MESSAGE_TEXT_KEYS = ("content", "value", "text", "content.0.text")


def label_keys(cells: Mapping[str, Any], shape: Shape, labels: Sequence[str], label_set: LabelSet) -> list[str]:
    """The columns or the path that hold a row's `labels`. Empty if none does, as where a row template makes them."""
    columns = (key for role in ("response", "messages") for key in shape.keys_of(role))
    paths = (f"{column}.-1.{key}" for column in columns for key in _MESSAGE_TEXT_KEYS)
    in_messages = ([path] for path in paths if isinstance(_value(cells, path), str))
    candidates = filter(None, (*in_messages, shape.keys_of("response")))
    return next((keys for keys in candidates if labels_in(cells, keys, label_set) == [*labels]), [])


def labels_in(cells: Mapping[str, Any], keys: Sequence[str], label_set: LabelSet) -> list[str] | None:
    """The labels that the cells hold under these keys. None if the cells cannot be read."""
    try:
        if len(keys) > 1:
            return label_set.read(json.dumps({_name(key): is_set(_value(cells, key)) for key in keys}))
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
        if len(keys) > 1:
            new = flag_like(label_key(_name(key)) in map(label_key, labels), old)
        else:
            new = labels_like(labels, old, label_set.write(labels))
        changed |= cells_with({**cells, **changed}, key, new)
    return changed if keys and labels_in({**cells, **changed}, keys, label_set) == [*labels] else None


def _name(key: str) -> str:
    return key.rpartition(".")[2]


def _value(cells: Mapping[str, Any], key: str) -> Any:
    value = cell_at(Row(0, dict(cells)), key)
    return None if value is MISSING else value
