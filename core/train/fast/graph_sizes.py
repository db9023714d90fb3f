"""The few sizes to which flat batches are padded for CUDA graphs. They are fitted to a sample of the run's own."""

from dataclasses import dataclass
from itertools import accumulate

from core.model.batches import round_up
from core.train.fast.flat import FlatBatch

MAX_GRAPHS = 12
_MULTIPLE = 64
_HEADROOM = 1.1  # for micro-batches that are larger than any in the sample


@dataclass(frozen=True, order=True)
class BatchSize:
    """All that a graph fixes of a flat batch."""

    tokens: int  # in the row
    attended: int  # in the whole sequences, where a shared prefix stands once for each
    sequences: int
    max_length: int

    @staticmethod
    def of(batch: FlatBatch) -> "BatchSize":
        lengths = batch.layout.lengths
        return BatchSize(batch.input_ids.shape[1], sum(lengths), len(lengths), max(lengths))

    def holds(self, batch: "BatchSize") -> bool:
        """Whether the batch can be padded to this size, by filler sequences of 1 to `max_length` tokens."""
        fillers = self.sequences - batch.sequences
        can_be_filled = fillers <= self.attended - batch.attended <= fillers * self.max_length
        return can_be_filled and batch.tokens <= self.tokens and batch.max_length <= self.max_length

    def boundaries(self, lengths: list[int]) -> list[int]:
        """The `cu_seqlens` of these sequences and their fillers. The kernel would leave any other rows unwritten."""
        fillers = self.sequences - len(lengths)
        missing = self.attended - sum(lengths)
        filler_lengths = [(missing + number) // fillers for number in range(fillers)]
        return [0, *accumulate(lengths + filler_lengths)]


def choose_sizes(sample: list[BatchSize], max_tokens: int, longest: int) -> list[BatchSize]:
    """Sizes that each take an equal share of the sample, smallest first. `longest` is the run's longest example."""
    counts = sorted(batch.tokens for batch in sample)
    quantiles = [counts[len(counts) * number // MAX_GRAPHS] for number in range(1, MAX_GRAPHS)]
    largest = max(counts[-1], min(int(_HEADROOM * counts[-1]), max_tokens))
    limits = {round_up(count, _MULTIPLE) for count in quantiles if round_up(count, _MULTIPLE) < counts[-1]}
    limits.add(round_up(largest, _MULTIPLE))
    return [_size_for(tokens, sample, longest) for tokens in sorted(limits)]


def _size_for(tokens: int, sample: list[BatchSize], longest: int) -> BatchSize:
    batches = [batch for batch in sample if batch.tokens <= tokens]
    shared = max(batch.attended - batch.tokens for batch in batches)
    attended = tokens + int(_HEADROOM * shared)
    max_length = round_up(min(longest, tokens), _MULTIPLE)
    fillers = attended // max_length + 2  # enough for a batch of one token
    sequences = 2 * max(batch.sequences for batch in batches) + fillers
    return BatchSize(tokens, round_up(attended + sequences, _MULTIPLE), sequences, max_length)
