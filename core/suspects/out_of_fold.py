"""Score each row's labels by classifiers that have seen neither the row nor a copy of it.

`targets` has the shape (rows, labels), and is true where a row has a label. A classifier's scores have the same shape.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from core.model.baselines import tfidf_vectorizer

_FOLDS = 5
_FOLDS_OF_FEW = 10  # Of few rows, each one that a classifier lacks is missed.
_FEW_ROWS = 2000
_MAX_FITTED_ROWS = 16_000
_MAX_FITTED_CELLS = 4_000_000  # rows times labels
_MAX_SVM_WORK = 200_000_000  # tf-idf's entries times labels, since each label has a classifier of its own
_QUICK_SVM_WORK = 10_000_000
_NEIGHBOUR_TEMPERATURE = 0.05  # in cosine similarity
_NEIGHBOURS_AT_ONCE = 1000
_UNSEEN = 1e-4  # the probability of a label that no fitted row has

# (features of the fitted rows, their targets, features of the rows to score, whether a row has several labels)
Classifier = Callable[[Any, np.ndarray, Any, bool], np.ndarray]


@dataclass(frozen=True)
class Features:
    tfidf: Any  # a sparse matrix
    embeddings: np.ndarray | None

    @staticmethod
    def of(texts: list[str], embeddings: np.ndarray | None, label_count: int) -> "Features":
        tfidf = normalize(tfidf_vectorizer(label_count).fit_transform(texts))
        if embeddings is None:
            return Features(tfidf, None)
        embeddings = normalize(embeddings)
        return Features(tfidf, normalize(embeddings - embeddings.mean(0)))

    def classifiers(self, label_count: int, is_rough: bool) -> list[tuple[Classifier, Any]]:
        """Each classifier, with the features that it reads. A rough round does without the SVM where that is slow."""
        if self.embeddings is None:
            return [(_linear_svm, self.tfidf)]
        quick: list[tuple[Classifier, Any]] = [(_logistic_regression, self.embeddings), (_neighbours, self.embeddings)]
        is_slow = self.tfidf.nnz * label_count > _QUICK_SVM_WORK
        return quick if is_rough and is_slow else [*quick, (_linear_svm, self.tfidf)]


def assign_folds(targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's fold. The rows of a group share one, and each label's groups are dealt out in turn."""
    count = _FOLDS_OF_FEW if len(targets) <= _FEW_ROWS else _FOLDS
    _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
    rarest = np.where(targets[firsts], targets.sum(0), len(targets) + 1).argmin(1)
    order = np.lexsort((np.random.RandomState(0).permutation(len(firsts)), rarest))
    return (order.argsort() % count)[members]


def out_of_fold_scores(
    classifiers: list[tuple[Classifier, Any]],
    targets: np.ndarray,
    folds: np.ndarray,
    is_fitted: np.ndarray,
    several: bool,
    progress: Callable[[float], None],
) -> np.ndarray:
    """Score all rows, by classifiers fitted on those that `is_fitted`. The shape is (1 + classifiers, rows, labels).

    First come the labels' shares, which are the same for all rows. Out of fold, a row's own label would be the one that
    has lost a row, and so give itself away.
    """
    scores = np.zeros((1 + len(classifiers), *targets.shape), np.float32)
    scores[0] = _as_scores((targets[is_fitted].sum(0) + 0.5) / (is_fitted.sum() + 1), several)
    limit = min(_MAX_FITTED_ROWS, _MAX_FITTED_CELLS // targets.shape[1])
    splits = list(_splits(targets, folds, is_fitted, limit))
    for done, (fitted, scored) in enumerate(splits, 1):
        for at, (classifier, matrix) in enumerate(classifiers, 1):
            # scikit-learn warns at its limit of iterations, which is the bound on time, and of labels with few rows.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                scores[at, scored] = classifier(matrix[fitted], targets[fitted], matrix[scored], several)
        progress(done / len(splits))
    return scores


def _splits(
    targets: np.ndarray, folds: np.ndarray, is_fitted: np.ndarray, limit: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit and to score, for each fold. Those to fit are shuffled, with rare labels further to the front."""
    rarity = np.where(targets, targets.sum(0), len(targets)).min(1)
    priority = np.random.RandomState(0).random_sample(len(targets)) * np.sqrt(rarity)
    for fold in np.unique(folds):
        fitted = np.flatnonzero(is_fitted & (folds != fold))
        if len(fitted):
            yield fitted[priority[fitted].argsort()[:limit]], np.flatnonzero(folds == fold)


def _linear_svm(features: Any, targets: np.ndarray, new: Any, several: bool) -> np.ndarray:
    count = int(np.searchsorted(features.indptr[1:], _MAX_SVM_WORK // targets.shape[1], "right"))
    features = features[:count].astype(np.float64)  # as liblinear takes them
    targets = targets[:count]
    scores = np.tile(np.where(targets.all(0), 1.0, -1.0), (new.shape[0], 1))
    for label in _varying(targets):
        model = LinearSVC(C=0.5, tol=0.1, dual=True, random_state=0).fit(features, targets[:, label])
        scores[:, label] = model.decision_function(new)
    return scores


def _logistic_regression(features: np.ndarray, targets: np.ndarray, new: np.ndarray, several: bool) -> np.ndarray:
    model = LogisticRegression(C=10, max_iter=100)
    shares = np.tile(np.where(targets.all(0), 1 - _UNSEEN, _UNSEEN), (len(new), 1))
    if several:
        for label in _varying(targets):
            shares[:, label] = model.fit(features, targets[:, label]).predict_proba(new)[:, 1]
    elif len(_varying(targets)):
        model.fit(features, targets.argmax(1))
        shares[:, model.classes_] = model.predict_proba(new)
    return _as_scores(shares, several)


def _neighbours(features: np.ndarray, targets: np.ndarray, new: np.ndarray, several: bool) -> np.ndarray:
    """The labels' shares among the fitted rows, of which the most similar weigh the most."""
    votes = targets.astype(np.float32)
    parts = []
    for start in range(0, new.shape[0], _NEIGHBOURS_AT_ONCE):
        similarities = new[start : start + _NEIGHBOURS_AT_ONCE] @ features.T
        weights = np.exp((similarities - similarities.max(1, keepdims=True)) / _NEIGHBOUR_TEMPERATURE)
        parts.append(weights @ votes / weights.sum(1, keepdims=True))
    return _as_scores(np.clip(np.concatenate(parts), _UNSEEN, 1 - _UNSEEN), several)


def _varying(targets: np.ndarray) -> np.ndarray:
    """The labels that some rows have and some lack."""
    return np.flatnonzero(targets.any(0) & ~targets.all(0))


def _as_scores(shares: np.ndarray, several: bool) -> np.ndarray:
    """Log probabilities; with several labels a row, log odds."""
    shares = np.clip(shares.astype(np.float64), 1e-9, 1 - 1e-9)
    return np.log(shares) - (np.log1p(-shares) if several else 0)
