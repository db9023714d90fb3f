"""Judge the labels of texts, in two rounds: the second learns without the rows that the first found wrong."""

from collections.abc import Callable

import numpy as np

from core.suspects.noise import Verdicts, judge
from core.suspects.out_of_fold import Features, assign_folds, out_of_fold_scores

FEWEST_PROMPTS = 3  # A label with fewer cannot be learnt from its other rows.


def has_rare_label(targets: np.ndarray, is_fitted: np.ndarray) -> np.ndarray:
    """For each row, whether one of its labels has too few rows to be judged."""
    return np.asarray(targets[:, targets[is_fitted].sum(0) < FEWEST_PROMPTS].any(1))


def judge_labels(
    features: Features,
    targets: np.ndarray,
    groups: np.ndarray,
    is_fitted: np.ndarray,
    several: bool,
    progress: Callable[[float], None],
) -> Verdicts:
    """The verdict on each row's labels.

    No row may be a copy of another in both text and labels. The rows of one text must be in one of the `groups`.
    """
    folds = assign_folds(targets, groups)
    is_counted = is_fitted & ~has_rare_label(targets, is_fitted)
    rough = features.classifiers(targets.shape[1], is_rough=True)
    scores = out_of_fold_scores(rough, targets, folds, is_fitted, several, lambda share: progress(share / 3))
    is_kept = is_fitted & ~(is_counted & (judge(scores, targets, is_counted, several).wrong > 0))
    every = features.classifiers(targets.shape[1], is_rough=False)
    scores = out_of_fold_scores(every, targets, folds, is_kept, several, lambda share: progress((1 + 2 * share) / 3))
    return judge(scores, targets, is_counted, several)
