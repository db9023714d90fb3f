"""Queue a search for wrong labels, and find the searches that some data has had."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import xxhash

from core.config.access import Access
from core.config.check import validated
from core.config.compat.llamafactory import from_llamafactory
from core.config.jobs import SUSPECTS
from core.config.options import OPTIONS, Options
from core.config.suspect_options import OWN_OPTIONS, SuspectOptions
from core.data.sets.resolve import locate
from core.data.task import Task, see_task
from core.gpus import CPU
from core.mend.editor import Editor, editors_of
from core.predict.target import require_creatable
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.stored import stored_values
from core.runs.uploads import hold_uploads
from core.runs.workspace import Workspace
from core.scheduler.jobs import queue_job
from core.scheduler.queue import devices_wanted
from core.scheduler.request import JobRequest
from core.suspects.results import SuspectsFolder

_SPLIT_OPTIONS = ("eval_dataset", "val_size", "dataset_seed", "max_samples", "file_splits")
_USED = {name for name, option in OPTIONS.items() if option.metadata.group == "reading"}
_USED |= {*_SPLIT_OPTIONS, "dataset", "stage", "multi_label", "label_separator", "default_system"}
_USED |= {"model_name_or_path", "adapter_name_or_path", "use_cpu", "cache_dir", "model_hub", "trust_remote_code"}


def start_suspects(request: JobRequest) -> RunFolder:
    """Queue the job; or return the one with the same options that is queued or running already."""
    options = options_for(request.values, request.access)
    if options.output_file:
        _check_target(options.output_file)
    task = see_task(options)
    if task and not has_labels(task, options):
        raise UserError(Problem("suspects_no_labels", "dataset"))
    if task and task.has_images:
        raise UserError(Problem("suspects_images", "dataset"))
    editors = editors_of(request.workspace, options)
    if options.apply and (on_hub := next((editor for editor in editors if editor.dataset.hub), None)):
        raise UserError(Problem("mend_hub", "dataset", name=on_hub.dataset.entry))
    with request.workspace.locked():
        hold_uploads(request.workspace, str([options.dataset, options.eval_dataset]), request.access.who)
    wanted = devices_wanted(options, 1)
    return queue_job(
        request,
        options,
        dataset=options.dataset,
        fingerprints={"data": _data_key(editors, options), "split": split_key(editors, options)},
        wants=None if wanted["among"] == [CPU] else wanted | {"or_none": True},
    )


def options_for(values: Mapping[str, Any], access: Access) -> SuspectOptions:
    """Those of a config's options that matter here, located."""
    own = {key: value for key, value in values.items() if key in OWN_OPTIONS}
    training, _ = from_llamafactory({key: value for key, value in values.items() if key not in own})
    used = {key: value for key, value in training.items() if key in _USED or key not in OPTIONS}
    options = locate(validated(SuspectOptions, used | own), access)
    assert isinstance(options, SuspectOptions)
    return options


def options_of(job: RunFolder) -> SuspectOptions:
    return validated(SuspectOptions, stored_values(job))


def has_labels(task: Task, options: Options) -> bool:
    """Whether the answers look like labels, or the user has said that they are."""
    return task.has_labels or options.stage_spec.dataset_type.has_classes


def jobs_for(workspace: Workspace, editors: Sequence[Editor], options: Options) -> list[SuspectsFolder]:
    """The jobs on any version of this data, newest first."""
    key = _data_key(editors, options)
    jobs = RunFolder(workspace.path).jobs_of(SUSPECTS)
    return [SuspectsFolder(job.path) for job in jobs if job.read_record().fingerprints.get("data") == key]


def split_key(editors: Sequence[Editor], options: Options) -> str:
    """A hash of the user's own files and of how they are split. While it is a job's, the job knows what is held out."""
    origins = [editor.origin.state() if editor.origin and not editor.dataset.hub else "" for editor in editors]
    counts = [editor.dataset.count for editor in editors]
    return _hash([origins, counts, [getattr(options, key) for key in _SPLIT_OPTIONS]])


def _data_key(editors: Sequence[Editor], options: Options) -> str:
    names = [editor.dataset.entry if editor.dataset.hub else editor.folder.name for editor in editors]
    return _hash([names, sorted(options.columns.items()), options.multi_label, options.label_separator])


def _hash(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())


def _check_target(target: Path) -> None:
    if target.suffix.lower() != ".csv":
        raise UserError(Problem("predict_output_format", "output_file", path=target.name, formats=".csv"))
    if os.path.lexists(target):
        raise UserError(Problem("predict_output_exists", "output_file", path=target))
    require_creatable(target)
