"""The methods of accelerate's `Accelerator` that we replace on an instance."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch

_GATHERING = ("gather", "gather_for_metrics")


def without_gathering(accelerator: Any) -> AbstractContextManager[None]:
    """Within it, `gather` and `gather_for_metrics` return their input, and wait for no other rank."""
    return _replacing(accelerator, _GATHERING, lambda tensor, **_: tensor)


def without_reducing(accelerator: Any) -> AbstractContextManager[None]:
    """Within it, `reduce` returns its input, and waits for no other rank."""
    return _replacing(accelerator, ("reduce",), lambda tensor, **_: tensor)


def without_metrics(accelerator: Any) -> AbstractContextManager[None]:
    """Within it, `gather`, `gather_for_metrics` and `reduce` return ones, in the host's memory.

    TRL's losses pass each metric through one of them before they read it. We log none of those metrics, and reading a
    placeholder waits for no GPU. It suits only a loss that gathers nothing for the loss itself.
    """

    def placeholder(tensor: torch.Tensor, **_: Any) -> torch.Tensor:
        return torch.ones(tensor.shape, dtype=tensor.dtype, device="cpu")

    return _replacing(accelerator, (*_GATHERING, "reduce"), placeholder)


def disable_ulysses_dataloader(accelerator: Any) -> None:
    """Keep DeepSpeed's sequence-parallel adapter, which would split each batch, off the data loader."""
    accelerator.deepspeed_ulysses_dl_adapter = lambda dl, model: dl


@contextmanager
def _replacing(accelerator: Any, names: tuple[str, ...], method: Callable[..., Any]) -> Iterator[None]:
    attributes = vars(accelerator)
    outer = {name: attributes[name] for name in names if name in attributes}  # These contexts may be nested.
    attributes.update(dict.fromkeys(names, method))
    try:
        yield
    finally:
        for name in names:
            del attributes[name]
        attributes.update(outer)
