"""The command of a kind of job, derived from its record: parse its arguments, start it, and follow it to its end."""

import json
import os
import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.declaration import declared
from core.config.jobs import JobKind, NeedsModel
from core.config.options import OPTIONS
from core.config.yaml_text import apply_overrides, read_config
from core.data.read import FORMATS, format_of
from core.data.sets.bundled import config_file
from core.files import open_bytes
from core.locale import text
from core.problems import ExitCode, Problem, UserError
from core.runs.folder import RunFolder
from core.runs.workspace import Workspace
from core.scheduler.request import JobRequest
from core.terminal.follow import StopSignals, follow
from core.terminal.report import err, out, plain, print_warning
from core.terminal.summaries import print_ending


def add_argument(parser: ArgumentParser, name: str, **settings: Any) -> None:
    """Add an argument whose help stands in the locale."""
    words = text(f"cli.arguments.{name.lstrip('-')}", default=settings.get("default"))
    parser.add_argument(name, help=words, **settings)


def add_job_arguments(parser: ArgumentParser, kind: JobKind) -> None:
    assert kind.command
    if kind.needs_model is not NeedsModel.NO:
        add_argument(parser, "run", metavar="RUN")
        add_argument(parser, "--checkpoint", type=int, metavar="STEP")
    if kind.command.takes_config:
        add_argument(parser, "config", nargs="?", metavar="CONFIG")
    for argument in kind.command.arguments:
        choices = declared(kind.options)[argument.option].choices
        parser.add_argument(argument.name, help=argument.help, metavar=argument.metavar, choices=choices)
    add_argument(parser, "overrides", nargs="*", default=[], metavar="key=value")
    add_argument(parser, "--detach", action="store_true")
    add_argument(parser, "--json", action="store_true")


def run_job_command(kind: JobKind, workspace: Workspace, args: Namespace) -> int:
    request = replace(_request(kind, workspace, args), on_audit=lambda: err.print(text("cli.auditing")))
    return start_and_follow(lambda signals: replace(request, stop_signals=signals).start(), args.detach, args.json)


def config_from_arguments(workspace: Workspace, args: Namespace) -> tuple[dict[str, Any], Access]:
    """The values of CONFIG with the overrides applied, and where their relative paths start from.

    Without a file, the first word is an override too. A data file in its place is the `dataset`.
    """
    if not args.config:
        raise UserError(Problem("usage", reason=text("cli.needs_config"), command=f"tuneboard {args.command}"))
    is_override = re.match(r"[\w.]+=", args.config)
    if is_override and not os.path.exists(args.config):  # noqa: PTH110 - Path.exists raises for too long a name
        return apply_overrides({}, [args.config, *args.overrides]), workspace.local_access()
    if _is_data_file(Path(args.config)):
        return apply_overrides({"dataset": [args.config]}, args.overrides), workspace.local_access()
    file = config_file(args.config)
    return apply_overrides(read_config(file), args.overrides), workspace.local_access(file)


def _is_data_file(path: Path) -> bool:
    """Whether the file is data and no config. A .json is if it holds a list, and a .txt if it sets no option."""
    suffix = format_of(path)
    if suffix not in (".json", ".txt") or not path.is_file():
        return suffix in {*FORMATS} - {".json", ".txt"}
    with open_bytes(path) as file:
        start = file.read(2**16).replace(b"\0", b"").decode("ascii", "ignore")  # in any encoding
    if suffix == ".json":
        return start.lstrip().startswith("[")
    return OPTIONS.keys().isdisjoint(re.findall(r"""^[{ \t]*["']?(\w+)["']?[ \t]*:""", start, re.MULTILINE))


def start_and_follow(start: Callable[[Sequence[int]], RunFolder], detach: bool, as_json: bool = False) -> int:
    """Start a job, show its progress until it ends, and return its exit code. `start` is given the stop signals."""
    with StopSignals() as signals:
        job = start(signals)
        record = job.read_record()
        if not as_json:
            out.print(plain(record.job_kind.started_message.format(name=record.name, path=shlex.quote(str(job.path)))))
            if record.job_kind.print_start:
                record.job_kind.print_start(record)
        if detach and not signals:
            for warning in record.warnings:
                print_warning(warning)
        else:
            record = follow(job, signals)
    if as_json:
        print(json.dumps(record.as_listed(), indent=2))
    if not record.is_live and (record.error or not as_json):
        print_ending(job, record)
    return record.exit_code or ExitCode.OK


def _request(kind: JobKind, workspace: Workspace, args: Namespace) -> JobRequest:
    command = kind.command
    assert command
    flags = {argument.option: getattr(args, argument.name.lstrip("-")) for argument in command.arguments}
    flags["checkpoint"] = getattr(args, "checkpoint", None)
    values = {key: value for key, value in flags.items() if value is not None}
    if command.takes_config:
        config, access = config_from_arguments(workspace, args)
        values = config | values
    else:
        access = Access((Path.cwd(),))
        values = apply_overrides(values, args.overrides)
    if command.model_from_config and (file := Path(args.run)).is_file():
        access = workspace.local_access(file)
        model_ref, values = command.model_from_config(workspace, read_config(file) | values, access)
        return JobRequest(kind, workspace, access, values, model_ref)
    for argument in command.arguments:
        if argument.option not in values and declared(kind.options)[argument.option].field.is_required():
            reason = text("cli.needs_argument", name=argument.name)
            raise UserError(Problem("usage", reason=reason, command=f"tuneboard {kind.name}"))
    request = JobRequest(kind, workspace, access, values)
    return request if kind.needs_model is NeedsModel.NO else request.on_named(args.run)
