"""Do what a run's advice says: use its best checkpoint, or start it anew at a lower rate or for longer."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.jobs import TRAIN
from core.config.options import Options
from core.data.sets.resolve import all_sets
from core.files import digest, is_read_only
from core.guidance.advice import Action, Advice, advice_for
from core.problems import Problem, UserError
from core.runs.chosen import use_checkpoint
from core.runs.folder import RunFolder
from core.runs.provenance import provenance_of
from core.runs.stored import stored_options, stored_values
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.request import JobRequest

_OUTPUT_OPTIONS = ("run_name", "output_dir", "save_model_dir", "overwrite_output_dir")


def take_advice(
    run: RunFolder,
    action: str | None,
    workspace: Workspace,
    access: Access,
    environment: Mapping[str, str] | None = None,
) -> RunFolder:
    """Do what the run's advice says, and return the run to look at next: this one, or the new one.

    Asked twice, it starts only one. `action` is what the user was shown: if the advice has changed since, it refuses.
    """
    advice = advice_for(run)
    if not advice or not advice.action or action not in (None, advice.action):
        raise UserError(Problem("no_such_advice", run=run.read_record().name))
    if advice.step:
        use_checkpoint(run, advice.step, workspace)
        next_run = run
    else:
        next_run = follow_up_of(run, advice, workspace) or _start_anew(run, advice, workspace, access, environment)
    if advice.action is not Action.TRAIN_LONGER:  # That run still improves, so it may end as planned.
        with suppress(UserError):
            if run.current_record().is_live:
                control.abort_gently(run)
    return next_run


def follow_up_of(run: RunFolder, advice: Advice, workspace: Workspace) -> RunFolder | None:
    """The run that this advice has started, unless it has been deleted."""
    run_id = run.read_record().follow_ups.get(advice.action or "")
    paths = (record.path for record in workspace.records() if record.id == run_id) if run_id else ()
    return next(map(RunFolder, paths), None)


def values_to_repeat(run: RunFolder, workspace: Workspace) -> dict[str, Any]:
    """A run's config, for a new run on the same revision of its model and in a place of its own."""
    record = run.read_record()
    given = stored_values(run)
    values = {key: value for key, value in given.items() if key not in (*_OUTPUT_OPTIONS, *record.withheld)}
    values |= record.adapted
    if revision := stored_options(run).model_revision:
        values["model_revision"] = revision
    if given.keys() & {"run_name", "output_dir"}:
        values["run_name"] = workspace.next_run_name(record.name[:90])
    return values


def _start_anew(
    run: RunFolder, advice: Advice, workspace: Workspace, access: Access, environment: Mapping[str, str] | None
) -> RunFolder:
    """Start a run with the advice's changes. The same files give it the same split, so the two can be compared."""
    record, options = run.read_record(), stored_options(run)
    _require_same_files(run, options)
    values = values_to_repeat(run, workspace) | advice.changes
    new_run: RunFolder = JobRequest(TRAIN, workspace, access, values, environment=environment).start()
    if not is_read_only(run.path):
        run.update(follow_ups=record.follow_ups | {str(advice.action): new_run.read_record().id})
    return new_run


def _require_same_files(run: RunFolder, options: Options) -> None:
    recorded = {file.xxh3 for file in provenance_of(run).files}
    files: list[Path] = [file for dataset in all_sets(options) if not dataset.hub for file in dataset.files.values()]
    if recorded and not options.streaming and {*map(digest, files)} != recorded:
        raise UserError(Problem("data_changed_since", "dataset", run=run.read_record().name))
