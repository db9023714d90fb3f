"""The copies, near-duplicates and conflicting answers among a run's encoded examples."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby

import numpy as np
import xxhash

from core.data.example_files import example_line
from core.data.examples import Conversation, Example
from core.data.labels import LabelSet, label_key
from core.data.prepare import Examples
from core.data.repeats.near import BANDS, NearDuplicates, coarse_keys
from core.files import replace_file

NONE = -1  # in place of an example's index
MOST_HELD = 10_000  # Of the examples with one prompt, such as "Describe the image", the rest are compared with these.
# The tokens of such an example lack a part of its answer.
_LOSSY_FLAGS = ("answers_cut", "characters_lost", "reasoning_dropped", "text_beside_call")
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Repeats:
    """Finds which examples repeat which. The first `count` are training data, and the rest validation or test data.

    Of several that are alike, the original is a real one, then one that is pinned to training, then the first.
    """

    examples: Examples
    count: int
    documents: bool  # The examples are plain text, and not prompts with answers.
    labels: LabelSet | None = None
    unread: Sequence[Example] = ()  # more test examples, which are numbered on after `examples`

    @cached_property
    def copy_of(self) -> np.ndarray:
        """For each training example, the one that it repeats exactly, or `NONE`."""
        order = self._best_first
        _, firsts, classes = np.unique(self._identities[order], return_index=True, return_inverse=True)
        originals = np.empty(self.count, np.int64)
        originals[order] = order[firsts[classes]]
        return np.where(originals == np.arange(self.count), NONE, originals)

    @property
    def near_of(self) -> np.ndarray:
        """For each training example, the one that it nearly repeats, or `NONE`. Its exact copies have the same."""
        return self._near[0]

    @property
    def near_test(self) -> np.ndarray:
        """For each training example, a validation or test example that it repeats, nearly or exactly, or `NONE`."""
        return self._near[1]

    @cached_property
    def conflicts(self) -> list[list[list[int]]]:
        """For each prompt that has several answers: for each answer, its examples. All are in the files' order."""
        prompts = self.examples.column("prompt")[: self.count] ^ self._questions
        answers = self._answers()
        distinct = np.unique(prompts + answers.astype(np.uint64) * _ODD, return_index=True)[1]
        hashes, counts = np.unique(prompts[distinct], return_counts=True)
        rows = np.flatnonzero(np.isin(prompts, hashes[counts > 1]))
        by_prompt: dict[int, dict[int, list[int]]] = {}
        for row, prompt, answer in zip(rows.tolist(), prompts[rows].tolist(), answers[rows].tolist(), strict=True):
            by_prompt.setdefault(prompt, {}).setdefault(answer, []).append(row)
        return [[*by_answer.values()] for by_answer in by_prompt.values()]

    def texts_of(self, indices: Iterable[int]) -> Iterator[Example]:
        end = self.examples.starts[-1]
        for is_encoded, run in groupby(indices, lambda index: index < end):
            own = list(run)
            yield from self.examples.texts_of(own) if is_encoded else (self.unread[index - end] for index in own)

    def _answers(self) -> np.ndarray:
        """For each training example, a number that those with the same prompt share if their answer is the same."""
        if not self.labels:
            return np.where(self.near_of == NONE, self._originals, self.near_of)
        answers = self.examples.answers[: self.count]
        keys = {answer: frozenset(map(label_key, self.labels.read(answer))) for answer in set(answers)}
        numbers = {key: number for number, key in enumerate(keys.values())}
        return np.array([numbers[keys[answer]] for answer in answers], np.int64)

    @cached_property
    def _originals(self) -> np.ndarray:
        return np.where(self.copy_of == NONE, np.arange(self.count), self.copy_of)

    @cached_property
    def _best_first(self) -> np.ndarray:
        marks = self.examples.marks
        return np.lexsort((~marks.is_pinned[: self.count], marks.is_made[: self.count]))

    @cached_property
    def _questions(self) -> np.ndarray:
        """A hash of each last prompt's text. Tokens do not tell prompts apart that were cut, or have unknown words."""
        if not self.examples.has_text:
            return np.zeros(self.count, np.uint64)
        prompts = self.examples.prompts
        return prompts.turns["question"][prompts.last[: self.count]]

    @property
    def _identities(self) -> np.ndarray:
        identities = self.examples.column("whole")[: self.count] ^ self._questions
        if self.examples.has_text:
            lossy = np.unique(np.concatenate([*map(self.examples.with_flag, _LOSSY_FLAGS)]))
            lossy = lossy[lossy < self.count]
            identities[lossy] ^= np.fromiter(map(_text_hash, self.examples.texts_of(lossy)), np.uint64)
        return identities

    @cached_property
    def _near(self) -> np.ndarray:
        """`near_of` and `near_test`. They take a pass over the texts, and so are kept beside those."""
        if not (self.examples.has_text and self.count):
            return np.full((2, self.count), NONE)
        sets = self.examples.sets
        names = repr(([encoded.folder.name for encoded in sets], self.count, self.documents)).encode()
        key = xxhash.xxh3_128(names + self.examples.column("whole").tobytes())
        for example in self.unread:
            key.update(example_line(example))
        file = sets[0].folder / f"near-{key.hexdigest()}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(file)
        found = self._find_near()
        content = io.BytesIO()
        np.save(content, found)
        with suppress(OSError):  # The folder may be in another account's cache.
            replace_file(file, content.getvalue())
        return found

    def _find_near(self) -> np.ndarray:
        distinct = self._best_first[self.copy_of[self._best_first] == NONE]
        compared = np.concatenate([np.arange(self.count, self.examples.starts[-1] + len(self.unread)), distinct])
        width = BANDS if self.documents else 1
        each = (coarse_keys(example, self.documents)[:width] for example in self.texts_of(compared))
        keys = np.fromiter(chain.from_iterable(each), np.uint64).reshape(-1, width)
        found = np.full((2, self.count), NONE, np.int32)
        for members in _sharing_a_key(keys):
            self._compare(compared[members].tolist(), found)
        return found[:, self._originals]

    def _compare(self, group: Sequence[int], found: np.ndarray) -> None:
        """Note in `found` what the group's training examples repeat. Its test examples come first."""
        tested = [index for index in group if index >= self.count]
        trained = group[len(tested) :]
        if not trained:
            return
        tests = NearDuplicates(self.documents, MOST_HELD)
        for example in self.texts_of(tested):
            tests.add(example, always=True)
        kept = NearDuplicates(self.documents, MOST_HELD)
        for index, example in zip(trained, self.texts_of(trained), strict=True):
            if len(trained) > 1 and (place := kept.add(example)) is not None:
                found[0, index] = trained[place]
            if tested and (place := tests.find(example)) is not None:
                found[1, index] = tested[place]


def _sharing_a_key(keys: np.ndarray) -> Iterator[np.ndarray]:
    """The groups of rows that equal keys link, in any column. A row that is linked to none is in no group."""
    columns = [np.unique(column, return_inverse=True)[1] for column in keys.T]
    roots = np.arange(len(keys))
    while True:
        before = roots
        for classes in columns:
            least = np.full(len(keys), len(keys))
            np.minimum.at(least, classes, roots)
            roots = least[classes]
        roots = roots[roots]
        if np.array_equal(roots, before):
            break
    linked = np.flatnonzero(np.bincount(roots)[roots] > 1)
    linked = linked[np.argsort(roots[linked], kind="stable")]
    yield from filter(len, np.split(linked, np.flatnonzero(np.diff(roots[linked])) + 1))


def _text_hash(example: Example) -> int:
    """A hash of an example's text. Its images are left to the hash of its tokens, which has them by content."""
    return xxhash.xxh3_64_intdigest(
        example_line(replace(example, images=[]) if isinstance(example, Conversation) else example)
    )
