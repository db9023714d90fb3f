"""Start a training run: check its config, name it, make its folder, and put it in the queue.

The Start button, `tuneboard train`, the HTTP API and `tuneboard.train` all arrive at `start_training`.
Next: `queue.advance` starts the run once its devices are free.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from core.config.access import Access
from core.config.check import given_values
from core.config.jobs import TRAIN
from core.config.moves import named_paths
from core.config.options import Options
from core.config.paths import PathKind
from core.data.sets.resolve import all_sets
from core.mend.editor import newer_version_warnings
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.lineage import with_lineage
from core.runs.record import RunRecord
from core.runs.stored import keep_inputs
from core.runs.workspace import Workspace
from core.scheduler.dependencies import awaited_runs
from core.scheduler.early_audit import audit_now, will_wait
from core.scheduler.jobs import create_job
from core.scheduler.output_dir import check_save_model_dir, folder_for, free_output_dir
from core.scheduler.placement import join_run, placement_of
from core.scheduler.queue import advance
from core.scheduler.request import JobRequest, LifeLockTaker
from core.scheduler.review import review_config


def start_requested_training(request: JobRequest) -> RunFolder:
    """The `start` of the job kind `TRAIN`, which `JobRequest.start` calls."""
    return start_training(
        request.workspace,
        request.values,
        request.access,
        request.environment,
        request.stop_signals,
        request.take_life_lock,
        request.on_audit,
    )


def start_training(
    workspace: Workspace,
    values: Mapping[str, Any],
    access: Access,
    environment: Mapping[str, str] | None = None,
    stop_signals: Sequence[int] = (),
    take_life_lock: LifeLockTaker | None = None,
    on_audit: Callable[[], None] | None = None,
) -> RunFolder:
    """Refuse the config, or queue a run of it and return its folder. `JobRequest` describes the arguments.

    With `on_audit`, the data of a run that must wait is audited first.
    """
    options, warnings = review_config(values, access)
    warnings += newer_version_warnings(workspace, options, access)
    if options.sweep:
        raise UserError(Problem("is_a_sweep", "sweep"))
    placement = placement_of(options, workspace, environment, in_process=bool(take_life_lock))
    if options.machine_rank:  # Of a multi-node run, machine 0 makes the folder.
        return join_run(workspace, options, placement, stop_signals)
    if on_audit and will_wait(workspace, options, placement):
        on_audit()
        audit_now(workspace, options, access, stop_signals)
    run = make_run(workspace, options, placement | {"started_by": access.who}, warnings, take_life_lock)
    advance(workspace)
    return run


def make_run(
    workspace: Workspace,
    options: Options,
    fields: Mapping[str, Any],
    warnings: list[Problem],
    take_life_lock: LifeLockTaker | None = None,
    variables: Mapping[str, str] | None = None,
    add_files: Callable[[RunFolder], None] | None = None,
) -> RunFolder:
    """Make a run's folder and enqueue it, without moving the queue. `fields` go to its record. See `enqueue`."""

    def fill(run: RunFolder) -> None:
        keep_inputs(options, run)
        if add_files:
            add_files(run)
        if take_life_lock:
            take_life_lock(run)

    if awaited := awaited_runs(options, joins_queue=bool(fields.get("wants"))):
        fields = {**fields, "waits_for": awaited}
    options = with_lineage(options, workspace.local_access())  # Its parent may have finished since the review.
    with workspace.locked():
        for key, path in named_paths(options, PathKind.MODEL):
            if not path.exists():  # Its run has been deleted since the review.
                raise UserError(Problem("not_found", key, name=path))
        name = _name_for(options, workspace)
        run = RunFolder(options.output_dir) if options.output_dir else folder_for(name, workspace)
        if not options.output_dir:  # Runs elsewhere are named after their folders, and told apart by their paths.
            workspace.refuse_taken(name, run)
        check_save_model_dir(options, run, workspace)
        warnings = [*warnings, *free_output_dir(options, run, workspace)]
        record = RunRecord.new(
            TRAIN,
            name,
            model=options.model_name_or_path,
            dataset=options.dataset,
            stage=options.stage,
            finetuning_type=options.finetuning_type,
            auto_resume=options.auto_resume,
            save_model_dir=options.save_model_dir and str(options.save_model_dir),
            started_from=options.adapter_name_or_path,
            warnings=[warning.as_json() for warning in warnings],
            **fields,
        )
        workspace.link(run)
        create_job(run, given_values(options), record, fill, variables)
    return run


def _name_for(options: Options, workspace: Workspace) -> str:
    if options.run_name:
        return options.run_name
    if options.output_dir:
        return options.output_dir.name
    return workspace.next_run_name(all_sets(options)[0].name)
