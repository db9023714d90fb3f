"""Start, stop, resume and delete a sweep."""

import shutil
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.check import check_draft
from core.config.compat.llamafactory import from_llamafactory
from core.config.declaration import AUTO
from core.config.jobs import SWEEP
from core.config.options import OPTIONS, Options
from core.config.sweep_space import Space, boundary_values, comparability_warnings, space_of, sweep_metric, trial_count
from core.config.yaml_text import dump_config, read_config
from core.data.columns.label_form import with_label_form
from core.data.held_out.split import FEWEST_TO_SPLIT
from core.data.marks import marks_of
from core.data.preview import preview
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.files import is_free, require_writable
from core.mend.editor import newer_version_warnings
from core.problems import Problem, UserError
from core.runs.inputs import require_inputs
from core.runs.record import State, now
from core.runs.stored import stored_options
from core.runs.unused_data import removing_data_of
from core.runs.workspace import Workspace, slug
from core.scheduler import control, kept_environment
from core.scheduler.auto_resume import will_auto_resume
from core.scheduler.placement import placement_of
from core.scheduler.queue import advance
from core.scheduler.request import JobRequest
from core.scheduler.review import startable_options
from core.scheduler.spawn import child_environment, variables_to_record
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import SweepFolder, SweepStatus, Trial
from core.sweeps.record import SweepRecord
from core.sweeps.trials import stored_access


def start_requested_sweep(request: JobRequest) -> SweepFolder:
    """Refuse the config, or make the sweep's folder. `trials.queue_trials` then makes its runs as the queue moves."""
    values, warnings = from_llamafactory(request.values)
    options, space = _checked_sweep(values, request.access)
    metric = sweep_metric(with_label_form(options))
    warnings += comparability_warnings(options, metric)
    fields = {"measure": metric, "count": trial_count(options, space), "prunes": options.sweep_pruning}
    return make_sweep(request, values, options, warnings, fields)


def start_sweep(
    workspace: Workspace, config: Mapping[str, Any], access: Access, environment: Mapping[str, str] | None = None
) -> SweepFolder:
    return start_requested_sweep(JobRequest(SWEEP, workspace, access, config, environment=environment))


