"""A quick look at the start of a local set, without a tokenizer: for the form, and for refusing a Start at once."""

from dataclasses import dataclass, field
from itertools import islice

from core.config.options import Options
from core.data.examples import Example, Passage, Tokens
from core.data.findings import Dropped, describe_dropped
from core.data.rows import Row
from core.data.sets import DataSet
from core.data.shapes import Shape, columns_of
from core.data.source import HEAD_ROWS, Source
from core.problems import Problem, UserError

PREVIEW_ROWS = 2000
_SHOWN_ROWS = 3


@dataclass(frozen=True)
class Preview:
    """`error` is set when the rows were read but their columns are not understood."""

    name: str
    columns: list[str] = field(default_factory=list)
    head: list[Row] = field(default_factory=list)
    error: Problem | None = None
    shape: Shape | None = None
    rows: int = 0
    first: Example | None = None
    warnings: list[Problem] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # of the examples, in bytes of text


def preview(dataset: DataSet, options: Options, rows: int = PREVIEW_ROWS) -> Preview:
    """A set on the Hub is not looked at: that takes a download."""
    if dataset.hub:
        return Preview(dataset.entry)
    source = Source(dataset, options)
    name = source.names[0] if len(source.names) == 1 else dataset.name
    head = list(islice(source.rows(source.names[0]), HEAD_ROWS))
    columns, shown = columns_of(head), [row for row in head if not row.fault][:_SHOWN_ROWS]
    try:
        shape = source.layout(source.names[0], head).shape
    except UserError as error:
        if not columns:
            raise
        return Preview(name, columns, shown, error.problems[0])
    first, dropped, sizes, count = None, [], [], 0
    for entry in islice(source.entries(), rows):
        count, first = count + 1, first or entry.example
        if entry.example:
            sizes.append(_size(entry.example))
        elif "late_column" not in entry.remarks:  # The audit will know that column.
            dropped.append(Dropped(source.names[entry.file], entry.row.number, entry.reason, *entry.remarks))
    skipped = [
        Problem("rows_dropped", dataset.option, dropped=len(dropped), rows=count, reasons=describe_dropped(dropped))
    ]
    return Preview(name, columns, shown, None, shape, count, first, source.warnings + skipped * bool(dropped), sizes)


def _size(example: Example) -> int:
    if isinstance(example, Tokens):
        return 4 * len(example.ids)
    if isinstance(example, Passage):
        return len((example.prompt + example.answer).encode(errors="replace"))
    parts = [*(part for message in example.messages for part in message.values()), example.tools or ""]
    return sum(len(str(part).encode(errors="replace")) for part in parts) * (2 if example.rejected else 1)
