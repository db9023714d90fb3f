"""Find the references in a file that names their column otherwise than the run's data did, such as `label`.

Such a file reads without fault as prompts alone, and would be evaluated without a score.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from core.config.options import Options
from core.config.yaml_text import column_override
from core.data.cells import as_text_or_json
from core.data.columns.labelled import labelled_readings
from core.data.columns.paths import MISSING, Columns, as_names, cell_at, has_column, top_column
from core.data.columns.shapes import (
    KTO_LABELS,
    METADATA_COLUMN,
    columns_of,
    named_keys,
    roles_are_compatible,
    sample_of,
)
from core.data.examples import RawText
from core.data.labels import LabelSet
from core.data.rows import Row, UnusableRow, column_key
from core.data.sets.dataset import DataSet
from core.data.source import HEAD_ROWS, Source
from core.locale import phrase
from core.problems import Choice, Problem, UserError
from core.runs.folder import RunFolder

_ANSWER_NAME = re.compile(
    r"((gold|true|correct|expected|ground|reference|target)[_ ]?)?"
    r"(labels?|targets?|class(es)?|categor(y|ies)|intents?|answers?|outputs?|responses?|solution|truth)"
    r"|gold|expected|reference"
)
_OF_A_MODEL = re.compile(r"(.*[_ ])?(predict(ion|ed)s?|confidence)([_ .].*)?")  # as in a file that Predict wrote
_NO_COLUMN = "(no column)"  # No file has it, so its rows are read as having no answers.
_ABOUT_COLUMNS = ("shape_unknown", "column_missing", "label_ambiguous", "data_not_for_stage")
_MIN_KNOWN = 0.5  # of a column's values, for it to hold the run's answers
_MAX_CHOICES = 5
_CHECKED_FILES = 20


def known_answers(run: RunFolder | None) -> list[str]:
    """A sample of the distinct short answers that a run trained on."""
    with suppress(OSError, ValueError):
        return json.loads(run.short_answers.read_bytes()) if run else []
    return []


def with_answer_column(dataset: DataSet, options: Options, known: Sequence[str]) -> DataSet:
    """The dataset, with `columns` that lead to its answers. `options` are the run's, and `known` its `known_answers`.

    It raises a question where a column may hold them, and adds a warning where one is merely left over.
    """
    stage = options.stage_spec
    is_preference_only = stage.dataset_type.has_rejected and not stage.generates
    if stage.dataset_type.is_plain_text or is_preference_only:
        return dataset
    file = _File.first_of(dataset, options)
    given = dict(dataset.columns)
    mapping = file.inherited(given) | given
    if "response" in given:
        if not (names := as_names(given["response"])):
            return file.without_answers(mapping)
        if not dataset.registry:
            file.require(names)
        return replace(dataset, columns=mapping)

    dataset = replace(dataset, columns=mapping) if given else dataset
    if not columns_of(file.head) or file.has_answers(dataset):
        return replace(dataset, warnings=(*dataset.warnings, *_unscored_files(dataset, options, mapping)))
    readings = {name: found for name in file.unused(mapping) if (found := file.with_answers_in(name, mapping))}
    with_known = [name for name in readings if file.holds_known(name, known)]
    named = [name for name in readings if _ANSWER_NAME.fullmatch(column_key(name))]
    # Any column may hold 0 and 1, or yes and no.
    sure = [name for name in with_known if name in named] or [name for name in with_known if file.holds_words(name)]
    if not (with_known or _are_labels(known)):
        sure = named
    if len(sure) == 1 and len(dataset.files) <= 1:
        return readings[sure[0]]
    if doubtful := [*dict.fromkeys([*with_known, *named])]:
        raise UserError(file.question("answers_unclear", doubtful))
    others = [name for name in readings or file.unused(mapping) if file.may_hold_answers(name)]
    if others and not file.is_plain_text(dataset):
        warning = file.question("answers_not_found", others)
        return replace(dataset, warnings=(*dataset.warnings, warning))
    return dataset


def _unscored_files(dataset: DataSet, options: Options, mapping: Mapping[str, Columns]) -> Iterator[Problem]:
    """A warning for each further file that has a column to spare and no answers. One mapping cannot suit both."""
    for name, path in islice(dataset.files.items(), 1, _CHECKED_FILES):
        with suppress(UserError):
            file = _File.first_of(replace(dataset, files={name: path}), options)
            unused = [*filter(file.may_hold_answers, file.unused(mapping))]
            if unused and not file.has_answers(file.dataset):
                yield Problem("answers_not_found", "columns", file=name, columns=", ".join(unused[:_MAX_CHOICES]))


def _are_labels(known: Sequence[str]) -> bool:
    """Whether a run has so few distinct answers that a column of others can hardly be its answers."""
    return 0 < len(known) <= HEAD_ROWS and not any(answer.startswith(("{", "[")) for answer in known)


@dataclass(frozen=True)
class _File:
    """A dataset's first file, and its first rows."""

    dataset: DataSet
    options: Options
    name: str
    head: list[Row]

    @staticmethod
    def first_of(dataset: DataSet, options: Options) -> "_File":
        source = Source(dataset, options, scanned_rows=HEAD_ROWS)
        name = source.names[0]
        return _File(dataset, options, name, list(islice(source.rows(name, quietly=True), HEAD_ROWS)))

    def inherited(self, given: Mapping[str, Columns]) -> dict[str, Columns]:
        """The run's own `columns`, as far as this file has them and the user has not said otherwise."""
        taken = named_keys(given, None)
        inherited = {}
        for role, columns in ({} if self.dataset.registry else self.options.columns).items():
            keys = [*map(column_key, as_names(columns))]
            is_free = taken.isdisjoint(keys) and all(roles_are_compatible(role, other) for other in given)
            if is_free and all(has_column(self.head, key) for key in keys):
                inherited[role] = columns
        return inherited

    def require(self, names: list[str]) -> None:
        """Refuse a misspelt name. In JSON, only a later row may have the column."""
        missing = {name for name in names if not has_column(self.head, column_key(name))}
        for row in Source(self.dataset, self.options).rows(self.name, quietly=True) if missing else ():
            if not (missing := {name for name in missing if not has_column([row], column_key(name))}):
                return
        if missing:
            found = ", ".join(columns_of(self.head)[:30])
            raise UserError(Problem("column_missing", "columns", file=self.name, column=min(missing), found=found))

    def without_answers(self, mapping: Mapping[str, Columns]) -> DataSet:
        unanswered = {role: columns for role, columns in mapping.items() if role != "response"}
        if self._conversation_column() and "prompt" not in unanswered:
            return replace(self.dataset, columns=unanswered | {"messages": self._conversation_column()})
        return replace(self.dataset, columns=unanswered | {"response": _NO_COLUMN})

    def has_answers(self, dataset: DataSet) -> bool:
        """Whether one of the first rows is read with a prompt and its answer."""
        try:
            for entry in islice(Source(dataset, self.options, scanned_rows=HEAD_ROWS).entries(), HEAD_ROWS):
                is_text = isinstance(entry.example, RawText) and not entry.example.prompt
                if entry.example and not is_text and "no_reference" not in entry.flags:
                    return True
        except UserError as error:
            return error.problems[0].code not in _ABOUT_COLUMNS  # Any other fault is to be told first.
        return False

    def is_plain_text(self, dataset: DataSet) -> bool:
        with suppress(UserError):
            return Source(dataset, self.options, HEAD_ROWS).layout(self.name, self.head).shape.kind == "text"
        return False

    def unused(self, mapping: Mapping[str, Columns]) -> list[str]:
        """The columns that have values and no role."""
        columns = columns_of(self.head)
        keys = named_keys(mapping, self.options.data_formatter_template)
        with suppress(UserError):
            source = Source(self.without_answers(mapping), self.options, HEAD_ROWS)
            keys |= {*source.layout(self.name, self.head).shape.used_keys}
        used = {top_column(key, [*map(column_key, columns)]) for key in keys}
        free = (name for name in columns if column_key(name) not in used and self._values(name))
        return [name for name in free if not _OF_A_MODEL.fullmatch(column_key(name))]

    def with_answers_in(self, column: str, mapping: Mapping[str, Columns]) -> DataSet | None:
        """The dataset with that column as its answers, if it can be read so."""
        if self.options.data_formatter_template:
            return None
        mapping = {**mapping, "response": column}
        attempts = [mapping]
        if messages := self._conversation_column():
            attempts.append(mapping | {"messages": messages})
        elif len(shapes := labelled_readings([row for row in self.head if not row.parse_error], mapping)) == 1:
            attempts.append({"prompt": shapes[0].roles["prompt"]} | mapping)
        datasets = (replace(self.dataset, columns=attempt) for attempt in attempts)
        return next(filter(self.has_answers, datasets), None)

    def holds_known(self, column: str, known: Sequence[str]) -> bool:
        """Whether its values are mostly the run's labels, or JSON objects with the run's keys."""
        values = self._values(column)
        if keys := {key for answer in known for key in _keys_of(answer)}:
            return sum(not keys.isdisjoint(_keys_of(value)) for value in values) >= _MIN_KNOWN * len(values)
        labels = LabelSet.of(known)
        return sum(bool(labels.indices(value)) for value in values) >= _MIN_KNOWN * len(values)

    def holds_words(self, column: str) -> bool:
        return any(value.lower() not in KTO_LABELS and any(map(str.isalpha, value)) for value in self._values(column))

    def may_hold_answers(self, column: str) -> bool:
        return not METADATA_COLUMN.fullmatch(column_key(column))

    def question(self, code: str, columns: list[str]) -> Problem:
        problem = Problem(code, "columns", file=self.name, columns=", ".join(columns[:_MAX_CHOICES]))
        if self.options.data_formatter_template:  # Its slots name the columns.
            return problem
        first = next(row for row in self.head if not row.parse_error)
        choices = [
            Choice(
                phrase("evaluate.answers_in", column=column),
                (column_override("response", column),),
                sample_of(first, [column_key(column)]),
            )
            for column in columns[:_MAX_CHOICES]
        ]
        return problem.asking([*choices, Choice(phrase("evaluate.no_answers"), (column_override("response", ""),))])

    def _conversation_column(self) -> str:
        names = ("messages", "conversations", "conversation")
        named = as_names(self.dataset.columns.get("messages") or self.options.columns.get("messages"))
        return next((name for name in (*named, *names) if has_column(self.head, column_key(name))), "")

    def _values(self, column: str) -> list[str]:
        texts = []
        for cell in (cell_at(row, column_key(column)) for row in self.head):
            with suppress(UnusableRow):
                texts.append("" if cell is MISSING else as_text_or_json(cell).strip())
        return [text for text in texts if text]


def _keys_of(answer: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        value = json.loads(answer)
        return [*value] if isinstance(value, dict) else []
    return []