def make_sweep(
    request: JobRequest,
    config: Mapping[str, Any],
    options: Options,
    warnings: list[Problem],
    fields: Mapping[str, Any],
    suffix: str = "sweep",
    fill: Callable[[SweepFolder], None] = lambda sweep: None,
) -> SweepFolder:
    """Write the folder and move the queue. `options` are a trial's, `fields` the record's; `fill` adds files."""
    workspace, access = request.workspace, request.access
    devices = placement_of(options, workspace, None).get("wants")
    if not devices:  # It would train on SageMaker.
        raise UserError(Problem("not_in_a_sweep", "accelerate_config_file", key="accelerate_config_file"))
    warnings = warnings + newer_version_warnings(workspace, options, access)
    trials_dir = options.output_dir or workspace.runs_dir
    fields = {
        "at_once": max(len(devices["among"]) // devices["count"], 1),
        "trials": [],
        "tried_before": 0,
        "stopped": False,
        "place": str(trials_dir),
        "host": socket.gethostname(),
        "environment": variables_to_record(child_environment()) | dict(request.environment or {}),
        "started_by": access.who,
        "access": stored_access(access),
        "warnings": [warning.as_json() for warning in warnings],
        **fields,
    }
    with workspace.locked():
        name = options.run_name or workspace.next_run_name(f"{all_sets(options)[0].name}-{suffix}")
        workspace.refuse_taken(name)
        sweep = SweepFolder(workspace.sweeps_dir / slug(name))
        if any(trials_dir.glob(f"{slug(name)}-trial-*")):
            raise UserError(Problem("name_taken", "run_name", name=name))
        workspace.audience.make(sweep.path)
        sweep.config.write_text(dump_config(config), encoding="utf-8")
        fill(sweep)
        with sweep.locked():
            sweep.write(SweepRecord.new(SWEEP, name, moved_at=now(), workspace=str(workspace.path), **fields))
            kept_environment.keep(sweep.path, child_environment())
    advance(workspace)
    return sweep


def refuse_options_of_one_run(variants: list[Options]) -> None:
    for key in ("slurm", "save_model_dir", "machine_rank", "main_process_ip"):
        if any(getattr(variant, key) for variant in variants):
            raise UserError(Problem("not_in_a_sweep", key, key=key))
    if (folder := variants[0].output_dir) and not is_free(folder, "output_dir"):
        raise UserError(Problem("folder_in_use", "output_dir", path=folder))


def _checked_sweep(values: dict[str, Any], access: Access) -> tuple[Options, Space]:
    """Check every listed value and both ends of each range. Returns the first combination's options, and the space."""
    space = space_of(check_draft(values))
    if not space:
        raise UserError(Problem("nothing_to_sweep", "sweep"))
    boundaries = boundary_values(space)
    first = values | {key: candidates[0] for key, candidates in boundaries.items()}
    options = startable_options(first, access)
    variants = [options]
    for key, candidates in boundaries.items():
        variants += [startable_options(first | {key: value}, access) for value in candidates[1:]]
    for key in space:
        if not any(OPTIONS[key].applies(dict(variant)) for variant in variants):
            raise UserError(Problem("swept_in_vain", "sweep", key=key))
    refuse_options_of_one_run(variants)
    if any(map(_lacks_validation_data, variants)):
        raise UserError(Problem("sweep_needs_validation", "val_size"))
    return options, space


def _lacks_validation_data(options: Options) -> bool:
    """Whether a run would have no validation split, as far as its first rows tell. Otherwise a trial finds it out."""
    if options.eval_dataset or options.val_size != AUTO:
        return not (options.eval_dataset or options.val_size)
    sets = all_sets(options)
    if any(dataset.hub for dataset in sets):
        return False
    rows = 0
    for dataset in sets:
        previewed = preview(dataset, options, FEWEST_TO_SPLIT)
        if any(marks_of(row.cells).fact for row in previewed.head):  # Even a few can spare a wording.
            return False
        rows += min(previewed.rows, Source(dataset, options).max_rows or previewed.rows)
    return rows < FEWEST_TO_SPLIT


def stop(sweep: SweepFolder, kill: bool = False) -> bool:
    """Abort the live trials and make no more. `kill` kills those that are already stopping. Returns whether any was."""
    with sweep.locked():
        status = sweep.status()
        status.record.require_readable()
        if not status.is_live:
            return False
        for run in (trial.record for trial in status.live if trial.record and trial.state != State.QUEUED):
            if run.host != socket.gethostname():
                raise UserError(Problem("other_host", run=run.name, host=run.host))
        made = [entry for entry, trial in zip(status.record.trials, status.trials, strict=True) if _was_begun(trial)]
        record = status.paused() if isinstance(status, AutoStatus) else status.record
        sweep.write(record.updated(stopped=True, trials=made))
        kept_environment.forget(sweep.path)
    killed = False
    if isinstance(status, AutoStatus) and status.test_job:
        with suppress(UserError):  # It has just ended.
            control.abort_gently(status.test_job)
    # The queued go first: aborting one moves the queue, which would start the others.
    for trial in sorted(sweep.status().live, key=lambda trial: trial.state != State.QUEUED):
        with suppress(UserError):  # It has just ended.
            if trial.record and will_auto_resume(trial.record):
                trial.run.update(was_stopping=True)
            if kill or trial.state != State.STOPPING:
                killed = control.abort(trial.run) or killed
    return killed


def _was_begun(trial: Trial) -> bool:
    return trial.was_made or trial.record is not None


def resume(sweep: SweepFolder, workspace: Workspace, access: Access) -> None:
    """Resume the trials that were stopped, and then go on making new ones. If one is refused, none is resumed."""
    status = sweep.status()
    status.record.require_readable()
    _check_code(read_config(sweep.config), access)
    if not status.can_resume:
        raise UserError(Problem("still_running" if status.is_live else "already_finished", run=status.record.name))
    require_writable(sweep.path)
    unfinished = [trial for trial in status.trials if trial.can_resume]
    for trial in unfinished:
        control.check_resume(trial.run)
        require_inputs(trial.run, stored_options(trial.run), access)
        if not trial.run.read_record().has_moved:  # Otherwise it is fitted to this machine.
            placement_of(stored_options(trial.run), workspace, None)
    if status.record.moved and len(status.trials) < status.record.count:
        _check_moved(status, sweep.values(), workspace, access)
    environment = status.record.environment
    if status.record.moved:  # The recorded caches and trackers may be another machine's.
        environment = variables_to_record(child_environment()) | {
            name: value for name, value in environment.items() if name == "RECORD_VRAM"
        }
    for trial in unfinished:
        control.resume(trial.run, workspace, access, environment)
    with sweep.locked():
        record = sweep.read_record()
        is_known = "access" in record.model_fields_set  # A rebuilt record may have lost it.
        record = record.updated(access=record.access if is_known else stored_access(access))
        record = record.updated(access=record.access | {"remote_code": access.remote_code}, environment=environment)
        if record.moved:  # What its user could reach elsewhere says nothing here.
            record = record.updated(access=record.access | {"roots": stored_access(access)["roots"]})
        if isinstance(status, AutoStatus):  # Its clock runs again, and a test that was cut off is started anew.
            clock = {"spent": status.spent, "since": time.time(), "winner": None, "test_job": None}
            record = record.updated(auto=status.auto | clock, count=len(status.trials) + 1)
        sweep.write(record.updated(stopped=False, tried_before=len(status.trials), host=socket.gethostname()))
        kept_environment.keep(sweep.path, child_environment())
    advance(workspace)


def _check_moved(status: SweepStatus, values: dict[str, Any], workspace: Workspace, access: Access) -> None:
    """Refuse a moved sweep whose new trials would all be refused, or would be made beyond the asker's reach."""
    access.target(status.record.place, "output_dir")
    if last := next((trial.run for trial in reversed(status.trials) if trial.record), None):
        require_inputs(last, stored_options(last), access)
    bases = tuple(map(Path, status.record.access["bases"])) or access.bases
    first = {key: candidates[0] for key, candidates in boundary_values(space_of(check_draft(values))).items()}
    if isinstance(status, AutoStatus):
        first = status.trials[-1].params if status.trials else status.setup.contenders[0].values
    options = startable_options(values | first, replace(access, bases=bases, find_run=workspace.path_of))
    placement_of(options, workspace, None)


def _check_code(config: dict[str, Any], access: Access) -> None:
    """Refuse a sweep if any trial of it would run code that the asker may not run."""
    options = check_draft(config)
    access.check_code(options)
    for key, candidates in boundary_values(space_of(options)).items():
        for value in candidates:
            access.check_code(check_draft(config | {key: value}))


def delete(sweep: SweepFolder, workspace: Workspace) -> None:
    """Delete the sweep and all its trials but the best that is left, which stays. A refusal deletes nothing."""
    status = sweep.status()
    if status.record.is_newer:
        status.record.require_readable()
    if status.is_live:
        raise UserError(Problem("still_running", run=status.record.name))
    kept = status.best_left
    losers = [trial.run for trial in status.trials if trial.record and trial != kept and not _is_lost(trial)]
    for folder in (sweep.path, sweep.path.parent):
        require_writable(folder)
    for run in losers:
        control.check_delete(run, workspace)
    with removing_data_of(workspace, [sweep.path, *(run.path for run in losers)]):
        for run in losers:
            control.delete(run, workspace)
        kept_environment.forget(sweep.path)
        shutil.rmtree(sweep.path)


def _is_lost(trial: Trial) -> bool:
    """Whether its record is beyond recovery. It has no rank, so it may be the best, and stays as a run."""
    return trial.record is not None and not trial.record.is_readable and not trial.record.is_newer
