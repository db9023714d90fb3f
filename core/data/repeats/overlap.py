"""The training examples that give a validation or test row away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.data.examples import Example
from core.data.held_out.prompts import Prompts
from core.data.prepare import PreparedData
from core.data.repeats.find import NONE, Repeats

_NO_EXAMPLES = np.empty(0, np.int64)


@dataclass(frozen=True)
class Overlap:
    """The indices of such examples, by what they give away. A prompt that is pinned to training has left the test."""

    validation: np.ndarray  # They have a prompt of `eval_dataset`, or derive from one.
    test: np.ndarray  # likewise, for a row that the run does not read
    near: np.ndarray  # They have neither, but nearly repeat such a row.

    @staticmethod
    def of(data: PreparedData, repeats: Repeats) -> "Overlap":
        pool = data.pool
        if not pool:
            return Overlap(_NO_EXAMPLES, _NO_EXAMPLES, _NO_EXAMPLES)
        prompts = data.examples.prompts
        of_validation = prompts.identities(pool.groups.generic)[prompts.last[repeats.count :]]
        of_test = np.setdiff1d(_last_prompts(repeats.unread, pool.groups.generic), of_validation)
        pinned = pool.hashes_of(pool.marks.is_pinned)
        is_pinned = pool.marks.is_pinned

        def revealing(hashes: np.ndarray) -> np.ndarray:
            found = pool.revealing(np.setdiff1d(hashes, pinned)) if len(hashes) else _NO_EXAMPLES
            return found[~is_pinned[found]]

        near = np.flatnonzero((repeats.near_test != NONE) & ~is_pinned)
        if len(near):
            near = np.setdiff1d(near, pool.revealing(np.concatenate([of_validation, of_test, pinned])))
        return Overlap(revealing(of_validation), revealing(of_test), near)


def _last_prompts(examples: Sequence[Example], generic: np.ndarray) -> np.ndarray:
    prompts = Prompts.of(examples)
    return prompts.identities(generic)[prompts.last]
