"""Start a run's config anew on the next version of its data, and evaluate the result against the run."""

import threading
from collections.abc import Mapping
from functools import partial
from typing import Any

from core.config.access import Access
from core.config.draft import FILE_OPTIONS
from core.config.jobs import EVALUATE
from core.corrections.corrections import Corrections
from core.problems import Problem, UserError
from core.runs.data_versions import version_named
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.stored import stored_options, stored_values
from core.runs.workspace import Workspace
from core.scheduler.follow_up import values_to_repeat
from core.scheduler.placement import placement_of
from core.scheduler.queue import advance
from core.scheduler.request import JobRequest
from core.scheduler.review import review_config
from core.scheduler.start import make_run
from core.sweeps.auto.setup import Pace
from core.sweeps.auto.steps import copy_test_rows
from core.sweeps.folder import find_sweep

_TEST_OPTIONS = ("eval_dataset", "max_samples", "default_system", *FILE_OPTIONS)
_one_at_a_time = threading.Lock()


def retrain(
    corrections: Corrections, workspace: Workspace, access: Access, environment: Mapping[str, str] | None = None
) -> RunFolder:
    """Start the run anew on its corrected data. Asked twice with the same corrections, it starts only one."""
    run = corrections.run
    record = run.read_record()
    with _one_at_a_time:
        if started := retrained_run(corrections, workspace):
            return RunFolder(started.path)
        entries = [editor.latest_entry(access.who) for editor in corrections.all_editors]
        values = values_to_repeat(run, workspace) | {"dataset": entries}
        if record.sweep:
            values = _outside_sweep(values, record, workspace)
        options, warnings = review_config(values, access)
        fields = placement_of(options, workspace, environment) | {"started_by": access.who, "retrained_from": record.id}
        add_files = partial(copy_test_rows, run) if run.test_rows.exists() else None
        new_run = make_run(workspace, options, fields, warnings, add_files=add_files)
    advance(workspace)
    return new_run


def retrained_run(corrections: Corrections, workspace: Workspace) -> RunRecord | None:
    """The run that Retrain has started on the data as it is edited now, unless that has failed or was aborted."""
    run_id = corrections.run.read_record().id
    wanted = [sorted(editor.history().active) if editor.is_edited else [] for editor in corrections.all_editors]
    for record in workspace.records():
        if record.retrained_from == run_id and record.state not in (State.FAILED, State.ABORTED):
            versions = [version_named(workspace, entry) for entry in record.dataset or []]
            if [version.changes if version else [] for version in versions] == wanted:
                return record
    return None


def earlier_run(record: RunRecord, workspace: Workspace) -> RunRecord | None:
    """The run that this one retrains, unless that has been deleted."""
    earlier = workspace.records() if record.retrained_from else ()
    return next((one for one in earlier if one.id == record.retrained_from), None)


def evaluate_against_earlier(run: RunFolder, workspace: Workspace, access: Access) -> RunFolder:
    """Evaluate a retrained run against the earlier one, unless that has been started already.

    It uses the file that the earlier run was last evaluated on, or else the held-out rows.
    """
    if not (record := earlier_run(run.read_record(), workspace)):
        raise UserError(Problem("needs_run", "against"))
    earlier = RunFolder(record.path)
    tests = (stored_values(job) for job in earlier.jobs_of(EVALUATE) if _has_verdict(job.read_record()))
    test = next((values for values in tests if values.get("eval_dataset")), {})
    values = {key: test[key] for key in _TEST_OPTIONS if key in test} | {"against": str(earlier.path)}
    for job in run.jobs_of(EVALUATE):
        is_sound = job.current_record().is_live or job.read_record().state == State.FINISHED
        if is_sound and values.items() <= stored_values(job).items():
            return job
    job = JobRequest(EVALUATE, workspace, access, values).on_run(run).start()
    assert isinstance(job, RunFolder)
    return job


def _has_verdict(evaluation: RunRecord) -> bool:
    return evaluation.state == State.FINISHED and bool(evaluation.summary and evaluation.summary["verdict"]["measure"])


def _outside_sweep(values: dict[str, Any], record: RunRecord, workspace: Workspace) -> dict[str, Any]:
    """A trial's config as that of an ordinary run, which has no deadline, and no other trial to calibrate it."""
    values = {key: value for key, value in values.items() if key != "auto_resume"}
    sweep = find_sweep(workspace, record.sweep["id"]) if record.sweep else None
    if stored_options(RunFolder(record.path)).val_size == 0 and record.pace:  # the refit of auto's winner
        values["val_size"] = sweep.values().get("val_size", "auto") if sweep else "auto"
    pace = Pace.from_json(record.pace) if record.pace else None
    if pace and pace.share < 1:
        values.pop("num_train_epochs", None)
        values["max_steps"] = pace.steps
    return values
