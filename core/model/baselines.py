"""Baselines that need no language model: the commonest answer, and linear classifiers on tf-idf or on given features.

A row's labels are a list. Unless there are `several`, it has exactly one.
"""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Labels = Sequence[Sequence[str]]

_MAX_PROMPT_CHARACTERS = 4000
_MAX_CHARACTERS = 5_000_000  # in all that tf-idf learns from. Its matrix has about three entries for each.
_MAX_WORK = 400_000_000  # characters times labels, since each label has a classifier of its own
_MAX_WEIGHTS = 30_000_000  # features times labels
_MAX_FEATURES = 300_000
_PREDICTED_AT_ONCE = 2000
_FOLDS = 4
_ONE_FOLD_ABOVE = 2000  # rows, of which one fold is enough to choose a threshold


def commonest_answer(answers: Sequence[str]) -> str:
    return Counter(answers).most_common(1)[0][0]


def tfidf_labels(prompts: Sequence[str], labels: Labels, new_prompts: Sequence[str], several: bool) -> list[list[str]]:
    """The labels of `new_prompts`, by a linear SVM on tf-idf. It learns from the rows that `tfidf_rows` chooses."""
    from sklearn.svm import LinearSVC

    rows = tfidf_rows(prompts, labels)
    labels = [labels[row] for row in rows]
    vectorizer = tfidf_vectorizer(len(_names(labels)))
    features = vectorizer.fit_transform([prompts[row] for row in rows])
    weights = "balanced" if several else None
    predict = _fit(lambda: LinearSVC(class_weight=weights, tol=0.01, random_state=0), features, labels, several)
    starts = range(0, len(new_prompts), _PREDICTED_AT_ONCE)
    return [row for at in starts for row in predict(vectorizer.transform(new_prompts[at : at + _PREDICTED_AT_ONCE]))]


def tfidf_vectorizer(label_count: int) -> Any:
    """The tf-idf of words and of character n-grams. The characters make it work in scripts without spaces."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import FeatureUnion

    max_features = min(_MAX_FEATURES, _MAX_WEIGHTS // max(label_count, 1)) // 2
    shared = {"sublinear_tf": True, "max_features": max_features, "preprocessor": _prepared, "dtype": np.float32}
    words = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **shared)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), **shared)
    return FeatureUnion([("words", words), ("characters", characters)], transformer_weights={"words": 0.5})


def tfidf_rows(prompts: Sequence[str], labels: Labels) -> list[int]:
    """The rows that tf-idf learns from: all, or as many as bound its time and memory."""
    order = covering_order(labels)
    budget = min(_MAX_CHARACTERS, _MAX_WORK // max(len(_names(labels)), 1))
    sizes = np.cumsum([min(len(prompts[row]), _MAX_PROMPT_CHARACTERS) + 1 for row in order])
    return sorted(order[: max(int(np.searchsorted(sizes, budget, "right")), 1)])


def feature_labels(features: np.ndarray, labels: Labels, new_features: np.ndarray, several: bool) -> list[list[str]]:
    """The labels of `new_features`, by logistic regression. Both have the shape (rows, features)."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    # Embeddings that were not trained for similarity share a large mean, which hides what tells them apart.
    centre = features.mean(0)
    weights = "balanced" if several else None
    predict = _fit(
        lambda: LogisticRegression(C=30, class_weight=weights, max_iter=300),
        normalize(features - centre),
        labels,
        several,
    )
    return predict(normalize(new_features - centre))


def covering_order(labels: Labels) -> list[int]:
    """The rows in a fixed random order, but with those first that bring a label which no earlier row has."""
    covered: set[str] = set()
    first: list[int] = []
    rest: list[int] = []
    for row in np.random.RandomState(0).permutation(len(labels)).tolist():
        (rest if covered.issuperset(labels[row]) else first).append(row)
        covered.update(labels[row])
    return first + rest


def _prepared(prompt: str) -> str:
    """A prompt, normalized, and cut to its start and end. An empty one gets a mark, so that there is a vocabulary."""
    if len(prompt) > _MAX_PROMPT_CHARACTERS:
        half = _MAX_PROMPT_CHARACTERS // 2
        prompt = f"{prompt[:half]} {prompt[-half:]}"
    return unicodedata.normalize("NFKC", prompt).casefold().strip() or "?"


def _names(labels: Labels) -> list[str]:
    return sorted({label for row in labels for label in row})


def _fit(new_model: Callable[[], Any], features: Any, labels: Labels, several: bool) -> Callable[..., list[list[str]]]:
    """Fit a classifier, and return a function from features to each row's labels."""
    names = _names(labels)
    if len({frozenset(row) for row in labels}) == 1:
        return lambda new: [list(labels[0]) for _ in range(new.shape[0])]
    if not several:
        model = _quietly_fitted(new_model(), features, [row[0] for row in labels])
        return lambda new: [[str(label)] for label in model.predict(new)]

    targets = np.array([[name in row for name in names] for row in map(set, labels)])
    needs_one = bool(targets.any(1).all())
    threshold = _threshold(new_model, features, targets, needs_one)
    score = _fit_each_label(new_model, features, targets)
    return lambda new: [[names[at] for at in np.flatnonzero(row)] for row in _chosen(score(new), threshold, needs_one)]


def _fit_each_label(new_model: Callable[[], Any], features: Any, targets: np.ndarray) -> Callable[[Any], np.ndarray]:
    """Fit a classifier for each label, and return a function from features to scores (rows, labels)."""
    weights = np.zeros((features.shape[1], targets.shape[1]), np.float32)
    biases = np.where(targets.all(0), np.inf, -np.inf)  # for a label that all rows have, or none
    for label in np.flatnonzero(targets.any(0) & ~targets.all(0)):
        model = _quietly_fitted(new_model(), features, targets[:, label])
        weights[:, label] = model.coef_[0]
        biases[label] = model.intercept_[0]
    return lambda new: new @ weights + biases


def _threshold(new_model: Callable[[], Any], features: Any, targets: np.ndarray, needs_one: bool) -> float:
    """The threshold with the best cross-validated micro-F1. At 0, a rare label is hardly ever given."""
    if len(targets) < 2 * _FOLDS:
        return 0.0
    rows = np.random.RandomState(0).permutation(len(targets))
    folds = np.array_split(rows, _FOLDS)[: 1 if len(rows) > _ONE_FOLD_ABOVE else _FOLDS]
    parts = []
    for fold in folds:
        others = np.setdiff1d(rows, fold)
        parts.append(_fit_each_label(new_model, features[others], targets[others])(features[fold]))
    scores = np.concatenate(parts)
    expected = targets[np.concatenate(folds)]

    def micro_f1(threshold: float) -> float:
        chosen = _chosen(scores, threshold, needs_one)
        return 2 * (chosen & expected).sum() / max(chosen.sum() + expected.sum(), 1)

    return max(sorted(np.linspace(-2, 2, 81).tolist(), key=abs), key=micro_f1)


def _chosen(scores: np.ndarray, threshold: float, needs_one: bool) -> np.ndarray:
    chosen = scores > threshold
    if needs_one:
        chosen[np.arange(len(scores)), scores.argmax(1)] = True
    return chosen


def _quietly_fitted(model: Any, features: Any, targets: Any) -> Any:
    """Fit the model, without its warnings.

    scikit-learn warns at its limit of iterations, which is the bound on time, and of labels with few rows each.
    """
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return model.fit(features, targets)
