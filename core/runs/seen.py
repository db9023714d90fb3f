"""The prompts that a model has seen in training: in its own run, and in the runs that it was built on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from core.config.jobs import EXPORT
from core.config.options import Options
from core.config.yaml_text import read_config
from core.data.examples import Example
from core.data.held_out.history import History, StoredSplit
from core.data.held_out.prompts import Prompts
from core.data.held_out.split import Groups
from core.data.held_out.stored import HeldOutSource
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import find_sets
from core.data.source import Source
from core.files import digest, replace_file
from core.problems import Problem, UserError
from core.runs import log
from core.runs.checkpoints import all_checkpoints
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.runs.released_data import with_released_reading
from core.runs.stored import stored_options
from core.runs.trace import cached_examples
from core.runs.workspace import Workspace

UNKNOWN = "trained_prompts_unknown"
_HASH = np.dtype("<u8")
_SPLIT_OPTIONS = ("dataset", "eval_dataset", "dataset_seed", "max_samples", "streaming")


def write_prompts(file: Path, hashes: np.ndarray) -> None:
    replace_file(file, np.unique(hashes).astype(_HASH).tobytes())


def read_prompts(file: Path) -> np.ndarray:
    """The stored hashes, without one that a crash left half appended."""
    content = file.read_bytes() if file.exists() else b""
    return np.frombuffer(content, _HASH, len(content) // _HASH.itemsize)


def history_for_options(options: Options, workspace: Workspace) -> History:
    """What a new run of these options must respect."""
    return _seen_by_start(options.model_name_or_path, options.adapter_name_or_path, workspace, ())


def history_for_run(run: RunFolder) -> History:
    """What a run must respect when it starts or resumes."""
    record = run.read_record()
    is_kept = run.inherited_prompts.exists()
    kept = History(read_prompts(run.inherited_prompts), pinned=read_prompts(run.pinned_prompts))
    history = kept if is_kept else _seen_by_parent(record, ())
    return replace(history, split=stored_split(run) or _split_of_earlier_trial(run, record), test=_test_prompts(run))


def _test_prompts(run: RunFolder) -> Prompts | None:
    if not run.test_rows.exists():
        return None
    return Prompts.of(
        entry.example for entry in HeldOutSource(run.test_rows, stored_options(run)).entries() if entry.example
    )


def seen_by_model(name: str, workspace: Workspace, descendants: tuple[Path, ...] = ()) -> History:
    """What the model in a folder has seen, if it is a run's, a checkpoint's, or an export in the place it was put."""
    folder = Path(name)
    if not folder.is_absolute():
        return History()
    for run in (RunFolder(folder), RunFolder(folder.parent)):
        is_job = run.is_run() and not run.read_record().job_kind.trains
        if run.trained_prompts.exists() or (run.is_run() and not is_job):
            return seen_by_run(run, descendants)
    source = exported_from(folder, workspace)
    return seen_by_run(source[0], descendants) if source else History()


def seen_by_run(run: RunFolder, descendants: tuple[Path, ...] = ()) -> History:
    """What a run and its ancestors trained on. A run that kept no hashes has them derived from its data."""
    if run.path in descendants:  # A run was deleted, and one that was built on it took its place.
        return History()
    if run.trained_prompts.exists():
        warnings = run.read_record().warnings if run.is_run() else []
        unknown = (Problem.from_json(warning) for warning in warnings if warning["code"] == UNKNOWN)
        return History(read_prompts(run.trained_prompts), tuple(unknown), pinned=read_prompts(run.pinned_prompts))
    record = run.read_record()
    inherited = _seen_by_parent(record, (*descendants, run.path))
    hashes, is_certain = _derive(run)
    doubts = () if is_certain else (Problem(UNKNOWN, run=record.name),)
    return History(np.concatenate([inherited.trained, hashes]), inherited.warnings + doubts)


def stored_split(run: RunFolder) -> StoredSplit | None:
    record = run.read_record()
    if not (run.held_out.exists() and (record.data or record.was_rebuilt)):
        return None
    checkpoints = all_checkpoints(run)
    return StoredSplit(
        validation=np.load(run.held_out),
        fingerprint=record.fingerprints.get("data"),
        examples=record.data["examples"] if record.data else None,
        by_prompt=record.encoded.get("by_prompt", not record.encoded["sets"] and run.trained_prompts.exists()),
        folders=[*map(Path, record.encoded["sets"])],
        checkpoint=checkpoints[-1].path if checkpoints else None,
    )


def trained_examples(run: RunFolder) -> Iterator[Example]:
    """The rows that `trained_rows.jsonl` names, read from the run's data as it is now."""
    options = with_released_reading(stored_options(run), run).model_copy(update={"max_samples": None})
    rows = {(name, number) for event in log.read_all(run.trained_rows) for name, number, _ in event["rows"]}
    for dataset in find_sets(options, "dataset"):
        source = Source(dataset, options)
        names = set(source.names)
        wanted = {row for row in rows if row[0] in names}
        for entry in source.entries() if wanted else ():
            row = (source.names[entry.file], entry.row.number)
            if row in wanted and entry.example:
                yield entry.example
            wanted.discard(row)
            if not wanted:  # A stream may have no end.
                break


