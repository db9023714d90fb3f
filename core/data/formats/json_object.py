"""The rows of a JSON file that is one object: a table as pandas saves it, a wrapper around lists, or a single row."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TextIO

from core.data.formats.json_stream import JsonStream
from core.data.rows import DataFile, column_key
from core.locale import Phrase
from core.problems import Choice

MAX_COLUMNS_CHARACTERS = 100_000_000  # A table by columns gives no row until all of it is in memory.
_MAX_MEMBERS = 1000  # An object with more has a member for each row.
_MAX_CHOICES = 12
_WRAPPER_NAMES = ("data", "rows", "examples")


class Member(NamedTuple):
    """What is kept of a member's value, whatever its size."""

    opening: str  # "[" or "{"; empty for a scalar
    size: int = 0
    first_key: Any = None
    first: Any = None

    @property
    def is_objects(self) -> bool:
        return self.opening == "[" and isinstance(self.first, dict)


Outline = dict[str, Member]
_outlines: dict[tuple[object, ...], Outline | None] = {}  # of the last few files, since one takes a whole pass


def outline_of(file: TextIO, data_file: DataFile) -> Outline | None:
    """The members of the object that the file is. None if it is anything else, such as several objects."""
    stat = data_file.path.stat()
    key = (data_file.path, stat.st_ino, stat.st_ctime_ns, stat.st_size, file.encoding)
    with suppress(KeyError):
        return _outlines[key]
    if len(_outlines) > 16:
        _outlines.clear()
    outline = _outlines[key] = _read_outline(JsonStream(file, data_file))
    return outline


def _read_outline(stream: JsonStream) -> Outline | None:
    if stream.peek() != "{":
        return None
    outline = {}
    for name in stream.keys():  # noqa: SIM118 - It is no dict.
        if (opening := stream.peek()) in ("[", "{"):
            entries = stream.entries()
            first = next(entries, None)
            outline[name] = Member(opening, 1 + sum(1 for _ in entries), *first) if first else Member(opening)
        else:
            stream.value()
            outline[name] = Member("")
        if len(outline) > _MAX_MEMBERS:
            return outline
    return None if stream.peek() else outline


def lists_of_rows(outline: Outline, expected_columns: Collection[str] = ()) -> list[str]:
    """The names of the lists of rows. A single row has none, though it may have lists, such as its messages."""
    lists = [name for name, member in outline.items() if member.is_objects]
    has_messages = any(_is_message(outline[name].first) for name in lists)
    is_task = {"annotations", "data"} <= outline.keys() and outline["data"].opening == "{"  # Label Studio's
    has_columns = sum(column_key(name) in expected_columns for name in outline) > 1
    if has_messages or is_task or "current_node" in outline or (has_columns and not outline.keys() & _WRAPPER_NAMES):
        return []
    return ["rows"] if _is_hub_page(outline) else lists


def _is_message(entry: dict[str, Any]) -> bool:
    return bool(entry.keys() & {"role", "from"} and entry.keys() & {"content", "value", "parts"})


def _is_hub_page(outline: Outline) -> bool:
    """Whether it is an answer of the Hub's dataset viewer."""
    return "rows" in outline and outline["rows"].is_objects and {"row_idx", "row"} <= outline["rows"].first.keys()


def object_rows(file: TextIO, data_file: DataFile, outline: Outline) -> Iterator[Any]:
    """The rows, as JSON values. Of several lists, the file's `sheet` setting names the one to read."""

    def values(name: str) -> Iterator[Any]:
        return _member_values(JsonStream(file, data_file), name)

    lists = lists_of_rows(outline, data_file.expected_columns)
    if _is_split_table(outline):
        names = [*map(str, values("columns"))]
        return (named_cells(names, row) for row in values("data"))
    if _is_by_index(outline, data_file.expected_columns):
        return (row for _, row in JsonStream(file, data_file).entries())
    if _is_by_columns(outline, data_file.expected_columns):
        return _rows_of_columns(JsonStream(file, data_file), data_file)
    if _is_hub_page(outline):
        features = [*values("features")] if "features" in outline else []
        return (_hub_row(entry, features) for entry in values("rows"))
    if lists:
        return values(_chosen_list(lists, data_file))
    is_empty_wrapper = any(name in outline and outline[name] == Member("[") for name in _WRAPPER_NAMES)
    return iter(()) if is_empty_wrapper else JsonStream(file, data_file).rows()


