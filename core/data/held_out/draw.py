"""Draw the held-out examples of data that may have made and pinned rows.

The draw is made as if only the real rows were there. A drawn prompt that a made or pinned row claims is then trained,
and the next in the draw's order takes its place. So such rows change the side of as few others as they can.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from core.config.declaration import AUTO
from core.data.examples import Example, prompt_text
from core.data.held_out.marked import MarkedExamples
from core.data.held_out.prompts import NO_HASHES, Prompts, is_among
from core.data.held_out.split import (
    AUTO_LEAST,
    FEWEST_TO_SPLIT,
    Groups,
    hold_out,
    leaving_every_label,
    trained_wordings,
    wanted_count,
)
from core.data.labels import LabelForm
from core.data.marks import Marks


@dataclass(frozen=True)
class Pool:
    """The examples of a run's training datasets."""

    prompts: Prompts
    groups: Groups
    marks: MarkedExamples
    texts_of: Callable[[Iterable[int]], Iterable[Example]]  # the examples at these indices
    datasets: np.ndarray | None = None  # the number of each example's dataset
    answers: Sequence[str] = field(default_factory=list)  # for a classifier, each example's labels as they are written
    label_form: LabelForm | None = None

    @staticmethod
    def of(examples: Sequence[Example], marks: Iterable[Marks]) -> "Pool":
        prompts = Prompts.of(examples)
        return Pool(prompts, Groups.of(prompts), MarkedExamples.of(marks), partial(map, examples.__getitem__))

    def with_prompts(self, hashes: np.ndarray) -> np.ndarray:
        """For each example, whether it has one of these prompts. An opening that many chats share does not count."""
        return self.prompts.any_turn(self.prompts.found_in(hashes) & ~self.groups.is_opening)

    def revealing(self, hashes: np.ndarray) -> np.ndarray:
        """The examples that have one of these prompts, or derive from one."""
        return np.flatnonzero(self.with_prompts(hashes) | self.marks.derives_from(hashes))

    def hashes_of(self, is_chosen: np.ndarray) -> np.ndarray:
        """The hashes of the chosen examples' prompts, without the openings."""
        return self.prompts.identities(self.groups.generic)[is_chosen[self.prompts.owners] & ~self.groups.is_opening]

    def test_hashes(self, test: Prompts | None) -> np.ndarray:
        """The hashes of a test's prompts, except those that are pinned to training and so have left it."""
        if not test:
            return NO_HASHES
        return np.setdiff1d(test.identities(self.groups.generic), self.hashes_of(self.marks.is_pinned))

    def expected_count(self, val_size: float | str) -> int:
        """How many examples the user can expect to be held out. Under auto, that is only its lower bound."""
        wanted = wanted_count(val_size, int(self.marks.is_drawn_from.sum()), self.marks.draws_facts)
        return min(wanted, AUTO_LEAST) if val_size == AUTO else wanted

    def claimed(self, untrained: np.ndarray) -> np.ndarray:
        """For each example, whether a row that is always trained has its prompt, or any trained row derives from it."""
        marks = self.marks
        is_trained = np.ones(marks.count, bool)
        is_trained[untrained] = False
        is_always_trained = (marks.is_pinned | ~marks.is_drawn_from) & is_trained
        sources = marks.foreign_sources(self.prompts, np.flatnonzero(is_trained))
        is_claimed = self.with_prompts(np.concatenate([self.hashes_of(is_always_trained), sources]))
        return is_claimed | is_among(self.groups.hashes, self.groups.hashes[is_always_trained])


def draw(
    pool: Pool,
    val_size: float | str,
    seed: int,
    trained_before: np.ndarray = NO_HASHES,
    test_prompts: np.ndarray = NO_HASHES,
) -> np.ndarray:
    """The indices of the held-out examples. None of them has a prompt among `trained_before` or `test_prompts`."""
    tested = pool.revealing(test_prompts)
    is_drawn_from = pool.marks.is_drawn_from
    candidates = np.flatnonzero(is_drawn_from)
    if not len(candidates):
        return candidates
    is_kept_turn = is_drawn_from[pool.prompts.owners]
    prompts = Prompts(pool.prompts.turns[is_kept_turn], pool.prompts.counts[candidates])
    groups = Groups(pool.groups.hashes[candidates], pool.groups.is_opening[is_kept_turn], pool.groups.generic)
    datasets = None if pool.datasets is None else pool.datasets[candidates]
    is_claimed = pool.claimed(tested)[candidates] if pool.marks.marks else None
    not_free = np.concatenate([trained_before, test_prompts])
    is_trained = None
    if pool.marks.has_fact[candidates].any():
        is_tested = np.isin(candidates, tested).tolist()  # Such a wording teaches nothing.
        facts = ["" if gone else pool.marks[at].fact for at, gone in zip(candidates.tolist(), is_tested, strict=True)]
        is_trained = trained_wordings(facts, map(prompt_text, pool.texts_of(candidates.tolist())), groups, seed)
    if len(candidates) < FEWEST_TO_SPLIT and val_size == AUTO:
        val_size = wanted_count(val_size, len(candidates), pool.marks.draws_facts)
    held_out = hold_out(prompts, groups, val_size, seed, datasets, not_free, is_claimed, is_trained)
    if pool.label_form:
        untrained = np.union1d(held_out, np.flatnonzero(np.isin(candidates, tested)))
        answers = [pool.answers[index] for index in candidates.tolist()]
        held_out = leaving_every_label(untrained, answers, pool.label_form, groups)
    return np.setdiff1d(candidates[held_out], tested)
