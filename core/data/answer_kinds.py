"""Tell what a task asks for: a label, several labels, JSON or free text.

The task that the page shows, and the format that a run's answers are held to and scored in, both come from here.
"""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from core.data.cells import parse_if_json
from core.data.labels import LabelSet

_NUMBER = re.compile(r"[-+]?[$€£¥]?\d[\d,]*(\.\d+)?%?")
_ARITHMETIC = re.compile(r"\d\s*[+*×÷^]\s*\d|\d\s[-−/x]\s\d")
_MOSTLY = 0.9
_MOSTLY_COPIED = 0.8
_PROMPT_START = 500  # characters. A longer text has a number somewhere.
_LONGEST_LABEL = 100  # characters
_FEW_LABELS = 12
# The share of answers that occur once is the chance that a new row has an answer never seen (Good-Turing).
_UNSEEN_SHARE = 0.1
_UNSEEN_SHARE_OF_FEW = 0.25
_NEGLIGIBLE_SHARE = 0.02  # as of misspelt labels, which may well outnumber the real ones


class Kind(StrEnum):
    LABELS = "labels"
    MULTI_LABEL = "multi_label"
    JSON = "json"
    TOOL_CALLS = "tool_calls"
    FREE_TEXT = "free_text"
    PREFERENCES = "preferences"
    GOOD_BAD = "good_bad"
    PLAIN_TEXT = "plain_text"


class Answered(NamedTuple):
    prompt: str
    answer: str


def kind_of_answers(counts: Mapping[str, int], sample: Sequence[Answered] = ()) -> Kind:
    """Whether these answers are labels, lists of labels, JSON or free text.

    `counts` has each answer, without its reasoning, and how many rows have it.
    A `sample` of the rows shows whether the answers are worked out or copied from their prompts, and so are no labels.
    """
    total = sum(counts.values())
    parsed = [(parse_if_json(answer), count) for answer, count in counts.items()]
    if total and sum(count for value, count in parsed if _is_structured(value)) >= _MOSTLY * total:
        return Kind.JSON
    labels = LabelSet.of(Counter(counts).elements())
    if _is_closed(labels) and not _are_results(labels, sample) and not _are_copied(labels, sample):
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
    return once <= (_UNSEEN_SHARE if 2 * once <= len(labels.names) else _NEGLIGIBLE_SHARE) * uses


def _is_short(name: str) -> bool:
    is_sentence = name.count(" ") >= 5 and name.endswith((".", "!"))
    return len(name) <= _LONGEST_LABEL and not is_sentence


def _are_results(labels: LabelSet, sample: Sequence[Answered]) -> bool:
    """Whether they are numbers such as sums. Many numbers are labels only if they count from 0 or 1 on."""
    names = labels.names
    if len(names) <= 2 or sum(bool(_NUMBER.fullmatch(name)) for name in names) < _MOSTLY * len(names):
        return False
    prompts = [one.prompt[:_PROMPT_START] for one in sample]
    if len(names) <= _FEW_LABELS:
        return bool(prompts) and sum(bool(_ARITHMETIC.search(one)) for one in prompts) >= _MOSTLY * len(prompts)
    with_digits = sum(any(map(str.isdigit, prompt)) for prompt in prompts)
    numbered = sum(labels.index(str(number)) is not None for number in range(len(names) + 1))
    return with_digits >= _MOSTLY * len(prompts) or numbered < _MOSTLY * len(names)


def _are_copied(labels: LabelSet, sample: Sequence[Answered]) -> bool:
    """Whether they stand in their own prompts, as extracted cities do. Labels that an instruction lists are in all."""
    uses = [(label.lower(), one.prompt.lower()) for one in sample for label in labels.read(one.answer)]
    others = random.Random(0).sample([prompt for _, prompt in uses], len(uses))
    in_own = sum(label in prompt for label, prompt in uses)
    in_other = sum(label in other for (label, _), other in zip(uses, others, strict=True))
    return bool(uses) and in_own >= _MOSTLY_COPIED * len(uses) > in_other
