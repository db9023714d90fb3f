"""Fit a classifier's confidence to held-out rows: a temperature, and with several labels a shift and a threshold."""

from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from core.model.classifier_settings import Calibration, ClassifierSettings

# A trained head is nearly calibrated, and a few dozen rows would mostly add noise. So the logarithm of the temperature
# and the shift have Cauchy priors with these scales, whose heavy tails let clear evidence overrule them.
_PRIOR_SCALES = (0.1, 0.3)
_LOWEST_THRESHOLD = 0.2


def row_losses(logits: torch.Tensor, targets: torch.Tensor, is_multi: bool) -> torch.Tensor:
    """Each row's negative log-likelihood. `targets` (rows, labels) is 1 at a row's labels; a row with none has 0."""
    if is_multi:
        return binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(1)
    return cross_entropy(logits, targets, reduction="none")


@torch.enable_grad()
def calibrate(settings: ClassifierSettings, logits: torch.Tensor, targets: torch.Tensor) -> Calibration:
    """The most probable calibration, given the head's logits for held-out rows, on the CPU."""
    if not len(logits) or not logits.isfinite().all():
        return Calibration()
    is_multi = settings.labels.is_multi
    has_shift = is_multi and settings.has_bias
    logits, targets = logits.double(), targets.double()
    values = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=50, line_search_fn="strong_wolfe")

    def calibrated() -> torch.Tensor:
        return logits / values[0].exp() + values[1] * has_shift

    def objective() -> torch.Tensor:
        optimizer.zero_grad()
        prior = (values / values.new_tensor(_PRIOR_SCALES)).square().log1p().sum()
        loss = (row_losses(calibrated(), targets, is_multi).sum() + prior) / len(logits)
        loss.backward()
        return loss

    # The prior has a peak of its own at 0, so the search starts from the best of a grid.
    losses = {}
    for start in np.linspace(-1.5, 2.5, 17).tolist():
        values.data[0] = start
        losses[start] = objective().item()
    values.data[0] = min(losses, key=losses.__getitem__)
    optimizer.step(objective)
    log_temperature, shift = values.tolist()
    calibration = Calibration(round(float(np.exp(log_temperature)), 4), round(shift, 4), rows=len(logits))
    if not is_multi:
        return calibration
    probabilities = settings.probabilities(calibrated().detach().numpy())
    return replace(calibration, threshold=_threshold(probabilities, targets.numpy() > 0))


def _threshold(probabilities: np.ndarray, is_true: np.ndarray) -> float:
    """Calibrated probabilities give their best F1 at a threshold of half that F1, which few rows estimate well."""
    threshold = 0.5
    for _ in range(3):
        chosen = probabilities >= threshold
        f1 = 2 * (chosen & is_true).sum() / max(chosen.sum() + is_true.sum(), 1)
        threshold = max(f1 / 2, _LOWEST_THRESHOLD)
    return round(float(threshold), 4)
