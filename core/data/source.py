"""Read one dataset: find the layout of each of its files, and turn their rows into examples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from core.config.options import Options
from core.data.audit.dropped_file import as_before_download
from core.data.audit.findings import Dropped
from core.data.columns.joined import JSON_ROLES, common_type, layout_of, type_of
from core.data.columns.paths import Columns, as_names, cell_at, has_column
from core.data.columns.shapes import (
    Shape,
    all_columns_of,
    check_roles,
    columns_of,
    expected_columns,
    named_keys,
    sample_of,
)
from core.data.conversation import MessageReader
from core.data.examples import Example, RowConverter, joined_names
from core.data.file_settings import settings_for
from core.data.formats.hub import hub_rows
from core.data.labels import separator_named
from core.data.marks import NO_MARKS, Marks, marks_of, roles_in
from core.data.max_samples import sample_indices
from core.data.platforms.table import converted_rows, fault_of, platform_of
from core.data.read import RICH_TEXT_FORMATS, format_of, read_rows, rows_or_reason
from core.data.rows import DataFile, RawTable, Row, UnusableRow, column_key
from core.data.sets.dataset import DataSet
from core.data.shape_detector import HEAD_ROWS, ShapeDetector
from core.data.version_file import file_info, version_rows
from core.locale import Phrase
from core.problems import Problem, UserError

_MAX_COLUMNS = 200
_TYPED_FORMATS = (".json", ".jsonl", ".parquet", ".arrow")  # These tell a number from text.
_NO_REASON = Phrase("")


class Entry(NamedTuple):
    """A row, with its example or the reason why it has none."""

    file: int  # an index into `Source.names`
    row: Row
    example: Example | None
    flags: set[str]  # see `encoded_set.FLAGS`; without an example, only the code of `reason`
    reason: Phrase = _NO_REASON
    marks: Marks = NO_MARKS


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    shape: Shape
    platform: str = ""  # whose form the rows were converted from
    joined: dict[str, str] = field(default_factory=dict)  # for a role with several columns, how they are written


class Source:
    """An opened dataset. `warnings`, `image_files`, `layouts` and `tables` fill up as its files are read."""

    def __init__(self, dataset: DataSet, options: Options, scanned_rows: int | None = None) -> None:
        """`scanned_rows` limits how many rows of each file give a JSON answer its types, for a quick look."""
        self.dataset = dataset
        self._scanned_rows = HEAD_ROWS if options.streaming else scanned_rows
        self.names = [*dataset.files] or [dataset.entry]
        self._file_indices = {name: file for file, name in enumerate(self.names)}
        self.warnings: list[Problem] = []
        self.image_files: set[str] = set()
        self.layouts: dict[str, Layout] = {}
        self.tables: dict[str, RawTable] = {}
        self._options = options
        self._rows_with_new_columns: dict[str, list[Row]] = {}  # for each file that has been scanned
        self._row_counts: dict[str, int] = {}  # likewise
        self._pins: dict[str, dict[int, str]] = {}  # likewise: the `train_only` of its rows, by their index
        self._detector = ShapeDetector(dataset, options, partial(self.rows, quietly=True), self._warn)
        self._mapping = self._detector.mapping
        self._answers_optional = self._detector.answers_optional

    def _warn(self, problem: Problem) -> None:
        self.warnings.append(problem)

    @property
    def max_rows(self) -> int | None:
        """How many rows to use at most, by `max_samples` and the entry's `#count`."""
        return min(filter(None, (self.dataset.count, self._options.max_samples)), default=None)

    @cached_property
    def hub_dataset(self) -> Any:
        assert self.dataset.hub
        return self.dataset.hub.open(self.dataset.option, self._options.streaming)

    def count_rows(self) -> int:
        return len(self.hub_dataset) if self.dataset.hub else sum(map(self._scan, self.names))

    def _scan(self, name: str) -> int:
        """Count a file's rows, and keep those that bring a new column: JSON may have a key in only a few late rows."""
        known: set[str] = set()
        rows_with_new_columns = self._rows_with_new_columns[name] = []
        pins = self._pins[name] = {}
        count = 0
        for row in self.rows(name):
            if pin := marks_of(row.cells).pin:
                pins[count] = pin
            count += 1
            if not row.parse_error and not row.cells.keys() <= known and len(known) < _MAX_COLUMNS:
                known |= row.cells.keys()
                rows_with_new_columns.append(row)
        self._row_counts[name] = count
        return count

    def cell_types(self) -> dict[str, set[str | None]]:
        """The types of the cells in each column of a JSON answer, by the key of the name that is written."""
        lists = {role: names for role in JSON_ROLES if len(names := as_names(self._mapping.get(role))) > 1}
        check_roles(self._mapping if lists else {})
        joined = self.joined_names(Shape("pair", {**lists}))
        keys = [(column_key(name), key) for names in joined.values() for name, key in names.items()]
        keys = [(name, key) for name, key in keys if name not in self._given_types]
        types: dict[str, set[str | None]] = {name: set() for name, _ in keys}
        for file in self.names if keys else ():
            is_table = self.is_table(file)
            for row in islice(self.rows(file, quietly=True), self._scanned_rows):
                columns = {*map(column_key, row.cells)} if is_table else ()
                for name, key in keys:
                    types[name].add(type_of(cell_at(row, key), text_has_type=key in columns))
        return types

    def is_table(self, name: str) -> bool:
        """Whether a file's cells are all text, or were before it was edited."""
        if self.dataset.hub:
            return False
        path = self.dataset.files[name]
        return info.is_table if (info := file_info(path)) else format_of(path) not in _TYPED_FORMATS

    def is_json(self, name: str) -> bool:
        """Whether a late row of a file may bring a new column."""
        return name in self.dataset.files and ".json" in format_of(self.dataset.files[name])

    @cached_property
    def _given_types(self) -> dict[str, str]:
        return {column_key(name): given for name, given in self._options.column_types.items()}

    @cached_property
    def _types(self) -> dict[str, str]:
        return {name: common_type(types) for name, types in self.cell_types().items()} | self._given_types

    def joined_names(self, shape: Shape) -> dict[str, dict[str, str]]:
        """For each role that has several columns: the names that are written, each with its column's key."""
        return joined_names(shape, self._mapping, self._options.columns if self.dataset.answers_optional else {})

    def sample(self, total: int) -> set[int] | None:
        """The indices of the rows to use, out of `total`; None for all. `count_rows` finds the pinned ones."""
        if not self.max_rows:
            return None
        pins: dict[int, str] = {}
        start = 0
        for name, count in self._row_counts.items() if self.dataset.option == "dataset" else ():
            pins |= {start + index: pin for index, pin in self._pins[name].items()}
            start += count
        version = file_info(self.dataset.files[self.names[0]]) if self.dataset.files else None
        rows = chain.from_iterable(map(self.rows, self.names))
        return sample_indices(total, self.max_rows, self._options.dataset_seed, pins, version, rows)

    def entries(self, indices: set[int] | None = None) -> Iterator[Entry]:
        """An entry for each row of each file, or only for the rows at `indices`."""
        self.warnings = [*self.dataset.warnings]
        index = -1
        for name in self.names:
            rows = self.rows(name)
            head = list(islice(rows, HEAD_ROWS))
            entry_of = self.row_reader(name, head)
            for row in chain(head, rows):
                index += 1
                if indices is None or index in indices:
                    yield entry_of(row)

    def row_reader(self, name: str, head: list[Row]) -> Callable[[Row], Entry]:
        """What makes an entry of any row of a file, whose first rows are `head`."""
        layout = self.layout(name, head)
        reader = MessageReader(self.dataset.tags, self.image_folders(name))
        converter = RowConverter(
            layout.shape,
            reader,
            self._options,
            self._answers_optional,
            self.joined_names(layout.shape),
            self._types,
        )
        converter.blank_is_no_label = self._blank_is_no_label(layout.shape, head)
        used_keys = layout.shape.used_keys
        unseen_columns: set[str] = set()
        if name not in self._rows_with_new_columns:
            # A stream is not scanned, so a row may still bring a column that would have had a role.
            unseen_columns = expected_columns({}, None) - {*map(column_key, layout.columns)}
        file = self._file_indices[name]
        return lambda row: self._entry(file, row, converter, unseen_columns, used_keys)

    def _blank_is_no_label(self, shape: Shape, head: list[Row]) -> bool:
        """Whether a blank answer means that no label applies, as it does where labels are typed with a separator.

        A list would be `[]`, and a column that is empty throughout has no answers.
        """
        if not separator_named(self._options.effective("label_separator")):
            return False
        return not self._answers_optional or any(sample_of(row, shape.keys_of("response")) for row in head)

    def _entry(
        self, file: int, row: Row, converter: RowConverter, unseen_columns: set[str], used_keys: list[str]
    ) -> Entry:
        if row.parse_error:
            return Entry(file, row, None, {"unreadable"}, row.parse_error)
        try:
            if unseen_columns:
                _refuse_late_columns(row, unseen_columns)
            example = converter.convert(row)
        except UnusableRow as error:
            row, cause = fault_of(row) or (row, error)
            return Entry(file, row, None, {cause.code}, cause.reason)
        self.image_files.update(image for image in getattr(example, "images", ()) if image.startswith("/"))
        return Entry(file, row, example, converter.flags, marks=marks_of(row.cells, used_keys))

    def dropped_row(self, entry: Entry) -> Dropped:
        """Where an entry without an example is, and why it has none."""
        [code] = entry.flags
        return Dropped(self.names[entry.file], entry.row.number, entry.reason, code)

    def rows(self, name: str, quietly: bool = False) -> Iterator[Row]:
        """A file's rows. Those of another platform come in OpenAI's form. Read `quietly`, it adds no `warnings`."""
        if not self.dataset.hub and (info := file_info(self.dataset.files[name])):
            self.tables[name] = RawTable()
            return version_rows(self.dataset.files[name], info, self.dataset.option)
        named = named_keys(self._mapping, self._options.data_formatter_template)
        is_arrow = bool(self.dataset.hub) or format_of(self.dataset.files[name]) in (".parquet", ".arrow")
        stored = map(as_before_download, self._stored_rows(name, [] if quietly else self.warnings))
        return converted_rows(stored, named, is_arrow)

    def _stored_rows(self, name: str, warnings: list[Problem]) -> Iterator[Row]:
        dataset = self.dataset
        if dataset.hub:
            return hub_rows(self.hub_dataset)
        expected = expected_columns(self._mapping, self._options.data_formatter_template)
        settings = settings_for(self._options, dataset.option, dataset.files, name, dataset.sheet)
        table = self.tables[name] = RawTable(settings)
        read = rows_or_reason if len(self.names) > 1 and self._is_rich_text(name) else read_rows
        return read(DataFile(dataset.files[name], dataset.option, expected, settings, warnings, table))

    def _is_rich_text(self, name: str) -> bool:
        return name in self.dataset.files and format_of(self.dataset.files[name]) in RICH_TEXT_FORMATS

    def layout(self, name: str, head: list[Row]) -> Layout:
        """Detect a file's columns and shape from its first rows, and check that the stage can train on them."""
        if self._is_rich_text(name) and all(row.parse_error for row in head):
            head = [*head, Row(1, {"text": ""})]  # Its column is known, and its rows are dropped with their reasons.
        mapped = named_keys(self._mapping, self._options.data_formatter_template)
        missing = [key for key in mapped if not has_column(head, key)]
        if self.is_json(name) and name not in self._rows_with_new_columns and missing:
            self._scan(name)
        head = head + self._rows_with_new_columns.get(name, [])
        head += self._first_rows_with_paths(name, missing, head)
        option = self.dataset.option
        columns = columns_of(head)
        if not columns and head and head[0].parse_error:
            first = head[0]
            raise UserError(Problem("data_unreadable", option, file=name, row=first.number, reason=first.parse_error))
        if not columns:
            raise UserError(Problem("data_empty", option, file=name))
        shape = self._detector.shape_of(name, head)
        joined = {role: layout_of(role, [*names], self._types) for role, names in self.joined_names(shape).items()}
        self.layouts[name] = Layout(all_columns_of(head), shape, platform_of(head), joined)
        return self.layouts[name]

    def _first_rows_with_paths(self, name: str, keys: list[str], head: list[Row]) -> list[Row]:
        """For each path that leads into a column of the first rows, but to no value there, a later row that has it."""
        paths = {key for key in keys if "." in key and has_column(head, key.partition(".")[0])}
        found = []
        for row in self.rows(name, quietly=True) if paths and not self._options.streaming else ():
            if reached := {path for path in paths if has_column([row], path)}:
                found.append(row)
                paths -= reached
            if not paths:
                break
        return found

    def image_folders(self, name: str) -> list[Path]:
        """Where a row's images may be: beside its file, in the dataset's folder, or in `dataset_dir`."""
        folders = []
        if file := self.dataset.files.get(name):
            dataset_folder = file.parents[len(Path(name).parts) - 1]
            folders += [file.parent, dataset_folder]
        if self._options.dataset_dir:
            folders.append(self._options.dataset_dir)
        return folders

    def label_columns(self) -> dict[str, Columns]:
        """The `columns` of the first file's texts and labels, if their names do not tell. Asks if several could be."""
        name = self.names[0]
        head = list(islice(self.rows(name, quietly=True), HEAD_ROWS))
        return self.stored_roles() or self._detector.label_columns_of(name, head)

    def stored_roles(self) -> dict[str, Columns]:
        """The `columns` that a file of `tuneboard synthesize` holds itself, unless the user has said otherwise."""
        name = self.names[0]
        if self._mapping or self._options.data_formatter_template or self._is_rich_text(name):
            return {}
        head = list(islice(self.rows(name, quietly=True), 1))
        roles = roles_in(head[0].cells) if head else {}
        is_renamed = roles and not any(has_column(head, key) for key in named_keys(roles, None))
        return {} if is_renamed else roles


def _refuse_late_columns(row: Row, unseen_columns: set[str]) -> None:
    for column, value in row.cells.items():
        if value and column_key(column) in unseen_columns:
            raise UnusableRow("late_column", column=column, rows=HEAD_ROWS)
