"""A sanity check of a judge: does it prefer a prompt's reference to the reference of an unrelated prompt?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.data.reasoning import strip_reasoning
from core.evaluate.metrics.overlap import words_of
from core.inference.pairwise import Judgement, Pair

_PROBES = 8
_FEWEST = 4  # Fewer cannot fail a judge.
_CANDIDATES = 200
_MAX_SHARED_WORDS = 0.5  # of the reference's. An answer with more of them may be right too.


@dataclass(frozen=True)
class ProbeResult:
    right: int  # in both orders
    rows: int

    @property
    def has_failed(self) -> bool:
        return self.rows >= _FEWEST and 2 * self.right < self.rows


def probe_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """The reference is the first answer of each. The other is longer, so a judge that goes by length fails.

    `pairs` must be in a random order. There are none without enough different references.
    """
    with_reference = [pair for pair in pairs if pair.reference][:_CANDIDATES]
    references = {strip_reasoning(pair.reference or ""): pair for pair in with_reference}
    words = {reference: set(words_of(reference)) for reference in references}
    shortest_first = sorted(references, key=len)
    probes = []
    for own, pair in references.items():
        longer = (other for other in shortest_first if len(other) > len(own))
        for other in longer:
            has_other_words = len(words[own] & words[other]) < _MAX_SHARED_WORDS * len(words[own])
            if has_other_words and references[other].prompt != pair.prompt:
                probes.append(replace(pair, first=own, second=other, reference=None))
                break
    return probes[:_PROBES] if len(probes) >= _FEWEST else []


def probe_result(judgements: Sequence[Judgement]) -> ProbeResult | None:
    winners = [judgement.winner for judgement in judgements if judgement.winner]
    return ProbeResult(winners.count("first"), len(winners)) if winners else None
