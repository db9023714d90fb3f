"""Read from the data's files what a judge should know of model-made rows: their source passages, and their teachers."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from core.config.job_options import EvaluateOptions
from core.data.marks import SOURCE_PASSAGE, marks_of
from core.data.rows import Row, column_key
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.evaluate.cases import Case
from core.evaluate.start import data_options, evaluation_sets
from core.problems import UserError
from core.runs.model_ref import ModelRef


@dataclass
class Sources:
    passages: dict[int, str] = field(default_factory=dict)  # by the index of the case
    teachers: set[str] = field(default_factory=set)  # of the training rows, and of the evaluation's


def read_sources(model_ref: ModelRef, options: EvaluateOptions, cases: Sequence[Case]) -> Sources:
    """What can still be had. A run's data may be gone or edited, so a row must hold its case's reference."""
    by_row: dict[tuple[str, int], list[int]] = {}
    for index, case in enumerate(cases):
        by_row.setdefault((case.file, case.row), []).append(index)
    found = Sources()
    for name, row in _rows(model_ref, options):
        if teacher := marks_of(row.cells).teacher:
            found.teachers.add(teacher)
        for index in by_row.get((name, row.number), ()):
            passage = next((cell for key, cell in row.cells.items() if column_key(key) == SOURCE_PASSAGE), None)
            if isinstance(passage, str) and passage.strip() and _is_row_of(row, cases[index]):
                found.passages.setdefault(index, passage)
    return found


def _rows(model_ref: ModelRef, options: EvaluateOptions) -> Iterator[tuple[str, Row]]:
    """The rows of the evaluation's files, and then those of the run's."""
    sources = []
    with suppress(UserError, OSError):
        sources += [Source(one, data_options(model_ref, options)) for one in evaluation_sets(model_ref, options)]
    with suppress(UserError, OSError):
        sources += [Source(one, model_ref.options) for one in all_sets(model_ref.options)] if model_ref.run else []
    for source in sources:
        for name in source.dataset.files:
            with suppress(UserError, OSError):
                yield from ((name, row) for row in source.rows(name, quietly=True) if not row.parse_error)


def _is_row_of(row: Row, case: Case) -> bool:
    cells = json.dumps(row.cells, default=str)
    texts = [case.reference or case.prompt]
    if case.reference and "\n\n" not in case.prompt:  # Otherwise it may be a transcript, which no cell holds.
        texts.append(case.prompt)
    return all(json.dumps(line.strip())[1:-1] in cells for content in texts for line in content.splitlines())
