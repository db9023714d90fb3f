"""How often a judge agrees with itself when the two answers change places, and whether that is enough.

Only pairs in which it names a winner at least once count, so neither ties nor identical answers raise the share.
A judge that does not read the answers says A with some probability a, and B with b. It then names the same answer twice
with probability 2ab, and the same place twice with a² + b², which is never less. So its share is at most one half.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.inference.pairwise import Judgement

CHANCE = 1 / 2
REQUIRED = 2 / 3  # On many rows, a judge that is mostly noise would beat chance too.


@dataclass(frozen=True)
class SelfAgreement:
    value: float
    low: float  # of the 95% interval
    high: float
    rows: int

    @property
    def is_enough(self) -> bool:
        return self.value >= REQUIRED and self.low > CHANCE


def self_agreement(judgements: Sequence[Judgement], conversations: Sequence[int]) -> SelfAgreement | None:
    """With a Clopper-Pearson interval, which takes a conversation's turns to agree or disagree all together.

    None if the judge never named a winner.
    """
    from scipy.stats import beta

    pairs = zip(conversations, judgements, strict=True)
    counted = [(conversation, one.is_consistent) for conversation, one in pairs if one.is_consistent is not None]
    if not counted:
        return None
    share = sum(is_consistent for _, is_consistent in counted) / len(counted)
    turns = Counter(conversation for conversation, _ in counted).values()
    independent = len(counted) ** 2 / sum(count**2 for count in turns)  # Kish's effective sample size
    agreed = share * independent
    disagreed = independent - agreed
    low = float(beta.ppf(0.025, agreed, disagreed + 1)) if share > 0 else 0.0
    high = float(beta.ppf(0.975, agreed + 1, disagreed)) if share < 1 else 1.0
    return SelfAgreement(share, low, high, len(counted))
