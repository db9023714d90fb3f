"""Which rows a run of a config would train on, found without a tokenizer. Only those may be shown to a teacher."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.config.options import Options
from core.data.cache import STREAM_AUDIT_ROWS
from core.data.columns.label_form import with_label_form
from core.data.columns.types import with_column_types
from core.data.examples import Conversation, Example
from core.data.held_out.draw import Pool, draw
from core.data.held_out.history import History
from core.data.held_out.prompts import NO_HASHES, Prompts
from core.data.labels import LabelForm
from core.data.marks import Marks
from core.data.rows import Row
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import find_sets
from core.data.sets.validation_files import with_validation_files
from core.data.source import Entry, Source
from core.data.tokens.classification import answer_of


class TrainableRow(NamedTuple):
    source: Source  # Its `layouts[file]` has the roles of the row's columns.
    file: str
    row: Row
    example: Example
    flags: set[str]
    marks: Marks
    hashes: tuple[int, ...] = ()  # for the `made_from` of a row that derives from this one


@dataclass(frozen=True)
class TrainableRows:
    rows: list[TrainableRow]  # in the order of the files
    withheld: list[TrainableRow]  # the other usable rows of the training datasets
    unusable: int
    # The hashes of the held-out, validation and test prompts. A made row must not repeat one: see `Prompts.found_in`.
    withheld_prompts: np.ndarray


def trainable_rows(options: Options, history: History | None = None, answers_optional: bool = False) -> TrainableRows:
    """Read the datasets of located options, and split them as a run would.

    With `answers_optional`, rows without an answer are kept. A run would drop them, so they take no part in the split.
    A row that only a tokenizer finds unusable can shift the split by a row; `made_from` then keeps the two apart.
    """
    history = history or History()
    options = with_label_form(with_column_types(with_validation_files(options)))
    datasets = [replace(dataset, answers_optional=answers_optional) for dataset in find_sets(options, "dataset")]
    rows: list[TrainableRow] = []
    numbers: list[int] = []
    is_splittable: list[bool] = []
    unusable = 0
    for number, dataset in enumerate(datasets):
        source = Source(dataset, options)
        for index, entry in enumerate(_entries(source, options)):
            if not entry.example:
                unusable += 1
                continue
            name = source.names[entry.file]
            rows.append(TrainableRow(source, name, entry.row, entry.example, entry.flags, entry.marks))
            numbers.append(number)
            is_answered = "no_reference" not in entry.flags or options.is_online
            is_splittable.append(is_answered and not (options.streaming and index >= STREAM_AUDIT_ROWS))
    if not rows:
        return TrainableRows([], [], unusable, NO_HASHES)

    everything = _pool(rows, numbers, options)
    tested = everything.test_hashes(history.test)
    withheld = [tested, _prompts_of_test_files(datasets, options, everything)]
    splittable = np.flatnonzero(is_splittable).tolist()
    if splittable and not options.eval_dataset:
        pool = _pool([rows[index] for index in splittable], [numbers[index] for index in splittable], options)
        is_held_out = np.zeros(len(splittable), bool)
        is_held_out[draw(pool, options.val_size, options.dataset_seed, history.trained, tested)] = True
        withheld.append(pool.hashes_of(is_held_out))
    withheld_prompts = np.unique(np.concatenate(withheld))

    hidden = set(everything.revealing(withheld_prompts).tolist())
    rows = [row._replace(hashes=hashes) for row, hashes in zip(rows, _hashes(everything), strict=True)]
    shown = [row for index, row in enumerate(rows) if index not in hidden]
    return TrainableRows(shown, [rows[index] for index in sorted(hidden)], unusable, withheld_prompts)


def _entries(source: Source, options: Options) -> Iterator[Entry]:
    if options.streaming:
        return islice(source.entries(), source.max_rows)
    return source.entries(source.sample(source.count_rows()))


def _pool(rows: list[TrainableRow], datasets: list[int], options: Options) -> Pool:
    pool = Pool.of([row.example for row in rows], (row.marks for row in rows))
    pool = replace(pool, datasets=np.array(datasets))
    label_form = LabelForm.of(options)
    if not label_form:
        return pool
    answers = [answer_of(row.example) if isinstance(row.example, Conversation) else "" for row in rows]
    return replace(pool, answers=answers, label_form=label_form)


def _prompts_of_test_files(datasets: list[DataSet], options: Options, pool: Pool) -> np.ndarray:
    """The last prompts of `eval_dataset` and of the datasets' own held-out files, except those pinned to training."""
    own = [held_out for dataset in datasets for held_out in dataset.held_out.values()]
    reading = options.model_copy(update={"max_samples": None})
    examples = [
        entry.example
        for dataset in (*find_sets(options, "eval_dataset"), *own)
        for entry in Source(replace(dataset, answers_optional=True, count=None), reading).entries()
        if entry.example
    ]
    prompts = Prompts.of(examples)
    hashes = prompts.identities(pool.groups.generic)[prompts.last]
    return np.setdiff1d(hashes, pool.hashes_of(pool.marks.is_pinned))


def _hashes(pool: Pool) -> Iterator[tuple[int, ...]]:
    """Each example's prompts, without the openings, and all that the example derives from itself."""
    identities = pool.prompts.identities(pool.groups.generic).tolist()
    is_opening = pool.groups.is_opening.tolist()
    for index, (last, count) in enumerate(zip(pool.prompts.last.tolist(), pool.prompts.counts.tolist(), strict=True)):
        own = [identities[turn] for turn in range(last - count + 1, last) if not is_opening[turn]]
        yield (*own, identities[last], *pool.marks[index].made_from)
