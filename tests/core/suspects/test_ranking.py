import numpy as np

from core.suspects.out_of_fold import Features
from core.suspects.ranking import judge_labels


def test_the_folds_do_not_give_away_the_labels_of_texts_that_say_nothing():
    """A label of three rows has lost a third of them in the fold of each. Chance agrees with an eighth of the rows."""
    random = np.random.RandomState(0)
    targets = np.eye(8, dtype=bool).repeat(3, 0)
    texts = [" ".join(f"w{word}" for word in random.randint(0, 200, 5)) for _ in targets]
    features = Features.of(texts, random.randn(24, 32).astype(np.float32), 8)
    verdicts = judge_labels(features, targets, np.arange(24), np.ones(24, bool), False, lambda share: None)
    assert verdicts.disagrees.mean() > 0.7
    assert not (verdicts.wrong > 0).any()
