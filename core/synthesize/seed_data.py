"""Read what a synthesis starts from, as training would read it: documents, or rows with or without answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from core.config.declaration import declared
from core.config.options import OPTIONS, Options
from core.config.stages import SFT, STAGES
from core.config.synthesize_options import SynthesizeOptions
from core.data.answer_format import AnswerFormat
from core.data.columns.labelled import labelled_readings, spread_sample
from core.data.columns.paths import Columns
from core.data.columns.shapes import METADATA_COLUMN, Shape, columns_of, detect_shape, sample_of
from core.data.columns.types import with_column_types
from core.data.conversation import Message
from core.data.examples import Conversation, Example, RawText, answer_text
from core.data.held_out.trainable import TrainableRow, TrainableRows, trainable_rows
from core.data.marks import once_a_fact
from core.data.read import DOCUMENT_FORMATS, RICH_TEXT_FORMATS, format_of
from core.data.rows import Row, column_key
from core.data.sets.resolve import find_sets
from core.data.source import HEAD_ROWS, Source
from core.problems import Problem, UserError

_NEW_ANSWER_COLUMN = "response"
# Those that the two classes of options share by name, and that mean the same in both
_DATA_GROUPS = ("data", "reading", "prompting")
_DATA_OPTIONS = {"dataset", "multi_label"} | {
    name for name in declared(SynthesizeOptions) if name in OPTIONS and OPTIONS[name].metadata.group in _DATA_GROUPS
}


class Text(NamedTuple):
    """A page, a section or a paragraph of a document; or a table's row of plain text, which is a document itself."""

    file: str
    row: int
    content: str
    continues: bool  # It is of the same document as the text before it.


def data_options(options: SynthesizeOptions) -> Options:
    """A training config that reads and splits the same data. The system prompt is no part of a row, and is left out."""
    values = {name: getattr(options, name) for name in _DATA_OPTIONS - {"default_system"}}
    return Options.partial(stage=SFT.name, **values)


def is_answered(row: TrainableRow) -> bool:
    return "no_reference" not in row.flags


