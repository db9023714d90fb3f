"""The dropped rows as a CSV file that the user can mend and load again: their own columns, and then why and where."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from core.data.audit.findings import Dropped
from core.data.images import png_data_url
from core.data.rows import Decimal, Row
from core.files import write_sheet

ADDED_COLUMNS = ("dropped_reason", "dropped_file", "dropped_row")  # The same in every language, to be known again.
# `write_sheet` puts an apostrophe before what a spreadsheet would take for a formula. Text that already looks so
# gets one more, so that taking one away always gives the text back.
_ESCAPED = re.compile(r"'+\s*[=+\-@]")


def cells_as_json(row: Row, columns: Sequence[str]) -> str:
    """A row's cells for the cache, each as the text that a table would hold. `columns` are its file's."""
    cells = row.cells
    if row.parse_error and isinstance(cells.get("cells"), list):  # It has more cells than the header.
        extra = [f"extra_{number}" for number in range(1, len(cells["cells"]) - len(columns) + 1)]
        cells = dict(zip([*columns, *extra], cells["cells"], strict=False))
    try:
        return json.dumps({name: _cell_text(value) for name, value in cells.items()})
    except RecursionError:
        return "{}"


def write_dropped_rows(path: Path, columns: Iterable[str], rows: Sequence[tuple[Dropped, str]]) -> None:
    """Write the rows, whose cells are as `cells_as_json` gave them, beneath `columns` and any others that they have."""
    header = dict.fromkeys(columns)
    for _, stored in rows:
        header |= dict.fromkeys(_stored_cells(stored))

    def lines() -> Iterator[list[object]]:
        yield [*map(_protected, header), *ADDED_COLUMNS]
        for dropped, stored in rows:
            cells = _stored_cells(stored)
            own = [_protected(_cell_text(cells.get(name))) for name in header]
            yield [*own, dropped.reason.english, dropped.file, dropped.row]

    write_sheet(path, lines())


def as_before_download(row: Row) -> Row:
    """A row of such a file without the added columns and apostrophes. Any other row as it is."""
    if ADDED_COLUMNS[0] not in row.cells:
        return row
    cells = {_restored(name): _restored(value) for name, value in row.cells.items() if name not in ADDED_COLUMNS}
    return row._replace(cells=cells)


def _stored_cells(stored: str) -> Mapping[str, Any]:
    try:
        return json.loads(stored)
    except ValueError:  # The cache of the first release cut long rows short.
        return {"content": stored}


def _cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, dict) and isinstance(value.get("bytes"), bytes):  # an image, as Parquet holds it
        value = value["bytes"]
    if isinstance(value, bytes):
        return png_data_url(value)
    return _json_text(value) if isinstance(value, dict | list | bool) else str(value)


def _json_text(value: Any) -> str:
    """JSON in which a fraction keeps its digits and an image is a data URL."""
    if isinstance(value, list):
        return "[" + ", ".join(map(_json_text, value)) + "]"
    if isinstance(value, dict) and not isinstance(value.get("bytes"), bytes):
        return "{" + ", ".join(f"{_json_text(str(key))}: {_json_text(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(
        value if value is None or isinstance(value, int | float) else _cell_text(value), ensure_ascii=False
    )


def _protected(text: str) -> str:
    return f"'{text}" if _ESCAPED.match(text) else text


def _restored(value: Any) -> Any:
    return value[1:] if isinstance(value, str) and _ESCAPED.match(value) else value
