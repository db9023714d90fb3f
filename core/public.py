"""The functions that `tuneboard.py` makes public. Keep them few: each must work in every later release."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.declaration import declared
from core.config.jobs import AUTO_SWEEP, JOBS, TRAIN, JobKind, NeedsModel
from core.config.yaml_text import read_config
from core.data.sets.bundled import config_file
from core.guidance.advice import advice_for
from core.launch.in_process import run_in_process
from core.packs import relocation
from core.packs.contents import contents_of
from core.packs.opening import open_path
from core.packs.write import write_pack
from core.problems import Failure, Problem, UserError
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.record import State
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.follow_up import take_advice
from core.scheduler.queue import advance
from core.scheduler.request import JobRequest, LifeLockTaker
from core.scheduler.review import review_config
from core.sweeps import control as sweeps
from core.sweeps.folder import SweepFolder, find_sweep

Place = str | os.PathLike[str]
Config = Place | Mapping[str, Any]
Error = Failure


@dataclass(frozen=True)
class Run:
    """A run folder; or that of an evaluation or an export. Its properties are read from the disk each time."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def record(self) -> dict[str, Any]:
        """Its `run.json`."""
        return RunFolder(self.path).current_record().as_json()

    @property
    def state(self) -> str:
        return str(RunFolder(self.path).current_record().state)

    @property
    def log(self) -> list[dict[str, Any]]:
        """The lines of its `trainer_log.jsonl`."""
        return log.read_all(RunFolder(self.path).trainer_log)

    @property
    def advice(self) -> dict[str, Any] | None:
        """Whether it diverges, overfits or has not converged, and what to do. None if its curves look healthy."""
        advice = advice_for(RunFolder(self.path))
        return advice.as_json() if advice else None

    def take_advice(self) -> "Run":
        """Do what `advice` says, and return the run to go on with: this one, or a new one that has just started."""
        run = RunFolder(self.path)
        return Run(take_advice(run, None, Workspace.of(run.read_record()), _here()).path)

    def abort(self) -> None:
        """Ask it to save and stop."""
        control.abort(RunFolder(self.path))

    def wait(self) -> "Run":
        """Until it ends. Raises `Error` if it failed."""
        if failure := control.failure_of(control.wait(RunFolder(self.path))):
            raise failure
        return self


def train(
    config: Config | None = None,
    *,
    callbacks: Sequence[Any] = (),
    detach: bool = False,
    workspace: Place | None = None,
    **options: Any,
) -> Run:
    """Train in this process, once the devices are free, and return the run when it has ended.

    `config` is a YAML file or a mapping, and `options` go over it. `callbacks` are `TrainerCallback`s, or import paths
    as the option takes them. With `detach`, the run gets processes of its own, and this returns at once.
    """
    home = _home(workspace)
    values, access = _read(config, options, home)
    brought = [callback for callback in callbacks if not isinstance(callback, str)]
    values |= {"callbacks": named} if (named := [one for one in callbacks if isinstance(one, str)]) else {}

    def start(take_life_lock: LifeLockTaker | None = None) -> RunFolder:
        return JobRequest(TRAIN, home, access, values, take_life_lock=take_life_lock).start()

    if detach:
        _refuse_if_any(brought)
        return Run(start().path)
    return Run(run_in_process(home, start, brought).path).wait()


def auto(
    data: Place | Sequence[Place], *, detach: bool = False, workspace: Place | None = None, **options: Any
) -> dict[str, Any]:
    """Find the best model for the data within `time_limit` minutes. Returns what `tuneboard auto --json` prints.

    Given the name or the id of an earlier one instead, it waits for that, after resuming it if it was stopped.
    """
    home = _home(workspace)
    is_path = isinstance(data, str | os.PathLike) and os.path.exists(data)  # noqa: PTH110
    if sweep := None if options or is_path else find_sweep(home, data):
        if sweep.status().can_resume:
            sweeps.resume(sweep, home, home.local_access())
    else:
        values, access = _read(None, options | {"dataset": [data] if is_path else data}, home)
        sweep = JobRequest(AUTO_SWEEP, home, access, values).start()
    return sweep.status().as_json() if detach else _sweep_result(sweep, home)


def _sweep_result(sweep: SweepFolder, home: Workspace) -> dict[str, Any]:
    try:
        while (status := sweep.status()).is_live:
            if not any(trial.state == State.RUNNING for trial in status.trials):
                advance(home)
            time.sleep(0.5)
    except KeyboardInterrupt:
        sweeps.stop(sweep)
        raise
    if status.state == State.FAILED and (failed := next((trial for trial in status.trials if trial.error), None)):
        raise (failed.record and control.failure_of(failed.record)) or UserError(Problem.from_json(failed.error or {}))
    return status.as_json()


def resume(
    run: Place, *, callbacks: Sequence[Any] = (), detach: bool = False, workspace: Place | None = None, **options: Any
) -> Run:
    """Go on from the newest whole checkpoint, as `train` would. Only a synthesis takes `options`, such as its cap."""
    home = _home(workspace)
    folder = home.find(os.fspath(run))

    def start(take_life_lock: LifeLockTaker | None = None) -> RunFolder:
        control.resume(folder, home, _here(), take_life_lock=take_life_lock, values=options)
        return folder

    if detach:
        _refuse_if_any(callbacks)
        return Run(start().path)
    if not folder.read_record().job_kind.trains:  # Only training runs in the caller's process.
        return Run(start().path).wait()
    return Run(run_in_process(home, start, callbacks).path).wait()


