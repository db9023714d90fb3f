"""Take each kind of job to its end through a series of signals, and compare it with an unbroken one."""

import shutil
import time
from collections.abc import Callable
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.faults.injector import Injector, processes, require, within
from core.config.access import Access
from core.config.jobs import EVALUATE, EXPORT, JobKind
from core.evaluate.predictions import Predictions
from core.files import digest
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.output_cache import remove_outputs_of
from core.runs.record import State
from core.scheduler import control, queue
from core.scheduler.request import JobRequest
from core.scheduler.start import start_training
from core.sweeps import control as sweeps
from core.sweeps.folder import SweepFolder

_TRIES_PER_JOB = 10
_ANYWHERE = Access((Path.cwd(),))
# Pruning depends on the trials' order.
_GRID = {"sweep": {"learning_rate": [1e-4, 1e-3, 1e-2]}, "sweep_pruning": False}


class Scenarios:
    """Each public method takes one job of its kind to the end."""

    def __init__(self, injector: Injector, config: dict[str, Any]) -> None:
        self._injector = injector
        self._workspace = injector.workspace
        self._config = config
        self._targets = (self._workspace.path / "exports" / f"{number}" / "model" for number in count())

    def train(self) -> None:
        expected = _trained(self._unbroken_run)
        run = start_training(self._workspace, self._config, _ANYWHERE)
        self._break_repeatedly("train", run, self._resume)
        require(_trained(run) == expected, run, "its weights or its log are not the unbroken run's")

    def evaluate(self) -> None:
        expected = _evaluated(self._unbroken_evaluation)
        job = self._break_repeatedly("evaluate", self._start_evaluation(), lambda _: self._start_evaluation())
        require(_evaluated(job) == expected, job, "its scores or answers are not the unbroken evaluation's")
        self._require_run_untouched()

    def export(self) -> None:
        expected = self._unbroken_export
        target = next(self._targets)
        if self._injector.random.random() < 0.5:  # An empty folder is filled, and a new one is renamed into place.
            target.mkdir(parents=True)

        def start_again(stopped: RunFolder) -> RunFolder:
            if found := _exported(target):
                require(found == expected, stopped, "it left part of an export")
                shutil.rmtree(target)
            return self._start(EXPORT, export_dir=str(target))

        job = self._break_repeatedly("export", self._start(EXPORT, export_dir=str(target)), start_again)
        require(_exported(target) == expected, job, "its files are not the unbroken export's")
        require(not any(target.parent.rglob(".tuneboard-partial-*")), job, "a staging folder is left")
        self._require_run_untouched()

    def sweep(self) -> None:
        expected = _leaderboard(self._unbroken_sweep)
        sweep = sweeps.start_sweep(self._workspace, self._config | _GRID, _ANYWHERE)
        for _ in range(2 * _TRIES_PER_JOB):
            trial = self._running_trial(sweep)
            if not (trial and self._injector.has_signals_left):
                break
            self._injector.inject("sweep", trial)
        while self._running_trial(sweep):
            time.sleep(0.2)
        for finished in sweep.status().trials:
            _finished(finished.run)
        require(_leaderboard(sweep) == expected, RunFolder(sweep.path), "it did not end as the unbroken sweep did")

    def _running_trial(self, sweep: SweepFolder) -> RunFolder | None:
        """Wait for a running trial. Stopped ones are resumed, singly or with their sweep. None at the end."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            queue.advance(self._workspace)  # as a listing does
            status = sweep.status()
            if running := [trial.run for trial in status.trials if trial.state == State.RUNNING]:
                return running[0]
            stopped = [trial for trial in status.trials if not trial.is_live and trial.state != State.FINISHED]
            if not status.is_live and not stopped:
                return None
            if not status.is_live and stopped[0].state != State.FAILED and self._injector.random.random() < 0.5:
                sweeps.resume(sweep, self._workspace, _ANYWHERE)
            elif not status.is_live:
                self._resume(stopped[0].run)
            time.sleep(0.1)
        raise AssertionError(f"{sweep.path}: it hangs")

    def _break_repeatedly(self, name: str, job: RunFolder, take_up: Callable[[RunFolder], RunFolder]) -> RunFolder:
        """Signal the job, and take it up again each time that it stops. Returns the job that finished."""
        for _ in range(_TRIES_PER_JOB):
            if not self._injector.has_signals_left:
                break
            self._injector.inject(name, job)
            record = job.current_record()
            if record.state == State.FINISHED:
                break
            if not record.is_live:
                stopped, job = job, take_up(job)
                if stopped != job:
                    _require_no_process(stopped)
        return _finished(job)

    def _resume(self, run: RunFolder) -> RunFolder:
        control.resume(run, self._workspace, _ANYWHERE)
        return run

    def _start(self, kind: JobKind, **values: str) -> RunFolder:
        model_ref = ModelRef.of_run(self._unbroken_run, None)
        return JobRequest(kind, self._workspace, _ANYWHERE, values, model_ref).start()

    def _start_evaluation(self) -> RunFolder:
        """With the earlier ones' outputs in the cache, it would run no model, and repeat them whatever happens."""
        remove_outputs_of(job.read_record().id for job in self._unbroken_run.jobs_of(EVALUATE))
        return self._start(EVALUATE)

    def _require_run_untouched(self) -> None:
        run = self._unbroken_run
        require(_files_of(run) == self._unbroken_files, run, "a job on it has changed its files")

    @cached_property
    def _unbroken_run(self) -> RunFolder:
        run = _finished(start_training(self._workspace, self._config, _ANYWHERE))
        self._unbroken_files = _files_of(run)
        return run

    @cached_property
    def _unbroken_evaluation(self) -> RunFolder:
        return _finished(self._start(EVALUATE))

    @cached_property
    def _unbroken_export(self) -> dict[str, str]:
        target = next(self._targets)
        _finished(self._start(EXPORT, export_dir=str(target)))
        return _exported(target)

    @cached_property
    def _unbroken_sweep(self) -> SweepFolder:
        sweep = sweeps.start_sweep(self._workspace, self._config | _GRID, _ANYWHERE)
        while sweep.status().is_live:
            time.sleep(0.2)
        require(sweep.status().state == State.FINISHED, RunFolder(sweep.path), "the unbroken sweep did not finish")
        return sweep


