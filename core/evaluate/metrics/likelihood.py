"""Metrics of the probabilities or scores that a model gives to given answers."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.evaluate.metrics.base import Metric, mean, ratio

# The columns that `loss_metrics` takes: the summed loss, the tokens that were the model's top choice, all tokens, and
# the count to divide the loss by.
LOSS, CORRECT, TOKENS, DIVISOR = range(4)


def loss_metrics(totals: np.ndarray) -> dict[str, Metric]:
    """Loss, perplexity and token accuracy. `totals` has the columns `LOSS`, `CORRECT`, `TOKENS` and `DIVISOR`."""
    losses = totals[:, [LOSS, DIVISOR]]
    return {
        "loss": Metric(losses, ratio),
        "perplexity": Metric(losses, lambda sums: float(np.exp(min(ratio(sums), 700)))),
        "token_accuracy": Metric(totals[:, [CORRECT, TOKENS]], ratio),
    }


def preference_metrics(
    chosen: Sequence[float | None], rejected: Sequence[float | None], unreadable: Iterable[int] = ()
) -> dict[str, Metric]:
    """The margin between the two answers' scores, and how often the chosen one wins. A row may lack either.

    The `unreadable` pairs have no scores. They count as lost, since leaving them out would raise the share.
    """
    pairs = list(zip(chosen, rejected, strict=True))
    counts = np.array([[good or 0, good is not None, bad or 0, bad is not None] for good, bad in pairs], float)
    has_margin = counts[:, 3].any()
    metrics = {"margin": Metric(counts, lambda sums: ratio(sums[:2]) - ratio(sums[2:]))} if has_margin else {}
    wins = {index: good > bad for index, (good, bad) in enumerate(pairs) if good is not None and bad is not None}
    wins |= dict.fromkeys(unreadable, False)
    if wins:
        metrics["preferred"] = mean(list(wins.values())).on_cases(wins)
    return metrics
