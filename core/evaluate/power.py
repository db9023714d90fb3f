"""How many rows an evaluation needs to show a difference: four times in five, with the verdict's own test."""

import math

from core.evaluate.intervals import Estimate, differing_rows, hits_of
from core.evaluate.metrics import Metric
from core.evaluate.results import is_share

_Z_TEST = 1.959964
_Z_POWER = 0.841621
_SMALLEST_GAP = 0.02  # in points of a share; of another metric, a part of the rival's value
_EXPECTED_DIFFERING = 7.9  # With this many differing rows on average, four samples in five have the six that it takes.


def gap_to_show(name: str, rival: Estimate) -> float:
    """The difference that was seen, or else the smallest that is worth telling."""
    smallest = _SMALLEST_GAP * (1 if is_share(name) else abs(rival["value"]))
    return max(abs(rival["difference"]["value"]), smallest)


def rows_to_show(name: str, rival: Metric, subject: Metric, difference: Estimate, gap: float) -> float:
    """The lines needed to show `gap`, if further lines vary as these do. `difference` is their interval."""
    lines = len(subject.counts)
    if hits := hits_of(name, {"rival": rival, "subject": subject}):
        discordant = float((hits["rival"] != hits["subject"]).mean())
        return paired_proportion_rows(discordant, gap) * lines / len(hits["subject"])
    if not gap:
        return 0
    standard_error = (difference["high"] - difference["low"]) / (2 * _Z_TEST)
    differing = max(differing_rows(rival, subject) / lines, gap if is_share(name) else 1 / lines)
    return max(lines * ((_Z_TEST + _Z_POWER) * standard_error / gap) ** 2, _EXPECTED_DIFFERING / differing)


def paired_proportion_rows(discordant: float, gap: float) -> float:
    """The sample size of McNemar's test, where just one of the two models is right on a `discordant` share of rows."""
    discordant = max(discordant, gap)
    spread = _Z_TEST * math.sqrt(discordant) + _Z_POWER * math.sqrt(discordant - gap**2)
    return max((spread / gap) ** 2, _EXPECTED_DIFFERING / discordant)


def rounded_up(rows: float) -> int:
    """To two digits, which is more than such an estimate is sure of."""
    step = 10 ** max(len(str(math.ceil(rows))) - 2, 0)
    return step * math.ceil(rows / step)
