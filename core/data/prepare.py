"""Prepare a run's data: encode its datasets, hold out a validation split, and mix the rest by weight."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
import xxhash
from tokenizers import Tokenizer

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.cache import Progress, encode_set, is_current
from core.data.columns.label_form import with_label_form
from core.data.columns.types import with_column_types
from core.data.cutoff import cutoff_for
from core.data.encoded_set import EncodedSet
from core.data.examples import Example
from core.data.held_out.draw import Pool, draw
from core.data.held_out.history import History, StoredSplit
from core.data.held_out.marked import MarkedExamples
from core.data.held_out.prompts import NO_HASHES, Prompts, short_answer
from core.data.held_out.split import Groups
from core.data.labels import LabelForm, LabelSet
from core.data.marks import MOVED
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.data.tokens.classification import ANSWER
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.files import digest
from core.problems import Problem, UserError

SAMPLED_ANSWERS = 2000


class Origin(NamedTuple):
    """The row that a sequence comes from. `example` is its index in `Examples`; a streamed row has none."""

    file: str
    row: int
    example: int | None = None
    prompts: bytes = b""  # a streamed row's hashes, as the run stores them once it has trained on the row


@dataclass(frozen=True)
class Examples:
    """The kept examples of several datasets, indexed as if the datasets were concatenated."""

    sets: list[EncodedSet]

    @cached_property
    def starts(self) -> list[int]:
        """The index of each dataset's first example, and at the end the count of all."""
        return [0, *accumulate(len(encoded.index) for encoded in self.sets)]

    def column(self, name: str) -> np.ndarray:
        """One field of the cache's index, for every example."""
        return np.concatenate([encoded.index[name] for encoded in self.sets])

    def with_flag(self, flag: str) -> np.ndarray:
        """The indices of the examples that have one of `encoded_set.FLAGS`."""
        pairs = zip(self.sets, self.starts, strict=False)
        return np.concatenate([encoded.with_flag(flag) + start for encoded, start in pairs])

    @property
    def has_text(self) -> bool:
        """Whether the cache has the examples' text and `prompts`. The folders of release 0.1 have neither."""
        return all(encoded.has_text for encoded in self.sets)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(np.concatenate([encoded.turns for encoded in self.sets]), self.column("turns").astype(np.int64))

    @cached_property
    def marks(self) -> MarkedExamples:
        pairs = zip(self.sets, self.starts, strict=False)
        found = {start + index: marks for encoded, start in pairs for index, marks in encoded.marks.items()}
        return MarkedExamples(self.starts[-1], found)

    @cached_property
    def answers(self) -> list[str]:
        """For a classifier, each example's labels as its file writes them."""
        return [answer for encoded in self.sets for answer in encoded.metadata_values(ANSWER)]

    def text_of(self, example: int) -> Example | None:
        """An example as it was read from its file."""
        encoded, index = self._locate(example)
        return encoded.text_of(index) if encoded.has_text else None

    def texts_of(self, examples: Iterable[int]) -> Iterator[Example]:
        """`text_of` for many. Needs `has_text`."""
        for at, run in groupby(examples, self.dataset_of):
            start = self.starts[at]
            yield from self.sets[at].texts_of(example - start for example in run)

    def pool(self, groups: Groups) -> Pool:
        """The first examples, which have these groups."""
        count = len(groups.hashes)
        return Pool(self.prompts.head(count), groups, self.marks.head(count), self.texts_of)

    def dataset_of(self, example: int) -> int:
        return bisect_right(self.starts, example) - 1

    def row_of(self, example: int) -> tuple[str, int]:
        encoded, index = self._locate(example)
        return encoded.row_of(index)

    def sequences_of(self, example: int) -> list[Encoded]:
        encoded, index = self._locate(example)
        return encoded.sequences_of(index)

    def sequence_numbers(self, examples: np.ndarray) -> np.ndarray:
        """The indices of these examples' sequences, in the datasets' Arrow files laid end to end."""
        counts = self.column("sequences").astype(np.int64)
        starts_in_files = (np.cumsum(counts) - counts)[examples]
        counts = counts[examples]
        starts_in_result = np.cumsum(counts) - counts
        return np.repeat(starts_in_files - starts_in_result, counts) + np.arange(counts.sum())

    def _locate(self, example: int) -> tuple[EncodedSet, int]:
        at = self.dataset_of(example)
        return self.sets[at], example - self.starts[at]


