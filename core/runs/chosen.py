"""Make a checkpoint the model that stands for its run, which Evaluate, Chat, Predict and Export then take."""

import shutil

from core.files import is_read_only, sync_file, write_json
from core.problems import Problem, UserError
from core.runs.checkpoints import Checkpoint, checkpoint_at
from core.runs.folder import RunFolder
from core.runs.lineage import needed_paths
from core.runs.record import State
from core.runs.stored import stored_options
from core.runs.validations import validations_in
from core.runs.workspace import Workspace


def can_use(run: RunFolder) -> bool:
    """Whether one of its checkpoints can be made the run's model.

    A finished run's result can be replaced only if its checkpoint stays, and nothing else was made of it.
    """
    record = run.read_record()
    if is_read_only(run.path):
        return False
    if record.state != State.FINISHED:
        return True
    options = stored_options(run)
    has_copies = options.save_model_dir or any(map(options.effective, ("pissa_init", "lora_post_process_for_vllm")))
    step = (record.summary or {}).get("result_step")
    return bool(step) and not has_copies and checkpoint_at(run, step or 0).is_complete(weights_only=True)


def use_checkpoint(run: RunFolder, step: int, workspace: Workspace) -> None:
    """Make the checkpoint of `step` the run's model.

    For an unfinished run the choice holds until it is resumed. A finished run gets a new result.
    """
    checkpoint = checkpoint_at(run, step)
    if not checkpoint.is_complete(thorough=True, weights_only=True):
        raise UserError(Problem("checkpoint_gone", "checkpoint", step=step))
    with workspace.locked(), run.locked():  # so that no run or job starts on the result meanwhile
        record = run.refresh_state()
        if record.state != State.FINISHED:
            run.write(record.updated(chosen_step=step))
            return
        if any(job.current_record().is_live for job in run.jobs()):
            raise UserError(Problem("still_running", run=record.name))
        for other in workspace.folders():
            if other != run and run.path in needed_paths(other):
                raise UserError(Problem("result_needed", run=record.name, other=other.read_record().name, step=step))
        summary = record.summary or {}
        _pin_jobs(run, summary["result_step"])
        _replace_result(run, checkpoint)
        validation = next(event for event in validations_in(run.trainer_log) if event["current_steps"] == step)
        scores = {f"result_{key}": value for key, value in validation.items() if key.startswith("eval_")}
        run.write(record.updated(chosen_step=step, summary=summary | scores | {"result_step": step}))


def _pin_jobs(run: RunFolder, step: int) -> None:
    """The evaluations and exports of the old result stay those of its checkpoint."""
    for job in run.jobs():
        record = job.read_record()
        if record.is_readable and record.of_run and record.checkpoint is None:
            job.update(checkpoint=step)


def _replace_result(run: RunFolder, checkpoint: Checkpoint) -> None:
    """Replace the result's files with the checkpoint's.

    Copy first and rename afterwards, so that a full disk leaves the old result whole.
    """
    staging = run.unfinished
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        for file in checkpoint.model_files():
            if file.name != "generation_config.json":  # The result's own was written for inference.
                shutil.copyfile(file, staging / file.name)
        write_json(staging / run.trained_outputs.name, checkpoint.progress().get("outputs"))
        for file in staging.iterdir():
            sync_file(file)
        for file in staging.iterdir():
            file.replace(run.path / file.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
