"""Make a dataset's own validation or test files the run's validation data, and say what becomes of held-out files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.excerpts import first_few
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import IGNORE, split_choice
from core.data.sets.resolve import find_sets
from core.data.source import HEAD_ROWS, Source
from core.problems import Problem, UserError

MOST_VALIDATED = 1000  # Of more rows than this, a sample validates, or validating would take longer than training.


def with_validation_files(options: Options) -> Options:
    """The options with `eval_dataset` set to the held-out files, unless the user chose. They must be located."""
    found = [_validation_set(dataset, options) for dataset in find_sets(options, "dataset")]
    entries = [_sampled_entry(dataset, options) for dataset in found if dataset]
    return options.model_copy(update={"eval_dataset": entries}) if entries else options


def held_out_notes(dataset: DataSet, options: Options) -> Iterator[Problem]:
    """Which of a training dataset's files validate, and which are kept apart."""
    automatic = _validation_set(dataset, options)
    entries = [_sampled_entry(automatic, options)] if automatic else options.eval_dataset or []
    validating: list[str] = []
    sampled: list[str] = []
    kept: list[str] = []
    for held_out in dataset.held_out.values():
        for name, path in held_out.files.items():
            shown = _shown(name, held_out)
            if f"{held_out.entry}#{MOST_VALIDATED}" in entries:
                sampled.append(shown)
            elif held_out.entry in entries or str(path) in entries:
                validating.append(shown)
            else:
                kept.append(shown)
    if validating:
        yield Problem("validates_on_files", "eval_dataset", files=first_few(validating))
    if sampled:
        yield Problem("validates_on_sample", "eval_dataset", files=first_few(sampled), count=f"{MOST_VALIDATED:,}")
    if kept:
        yield Problem("files_held_out", dataset.option, files=first_few(kept), name=dataset.name)


def seen_files_question(datasets: Sequence[DataSet]) -> Problem | None:
    """For validation data of which every prompt is trained on: a question, unless the user chose other files for it."""
    own = {held_out.entry for dataset in datasets for held_out in dataset.held_out.values()}
    validating = [dataset for dataset in datasets if dataset.option == "eval_dataset"]
    if not all(dataset.entry.removesuffix(f"#{MOST_VALIDATED}") in own for dataset in validating):
        return None
    names = [_shown(name, dataset) for dataset in validating for name in dataset.files]
    return Problem("held_out_files_seen", "dataset", files=first_few(names)).asking([split_choice(names, IGNORE)])


def _shown(name: str, dataset: DataSet) -> str:
    """A file's name with its sheet or list, as `file_splits` takes it."""
    return f"{name}:{dataset.sheet}" if dataset.sheet else name


def _validation_set(dataset: DataSet, options: Options) -> DataSet | None:
    if options.eval_dataset or options.val_size != AUTO:
        return None
    return next((held_out for held_out in dataset.held_out.values() if _has_answers(held_out, options)), None)


def _sampled_entry(dataset: DataSet, options: Options) -> str:
    source = Source(dataset, options)
    rows = chain.from_iterable(map(source.rows, source.names))
    with suppress(UserError):  # It is raised again when the file is read as validation data.
        if next(islice(rows, MOST_VALIDATED, None), None):
            return f"{dataset.entry}#{MOST_VALIDATED}"
    return dataset.entry


def _has_answers(dataset: DataSet, options: Options) -> bool:
    """Whether its first rows give an example. A competition's test file has no answers, and cannot validate."""
    as_validation = options.model_copy(update={"eval_dataset": [dataset.entry]})  # `columns` need not fit it then.
    try:
        source = Source(dataset, as_validation, scanned_rows=HEAD_ROWS)
        return any(entry.example for entry in islice(source.entries(), HEAD_ROWS))
    except UserError as error:
        # Any other fault is the user's to mend, and is raised again when the file is read as validation data.
        return error.problems[0].code not in ("shape_unknown", "column_missing", "data_not_for_stage", "data_empty")
