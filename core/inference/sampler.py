"""Choose each row's next token from the model's logits, by the row's own settings and random numbers."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import pad

from core.inference.completion_row import Row
from core.inference.constraints.guides import bar_others

_LIKELIEST_FIRST = 256  # Top-p sorts only this many tokens, and more where they do not make up its share.


def add_next_tokens(rows: Sequence[Row], logits: torch.Tensor) -> None:
    """Give each row its next token. `logits` is (rows, vocabulary), and may be overwritten. A row fails alone."""
    scores = logits.float()
    scored = [at for at, row in enumerate(rows) if row.request.logprobs]
    logprobs = dict(zip(scored, _rows_of(scores, scored).log_softmax(-1).cpu(), strict=True))
    for at, row in enumerate(rows):
        _penalize(row, scores[at])
    tokens = _likeliest(scores)
    alike: dict[tuple[float, int, float, float], list[int]] = {}  # the rows whose token is not settled yet
    for at, row in enumerate(rows):
        decoding = row.decoding
        with row.failing_alone():
            is_allowed = row.guide.allowed(scores.shape[1]) if row.guide else None
            is_steered = is_allowed is not None and not is_allowed[tokens[at]]
            row.was_steered |= is_steered
            if is_steered or decoding.temperature:
                if is_allowed is not None:
                    bar_others(scores[at], is_allowed)
                alike.setdefault((decoding.temperature, decoding.top_k, decoding.top_p, decoding.min_p), []).append(at)
    for (temperature, top_k, top_p, min_p), group in alike.items():
        if temperature:
            probabilities = _truncated((_rows_of(scores, group) / temperature).softmax(-1), top_k, top_p)
            if min_p:
                probabilities *= probabilities >= min_p * probabilities.amax(-1, keepdim=True)
            tokens[group] = _draw(probabilities, [rows[at].random for at in group])
        else:
            tokens[group] = _likeliest(_rows_of(scores, group))
    for at, (row, token) in enumerate(zip(rows, tokens.tolist(), strict=True)):
        with row.failing_alone():
            if token < 0:
                raise RuntimeError("The probability tensor contains either `inf`, `nan` or no token to sample.")
            if not row.is_over:
                row.add(token, logprobs.get(at))


def _likeliest(scores: torch.Tensor) -> np.ndarray:
    """NumPy's `argmax` is vectorized, and torch's for the CPU is not."""
    return scores.numpy().argmax(-1) if scores.is_cpu else scores.argmax(-1).cpu().numpy()


def _rows_of(scores: torch.Tensor, rows: list[int]) -> torch.Tensor:
    return scores if len(rows) == len(scores) else scores[rows]


def _penalize(row: Row, scores: torch.Tensor) -> None:
    """Apply the repetition penalty, and bar the tokens that are suppressed. In place."""
    decoding = row.decoding
    if (penalty := decoding.repetition_penalty) != 1:
        seen = {*row.token_ids, *(row.prompt.input_ids if decoding.penalizes_prompt else ())}
        tokens = torch.tensor([token for token in seen if token < len(scores)], dtype=torch.long, device=scores.device)
        scores[tokens] = torch.where(scores[tokens] < 0, scores[tokens] * penalty, scores[tokens] / penalty)
    if decoding.suppressed:
        scores[[token for token in decoding.suppressed if token < len(scores)]] = -torch.inf


def _truncated(probabilities: torch.Tensor, top_k: int, top_p: float) -> torch.Tensor:
    """The probabilities, with 0 outside the top k, and then outside the likeliest that make up `top_p` of the rest."""
    size = probabilities.shape[1]
    if 0 < top_k < size:
        probabilities = probabilities * (probabilities >= probabilities.topk(top_k).values[:, -1:])
    if top_p >= 1:
        return probabilities
    share = top_p * probabilities.sum(-1, keepdim=True)
    count = _LIKELIEST_FIRST
    while True:
        likeliest = probabilities.topk(min(count, size)).values
        is_short = likeliest.cumsum(-1) < share
        if count >= size or not is_short[:, -1].any():
            last = is_short[:, :-1].sum(-1, keepdim=True)
            return probabilities * (probabilities >= likeliest.gather(1, last))
        count *= 16


def _draw(weights: torch.Tensor, generators: list[np.random.Generator]) -> list[int]:
    """A token for each row of weights, or -1 where they are NaN.

    An exponential race chooses a block of tokens, and another a token in it, which takes few random numbers. Unlike
    a search in the cumulative sum, a race is hardly ever decided by the rounding that other rows of a batch cause.
    """
    rows, size = weights.shape
    side = math.isqrt(size - 1) + 1
    blocks = pad(weights, (0, side * side - size)).view(rows, side, side)
    noise = np.stack([generator.standard_exponential((2, side), np.float32) for generator in generators])
    times = torch.from_numpy(noise).clamp(min=1e-20).to(weights.device)
    speed, block = (blocks.sum(-1) / times[:, 0]).max(-1)
    within = (blocks[torch.arange(rows, device=block.device), block] / times[:, 1]).argmax(-1)
    return torch.where(speed > 0, block * side + within, -1).tolist()
