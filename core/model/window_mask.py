"""What stands for an attention mask in a flat batch, whose attention function needs only the sliding window."""

from dataclasses import dataclass
from typing import Any

from transformers import PreTrainedConfig


@dataclass(frozen=True)
class WindowMask:
    """Takes the place of a layer's attention mask. Some models state their sliding window only through the mask."""

    window: int | None

    def __getitem__(self, index: tuple[slice, ...]) -> "WindowMask":
        """Gemma 4 cuts its masks to the positions that need logits, before its shared KV layers. Here all do."""
        if any(part.start or part.stop is not None or part.step for part in index):
            raise NotImplementedError("a part of an attention mask")
        return self


def describe_mask(config: PreTrainedConfig, local_size: int | None = None, **_: Any) -> WindowMask:
    """The mask function for transformers. It builds no tensor."""
    if local_size != getattr(config, "sliding_window", None) and local_size is not None:
        raise NotImplementedError("chunked attention")
    return WindowMask(local_size)
