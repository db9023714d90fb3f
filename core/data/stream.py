"""Streaming: training data that is read and tokenized as it is needed, endlessly, in the same order every time."""

import random
from collections.abc import Iterator
from itertools import count, islice, pairwise

import numpy as np

from core.config.options import Options
from core.data.audit.checks import DROPPED_ON_PURPOSE, too_many_dropped
from core.data.audit.findings import ROWS_NAMED, Dropped, describe_dropped, name_rows
from core.data.cache import STREAM_AUDIT_ROWS
from core.data.held_out.prompts import stored_hashes, turns_of
from core.data.pipeline import encode_entries
from core.data.prepare import Origin, PreparedData, mix_strategy
from core.data.source import Source
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.problems import Problem, UserError


class Stream:
    """An endless iterable of sequences with their origins, without rows that reveal a held-out prompt."""

    def __init__(self, data: PreparedData, options: Options, encoder: Encoder) -> None:
        self._options = options
        self._encoder = encoder
        self._cutoff = data.cutoff
        self._sources = [Source(dataset, options) for dataset in data.datasets[: len(options.dataset)]]
        starts = data.examples.starts
        self._held_out = [
            {data.examples.row_of(example) for example in data.validation if start <= example < end}
            for start, end in pairwise(starts)
        ]
        self._by_prompt = data.by_prompt
        self._withheld = _withheld_prompts(data, options)
        self._generic = set(data.groups.generic.tolist() if data.groups else ())
        self._dropped: list[Dropped] = []
        self._withheld_rows: list[tuple[str, int]] = []  # those that share a prompt with a validation row
        self._lost_reasoning: list[tuple[str, int]] = []  # rows with reasoning, where the audited ones had none
        self._audit_lost_reasoning = bool(len(data.examples.with_flag("reasoning_dropped")))
        self._rows = self._unusable = 0

    def __iter__(self) -> Iterator[tuple[Encoded, Origin]]:
        self._dropped = []
        self._withheld_rows = []
        self._lost_reasoning = []
        self._rows = self._unusable = 0
        rng = random.Random(self._options.dataset_seed)
        indices = range(len(self._sources))
        if mix_strategy(self._options) == "concat":
            yield from self._epochs(list(indices), rng)
        streams = [self._epochs([index], rng) for index in indices]
        while True:
            [stream] = rng.choices(streams, self._options.interleave_probs)
            yield next(stream)

    def warnings(self) -> list[Problem]:
        """Warnings about the rows dropped so far, those withheld for their prompt, and those that lost reasoning."""
        warnings = [Problem("rows_dropped", "dataset", **self._dropped_values())] if self._dropped else []
        for code, option, rows in (
            ("stream_withheld", "dataset", self._withheld_rows),
            ("reasoning_dropped", "enable_thinking", self._lost_reasoning),
        ):
            if rows:
                warnings.append(Problem(code, option, count=len(rows), where=name_rows(rows[:ROWS_NAMED], len(rows))))
        return warnings

    def _dropped_values(self) -> dict[str, object]:
        return {"dropped": len(self._dropped), "rows": self._rows, "reasons": describe_dropped(self._dropped)}

    def _epochs(self, indices: list[int], rng: random.Random) -> Iterator[tuple[Encoded, Origin]]:
        """Repeat these datasets, one after another, through a shuffle buffer."""
        buffer_size = self._options.buffer_size if self._options.train_sampling_strategy == "random" else 1
        for epoch in count():
            buffer: list[tuple[Encoded, Origin]] = []
            for index in indices:
                for sequence in self._read_once(index, is_first_epoch=epoch == 0):
                    buffer.append(sequence)
                    if len(buffer) >= buffer_size:
                        yield buffer.pop(rng.randrange(buffer_size))
            rng.shuffle(buffer)
            yield from buffer

    def _read_once(self, index: int, is_first_epoch: bool) -> Iterator[tuple[Encoded, Origin]]:
        """One dataset's sequences. Rows are counted, and dropped ones recorded, only in the first epoch."""
        source = self._sources[index]
        options = self._options
        yielded = False
        entries = islice(source.entries(), source.max_rows)
        for entry, sequences, length in encode_entries(entries, self._encoder, self._cutoff, options):
            row = (source.names[entry.file], entry.row.number)
            if is_first_epoch:
                self._rows += 1
            if length > self._cutoff and options.long_examples == "refuse":
                lengths = {"cutoff": self._cutoff, "needed": length}
                raise UserError(Problem("long_refused", "cutoff_len", count=1, where=name_rows([row], 1), **lengths))
            if is_first_epoch and not sequences:
                self._drop(source.dropped_row(entry))
            if is_first_epoch and "reasoning_dropped" in entry.flags and not self._audit_lost_reasoning:
                self._lost_reasoning.append(row)
            if not (entry.example and sequences) or row in self._held_out[index]:
                continue
            turns = turns_of(entry.example) if self._by_prompt else []
            sources = entry.marks.made_from
            revealed = (*sources, *(turn.question for turn in turns), *(turn.full for turn in turns))
            if self._withheld.isdisjoint(revealed):
                yielded = True
                origin = Origin(*row, prompts=stored_hashes(turns, self._generic) + np.array(sources, "<u8").tobytes())
                yield from ((sequence, origin) for sequence in sequences)
            elif is_first_epoch:
                self._withheld_rows.append(row)
        if not yielded:
            raise UserError(Problem("validation_takes_all", "val_size", total=len(self._held_out[index])))

    def _drop(self, row: Dropped) -> None:
        """Record a dropped row, and stop the run if, beyond the audited rows, too many are unusable."""
        self._dropped.append(row)
        if row.code not in DROPPED_ON_PURPOSE:
            self._unusable += 1
        if self._rows > STREAM_AUDIT_ROWS and too_many_dropped(self._unusable, self._rows, self._options):
            raise UserError(Problem("too_many_dropped", "dataset", **self._dropped_values()))


def _withheld_prompts(data: PreparedData, options: Options) -> set[int]:
    """The hashes of the prompts that the stream must not train on, however late they come in it."""
    if not data.groups:
        return set()
    if not options.eval_dataset:
        return set(data.groups.hashes[data.validation].tolist())
    if 2 * len(data.seen) >= len(data.train):  # The user validates on the training data.
        return set()
    prompts = data.examples.prompts
    unseen = np.setdiff1d(data.validation, data.seen)
    return set(prompts.identities(data.groups.generic)[prompts.last[unseen]].tolist())
