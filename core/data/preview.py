"""A quick look at the start of a local dataset, without a tokenizer: for the form, and to refuse a Start at once."""

from dataclasses import dataclass, field, replace
from itertools import islice

from core.config.options import Options
from core.data.audit.findings import describe_dropped
from core.data.columns.label_form import with_label_form
from core.data.columns.paths import nested_paths
from core.data.columns.shapes import Shape, all_columns_of
from core.data.examples import Example, RawText, Tokens
from core.data.rows import RawTable, Row
from core.data.sets.dataset import DataSet
from core.data.sets.validation_files import held_out_notes
from core.data.source import HEAD_ROWS, Source
from core.problems import Problem, UserError

PREVIEW_ROWS = 2000
_SHOWN_ROWS = 3
_CHECKED_FILES = 20


@dataclass(frozen=True)
class Preview:
    """What the start of a dataset shows.

    `error` is set when the rows were read but their columns are not understood, or a `table` cannot be read.
    """

    name: str
    columns: list[str] = field(default_factory=list)
    head: list[Row] = field(default_factory=list)
    error: Problem | None = None
    shape: Shape | None = None
    rows: int = 0
    first: Example | None = None
    warnings: list[Problem] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # of the examples, in bytes of text
    paths: list[str] = field(default_factory=list)  # into the nested values of `columns`, such as `a.b`
    table: RawTable | None = None  # of the first file; or of the one that `error` is about
    platform: str = ""  # whose format the first file is in, such as Gemini


def preview(dataset: DataSet, options: Options, rows: int = PREVIEW_ROWS) -> Preview:
    """Read a dataset's first `rows` rows. One on the Hub is not read, since that takes a download."""
    if dataset.hub:
        return Preview(dataset.entry)
    options = with_label_form(options, [dataset], rows)
    source = Source(dataset, options, scanned_rows=PREVIEW_ROWS)
    name = source.names[0] if len(source.names) == 1 else dataset.name
    try:
        result = _read_start(source, name, rows, options.stage_spec.dataset_type.has_classes)
    except UserError as error:
        table = next(reversed(source.tables.values()), None)
        if not table or not (table.rows or table.sheets):
            raise
        layout = source.layouts.get(source.names[0])
        return Preview(name, layout.columns if layout else [], error=error.problems[0], table=table)
    table = source.tables[source.names[0]]
    warnings = [*result.warnings, *held_out_notes(dataset, options)]
    layout = source.layouts.get(source.names[0])
    platform = layout.platform if layout else ""
    return replace(result, warnings=warnings, table=table if table.rows else None, platform=platform)


def _read_start(source: Source, name: str, rows: int, is_classified: bool) -> Preview:
    dataset = source.dataset
    head = list(islice(source.rows(source.names[0]), HEAD_ROWS))
    columns = all_columns_of(head)
    shown = [row for row in head if not row.parse_error][:_SHOWN_ROWS]
    try:
        layout = source.layout(source.names[0], head)
    except UserError as error:
        if not columns:
            raise
        return Preview(name, columns, shown, error.problems[0], paths=nested_paths(head))
    try:
        _check_other_files(source)
    except UserError as error:
        if error.problems[0].field not in ("columns", "data_formatter_template"):
            raise
        return Preview(name, columns, shown, error.problems[0], paths=nested_paths(head))
    first = None
    dropped = []
    sizes = []
    count = 0
    for entry in islice(source.entries(), rows):
        count += 1
        first = first or entry.example
        if entry.example:
            sizes.append(_size(entry.example, is_classified))
        elif "late_column" not in entry.flags:  # The audit will know that column.
            dropped.append(source.dropped_row(entry))
    warnings = list(source.warnings)
    if dropped:
        reasons = describe_dropped(dropped)
        warnings.append(Problem("rows_dropped", dataset.option, dropped=len(dropped), rows=count, reasons=reasons))
    return Preview(
        name,
        columns or layout.columns,
        shown,
        shape=layout.shape,
        rows=count,
        first=first,
        warnings=warnings,
        sizes=sizes,
        paths=nested_paths(head),
    )


def _check_other_files(source: Source) -> None:
    """Raise what the columns of the files after the first would raise, so that a question comes before the start."""
    for name in source.names[1:_CHECKED_FILES]:
        source.layout(name, list(islice(source.rows(name, quietly=True), HEAD_ROWS)))


def _size(example: Example, is_classified: bool) -> int:
    """An example's size in bytes of text, from which its length in tokens is estimated."""
    if isinstance(example, Tokens):
        return 4 * len(example.ids)
    if isinstance(example, RawText):
        return len((example.prompt + example.answer).encode(errors="replace"))
    if is_classified:  # A classifier reads neither its label nor, of a single text, the role.
        return sum(len(message["content"].encode(errors="replace")) for message in example.messages[:-1])
    parts = [*(part for message in example.messages for part in message.values()), example.tools or ""]
    size = sum(len(str(part).encode(errors="replace")) for part in parts)
    return 2 * size if example.rejected else size