def check(config: Config | None = None, *, workspace: Place | None = None, **options: Any) -> dict[str, Any]:
    """What `tuneboard check --json` prints. If the data would be refused, its `refusal` says why."""
    from core.check.report import check_report  # It loads numpy and transformers.

    home = _home(workspace)
    return check_report(*review_config(*_read(config, options, home)), lambda done, total: None, home)


def pack(
    run: Place, to: Place, *, with_data: bool = False, without_base: bool = False, workspace: Place | None = None
) -> dict[str, Any]:
    """Write a run, with all that it needs, to a new zip file. Returns its `path`, `bytes`, `parts` and `warnings`."""
    contents = contents_of(_home(workspace).find(os.fspath(run)), _here(), with_data, without_base)
    target = Path(to).expanduser().absolute()
    write_pack(contents, target)
    return {"path": str(target)} | contents.as_json()


def open(
    path: Place, *, trust_remote_code: bool = False, base: str | None = None, workspace: Place | None = None
) -> Run:
    """Add a pack to the workspace; or list a run's folder, or LLaMA-Factory's output, where it lies."""
    return Run(open_path(_home(workspace), os.fspath(path), _here(), base, trust_remote_code).path)


def relocate(old: Place, new: Place, *, workspace: Place | None = None) -> list[str]:
    """Tell the runs and sweeps that name `old`, or something under it, that it is at `new`. Returns their names."""
    return relocation.relocate(_home(workspace), os.fspath(old), os.fspath(new), _here())


def delete(run: Place, *, workspace: Place | None = None) -> None:
    """Delete a run with all its files, or a sweep with all its trials but the winner. It does not ask."""
    home = _home(workspace)
    if sweep := find_sweep(home, os.fspath(run)):
        sweeps.delete(sweep, home)
    else:
        control.delete(home.find(os.fspath(run)), home)


@cache
def job_function(kind: JobKind) -> Callable[..., dict[str, Any]]:
    """`tuneboard.<kind>`: it starts the job, waits for it, and returns its summary.

    By position it takes the run, if the job needs a model, and then the arguments that its command requires.
    If its command takes a config, so does it; and then the command's other arguments, each of which may be left out.
    """
    arguments = kind.command.arguments if kind.command else ()
    required = [argument for argument in arguments if declared(kind.options)[argument.option].field.is_required()]
    option_names = {argument.name.lstrip("-"): argument.option for argument in required}
    needs_model = kind.needs_model is not NeedsModel.NO
    positional = ["run", *option_names] if needs_model else list(option_names)
    optional = []
    if kind.command and kind.command.takes_config:
        option_names = {argument.name.lstrip("-"): argument.option for argument in arguments}
        optional = ["config", *(name for name in option_names if name not in positional)]
    signature = Signature(
        [
            *(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in positional),
            *(Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in optional),
            Parameter("workspace", Parameter.KEYWORD_ONLY, default=None),
            Parameter("options", Parameter.VAR_KEYWORD),
        ]
    )

    def function(*args: Any, **kwargs: Any) -> dict[str, Any]:
        given = signature.bind(*args, **kwargs).arguments
        named = {option: given[name] for name, option in option_names.items() if name in given}
        home = _home(given.get("workspace"))
        values, access = _read(given.get("config"), given.get("options", {}) | named, home)
        request = JobRequest(kind, home, access if optional else _here(), values)
        if needs_model:
            request = request.on_named(os.fspath(given["run"]))
        return _summary(request.start())

    function.__name__ = function.__qualname__ = kind.name
    function.__module__ = "tuneboard"  # where pickle finds it again
    function.__doc__ = kind.function
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def public_names() -> dict[str, Any]:
    """What `tuneboard` offers: the names above, and a function for each kind of job whose record asks for one."""
    named = {
        value.__name__: value
        for value in (Run, UserError, auto, check, delete, open, pack, relocate, resume, runs, train)
    }
    return named | {"Error": Error} | {name: job_function(kind) for name, kind in JOBS.items() if kind.function}


def runs(*, workspace: Place | None = None) -> list[Run]:
    """Newest first."""
    return [Run(record.path) for record in _home(workspace).records()]


def _home(workspace: Place | None) -> Workspace:
    return Workspace.locate(Path(workspace) if workspace else None)


def _here() -> Access:
    return Access((Path.cwd(),))


def _read(config: Config | None, options: Mapping[str, Any], home: Workspace) -> tuple[dict[str, Any], Access]:
    file = config_file(config).absolute() if isinstance(config, str | os.PathLike) else None
    values = {**(config if isinstance(config, Mapping) else read_config(file) if file else {}), **options}
    return {key: _plain(value) for key, value in values.items()}, home.local_access(file)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _refuse_if_any(callbacks: Sequence[Any]) -> None:
    if callbacks:
        raise UserError(Problem("callbacks_cannot_travel", "callbacks"))


def _summary(job: RunFolder) -> dict[str, Any]:
    try:
        summary = Run(job.path).wait().record["summary"]
    except KeyboardInterrupt:
        control.abort(job)
        raise
    if not summary:
        raise Failure(Problem("job_aborted", path=job.path))
    return summary
