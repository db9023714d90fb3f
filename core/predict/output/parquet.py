"""Write Parquet: an Arrow table with its own schema and columns appended, or any table with types inferred."""

import decimal
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from core.data.cell_values import cell_text
from core.data.formats.columnar import arrow_batches
from core.data.rows import DataFile, Decimal
from core.predict.output.added import AddedColumns
from core.predict.output.table import Table

_BATCH_ROWS = 4096
_DOES_NOT_FIT = (pa.ArrowException, OverflowError, UnicodeError, RecursionError)


def append_to_arrow(data_file: DataFile, added: AddedColumns, target: Path) -> None:
    types = _added_types(added)
    values_of = added.lookup()
    numbers = count(1)
    with arrow_batches(data_file.path, _BATCH_ROWS) as (own, batches):
        schema = pa.schema([*own, *map(pa.field, added.names, types)], own.metadata)
        with parquet.ParquetWriter(target, schema) as writer:
            for batch in filter(len, batches):
                more = _arrays([values_of(number) for number in islice(numbers, len(batch))], types)
                writer.write_batch(pa.record_batch([*batch.columns, *more], schema=schema))


def write_parquet(table: Table, added: AddedColumns, target: Path) -> None:
    types = _types_of(lambda: (cells for _, cells in table.lists()), len(table.header)) + _added_types(added)
    schema = pa.schema(map(pa.field, [*table.unique_names, *added.names], types))
    values_of = added.lookup()
    with parquet.ParquetWriter(target, schema) as writer:
        for rows in _batches([*cells, *values_of(number)] for number, cells in table.lists()):
            writer.write_batch(pa.record_batch(_arrays(rows, types), schema=schema))


def _added_types(added: AddedColumns) -> list[Any]:
    fields = _types_of(lambda: (values[2:] for values in added.all_values()), len(added.fields))
    return [pa.string(), pa.float64(), *fields]


def _types_of(rows: Callable[[], Iterable[list[Any]]], width: int) -> list[Any]:
    """For each column, the type that holds all its values without loss. If there is none, it is text."""
    types: list[Any] = [pa.null()] * width
    for step in (_widened, _verified):
        for batch in _batches(rows()) if width else ():
            types = [step(kind, cells) for kind, cells in zip(types, zip(*batch, strict=True), strict=True)]
    return [pa.string() if kind in (None, pa.null()) or "struct<>" in str(kind) else kind for kind in types]


def _widened(kind: Any, cells: tuple[Any, ...]) -> Any:
    if kind is None:
        return None
    try:
        schemas = [pa.schema([("cell", one)]) for one in (kind, pa.array(_native(cells)).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _DOES_NOT_FIT:
        return None


def _verified(kind: Any, cells: tuple[Any, ...]) -> Any:
    """The type if it holds these cells, else None. Later rows may have widened it: a double holds no long id."""
    has_truth_values = any(isinstance(cell, bool) for cell in cells)
    if kind is None or (has_truth_values and kind != pa.bool_()):
        return None
    try:
        pa.array(_native(cells), kind)
    except _DOES_NOT_FIT:
        return None
    return kind


def _arrays(rows: list[list[Any]], types: list[Any]) -> list[Any]:
    arrays = []
    for kind, cells in zip(types, zip(*rows, strict=True), strict=True):
        is_text = kind == pa.string()
        texts = [None if cell is None else cell_text(cell) for cell in cells] if is_text else None
        arrays.append(pa.array(texts or _native(cells), kind))
    return arrays


def _native(value: Any) -> Any:
    """A value with its JSON fractions as floats. One that has more digits than a float stays text."""
    if isinstance(value, Decimal):
        return float(value) if decimal.Decimal(repr(float(value))) == decimal.Decimal(value) else str(value)
    if isinstance(value, dict):
        return {key: _native(entry) for key, entry in value.items()}
    return [*map(_native, value)] if isinstance(value, list | tuple) else value


def _batches(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    rows = iter(rows)
    return iter(lambda: list(islice(rows, _BATCH_ROWS)), [])