@dataclass(frozen=True)
class PreparedData:
    """A run's examples and their split. The training datasets come first, then those of `eval_dataset`."""

    datasets: list[DataSet]
    examples: Examples
    cutoff: int
    train: np.ndarray  # indices into `examples`, some of them repeated if the datasets have weights
    validation: np.ndarray
    history: History
    groups: Groups | None  # of the training datasets' examples; None if they have no text
    by_prompt: bool  # False for a stored split that was drawn by rows
    label_form: LabelForm | None = None  # of a classifier
    # The examples that have or derive from a prompt of `history.test`, and so neither train nor validate
    tested: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @cached_property
    def pool(self) -> Pool | None:
        """The training datasets' examples; None if they have no text."""
        return self.examples.pool(self.groups) if self.groups else None

    @cached_property
    def labels(self) -> LabelSet | None:
        """A classifier's labels: those of its training examples."""
        if not self.label_form:
            return None
        return LabelSet.of(map(self.examples.answers.__getitem__, self.train.tolist()), *self.label_form)

    @cached_property
    def trained_prompts(self) -> np.ndarray:
        """The hashes of every turn of the training examples, of what those derive from, and of all seen before."""
        return np.concatenate([self._own_prompts, self.examples.marks.sources(self.train)])

    @cached_property
    def pinned_prompts(self) -> np.ndarray:
        """Those of `trained_prompts` that are marked `train_only`."""
        own = self.pool.hashes_of(self.pool.marks.is_pinned) if self.pool else NO_HASHES
        return np.concatenate([own, self.history.pinned])

    @cached_property
    def _own_prompts(self) -> np.ndarray:
        if not self.groups:
            return self.history.trained
        prompts = self.examples.prompts
        is_trained = np.zeros(len(prompts.counts), bool)
        is_trained[self.train] = True
        own = prompts.identities(self.groups.generic)[is_trained[prompts.owners]]
        return np.concatenate([own, self.history.trained])

    @cached_property
    def seen(self) -> np.ndarray:
        """The examples of `eval_dataset` whose last prompt is trained on, or is one that a trained row derives from."""
        count = len(self.groups.hashes) if self.groups else self.examples.starts[-1]
        candidates = np.arange(count, self.examples.starts[-1])
        if not len(candidates):
            return candidates
        return candidates[self.examples.prompts.seen(candidates, self.trained_prompts)[0]]

    @cached_property
    def moved(self) -> np.ndarray:
        """Those of `seen` whose prompt is pinned to training."""
        return self._seen_among(self.pinned_prompts)

    @cached_property
    def sources(self) -> np.ndarray:
        """Those of `seen` that are not trained on themselves."""
        return np.setdiff1d(self.seen, self._seen_among(self._own_prompts))

    def _seen_among(self, hashes: np.ndarray) -> np.ndarray:
        return self.seen[self.examples.prompts.seen(self.seen, hashes)[0]] if len(self.seen) else self.seen

    def count_moved(self) -> int:
        """How many rows have left the validation data for training."""
        if self.pool and self.pool.marks.count == self.examples.starts[-1]:
            return sum(marks.pin == MOVED for marks in self.pool.marks.marks.values())
        return len(self.moved)

    @cached_property
    def partly_seen(self) -> np.ndarray:
        """The validation examples of which only earlier turns are trained on. Their loss is their last answer's."""
        if not (self.groups and self.by_prompt):
            return self.validation[:0]
        chats = self.validation[self.examples.prompts.counts[self.validation] > 1]
        chats = np.setdiff1d(chats, self.examples.with_flag("unpaired"))  # KTO's two sequences are both last answers.
        return chats[self.examples.prompts.seen(chats, self.trained_prompts)[1]] if len(chats) else chats

    def short_answers(self) -> list[str]:
        """The distinct short answers in a sample of the training examples. They show whether answers are labels."""
        unreworded = self.train[~self.examples.marks.has_fact[self.train]]  # The wordings of a fact share its answer.
        sample = np.random.RandomState(0).permutation(unreworded)[:SAMPLED_ANSWERS]
        texts = filter(None, map(self.examples.text_of, sample))
        return sorted({*map(short_answer, texts)} - {""})

    def fingerprint(self, streaming: bool) -> str:
        """A hash of the split's examples in order, by which Resume notices that the data has changed.

        It covers tokens, not files, so saving a file again changes nothing. For a stream it covers the files too.
        """
        files = [encoded.metadata["content"] for encoded in self.examples.sets if streaming]
        hashes = self.examples.column("whole")
        parts = (repr(files).encode(), hashes[self.train].tobytes(), hashes[self.validation].tobytes())
        return xxhash.xxh3_128_hexdigest(b"|".join(parts))


