"""Read JSON and JSONL. People use both extensions for both layouts, so the content decides."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from core.data.formats.json_object import ShortenedRow, lists_of_rows, named_cells, object_rows, outline_of
from core.data.formats.json_stream import DECODER, JsonStream, error_message, skip_space
from core.data.rows import DataFile, Row, column_key
from core.locale import phrase
from core.problems import UserError

# The start of an object that has its rows under one key, such as {"version": 1, "data": [
_WRAPPER = re.compile(
    r'\s*\{(?:\s*"[^"]*"\s*:\s*(?:"[^"]*"|[\w.-]+)\s*,)*\s*"(?:data|rows|examples|train|columns)"\s*:\s*\['
)


def json_rows(data_file: DataFile) -> Iterator[Row]:
    with data_file.open_text() as file:
        if is_jsonl(file, data_file):
            yield from _jsonl_rows(file, data_file)
            return
        outline = outline_of(file, data_file)
        values = object_rows(file, data_file, outline) if outline else _list_rows(file, data_file)
        yield from (_row(number, value) for number, value in enumerate(values, 1))


def list_names(path: Path) -> list[str]:
    """The names of a file's lists of rows, such as `train` and `test`, if it has several.

    A file that cannot be read has none here. Its reader says what is wrong with it.
    """
    data_file = DataFile(path, "dataset")
    try:
        with data_file.open_text() as file:
            outline = None if is_jsonl(file, data_file) else outline_of(file, data_file)
    except (UserError, OSError, EOFError, ValueError):
        return []
    names = lists_of_rows(outline or {})
    return names if len(names) > 1 else []


def is_jsonl(file: TextIO, data_file: DataFile) -> bool:
    """Whether each line is a row: the first two each start one, or the name says so and nothing shows otherwise."""
    start = file.read(2**20)
    file.seek(0)
    start = start[skip_space(start) :]
    first_line, _, rest = start.partition("\n")
    first_line = first_line.rstrip()
    second_start = rest[skip_space(rest) :][:1]
    if first_line.startswith("["):  # A conversation on each line, or lists that were joined
        return second_start == "[" and first_line.endswith("]") and _is_messages(_first_value(first_line))
    if first_line == "{" or first_line.endswith("[") or _opens_list(first_line):
        return False
    is_named_jsonl = ".jsonl" in data_file.path.name.lower()
    return second_start == "{" or (is_named_jsonl and not _WRAPPER.match(start))


def _opens_list(line: str) -> bool:
    """Whether a line is like `{"data": [{"a": 1},`, whose next line is an entry of that list."""
    return line.endswith("},") and isinstance(_first_value(line[:-1] + "]}"), dict) and _first_value(line) is None


def _first_value(line: str) -> Any:
    try:
        return DECODER.raw_decode(line)[0]
    except (ValueError, RecursionError):
        return None


def _list_rows(file: TextIO, data_file: DataFile) -> Iterator[Any]:
    """The entries of a list, or values one after another. Rows that are lists of cells get column names."""
    values = JsonStream(file, data_file).rows()
    head = list(islice(values, 1))
    if not head or not isinstance(head[0], list) or _is_messages(head[0]):
        return chain(head, values)
    names = [*map(str, head[0])]
    if len({*names}) == len(names) and any(column_key(name) in data_file.expected_columns for name in names):
        return (named_cells(names, row) for row in values)
    names = [*map(str, range(len(names)))]  # pandas' orient="values", and its names for such columns
    return (named_cells(names, row) for row in chain(head, values))


def _jsonl_rows(file: TextIO, data_file: DataFile) -> Iterator[Row]:
    for number, line in enumerate(data_file.lines(file), 1):
        try:
            values = _line_values(line.strip())
        except ValueError as error:
            yield Row(number, {"line": line.rstrip()}, phrase("reasons.bad_json", reason=error_message(error)))
        except RecursionError:
            yield Row(number, {}, phrase("reasons.too_deep"))
        else:
            yield from (_row(number, value) for value in values)


def _line_values(line: str) -> list[Any]:
    """A line's values. It has two where files were joined and the first did not end in a line break."""
    values = []
    position = skip_space(line)
    while position < len(line):
        value, end = DECODER.raw_decode(line, position)
        values.append(value)
        position = skip_space(line, end)
        if line.startswith(",", position):
            position = skip_space(line, position + 1)
    return values


def _is_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and ({"role", "content"} <= first.keys() or {"from", "value"} <= first.keys())


def _row(number: int, value: Any) -> Row:
    if isinstance(value, ShortenedRow):
        return Row(number, value, phrase("reasons.shortened"))
    if isinstance(value, dict):
        return Row(number, value)
    if _is_messages(value):
        return Row(number, {"messages": value})
    return Row(number, {"value": value}, phrase("reasons.not_object"))
