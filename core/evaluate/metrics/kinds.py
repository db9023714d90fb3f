"""Tell what kind of answers a task has, and so which metrics suit it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from core.data.labels import LabelSet
from core.data.reasoning import strip_reasoning
from core.evaluate.metrics.json_values import parse_json
from core.evaluate.metrics.labels import label_key
from core.evaluate.metrics.overlap import words_of
from core.evaluate.metrics.tool_calls import read_calls

AnswerKind = Literal["tools", "json", "labels", "label_lists", "facts", "short", "long", "text"]
# What a reader should see first. The first of each is the task's own measure.
LEADING_METRICS: dict[AnswerKind, tuple[str, ...]] = {
    "tools": ("call_f1", "right_tool", "missed_calls", "needless_calls"),
    "json": ("field_f1", "exact_match", "json_valid", "loss"),
    "labels": ("accuracy", "macro_f1", "exact_match", "loss"),
    "label_lists": ("micro_f1", "macro_f1", "exact_set", "loss"),
    "facts": ("recalled", "rouge_l", "loss"),  # questions on documents, which only their rows' marks tell
    "short": ("exact_match", "rouge_l", "loss"),
    "long": ("loss", "rouge_l", "ended"),
    "text": ("loss", "perplexity"),
}
_MIN_CALLING = 0.05  # of the turns; with fewer calls, the task is the text between them
_MOSTLY = 0.9
_MIN_REPEATING = 0.8
_MAX_SHORT_WORDS = 8
_MAX_LABEL_WORDS = 20


def answer_kind(references: Sequence[str], others: Sequence[str] = ()) -> AnswerKind:
    """Tell what kind of answers these are. `others` are more of the same data: a few rows cannot show labels repeat."""
    if not references:
        return "text"
    references = [*map(strip_reasoning, references)]
    answers = [*references, *map(strip_reasoning, others)]
    if np.mean([bool(read_calls(reference)) for reference in references]) >= _MIN_CALLING:
        return "tools"
    if _are_label_lists(answers):
        return "label_lists"
    if np.mean([parse_json(reference) is not None for reference in references]) >= _MOSTLY:
        return "json"
    label_counts = Counter(map(label_key, answers))
    word_counts = [len(words_of(reference)) for reference in references]
    labels_repeat = np.mean([label_counts[label_key(reference)] > 1 for reference in references]) >= _MIN_REPEATING
    if labels_repeat and len(label_counts) > 1 and max(word_counts) <= _MAX_LABEL_WORDS:
        return "labels"
    return "short" if np.mean(np.less_equal(word_counts, _MAX_SHORT_WORDS)) >= _MOSTLY else "long"


def _are_label_lists(answers: Sequence[str]) -> bool:
    """An object has fields, and the order of a list of numbers may be the task. Neither is taken for labels."""
    for value in filter(None, map(parse_json, answers)):
        if isinstance(value, dict) or not all(isinstance(item, str) for item in value):
            return False
    labels = LabelSet.of(answers)
    repeating = sum(count for count in labels.counts if count > 1)
    if not (labels.is_multi and repeating and repeating >= _MIN_REPEATING * sum(labels.counts)):
        return False
    are_numbers = not any(character.isalpha() for name in labels.names for character in name)
    return not are_numbers and all(len(words_of(name)) <= _MAX_LABEL_WORDS for name in labels.names)
