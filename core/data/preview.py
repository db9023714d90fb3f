"""A quick look at a data file, without a tokenizer: for the form, and for refusing a Start at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from core.data.audit import summarise
from core.data.examples import Dropped, Example, ExampleFile
from core.problems import Problem, UserError

PREVIEW_ROWS = 20_000


@dataclass(frozen=True)
class Preview:
    """Of the first `PREVIEW_ROWS` rows. `error` is set when the file was read but cannot be used as it is."""

    file: str
    columns: list[str]
    error: Problem | None
    roles: dict[str, str]
    rows: int = 0
    first: Example | None = None
    warnings: tuple[Problem, ...] = ()


def preview(
    path: Path, field: str, mapping: Mapping[str, str], encoding: str | None, rows: int = PREVIEW_ROWS
) -> Preview:
    file = ExampleFile(path, field, mapping, encoding)
    try:
        roles = file.roles()
    except UserError as error:
        return Preview(file.name, file.columns, error.problems[0], {})
    first, dropped, count = None, [], 0
    for row in islice(file.rows, rows):
        count += 1
        entry = file.example(row, roles, None)
        if isinstance(entry, Dropped):
            dropped.append(entry)
        else:
            first = first or entry
    warnings = [*file.warnings]
    if dropped:
        warnings.append(Problem("rows_dropped", field, dropped=len(dropped), rows=count, reasons=summarise(dropped)))
    return Preview(file.name, file.columns, None, roles, count, first, tuple(warnings))
