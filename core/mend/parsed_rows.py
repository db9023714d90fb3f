"""What a config makes of a dataset's rows: the roles of their columns, their labels, and why a row is dropped."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.answer_kinds import Kind, kind_of_answers
from core.data.cell_values import cell_text
from core.data.columns.paths import MISSING, cell_at
from core.data.columns.shapes import Shape
from core.data.labels import LabelSet, separator_name, separator_named
from core.data.marks import MODEL_MADE, marks_of, once_a_fact
from core.data.rows import Row, column_key
from core.data.sets.dataset import DataSet
from core.data.source import HEAD_ROWS, Entry
from core.data.version_file import decode_cells
from core.locale import Phrase
from core.mend.edited import EditedRows, EditedSource, TableRow
from core.mend.editor import Editor
from core.mend.snapshot import Snapshot
from core.problems import UserError

_SAMPLED_ROWS = 5000  # that show whether the answers are labels
_MAX_ANSWERS = 20_000  # More different ones than this are no labels to pick from.
_KEPT = 2
_parsed: dict[str, "ParsedRows"] = {}


def parsed_rows_of(editor: Editor, snapshot: Snapshot) -> "ParsedRows":
    """The snapshot's `ParsedRows`. The last few are kept, since some of what they know takes a pass over all rows."""
    dataset = editor.origin.dataset if editor.origin else editor.dataset
    options = editor.options
    key = repr((snapshot, dataset.files, len(options.dataset), options.model_dump(exclude={"dataset"})))
    parsed = _parsed.pop(key, None) or ParsedRows(snapshot, dataset, options)
    _parsed[key] = parsed
    for old in [*_parsed][:-_KEPT]:
        _parsed.pop(old, None)
    return parsed


class ParsedRows:
    """A snapshot's rows as a config reads them.

    Its arrays are about the original's rows, by their positions. Its methods take any row, an edited one too.
    """

    def __init__(self, snapshot: Snapshot, dataset: DataSet, options: Options) -> None:
        self._rows = EditedRows(snapshot, {})
        self._dataset = dataset
        self._given = options
        self._readers: dict[str, Callable[[Row], Entry] | None] = {}

    @cached_property
    def _options(self) -> Options:
        """The options with the columns of texts and labels, as Start finds them. That takes a pass over the rows."""
        options = self._given
        with suppress(UserError):
            if options.stage_spec.dataset_type.has_classes:
                found = EditedSource(self._rows, self._dataset, options, HEAD_ROWS).label_columns()
                return options.model_copy(update={"columns": options.columns | found})
        return options

    @cached_property
    def shape(self) -> Shape | None:
        """The first file's shape. None while its columns are not understood; the audit then asks."""
        source = EditedSource(self._rows, self._dataset, self._options, HEAD_ROWS)
        name = source.names[0]
        with suppress(UserError):
            return source.layout(name, [*islice(source.rows(name), HEAD_ROWS)]).shape
        return None

    @cached_property
    def head(self) -> list[TableRow]:
        """The first rows that could be parsed."""
        return [row for row in islice(self._rows, HEAD_ROWS) if "unreadable" not in row.trouble]

    @cached_property
    def label_key(self) -> str | None:
        """The column or path that holds labels, if the answers are labels."""
        keys = self.shape.keys_of("response") if self.shape and self.shape.kind == "pair" else []
        if len(keys) != 1:
            return None
        snapshot = self._rows.snapshot
        sample = snapshot.at_positions(range(0, snapshot.total, snapshot.total // _SAMPLED_ROWS + 1))
        rows = once_a_fact((self._rows.table_row(row).cells for row in sample), marks_of)
        answers = Counter(filter(None, (_answer(cells, keys[0]) for cells in rows)))
        has_classes = self._options.stage_spec.dataset_type.has_classes
        return keys[0] if has_classes or kind_of_answers(answers) in (Kind.LABELS, Kind.MULTI_LABEL) else None

    @cached_property
    def answers(self) -> tuple[list[str], np.ndarray] | None:
        """Of labelled rows: the different answers, and each row's index among them."""
        if not self.label_key:
            return None
        codes: dict[str, int] = {}
        indices = np.empty(self._rows.snapshot.total, np.int32)
        name = next((name for name in self._rows.columns if column_key(name) == self.label_key), "")
        for position, cells in enumerate(map(decode_cells, self._rows.snapshot.training_cells())):
            answer = cell.strip() if type(cell := cells.get(name)) is str else _answer(cells, self.label_key)
            indices[position] = codes.setdefault(answer, len(codes))
            if len(codes) > _MAX_ANSWERS:
                return None
        return [*codes], indices

    @cached_property
    def labels(self) -> LabelSet | None:
        """The original's labels, and the form in which its answers hold them."""
        if not self.answers:
            return None
        texts, indices = self.answers
        options = self._options
        is_multi = None if options.multi_label == AUTO else bool(options.multi_label)
        answers = (texts[index] for index in indices.tolist() if texts[index])
        found = LabelSet.of(answers, None if is_multi else is_multi, separator_named(options.label_separator))
        return found if found.is_multi or not is_multi else LabelSet.of(texts, True, ";")

    def answer_of(self, row: TableRow) -> str:
        return _answer(row.cells, self.label_key) if self.label_key else ""

    @cached_property
    def made(self) -> np.ndarray:
        """Whether each row is model-made."""
        is_made = np.zeros(self._rows.snapshot.total, bool)
        if any(name.casefold() == MODEL_MADE for name in self._rows.columns):
            is_made[:] = [bool(marks_of(decode_cells(row)).teacher) for row in self._rows.snapshot.training_cells()]
        return is_made

    @cached_property
    def dropped(self) -> np.ndarray:
        """Whether each row gives no example."""
        return np.fromiter((bool(reason) for reason in self.drop_reasons(self._rows)), bool)

    def drop_reasons(self, rows: Iterable[TableRow]) -> Iterator[Phrase | None]:
        """For each row, why it gives no example, as far as that shows without a tokenizer."""
        for row in rows:
            read = row.as_read()
            reason = read.parse_error
            try:
                if not reason and (reader := self._reader(row.file)):
                    entry = reader(read)
                    is_dropped = not entry.example and "late_column" not in entry.flags  # The audit knows that column.
                    reason = entry.reason if is_dropped else None
            except UserError as error:
                reason = Phrase(error.problems[0].cause)
            yield reason

    def images_of(self, row: TableRow) -> list[str]:
        with suppress(UserError):
            if reader := self._reader(row.file):
                return getattr(reader(row.as_read()).example, "images", [])
        return []

    @cached_property
    def _source(self) -> EditedSource:
        options = self._options
        if self.labels and options.label_separator == AUTO:  # It decides whether a blank cell is a row without labels.
            options = options.model_copy(update={"label_separator": separator_name(self.labels.separator)})
        return EditedSource(self._rows, self._dataset, options)

    def _reader(self, name: str) -> Callable[[Row], Entry] | None:
        if name not in self._readers:
            reader = None
            with suppress(UserError):
                reader = self._source.row_reader(name, [*islice(self._source.rows(name), HEAD_ROWS)])
            self._readers[name] = reader
        return self._readers[name]


def _answer(cells: dict[str, Any], key: str) -> str:
    value = cell_at(Row(0, cells), key)
    return "" if value is MISSING else cell_text(value).strip()
