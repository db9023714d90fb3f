"""One function for each command, named after it. They call what the dashboard's buttons call."""

import json
import os
import re
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.check import ineffective, validated
from core.config.job_options import ChatOptions, EvaluateOptions, ExportOptions
from core.config.yaml_text import apply_overrides, read_config
from core.data.findings import Finding
from core.locale import text
from core.model.source import fetch_description
from core.problems import ExitCode, Problem, UserError
from core.runs import control, log
from core.runs import queue as queueing
from core.runs.folder import LIVE, RunFolder, State
from core.runs.jobs import start_evaluation, start_export
from core.runs.start import start_training, startable
from core.runs.status import Status
from core.runs.subject import Subject
from core.runs.workspace import Workspace
from core.serve.listening import is_loopback, listen
from core.terminal.container import run_job
from core.terminal.follow import StopSignals, counting, follow
from core.terminal.report import print_audit, print_ending, print_runs, print_warning, say


def train(workspace: Workspace, args: Namespace) -> int:
    values, access = _config(workspace, args)
    return _attend(lambda stops: start_training(workspace, values, access, stops=stops), args.detach)


def check(workspace: Workspace, args: Namespace) -> int:
    values, access = _config(workspace, args)
    os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    options = startable(values, access)
    source = fetch_description(options)
    from core.data.report import full_report  # These load numpy and transformers, which other commands can do without.
    from core.train.inputs import prepare_inputs

    with counting(text("phases.tokenizing")) as progress:
        inputs = prepare_inputs(options, source, progress)
    inputs.audit.findings.extend(map(Finding, ineffective(options)))
    report = full_report(inputs.data, inputs.audit, options)
    if args.json:
        print(json.dumps(report))
    else:
        print_audit(report)
    if inputs.audit.refusal:
        raise UserError(inputs.audit.refusal)
    return ExitCode.OK


def runs(workspace: Workspace, args: Namespace) -> int:
    if workspace.path.is_dir():
        queueing.advance(workspace)
    records = workspace.records()
    if args.json:
        print(json.dumps(records, indent=2))
    elif records:
        print_runs([Status(record, log.latest(RunFolder(Path(record["path"])).trainer_log)) for record in records])
    else:
        say("no_runs", workspace=workspace.path)
    return ExitCode.OK


def abort(workspace: Workspace, args: Namespace) -> int:
    run = workspace.find(args.run)
    say("killing" if control.abort(run) else "stopping")
    if args.wait:
        say("state", state=control.wait(run)["state"])
    return ExitCode.OK


def save(workspace: Workspace, args: Namespace) -> int:
    control.save_now(workspace.find(args.run))
    say("saving")
    return ExitCode.OK


def queue(workspace: Workspace, args: Namespace) -> int:
    if args.first:
        queueing.move(workspace, workspace.find(args.first), -sys.maxsize)
    queueing.advance(workspace)
    if waiting := queueing.waiting(workspace):
        print_runs([Status(record, log.latest(run.trainer_log)) for run, record in waiting])
    else:
        say("no_queue")
    return ExitCode.OK


def job(workspace: Workspace, args: Namespace) -> int:
    return run_job(workspace)


def resume(workspace: Workspace, args: Namespace) -> int:
    run = _training_run(workspace, args.run)
    if args.overrides:
        raise UserError(
            Problem("resume_takes_no_options", options=shlex.join(args.overrides), config=shlex.quote(str(run.config)))
        )
    if run.record()["state"] == State.STOPPING:
        say("waiting")
        control.wait(run)

    def start(_: list[int]) -> RunFolder:
        control.resume(run, workspace, _here())
        return run

    return _attend(start, args.detach)


def evaluate(workspace: Workspace, args: Namespace) -> int:
    options = validated(EvaluateOptions, _asked_for(args))
    subject = _subject(workspace, args.run, options.checkpoint, options.trust_remote_code)
    return _attend(lambda _: start_evaluation(workspace, subject, options, _here()), args.detach, args.json)


def chat(workspace: Workspace, args: Namespace) -> int:
    options = validated(ChatOptions, _asked_for(args))
    subject = _subject(workspace, args.run, options.checkpoint, options.trust_remote_code)
    for warning in (*subject.warnings, *subject.prompt_warnings()):
        print_warning(warning.as_json())
    from core.terminal.chat import converse

    converse(subject, options)
    return ExitCode.OK


def serve(workspace: Workspace, args: Namespace) -> int:
    subject, key = _subject(workspace, args.run, args.checkpoint), args.api_key or os.environ.get("TUNEBOARD_API_KEY")
    if not key and not is_loopback(args.host):
        raise UserError(Problem("serve_needs_key", host=args.host))
    for warning in (*subject.warnings, *subject.prompt_warnings()):
        print_warning(warning.as_json())
    listener, url = listen(args.host, args.port)
    from core.serve import server

    server.serve(subject, listener, key, lambda names: say("answering", model=names[0], url=f"{url}/v1"))
    return ExitCode.OK


def export(workspace: Workspace, args: Namespace) -> int:
    options = validated(ExportOptions, _asked_for(args, export_dir=args.to, format=args.format))
    subject = _subject(workspace, args.run, options.checkpoint, alone=False)
    return _attend(lambda _: start_export(subject, options, _here()), args.detach)


def _asked_for(args: Namespace, **flags: object) -> dict[str, Any]:
    given = {key: value for key, value in (flags | {"checkpoint": args.checkpoint}).items() if value is not None}
    return apply_overrides(given, args.overrides)


def _subject(
    workspace: Workspace, reference: str, step: int | None, trusted: bool = False, alone: bool = True
) -> Subject:
    """A run, the folder of one of its checkpoints, or, if `alone` allows it, a model's folder or Hub id."""
    if (named := re.fullmatch(r"(.+)/checkpoint-(\d+)/?", reference)) and step is None:
        reference, step = named[1], int(named[2])
    try:
        run = workspace.find(reference)
    except UserError as error:
        is_model = "/" in reference or Path(reference).is_dir()
        if not (alone and is_model) or step is not None or error.problems[0].code == "run_ambiguous":
            raise
        return Subject.of_model(reference, trusted, _here())
    return Subject.of_run(run, step, _here())


def _here() -> Access:
    return Access((Path.cwd(),))


def _config(workspace: Workspace, args: Namespace) -> tuple[dict[str, Any], Access]:
    values = apply_overrides(read_config(args.config), args.overrides)
    return values, Access((Path.cwd(), args.config.absolute().parent), find_run=workspace.path_of)


def _training_run(workspace: Workspace, reference: str) -> RunFolder:
    run = workspace.find(reference)
    if run.stored()["kind"] != "train":
        raise UserError(Problem("not_a_run", path=run.path))
    return run


def _attend(start: Callable[[list[int]], RunFolder], detach: bool, as_json: bool = False) -> int:
    with StopSignals() as signals:
        run = start(signals)
        record = run.stored()
        if not as_json:
            say(f"started_{record['kind']}", name=record["name"], path=shlex.quote(str(run.path)))
        if detach and not signals:
            for warning in record["warnings"]:
                print_warning(warning)
        else:
            record = follow(run, signals)
    if as_json:
        print(json.dumps(record | {"path": str(run.path)}, indent=2))
    if record["state"] not in LIVE and (record["error"] or not as_json):
        print_ending(run, record)
    return record["exit_code"] or ExitCode.OK
