"""Write rows in the data's own columns; or as `messages`, where its files differ or its values are nested."""

import json
from contextlib import suppress
from typing import Any

from core.data.cells import as_text_or_json, parse_if_json
from core.data.columns.paths import MISSING, Columns, as_names, cell_at
from core.data.columns.shapes import Shape, detect_shape, expected_columns
from core.data.conversation import Message, MessageReader
from core.data.examples import Conversation, RowConverter, answer_text, joined_names
from core.data.formats.json_stream import DECODER
from core.data.held_out.trainable import TrainableRow
from core.data.marks import COLUMN_ROLES, MODEL_MADE
from core.data.rows import Row, column_key
from core.problems import UserError
from core.synthesize.seed_data import SeedData, conversation_of, is_answered, turn

Cells = dict[str, Any]
_MESSAGE = "message"  # what a prompt of one text is called, where it has no column of its own


class RowForm:
    def __init__(self, data: SeedData) -> None:
        rows = data.rows
        layouts = [*{(id(row.source), row.file): row.source.layouts[row.file] for row in rows}.values()]
        self._shape = shape = layouts[0].shape
        self._reading = data.reading
        named = [name for columns in data.reading.columns.values() for name in as_names(columns)]
        columns = [name for layout in layouts for name in layout.columns]
        self._spelling = {column_key(name): name for name in (*named, *reversed(columns))}
        known = {*map(column_key, columns)}
        is_flat = all(key in known or "." not in key for key in shape.used_keys)
        is_alike = all(layout.shape == shape for layout in layouts) and not any(row.source.dataset.tags for row in rows)
        self._is_own = is_alike and is_flat and shape.kind == "pair" and "kto_tag" not in shape.roles
        is_one_column = is_alike and is_flat and "messages" in shape.roles
        self._messages = self._names("messages")[0] if is_one_column else "messages"
        self._answer_cells: dict[str, Any] = {}  # a label may be a number, and JSON an object
        if self._is_own and len(keys := shape.keys_of("response")) == 1:
            self._answer_cells = {answer_text(row.example): cell_at(row.row, keys[0]) for row in data.examples}
        self._are_answers_parsed = any(isinstance(cell, dict | list) for cell in self._answer_cells.values())
        self._prompt_columns = self._varying_columns(rows)

    def copy(self, row: TrainableRow) -> Cells:
        """A row as it is. A JSON answer of several columns gets its types, which a table's text would lose."""
        if not self._is_own:
            chat = conversation_of(row)
            return self._with_messages(row, chat.messages if is_answered(row) else chat.messages[:-1])
        cells = {self._spelling.get(column_key(name), name): value for name, value in row.row.cells.items()}
        has_several = len(self._names("response")) > 1
        return cells | self._answer(answer_text(row.example)) if has_several and is_answered(row) else cells

    def answered(self, row: TrainableRow, answer: str) -> Cells:
        if self._is_own:
            return self.copy(row) | self._answer(answer)
        return self._with_messages(row, [*conversation_of(row).messages[:-1], turn("assistant", answer)])

    def prompt_parts(self, row: TrainableRow) -> dict[str, str]:
        """The texts that a new row has to have in place of this row's: by column, or its first message."""
        if self._prompt_columns:
            return {name: _text(row, name) for name in self._prompt_columns}
        return {_MESSAGE: next(one["content"] for one in conversation_of(row).messages if one["role"] == "user")}

    def new(self, like: TrainableRow, parts: dict[str, str], answer: str | None) -> Cells:
        """A row with other `prompt_parts`. It has the system prompt of the row that it is `like`, and no id or date."""
        if not self._is_own:
            system = [one for one in conversation_of(like).messages if one["role"] == "system"]
            reply = [] if answer is None else [turn("assistant", answer)]
            return {self._messages: [*system, turn("user", parts[_MESSAGE]), *reply]}
        kept = ("system", "prompt", "query") if self._prompt_columns else ("system",)
        cells = {name: _text(like, name) for role in kept for name in self._names(role)}
        cells |= parts if self._prompt_columns else {self._names("prompt")[0]: parts[_MESSAGE]}
        return cells if answer is None else cells | self._answer(answer)

    def read(self, cells: Cells) -> Conversation:
        """What training makes of a row's cells, whose answer may be missing. Raises `UnusableRow`."""
        shape = self._shape if self._is_own else Shape("conversation", {"messages": column_key(self._messages)})
        joined = joined_names(shape, self._roles(), {})
        types = {column_key(name): given for name, given in self._reading.column_types.items()}
        example = RowConverter(shape, MessageReader({}), self._reading, True, joined, types).convert(Row(0, cells))
        assert isinstance(example, Conversation)
        return example

    def with_roles(self, rows: list[Cells]) -> list[Cells]:
        """The rows of a file that trains without `columns`: if its names do not tell their roles, each row does."""
        head = [Row(0, {name: "" for cells in rows for name in cells})]
        roles = self._roles()
        with suppress(UserError):
            if detect_shape(head, {}, None, "") == detect_shape(head, roles, None, ""):
                return rows
        stored = json.dumps(roles, ensure_ascii=False)
        return [cells | {MODEL_MADE: cells.get(MODEL_MADE, ""), COLUMN_ROLES: stored} for cells in rows]

    def _roles(self) -> dict[str, Columns]:
        if not self._is_own:
            return {"messages": self._messages}
        # Several columns are written under the names that the user gave. An empty name takes a role away.
        names = {role: self._names(role) for role in self._shape.roles}
        given = self._reading.columns
        return {role: own[0] if len(own) == 1 else own for role, own in names.items()} | given

    def _names(self, role: str) -> list[str]:
        return [self._spelling.get(key, key) for key in self._shape.keys_of(role)]

    def _varying_columns(self, rows: list[TrainableRow]) -> list[str]:
        """Those of the prompt, without an instruction that all rows share. None if a cell holds messages."""
        names = [*self._names("prompt"), *self._names("query")] if self._is_own else []
        reader = MessageReader({})
        if any(reader.is_messages(parse_if_json(_text(row, name))) for row in rows for name in names):
            return []
        return [name for name in names if len({_text(row, name) for row in rows}) > 1] or names

    def _answer(self, answer: str) -> Cells:
        names = self._names("response")
        if len(names) > 1:
            members = {column_key(name): value for name, value in DECODER.decode(answer).items()}
            return {name: members.get(column_key(name)) for name in names}
        cell = parse_if_json(answer) if self._are_answers_parsed else answer
        known = self._answer_cells.get(answer)
        return {names[0]: known if isinstance(known, int | float) else cell}

    def _with_messages(self, row: TrainableRow, messages: list[Message]) -> Cells:
        used = {key.partition(".")[0] for key in row.source.layouts[row.file].shape.used_keys}
        taken = used | expected_columns({}, None)
        others = {name: value for name, value in row.row.cells.items() if column_key(name) not in taken}
        tools = conversation_of(row).tools
        return {self._messages: messages, **({"tools": tools} if tools else {}), **others}


def _text(row: TrainableRow, name: str) -> str:
    cell = cell_at(row.row, column_key(name))
    return "" if cell is MISSING else as_text_or_json(cell)
