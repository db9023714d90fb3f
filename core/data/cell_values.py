"""A cell's value as JSON, or as the text of a table."""

import base64
import datetime
import decimal
import json
import math
import re
from typing import Any

from core.data.rows import Decimal

MAX_CELL_CHARACTERS = 32_767  # Excel's limits
MAX_SHEET_ROWS = 2**20
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_text(value: Any) -> str:
    """JSON in which a fraction keeps its digits, a date is in ISO 8601, and binary data is in Base64."""
    if isinstance(value, dict):
        return "{" + ", ".join(json_member(str(key), entry) for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_text, value)) + "]"
    if isinstance(value, Decimal | decimal.Decimal):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(None if math.isnan(value) else str(value))
    if value is None or isinstance(value, int | float):
        return json.dumps(value)
    quoted = json.dumps(value if isinstance(value, str) else cell_text(value), ensure_ascii=False)
    return _SURROGATE.sub(lambda half: f"\\u{ord(half[0]):x}", quoted)


def json_member(name: str, value: Any) -> str:
    return f"{json_text(name)}: {json_text(value)}"


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, dict | list | tuple | bool):
        return json_text(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return _SURROGATE.sub("\ufffd", str(value))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | decimal.Decimal) and not isinstance(value, bool)


def delimited_text(value: Any, decimal_mark: str = ".") -> str:
    """A value for a CSV file. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = cell_text(value)
    if is_number(value):
        return text.replace(".", decimal_mark)
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and len(text.strip()) > 1 and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def sheet_number(value: Any) -> int | float | None:
    """The value as a spreadsheet's number. None if it is no number, or has more digits than a spreadsheet keeps."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not is_number(value):
        return None
    exact = decimal.Decimal(value)
    if len(exact.as_tuple().digits) > 15 or abs(exact.adjusted()) > 300:
        return None
    return value if isinstance(value, int) else float(value)


def sheet_text(value: Any) -> str:
    """A value as a workbook stores text, with `_x0007_` for a character that XML cannot hold."""
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", cell_text(value)[:MAX_CELL_CHARACTERS])
