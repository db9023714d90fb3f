"""Driving runs from tests: inside this process where only training matters, and as real processes otherwise."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from unittest import mock

import psutil

from core.check.start import start_check_of
from core.config.access import Access
from core.config.jobs import EVALUATE, EXPORT, PREDICT
from core.files import cache_home
from core.launch import launcher, worker
from core.launch.job import Job
from core.runs import log
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.workspace import Workspace
from core.scheduler import control, early_audit, queue, spawn, start
from core.scheduler.request import JobRequest

TUNEBOARD = str(Path(sys.executable).with_name("tuneboard"))
ANYWHERE = Access((Path.cwd(),))
_LIVES = {}


@contextmanager
def launching_here(held=True):
    """Runs are made as usual, but nothing is spawned: `work` does a launcher's and a worker's part."""

    def launch(run, record, locks=()):
        run.outcomes.mkdir(exist_ok=True)
        run.write(spawn.as_running(record, os.getpid()))
        if held:
            _LIVES[run] = run.take_life_lock()

    def check_here(*arguments):
        """Start waits for the audit of a run that must queue, so that is worked at once."""
        check = start_check_of(*arguments)
        return work(check) if check in _LIVES else check

    with (
        mock.patch.object(queue, "launch", launch),
        mock.patch.object(queue, "keep_waiter"),
        mock.patch.object(early_audit, "_START_CHECK", check_here),
    ):
        yield


class WatchedJob(Job):
    """Asks itself to stop once `when(job)` holds."""

    def __init__(self, run, when):
        self._when, self._asked = when, False
        super().__init__(run)

    @property
    def stop_requested(self):
        self._asked = self._asked or bool(self._when and self._when(self))
        return self._asked

    @stop_requested.setter
    def stop_requested(self, value):
        self._asked = value


def work(run, stop_when=None):
    launcher.finalize(run, [_LIVES.pop(run)], worker.run_job(WatchedJob(run, stop_when)))
    return run


def short_samples():
    """A random model never ends its answer, and a validation's samples would take a fifth of a tiny run's time."""
    return mock.patch("core.train.callbacks.samples._MAX_SAMPLE_TOKENS", 4)


def train_here(workspace, config, stop_when=None):
    with launching_here(), short_samples():
        return work(start.start_training(workspace, config, ANYWHERE), stop_when)


def resume(run):
    control.resume(run, Workspace(Path(run.read_record().workspace)), ANYWHERE)


def resume_here(run, stop_when=None):
    with launching_here():
        resume(run)
    with short_samples():
        return work(run, stop_when)


def export_of(run, target, checkpoint=None, **values):
    request = JobRequest(
        EXPORT,
        Workspace(run.path.parent.parent),
        ANYWHERE,
        {"export_dir": target, **values},
        ModelRef.of_run(run, checkpoint, ANYWHERE),
    )
    return request.start()


def export_here(run, target, checkpoint=None, **values):
    with launching_here():
        return work(export_of(run, target, checkpoint, **values))


def evaluation_of(workspace, model, **values):
    """Starts an evaluation. `model` is a run, or a model's folder. For speed, it has no baselines unless asked."""
    values = {"baselines": "none"} | values
    if isinstance(model, RunFolder):
        model_ref = ModelRef.of_run(model, values.get("checkpoint"))
    else:
        model_ref = ModelRef.of_model(str(model), False)
    return JobRequest(EVALUATE, workspace, ANYWHERE, values, model_ref).start()


def evaluate_here(workspace, model, uses_cache=False, **values):
    """Unless it `uses_cache`, the models really run, whatever has been evaluated before."""
    if not uses_cache:
        shutil.rmtree(cache_home() / "outputs", ignore_errors=True)
    with launching_here():
        return work(evaluation_of(workspace, model, **values))


def predict_here(run, file, output_file):
    values = {"file": file, "output_file": output_file}
    with launching_here():
        return work(
            JobRequest(PREDICT, Workspace.of(run.read_record()), ANYWHERE, values, ModelRef.of_run(run, None)).start()
        )


def curve(run, key="loss"):
    return [(event["current_steps"], event[key]) for event in log.read_all(run.trainer_log) if key in event]


def finished(job):
    """Its summary."""
    assert (job.current_record().state, job.current_record().error) == ("finished", None), job.current_record().error
    return job.current_record().summary


def warning_codes(run):
    return [warning["code"] for warning in run.current_record().warnings]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def processes_of(folder):
    """The launchers and workers of the runs under a folder, by their role."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            words = process.cmdline()
            for role, path in pairwise(words):
                if role.startswith("tuneboard:") and Path(path).is_relative_to(folder):
                    found.append((role.removeprefix("tuneboard:"), process))
    return found


def process_of(run, name):
    return until(lambda: dict(processes_of(run.path)).get(name))


def command(*words, **settings):
    return subprocess.run([TUNEBOARD, *map(str, words)], capture_output=True, text=True, check=False, **settings)


def write_config(path, config):
    path.write_text(json.dumps(config))
    return path


def past(step):
    """A `stop_when` for a run that has logged this many steps."""
    return lambda job: len(curve(job.run)) >= step


def saved_steps(run):
    return [checkpoint.step for checkpoint in complete_checkpoints(run)]


def lowest_loss_step(run):
    return min(curve(run, "eval_loss"), key=lambda point: point[1])[0]


def curves(run):
    """The numbers in which two finished runs must agree, however they were computed."""
    finished(run)
    return [value for key in ("loss", "eval_loss", "grad_norm", "total_tokens") for _, value in curve(run, key)]
