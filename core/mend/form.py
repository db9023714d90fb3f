"""A row as the fields of a form, and what was typed there as cells. What the user did not touch stays as it is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import xxhash

from core.data.cell_values import cell_text, json_text
from core.data.cells import parse_if_json
from core.data.columns.paths import MISSING, cell_at
from core.data.conversation import MessageReader
from core.data.formats.json_stream import DECODER, error_message
from core.data.labels import LabelSet
from core.data.marks import MARK_COLUMNS
from core.data.rows import Row, column_key
from core.data.version_file import decode_cells, encode_cells
from core.mend.cell_forms import are_flags, labels_like, typed_like
from core.mend.cells import cells_with
from core.problems import Problem, UserError

_MAX_EDITED_CHARACTERS = 200_000
_ROLE_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "parts")
_SPEAKERS: dict[str, tuple[str, ...]] = {
    "role": ("system", "user", "assistant", "tool"),
    "from": ("system", "human", "gpt", "observation"),
}


@dataclass(frozen=True)
class Turn:
    role: str
    text: str | None  # None if its content is more than one text, and so is among `more`
    more: str  # its other keys, such as `tool_calls`, as JSON


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["text", "json", "label", "labels", "turns", "fixed"]
    seen: str  # a hash of its value, by which another's edit since is noticed
    text: str = ""
    labels: list[str] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)  # that a turn can have


@dataclass(frozen=True)
class RowForm:
    cells: Mapping[str, Any]  # empty for a new row
    columns: Iterable[str]
    samples: Mapping[str, Any]  # for each column, a value that another row has. It gives a blank cell its type.
    tags: Mapping[str, str]
    label_key: str | None = None
    labels: LabelSet | None = None

    def fields(self) -> list[Field]:
        names = {column_key(name): name for name in (*self.columns, *self.cells)}
        if self.label_key:
            names.setdefault(self.label_key, self.label_key)  # a path
        return [self.field(name) for key, name in names.items() if key not in MARK_COLUMNS]

    def changed_cells(self, typed: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """The cells that change. `typed` has, for each field that was touched, its `seen` and its new `value`."""
        fields = {one.name: one for one in self.fields()}
        changed: dict[str, Any] = {}
        for name, given in typed.items():
            if name not in fields or given["seen"] != fields[name].seen:
                raise UserError(Problem("mend_edited_meanwhile", column=name, value=self._shown(name)))
        for name in filter(typed.__contains__, fields):  # A path comes after its column, and so wins over it.
            changed |= cells_with({**self.cells, **changed}, name, self._value(fields[name], typed[name]["value"]))
        return {name: value for name, value in changed.items() if _hash(value) != _hash(self._cell(name))}

    def _cell(self, name: str, cells: Mapping[str, Any] | None = None) -> Any:
        value = cell_at(Row(0, dict(self.cells if cells is None else cells)), column_key(name))
        return None if value is MISSING else value

    def _shown(self, name: str) -> str:
        return cell_text(self._cell(name))[:200]

    def _sample(self, name: str) -> Any:
        """The cell, or for a blank one a cell of its kind."""
        value = self._cell(name)
        return self._cell(name, self.samples) if value is None or value == "" else value

    def field(self, name: str) -> Field:
        value = self._cell(name)
        sample = self._sample(name)
        text = "" if value is None else _as_json(value) if isinstance(value, dict | list) else cell_text(value)
        plain = Field(name, "text", _hash(value), text)
        if isinstance(value, bytes) or len(text) > _MAX_EDITED_CHARACTERS:
            return replace(plain, kind="fixed", text="")
        if self.labels and column_key(name) == self.label_key and not are_flags(sample):  # Flags are edited as text.
            labels = self.labels.read(cell_text(value)) if cell_text(value).strip() else []
            return replace(plain, kind="labels" if self.labels.is_multi else "label", labels=labels)
        if self._is_conversation(parse_if_json(sample)) and (sample is value or not text):
            messages = parse_if_json(sample)
            role_key = self._key(messages[0], "role_tag", _ROLE_KEYS)
            usual = [role for tag, role in self.tags.items() if tag not in ("role_tag", "content_tag")]
            turns = [*map(self._turn, messages)]
            roles = [*dict.fromkeys([*(usual or _SPEAKERS.get(role_key, ())), *(turn.role for turn in turns)])]
            blank = [Turn(turn.role, "", "") for turn in turns[:3]]
            return replace(plain, kind="turns", turns=turns if sample is value else blank, roles=roles)
        return replace(plain, kind="json") if isinstance(sample, dict | list) and not isinstance(value, str) else plain

    def _value(self, one: Field, typed: Any) -> Any:
        sample = self._sample(one.name)
        match one.kind:
            case "fixed":
                return self._cell(one.name)
            case "turns":
                messages = self._messages(one.name, parse_if_json(sample), typed, is_new=not one.text)
                return json_text(messages) if isinstance(sample, str) else messages
            case "json":
                return _from_json(one.name, typed) if typed.strip() else None
            case "label" | "labels" if self.labels:
                labels = [*filter(None, (" ".join(label.split()) for label in typed))]
                return labels_like(labels, sample, self.labels.write(labels))
        return typed_like(typed, sample)

    def _is_conversation(self, value: Any) -> bool:
        is_objects = isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
        return is_objects and MessageReader(self.tags).is_messages(value)

    def _key(self, message: Mapping[str, Any], tag: str, usual: tuple[str, ...]) -> str:
        keys = (self.tags[tag], *usual) if tag in self.tags else usual
        return next((key for key in keys if key in message), keys[0])

    def _turn(self, message: Mapping[str, Any]) -> Turn:
        role_key = self._key(message, "role_tag", _ROLE_KEYS)
        content_key = self._key(message, "content_tag", _CONTENT_KEYS)
        text = _text_of(message.get(content_key))
        more = {
            key: value for key, value in message.items() if key != role_key and (text is None or key != content_key)
        }
        return Turn(cell_text(message.get(role_key)), text, encode_cells(more) if more else "")

    def _messages(self, name: str, old: list[dict[str, Any]], typed: list[dict[str, Any]], is_new: bool) -> list[Any]:
        """The messages that the typed turns make.

        Each turn has its `role`, and the `index` that it had; and its `text` and `more` if those changed.
        """
        messages = []
        for turn in typed:
            has_index = turn.get("index") is not None and not is_new
            sample = old[turn["index"] if has_index else 0]
            role_key = self._key(sample, "role_tag", _ROLE_KEYS)
            content_key = self._key(sample, "content_tag", _CONTENT_KEYS)
            message = dict(sample) if has_index else {role_key: "", content_key: ""}
            if "more" in turn:
                more = _from_json(name, turn["more"].strip() or "{}")
                if not isinstance(more, dict):
                    raise UserError(Problem("mend_bad_json", column=name, reason="Expecting '{'"))
                has_text = _text_of(message.get(content_key)) is not None and content_key in message
                message = {role_key: "", **({content_key: message[content_key]} if has_text else {}), **more}
            message[role_key] = turn["role"]
            if "text" in turn:
                message[content_key] = _with_text(message.get(content_key), turn["text"])
            messages.append(message)
        return messages


def mendable_cells(cells: Mapping[str, Any], columns: list[str], samples: Mapping[str, Any]) -> dict[str, Any]:
    """The cells to begin with, for a row that could not be parsed. Surplus cells go to the column of long texts."""
    values = cells.get("cells")
    if not isinstance(values, list) or not 0 < len(columns) <= len(values):
        return {}
    surplus = len(values) - len(columns)
    at = max(range(len(columns)), key=lambda start: len(cell_text(samples.get(columns[start]))))
    joined = [*values[:at], ",".join(values[at : at + surplus + 1]), *values[at + surplus + 1 :]]
    return dict(zip(columns, joined, strict=True))


def cells_from_line(line: str) -> dict[str, Any]:
    """The cells of a line of JSONL that the user has mended."""
    value = _from_json("JSON", line)
    if not isinstance(value, dict) or not value:
        raise UserError(Problem("mend_bad_json", column="JSON", reason="Expecting '{'"))
    return value


def _text_of(content: Any) -> str | None:
    """A message's content, if that is text, or parts of which just one is text."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = _text_parts(content)
    return content[parts[0]]["text"] if len(parts) == 1 else None


def _with_text(content: Any, text: str) -> Any:
    parts = _text_parts(content)
    return [part | {"text": text} if at in parts else part for at, part in enumerate(content)] if parts else text


def _text_parts(content: Any) -> list[int]:
    parts = content if isinstance(content, list) else []
    return [at for at, part in enumerate(parts) if isinstance(part, dict) and isinstance(part.get("text"), str)]


def _as_json(value: Any) -> str:
    return encode_cells({"": value})[len('{"": ') : -1]


def _from_json(name: str, text: str) -> Any:
    try:
        DECODER.decode(text)
        return decode_cells(f'{{"": {text}}}')[""]
    except (ValueError, ArithmeticError, RecursionError) as error:
        reason = error_message(error) if isinstance(error, ValueError) else type(error).__name__
        raise UserError(Problem("mend_bad_json", column=name, reason=reason)) from None


def _hash(value: Any) -> str:
    return xxhash.xxh3_64_hexdigest(encode_cells({"": "" if value is None else value}).encode())
