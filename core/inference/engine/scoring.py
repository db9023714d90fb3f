"""Score given sequences in flat passes. What the KV cache has of one, such as its prompt, is not computed again."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from core.data.tokens.encoded import Encoded
from core.inference.engine.kv_cache import KvCache
from core.inference.engine.runner import FlatPass, Runner

_MOST_TARGETS = 256  # of one pass, which holds the logits of each


class Score(NamedTuple):
    """Sums over a sequence's trained tokens."""

    loss: float = 0.0
    hits: int = 0  # the tokens that were the model's top choice
    tokens: int = 0

    def plus(self, losses: list[float], hits: list[bool]) -> "Score":
        return Score(self.loss + sum(losses), self.hits + sum(hits), self.tokens + len(losses))


def score_of(logits: torch.Tensor, targets: torch.Tensor) -> tuple[list[float], list[bool]]:
    """Each target's cross-entropy, and whether it was the top choice. `logits` is (targets, vocabulary)."""
    losses = torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")
    return losses.tolist(), (logits.argmax(1) == targets).tolist()


def context_of(sequence: Encoded) -> list[int]:
    """Its first tokens, which predict no trained token, and so may come from the cache."""
    return sequence.input_ids[: sequence.spans[0][0] - 1]


def scores(
    runner: Runner, cache: KvCache, sequences: Sequence[Encoded], most_tokens: int
) -> Iterator[tuple[int, Score]]:
    """Yield each sequence's index and score, but for one that the cache has no room for."""
    flat = FlatPass(cache)
    targets: list[int] = []
    owners: list[tuple[int, int]] = []  # of the targets: a sequence's index, and how many in a row are its
    complete: dict[int, array] = {}  # the slots of the sequences that end in this pass
    totals = [Score()] * len(sequences)

    def run_pass() -> Iterator[tuple[int, Score]]:
        nonlocal flat
        if flat.tokens:
            logits = runner.logits(flat)
            losses, hits = score_of(logits, torch.tensor(targets, dtype=torch.long, device=logits.device))
            start = 0
            for index, count in owners:
                totals[index] = totals[index].plus(losses[start : start + count], hits[start : start + count])
                start += count
        for index, slots in complete.items():
            cache.release(slots)
            yield index, totals[index]
        flat = FlatPass(cache)
        for collected in (targets, owners, complete):
            collected.clear()

    for index in sorted(range(len(sequences)), key=lambda index: sequences[index].input_ids):
        sequence = sequences[index]
        ids = sequence.input_ids
        length = min(sequence.spans[-1][1], len(ids)) - 1  # The last trained token is only a target.
        if length > cache.room:
            yield from run_pass()
            if length > cache.room:
                continue
        weights = sequence.weights
        slots = array("q")
        cache.follow(slots, context_of(sequence))
        while len(slots) < length:
            if len(flat.tokens) >= most_tokens or len(targets) >= _MOST_TARGETS:
                yield from run_pass()
            first = len(slots)
            end = min(length, first + most_tokens - len(flat.tokens))
            predicting = [at for at in range(first, end) if weights[at + 1]]
            if len(predicting) > (room := _MOST_TARGETS - len(targets)):
                end = predicting[room]
                del predicting[room:]
            flat.places += [len(flat.tokens) + at - first for at in predicting]
            flat.add(slots, ids[first:end], wants_logits=False)
            targets += [ids[at + 1] for at in predicting]
            owners.append((index, len(predicting)))
        complete[index] = slots
    yield from run_pass()
