"""Parquet and Arrow files, and the rows of any Arrow table."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from core.data.formats.json_stream import DECODER
from core.data.rows import DataFile, Row
from core.files import open_bytes

_BATCH_ROWS = 512


def columnar_rows(data_file: DataFile) -> Iterator[Row]:
    with arrow_batches(data_file.path) as (schema, batches):
        yield from table_rows(batches, _class_names(schema))


@contextmanager
def arrow_batches(path: Path, batch_rows: int = _BATCH_ROWS) -> Iterator[tuple[Any, Iterable[Any]]]:
    """The schema and batches of Parquet, of Arrow's file format, or of its stream format, which `datasets` saves."""
    from pyarrow import ipc, parquet

    with open_bytes(path) as file:
        is_file_form = file.read(6) == b"ARROW1"
        file.seek(0)
        if path.name.lower().removesuffix(".gz").endswith(".parquet"):
            table = parquet.ParquetFile(file)
            yield table.schema_arrow, table.iter_batches(batch_rows)
        elif is_file_form:
            reader = ipc.open_file(file)
            yield reader.schema, map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = ipc.open_stream(file)
            yield reader.schema, reader


def table_rows(batches: Iterable[Any], class_names: dict[str, list[str]]) -> Iterator[Row]:
    """The rows of Arrow batches. A column in `class_names` stores class ids or lists of them, which become names."""
    numbers = count(1)
    for batch in batches:
        types = {field.name: field.type for field in batch.schema if _needs_cleaning(field.type)}
        for start in range(0, len(batch), _BATCH_ROWS):
            for cells in batch.slice(start, _BATCH_ROWS).to_pylist():
                for column, names in class_names.items():
                    cells[column] = _class_name(cells[column], names)
                yield Row(next(numbers), cells | {name: _cleaned(cells[name], kind) for name, kind in types.items()})


def _class_name(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_class_name(entry, names) for entry in value]
    return names[value] if value in range(len(names)) else None


def _class_names(schema: Any) -> dict[str, list[str]]:
    """The names of each `ClassLabel` column's classes, from the metadata that `datasets` writes."""
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = metadata.get("info", {}).get("features") or {}
    columns = {name: kind for name, kind in features.items() if isinstance(kind, dict) and name in schema.names}
    kinds = {name: kind.get("feature", kind) for name, kind in columns.items()}  # A list has its entries' kind there.
    return {
        name: kind["names"]
        for name, kind in kinds.items()
        if isinstance(kind, dict) and kind.get("_type") == "ClassLabel"
    }


def _needs_cleaning(kind: Any) -> bool:
    """Whether `_cleaned` can change a value of this Arrow type."""
    return any(word in str(kind) for word in ("float", "double", "arrow.json", "map<", "default"))


def _cleaned(value: Any, kind: Any) -> Any:
    """A value of the Arrow type `kind`, as JSON would hold it.

    The nulls that Arrow pads objects with stay, for `platforms.padding`. But only the type tells of `default: null`:
    the user wrote it if no row has another default there.
    """
    from pyarrow import types

    if isinstance(value, str) and getattr(kind, "extension_name", "") == "arrow.json":
        with suppress(ValueError, RecursionError):
            return DECODER.decode(value)
    if isinstance(value, dict) and types.is_struct(kind):
        fields = {field.name: field.type for field in kind}
        if "type" in value and value.get("default", "") is None and not types.is_null(fields["default"]):
            del fields["default"]
        return {name: _cleaned(value[name], field) for name, field in fields.items()}
    if isinstance(value, list) and types.is_map(kind):
        return {str(key): _cleaned(entry, kind.item_type) for key, entry in value}
    if isinstance(value, list) and hasattr(kind, "value_type"):
        return [_cleaned(entry, kind.value_type) for entry in value]
    return None if value != value else value  # pandas writes a blank as NaN
