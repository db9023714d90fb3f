"""The user's reward functions, called as TRL calls them."""

import asyncio
import inspect
import math
import runpy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core.diagnosis import find_shortage, first_line
from core.problems import Problem, UserError

_MODULE = "tuneboard_rewards"


def functions_in(file: Path) -> dict[str, Callable[..., Any]]:
    """Runs the file."""
    with _blamed_on(file, file.name):
        names = runpy.run_path(str(file), run_name=_MODULE)
    found: dict[str, Callable[..., Any]] = {
        name: value
        for name, value in names.items()
        if "reward" in name.lower() and name[0] != "_" and inspect.isfunction(value) and value.__module__ == _MODULE
    }
    if not found:
        raise UserError(Problem("no_reward_function", "reward_file"))
    return found


def call(
    function: Callable[..., Any], tasks: list[dict[str, Any]], answers: list[str], ids: list[list[int]]
) -> list[float | None]:
    """Prompts and answers are text where the data's prompts are, and else lists of messages."""
    columns = {name: [task["cells"].get(name) for task in tasks] for task in tasks for name in task["cells"]}
    given = columns | {
        "prompts": [task["messages"][-1]["content"] if task["plain"] else task["messages"] for task in tasks],
        "completions": [
            answer if task["plain"] else [{"role": "assistant", "content": answer}]
            for task, answer in zip(tasks, answers, strict=True)
        ],
        "completion_ids": ids,
        "references": [task["reference"] for task in tasks],
    }
    wanted = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in wanted.values())
    with _blamed_on(Path(function.__code__.co_filename), function.__name__):
        result = function(**{name: value for name, value in given.items() if takes_all or name in wanted})
        result = asyncio.run(result) if inspect.iscoroutine(result) else result
    try:
        rewards = [None if reward is None else float(reward) for reward in result]
    except (TypeError, ValueError):
        rewards = []
    if len(rewards) != len(answers) or not all(math.isfinite(reward or 0) for reward in rewards):
        raise UserError(Problem("bad_rewards", "reward_file", name=function.__name__, count=len(answers)))
    return rewards


@contextmanager
def _blamed_on(file: Path, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        if find_shortage(error):
            raise
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        line, reason = getattr(error, "lineno", None) or [1, *lines][-1], f"{type(error).__name__}: {first_line(error)}"
        raise UserError(Problem("reward_fails", "reward_file", name=name, line=line, reason=reason)) from error
