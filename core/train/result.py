"""A run's result: room for it on the disk, the checkpoint that it comes from, and its way to the top of the folder."""

import math
import shutil
from typing import Any

from torch import nn
from transformers import PreTrainedModel

from core.config.options import Options
from core.files import sync_file
from core.launch.job import Job
from core.model import pissa
from core.model.memory import GIB
from core.problems import Failure, Problem
from core.runs.checkpoints import Checkpoint, all_checkpoints, checkpoint_at
from core.runs.folder import RunFolder
from core.train.watching import Validations


def check_disk(run: RunFolder, model: nn.Module, options: Options, steps: int) -> None:
    """Find out now, not after hours, that the checkpoints (weights and Adam's moments) and the result will not fit."""
    assert isinstance(options.save_steps, int) and isinstance(options.save_total_limit, int)
    saves = (
        steps
        if options.keep_best_checkpoint and (options.val_size or options.eval_dataset)
        else math.ceil(steps / options.save_steps)
    )
    at_once = min(saves, options.save_total_limit + 1)
    to_come = max(at_once - len(all_checkpoints(run)), 1)
    needed = (3 * to_come + 1) * sum(weight.nbytes for weight in model.parameters() if weight.requires_grad)
    free = shutil.disk_usage(run.path).free
    if free < needed:
        raise Failure(Problem("disk_too_small", needed=f"{needed / GIB:.2g}", free=f"{free / GIB:.2g}"))


def leave_result(
    job: Job, base: PreTrainedModel, options: Options, validations: Validations, step: int, steps: int
) -> dict[str, Any]:
    """`step` is the last of the planned `steps` that was trained. Returns what the summary gains."""
    best = validations.kept_step if options.load_best_model_at_end else None
    if best and not checkpoint_at(job.run, best).is_whole(thorough=True, weights_only=True):
        job.warn(Problem("best_lost", step=best))
        best = None
    _save(job.run, checkpoint_at(job.run, best or step), base, options)
    if early := step < steps and validations.out_of_patience:
        job.say("stopped_early", step=step, count=options.early_stopping_steps)
    return {"result_step": best or step, "stopped_early": early}


def _save(run: RunFolder, checkpoint: Checkpoint, base: PreTrainedModel, options: Options) -> None:
    run.unfinished.mkdir(exist_ok=True)
    for file in checkpoint.model_files():
        shutil.copyfile(file, run.unfinished / file.name)
    if options.effective("pissa_init") and options.pissa_convert:
        pissa.convert(checkpoint.path, run.pissa_start, run.path / "pissa_converted")
    base.generation_config.save_pretrained(run.unfinished)
    for file in run.unfinished.iterdir():
        if file.is_file():
            sync_file(file)
    for file in run.unfinished.iterdir():
        file.replace(run.path / file.name)
