"""The validation and test rows that a run does not read: a folder's test file, or what a sample leaves of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from core.config.options import Options
from core.data.examples import Example
from core.data.prepare import PreparedData
from core.data.sets.dataset import DataSet
from core.data.source import Source
from core.problems import UserError

MOST_READ = 20_000  # rows of each


def unread_test_examples(data: PreparedData, options: Options) -> list[Example]:
    """The examples of those rows. A file that cannot be read, or has no answers, flatters no score and is left out."""
    reading = options.model_copy(update={"max_samples": None})
    examples: list[Example] = []
    for dataset in _unread_sets(data, options):
        with suppress(UserError):
            entries = islice(Source(replace(dataset, count=None), reading).entries(), MOST_READ)
            examples += [entry.example for entry in entries if entry.example]
    return examples


def _unread_sets(data: PreparedData, options: Options) -> Iterator[DataSet]:
    read = set()
    candidates = [held_out for dataset in data.datasets for held_out in dataset.held_out.values()]
    for dataset, encoded in zip(data.datasets, data.examples.sets, strict=True):
        is_sampled = encoded.metadata["rows"] in (dataset.count, options.max_samples)
        if dataset.option == "eval_dataset" and is_sampled:
            candidates.append(dataset)
        else:
            read |= _tables(dataset)
    for dataset in candidates:
        if not _tables(dataset) <= read:
            read |= _tables(dataset)
            yield dataset


def _tables(dataset: DataSet) -> set[tuple[Path, str | None]]:
    return {(path, dataset.sheet) for path in dataset.files.values()}
