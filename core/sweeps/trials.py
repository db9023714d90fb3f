"""Make a sweep's trials and put them in the queue. `queue.advance` calls this, so a sweep needs no daemon either."""

import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.check import check_draft
from core.config.options import OPTIONS
from core.config.sweep_space import needs_answers, space_of
from core.config.yaml_text import read_config
from core.diagnosis import diagnose
from core.problems import Failure, Problem, UserError
from core.runs.record import now
from core.runs.workspace import Workspace
from core.scheduler import kept_environment
from core.scheduler.placement import placement_of
from core.scheduler.review import review_config
from core.scheduler.spawn import machine_variables
from core.scheduler.start import make_run
from core.sweeps.auto.status import AutoStatus
from core.sweeps.auto.steps import copy_test_rows, plan_or_decide
from core.sweeps.folder import SweepFolder, SweepStatus, Trial, all_sweeps
from core.sweeps.record import StoredAccess
from core.sweeps.released import released_values
from core.sweeps.results import has_results_to_keep, keep_results

_DEFAULT_AUTO_RESUME = 3


def queue_trials(workspace: Workspace) -> None:
    """Keep as many trials live as there are devices for, so that later ones are chosen knowing how earlier ones did."""
    for sweep, record in all_sweeps(workspace):
        is_ours = record.host == socket.gethostname() and not kept_environment.is_another_accounts(sweep.path)
        is_open = record.has_trials_to_make or kept_environment.kept(sweep.path) is not None
        if record.host == socket.gethostname() and has_results_to_keep(record):
            with suppress(OSError), sweep.locked():
                keep_results(sweep)
        if is_ours and is_open and record.is_readable:
            with suppress(OSError), sweep.locked():
                _make_due_trials(sweep, workspace)


def _make_due_trials(sweep: SweepFolder, workspace: Workspace) -> None:
    try:
        while _take_next_step(sweep, status := sweep.status(), workspace):
            pass
        if status.needs_more_trials:
            return
    except UserError as error:  # Its config was damaged.
        sweep.write(sweep.read_record().updated(stopped=True).with_warnings(error.problems[0]))
    kept_environment.forget(sweep.path)


def _take_next_step(sweep: SweepFolder, status: SweepStatus, workspace: Workspace) -> bool:
    """Make the run of a planned trial, or else plan a new trial. Returns False if there is nothing to do.

    A trial is recorded before its run is made, so a crash between the two loses and repeats nothing.
    """
    record = status.record
    entries = list(record.trials)
    planned = next((trial for trial in status.trials if not trial.was_made), None)
    if planned and record.stopped and not planned.record:
        del entries[planned.number - 1 :]  # Resume plans it again.
    elif planned:
        refusal = None
        try:
            if not planned.record:
                _make_trial_run(planned, status, sweep.values(), workspace, kept_environment.kept(sweep.path))
        except (Failure, OSError) as error:
            refusal = diagnose(error).problems[0].as_json()
        index = planned.number - 1
        entries[index] = {**entries[index], "made": True, "refusal": refusal}
    elif not status.needs_more_trials or len(status.live) >= record.at_once:
        return False
    elif isinstance(status, AutoStatus):
        access = _restored_access(record.access, workspace)
        sweep.write(
            plan_or_decide(status, workspace, access, kept_environment.kept(sweep.path)).updated(moved_at=now())
        )
        return True
    else:
        from core.sweeps.search import propose  # Optuna takes half a second to import.

        options = check_draft(read_config(sweep.config))
        entries.append(record.next_trial(propose(status, space_of(options), options.seed)))
    sweep.write(record.updated(trials=entries, moved_at=now()))
    return True


def _make_trial_run(
    trial: Trial, status: SweepStatus, config: Mapping[str, Any], workspace: Workspace, variables: dict[str, str] | None
) -> None:
    sweep = status.record
    values: dict[str, Any] = {} if sweep.auto else {"auto_resume": _DEFAULT_AUTO_RESUME}  # Auto has no time for that.
    options = check_draft({**config, **trial.params})
    if needs_answers(sweep.measure, options) and options.val_size != 0:
        values["predict_with_generate"] = True
    values |= {key: value for key, value in config.items() if OPTIONS[key].metadata.group != "sweep"}
    values |= trial.params
    values |= released_values(status.trials, values, trial.params)
    values |= {"run_name": f"{sweep.name[:85]}-trial-{trial.number}", "output_dir": trial.run.path}
    values.pop("overwrite_output_dir", None)  # Another run may have taken the folder since the sweep began.
    options, warnings = review_config(values, _restored_access(sweep.access, workspace), asks_hub=False)
    fields = {"sweep": {"id": sweep.id, "trial": trial.number}, "started_by": sweep.started_by}
    if variables is None:
        variables = machine_variables()
        warnings.append(Problem("environment_lost"))
    placement = placement_of(options, workspace, sweep.environment)
    add_files = partial(copy_test_rows, SweepFolder(sweep.path)) if sweep.auto else None
    make_run(workspace, options, placement | fields, warnings, variables=variables, add_files=add_files)


def stored_access(access: Access) -> StoredAccess:
    """An `Access` as JSON. Launchers make the later trials, with the paths allowed to whoever started the sweep."""
    roots = None if access.roots is None else [*map(str, access.roots)]
    return {"bases": [*map(str, access.bases)], "roots": roots, "remote_code": access.remote_code}


def _restored_access(stored: StoredAccess, workspace: Workspace) -> Access:
    roots = None if stored["roots"] is None else tuple(map(Path, stored["roots"]))
    return Access(tuple(map(Path, stored["bases"])), roots, stored["remote_code"], workspace.path_of)
