"""Score answers that are one label or several. Case, and quotes or a full stop around a label, do not count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import regex

from core.data.labels import LabelSet, find_separator
from core.data.labels import label_key as spelling_key
from core.evaluate.metrics.base import AnswerScores, Metric, class_scores, mean, micro_f1

_AROUND_LABEL = regex.compile(r"^[\s\p{Quotation_Mark}`]+|[\s\p{Quotation_Mark}`.。]+$")
_MAX_CONFUSIONS = 10
_MAX_INVENTED = 20  # Of the made-up labels in generated lists, the summary has the commonest.


def label_key(text: str) -> str:
    """What two spellings of one label share."""
    return spelling_key(_AROUND_LABEL.sub("", text) or text)


def label_scores(answers: Sequence[str], references: Sequence[str], known: Iterable[str] = ()) -> AnswerScores:
    """For one label a row. `known` are more answers of the same task, whose labels these references may lack."""
    spelling = _spellings(chain(known, references))
    predicted = [*map(label_key, answers)]
    expected = [*map(label_key, references)]
    correct = [prediction == label for prediction, label in zip(predicted, expected, strict=True)]
    given = [{label} & spelling.keys() for label in predicted]
    wanted = [{label} for label in expected]
    labels = _by_label(given, wanted, spelling)

    counts: dict[str, dict[str, int]] = {label: {} for label in labels}
    not_a_label: Counter[str] = Counter()
    for (label, prediction), count in Counter(zip(expected, predicted, strict=True)).items():
        if prediction in spelling:
            counts[spelling[label]][spelling[prediction]] = count
        else:
            not_a_label[spelling[label]] += count
    details = {
        "labels": labels,
        "confusion_matrix": {"counts": counts, "not_a_label": dict(not_a_label)},
        "confusions": _top_confusions(answers, references, spelling),
    }
    return AnswerScores({"accuracy": mean(correct), "macro_f1": _macro_f1(given, wanted)}, correct, details)


def label_list_scores(answers: Sequence[str], references: Sequence[str], known: Iterable[str] = ()) -> AnswerScores:
    """For any number of labels a row, in any order. `known` are more answers of the same task."""
    of_task = [*references, *known]
    label_set = LabelSet.of(of_task, is_multi=True, separator=find_separator(Counter(of_task)))
    answer_lists = [*map(label_set.read, answers)]
    reference_lists = [*map(label_set.read, references)]
    spelling = _spellings(chain(*reference_lists, *answer_lists))
    given = [{*map(label_key, labels)} for labels in answer_lists]
    wanted = [{*map(label_key, labels)} for labels in reference_lists]
    pairs = list(zip(given, wanted, strict=True))
    correct = [found == expected for found, expected in pairs]
    metrics = {
        "micro_f1": micro_f1(
            [(len(found & expected), len(found), len(expected)) for found, expected in pairs], correct
        ),
        "macro_f1": _macro_f1(given, wanted),
        "exact_set": mean(correct),
    }
    labels = _by_label(given, wanted, spelling)
    invented = sorted((name for name in labels if not labels[name]["support"]), key=lambda n: -labels[n]["predicted"])
    for name in invented[_MAX_INVENTED:]:
        del labels[name]
    return AnswerScores(metrics, correct, {"labels": labels})


def _spellings(labels: Iterable[str]) -> dict[str, str]:
    """By each label's key, how it is first written."""
    spelling: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        spelling.setdefault(label_key(label), label)
    return spelling


def _by_label(given: list[set[str]], wanted: list[set[str]], spelling: dict[str, str]) -> dict[str, dict[str, Any]]:
    """The scores of each label that is expected or given, in alphabetical order."""
    right = Counter(chain.from_iterable(map(set.intersection, given, wanted)))
    predicted = Counter(chain.from_iterable(given))
    support = Counter(chain.from_iterable(wanted))
    keys = sorted({*support, *predicted})
    return {spelling[key]: class_scores(right[key], predicted[key], support[key]) for key in keys}


def _macro_f1(given: list[set[str]], wanted: list[set[str]]) -> Metric:
    """F1 averaged over the expected labels. Any other label is a miss, and no class of its own."""
    classes = {label: index for index, label in enumerate(sorted(set().union(*wanted)))}
    counts = np.zeros((len(given), 3, len(classes)), np.float32)  # true positives, support, predictions
    for row, (found, expected) in enumerate(zip(given, wanted, strict=True)):
        for column, labels in enumerate((found & expected, expected, found & classes.keys())):
            counts[row, column, [classes[label] for label in labels]] = 1

    def compute(sums: np.ndarray) -> float:
        true_positives, support, predictions = sums.reshape(3, len(classes))
        present = support > 0
        scores = 2 * true_positives[present] / (support + predictions)[present]
        return float(scores.mean()) if present.any() else 0.0

    return Metric(counts.reshape(len(given), 3 * len(classes)), compute)


def _top_confusions(
    answers: Sequence[str], references: Sequence[str], spelling: dict[str, str]
) -> list[dict[str, Any]]:
    """The commonest pairs of a reference and a wrong answer."""
    pairs = (
        (spelling[label_key(reference)], spelling.get(label_key(answer), answer))
        for reference, answer in zip(references, answers, strict=True)
    )
    errors = Counter((reference, answer) for reference, answer in pairs if reference != answer)
    return [
        {"reference": reference, "answer": answer, "count": count}
        for (reference, answer), count in errors.most_common(_MAX_CONFUSIONS)
    ]
