"""Start a check of a config's data. Its folder is a cache, named by a hash of the settings and files that it reads."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from core.config.access import Access
from core.config.check import given_values
from core.config.declaration import AUTO
from core.config.jobs import CHECK
from core.config.options import OPTIONS, Options
from core.data.sets.resolve import all_sets
from core.model.lengths import MEMORY_OPTIONS
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.pending import stand_in
from core.runs.record import RunRecord, State
from core.runs.uploads import hold_uploads
from core.runs.workspace import Workspace
from core.scheduler.jobs import create_job
from core.scheduler.request import JobRequest
from core.scheduler.review import startable_options

_CHECKS_KEPT = 10
_RELEVANT_GROUPS = ("stage", "vision", "data", "reading", "prompting", "model")


class CheckFolder(RunFolder):
    """A check's folder. `report` is what the Data tab shows, and `full_report` what `tuneboard check --json` prints."""

    @property
    def report(self) -> Path:
        return self.path / "report.json"

    @property
    def full_report(self) -> Path:
        return self.path / "whole_report.json"

    def results(self) -> dict[str, Any] | None:
        """The report for the Data tab. None until the check has finished, and once its data has left the cache."""
        if self.current_record().state != State.FINISHED:
            return None
        report = json.loads(self.report.read_bytes())
        return report if all(os.access(folder, os.X_OK) for folder in report["sets"]) else None


def find_check(workspace: Workspace, key: object) -> CheckFolder | None:
    check = CheckFolder(workspace.path / CHECK.folder / str(key))
    return check if str(key).isalnum() and check.is_run() else None


def start_requested_check(request: JobRequest) -> CheckFolder:
    return start_check(request.workspace, request.values, request.access)


def start_check(workspace: Workspace, values: Mapping[str, Any], access: Access) -> CheckFolder:
    """Start a check, or return the one that these settings and files already have. It ends when this process does."""
    relevant = _options_in(_RELEVANT_GROUPS)
    relevant |= {"model_name_or_path", "dataset", "stage", "teacher_model", "packing"}
    if values.get("cutoff_len") in (None, AUTO):
        # Memory bounds the cutoff. The rest of these groups comes along, since their options are checked together.
        relevant |= MEMORY_OPTIONS | _options_in(("hardware", "devices"))
        if values.get("main_process_ip"):
            relevant.add("output_dir")
    if values.get("streaming"):
        relevant.add("max_steps")
    options = startable_options({key: value for key, value in values.items() if key in relevant}, access)
    return start_check_of(workspace, options, access)


def start_check_of(workspace: Workspace, options: Options, access: Access) -> CheckFolder:
    """`start_check` for options that have been reviewed."""
    options = stand_in(options)
    check = CheckFolder(workspace.path / CHECK.folder / _cache_key(options))
    with workspace.locked():
        hold_uploads(workspace, str([options.dataset, options.eval_dataset]), access.who)
        is_reusable = check.is_run() and (check.current_record().is_live or check.results())
        if not is_reusable:
            shutil.rmtree(check.path, ignore_errors=True)
            record = RunRecord.new(CHECK, check.path.name, parent_pid=os.getpid(), workspace=str(workspace.path))
            create_job(check, given_values(options), record)
            _remove_old_checks(check.path.parent)
    return check


def _options_in(groups: tuple[str, ...]) -> set[str]:
    return {name for name, option in OPTIONS.items() if option.metadata.group in groups}


def _cache_key(options: Options) -> str:
    """A hash of the options, and of the times and sizes of the data's files and a local model's."""
    files = [file for dataset in all_sets(options) for file in (*dataset.files.values(), dataset.registry) if file]
    model = Path(options.model_name_or_path)
    if model.is_absolute():
        files += model.glob("*")
    stats = [(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
    return xxhash.xxh3_64_hexdigest(repr((given_values(options), stats)).encode())


def _remove_old_checks(folder: Path) -> None:
    for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-_CHECKS_KEPT]:
        with suppress(UserError):
            if not RunFolder(path).current_record().is_live:
                shutil.rmtree(path)
