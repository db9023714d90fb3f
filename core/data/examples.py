"""Normalise the rows of a file, whatever their shape, to conversations."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from core.data.read import Row, column_key, open_source
from core.data.shapes import assign_roles, expected_columns
from core.locale import text
from core.problems import Problem, UserError

Message = dict[str, str]
HEAD_ROWS = 200

_SPEAKERS = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "bot", "model", "ai"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
# Training a message without these would teach something else than the row says.
_UNSUPPORTED = ("tools", "tool_calls", "function_call", "reasoning_content", "images")


@dataclass(frozen=True)
class Example:
    file: str
    row: int
    messages: list[Message]


@dataclass(frozen=True)
class Dropped:
    file: str
    row: int
    reason: str


class Unusable(Exception):
    """A row cannot be trained on; the message is the reason."""

    def __init__(self, reason: str, /, **values: object) -> None:
        super().__init__(text(f"reasons.{reason}", **values))


class ExampleFile:
    """A data file, opened: its columns, and its rows as examples."""

    def __init__(self, path: Path, field: str, mapping: Mapping[str, str], encoding: str | None = None) -> None:
        source = open_source(path, field, expected_columns(mapping), encoding)
        self.name = path.name
        self.warnings = source.warnings
        head = list(islice(source.rows, HEAD_ROWS))
        self.rows: Iterator[Row] = chain(head, source.rows)
        self.columns = list({column_key(name): name for row in head for name in row.cells}.values())
        if not self.columns:
            faults = [Problem("data_unreadable", field, file=self.name, row=r.number, reason=r.fault) for r in head]
            raise UserError(faults[0] if head and head[0].fault else Problem("data_empty", field, file=self.name))
        self._mapping = mapping

    def roles(self) -> dict[str, str]:
        return assign_roles(self.columns, self._mapping, self.name)

    def example(self, row: Row, roles: Mapping[str, str], default_system: str | None) -> Example | Dropped:
        if row.fault:
            return Dropped(self.name, row.number, row.fault)
        cells = {column_key(name): value for name, value in row.cells.items()}
        try:
            _refuse_unsupported(cells)
            messages = _conversation({role: cells.get(key) for role, key in roles.items()}, default_system)
        except Unusable as reason:
            return Dropped(self.name, row.number, str(reason))
        return Example(self.name, row.number, messages)


def _conversation(cells: Mapping[str, Any], default_system: str | None) -> list[Message]:
    if "messages" in cells:
        turns = _turns(cells["messages"])
    else:
        prompt, response = cells["prompt"], cells["response"]
        query = _text(cells.get("query"))
        turns = _history(cells.get("history"))
        turns += _turns(prompt) if _is_turns(prompt) else [("user", _text(prompt))]
        if query.strip():
            turns[-1] = (turns[-1][0], "\n".join(filter(None, [turns[-1][1], query])))
        turns += _turns(response) if _is_turns(response) else [("assistant", _text(response))]
    if not turns or turns[0][0] != "system":
        turns.insert(0, ("system", _text(cells.get("system"))))
    if not turns[0][1].strip():
        turns[0] = ("system", default_system or "")
    return _alternate(turns if turns[0][1] else turns[1:])


def _alternate(turns: list[tuple[str, str]]) -> list[Message]:
    """Join a speaker's consecutive turns, and end on the last answer."""
    messages: list[Message] = []
    for role, content in turns:
        if not content.strip():
            raise Unusable("no_answer" if role == "assistant" else "no_prompt")
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += "\n\n" + content
        elif role == "system" and messages:
            raise Unusable("late_system")
        elif role == "assistant" and not any(message["role"] == "user" for message in messages):
            raise Unusable("no_prompt")
        else:
            messages.append({"role": role, "content": content})
    while messages and messages[-1]["role"] != "assistant":
        messages.pop()
    if not messages:
        raise Unusable("no_answer")
    return messages


def _is_turns(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict) and "role" in value[0]


def _turns(value: Any) -> list[tuple[str, str]]:
    turns = []
    for message in _list(value):
        if not isinstance(message, dict):
            raise Unusable("not_messages")
        _refuse_unsupported(message)
        speaker = str(message.get("role", message.get("from")))
        if column_key(speaker) not in _SPEAKERS:
            raise Unusable("unknown_speaker", speaker=speaker[:40])
        if message.get("weight", "1") not in ("1", "1.0", None):
            raise Unusable("unsupported", key="weight")
        turns.append((_SPEAKERS[column_key(speaker)], _content(message.get("content", message.get("value")))))
    return turns


def _history(value: Any) -> list[tuple[str, str]]:
    pairs = _list(value)
    if _is_turns(pairs):
        return _turns(pairs)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise Unusable("bad_history")
    return [(role, _text(said)) for pair in pairs for role, said in zip(("user", "assistant"), pair, strict=True)]


def _list(value: Any) -> list[Any]:
    """A table's cell holds a list as JSON text."""
    if isinstance(value, str) and value.strip():
        with suppress(json.JSONDecodeError, RecursionError):
            value = json.loads(value, parse_int=str, parse_float=str)
    if isinstance(value, list):
        return value
    if _text(value).strip():
        raise Unusable("not_messages")
    return []


def _content(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(part, dict) and part.get("type") == "text" for part in value):
        return "".join(_text(part.get("text")) for part in value)
    return _text(value)


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        raise Unusable("not_text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Unusable("half_character") from None
    return value


def _refuse_unsupported(entry: Mapping[str, Any]) -> None:
    for key in _UNSUPPORTED:
        if entry.get(key) not in (None, "", "[]", []):
            raise Unusable("unsupported", key=key)
