"""The marks of many examples, and what they mean for the split."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.held_out.prompts import Prompts, is_among
from core.data.marks import ADDED, NO_MARKS, Marks


@dataclass(frozen=True)
class MarkedExamples:
    count: int  # of all examples
    marks: Mapping[int, Marks]  # of those that have any, by index

    @staticmethod
    def of(marks: Iterable[Marks]) -> "MarkedExamples":
        each = list(marks)
        return MarkedExamples(len(each), {index: own for index, own in enumerate(each) if own != NO_MARKS})

    def __getitem__(self, example: int) -> Marks:
        return self.marks.get(example, NO_MARKS)

    def head(self, count: int) -> "MarkedExamples":
        return MarkedExamples(count, {index: own for index, own in self.marks.items() if index < count})

    @cached_property
    def is_made(self) -> np.ndarray:
        return self._mask(index for index, own in self.marks.items() if own.teacher)

    @cached_property
    def is_pinned(self) -> np.ndarray:
        return self._mask(index for index, own in self.marks.items() if own.pin)

    @cached_property
    def has_fact(self) -> np.ndarray:
        return self._mask(index for index, own in self.marks.items() if own.fact)

    @cached_property
    def draws_facts(self) -> bool:
        """Whether the held-out rows are drawn from questions on documents, each of which has its fact."""
        return bool(self.is_drawn_from.any() and self.has_fact[self.is_drawn_from].all())

    @cached_property
    def is_drawn_from(self) -> np.ndarray:
        """The examples that the held-out rows are drawn from: the real ones, or the made ones if none could be held."""
        is_original = ~self._mask(index for index, own in self.marks.items() if own.pin == ADDED)
        has_real = (~self.is_made & ~self.is_pinned).any()
        return is_original & (~self.is_made if has_real else self.is_made)

    def teachers(self, examples: np.ndarray) -> dict[str, int]:
        """How many of these examples each model made, the largest number first."""
        made = np.unique(examples[self.is_made[examples]])
        return dict(Counter(self.marks[index].teacher for index in made.tolist()).most_common())

    def sources(self, examples: np.ndarray) -> np.ndarray:
        """The hashes of the prompts that these examples derive from."""
        hashes, owners = self._sources
        return hashes[self._mask(examples)[owners]]

    def derives_from(self, hashes: np.ndarray) -> np.ndarray:
        """For each example, whether it derives from one of these prompts."""
        sources, owners = self._sources
        return self._mask(owners[is_among(sources, hashes)])

    def foreign_sources(self, prompts: Prompts, examples: np.ndarray) -> np.ndarray:
        """Like `sources`, without an example's own prompts, which a row that a teacher only answered names too."""
        hashes, owners = self._sources
        is_foreign = self._mask(examples)[owners]
        for back in range(int(prompts.counts[owners].max(initial=0))):
            turns = prompts.turns[prompts.last[owners] - np.minimum(back, prompts.counts[owners] - 1)]
            is_foreign &= (hashes != turns["question"]) & (hashes != turns["full"])
        return hashes[is_foreign]

    def testable(self, examples: np.ndarray) -> np.ndarray:
        """Those of a validation or test file's examples that may be scored: not pinned, and real if any is."""
        unpinned = examples[~self.is_pinned[examples]]
        real = unpinned[~self.is_made[unpinned]]
        return real if len(real) else unpinned

    @cached_property
    def _sources(self) -> tuple[np.ndarray, np.ndarray]:
        """Every hash in `made_from`, and the index of its example."""
        hashes = np.array([value for own in self.marks.values() for value in own.made_from], np.uint64)
        counts = np.array([len(own.made_from) for own in self.marks.values()], np.int64)
        return hashes, np.repeat(np.array([*self.marks], np.int64), counts)

    def _mask(self, indices: Iterable[int] | np.ndarray) -> np.ndarray:
        mask = np.zeros(self.count, bool)
        mask[indices if isinstance(indices, np.ndarray) else np.fromiter(indices, np.int64)] = True
        return mask
