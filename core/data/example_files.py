"""Examples as JSON, in the file's own words: for the cache, and for the held-out rows that a run keeps."""

import json
from dataclasses import fields
from typing import Any

from core.data.examples import Conversation, Example, RawText, Tokens

_KINDS = {"messages": Conversation, "ids": Tokens, "answer": RawText}  # by a key that only that kind has
_FIELDS = {kind: [field.name for field in fields(kind)] for kind in _KINDS.values()}
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def example_line(example: Example, **more: Any) -> bytes:
    """A line of JSON with `more` and the example's fields, except those that are None. Runs store these names."""
    values = {name: value for name in _FIELDS[type(example)] if (value := getattr(example, name)) is not None}
    return _to_json(more | values).encode(errors="backslashreplace") + b"\n"


def example_from(values: dict[str, Any]) -> Example:
    """The example in a parsed `example_line`."""
    kind = next(kind for key, kind in _KINDS.items() if key in values)
    return kind(**{name: values[name] for name in _FIELDS[kind] if name in values})
