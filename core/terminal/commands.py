"""The commands that control jobs and use models. Those that start a job derive from its kind, in `jobs.py`."""

import os
import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from core.config.check import validated
from core.config.job_options import ChatOptions
from core.config.jobs import AUTO_SWEEP, SWEEP
from core.config.yaml_text import apply_overrides
from core.guidance.advice import advice_for
from core.network import is_loopback, listen
from core.problems import ExitCode, Problem, UserError
from core.runs.best import default_step
from core.runs.folder import RunFolder
from core.runs.lookup import find_model
from core.runs.model_ref import ModelRef
from core.runs.record import State
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler.follow_up import take_advice
from core.scheduler.request import JobRequest
from core.sweeps import control as sweeps
from core.sweeps.folder import SweepFolder, find_sweep
from core.terminal.check import check
from core.terminal.container import run_container_job
from core.terminal.jobs import config_from_arguments, start_and_follow
from core.terminal.report import print_advice, print_warning, say
from core.terminal.sweeps import follow_sweep


def sweep(workspace: Workspace, args: Namespace) -> int:
    """Start a sweep and follow it. Given a sweep's name instead of a config, follow or show that one."""
    is_config = args.overrides or Path(args.config or "").is_file()
    found_sweep = None if is_config else find_sweep(workspace, args.config)

    def start() -> SweepFolder:
        values, access = config_from_arguments(workspace, args)
        return JobRequest(SWEEP, workspace, access, values).start()

    return follow_sweep(workspace, lambda: found_sweep or start(), args)


def auto(workspace: Workspace, args: Namespace) -> int:
    """Start auto on data or a config, and follow it. Given a sweep's name instead, follow or show that one."""
    is_path = os.path.exists(args.data)  # noqa: PTH110 - Path.exists raises for too long a name
    found_sweep = None if args.overrides or is_path else find_sweep(workspace, args.data)

    def start() -> SweepFolder:
        if Path(args.data).suffix in (".yaml", ".yml") or args.data.startswith("dataset="):
            values, access = config_from_arguments(workspace, Namespace(**vars(args), config=args.data))
        else:
            dataset = [args.data] if is_path else args.data  # A file's name may have a comma.
            values, access = apply_overrides({"dataset": dataset}, args.overrides), workspace.local_access()
        return JobRequest(AUTO_SWEEP, workspace, access, values).start()

    return follow_sweep(workspace, lambda: found_sweep or start(), args)


def abort(workspace: Workspace, args: Namespace) -> int:
    if found_sweep := find_sweep(workspace, args.run):
        say("killing" if sweeps.stop(found_sweep, kill=True) else "stopping_sweep")
        return follow_sweep(workspace, lambda: found_sweep, args) if args.wait else ExitCode.OK
    run = workspace.find(args.run)
    say("killing" if control.abort(run) else "stopping")
    if args.wait:
        say("state", state=control.wait(run).state)
    return ExitCode.OK


def save(workspace: Workspace, args: Namespace) -> int:
    control.save_now(workspace.find(args.run))
    say("saving")
    return ExitCode.OK


def advice(workspace: Workspace, args: Namespace) -> int:
    run = workspace.find(args.run)
    found = advice_for(run)
    if not args.take:
        if found:
            print_advice(run, found)
        else:
            say("no_advice")
        return ExitCode.OK

    def take(_: Sequence[int]) -> RunFolder:
        return take_advice(run, found.action if found else None, workspace, workspace.local_access())

    if not (found and found.step):
        return start_and_follow(take, args.detach)
    control.wait(take(()))
    say("uses_checkpoint", step=default_step(run), path=shlex.quote(str(run.path)))
    return ExitCode.OK


def job(workspace: Workspace, args: Namespace) -> int:
    return run_container_job(workspace)


def resume(workspace: Workspace, args: Namespace) -> int:
    found_sweep = find_sweep(workspace, args.run)
    if found_sweep and not args.overrides:
        sweeps.resume(found_sweep, workspace, workspace.local_access())
        return follow_sweep(workspace, lambda: found_sweep, args)
    run = workspace.find(args.run)
    if args.overrides and not run.read_record().job_kind.resume_options:
        config = shlex.quote(str(run.config))
        raise UserError(Problem("resume_takes_no_options", options=shlex.join(args.overrides), config=config))
    if run.current_record().state == State.STOPPING:
        say("waiting")
        control.wait(run)

    def start(_: Sequence[int]) -> RunFolder:
        control.resume(run, workspace, workspace.local_access(), values=apply_overrides({}, args.overrides))
        return run

    return start_and_follow(start, args.detach)


def chat(workspace: Workspace, args: Namespace) -> int:
    options = validated(ChatOptions, apply_overrides({"checkpoint": args.checkpoint}, args.overrides))
    access = workspace.local_access()
    model_ref = find_model(workspace, args.run, options.checkpoint, access, options.trust_remote_code)
    _print_model_warnings(model_ref)
    against = None
    if options.against:
        against = find_model(workspace, options.against, None, access, options.trust_remote_code)
        _print_model_warnings(against)
    from core.terminal.chat import converse

    converse(model_ref, options, against)
    return ExitCode.OK


def serve(workspace: Workspace, args: Namespace) -> int:
    model_ref = find_model(workspace, args.run, args.checkpoint, workspace.local_access())
    key = args.api_key or os.environ.get("TUNEBOARD_API_KEY")
    if not key and not is_loopback(args.host):
        raise UserError(Problem("serve_needs_key", host=args.host))
    _print_model_warnings(model_ref)
    listener, url = listen(args.host, args.port)
    from core.serve import server

    def announce(names: list[str]) -> None:
        say("answering", model=names[0], url=f"{url}/v1")
        if not key:
            say("key_if_refused", path=server.owner_key_file())

    server.serve(model_ref, listener, key, announce)
    return ExitCode.OK


def _print_model_warnings(model_ref: ModelRef) -> None:
    for warning in (*model_ref.warnings, *model_ref.prompt_warnings()):
        print_warning(warning.as_json())


COMMANDS = {
    "check": check,
    "sweep": sweep,
    "auto": auto,
    "abort": abort,
    "save": save,
    "advice": advice,
    "job": job,
    "resume": resume,
    "chat": chat,
    "serve": serve,
}
