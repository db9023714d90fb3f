"""Tell from the answers alone what a task asks for: a label, several labels, JSON or free text."""

import re
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from core.data.cells import parse_if_json
from core.data.labels import LabelSet

_NUMBER = re.compile(r"[-+]?[$€£¥]?\d[\d,]*(\.\d+)?%?")
_MOSTLY = 0.9
_LONGEST_LABEL = 100  # characters
_FEW_LABELS = 12
# The share of answers that occur once is the chance that a new row has an answer never seen (Good-Turing).
_UNSEEN_SHARE = 0.1
_UNSEEN_SHARE_OF_FEW = 0.25


class Kind(StrEnum):
    LABELS = "labels"
    MULTI_LABEL = "multi_label"
    JSON = "json"
    TOOL_CALLS = "tool_calls"
    FREE_TEXT = "free_text"
    PREFERENCES = "preferences"
    GOOD_BAD = "good_bad"
    PLAIN_TEXT = "plain_text"


def kind_of_answers(counts: Mapping[str, int], may_be_numbered: bool = False) -> Kind:
    """`counts` has each answer, without its reasoning, and how many rows have it.

    Many different numbers are results, such as sums, unless the labels `may_be_numbered` and are, from 0 or 1 on.
    """
    total = sum(counts.values())
    parsed = [(parse_if_json(answer), count) for answer, count in counts.items()]
    if total and sum(count for value, count in parsed if _is_structured(value)) >= _MOSTLY * total:
        return Kind.JSON
    labels = LabelSet.of(Counter(counts).elements())
    if _is_closed(labels) and not _are_results(labels, may_be_numbered):
        return Kind.MULTI_LABEL if labels.is_multi else Kind.LABELS
    is_json = total and sum(count for value, count in parsed if not isinstance(value, str)) >= _MOSTLY * total
    return Kind.JSON if is_json else Kind.FREE_TEXT


def _is_structured(value: object) -> bool:
    """Whether it is an object, or a list that holds more than labels."""
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(one, dict | list) for one in value))


def _is_closed(labels: LabelSet) -> bool:
    """Whether new rows will have these same labels. Names and cities repeat too, but new ones keep coming."""
    uses = sum(labels.counts)
    short_uses = sum(count for name, count in zip(labels.names, labels.counts, strict=True) if _is_short(name))
    if len(labels.names) < 2 or short_uses < _MOSTLY * uses:
        return False
    once = labels.counts.count(1)
    if len(labels.names) <= _FEW_LABELS:
        return once <= _UNSEEN_SHARE_OF_FEW * uses
    return once <= _UNSEEN_SHARE * uses and 2 * once <= len(labels.names)


def _is_short(name: str) -> bool:
    is_sentence = name.count(" ") >= 5 and name.endswith((".", "!"))
    return len(name) <= _LONGEST_LABEL and not is_sentence


def _are_results(labels: LabelSet, may_be_numbered: bool) -> bool:
    names = labels.names
    if len(names) <= _FEW_LABELS or sum(bool(_NUMBER.fullmatch(name)) for name in names) < _MOSTLY * len(names):
        return False
    numbered = sum(labels.index(str(number)) is not None for number in range(len(names) + 1))
    return not (may_be_numbered and numbered >= _MOSTLY * len(names))
