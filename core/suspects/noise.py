"""Turn out-of-fold scores into the probability that each row's label is wrong.

A row's true labels follow a weighted sum of the classifiers' scores. With the probability `rate`, the row was then
given other labels at random. The weights and the rate are those under which the given labels are the most probable. So
the weights calibrate the classifiers, and the rate is what calibration cannot explain: near 0 for clean data.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import logsigmoid, softplus

_MAX_RATE = 0.5
# The rate's prior. Where all texts are equally clear, the data cannot tell "4% of the labels are wrong" from "the
# classifiers are 96% sure of each", and the assumed wrong rows decide for the first.
_WRONG_ROWS_ASSUMED = 3
_RIGHT_ROWS_ASSUMED = 20
_SLIPS_ASSUMED = 0.25  # of each kind
_FIRST_SPREAD = 4  # of the logits, where the search begins
_WEIGHT_DECAY = 0.002
_MAX_FITTED_CELLS = 800_000
_IMPOSSIBLE = -1e4  # as a log probability. Minus infinity would make a gradient NaN.


@dataclass(frozen=True)
class Verdicts:
    wrong: np.ndarray  # for each row, the log odds that its labels are wrong
    suggested: np.ndarray  # (rows, labels): its likeliest labels if they are
    confidence: np.ndarray  # the probability of those, if they are
    disagrees: np.ndarray  # The classifiers alone would give it other labels.
    rate: float


@dataclass(frozen=True)
class _Likelihoods:
    """For each row, the log probability of its given labels."""

    if_right: torch.Tensor
    if_wrong: torch.Tensor


def judge(scores: np.ndarray, targets: np.ndarray, is_counted: np.ndarray, several: bool) -> Verdicts:
    """Judge each row's labels by `scores`, as `out_of_fold_scores` gives them.

    The rows that `is_counted` decide the weights and the rate.
    A classifier whose weight is negative is left out. It has learnt nothing from the texts, and doubts a row's own
    label only because the row's fold was missing. Read backwards, it would confirm any label.
    """
    verdicts, weights = _judge_by_all(scores, targets, is_counted, several)
    if len(scores) > 1 and weights[1:].min() < 0:
        return judge(np.delete(scores, 1 + weights[1:].argmin(), 0), targets, is_counted, several)
    return verdicts


def _judge_by_all(
    scores: np.ndarray, targets: np.ndarray, is_counted: np.ndarray, several: bool
) -> tuple[Verdicts, np.ndarray]:
    """The verdicts, and the weight of each of the `scores`."""
    all_scores = torch.from_numpy(scores)
    given = torch.from_numpy(targets)
    shares = (given.sum(0) + 0.5) / (len(given) + 1)
    counted = np.random.RandomState(0).permutation(np.flatnonzero(is_counted))[: _MAX_FITTED_CELLS // len(shares)]
    fitted_scores = all_scores[:, counted].double()
    fitted_given = given[counted]

    weights = (_FIRST_SPREAD / len(scores) / fitted_scores.flatten(1).std(1).clamp(min=0.5)).requires_grad_()
    bias = torch.zeros((), dtype=torch.float64, requires_grad=True)  # It matters with several labels a row.
    rate_logit = torch.tensor(-2.0, dtype=torch.float64, requires_grad=True)
    slip_logits = torch.zeros(4, dtype=torch.float64, requires_grad=True)  # likewise: how common each of `_slips` is
    optimizer = torch.optim.LBFGS([weights, bias, rate_logit, slip_logits], max_iter=40, line_search_fn="strong_wolfe")

    def log_rates() -> tuple[torch.Tensor, torch.Tensor]:
        wrong = logsigmoid(rate_logit) + np.log(_MAX_RATE)
        return torch.log1p(-wrong.exp()), wrong

    def likelihoods_of(logits: torch.Tensor, labels: torch.Tensor) -> _Likelihoods:
        if several:
            return _several_labels(logits, labels, shares, slip_logits.log_softmax(0))
        return _one_label(logits, labels, shares)

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        right, wrong = log_rates()
        found = likelihoods_of(torch.tensordot(weights, fitted_scores, 1) + bias, fitted_given)
        prior = _RIGHT_ROWS_ASSUMED * right + _WRONG_ROWS_ASSUMED * wrong - _WEIGHT_DECAY * weights.square().sum()
        prior = prior + _SLIPS_ASSUMED * slip_logits.log_softmax(0).sum()
        total = -(torch.logaddexp(right + found.if_right, wrong + found.if_wrong).sum() + prior) / max(len(counted), 1)
        total.backward()
        return total

    optimizer.step(loss)
    with torch.no_grad():
        right, wrong = log_rates()
        logits = torch.tensordot(weights.float(), all_scores, 1) + bias
        found = likelihoods_of(logits, given)
        if several:
            suggested, confidence, disagrees = _suggest_several(logits, given, shares, slip_logits.log_softmax(0))
        else:
            suggested, confidence, disagrees = _suggest_one(logits, given)
        odds = wrong + found.if_wrong - right - found.if_right
    verdicts = Verdicts(odds.numpy(), suggested.numpy(), confidence.numpy(), disagrees.numpy(), wrong.exp().item())
    return verdicts, weights.detach().numpy()


def _one_label(logits: torch.Tensor, given: torch.Tensor, shares: torch.Tensor) -> _Likelihoods:
    """A wrong label is drawn from the others: half of the time evenly, and half by how common each is."""
    log_probs = logits.log_softmax(1)
    drawn = (shares / shares.sum() + 1 / len(shares)) / 2
    from_others = (log_probs - torch.log1p(-drawn)).masked_fill(given, _IMPOSSIBLE).logsumexp(1)
    return _Likelihoods((log_probs * given).sum(1), from_others + (drawn.log() * given).sum(1))


def _suggest_one(logits: torch.Tensor, given: torch.Tensor) -> tuple[torch.Tensor, ...]:
    confidence, best = logits.masked_fill(given, _IMPOSSIBLE).softmax(1).max(1)
    suggested = torch.zeros_like(given).scatter(1, best[:, None], True)
    return suggested, confidence, ~given.gather(1, logits.argmax(1, keepdim=True))[:, 0]


def _several_labels(
    logits: torch.Tensor, given: torch.Tensor, shares: torch.Tensor, kinds: torch.Tensor
) -> _Likelihoods:
    if_right = -softplus(torch.where(given, -logits, logits)).sum(1)
    return _Likelihoods(if_right, _slips(logits, given, shares, kinds).logsumexp(0))


def _slips(logits: torch.Tensor, given: torch.Tensor, shares: torch.Tensor, kinds: torch.Tensor) -> torch.Tensor:
    """(4, rows): the log probability of the given labels if one was added, one forgotten, one swapped, or all drawn.

    `kinds` is the log probability of each of those.
    """
    if_right = -softplus(torch.where(given, -logits, logits)).sum(1)
    count = given.sum(1)
    others = len(shares) - count
    surplus = (-logits).masked_fill(~given, _IMPOSSIBLE).logsumexp(1)
    added = surplus - (others + 1).log()
    lacking = logits.masked_fill(given, _IMPOSSIBLE).logsumexp(1)
    forgotten = lacking - (count + 1).log()
    swapped = surplus + lacking - (count * others).clamp(min=1).log()
    drawn = torch.where(given, shares, 1 - shares).log().sum(1)
    slips = torch.stack([if_right + added, if_right + forgotten, if_right + swapped, drawn.to(logits.dtype)])
    return slips + kinds[:, None]


def _suggest_several(
    logits: torch.Tensor, given: torch.Tensor, shares: torch.Tensor, kinds: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    """Undo the likeliest slip."""
    none = torch.zeros_like(given)
    weakest_share, weakest = (-logits).masked_fill(~given, _IMPOSSIBLE).softmax(1).max(1)
    strongest_share, strongest = logits.masked_fill(given, _IMPOSSIBLE).softmax(1).max(1)
    without = given & ~none.scatter(1, weakest[:, None], True)
    extra = none.scatter(1, strongest[:, None], True)
    predicted = logits > 0
    candidates = torch.stack([without, given | extra, without | extra, predicted])
    within = [weakest_share, strongest_share, weakest_share * strongest_share, logsigmoid(logits.abs()).sum(1).exp()]
    chances = _slips(logits, given, shares, kinds).softmax(0) * torch.stack(within)
    is_useless = (candidates == given).all(2) | (~candidates.any(2) & given.any(1).all())
    confidence, best = chances.masked_fill(is_useless, -1).max(0)
    return candidates[best, torch.arange(len(given))], confidence.clamp(min=0), (predicted != given).any(1)
