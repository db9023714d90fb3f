"""Divide a forward pass's attention into blocks of queries and keys, and pad blocks of like size into few batches."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.model.batches import round_up

_MOST_QUERIES = 256  # of one block, which bounds its mask
_GATHER_COST = 6  # of a key, in products of a query and a key
_PADDING_SHARE = 1 / 4
SHARED = -1  # in place of a sequence: every query of the block may see the key


class Span(NamedTuple):
    """The tokens of one sequence in a forward pass. They are its last `size`, and begin at `start` in the pass."""

    slots: np.ndarray  # of the whole sequence so far
    start: int
    size: int


class Block(NamedTuple):
    """Both arrays have three lines: a query's place in the pass or a key's slot, its position, and its sequence."""

    queries: np.ndarray
    keys: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return self.queries.shape[-1], self.keys.shape[-1]


class Costs(NamedTuple):
    """What suits a device."""

    call: int  # of one more call of attention, in products of a query and a key
    block: int  # of one more block in a call, likewise
    most_keys: int  # that one call gathers
    key_multiple: int


def batched_blocks(spans: Sequence[Span], window: int | None, costs: Costs) -> Iterator[tuple[Block, list[int]]]:
    """Blocks whose arrays are (3, blocks, width), each with its blocks' counts of queries that are no padding."""
    batch: list[Block] = []
    widest = useful = 0
    for block in sorted(_blocks(spans, window, costs), key=lambda block: block.shape, reverse=True):
        queries, keys = block.shape
        cost = keys * (queries + _GATHER_COST)
        if batch:
            gathered = (len(batch) + 1) * max(widest, keys)
            padded = gathered * (batch[0].shape[0] + _GATHER_COST)
            if gathered > costs.most_keys or padded > (1 + _PADDING_SHARE) * (useful + cost) + costs.call:
                yield _padded(batch, costs.key_multiple)
                batch = []
                widest = useful = 0
        batch.append(block)
        widest = max(widest, keys)
        useful += cost
    yield _padded(batch, costs.key_multiple)


def common_prefix(spans: Sequence[Span]) -> int:
    """How many slots all of the sequences share, of those before their tokens in this pass."""
    shared = min(len(span.slots) - span.size for span in spans)
    for span in spans[1:]:
        shared = _common_length(spans[0].slots[:shared], span.slots)
    return shared


def _blocks(spans: Sequence[Span], window: int | None, costs: Costs) -> Iterator[Block]:
    """Neighbouring rows form one block, which gathers their common prefix once for all of their queries.

    A query then also meets the other rows' own keys. A block is full when that costs as much as another block would.
    """
    group: list[Span] = []
    shared = 0
    for span in spans:
        if window or span.size > _MOST_QUERIES:
            yield from _blocks_of_one(span, window)
            continue
        computed = span.slots[: -span.size]
        if group:
            common = _common_length(group[0].slots[:shared], computed)
            if _is_worth_a_block([*group, span], common, costs):
                group.append(span)
                shared = common
                continue
            yield _block_of_group(group, shared)
        group = [span]
        shared = len(computed)
    if group:
        yield _block_of_group(group, shared)


def _is_worth_a_block(group: list[Span], shared: int, costs: Costs) -> bool:
    queries = sum(span.size for span in group)
    wasted = sum((queries - span.size) * (len(span.slots) - shared) for span in group)
    return queries <= _MOST_QUERIES and wasted <= _GATHER_COST * shared + costs.block


def _blocks_of_one(span: Span, window: int | None) -> Iterator[Block]:
    first = len(span.slots) - span.size
    for begin in range(first, len(span.slots), _MOST_QUERIES):
        end = min(begin + _MOST_QUERIES, len(span.slots))
        oldest = max(begin + 1 - window, 0) if window else 0
        places = np.arange(begin, end) + (span.start - first)
        yield Block(_lines(places, begin, SHARED), _lines(span.slots[oldest:end], oldest, SHARED))


def _block_of_group(group: list[Span], shared: int) -> Block:
    queries = []
    keys = [_lines(group[0].slots[:shared], 0, SHARED)]
    for at, span in enumerate(group):
        queries.append(_lines(np.arange(span.start, span.start + span.size), len(span.slots) - span.size, at))
        keys.append(_lines(span.slots[shared:], shared, at))
    return Block(np.concatenate(queries, 1), np.concatenate(keys, 1))


def _lines(indices: np.ndarray, first_position: int, sequence: int) -> np.ndarray:
    lines = np.empty((3, len(indices)), np.int64)
    lines[0] = indices
    lines[1] = np.arange(first_position, first_position + len(indices))
    lines[2] = sequence
    return lines


def _common_length(first: np.ndarray, second: np.ndarray) -> int:
    """Sequences that share a slot share all before it."""
    return bisect_left(range(min(len(first), len(second))), True, key=lambda at: first[at] != second[at])


def _padded(blocks: list[Block], key_multiple: int) -> tuple[Block, list[int]]:
    """Padding repeats a block's first query, and its first key at a position that no query has reached."""
    counts = [block.shape[0] for block in blocks]
    width = round_up(max(block.shape[1] for block in blocks), key_multiple)
    queries = np.empty((3, len(blocks), max(counts)), np.int64)
    keys = np.full((3, len(blocks), width), np.iinfo(np.int32).max, np.int64)
    for at, block in enumerate(blocks):
        queries[:, at] = block.queries[:, :1]
        queries[:, at, : counts[at]] = block.queries
        keys[0, at] = block.keys[0, 0]
        keys[:, at, : block.shape[1]] = block.keys
    return Block(queries, keys), counts
