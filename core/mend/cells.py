"""Set a value in a row's cells, by the name that `columns` would give it: a column, or a path such as `a.b.0`."""

from collections.abc import Mapping
from typing import Any

from core.data.cell_values import json_text
from core.data.cells import parse_if_json
from core.data.columns.paths import top_column
from core.data.rows import column_key


def cells_with(cells: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """The one cell that changes, for `Correct`. JSON that a cell holds as text stays text."""
    key = column_key(name)
    spelling = {column_key(column): column for column in cells}
    top = top_column(key, [*spelling])
    if top == key:
        return {spelling.get(key, name): value}
    return {spelling[top]: _with(cells[spelling[top]], key[len(top) :].lstrip(" ").removeprefix("."), value)}


def _with(holder: Any, path: str, value: Any) -> Any:
    parsed = parse_if_json(holder)
    index, _, rest = path.partition(".")
    changed: Any
    if isinstance(parsed, list) and index.removeprefix("-").isdecimal() and -len(parsed) <= int(index) < len(parsed):
        changed = [*parsed]
        changed[int(index)] = _with(parsed[int(index)], rest, value) if rest else value
    else:
        members = parsed if isinstance(parsed, dict) else {}
        changed = members | cells_with(members, path, value)
    return changed if parsed is holder else json_text(changed)
