"""Before a run trusts the fast path: does it give this model's stock losses and gradients, and keep examples apart?"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice

import torch

from core.data.encoded import Encoded
from core.diagnosis import find_shortage, first_line
from core.problems import Problem
from core.train.fast.flat import flatten
from core.train.fast.path import FastPath

_PREFIX, _TAILS = 4, (5, 9, 6)
_SAMPLE = 4096  # numbers compared from each gradient, so that a whole model's need not be kept twice
_ALLOWED_FINISH = 0.01
_ALLOWED = {False: (1e-4, 2e-3), True: (2e-2, 0.2)}  # relative, for loss and gradient: in 32 bits, and in 16


@dataclass(frozen=True)
class _Outcome:
    loss: float
    gradient: torch.Tensor

    def distance(self, other: "_Outcome") -> tuple[float, float]:
        apart = (self.gradient - other.gradient).norm() / other.gradient.norm().clamp(min=1e-12)
        return abs(self.loss - other.loss) / max(abs(other.loss), 1.0), apart.item()


def adopt(path: FastPath, model: torch.nn.Module, tokens: list[int], half: bool) -> Problem | None:
    """Switches the path on; or leaves it off, and returns why. `tokens` are any from the data."""
    sequences = _examples(tokens)
    with _as_if_trained(model):
        try:
            with path.suspended():
                stock = _stock(path, model, sequences[1:])
            fast, leaks = _fast(path, model, sequences)
        except Exception as error:
            if find_shortage(error):
                raise
            path.switch(False)
            return Problem("fast_path_unsupported", "fast_path", reason=first_line(error) or type(error).__name__)
    loss, gradient = fast.distance(stock)
    if not leaks and loss <= _ALLOWED[half][0] and gradient <= _ALLOWED[half][1]:
        return None
    path.switch(False)
    if leaks:
        return Problem("fast_path_leaks", "fast_path")
    return Problem("fast_path_differs", "fast_path", loss=f"{loss:.2g}", gradient=f"{gradient:.2g}")


def _examples(tokens: list[int]) -> list[Encoded]:
    """They share a prefix, and part right after it."""
    supply = cycle(dict.fromkeys([*tokens, *range(_PREFIX + sum(_TAILS))]))
    prefix = list(islice(supply, _PREFIX))
    return [Encoded(prefix + list(islice(supply, tail)), [(_PREFIX - 1, _PREFIX + tail, 1.0)]) for tail in _TAILS]


def _stock(path: FastPath, model: torch.nn.Module, sequences: list[Encoded]) -> _Outcome:
    """The model as transformers runs it, from its logits. Padding on the right cannot reach what precedes it."""
    device = next(model.parameters()).device
    ids, labels = (
        torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
        for rows, filler in (([one.input_ids for one in sequences], 0), ([one.labels for one in sequences], -100))
    )
    raw: list[torch.Tensor] = []
    with path.base.get_output_embeddings().register_forward_hook(lambda *call: raw.append(call[2].detach().float())):
        logits = model(input_ids=ids.to(device), use_cache=False).logits.float()
    # In 16 bits a slightly wrong factor would pass for noise further on. Here only one rounding lies between the two.
    if (path.finish(raw[0]) - logits).norm() > _ALLOWED_FINISH * logits.norm():
        raise NotImplementedError("it scales its logits in a way of its own")
    logits = logits[:, :-1]
    loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels[:, 1:].flatten().to(device), reduction="sum")
    return _backward(model, loss)


def _fast(path: FastPath, model: torch.nn.Module, sequences: list[Encoded]) -> tuple[_Outcome, bool]:
    """The first example takes no loss. So its own tokens get a gradient only if another example has seen them."""
    first, *others = sequences
    unweighted = first._replace(spans=[(start, end, 0.0) for start, end, _ in first.spans])
    flat = flatten([unweighted, *others], path.base.device)
    embedded: list[torch.Tensor] = []

    def watch(module: torch.nn.Module, arguments: object, output: torch.Tensor) -> torch.Tensor:
        embedded.append(torch.zeros_like(output, requires_grad=True))
        return output + embedded[-1]

    with path.base.get_input_embeddings().register_forward_hook(watch):
        outcome = _backward(model, path.compute_flat(model, flat).loss)
    reached = embedded[0].grad
    assert reached is not None
    return outcome, bool(reached[0, _PREFIX : flat.layout.lengths[0]].any())


def _backward(model: torch.nn.Module, loss: torch.Tensor) -> _Outcome:
    loss.backward()
    samples = []
    for weight in (weight for weight in model.parameters() if weight.requires_grad):
        gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad
        samples.append(gradient.flatten()[:: max(weight.numel() // _SAMPLE, 1) | 1].float().cpu().clone())
        weight.grad = None
    return _Outcome(loss.item(), torch.cat(samples))


@contextmanager
def _as_if_trained(model: torch.nn.Module) -> Iterator[None]:
    """A new adapter is zero, and would hide any fault in how it is computed. Dropout is off."""
    ups = [(weight.data, weight.data.clone()) for name, weight in model.named_parameters() if "lora_B" in name]
    training, noise = model.training, torch.Generator().manual_seed(0)
    model.eval()
    for weight, _ in ups:
        weight += 0.005 * torch.randn(weight.shape, generator=noise).to(weight)
    try:
        yield
    finally:
        model.train(training)
        for weight, original in ups:
            weight.copy_(original)
