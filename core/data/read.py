"""Read the rows of a CSV, JSON or JSONL file. Cells and numbers stay text as typed."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from core.files import read_text
from core.locale import text
from core.problems import Problem, UserError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SPACE = re.compile(r"\s*")

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    """`number` is what the user's editor shows: a spreadsheet's row, a JSONL line, or the place in a JSON list."""

    number: int
    cells: dict[str, Any]
    fault: str | None = None


@dataclass(frozen=True)
class Source:
    rows: Iterator[Row]
    warnings: list[Problem]


def column_key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return " ".join(name.split()).casefold()


def open_source(path: Path, field: str, expected: Collection[str], encoding: str | None) -> Source:
    """`expected` are column names that mark a table's header, should other lines stand above it."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise UserError(Problem("data_type", field, file=path.name))
    content, used = read_text(path, field, encoding)
    warnings = []
    if not encoding and not used.lower().startswith("utf") and (odd := _NOT_ASCII.search(content)):
        sample = content[max(0, odd.start() - 10) : odd.start() + 20]
        warnings.append(
            Problem("guessed_encoding", field, file=path.name, encoding=used, sample=" ".join(sample.split()))
        )
    return Source(reader(content, path.name, field, expected), warnings)


def _table_rows(content: str, file: str, field: str, expected: Collection[str]) -> Iterator[Row]:
    separator, header_at, header = _find_header(content, expected)
    repeated = [name for name, count in Counter(map(column_key, header)).items() if name in expected and count > 1]
    if repeated:
        raise UserError(Problem("column_repeats", field, file=file, column=repeated[0]))
    while header and not header[-1]:
        header.pop()
    number = 0
    try:
        for number, cells in enumerate(csv.reader(io.StringIO(content, None), delimiter=separator, strict=True), 1):
            if number <= header_at or not any(map(str.strip, cells)) or [*map(str.strip, cells)] == header:
                continue
            if any(map(str.strip, cells[len(header) :])):
                yield Row(number, {}, text("reasons.too_many_cells", separator=repr(separator)))
            else:
                yield Row(number, {name: cell for name, cell in zip(header, cells, strict=False) if name})
    except csv.Error:
        # Reading on would swallow the following rows into one cell.
        raise UserError(Problem("csv_quotes", field, file=file, row=number + 1)) from None


def _find_header(content: str, expected: Collection[str]) -> tuple[str, int, list[str]]:
    """The separator, row number and names of the first row that looks most like a header."""
    best: tuple[tuple[int, bool, int], str, int, list[str]] = ((-1, False, 0), ",", 0, [])
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(content[:200_000], None), delimiter=separator)
        for number, cells in enumerate(islice(rows, _HEADER_WITHIN), 1):
            names = [cell.strip() for cell in cells]
            known = len({column_key(name) for name in names} & set(expected))
            score = (min(known, 2) if known > 1 else 0, sum(map(bool, names)) > 1, -number)
            if any(names) and score > best[0]:
                best = (score, separator, number, names)
    return best[1:]


def _json_rows(content: str, file: str, field: str, expected: Collection[str]) -> Iterator[Row]:
    """Both extensions are in use for both layouts, so the content decides."""
    first, _, rest = content.lstrip().partition("\n")
    one_a_line = first.startswith("{") and first.rstrip() != "{" and rest.lstrip().startswith("{")
    if one_a_line or (file.lower().endswith(".jsonl") and not first.startswith("[") and first.rstrip() != "{"):
        return _json_lines(content)
    return _json_document(content, file, field)


def _json_lines(content: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(content, None), 1):
        if line.strip():
            try:
                yield _json_row(number, _JSON.decode(line))
            except json.JSONDecodeError as error:
                yield Row(number, {}, text("reasons.bad_json", reason=error.msg, column=error.pos + 1))
            except RecursionError:
                yield Row(number, {}, text("reasons.too_deep"))


def _json_document(content: str, file: str, field: str) -> Iterator[Row]:
    """A list of rows, an object around one such list, or rows one after another."""
    values: list[Any] = []
    end = 0
    try:
        while (start := _SPACE.match(content, end).end()) < len(content):  # type: ignore[union-attr]
            value, end = _JSON.raw_decode(content, start)
            values.append(value)
    except json.JSONDecodeError as error:
        raise UserError(Problem("json_syntax", field, file=file, line=error.lineno, reason=error.msg)) from None
    except RecursionError:
        raise UserError(Problem("json_syntax", field, file=file, line=1, reason=text("reasons.too_deep"))) from None
    if len(values) == 1 and isinstance(values[0], dict):
        wrapped = [values[0][key] for key in ("data", "rows", "examples", "train") if key in values[0]]
        values = wrapped if len(wrapped) == 1 else values
    rows = (row for value in values for row in (value if isinstance(value, list) else [value]))
    return (_json_row(number, row) for number, row in enumerate(rows, 1))


def _json_row(number: int, value: Any) -> Row:
    return Row(number, value) if isinstance(value, dict) else Row(number, {}, text("reasons.not_object"))


_READERS: dict[str, Callable[[str, str, str, Collection[str]], Iterator[Row]]] = {
    ".csv": _table_rows,
    ".tsv": _table_rows,
    ".json": _json_rows,
    ".jsonl": _json_rows,
}
SUFFIXES = tuple(_READERS)
