"""Audit a classifier's labels: whether the answers are labels at all, and which of them it can hardly learn."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from core.data.audit.findings import Finding, rows_finding
from core.data.excerpts import first_few, shortened
from core.data.labels import LabelSet, label_key, split_labels
from core.data.prepare import PreparedData
from core.problems import Problem

_FEW_ROWS = 3  # A label with fewer training rows is reported.
_NAMED_CHARACTERS = 40


def label_refusal(data: PreparedData, labels: LabelSet) -> Problem | None:
    """Why no classifier can be trained on these answers."""
    everything = LabelSet.of(data.examples.answers, labels.is_multi, labels.separator)
    if len(labels.names) < (1 if labels.unlabelled else 2):
        return Problem("one_label", "columns", label=_named(labels.names) or "[]")
    if not everything.are_labels:
        rare = [name for name, count in zip(everything.names, everything.counts, strict=True) if count == 1]
        values = {"distinct": f"{len(everything.names):,}", "rows": f"{everything.rows:,}"}
        return Problem("not_labels", "columns", examples=_named(rare[:2]), **values)
    return None


def label_findings(data: PreparedData, labels: LabelSet) -> Iterator[Finding]:
    if label_refusal(data, labels):
        return
    answers = data.examples.answers
    unknown = {answer: _unknown(labels, answer) for answer in dict.fromkeys(answers[at] for at in data.validation)}
    if rows := [at for at in data.validation if unknown[answers[at]]]:
        names = [*dict.fromkeys(name for found in unknown.values() for name in found)]
        yield rows_finding(data.examples, np.array(rows), "labels_not_trained", "dataset", labels=_named(names))
    if labels.unlabelled and labels.separator:
        is_blank = {answer: not labels.read(answer) for answer in set(answers)}
        rows = [at for at in np.unique(data.train) if is_blank[answers[at]]]
        yield rows_finding(data.examples, np.array(rows), "blank_labels", "dataset")
    if rare := [name for name, count in zip(labels.names, labels.counts, strict=True) if count < _FEW_ROWS]:
        yield Finding(Problem("labels_rare", "dataset", count=len(rare), least=_FEW_ROWS, labels=_named(rare)))
    if variants := _variants(labels, Counter(answers)):
        yield Finding(Problem("labels_merged", "dataset", labels=_named(variants)))


def _unknown(labels: LabelSet, answer: str) -> list[str]:
    return [label for label in labels.read(answer) if labels.index(label) is None]


def _variants(labels: LabelSet, answers: Counter[str]) -> list[str]:
    """The spellings that are taken for another, such as "Refund" beside "refund"."""
    spellings = {label for answer in answers for label in split_labels(answer, labels.separator)}
    keys = {*map(label_key, labels.names)}
    return sorted(label for label in spellings - {*labels.names} if label_key(label) in keys)


def _named(labels: Sequence[str]) -> str:
    return first_few([f'"{shortened(label, _NAMED_CHARACTERS)}"' for label in labels])
