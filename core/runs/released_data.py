"""Migrate the options of a run that began before `file_splits` existed, so that it resumes on the same rows.

Such a run decided by rules of its own which files of a folder to read, and what a `label` column means. It also
read hidden rows, left unknown columns out of the prompt, and guessed encodings that would now be asked for.
"""

import re
from itertools import islice
from pathlib import Path

from core.config.options import Options
from core.config.yaml_text import apply_overrides, read_config
from core.data.columns.label import label_of
from core.data.columns.paths import Columns
from core.data.read import RICH_TEXT_FORMATS, format_of
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import IGNORE, TRAIN
from core.data.sets.resolve import all_sets, find_entries, split_entry
from core.data.sets.split_selector import ALL
from core.data.source import HEAD_ROWS, Source
from core.problems import UserError, choices_of
from core.runs.folder import RunFolder

_LEFT_OUT = re.compile(r"(?<![a-z])(test|val|valid|validation|eval|dev)(?![a-z])", re.IGNORECASE)
_TABLE_FORMATS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".arrow")
_VERDICTS = {"true", "false", "good", "bad"}


def with_released_reading(options: Options, run: RunFolder) -> Options:
    """The options, with what those rules decided spelt out. Those of any later run come back as they are."""
    if not run.resolved.exists() or "file_splits" in read_config(run.resolved):
        return options
    file_splits: dict[str, str] = {}
    for entry in options.dataset:
        files = _whole(entry, options).files
        plain_text = [name for name, file in files.items() if format_of(file) not in RICH_TEXT_FORMATS]
        read = [name for name, file in files.items() if format_of(file) in _TABLE_FORMATS] or plain_text
        trained = [name for name in read if "train" in name.lower() or not _LEFT_OUT.search(name)] or read
        file_splits |= {name: TRAIN if name in trained else IGNORE for name in files}
    options = options.model_copy(update={"read_hidden_rows": True, "dataset_encoding": _encodings(options, run)})
    validation = options.eval_dataset and [_whole(entry, options).entry for entry in options.eval_dataset]
    options = options.model_copy(update={"file_splits": file_splits, "eval_dataset": validation})
    for dataset in all_sets(options):
        while (columns := _answered_columns(dataset, options)) != options.columns:
            options = options.model_copy(update={"columns": columns})
    return options


def _encodings(options: Options, run: RunFolder) -> str | dict[str, str] | None:
    """The encoding that was named; or by file, those that were guessed, which the run's warnings give."""
    if options.dataset_encoding or not run.record_file.exists():
        return options.dataset_encoding
    warnings = (warning["values"] for warning in run.read_record().warnings if warning["code"] == "guessed_encoding")
    guessed = {values["file"]: values["encoding"] for values in warnings}
    entries = [*options.dataset, *(options.eval_dataset or [])] if guessed else []
    files = [file for entry in entries for file in _whole(entry, options).files.values()]
    return {str(file): guessed[file.name] for file in files if file.name in guessed} or None


def _whole(entry: str, options: Options) -> DataSet:
    """An entry's dataset, with all the data files of a folder."""
    is_on_hub = "/" in entry and not Path(entry).is_absolute()
    [dataset] = find_entries([entry if is_on_hub else split_entry(entry, ALL)], "dataset", options.dataset_dir, None)
    return dataset


def _answered_columns(dataset: DataSet, options: Options) -> dict[str, Columns]:
    """`columns`, with the first question that the dataset raises about them answered as those rules did."""
    source = Source(dataset, options)
    for name in source.names:
        try:
            head = list(islice(source.rows(name), HEAD_ROWS))
            source.layout(name, head)
        except UserError as error:
            question = error.problems[0]
            if question.code == "label_ambiguous":
                labels = {*filter(None, map(label_of, head))}
                return options.columns | {"kto_tag": "label" if labels and labels <= _VERDICTS else ""}
            if question.code == "prompt_incomplete":
                return apply_overrides({"columns": {**options.columns}}, choices_of(question)[-1].overrides)["columns"]
    return options.columns
