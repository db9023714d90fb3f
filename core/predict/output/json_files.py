"""Write JSON and JSONL. A JSONL file's lines, and what a JSON file has around its rows, stay as they are."""

import io
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

from core.data.cell_values import json_member, json_text
from core.data.formats.json_files import is_jsonl
from core.data.formats.json_object import outline_of, wrapped_list
from core.data.formats.json_stream import DECODER, JsonStream
from core.data.read import format_of, read_rows
from core.data.rows import BYTE_ORDER_MARK, DataFile, Row
from core.files import open_bytes
from core.predict.output.added import AddedColumns, Values
from core.predict.output.table import Table

_JSON_FORMATS = (".json", ".jsonl")


def write_jsonl(data_file: DataFile, table: Table, added: AddedColumns, target: Path) -> None:
    encoding = None
    if format_of(data_file.path) in _JSON_FORMATS:
        with data_file.open_text() as source:
            encoding = source.encoding if is_jsonl(source, data_file) else None
    with target.open("w", encoding="utf-8", newline="") as file:
        if encoding:
            file.writelines(_extended_lines(data_file, encoding, added))
        else:
            file.writelines(f"{row}\n" for row in _objects(table, added))


def write_json(data_file: DataFile, table: Table, added: AddedColumns, target: Path) -> None:
    """A list of objects. One that was a member of an object, as in `{"version": 1, "data": […]}`, is so again."""
    with target.open("w", encoding="utf-8", newline="") as file:
        if format_of(data_file.path) in _JSON_FORMATS:
            with data_file.open_text() as source:
                outline = None if is_jsonl(source, data_file) else outline_of(source, data_file)
                if name := outline and wrapped_list(outline, data_file):
                    return _write_wrapper(file, JsonStream(source, data_file), name, _objects(table, added))
        _write_entries(file, _objects(table, added), "[]")
        file.write("\n")
    return None


def _objects(table: Table, added: AddedColumns) -> Iterator[str]:
    values_of = added.lookup()
    return (_object(cells, added, values_of(number)) for number, cells in table.objects())


def _object(cells: dict[str, Any], added: AddedColumns, values: Values) -> str:
    return json_text(cells | dict(zip(added.names, values, strict=True)))


def _write_entries(file: TextIO, entries: Iterator[str], brackets: str) -> None:
    file.write(brackets[0])
    for index, entry in enumerate(entries):
        file.write(f"{',' if index else ''}\n  {entry}")
    file.write(f"\n{brackets[1]}")


def _write_wrapper(file: TextIO, stream: JsonStream, name: str, rows: Iterator[str]) -> None:
    """Copy an object member by member, since any of them may be too large for memory."""
    file.write("{")
    for index, key in enumerate(stream.keys()):
        file.write(f"{', ' if index else ''}{json_text(key)}: ")
        if key == name:
            stream.skip()
            _write_entries(file, rows, "[]")
        elif stream.peek() == "[":
            _write_entries(file, (json_text(value) for _, value in stream.entries()), "[]")
        elif stream.peek() == "{":
            _write_entries(file, (json_member(*member) for member in stream.entries()), "{}")
        else:
            file.write(json_text(stream.value()))
    file.write("}\n")


def _extended_lines(data_file: DataFile, encoding: str, added: AddedColumns) -> Iterator[str]:
    """Each line with the new members before its last brace. A blank or broken line stays as it is."""
    values_of = added.lookup()
    by_line = groupby(read_rows(data_file), key=lambda row: row.number)
    number, rows = next(by_line, (0, iter(())))
    with open_bytes(data_file.path) as source, io.TextIOWrapper(source, encoding, newline="") as text:
        for line_number, line in enumerate(text, 1):
            content = line.rstrip("\r\n")
            line_end = line[len(content) :] or "\n"
            content = content.lstrip(BYTE_ORDER_MARK)
            if line_number == number:
                extended = _extended(content, [(row, values_of(number)) for row in rows], added)
                content = line_end.join(extended)
                number, rows = next(by_line, (0, iter(())))
            yield content + line_end


def _extended(line: str, rows: list[tuple[Row, Values]], added: AddedColumns) -> list[str]:
    """A line's rows, each on a line. Only files that were joined have more than one."""
    if all(row.parse_error for row, _ in rows):
        return [line]
    (row, values), *others = rows
    if others or not line.lstrip().startswith("{"):
        return [_object(row.cells, added, values) for row, values in rows]
    brace = DECODER.raw_decode(line, line.index("{"))[1] - 1
    members = ", ".join(map(json_member, added.names, values))
    return [f"{line[:brace]}{', ' if row.cells else ''}{members}{line[brace:]}"]
