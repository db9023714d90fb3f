"""A conversation in the terminal. Each line of input is a message."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.config.job_options import ChatOptions
from core.data.images import as_data_url
from core.data.rows import UnusableRow
from core.inference.generation import Chat, Generator
from core.launch.imports import quick_imports
from core.locale import text
from core.problems import Problem, UserError
from core.runs.model_ref import ModelRef
from core.terminal.report import err, out, plain, print_error

if TYPE_CHECKING:
    from core.serve.classifier import Classification
    from core.serve.models import Model


@dataclass
class _Side:
    """One of the models that answer. It sees only its own earlier answers."""

    name: str
    model: "Model"
    history: list[Any] = field(default_factory=list)


def converse(model_ref: ModelRef, options: ChatOptions, against: ModelRef | None = None) -> None:
    """Chat until the input ends. With `against`, both models answer each message, each under its name."""
    with quick_imports():
        from transformers.utils import logging

        from core.serve.models import load_alone

    logging.disable_progress_bar()
    model_refs = [model_ref, against] if against else [model_ref]
    for one in model_refs:  # before either is loaded
        one.require_answers()
    sides = [_Side(_name_of(one), load_alone(one)) for one in model_refs]
    images: list[dict[str, str]] = []  # They go with the next message.
    for line in _input_lines(", ".join(side.name for side in sides)):
        if line == "/clear":
            for side in sides:
                side.history = []
            images = []
        elif line.startswith("/image "):
            max_pixels = max(one.options.image_max_pixels for one in model_refs)
            images += _image_parts(line.removeprefix("/image ").strip(), max_pixels)
        else:
            for side in sides:
                if against:
                    out.print(plain(f"[{side.name}]"), style="bold")
                _ask(side, {"role": "user", "content": [*images, {"type": "text", "text": line}]}, options)
            images = []


def _name_of(model_ref: ModelRef) -> str:
    return text("chat.source_step", name=model_ref.name, step=model_ref.step) if model_ref.step else model_ref.name


def _ask(side: _Side, message: dict[str, Any], options: ChatOptions) -> None:
    from core.serve.classifier import MessageClassifier

    system = [{"role": "system", "content": options.default_system}] if options.default_system else []
    messages = [*system, *side.history, message]
    try:
        if isinstance(side.model, MessageClassifier):
            answer = _print_labels(side.model.classify_messages(messages))
        else:
            answer = _print_answer(side.model, messages, options)
        side.history += [message, {"role": "assistant", "content": answer}]
    except UserError as error:
        print_error(error.problems[0].as_json())


def _print_labels(result: "Classification") -> str:
    """Print the answer, and return it. The probabilities go to standard error, so that a pipe gets the answer alone."""
    print(plain(result.decision.text), flush=True)
    scores = ", ".join(f"{label} {score:.1%}" for label, score in result.shown())
    confidence = text("chat.confidence", share=f"{result.decision.confidence:.1%}")
    err.print(plain(f"  {confidence}: {scores}"), style="dim")
    if result.is_truncated:
        err.print(f"  {text('chat.truncated')}", style="dim")
    return result.decision.text


def _print_answer(generator: Generator, messages: list[Any], options: ChatOptions) -> str:
    """Print the answer as it is written, and return it. Ctrl-C ends the answer, and not the conversation.

    Reasoning goes to standard error, so that a pipe gets the answer alone.
    """
    pieces: list[str] = []
    has_reasoned = False

    def show_reasoning(index: int, piece: str) -> None:
        nonlocal has_reasoned
        has_reasoned = True
        err.print(plain(piece), end="", style="dim", soft_wrap=True)

    def show(index: int, piece: str) -> None:
        if has_reasoned and not pieces:
            err.print()
        pieces.append(piece)
        print(plain(piece), end="", flush=True)

    with suppress(KeyboardInterrupt):
        list(generator.generate([Chat(messages)], options, on_text=show, on_reasoning=show_reasoning))
    print()
    return "".join(pieces)


def _image_parts(path: str, max_pixels: int) -> list[dict[str, str]]:
    """The image as a part of a message; or none, after printing why it cannot be read."""
    try:
        return [{"type": "image", "image": as_data_url(str(Path(path).expanduser()), max_pixels)}]
    except UnusableRow as error:
        print_error(Problem("bad_conversation", reason=error.reason).as_json())
        return []


def _input_lines(name: str) -> Iterator[str]:
    if sys.stdin.isatty():
        import readline  # noqa: F401 - It gives `input` its editing keys.

        err.print(plain(text("cli.chatting", name=name)))
    with suppress(EOFError):
        while (line := input("> " if sys.stdin.isatty() else "").strip()) != "/exit":
            if line:
                yield line
