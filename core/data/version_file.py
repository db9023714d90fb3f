"""The file of a data version: JSONL whose rows have one more key, with what JSON alone would lose of the original.

    {"_tuneboard": {"row": 17, "at": 15}, "text": "Where is my card?", "label": "card_arrival"}

`row` is the number that the original gave it, and `at` its index there, by which `#500` draws the same sample. The
first row also has `file`, a `FileInfo`. No option of reading applies, and no platform's conversion runs again.
"""

import base64
import decimal
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from core.data.columns.paths import Columns
from core.data.platforms.table import PlatformCells
from core.data.rows import Decimal, FailedFormula, Row, UncomputedFormula, UnusableRow
from core.locale import Phrase
from core.problems import Problem, UserError

KEY = "_tuneboard"
_START = f'{{"{KEY}": '.encode()
_VERSION_ENTRY = re.compile(r"(/.+\.v\d+(?:\.jsonl)?)(@\w+)?(#\d+)?")
_MAX_LINE_BYTES = 2**28  # A row may hold images.
_FLAT_TYPES = frozenset((str, int, bool, type(None)))
_dumps = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class FileInfo:
    """What a version's file says of itself."""

    version: int
    dataset: str  # the name of the dataset that it is a version of
    name: str  # of the original's file
    format: str
    split: str
    total: int  # the rows of that split in the original
    is_table: bool  # It was a spreadsheet, in which text such as 12 counts as a number.
    platform: str = ""
    columns: Mapping[str, Columns] = field(default_factory=dict)  # those of a registered dataset
    tags: Mapping[str, str] = field(default_factory=dict)


_FILE_INFO = TypeAdapter(FileInfo)


class VersionCells(PlatformCells):
    """The cells of a version's row."""

    index: int | None  # among the original's rows; None for an added row


class _StoredFault(UnusableRow):
    def __init__(self, code: str, reason: Phrase) -> None:
        Exception.__init__(self, reason.english)
        self.code = code
        self.reason = reason


def file_info(path: Path) -> FileInfo | None:
    """What a version's file says of itself. None for any other file."""
    if path.suffix != ".jsonl":
        return None
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError), path.open("rb") as file:
        if file.read(len(_START)) == _START:
            return _FILE_INFO.validate_python(json.loads(_START + file.readline(_MAX_LINE_BYTES))[KEY]["file"])
    return None


def version_number(entry: str) -> int | None:
    """The number of the version that an entry of `dataset` names, here or in a pack. None for other data."""
    named = _VERSION_ENTRY.fullmatch(entry)
    path = Path(named[1]) if named else None
    info = path and file_info(next(path.rglob("*.jsonl"), path))
    return info.version if info else None


def version_rows(path: Path, info: FileInfo, option: str) -> Iterator[Row]:
    with path.open("rb") as file:
        for line_number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
            try:
                cells = decode_cells(line.decode())
                mark = cells.pop(KEY)
                row = stored_row(int(mark["row"]), cells, mark, mark.get("at"), info.platform)
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
                raise UserError(Problem("version_damaged", option, file=path.name, line=line_number)) from None
            yield row


def sample_of_version(rows: Iterable[Row], drawn: set[int]) -> list[int]:
    """The indices of a version's rows that were `drawn` of its original's, and of those that were added."""
    indices = (getattr(row.cells, "index", None) for row in rows)
    return [at for at, index in enumerate(indices) if index is None or index in drawn]


def stored_row(number: int, cells: dict[str, Any], trouble: Mapping[str, Any], index: int | None, platform: str) -> Row:
    """A row as its reader gave it. `trouble` is as `trouble_of` gave it."""
    stored = VersionCells(cells)
    stored.index = index
    stored.platform = platform
    stored.fault = None
    if fault := trouble.get("fault"):
        stored.fault = (Row(number, cells), _StoredFault(fault[0], Phrase.from_json(fault[1])))
    return Row(number, stored, Phrase.from_json(trouble["unreadable"]) if "unreadable" in trouble else None)


def trouble_of(row: Row) -> dict[str, Any]:
    """As JSON, why a row could not be parsed, or converted from its platform's form. Empty for any other."""
    if row.parse_error:
        return {"unreadable": row.parse_error.as_json()}
    if isinstance(row.cells, PlatformCells) and row.cells.fault:
        _, fault = row.cells.fault
        return {"fault": [fault.code, fault.reason.as_json()]}
    return {}


def version_line(
    number: int, index: int | None, trouble: Mapping[str, Any], cells: str, info: FileInfo | None = None
) -> bytes:
    """One line of the file. `cells` is as `encode_cells` gave it."""
    mark = {"row": number, "at": index, **trouble, **({"file": asdict(info)} if info else {})}
    rest = "}" if cells == "{}" else f", {cells[1:]}"
    return _START + f"{json.dumps(mark)}{rest}\n".encode()


def encode_cells(cells: Mapping[str, Any]) -> str:
    """JSON that `decode_cells` turns into cells of the same meaning. Half a character is written as its escape."""
    is_flat = _FLAT_TYPES.issuperset(map(type, cells.values()))
    text = _dumps(cells) if is_flat else _encoded(cells)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def decode_cells(text: str) -> dict[str, Any]:
    has_tagged_values = f'{{"{KEY}": [' in text
    return (_TAG_DECODER if has_tagged_values else _DECODER).decode(text)


def _encoded(value: Any) -> str:
    match value:
        case Decimal():
            return str(value)
        case FailedFormula():
            problem = getattr(value, "problem", None)
            return _tagged("formula", str(value), problem.as_json() if problem else None)
        case float() if not math.isfinite(value):
            return _tagged("float", str(value))
        case str() | int() | float() | None:
            return _dumps(value)
        case Mapping():
            return "{" + ", ".join(f"{_dumps(str(key))}: {_encoded(entry)}" for key, entry in value.items()) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(_encoded, value)) + "]"
        case bytes():
            return _tagged("bytes", base64.b64encode(value).decode())
        case decimal.Decimal():
            return _tagged("decimal", str(value))
    return _dumps(str(value))  # a date or a time, which is trained on as this text


def _tagged(*parts: object) -> str:
    return _dumps({KEY: parts})


def _untagged(entries: dict[str, Any]) -> Any:
    match entries.get(KEY):
        case ["bytes", str(text)]:
            return base64.b64decode(text)
        case ["float", str(text)]:
            return float(text)
        case ["decimal", str(text)]:
            return decimal.Decimal(text)
        case ["formula", str(text), None]:
            return FailedFormula(text)
        case ["formula", str(text), dict(problem)]:
            formula = UncomputedFormula(text)
            formula.problem = Problem.from_json(problem)
            return formula
    return entries


_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_TAG_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False, object_hook=_untagged)
