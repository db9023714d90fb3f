"""Convert a cell to the text, list or JSON data that its role needs. A cell that does not fit raises `UnusableRow`."""

import datetime
import decimal
import json
from contextlib import suppress
from typing import Any

from core.data.formats.json_stream import DECODER
from core.data.rows import MAX_DEPTH, MAX_ROW_CHARACTERS, Decimal, FailedFormula, UnusableRow


def as_text(value: Any) -> str:
    """A scalar cell as text. A blank is the empty string."""
    if value is None:
        return ""
    if isinstance(value, str):
        if isinstance(value, FailedFormula):
            raise value.error()
        if len(value) > MAX_ROW_CHARACTERS:
            raise UnusableRow("too_large")
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise UnusableRow("half_character") from None
        return str(value)
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float | decimal.Decimal | datetime.date | datetime.time):
        return str(value)
    raise UnusableRow("not_text")


def as_text_or_json(value: Any) -> str:
    """Like `as_text`, but a list or an object becomes JSON: an answer or a tool's result may be structured data."""
    return json.dumps(as_json_data(value), ensure_ascii=False) if isinstance(value, dict | list) else as_text(value)


def parse_if_json(value: Any) -> Any:
    """Parse a cell that holds a JSON list or object as text, as a table's cells do. Return any other as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(value)
    return value


def as_list(value: Any, error_code: str) -> list[Any]:
    """A cell as a list. A blank is the empty list."""
    value = parse_if_json(value)
    if isinstance(value, list):
        return value
    if value is None or (isinstance(value, str) and not value.strip()):
        return []
    raise UnusableRow(error_code)


def as_json_data(value: Any, depth: int = 0) -> Any:
    """A cell as plain JSON data, in which a `Decimal` is a float again."""
    if depth > MAX_DEPTH:
        raise UnusableRow("too_deep")
    if isinstance(value, dict):
        return {as_text(key): as_json_data(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, list):
        return [as_json_data(entry, depth + 1) for entry in value]
    if isinstance(value, Decimal):
        return float(value)
    return value if value is None or isinstance(value, int | float) else as_text(value)
