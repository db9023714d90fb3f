import numpy as np
import pytest

from core.model import baselines
from core.model.baselines import feature_labels, tfidf_labels, tfidf_rows


@pytest.mark.parametrize(
    ("parcel", "money", "filler"),
    [
        ("parcel", "refund", "where is my {} number {}"),
        ("包裹", "退款", "我的{}在哪里{}号"),
        ("พัสดุ", "คืนเงิน", "ของฉัน{}อยู่ไหน{}"),
    ],
)
def test_tfidf_learns_labels_in_any_script(parcel, money, filler):
    prompts = [filler.format(word, n) for n in range(6) for word in (parcel, money)]
    new = [filler.format(word, 77) for word in (money, parcel)]
    assert tfidf_labels(prompts, [["post"], ["pay"]] * 6, new, several=False) == [["pay"], ["post"]]


def test_tfidf_gives_several_labels_or_none():
    topics = [["jam"], ["ink"], ["ink", "jam"], []] * 8
    prompts = [f"box {n} has {' and '.join(labels) or 'nothing'}" for n, labels in enumerate(topics)]
    new = ["jam and ink in box 99", "box 99 has nothing", "box 99 has ink"]
    assert tfidf_labels(prompts, topics, new, several=True) == [["ink", "jam"], [], ["ink"]]


@pytest.mark.parametrize("several", [False, True])
def test_one_label_or_empty_prompts_are_no_error(several):
    assert tfidf_labels(["", " "], [["a"], ["a"]], ["b"], several) == [["a"]]
    assert tfidf_labels(["", "🙂"], [["a"], ["b"]], ["🙂", ""], several) == [["b"], ["a"]]


def test_a_large_set_is_sampled_without_losing_a_rare_label(monkeypatch):
    monkeypatch.setattr(baselines, "_MAX_CHARACTERS", 1000)
    rows = tfidf_rows(["123456789"] * 5000, [["common"]] * 4999 + [["rare"]])
    assert (len(rows), rows[-1]) == (100, 4999)


def test_features_are_told_apart_though_they_share_a_large_mean():
    sides = np.array([1, -1] * 20)
    features = 1000 + np.random.RandomState(0).normal(0, 0.1, (40, 8))
    features[:, 0] += sides
    labels = [[str(side)] for side in sides]
    assert feature_labels(features[:30], labels[:30], features[30:], several=False) == labels[30:]
