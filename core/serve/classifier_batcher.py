"""Classify the texts of concurrent requests together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from core.data.tokens.encoded import Encoded
from core.serve.classifier import Classification

_TEXTS_A_TURN = 64  # of one request, so that a long list holds up no short one
_TEXTS_A_BATCH = 256


class _Turn(NamedTuple):
    sequences: list[Encoded]
    results: Future[list[Classification]]


class ClassifierBatcher:
    """A batch is whatever arrived while the last was computed, so a lone request never waits."""

    def __init__(self, classify: Callable[[Sequence[Encoded]], list[Classification]]) -> None:
        self._classify = classify
        self._waiting: deque[_Turn] = deque()
        self._thread = ThreadPoolExecutor(1)

    async def classify(self, sequences: Sequence[Encoded]) -> list[Classification]:
        by_length = sorted(range(len(sequences)), key=lambda index: sequences[index].length)
        results: dict[int, Classification] = {}
        for start in range(0, len(by_length), _TEXTS_A_TURN):
            indices = by_length[start : start + _TEXTS_A_TURN]
            turn = _Turn([sequences[index] for index in indices], Future())
            self._waiting.append(turn)
            self._thread.submit(self._run_next_batch)
            results.update(zip(indices, await asyncio.wrap_future(turn.results), strict=True))
        return [results[index] for index in range(len(sequences))]

    def _run_next_batch(self) -> None:
        turns: list[_Turn] = []
        while self._waiting and sum(len(turn.sequences) for turn in turns) < _TEXTS_A_BATCH:
            turn = self._waiting.popleft()
            if turn.results.set_running_or_notify_cancel():
                turns.append(turn)
        if turns:
            self._run(turns)

    def _run(self, turns: list[_Turn]) -> None:
        """After an error, each request is tried alone, so that only the one that caused it fails."""
        try:
            results = iter(self._classify([sequence for turn in turns for sequence in turn.sequences]))
        except Exception as error:
            if len(turns) == 1:
                turns[0].results.set_exception(error)
                return
        else:
            for turn in turns:
                turn.results.set_result([next(results) for _ in turn.sequences])
            return
        for turn in turns:  # Outside `except`, whose traceback holds the failed batch's memory.
            self._run([turn])
