"""Decide at each step which tokens of which rows are computed, within the KV cache's limit."""

import sys
from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

from core.data.tokens.encoded import Encoded
from core.diagnosis import is_out_of_memory
from core.inference.completion_row import Row
from core.inference.engine.kv_cache import KvCache
from core.inference.engine.runner import FlatPass, Runner, length_limit, suits_engine
from core.inference.engine.scoring import Score, context_of, scores
from core.inference.sampler import add_next_tokens
from core.model.device import release_memory
from core.problems import Problem

# The most rows at once, and the most tokens of a pass. A longer prompt takes several passes, so that others go on.
_CPU_SIZES = (128, 512)
_ACCELERATOR_SIZES = (256, 4096)
_FEWEST_TOKENS = 64
_SPARE_TOKENS = 16  # A row joins only if the cache then has room for this many more of every row.
_failed_models: WeakSet[Any] = WeakSet()


@dataclass
class _Sequence:
    row: Row
    slots: array = field(default_factory=lambda: array("q"))  # of the tokens that have been computed

    @property
    def missing(self) -> list[int]:
        prompt = self.row.prompt.input_ids
        done = len(self.slots)
        return prompt[done:] + self.row.token_ids[max(done - len(prompt), 0) :]


class Engine:
    """Generates rows in one continuous batch.

    A row that it returns unfinished, after a fault or for want of memory, can be continued another way.
    """

    def __init__(self, model: Any, batch_size: int | None) -> None:
        self._model = model
        most_rows, self._most_tokens = _CPU_SIZES if model.device.type == "cpu" else _ACCELERATOR_SIZES
        self._most_rows = batch_size or most_rows
        self._works = model not in _failed_models and suits_engine(model)
        self._length_limit = length_limit(model)
        self._waiting: deque[Row] = deque()
        self._running: list[_Sequence] = []
        self._held: list[array] = []  # the slots of the sequences that wait for `score`
        self._can_score = True
        self._runner: Runner | None = None
        self._cache = KvCache(sys.maxsize)

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting or self._running)

    def takes(self, row: Row) -> bool:
        is_short = 0 < row.prompt.length <= self._length_limit - row.decoding.max_new_tokens
        return self._works and is_short and not row.prompt.images and row.decoding.num_beams == 1

    def add(self, rows: Iterable[Row]) -> None:
        """Queue the rows in the order of their tokens, so that those with a common prefix meet."""
        self._waiting.extend(sorted(rows, key=lambda row: row.prompt.input_ids))

    def step(self) -> list[Row]:
        """Run one forward pass, and return the rows that have left."""
        left = self._leave()
        try:
            runner = self._current_runner()
            self._make_room(left)
            flat = FlatPass(self._cache)
            due = self._schedule(flat, left)
            if not flat.tokens:
                return left
            guides = [row.guide for row in due if row.request.only_confidence and row.guide]
            logits = runner.logits(flat, guides if len(guides) == len(due) else ())
        except Exception as error:
            return left + self._recover(error)
        except BaseException:
            self.forget_prompts()
            raise
        if due:
            add_next_tokens([*due], logits if len(logits) == len(due) else logits[[*due.values()]])
        return left + self._leave()

    def sweep(self) -> list[Row]:
        """Let the rows leave that are over, also those that wait, and return them."""
        left = self._leave()
        for _ in range(len(self._waiting)):
            row = self._waiting.popleft()
            (left if row.is_over else self._waiting).append(row)
        return left

    def hold(self, sequence: Encoded) -> None:
        """Keep what the cache has of a sequence until the next `score`, if there is room to spare."""
        if 2 * self._cache.room > self._cache.limit:
            self._held.append(array("q"))
            self._cache.follow(self._held[-1], context_of(sequence))

    def score(self, sequences: Sequence[Encoded]) -> dict[int, Score]:
        """By its index, the score of each sequence that the engine can take. The running rows go on afterwards."""
        taken = [at for at, one in enumerate(sequences) if not one.images and one.length <= self._length_limit]
        found: dict[int, Score] = {}
        try:
            if taken and self._works and self._can_score:
                runner = self._current_runner()
                for at, score in scores(runner, self._cache, [sequences[at] for at in taken], self._most_tokens):
                    found[taken[at]] = score
        except BaseException as error:
            self._can_score = False
            self.forget_prompts()
            if not isinstance(error, Exception):
                raise
        while self._held:
            self._cache.release(self._held.pop())
        return found

    def forget_prompts(self) -> None:
        self._forget(self._cache.limit)

    def _leave(self) -> list[Row]:
        left = []
        staying = []
        for sequence in self._running:
            if sequence.row.is_over:
                self._cache.release(sequence.slots)
                left.append(sequence.row)
            else:
                staying.append(sequence)
        self._running = staying
        return left

    def _current_runner(self) -> Runner:
        """The runner. It is made anew, with an empty cache, once an overflow in float16 has widened the model."""
        if not self._runner or self._runner.dtype != self._model.dtype:
            self._runner = None
            self._forget(sys.maxsize)
            self._runner = Runner(self._model)
            self._forget(self._runner.cache_limit)
        return self._runner

    def _make_room(self, left: list[Row]) -> None:
        """While the cache is too full, the newest row waits, to be computed again later. The last one leaves."""
        while self._running and self._cache.room < sum(len(sequence.missing) for sequence in self._running):
            sequence = self._running.pop()
            self._cache.release(sequence.slots)
            if self._running:
                self._waiting.appendleft(sequence.row)
            else:
                left.append(sequence.row)

    def _schedule(self, flat: FlatPass, left: list[Row]) -> dict[Row, int]:
        """Fill the pass. Returns the rows that it gives a token, each with its row of the logits."""
        due: dict[Row, int] = {}
        for sequence in self._running:
            self._extend(sequence, flat, due)
        while self._waiting and len(self._running) < self._most_rows and len(flat.tokens) < self._most_tokens:
            sequence = _Sequence(self._waiting[0])
            if sequence.row.is_over:
                left.append(self._waiting.popleft())
                continue
            self._cache.follow(sequence.slots, sequence.missing[:-1])
            if len(sequence.missing) + _SPARE_TOKENS * len(self._running) > self._cache.room:
                self._cache.release(sequence.slots)
                if self._running:
                    break
                left.append(self._waiting.popleft())
                continue
            self._running.append(sequence)
            self._waiting.popleft()
            self._extend(sequence, flat, due)
        return due

    def _extend(self, sequence: _Sequence, flat: FlatPass, due: dict[Row, int]) -> None:
        missing = sequence.missing
        tokens = missing[: max(self._most_tokens - len(flat.tokens), 1)]
        is_whole = len(tokens) == len(missing)
        logit_row = flat.add(sequence.slots, tokens, wants_logits=is_whole)
        if is_whole:
            due[sequence.row] = logit_row

    def _forget(self, cache_limit: int) -> None:
        """Start with an empty cache. The running rows keep their tokens, and wait."""
        self._waiting.extendleft(sequence.row for sequence in reversed(self._running))
        self._running = []
        self._held = []
        self._cache = KvCache(cache_limit)

    def _recover(self, error: Exception) -> list[Row]:
        """Try again with less, if memory has run out. After any other fault, give up every row."""
        rows = len(self._running)
        self.forget_prompts()
        if self._runner and self._runner.dtype != self._model.dtype:
            return []
        if is_out_of_memory(error) and self._runner:
            release_memory()
            if rows <= 1 and self._most_tokens <= _FEWEST_TOKENS:
                return [self._waiting.popleft()]
            self._most_rows = max(rows // 2, 1) if rows > 1 else self._most_rows
            self._most_tokens = max(self._most_tokens // 2, _FEWEST_TOKENS)
            return []
        print(Problem("engine_failed", reason=repr(error)), file=sys.stderr, flush=True)
        _failed_models.add(self._model)
        self._works = False
        self._runner = None
        return [self._waiting.popleft() for _ in range(len(self._waiting))]
