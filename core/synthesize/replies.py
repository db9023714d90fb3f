"""Every reply that a job has paid for, in its folder, by a hash of the request. Each line is written at once."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

from core.inference.chat_model import Answer, Usage

FILE = "replies.jsonl"


class ReplyLog:
    """A job's replies. Those in `others`, the folders of earlier jobs, are taken over where the request is the same."""

    def __init__(self, folder: Path, others: Iterable[Path] = ()) -> None:
        self.path = folder / FILE
        self.spent = Usage()
        self.reused_tokens = 0
        self._own: dict[str, Answer] = {}
        self._others: dict[str, Answer] = {}
        for other in others:
            with suppress(OSError):
                self._others |= {key: answer for key, answer, _ in _entries((other / FILE).read_bytes())}
        self.path.touch()
        written = self.path.read_bytes()
        for key, answer, is_reused in _entries(written):
            self._note(key, answer, is_reused)
        os.truncate(self.path, written.rfind(b"\n") + 1)  # A kill may have left half a line.

    def get(self, key: str) -> Answer | None:
        """The stored reply. None also for a request that failed, and so is worth sending again."""
        if key not in self._own and (other := self._others.get(key)) and other.outcome != "failed":
            self.add(key, other, is_reused=True)
        return self._own.get(key)

    def add(self, key: str, answer: Answer, is_reused: bool = False) -> None:
        line = [key, answer.outcome, answer.text, astuple(answer.usage), answer.detail, is_reused]
        with self.path.open("ab") as file:
            file.write(json.dumps(line).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._note(key, answer, is_reused)

    def add_unanswered(self, usage: Usage) -> None:
        """Count what was spent on requests that never came to an answer."""
        self.add("", Answer(0, "failed", usage=usage))

    def _note(self, key: str, answer: Answer, is_reused: bool) -> None:
        if is_reused:
            self.reused_tokens += answer.usage.total
        else:
            self.spent += answer.usage
        if answer.outcome != "failed":
            self._own[key] = replace(answer, index=0)


def _entries(written: bytes) -> Iterator[tuple[str, Answer, bool]]:
    """Each whole line's key, its answer, and whether that was reused. A damaged line is passed over."""
    for line in written.split(b"\n")[:-1]:
        with suppress(ValueError, TypeError):
            key, outcome, text, usage, detail, is_reused = json.loads(line)
            yield key, Answer(0, outcome, text, Usage(*usage), detail), is_reused