def has_same_data(run: RunFolder) -> bool:
    """Whether the run's data files are known to be as they were when it trained."""
    return is_unchanged(run, find_sets(with_released_reading(stored_options(run), run), "dataset"))


def _seen_by_parent(record: RunRecord, descendants: tuple[Path, ...]) -> History:
    return _seen_by_start(record.model, record.started_from, Workspace.of(record), descendants)


def _seen_by_start(model: str, adapter: str | None, workspace: Workspace, descendants: tuple[Path, ...]) -> History:
    """What the model and the adapter that a run starts from have seen.

    A run's adapter has its base model's hashes too. Another tool's has none.
    """
    history = seen_by_model(adapter, workspace, descendants) if adapter else History()
    if len(history.trained):
        return history
    of_model = seen_by_model(model, workspace, descendants)
    return replace(of_model, warnings=history.warnings + of_model.warnings)


def _derive(run: RunFolder) -> tuple[np.ndarray, bool]:
    """The hashes of the rows that the run trained on, and whether its files are known to be as they were then."""
    if run.trained_rows.exists():
        with suppress(UserError, OSError):
            prompts = Prompts.of(trained_examples(run))
            if len(prompts.counts):
                hashes = prompts.identities(Groups.of(prompts).generic)
                return hashes, has_same_data(run)
    return np.empty(0, _HASH), False


def is_unchanged(run: RunFolder, datasets: list[DataSet]) -> bool:
    """Whether the datasets' files are as they were when the run trained on them."""
    files = [file for dataset in datasets for file in dataset.files.values()]
    if examples := cached_examples(run):
        recorded = {content for encoded in examples.sets for content in encoded.metadata["content"]}
        return all(digest(file) in recorded for file in files)
    created = datetime.fromisoformat(run.read_record().created_at).timestamp()
    return all(file.stat().st_mtime <= created for file in files)


def exported_from(folder: Path, workspace: Workspace) -> tuple[RunFolder, int | None] | None:
    """The run that was last exported or saved to this folder, and the step if that was of a checkpoint.

    An export does not carry the hashes: whoever got it could test with them whether a guessed prompt was in the data.
    """
    found = []
    for run in workspace.folders():
        with suppress(UserError):
            for record in (job.read_record() for job in (run, *run.jobs_of(EXPORT))):
                if str(folder) in (record.export_dir, record.save_model_dir) and record.summary:
                    found.append((record.created_at, run, record.checkpoint))
    return max(found, key=lambda entry: entry[0])[1:] if found else None


def _split_of_earlier_trial(run: RunFolder, record: RunRecord) -> StoredSplit | None:
    """The split by rows that another trial of the run's sweep has stored, if any.

    A sweep that was begun with a split by rows goes on with it, since its trials are ranked against each other.
    """
    if not record.sweep:
        return None
    for other in Workspace.of(record).folders():
        with suppress(UserError):
            sweep = other.read_record().sweep
            split = stored_split(other) if sweep and sweep["id"] == record.sweep["id"] else None
            if split and not split.by_prompt and _split_settings(other) == _split_settings(run):
                return replace(split, fingerprint=None, folders=[], checkpoint=None)
    return None


def _split_settings(run: RunFolder) -> list[object]:
    options = with_released_reading(stored_options(run), run)
    return [read_config(run.config).get("val_size"), *(getattr(options, key) for key in _SPLIT_OPTIONS)]
