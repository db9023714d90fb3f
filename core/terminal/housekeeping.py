"""The commands that look after a workspace's runs and a dashboard's users."""

import getpass
import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from rich.filesize import decimal

from core.config.access import Access
from core.config.jobs import SYNTHESIZE
from core.locale import text
from core.problems import ExitCode, Problem, UserError
from core.runs import upkeep
from core.runs.inputs import gone_problems, missing_inputs
from core.runs.notes import write_notes
from core.runs.record import State
from core.runs.workspace import Workspace
from core.scheduler import control
from core.scheduler import queue as queueing
from core.sweeps import control as sweeps
from core.sweeps.folder import find_sweep
from core.terminal.follow import progress_bar
from core.terminal.report import out, plain, print_runs, print_warning, say


def runs(workspace: Workspace, args: Namespace) -> int:
    if workspace.path.is_dir():
        queueing.advance(workspace)
    records = upkeep.search(workspace, args.search)
    if args.json:
        print(json.dumps([record.as_listed() for record in records], indent=2))
    elif records:
        print_runs(records)
    else:
        say("no_runs", workspace=workspace.path)
    return ExitCode.OK


def queue(workspace: Workspace, args: Namespace) -> int:
    if args.first:
        queueing.move(workspace, workspace.find(args.first), -sys.maxsize)
    queueing.advance(workspace)
    if waiting := queueing.waiting(workspace):
        print_runs([entry.record for entry in waiting])
    else:
        say("no_queue")
    return ExitCode.OK


def rename(workspace: Workspace, args: Namespace) -> int:
    upkeep.rename(workspace.find(args.run), args.name, workspace)
    return ExitCode.OK


def note(workspace: Workspace, args: Namespace) -> int:
    write_notes(workspace.find(args.run), args.notes)
    return ExitCode.OK


def prune(workspace: Workspace, args: Namespace) -> int:
    count, size = upkeep.prune(workspace.find(args.run), workspace)
    say("pruned", count=count, size=decimal(size))
    return ExitCode.OK


def delete(workspace: Workspace, args: Namespace) -> int:
    """Delete a run, a sweep or a job. What would be refused is refused before the question."""
    if sweep := find_sweep(workspace, args.run):
        name = sweep.read_record().name
        question = text("compare.confirm_delete", name=name)
        remove: Callable[[], None] = partial(sweeps.delete, sweep, workspace)
    else:
        run = workspace.find(args.run)
        control.check_delete(run, workspace)
        record = run.read_record()
        name = record.name
        if record.foreign:
            question = text("runs.confirm_forget", path=record.foreign)
        elif record.job_kind is SYNTHESIZE:
            key = "confirm_delete" if record.state == State.FINISHED else "confirm_delete_unfinished"
            question = text(f"make.{key}", name=name)
        else:
            question = text("runs.confirm_delete", name=name, path=run.path)
        remove = partial(control.delete, run, workspace)
    if not args.yes and not _confirms(question, name):
        say("not_deleted")
        return ExitCode.USER_FAULT
    remove()
    say("deleted", name=name)
    return ExitCode.OK


def _confirms(question: str, name: str) -> bool:
    if not sys.stdin.isatty():
        raise UserError(Problem("delete_needs_yes", name=name))
    with suppress(EOFError, KeyboardInterrupt):
        return input(plain(text("cli.confirm", question=question))).strip().lower() in ("y", "yes")
    return False


def pack(workspace: Workspace, args: Namespace) -> int:
    from core.packs.contents import contents_of
    from core.packs.write import write_pack

    contents = contents_of(workspace.find(args.run), workspace.local_access(), args.with_data, args.without_base)
    target = args.to.expanduser().absolute()
    with progress_bar(text("cli.packing")) as progress:
        write_pack(contents, target, progress)
    out.print(text("packs.inside"))
    for part in contents.parts:
        out.print(plain(f"  {decimal(part.bytes):>9}  {part.label}"))
    out.print(text("packs.private"))
    for warning in contents.warnings:
        print_warning(warning.as_json())
    say("packed", path=target, size=decimal(target.stat().st_size), file=shlex.quote(target.name))
    return ExitCode.OK


def open_(workspace: Workspace, args: Namespace) -> int:
    from core.packs.opening import open_path

    with progress_bar(text("cli.unpacking")) as progress:
        run = open_path(workspace, args.folder, Access((Path.cwd(),)), args.base, args.trust_remote_code, progress)
    record = run.read_record()
    say("opened", name=record.name, path=record.foreign or args.folder)
    for warning in (*record.warnings, *(problem.as_json() for problem in gone_problems(run, missing_inputs(run)))):
        print_warning(warning)
    return ExitCode.OK


def relocate(workspace: Workspace, args: Namespace) -> int:
    from core.packs import relocation

    say("relocated", names=", ".join(relocation.relocate(workspace, args.old, args.new, Access((Path.cwd(),)))))
    return ExitCode.OK


def user(workspace: Workspace, args: Namespace) -> int:
    from core.serve.users import Users

    if not args.users or (args.action != "list" and not args.user):
        raise UserError(Problem("usage", reason=text("cli.needs_users"), command="tuneboard user"))
    users = Users(args.users.expanduser())
    if args.action == "add":
        users.set_password(args.user, _password())
        say("user_added", name=args.user)
    elif args.action == "remove":
        users.remove(args.user)
    elif args.action == "token":
        print(users.new_token(args.user))
    else:
        print("\n".join(users.names()))
    return ExitCode.OK


def _password() -> str:
    """Read a password from stdin. It is never an argument, which `ps` and the shell's history would show."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass(text("cli.password"))
    if getpass.getpass(text("cli.password_again")) != password:
        raise UserError(Problem("passwords_differ"))
    return password


COMMANDS = {
    "runs": runs,
    "queue": queue,
    "rename": rename,
    "note": note,
    "prune": prune,
    "user": user,
    "delete": delete,
    "pack": pack,
    "open": open_,
    "relocate": relocate,
}