def prepare(
    options: Options,
    encoder: Encoder,
    limit: int | None,
    progress: Progress = lambda *_: None,
    cutoff: int | None = None,
    history: History | None = None,
) -> PreparedData:
    """Encode and split the data. `limit` is the model's context length. `audit` says whether it is fit to train on.

    A stored split is used if the data is still the same. Otherwise the split is new, and so is the fingerprint.
    """
    cutoff = cutoff or cutoff_for(options, limit)
    history = history or History()
    options = with_label_form(with_column_types(options))
    datasets = all_sets(options)
    stored = history.split
    # Release 0.1, which split by rows, also read some files in other ways.
    may_read_otherwise = bool(stored and stored.checkpoint and not stored.by_prompt)

    def split(sets: list[EncodedSet], stored: StoredSplit | None) -> PreparedData | None:
        return _split(datasets, Examples(sets), cutoff, options, history, stored)

    for folder in stored.folders if stored else ():
        with suppress(OSError):
            os.utime(folder)  # Encoding prunes the folders that have long been unused.
    sets = None
    try:
        sets = [encode_set(Source(dataset, options), encoder, options, cutoff, progress) for dataset in datasets]
    except UserError:
        if not may_read_otherwise:
            raise
    if sets and stored and (data := split(sets, stored)):
        return data
    if stored and may_read_otherwise and (data := split(_earlier_encoding(stored, datasets, encoder, options), stored)):
        return data
    if not (sets and (data := split(sets, None))):
        raise UserError(Problem("data_changed", "dataset"))
    return data


def _earlier_encoding(
    stored: StoredSplit, datasets: list[DataSet], encoder: Encoder, options: Options
) -> list[EncodedSet]:
    """The cache's folders that a run began with, provided that its files and its vocabulary are as they were."""
    sets = [*map(EncodedSet, stored.folders)]
    if options.streaming or not all(map(is_current, sets)):
        raise UserError(Problem("data_read_otherwise", "dataset", checkpoint=stored.checkpoint))
    for dataset, encoded in zip(datasets, sets, strict=True):
        digests = {*map(digest, dataset.files.values())}
        has_same_files = dataset.hub or digests >= {*encoded.metadata["content"]}
        vocabulary = Tokenizer.from_file(str(encoded.tokenizer_file)).get_vocab()
        if not has_same_files or vocabulary != encoder.tokenizer.backend_tokenizer.get_vocab():
            raise UserError(Problem("data_changed", "dataset"))
    return sets


