"""The `tuneboard` command: its arguments, and the exit code that each end gets."""

import argparse
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.diagnosis import diagnose
from core.locale import section, text
from core.problems import ExitCode, Problem, UserError
from core.runs.workspace import Workspace
from core.terminal import commands
from core.terminal.report import print_error

Dashboard = Callable[[Workspace, str, int, list[Path], bool, bool], None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(Problem("usage", reason=message, command=self.prog))


def main(argv: Sequence[str] | None, dashboard: Dashboard) -> int:
    """`dashboard` is passed in because `core` does not know `webui`."""
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        workspace = Workspace.locate(getattr(args, "workspace", None))
        if args.command == "ui":
            dashboard(workspace, args.host, args.port, args.allow, not args.no_remote_code, args.open)
            return ExitCode.OK
        return getattr(commands, args.command)(workspace, args)
    except (KeyboardInterrupt, BrokenPipeError):
        return ExitCode.OK
    except Exception as error:
        failure = diagnose(error)
        if failure.problems[0].code == "unexpected":
            traceback.print_exception(error)
        for problem in failure.problems:
            print_error(problem.as_json())
        return failure.exit_code


def _parse(argv: list[str]) -> argparse.Namespace:
    parser, names = _parser()
    if not {*names, "-h", "--help", "--version"} & set(argv) and (not argv or argv[0].startswith("-")):
        argv = ["ui", *argv]
    # Overrides may stand on either side of a flag, which argparse cannot do for a subcommand by itself.
    args, rest = parser.parse_known_args(argv)
    if rest and (not hasattr(args, "overrides") or any(word.startswith("-") for word in rest)):
        raise UserError(Problem("usage", reason=text("cli.unrecognised", words=" ".join(rest)), command="tuneboard"))
    if rest:
        args.overrides += rest
    return args


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    def add(parser: argparse.ArgumentParser, name: str, **settings: Any) -> None:
        words = text(f"cli.arguments.{name.lstrip('-')}", default=settings.get("default"))
        parser.add_argument(name, help=words, **settings)

    shared = _Parser(add_help=False)
    add(shared, "--workspace", type=Path, default=argparse.SUPPRESS, metavar="DIR")
    root = _Parser(prog="tuneboard", description=text("cli.description"), parents=[shared])
    root.add_argument("--version", action="version", version=__version__)
    subparsers = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    sub = {
        name: subparsers.add_parser(name, help=words, description=words, parents=[shared])
        for name, words in section("cli.commands").items()
    }
    add(sub["ui"], "--host", default="127.0.0.1")
    add(sub["ui"], "--port", type=int, default=7860)
    add(sub["ui"], "--allow", type=Path, action="append", default=[], metavar="DIR")
    add(sub["ui"], "--no-remote-code", action="store_true")
    add(sub["ui"], "--open", action="store_true")
    for name in ("train", "check"):
        add(sub[name], "config", type=Path, metavar="CONFIG")
        add(sub[name], "overrides", nargs="*", default=[], metavar="key=value")
    for name in ("abort", "save", "resume", "evaluate", "chat", "serve", "export"):
        add(sub[name], "run", metavar="RUN")
    for name in ("evaluate", "chat", "serve", "export"):
        add(sub[name], "--checkpoint", type=int, metavar="STEP")
    for name in ("resume", "evaluate", "chat", "export"):
        add(sub[name], "overrides", nargs="*", default=[], metavar="key=value")
    for name in ("train", "resume", "evaluate", "export"):
        add(sub[name], "--detach", action="store_true")
    for name in ("check", "runs", "evaluate"):
        add(sub[name], "--json", action="store_true")
    add(sub["queue"], "--first", metavar="RUN")
    add(sub["abort"], "--wait", action="store_true")
    add(sub["export"], "--to", required=True, metavar="DIR")
    add(sub["serve"], "--host", default="127.0.0.1")
    add(sub["serve"], "--port", type=int, default=8000)
    add(sub["serve"], "--api-key", metavar="KEY")
    add(sub["export"], "--format", choices=["merged", "adapter", "gguf"])
    return root, list(sub)
