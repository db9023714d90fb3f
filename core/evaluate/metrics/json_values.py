"""Read and compare answers as JSON."""

import json
from typing import Any


def parse_json(text: str) -> dict | list | None:
    """The object or the list that a text holds as strict JSON, else None."""
    try:
        value = json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity.
        canonical(value)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def canonical(value: Any) -> str:
    """A text that equal values share, whatever the order of their keys. 2.0 is 2; unlike in Python, 1 is not true."""
    return json.dumps(_with_whole_numbers(value), sort_keys=True)


def _with_whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
