"""Precision, recall and F1 of the values in JSON answers, by field.

A value is a string, a number or a boolean, and its field is the keys that lead to it: `{"items": [{"price": 3}]}` has
one value, in `items.price`. Null and "" say that there is no value, as an absent key does.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from core.evaluate.metrics.base import AnswerScores, class_scores, mean, micro_f1
from core.evaluate.metrics.json_values import canonical, parse_json

_TOP_LEVEL_LIST = "[]"  # the field of the values in an answer such as [1, 2]
_MAX_FIELDS = 300  # in the summary; there may be any number, where the keys are data


def field_scores(answers: Sequence[str], references: Sequence[str]) -> AnswerScores:
    """An answer that is not JSON has no values, and so misses all of the reference's."""
    right: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    support: Counter[str] = Counter()
    lines = []
    is_exact = []
    is_valid = []
    is_readable = []
    for answer_text, reference_text in zip(answers, references, strict=True):
        answer, reference = parse_json(answer_text), parse_json(reference_text)
        found = (_matched(answer, reference, ""), Counter(_fields(answer, "")), Counter(_fields(reference, "")))
        for total, counts in zip((right, predicted, support), found, strict=True):
            total.update(counts)
        are_json = answer is not None and reference is not None
        lines.append((found[0].total(), found[1].total(), found[2].total()))
        is_exact.append(canonical(answer) == canonical(reference) if are_json else answer_text == reference_text)
        is_valid.append(answer is not None)
        is_readable.append(are_json or is_exact[-1])
    names = sorted({*support, *predicted}, key=lambda name: (-support[name], -predicted[name], name))
    fields = {name: class_scores(right[name], predicted[name], support[name]) for name in names[:_MAX_FIELDS]}
    metrics = {"field_f1": micro_f1(lines, is_readable), "exact_match": mean(is_exact), "json_valid": mean(is_valid)}
    return AnswerScores(metrics, is_exact, {"fields": fields})


def wrong_fields(answer_text: str, reference_text: str) -> list[str]:
    """The fields in which a value is missed, wrong or invented. There are none to name unless both texts are JSON."""
    answer, reference = parse_json(answer_text), parse_json(reference_text)
    if answer is None or reference is None:
        return []
    return list((Counter(_fields(reference, "")) | Counter(_fields(answer, ""))) - _matched(answer, reference, ""))


def _fields(value: Any, path: str) -> Iterator[str]:
    """The field of each value in a JSON value."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, _joined(path, key))
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, path)
    elif value is not None and value != "":
        yield path or _TOP_LEVEL_LIST


def _matched(answer: Any, reference: Any, path: str) -> Counter[str]:
    """For each field, how many of the reference's values the answer has in the same place."""
    if isinstance(answer, dict) and isinstance(reference, dict):
        return _sum(_matched(answer[key], item, _joined(path, key)) for key, item in reference.items() if key in answer)
    if isinstance(answer, list) and isinstance(reference, list):
        return _matched_items(answer, reference, path)
    return Counter(_fields(reference, path) if canonical(answer) == canonical(reference) else ())


def _matched_items(answer: list, reference: list, path: str) -> Counter[str]:
    """Pair the items of two lists, in any order, so that the most values match."""
    if not any(isinstance(item, dict | list) for item in reference):
        given = Counter(map(canonical, answer))
        expected = Counter(canonical(item) for item in reference if item is not None and item != "")
        return +Counter({path or _TOP_LEVEL_LIST: (given & expected).total()})
    if not answer:
        return Counter()
    from scipy.optimize import linear_sum_assignment

    matches = [[_matched(item, other, path) for other in reference] for item in answer]
    totals = np.array([[match.total() for match in row] for row in matches])
    return _sum(matches[row][column] for row, column in zip(*linear_sum_assignment(totals, maximize=True), strict=True))


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _sum(counters: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return total