def turn(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def conversation_of(row: TrainableRow) -> Conversation:
    assert isinstance(row.example, Conversation)
    return row.example


def place_of(row: TrainableRow) -> str:
    return f"{row.file}:{row.row.number}"


def is_text_chat(row: TrainableRow) -> bool:
    """Whether a teacher can be shown it. It is given no tools."""
    chat = conversation_of(row)
    return not chat.tools and not any(one["role"] == "tool" or "tool_calls" in one for one in chat.messages)


class SeedData:
    """The data of located options. Nothing is read until it is asked for; `warnings` fills up then."""

    def __init__(self, options: SynthesizeOptions) -> None:
        self.warnings: list[Problem] = []
        self.dataset_type = STAGES.get(options.stage or "", SFT).dataset_type  # of the run that is to follow
        self._options = data_options(options)
        self._has_label_column = False
        self._datasets = find_sets(self._options, "dataset")
        self._first = Source(self._datasets[0], self._options, scanned_rows=HEAD_ROWS)
        self.formats = {format_of(file) for dataset in self._datasets for file in dataset.files.values()}

    @property
    def name(self) -> str:
        return self._datasets[0].name

    @property
    def is_text(self) -> bool:
        """Whether it is plain text, which may yet be prompts."""
        if not self.formats.isdisjoint(RICH_TEXT_FORMATS):
            return True
        return bool(self._shape and self._shape.kind == "text")

    @property
    def has_pairs(self) -> bool:
        return bool(self._shape and self._shape.kind == "preference")

    @cached_property
    def texts(self) -> list[Text]:
        options = self._options.model_copy(update={"stage": "pt"})
        texts: list[Text] = []
        for dataset in self._datasets:
            source = Source(dataset, options)
            previous = None
            unusable = []
            for entry in source.entries(source.sample(source.count_rows()) if source.max_rows else None):
                name = source.names[entry.file]
                if not isinstance(entry.example, RawText):
                    unusable += [] if entry.example else [source.dropped_row(entry)]
                    continue
                is_document = name in dataset.files and format_of(dataset.files[name]) in DOCUMENT_FORMATS
                continues = is_document and name == previous and not source.max_rows
                texts.append(Text(name, entry.row.number, entry.example.answer, continues))
                previous = name
            self.warnings += source.warnings
            if unusable:
                first = unusable[0]
                values = {"count": f"{len(unusable):,}", "file": first.file, "row": first.row, "reason": first.reason}
                self.warnings.append(Problem("synthesize_unread_texts", "dataset", **values))
        return texts

    @cached_property
    def reading(self) -> Options:
        """The options under which the data is prompts and answers."""
        return with_column_types(self._options.model_copy(update={"columns": self._columns()}))

    @cached_property
    def split(self) -> TrainableRows:
        """The training and the held-out rows. Only its `rows` may be shown to a teacher."""
        split = trainable_rows(self.reading, answers_optional=True)
        chats = [row.example for row in (*split.rows, *split.withheld) if isinstance(row.example, Conversation)]
        if not split.rows or len(chats) < len(split.rows) + len(split.withheld):
            raise UserError(Problem("synthesize_no_prompts", "dataset", name=self.name))
        if any(chat.images for chat in chats):
            raise UserError(Problem("synthesize_images", "dataset", name=self.name))
        for source in {id(row.source): row.source for row in split.rows}.values():
            self.warnings += source.warnings
        if split.unusable:
            self.warnings.append(Problem("synthesize_unusable_rows", "dataset", count=f"{split.unusable:,}"))
        return split

    @cached_property
    def rows(self) -> list[TrainableRow]:
        """All usable rows, the held-out ones too, in the order of the files."""
        entries = [dataset.entry for dataset in self._datasets]

        def place(row: TrainableRow) -> tuple[int, int, int]:
            return entries.index(row.source.dataset.entry), row.source.names.index(row.file), row.row.number

        return sorted([*self.split.rows, *self.split.withheld], key=place)

    @cached_property
    def examples(self) -> list[TrainableRow]:
        """The answered rows that a teacher may learn the task from: the real ones, if there are any."""
        answered = [row for row in self.split.rows if is_answered(row) and is_text_chat(row)]
        return [row for row in answered if not row.marks.teacher] or answered

    @cached_property
    def answer_format(self) -> AnswerFormat | None:
        shown = (row.example for row in once_a_fact(self.examples, lambda row: row.marks))
        held_out = (row.example for row in self.split.withheld if is_answered(row) and not row.marks.fact)
        found = AnswerFormat.of_examples(shown, last_only=True, held_out=held_out)
        answers = [answer_text(row.example) for row in self.examples]
        if found or not answers:
            return found
        # Labels that are few, or that the texts often name, may look like free text.
        if self.dataset_type.has_classes:
            return AnswerFormat.of_labels(answers)
        return AnswerFormat.of_answers(answers) if self._has_label_column else None

    def test_examples(self, of_documents: bool) -> Iterator[Example]:
        """The rows of `eval_dataset`, and of the datasets' own validation and test files."""
        options = (self._options if of_documents else self.reading).model_copy(update={"max_samples": None})
        own = [] if of_documents else [part for dataset in self._datasets for part in dataset.held_out.values()]
        for dataset in (*find_sets(options, "eval_dataset"), *own):
            source = Source(replace(dataset, answers_optional=True, count=None), options)
            yield from (entry.example for entry in source.entries() if entry.example)

    @cached_property
    def _head(self) -> list[Row]:
        return list(islice(self._first.rows(self._first.names[0], quietly=True), HEAD_ROWS))

    @property
    def _mapping(self) -> dict[str, Columns]:
        return {**(self._datasets[0].columns or self._options.columns)}

    @cached_property
    def _shape(self) -> Shape | None:
        """That of the first file, if the names of its columns tell it."""
        try:
            return detect_shape(self._head, self._mapping, None, self._first.names[0])
        except UserError:
            return None

    def _columns(self) -> dict[str, Columns]:
        """`columns`, with the prompt's and the answer's where their names do not tell. The answer's may be new."""
        given = dict(self._options.columns)
        if not self.formats.isdisjoint(RICH_TEXT_FORMATS):
            raise UserError(Problem("synthesize_no_prompts", "dataset", name=self.name))
        if self._shape and self._shape.kind == "text":
            return {"prompt": given.get("text") or self._shape.roles["text"], "response": _NEW_ANSWER_COLUMN}
        if self._shape or self._datasets[0].columns or not columns_of(self._head):
            return given
        if found := self._first.label_columns():
            self._has_label_column = True
            return given | found
        rows = spread_sample(self._first.rows(self._first.names[0], quietly=True))
        names = [name for name in columns_of(rows) if not METADATA_COLUMN.fullmatch(column_key(name))]
        filled = {name: sum(bool(sample_of(row, [column_key(name)])) for row in rows) for name in names}
        blank = [name for name, count in filled.items() if not count]
        answer = given.get("response") or (blank[0] if len(blank) == 1 else _NEW_ANSWER_COLUMN)
        may_hold_answers = "response" not in given and any(0 < 2 * count < len(rows) for count in filled.values())
        readings = labelled_readings(rows, given | {"response": answer})
        if len(readings) != 1 or (may_hold_answers and "prompt" not in given):
            return given  # The names tell the prompt, or reading asks which it is.
        spelling = {column_key(name): name for name in columns_of(rows)}
        prompt = given.get("prompt") or spelling[str(readings[0].roles["prompt"])]
        return given | {"prompt": prompt, "response": answer}
