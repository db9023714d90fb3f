"""Write a prompt and its answer in a training file's own columns.

What is written is read back as training will read it, and is refused unless it gives that prompt and that answer.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from core.config.options import Options
from core.config.patterns import SLOT
from core.corrections.answers import Answer, AnswerForm, answers_of, without_fence
from core.data.cells import as_text_or_json, parse_if_json
from core.data.columns.paths import MISSING, cell_at, top_column
from core.data.conversation import Message, MessageReader
from core.data.examples import Conversation, Example, RawText, split_row_template
from core.data.held_out.prompts import turns_of
from core.data.labels import label_key
from core.data.rows import Row, column_key
from core.data.source import HEAD_ROWS, Source
from core.locale import phrase
from core.mend.cell_forms import flag_like, labels_like
from core.mend.cells import cells_with
from core.problems import Problem, UserError
from core.runs.asked_rows import AskedRow

Cells = dict[str, Any]
Values = dict[str, Any]  # by the key of a column or a path
_SHAREGPT_ROLES = {"user": "human", "assistant": "gpt", "system": "system"}


class RowWriter:
    def __init__(self, source: Source, name: str, options: Options, form: AnswerForm) -> None:
        self.name = name
        self._options = options
        self._form = form
        self._reader = MessageReader(source.dataset.tags)
        self._head = list(islice(source.rows(name), HEAD_ROWS))
        self._layout = source.layout(name, self._head)
        self._shape = self._layout.shape
        self._joined = source.joined_names(self._shape)
        self._entry_of = source.row_reader(name, self._head)
        self._is_table = source.is_table(name)

    def example_of(self, cells: Mapping[str, Any]) -> Example | None:
        return self._entry_of(Row(0, dict(cells))).example

    def new_row(self, asked: AskedRow, answer: Answer) -> Cells:
        if asked.has_images:
            raise self._refusal("images")
        example = asked.example
        if isinstance(example, RawText):
            values = self._raw_prompt(example) | self._raw_answer(example, answer)
        elif self._shape.kind == "conversation":
            values = self._conversation(example, answer)
        else:
            values = self._prompt(example) | self._response(answer)
        cells = self._with_values(self._blank_row(values), values)
        self._verify(cells, asked, answer, -1)
        return cells

    def changed_cells(self, cells: Cells, answer: Answer, position: int) -> Cells:
        """The cells to set so that a row has this answer, at `position` among its answers."""
        example = self.example_of(cells)
        assert example
        is_last = position in (-1, len(answers_of(example)) - 1)
        row = Row(0, cells)
        has_response = any(_is_filled(cell_at(row, key)) for key in self._shape.keys_of("response"))
        if isinstance(example, RawText):
            values = self._raw_answer(example, answer)
        elif self._shape.kind == "conversation" and not (is_last and has_response):
            values = self._with_message(row, answer, position)
        elif is_last:
            values = self._response(answer)
        else:
            raise self._refusal("earlier_turn")
        changed = self._with_values(cells, values)
        self._verify(changed, None, answer, position)
        return {name: value for name, value in changed.items() if value != cells.get(name)}

    def _verify(self, cells: Cells, asked: AskedRow | None, answer: Answer, position: int) -> None:
        entry = self._entry_of(Row(0, cells))
        if not (example := entry.example):
            raise UserError(Problem("correction_unfit", file=self.name, reason=entry.reason))
        if asked and turns_of(example)[-1].question != asked.turn.question:
            raise self._refusal("prompt")
        answers = answers_of(example)
        # The columns of a JSON answer give it their own types, and null for a field that it leaves out.
        is_typed_anew = "response" in self._joined
        if len(answers) <= position or not (is_typed_anew or self._form.are_same(answers[position], answer.message)):
            raise self._refusal("answer")

    def _refusal(self, reason: str, **values: object) -> UserError:
        why = phrase(f"corrections.unfit.{reason}", **values)
        return UserError(Problem("correction_unfit", file=self.name, reason=why))

    def _prompt(self, conversation: Conversation) -> Values:
        if self._shape.kind != "pair":
            raise self._refusal("shape", shape=phrase(f"data.shapes.{self._shape.kind}"))
        values, (*history, question) = self._setting(conversation)
        if self._reader.is_messages(parse_if_json(self._sample(self._shape.keys_of("prompt")[0]))):
            return values | self._role("prompt", self._entries([*history, question], "prompt"))
        if history and "history" in self._shape.roles:
            contents = [message["content"] for message in history]
            is_plain = len(history) % 2 == 0 and all(message.keys() == {"role", "content"} for message in history)
            pairs = [contents[at : at + 2] for at in range(0, len(contents), 2)]
            values |= self._role("history", pairs if is_plain else history)
        text = question["content"]
        if "query" in self._shape.roles:  # The two are trained on as one text, so any line break may part them.
            text, _, query = text.partition("\n")
            values |= self._role("query", query)
        return values | self._role("prompt", text)

    def _setting(self, conversation: Conversation) -> tuple[Values, list[Message]]:
        """The system prompt and the tools where they have columns, and the prompt's other messages."""
        values = self._role("tools", conversation.tools) if conversation.tools else {}
        *messages, _ = conversation.messages
        if messages[0]["role"] != "system":
            return values, messages
        if "system" in self._shape.roles:
            return values | self._role("system", messages[0]["content"]), messages[1:]
        return values, messages if self._shape.kind == "conversation" else messages[1:]

    def _conversation(self, conversation: Conversation, answer: Answer) -> Values:
        values, messages = self._setting(conversation)
        if conversation.tools and "tools" not in self._shape.roles:
            values["tools"] = conversation.tools
        if "response" in self._shape.roles and any(map(self._sample, self._shape.keys_of("response"))):
            return values | self._role("messages", self._entries(messages)) | self._response(answer)
        return values | self._role("messages", self._entries([*messages, answer.message]))

    def _entries(self, messages: Sequence[Message], role: str = "messages") -> list[Message]:
        """The messages in ShareGPT's form if the file has that, and it can hold them; or else in OpenAI's."""
        sample = parse_if_json(self._sample(self._shape.keys_of(role)[0]))
        is_sharegpt = isinstance(sample, list) and isinstance(sample[0], dict) and {"from", "value"} <= sample[0].keys()
        if is_sharegpt and all(one.keys() == {"role", "content"} and one["role"] != "tool" for one in messages):
            return [{"from": _SHAREGPT_ROLES[one["role"]], "value": one["content"]} for one in messages]
        return [*messages]

    def _with_message(self, row: Row, answer: Answer, position: int) -> Values:
        [key] = self._shape.keys_of("messages")
        entries = [*parse_if_json(cell_at(row, key))]
        places = [at for at, entry in enumerate(entries) if self._reader.read([entry])[-1]["role"] == "assistant"]
        example = self.example_of(row.cells)
        if not example or len(places) != len(answers_of(example)):
            raise self._refusal("answer")
        [entries[places[position]]] = self._entries([answer.message])
        return {key: entries}

    def _response(self, answer: Answer) -> Values:
        if self._shape.kind not in ("pair", "conversation"):
            raise self._refusal("shape", shape=phrase(f"data.shapes.{self._shape.kind}"))
        if "response" in self._joined:
            return self._fields(answer)
        values = self._role("reasoning", answer.message.get("reasoning_content", ""))
        [key] = self._shape.keys_of("response")
        sample = self._sample(key)
        if "tool_calls" in answer.message or self._reader.is_messages(parse_if_json(sample)):
            return values | {key: self._entries([answer.message], "response")}
        return values | {key: answer.text if answer.labels is None else labels_like(answer.labels, sample, answer.text)}

    def _fields(self, answer: Answer) -> Values:
        """An answer that is several columns: the fields of a JSON object, or a flag for each label."""
        columns = {label_key(name): key for name, key in self._joined["response"].items()}
        if answer.labels is None:
            fields = parse_if_json(without_fence(answer.shown))
        else:
            fields = dict.fromkeys(columns, False) | dict.fromkeys(map(label_key, answer.labels), True)
        if not isinstance(fields, dict):
            raise UserError(Problem("correction_not_json"))
        if unknown := [name for name in fields if label_key(name) not in columns]:
            raise self._refusal("field", field=unknown[0])
        values = dict.fromkeys(columns.values()) | {columns[label_key(name)]: value for name, value in fields.items()}
        if answer.labels is None:
            return values
        return {key: flag_like(bool(flag), self._sample(key)) for key, flag in values.items()}

    def _raw_prompt(self, example: RawText) -> Values:
        if self._shape.kind != "template":
            return {}
        slots = SLOT.findall(self._options.data_formatter_template or "")
        filled = zip(slots, example.cells, strict=False)
        return {column_key(slot): example.prompt[start:end] for slot, (start, end) in filled}

    def _raw_answer(self, example: RawText, answer: Answer) -> Values:
        if self._shape.kind == "text":
            gap = example.answer[: len(example.answer) - len(example.answer.lstrip())]
            return self._role("text", example.prompt + (gap or self._gap_after_marker()) + answer.text)
        _, template = split_row_template(self._options.data_formatter_template or "", self._options.response_template)
        if self._shape.kind != "template" or len(slots := SLOT.findall(template)) != 1:
            raise self._refusal("answer")
        before, _, after = SLOT.split(template)
        return {column_key(slots[0]): answer.text.removeprefix(before.lstrip()).removesuffix(after.rstrip())}

    def _gap_after_marker(self) -> str:
        answer = str(self._sample(self._shape.keys_of("text")[0])).rpartition(self._options.response_template or " ")[2]
        return answer[: len(answer) - len(answer.lstrip())]

    def _role(self, role: str, value: Any) -> Values:
        """The value under the role's column, if the file has one. Several columns each get their line of the text."""
        if role in self._joined:
            texts = _split_labelled_lines(str(value), [*self._joined[role]])
            return {key: texts.get(name, "") for name, key in self._joined[role].items()}
        return dict.fromkeys(self._shape.keys_of(role), value)

    def _sample(self, key: str) -> Any:
        """A value that the file has there, to write one like it."""
        return next(filter(_is_filled, (cell_at(row, key) for row in self._head)), None)

    def _blank_row(self, values: Values) -> Cells:
        """The columns that get a value, as the file spells them. One that a path leads into has its form."""
        spelling = {column_key(name): name for name in self._layout.columns}
        paths = {top for key in values if (top := top_column(key, [*spelling])) != key}
        used = paths | values.keys()
        return {
            name: _emptied(self._sample(key)) if key in paths else None for key, name in spelling.items() if key in used
        }

    def _with_values(self, cells: Cells, values: Values) -> Cells:
        for key, value in values.items():
            cells = cells | cells_with(cells, key, self._like(key, value))
        return cells

    def _like(self, key: str, value: Any) -> Any:
        """The value in the type that its column has: a table holds JSON as text, and JSON holds a number as one."""
        sample = self._sample(key)
        is_text_column = type(sample) is str and (self._is_table or isinstance(value, dict | list))
        if is_text_column and not isinstance(value, str):
            return as_text_or_json(value)
        if isinstance(value, str) and isinstance(sample, dict | list):
            return parse_if_json(value)
        if isinstance(value, str) and isinstance(sample, int):
            with suppress(ValueError):
                if type(number := json.loads(value)) is type(sample):
                    return number
        return value


def _split_labelled_lines(text: str, names: Sequence[str]) -> dict[str, str]:
    """The inverse of `labelled_lines`. Where a value holds a later name's line, any reading gives the same text."""
    texts = {}
    rest = f"\n{text}"
    for name in reversed(names):
        before, found, value = rest.rpartition(f"\n{name}: ")
        if found:
            texts[name] = value
            rest = before
    return texts


def _emptied(value: Any) -> Any:
    """A nested value's form, without its content."""
    parsed = parse_if_json(value)
    if isinstance(value, str) and parsed is not value:
        return as_text_or_json(_emptied(parsed))
    if isinstance(value, dict):
        return {name: _emptied(entry) for name, entry in value.items()}
    return [*map(_emptied, value)] if isinstance(value, list) else None


def _is_filled(value: Any) -> bool:
    return value is not MISSING and value is not None and value != [] and bool(str(value).strip())
