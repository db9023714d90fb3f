"""Turn each row of a file into the example that a run is asked to answer, or into the reason why it has none."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from core.config.job_options import PredictOptions
from core.config.patterns import SLOT
from core.data.columns.joined import as_trained
from core.data.columns.paths import MISSING, cell_at
from core.data.columns.shapes import Kind, Shape, named_keys
from core.data.conversation import MessageReader
from core.data.examples import Conversation, Example, RawText, RowConverter
from core.data.images import IMAGE_MARK
from core.data.marks import NO_MARKS, Marks, marks_of
from core.data.platforms.table import fault_of
from core.data.rows import Row, UnusableRow, column_key
from core.locale import Phrase, phrase
from core.predict.columns import PromptColumns, TrainedColumns, find_prompt_columns
from core.predict.input_file import InputFile
from core.runs.model_ref import ModelRef

_PLACEHOLDER = "?"  # An example ends in an answer.
_NO_COLUMN = "\0"
_SHOWN_CHARACTERS = 300


class RowPrompt(NamedTuple):
    row: int
    example: Example | None = None
    code: str = ""  # of `reason`
    reason: Phrase | None = None  # why it has no example
    marks: Marks = NO_MARKS

    @property
    def shown(self) -> str:
        """The start of what the row asks."""
        if isinstance(self.example, Conversation):
            asked = next(turn["content"] for turn in reversed(self.example.messages) if turn["role"] == "user")
            return asked.replace(IMAGE_MARK, "").strip()[:_SHOWN_CHARACTERS]
        return self.example.prompt[:_SHOWN_CHARACTERS] if isinstance(self.example, RawText) else ""


class Prompts:
    """A file's prompts for a run. No tokenizer is loaded, so the page can ask its questions at once."""

    def __init__(self, model_ref: ModelRef, options: PredictOptions) -> None:
        self.trained = TrainedColumns(model_ref)
        self.file = InputFile(options, self.trained.keys | named_keys(options.columns, None))
        self._given = options.columns
        system = options.default_system or model_ref.options.default_system
        self._options = model_ref.options.model_copy(update={"default_system": system})
        self.trained.has_system_prompt = bool(system)

    @cached_property
    def columns(self) -> PromptColumns:
        """Raises whatever must be asked about the file."""
        return find_prompt_columns(self.file, self.trained, self._given)

    def __iter__(self) -> Iterator[RowPrompt]:
        """One for each row, in order. In a table, that includes the blank rows between others."""
        converter = self._converter()
        header_row = self.file.data_file.table.header_row
        previous = header_row
        for row in self.file.rows():
            if previous is not None:
                gap = range(previous + 1, row.number)
                yield from (RowPrompt(number, None, "blank_row", phrase("reasons.blank_row")) for number in gap)
                previous = row.number
            yield self._prompt(row, converter)

    def _prompt(self, row: Row, converter: RowConverter) -> RowPrompt:
        if row.parse_error:
            return RowPrompt(row.number, None, "unreadable", row.parse_error)
        try:
            if all(map(_is_blank, (cell_at(row, key) for key in self._content_keys))):
                raise UnusableRow("no_prompt")
            example = converter.convert(self._with_marker(row) if self._is_marked_text else row)
        except UnusableRow as error:
            _, cause = fault_of(row) or (row, error)
            return RowPrompt(row.number, None, cause.code, cause.reason)
        if isinstance(example, Conversation):  # The row's own last answer is never the model's business.
            example.messages[-1] = {"role": "assistant", "content": _PLACEHOLDER}
        return RowPrompt(row.number, example, marks=marks_of(row.cells))

    @cached_property
    def _content_keys(self) -> list[str]:
        roles = ("prompt", "messages", "query", "images")
        return [column_key(name) for role in roles for name in self.columns.used.get(role, [])]

    @cached_property
    def _is_marked_text(self) -> bool:
        """Whether the run trained on whole texts, in which a marker starts the answer."""
        has_marker = bool(self._options.response_template) and not self.trained.is_template
        return has_marker and len(self.columns.used.get("prompt", [])) == 1

    def _with_marker(self, row: Row) -> Row:
        """A text up to its last marker, which is added if it has none."""
        marker = self._options.response_template or ""
        text = MessageReader({}).cell_text(cell_at(row, column_key(self.columns.used["prompt"][0])))
        prompt = text.rpartition(marker)[0] if marker in text else text
        return Row(row.number, {"text": prompt + marker + _PLACEHOLDER})

    def _converter(self) -> RowConverter:
        folders = [self.file.data_file.path.parent, *filter(None, [self._options.dataset_dir])]
        shape, joined = self._shape()
        return RowConverter(shape, MessageReader({}, folders), self._options, True, joined, {})

    def _shape(self) -> tuple[Shape, dict[str, dict[str, str]]]:
        """The shape, and for each role of several columns, the run's names with the keys of the file's columns."""
        used = self.columns.used
        keys = {
            role: {name: column_key(own) for name, own in as_trained(names, self.columns.trained.get(role, [])).items()}
            for role, names in used.items()
        }
        if self.trained.is_template:
            slots = SLOT.findall(self._options.data_formatter_template or "")
            return Shape("template", {slot: keys["prompt"].get(slot, _NO_COLUMN) for slot in slots}), {}
        if self._is_marked_text:
            return Shape("text", {"text": "text"}), {}
        kind: Kind = "conversation" if "messages" in used else "pair"
        joined = {role: by_name for role, by_name in keys.items() if len(by_name) > 1}
        return Shape(kind, {role: next(iter(by_name.values())) for role, by_name in keys.items()}), joined


def _is_blank(cell: object) -> bool:
    return cell is None or cell is MISSING or (type(cell) is str and not cell.strip())