def _split(
    datasets: list[DataSet],
    examples: Examples,
    cutoff: int,
    options: Options,
    history: History,
    stored: StoredSplit | None,
) -> PreparedData | None:
    """Split the examples anew, or as is stored. None if the stored split was made for other data."""
    starts = examples.starts[: len(options.dataset) + 1]
    count = starts[-1]
    if stored and (stored.examples not in (None, count) or stored.validation.max(initial=-1) >= examples.starts[-1]):
        return None
    groups = Groups.of(examples.prompts.head(count)) if examples.has_text else None
    label_form = LabelForm.of(options)
    pool = examples.pool(groups) if groups else None
    test_prompts = pool.test_hashes(history.test) if pool else NO_HASHES
    tested = _with_prompts(examples, groups, test_prompts)
    if stored:
        validation = stored.validation
    elif options.eval_dataset:
        validation = np.setdiff1d(np.arange(count, examples.starts[-1]), tested)
    else:
        assert pool
        numbers = np.repeat(np.arange(len(options.dataset)), np.diff(starts))
        pool = replace(pool, datasets=numbers, answers=examples.answers if label_form else [], label_form=label_form)
        validation = draw(pool, options.val_size, options.dataset_seed, history.trained, test_prompts)

    rng = np.random.RandomState(options.dataset_seed)
    if not options.eval_dataset and mix_strategy(options) != "concat":
        rng.permutation(count)  # Stored runs were mixed after this draw, and Resume must mix them alike.
    untrained = np.union1d(validation, tested)
    training_sets = [np.setdiff1d(np.arange(start, end), untrained, True) for start, end in pairwise(starts)]
    train = _mix(training_sets, options, rng)
    by_prompt = not stored or stored.by_prompt
    data = PreparedData(datasets, examples, cutoff, train, validation, history, groups, by_prompt, label_form, tested)
    if stored:
        return data if stored.fingerprint in (None, data.fingerprint(options.streaming)) else None
    if not options.eval_dataset:
        return data
    never_validated = np.union1d(data.moved, data.sources)
    overlap = np.setdiff1d(data.seen, never_validated)
    validation = np.setdiff1d(validation, never_validated)
    if len(overlap) < len(validation):  # If all are trained on, that is what the user means.
        validation = np.setdiff1d(validation, overlap)
    return replace(data, validation=examples.marks.testable(validation))


def _with_prompts(examples: Examples, groups: Groups | None, hashes: np.ndarray) -> np.ndarray:
    """The examples that have or derive from one of these prompts. An opening that many chats share does not count."""
    if not (groups and len(hashes)):
        return np.empty(0, np.int64)
    found = examples.prompts.found_in(hashes)
    found[: len(groups.is_opening)] &= ~groups.is_opening
    return np.flatnonzero(examples.prompts.any_turn(found) | examples.marks.derives_from(hashes))


def mix_strategy(options: Options) -> str:
    """`mix_strategy`, with auto resolved."""
    if options.mix_strategy != AUTO:
        return options.mix_strategy
    return "interleave_over" if options.interleave_probs else "concat"


def _mix(sets: list[np.ndarray], options: Options, rng: np.random.RandomState) -> np.ndarray:
    """The training examples of all datasets, concatenated, or repeated and shuffled to meet `interleave_probs`."""
    strategy = mix_strategy(options)
    if strategy == "concat" or options.streaming or not all(map(len, sets)):
        return np.concatenate(sets)
    weights = options.interleave_probs or [1.0] * len(sets)
    pairs = list(zip(sets, weights, strict=True))
    # The factor on the weights at which each dataset would be used exactly once.
    scales = [len(examples) / weight for examples, weight in pairs]
    scale = min(scales) if strategy == "interleave_under" else max(scales)
    drawn = [np.resize(rng.permutation(examples), max(1, round(scale * weight))) for examples, weight in pairs]
    return rng.permutation(np.concatenate(drawn))