def wrapped_list(outline: Outline, data_file: DataFile) -> str | None:
    """The member whose entries are the rows just as they stand; None if the object has its rows in another form."""
    expected = data_file.expected_columns
    lists = lists_of_rows(outline, expected)
    is_table = _is_split_table(outline) or _is_by_index(outline, expected) or _is_by_columns(outline, expected)
    return _chosen_list(lists, data_file) if lists and not (is_table or _is_hub_page(outline)) else None


def _chosen_list(lists: list[str], data_file: DataFile) -> str:
    settings = data_file.settings
    if settings.sheet and settings.sheet in lists:
        return settings.sheet
    if len(lists) == 1:
        return lists[0]
    choices = [Choice(Phrase(name), settings.overrides("sheet", name)) for name in lists[:_MAX_CHOICES]]
    raise data_file.question("json_several_lists", choices)


def named_cells(names: list[str], row: Any) -> Any:
    """A row that is a list, as an object. One of another length is returned as it is."""
    return dict(zip(names, row, strict=True)) if isinstance(row, list) and len(row) == len(names) else row


def _member_values(stream: JsonStream, name: str) -> Iterator[Any]:
    for key in stream.keys():  # noqa: SIM118
        if key == name and stream.peek() == "[":
            yield from (value for _, value in stream.entries())
        else:
            stream.skip()


def _is_split_table(outline: Outline) -> bool:
    """Whether it is pandas' `orient="split"`: the members `columns` and `data`."""
    has_parts = {"columns", "data"} <= outline.keys() and outline["columns"].opening == outline["data"].opening == "["
    return has_parts and not outline["data"].is_objects


def _is_by_index(outline: Outline, expected_columns: Collection[str]) -> bool:
    """Whether it is pandas' `orient="index"`: a member for each row."""
    if not outline or any(member.opening != "{" for member in outline.values()):
        return False
    names_a_column = any(column_key(name) in expected_columns for name in outline)
    first_keys = {str(member.first_key) for member in outline.values()}
    rows_are_alike = len(outline) > 1 and len(first_keys) == 1 and not min(first_keys).isdecimal()
    is_numbered = all(name.isdecimal() for name in outline)
    return is_numbered or len(outline) > _MAX_MEMBERS or (rows_are_alike and not names_a_column)


def _is_by_columns(outline: Outline, expected_columns: Collection[str]) -> bool:
    """Whether it is pandas' `orient="columns"`, or `to_dict("list")`: a member for each column."""
    if len({(member.opening, member.size, member.first_key) for member in outline.values()}) != 1:
        return False
    member = next(iter(outline.values()))
    if member.opening == "{":
        names_columns = sum(column_key(name) in expected_columns for name in outline) > 1
        return str(member.first_key).isdecimal() or names_columns
    return any(isinstance(column.first, str | list) for column in outline.values()) and not any(
        column.is_objects and column_key(name) not in expected_columns for name, column in outline.items()
    )


def _rows_of_columns(stream: JsonStream, data_file: DataFile) -> Iterator[Any]:
    rows: dict[Any, dict[str, Any]] = {}
    for column in stream.keys():  # noqa: SIM118
        for index, cell in stream.entries():
            rows.setdefault(index, {})[column] = cell
            if stream.characters_read > MAX_COLUMNS_CHARACTERS:
                raise data_file.error("json_columns_too_large", limit=f"{MAX_COLUMNS_CHARACTERS:,}")
    return iter(rows.values())


class ShortenedRow(dict[str, Any]):
    """A row of which the Hub's viewer has cut a cell short."""


def _hub_row(entry: Any, features: list[Any]) -> Any:
    """The row in an entry of the viewer's `rows`, with its class ids as names."""
    if not isinstance(entry, dict) or not isinstance(row := entry.get("row"), dict):
        return entry
    for feature in features:
        with suppress(KeyError, IndexError, TypeError):
            name = feature["name"]
            names = feature["type"]["names"]
            row[name] = names[row[name]] if row[name] >= 0 else None
    return ShortenedRow(row) if entry.get("truncated_cells") else row
