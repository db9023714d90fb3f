"""Parse the command line. The help texts are in the locale, under `cli`."""

import os
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.config.jobs import JOBS
from core.locale import section, text
from core.problems import Problem, UserError
from core.terminal.check import cure_names
from core.terminal.jobs import add_argument, add_job_arguments

Arguments = dict[str, dict[str, Any]]  # for each argument's name, the keywords of `add_argument`


def _arguments_by_command() -> dict[str, Arguments]:
    """The arguments of each command that does not derive from a job kind's record."""
    switch = {"action": "store_true"}
    run = {"metavar": "RUN"}
    config = {"nargs": "?", "metavar": "CONFIG"}
    overrides = {"nargs": "*", "default": [], "metavar": "key=value"}
    checkpoint = {"type": int, "metavar": "STEP"}
    file = {"type": Path, "metavar": "FILE"}
    users = file | {"default": os.environ.get("TUNEBOARD_USERS") or None}
    host = {"default": "127.0.0.1"}
    return {
        "ui": {
            "--host": host,
            "--port": {"type": int, "default": 7860},
            "--allow": {"type": Path, "action": "append", "default": [], "metavar": "DIR"},
            "--endpoint": {"action": "append", "default": [], "metavar": "URL"},
            "--allow-remote-code": switch,
            "--no-remote-code": switch,
            "--open": switch,
            "--max-upload": {"type": int, "default": 4096, "metavar": "MIB"},
            "--max-uploads-total": {"type": int, "default": 32768, "metavar": "MIB"},
            "--root-path": {"default": "", "metavar": "PREFIX"},
            "--trusted-host": {"action": "append", "default": [], "metavar": "NAME"},
            "--framed": switch,
            "--tls-cert": file,
            "--tls-key": file,
            "--no-tls": switch,
            "--users": users,
        },
        "sweep": {"config": config, "overrides": overrides, "--detach": switch, "--json": switch},
        "auto": {"data": {"metavar": "DATA"}, "overrides": overrides, "--detach": switch, "--json": switch},
        "check": {
            "config": config,
            "overrides": overrides,
            "--cure": {"action": "append", "default": [], "choices": cure_names(), "metavar": "NAME"},
            "--json": switch,
        },
        "runs": {"--search": {"default": "", "metavar": "WORDS"}, "--json": switch},
        "queue": {"--first": run},
        "abort": {"run": run, "--wait": switch},
        "save": {"run": run},
        "advice": {"run": run, "--take": switch, "--detach": switch},
        "resume": {"run": run, "overrides": overrides, "--detach": switch},
        "chat": {"run": run, "--checkpoint": checkpoint, "overrides": overrides},
        "serve": {
            "run": run,
            "--checkpoint": checkpoint,
            "--host": host,
            "--port": {"type": int, "default": 8000},
            "--api-key": {"metavar": "KEY"},
        },
        "rename": {"run": run, "name": {"metavar": "NAME"}},
        "note": {"run": run, "notes": {"metavar": "TEXT"}},
        "prune": {"run": run},
        "delete": {"run": run, "--yes": switch},
        "pack": {
            "run": run,
            "--to": {"type": Path, "metavar": "FILE.zip", "required": True},
            "--with-data": switch,
            "--without-base": switch,
        },
        "open": {"folder": {"metavar": "PATH"}, "--base": {"metavar": "MODEL"}, "--trust-remote-code": switch},
        "relocate": {"old": {"metavar": "OLD"}, "new": {"metavar": "NEW"}},
        "user": {
            "--users": users,
            "action": {"choices": ["add", "token", "remove", "list"]},
            "user": {"nargs": "?", "metavar": "NAME"},
        },
        "job": {},
    }


class _Parser(ArgumentParser):
    """A parser that knows its own flags, and raises a `UserError` instead of exiting."""

    def __init__(self, **settings: Any) -> None:
        self.flags: set[str] = set()
        super().__init__(allow_abbrev=False, **settings)
        # Without a default, a subcommand leaves alone a `--workspace` that stands before it.
        add_argument(self, "--workspace", type=Path, default=SUPPRESS, metavar="DIR")

    def add_argument(self, *names: str, **settings: Any) -> Action:
        action = super().add_argument(*names, **settings)
        self.flags.update(action.option_strings)
        return action

    def error(self, message: str) -> NoReturn:
        raise UserError(Problem("usage", reason=message, command=self.prog))

    @property
    def takes_overrides(self) -> bool:
        return self.get_default("overrides") is not None


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Parse `argv`. Without a command, `ui` is meant. A command that takes `key=value` takes `--key value` too."""
    root, subparsers = _build_parsers()
    words = list(argv)
    command = next((word for word in words if word in subparsers), None)
    asks_about_us = bool({"-h", "--help", "--version"} & set(words))
    if not command and not asks_about_us and (not words or words[0].startswith("-")):
        words.insert(0, "ui")
    if command and subparsers[command].takes_overrides:
        words = _flags_as_overrides(words, subparsers[command].flags)
    # Overrides may stand on either side of a flag, which argparse cannot do for a subcommand by itself.
    args, rest = root.parse_known_args(words)
    if not rest:
        return args
    if not hasattr(args, "overrides") or any(word.startswith("-") for word in rest):
        raise UserError(Problem("usage", reason=text("cli.unrecognised", words=" ".join(rest)), command="tuneboard"))
    args.overrides = [*args.overrides, *rest]
    return args


def _flags_as_overrides(words: list[str], own_flags: set[str]) -> list[str]:
    """Rewrite `--key value`, `--key=value` and a bare `--key`, which means true, as `key=value` at the end."""
    pending = deque(words)
    kept = []
    overrides = []
    while pending:
        word = pending.popleft()
        flag, equals, value = word.partition("=")
        if not flag.startswith("--") or flag in own_flags:
            kept.append(word)
            continue
        if not equals:
            value_follows = bool(pending) and not pending[0].startswith("--")
            value = pending.popleft() if value_follows else "true"
        overrides.append(f"{flag[2:].replace('-', '_')}={value}")
    return kept + overrides


def _build_parsers() -> tuple[_Parser, dict[str, _Parser]]:
    """The root parser, and each command's by its name."""
    root = _Parser(prog="tuneboard", description=text("cli.description"))
    root.add_argument("--version", action="version", version=__version__)
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    job_helps = {name: kind.command.help for name, kind in JOBS.items() if kind.command}
    helps = {"ui": text("cli.commands.ui")} | job_helps | section("cli.commands")  # in the order of `--help`
    subparsers = {name: commands.add_parser(name, help=words, description=words) for name, words in helps.items()}
    for name in job_helps:
        add_job_arguments(subparsers[name], JOBS[name])
    for name, arguments in _arguments_by_command().items():
        for argument, settings in arguments.items():
            add_argument(subparsers[name], argument, **settings)
    return root, subparsers
