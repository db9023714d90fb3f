"""A conversation in the terminal. Each line of input is a message."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from transformers.utils import logging

from core.config.job_options import ChatOptions
from core.locale import text
from core.problems import UserError
from core.runs.subject import Subject
from core.serve.replies import Reply, load_speakers, prompt_for
from core.terminal.report import err, plain, print_error


def converse(subject: Subject, options: ChatOptions) -> None:
    logging.disable_progress_bar()
    [speaker] = load_speakers(subject, with_base=False).values()
    opening = [{"role": "system", "content": options.default_system}] if options.default_system else []
    messages = opening
    for line in _lines(subject.name):
        if line == "/clear":
            messages = opening
            continue
        asked, pieces = [*messages, {"role": "user", "content": line}], list[str]()

        def say(piece: str, pieces: list[str] = pieces) -> None:
            pieces.append(piece)
            print(plain(piece), end="", flush=True)

        try:
            with suppress(KeyboardInterrupt):
                Reply(speaker, prompt_for(speaker, asked), options).write(say)
        except UserError as error:
            print_error(error.problems[0].as_json())
            continue
        print()
        messages = [*asked, {"role": "assistant", "content": "".join(pieces)}]


def _lines(name: str) -> Iterator[str]:
    if sys.stdin.isatty():
        import readline  # noqa: F401 - It gives `input` its editing keys.

        err.print(plain(text("cli.chatting", name=name)))
    with suppress(EOFError):
        while (line := input("> " if sys.stdin.isatty() else "").strip()) != "/exit":
            if line:
                yield line
