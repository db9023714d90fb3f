"""Divide auto's data: the test rows, which no trial sees, and the validation rows, which choose the winner."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.config.access import Access
from core.config.auto_options import AutoOptions
from core.config.declaration import AUTO
from core.config.options import Options
from core.data.held_out.draw import Pool, draw
from core.data.held_out.marked import MarkedExamples
from core.data.held_out.prompts import Prompts
from core.data.held_out.split import Groups, wanted_count
from core.data.held_out.stored import HeldOutRow
from core.data.sample import Sample, sample_of
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import TEST, VALIDATION, assign_splits
from core.data.sets.resolve import find_entries, find_sets
from core.data.source import HEAD_ROWS, Source
from core.data.task import Task
from core.problems import Problem, UserError

FEWEST_ROWS = 20
_TEST_SHARE = 0.08
_VALIDATION_SHARE = 0.05
# Fewer rows than these say nothing; but of very few rows, a fifth is the most that each may take.
_LEAST_TEST = 40
_LEAST_VALIDATION = 20
_LARGEST_SHARE = 0.2
# For each second of the limit, on a CPU: the text that the smallest model could train on at best, and the text that
# may validate, for a classifier and for a model that generates.
_TRAINED_BYTES_PER_SECOND = 20_000
_CLASSIFIED_BYTES_PER_SECOND = 300
_GENERATED_BYTES_PER_SECOND = 100
_GPU_SPEEDUP = 20
_FEWEST_KEPT_ROWS = 2000


@dataclass(frozen=True)
class Limits:
    """The most rows that are worth their time."""

    train: int
    validation: int
    test: int


@dataclass(frozen=True)
class Division:
    test: list[HeldOutRow]
    has_own_test: bool
    train_rows: int
    validation_rows: int
    values: dict[str, Any]  # the options that give every trial the same training and validation rows


def limits_for(task: Task, seconds: float, on_gpu: bool, generates: bool) -> Limits:
    rows_per_byte = seconds * (_GPU_SPEEDUP if on_gpu else 1) / max(task.prompt_bytes + task.answer_bytes, 1)
    train = max(int(_TRAINED_BYTES_PER_SECOND * rows_per_byte), _FEWEST_KEPT_ROWS)
    speed = _GENERATED_BYTES_PER_SECOND if generates else _CLASSIFIED_BYTES_PER_SECOND
    validation, test = ((200, 500) if on_gpu else (64, 200)) if generates else (500, 1000)
    return Limits(train, min(validation, max(int(speed * rows_per_byte), _LEAST_VALIDATION)), test)


def divide(options: Options, auto: AutoOptions, limits: Limits, access: Access) -> Division:
    """Choose the test rows, and size training and validation. `options` must read the data as the trials will."""
    datasets = find_sets(options, "dataset")
    validation_sets = find_sets(options, "eval_dataset")
    test_sets = find_entries(auto.test_dataset or [], "test_dataset", options.dataset_dir, access, options.file_splits)
    if not test_sets and validation_sets and all(map(_is_named_test, validation_sets)):
        test_sets, validation_sets = validation_sets, []
    if not validation_sets and options.val_size == AUTO:
        validation_sets = _own_split(datasets, VALIDATION, options)
    test_sets = test_sets or _own_split(datasets, TEST, options)

    samples = [sample_of(Source(dataset, options, HEAD_ROWS)) for dataset in datasets]
    pool = [row for sample in samples for row in sample.rows]
    total = sum(sample.total for sample in samples)
    if total < FEWEST_ROWS:
        raise UserError(Problem("auto_needs_rows", "dataset", rows=total, fewest=FEWEST_ROWS))
    marks = MarkedExamples.of(row.marks for row in pool)
    real = round(total * float(marks.is_drawn_from.mean()))  # Made and added rows change no size.
    if real < FEWEST_ROWS and not (test_sets and validation_sets):
        raise UserError(Problem("auto_needs_real_rows", "dataset", rows=real, fewest=FEWEST_ROWS))
    if test_sets:
        test = [row for dataset in test_sets for row in _held_out_sample(dataset, options).rows]
        test = [test[index] for index in MarkedExamples.of(row.marks for row in test).testable(np.arange(len(test)))]
        _check_test(test, pool)
    else:
        test = _drawn(pool, _size(auto.test_size, real, _TEST_SHARE, _LEAST_TEST, limits.test), options)
        total -= len(test)
        real -= len(test)

    values: dict[str, Any] = {}
    if total > limits.train and not (options.max_samples or any(dataset.count for dataset in datasets)):
        counts = [max(round(sample.total * limits.train / total), 1) for sample in samples]
        values["dataset"] = [f"{dataset.entry}#{count}" for dataset, count in zip(datasets, counts, strict=True)]
        real = round(real * limits.train / total)
        total = limits.train
    if validation_sets:
        counts = [_held_out_sample(dataset, options).total for dataset in validation_sets]
        most = max(limits.validation // len(counts), 1)
        values["eval_dataset"] = [
            f"{dataset.entry}#{most}" if count > most and not dataset.count else dataset.entry
            for dataset, count in zip(validation_sets, counts, strict=True)
        ]
        return Division(test, bool(test_sets), total, sum(min(count, most) for count in counts), values)
    validation = _size(options.val_size, real, _VALIDATION_SHARE, _LEAST_VALIDATION, limits.validation)
    if not 0 < validation < total:
        raise UserError(Problem("sweep_needs_validation", "val_size"))
    values |= {"eval_dataset": None, "val_size": validation}
    return Division(test, bool(test_sets), total - validation, validation, values)


def _size(given: float | str, total: int, share: float, least: int, most: int) -> int:
    if given != AUTO:
        return wanted_count(given, total)
    return min(max(round(share * total), min(least, int(_LARGEST_SHARE * total))), most)


def _drawn(pool: list[HeldOutRow], count: int, options: Options) -> list[HeldOutRow]:
    """Draw the test rows: whole prompts, stratified where the answers are labels.

    Made rows claim none of them, or too few might be left for validation. The trials leave such rows out instead.
    """
    marks = MarkedExamples.of(row.marks for row in pool)
    rows = [row for row, is_kept in zip(pool, marks.is_drawn_from | marks.is_pinned, strict=True) if is_kept]
    unclaiming = (row.marks._replace(made_from=()) for row in rows)
    indices = draw(Pool.of([row.example for row in rows], unclaiming), count, options.dataset_seed + 1)
    if not 0 < len(indices) < len(rows):
        raise UserError(Problem("auto_needs_test", "test_size"))
    return [rows[index] for index in indices]


def _check_test(test: list[HeldOutRow], pool: list[HeldOutRow]) -> None:
    """Refuse test rows that are none, or that hold most of the training prompts, which training would leave out."""
    if not test:
        raise UserError(Problem("nothing_to_evaluate", "test_dataset"))
    prompts = Prompts.of(row.example for row in pool)
    tested = Prompts.of(row.example for row in test).identities(Groups.of(prompts).generic)
    if prompts.found_in(tested)[prompts.last].mean() > 0.5:
        raise UserError(Problem("test_is_training_data", "test_dataset"))


def _is_named_test(dataset: DataSet) -> bool:
    if dataset.entry.endswith(f"@{TEST}"):
        return True
    return bool(dataset.files) and {*assign_splits(dataset.files, {}).values()} == {TEST}


def _own_split(datasets: list[DataSet], split: str, options: Options) -> list[DataSet]:
    """The datasets' files of this split that have answers. A competition's test file has none."""
    found = []
    for held_out in (dataset.held_out[split] for dataset in datasets if split in dataset.held_out):
        try:
            found += [held_out] if _held_out_sample(held_out, options).rows else []
        except UserError as error:
            if error.problems[0].code not in ("shape_unknown", "column_missing", "data_not_for_stage", "data_empty"):
                raise
    return found


def _held_out_sample(dataset: DataSet, options: Options) -> Sample:
    """Sample a held-out set. It may lack the training data's `columns`, if its own names tell what they hold."""
    reading = options.model_copy(update={"eval_dataset": [dataset.entry], "max_samples": None})
    return sample_of(Source(dataset, reading, HEAD_ROWS))
