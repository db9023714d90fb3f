"""Read the rows whose labels are to be checked: their texts, their labels, and which of them are held out."""

from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.config.stages import CLASSIFY
from core.config.suspect_options import SuspectOptions
from core.data.columns.label_form import with_label_form
from core.data.columns.shapes import Shape
from core.data.examples import Conversation, Example, RawText, answer_text
from core.data.held_out.history import History
from core.data.held_out.prompts import Prompts
from core.data.held_out.split import Groups
from core.data.held_out.trainable import TrainableRow, trainable_rows
from core.data.labels import LabelSet, separator_named
from core.data.sets.file_splits import HELD_OUT, assign_splits
from core.data.sets.label_columns import with_label_columns
from core.model.baselines import covering_order
from core.problems import Problem, UserError
from core.runs.training_rows import prompt_text

_MAX_ROWS = 100_000
_MAX_CHARACTERS = 8_000_000
_MAX_CELLS = 20_000_000  # rows times labels
_READ_CHARACTERS = 2000  # of a text: its start and its end
_SHORTEST_BOILERPLATE = 30  # characters


class LabelledRow(NamedTuple):
    dataset: int  # an index into `dataset`
    file: str
    number: int
    text: str
    labels: tuple[str, ...]
    is_held_out: bool
    cells: dict[str, Any]
    shape: Shape


@dataclass(frozen=True)
class LabelledRows:
    rows: list[LabelledRow]  # all, or a sample if they are too many
    groups: np.ndarray  # for each row, a hash that its copies share
    labels: LabelSet
    total: int

    @property
    def targets(self) -> np.ndarray:
        targets = np.zeros((len(self.rows), len(self.labels.names)), bool)
        places = {name: place for place, name in enumerate(self.labels.names)}
        for at, row in enumerate(self.rows):
            targets[at, [places[label] for label in row.labels]] = True
        return targets


def as_classification(options: Options) -> Options:
    """Options that read the answers as labels, whichever stage will train on them."""
    return with_label_columns(options.model_copy(update={"stage": CLASSIFY.name, "streaming": False}))


def read_labelled_rows(options: SuspectOptions, history: History) -> LabelledRows:
    reading = with_label_form(as_classification(options))
    found = trainable_rows(reading, history)
    separator = separator_named(reading.label_separator)
    withheld = {*map(_place, found.withheld)}
    if separator and options.stage != CLASSIFY.name:  # Another stage drops blank answers, and so draws other rows.
        withheld |= {
            *map(_place, trainable_rows(reading.model_copy(update={"stage": options.stage}), history).withheld)
        }
    rows = sorted([*found.rows, *found.withheld], key=_place)
    answers = [answer_text(row.example) for row in rows]
    labels = LabelSet.of(answers, reading.multi_label is True, separator)
    if not labels.are_labels:
        raise UserError(Problem("suspects_no_labels", "dataset"))
    labels_of = {answer: tuple(labels.read(answer)) for answer in set(answers)}
    if len(set(labels_of.values())) < 2:
        raise UserError(Problem("suspects_one_label", "dataset"))

    texts = [*map(_shortened, _without_boilerplate([_text_of(row.example, options) for row in rows]))]
    given = [labels_of[answer] for answer in answers]
    chosen = _within_limits(texts, given, len(labels.names), options.max_checked_rows)
    test_files = {file for file in {row.file for row in rows} if _is_test_file(file, options)}
    checked = [
        LabelledRow(
            options.dataset.index(rows[at].source.dataset.entry),
            rows[at].file,
            rows[at].row.number,
            texts[at],
            given[at],
            _place(rows[at]) in withheld or rows[at].file in test_files,
            rows[at].row.cells,
            rows[at].source.layouts[rows[at].file].shape,
        )
        for at in chosen
    ]
    return LabelledRows(checked, Groups.of(Prompts.of(rows[at].example for at in chosen)).hashes, labels, len(rows))


def _place(row: TrainableRow) -> tuple[str, str, int]:
    return row.source.dataset.entry, row.file, row.row.number


def _is_test_file(file: str, options: Options) -> bool:
    """Whether its name says that it is held out, although `dataset` names it."""
    return assign_splits([file], options.file_splits)[file] in HELD_OUT


def _text_of(example: Example, options: Options) -> str:
    return prompt_text(example, options.default_system) if isinstance(example, Conversation | RawText) else ""


def _without_boilerplate(texts: list[str]) -> list[str]:
    """The texts without a long start or end that all share, such as an instruction. It is cut between words."""
    start = _whole_words(commonprefix(texts))  # noqa: RUF071 - These are no paths.
    end = _whole_words(commonprefix([text[start:][::-1] for text in texts]))  # noqa: RUF071
    return [text[start : len(text) - end].strip() for text in texts]


def _whole_words(shared: str) -> int:
    length = max(shared.rfind(" "), shared.rfind("\n")) + 1
    return length if length >= _SHORTEST_BOILERPLATE else 0


def _shortened(text: str) -> str:
    half = _READ_CHARACTERS // 2
    whole = text if len(text) <= _READ_CHARACTERS else f"{text[:half]} … {text[-half:]}"
    return whole.encode(errors="replace").decode()


def _within_limits(texts: list[str], labels: list[tuple[str, ...]], label_count: int, limit: int | str) -> list[int]:
    """The rows to check: all, or as many as bound the time and the memory."""
    order = covering_order(labels)
    if limit == AUTO:
        fitting = int(np.searchsorted(np.cumsum([len(texts[row]) for row in order]), _MAX_CHARACTERS, "right"))
        limit = min(fitting, _MAX_ROWS, _MAX_CELLS // label_count)
    return sorted(order[: int(limit)])
