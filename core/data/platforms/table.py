"""The table of platforms, and the conversion of a file's rows by it."""

from collections.abc import Collection, Iterator
from itertools import chain

from core.data.marks import MARK_COLUMNS
from core.data.platforms import anthropic, bedrock, chatgpt, gemini, label_studio, llamafactory, openai
from core.data.platforms.base import Cells, Converted, Platform
from core.data.platforms.padding import without_padding
from core.data.rows import Row, UnusableRow, column_key

# The first that recognises a row wins. OpenAI's is last, since most of the others extend it.
PLATFORMS = (
    chatgpt.PLATFORM,
    label_studio.PLATFORM,
    gemini.PLATFORM,
    llamafactory.PLATFORM,
    bedrock.PLATFORM,
    anthropic.PLATFORM,
    openai.PLATFORM,
)
_HEAD_ROWS = 200
_NESTED_TYPES = frozenset((dict, list))


class PlatformCells(Cells):
    """The cells of a row that was converted from a platform's form."""

    platform: str
    fault: tuple[Row, UnusableRow] | None


def converted_rows(rows: Iterator[Row], named_columns: Collection[str], is_arrow: bool) -> Iterator[Row]:
    """A file's rows in OpenAI's form, without Arrow's padding. The rows of no platform keep their columns.

    `named_columns` are the keys that the user's mapping may name. Such a column stays in the row, as do its marks.
    """
    rows = (_unpadded(row, is_arrow) for row in rows)
    platform, head = _detect(rows)
    if platform is None:
        yield from chain(head, rows)
        return
    kept = {*MARK_COLUMNS, *named_columns, *(name.partition(".")[0] for name in named_columns)}
    for converted in platform.convert(chain(head, rows)):
        yield converted.row if converted.row.parse_error else _row(converted, platform, kept)


def platform_of(head: Collection[Row]) -> str:
    """The name of the platform that these rows were converted from, or the empty string."""
    return next((row.cells.platform for row in head if isinstance(row.cells, PlatformCells)), "")


def fault_of(row: Row) -> tuple[Row, UnusableRow] | None:
    """If the conversion left a row without its conversation or its answer: the row as the file has it, and why."""
    return row.cells.fault if isinstance(row.cells, PlatformCells) else None


def _unpadded(row: Row, is_arrow: bool) -> Row:
    if _NESTED_TYPES.isdisjoint(map(type, row.cells.values())):  # Most rows are flat, and this is quick.
        return row
    return row._replace(cells=without_padding(row.cells, is_arrow))


def _detect(rows: Iterator[Row]) -> tuple[Platform | None, list[Row]]:
    """The platform of a file, and the rows that were read to tell it."""
    found = None
    head = []
    for row in rows:
        head.append(row)
        found = next((platform for platform in PLATFORMS if platform.recognises(row.cells)), found)
        if len(head) == _HEAD_ROWS or found not in (None, openai.PLATFORM):
            break
    return found, head


def _row(converted: Converted, platform: Platform, kept: set[str]) -> Row:
    named = {name: value for name, value in converted.row.cells.items() if column_key(name) in kept}
    cells = PlatformCells(named | converted.cells)
    cells.platform = platform.name
    cells.fault = (converted.row, converted.fault) if converted.fault else None
    return converted.row._replace(cells=cells)
