"""The methods of accelerate's `Accelerator` that we replace on an instance."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def without_gathering(accelerator: Any) -> Iterator[None]:
    """Within it, `gather` and `gather_for_metrics` return their input, and wait for no other rank."""
    accelerator.gather = accelerator.gather_for_metrics = lambda tensor, **_: tensor
    try:
        yield
    finally:
        del accelerator.gather, accelerator.gather_for_metrics


@contextmanager
def without_reducing(accelerator: Any) -> Iterator[None]:
    """Within it, `reduce` returns its input, and waits for no other rank."""
    accelerator.reduce = lambda tensor, **_: tensor
    try:
        yield
    finally:
        del accelerator.reduce


def disable_ulysses_dataloader(accelerator: Any) -> None:
    """Keep DeepSpeed's sequence-parallel adapter, which would split each batch, off the data loader."""
    accelerator.deepspeed_ulysses_dl_adapter = lambda dl, model: dl
