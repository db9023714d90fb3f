"""The `tuneboard` command: run the subcommand, and turn any error into a message and an exit code."""

import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields

from core.config.jobs import DOCTOR, JOBS
from core.diagnosis import diagnose
from core.permissions import BY_UMASK, PERMISSIONS_VARIABLE
from core.problems import ExitCode
from core.runs.workspace import Workspace
from core.serve.hosting import Hosting
from core.terminal.jobs import run_job_command
from core.terminal.parser import parse_arguments
from core.terminal.report import print_error

Dashboard = Callable[[Workspace, Hosting], None]


def main(argv: Sequence[str] | None, dashboard: Dashboard) -> int:
    """Run the command and return its exit code. `dashboard` is passed in because `core` does not import `webui`."""
    try:
        return _run(parse_arguments(sys.argv[1:] if argv is None else argv), dashboard)
    except (KeyboardInterrupt, BrokenPipeError):
        return ExitCode.OK
    except Exception as error:
        failure = diagnose(error)
        if failure.problems[0].code == "unexpected":
            traceback.print_exception(error)
        for problem in failure.problems:
            print_error(problem.as_json())
        return failure.exit_code


def _run(args: Namespace, dashboard: Dashboard) -> int:
    if args.command == "job":  # By the containers' protocol, another uid reads the outputs.
        os.environ.setdefault(PERMISSIONS_VARIABLE, BY_UMASK)
    workspace = Workspace.locate(getattr(args, "workspace", None))
    if workspace.audience.group is not None:  # for file systems without default ACLs
        os.umask(0o007)
    if args.command == "ui":
        hosting = Hosting(**{field.name: getattr(args, field.name) for field in fields(Hosting)})
        dashboard(workspace, hosting)
        return ExitCode.OK
    kind = JOBS.get(args.command)
    if kind and kind.command and kind is not DOCTOR:
        return run_job_command(kind, workspace, args)
    # A job's start does not wait for these imports.
    from core.terminal import commands, housekeeping
    from core.terminal.doctor import doctor

    return (commands.COMMANDS | housekeeping.COMMANDS | {DOCTOR.name: doctor})[args.command](workspace, args)
