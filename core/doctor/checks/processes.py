"""Runs in processes of their own, under the launcher: abort and resume, and two ranks."""

import json
import os
import time
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback, TrainerState, TrainingArguments

from core.doctor import training
from core.doctor.bench import Bench, Skipped, require
from core.doctor.tiny import made_up_rows
from core.doctor.training import BATCH, STEPS, Curve, compare, require_state
from core.files import write_json
from core.gpus import visibility
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.record import State
from core.scheduler.control import abort, wait
from core.scheduler.control import resume as resume_run
from core.scheduler.start import start_training

_STEPS_BEFORE_ABORT = 2
_SIGNAL_SECONDS = 2  # for the abort to get from the launcher to the worker
_RANK_TOLERANCE = 1e-6


class AbortItself(TrainerCallback):
    """Aborts its run as the button does, through the launcher. A tiny run would end before another process could.

    A resume that began from nothing would be aborted again, and so be found out.
    """

    def on_step_begin(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        if state.global_step == _STEPS_BEFORE_ABORT:
            abort(RunFolder(Path(args.output_dir)))
            time.sleep(_SIGNAL_SECONDS)


class ReportRank(TrainerCallback):
    """Leaves a file for each rank, with its device and a checksum of its trained weights."""

    def on_step_end(self, args: TrainingArguments, *_: Any, model: torch.nn.Module, **__: Any) -> None:
        checksum = sum(weight.detach().abs().sum().item() for weight in model.parameters() if weight.requires_grad)
        report = {"device": str(args.device), "checksum": checksum}
        write_json(Path(args.output_dir, f"rank-{args.process_index}-of-{args.world_size}.json"), report)


def resume(bench: Bench) -> str:
    """A resumed run equals an unbroken one. Its batches differ, its rate decays and dropout is on, so all matter."""
    dataset = training.write_rows(bench, "shuffled", made_up_rows(4 * BATCH, words=6))
    values: dict[str, Any] = {"dataset": dataset, "lora_dropout": 0.1}
    values |= {"lr_scheduler_type": "linear", "learning_rate": 3e-3}
    expected = Curve.of(training.train(bench, **values))

    run = _start(bench, AbortItself, **values)
    require_state(wait(run), State.ABORTED)
    saved = [checkpoint.step for checkpoint in complete_checkpoints(run)]
    require(saved and _STEPS_BEFORE_ABORT < saved[-1] < STEPS, f"The abort left checkpoints of the steps {saved}.")

    resume_run(run, bench.workspace, training.access_to(bench))
    require_state(wait(run), State.FINISHED)
    steps = len(Curve.of(run).losses)
    require(steps == len(expected.losses), f"It logged {steps} steps, and an unbroken run {len(expected.losses)}.")
    return f"Aborted and resumed at step {saved[-1]}. {compare(run, expected, 'an unbroken run')}"


def two_ranks(bench: Bench) -> str:
    if len(bench.gpus) < 2:
        raise Skipped(f"It needs two GPUs, and has {len(bench.gpus)}.")
    return train_on_two_ranks(bench)


def train_on_two_ranks(bench: Bench) -> str:
    expected = Curve.of(training.trained(bench))
    both = visibility(bench.gpus) if bench.gpus else {}
    own = {name: os.environ[name] for name in both}
    os.environ.update(both)  # This process itself is shown only the first.
    try:
        run = _start(bench, ReportRank, num_processes=2, per_device_train_batch_size=BATCH // 2)
    finally:
        os.environ.update(own)
    require_state(wait(run), State.FINISHED)
    ranks = [json.loads(file.read_bytes()) for file in sorted(run.path.glob("rank-*-of-2.json"))]
    require(len(ranks) == 2, "The processes did not join in one training.")
    first, second = ranks
    require(not bench.gpus or first["device"] != second["device"], f"Both ranks trained on {first['device']}.")
    apart = abs(first["checksum"] / second["checksum"] - 1)
    require(apart <= _RANK_TOLERANCE, f"The ranks' weights differ by {apart:.1e}.")
    return f"Both ranks end with the same weights. {compare(run, expected, 'one process')}"


def _start(bench: Bench, callback: type[TrainerCallback], **values: Any) -> RunFolder:
    own_code = {"callbacks": [f"{__name__}:{callback.__name__}"], "trust_remote_code": True}  # The model is ours too.
    config = training.config_for(bench, **own_code, **values)
    return start_training(bench.workspace, config, training.access_to(bench))