def _finished(job: RunFolder) -> RunFolder:
    require(control.wait(job).state == State.FINISHED, job, "it did not finish")
    _require_no_process(job)
    return job


def _require_no_process(job: RunFolder) -> None:
    require(within(60, lambda: not processes(job)), job, "a process is left")


def _files_of(run: RunFolder) -> dict[Path, str]:
    """The digest of each file of a run, but for its jobs' and for hidden ones."""
    files = [file.relative_to(run.path) for file in run.path.rglob("*") if file.is_file()]
    return {file: digest(run.path / file) for file in files if file.parts[0] != "jobs" and file.parts[0][0] != "."}


def _trained(run: RunFolder) -> tuple[object, ...]:
    events = log.read_all(run.trainer_log)
    losses = [(event["current_steps"], event.get("loss"), event.get("eval_loss")) for event in events]
    return digest(run.path / "adapter_model.safetensors"), losses


def _evaluated(job: RunFolder) -> tuple[object, ...]:
    return job.read_record().summary, Predictions(job).read()


def _exported(target: Path) -> dict[str, str]:
    """The digest of each file. The card's is left out, since the card names its folder and the run's evaluations."""
    files = [file for file in target.glob("*") if file.is_file()]
    return {file.name: "" if file.name == "README.md" else digest(file) for file in files}


def _leaderboard(sweep: SweepFolder) -> tuple[object, ...]:
    status = sweep.status()
    return status.state, [(trial.number, trial.score, _trained(trial.run)) for trial in status.ranking]
