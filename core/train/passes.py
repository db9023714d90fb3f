"""A step is computed in passes. This is what a way of doing so offers, and the stock way: padded, with TRL's loss."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import torch
from torch.nn.functional import pad
from trl.trainer.sft_trainer import DataCollatorForLanguageModeling

from core.data.encode import Encoded


class Result(NamedTuple):
    """`loss` is summed over the pass's tokens. `balancing` is a mixture of experts' further term."""

    loss: torch.Tensor
    correct: torch.Tensor
    balancing: torch.Tensor | None = None


class Path(Protocol):
    def split(self, sequences: list[Encoded], max_tokens: int) -> list[list[Encoded]]: ...

    def compute(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result: ...

    def suspended(self) -> AbstractContextManager[None]: ...


@dataclass
class StockPath:
    """`summed_loss` is the trainer's own, for a padded batch."""

    pad: DataCollatorForLanguageModeling
    summed_loss: Callable[[torch.nn.Module, dict[str, torch.Tensor]], torch.Tensor]
    balancing: float
    device: torch.device

    def split(self, sequences: list[Encoded], max_tokens: int) -> list[list[Encoded]]:
        """Examples of like length share a pass, so that little of it is padding. A longer one goes alone."""
        multiple = self.pad.pad_to_multiple_of or 1
        passes: list[list[Encoded]] = []
        widest = 0
        for sequence in sorted(sequences, key=lambda sequence: -len(sequence.input_ids)):
            width = -(-len(sequence.input_ids) // multiple) * multiple
            if not passes or widest * (len(passes[-1]) + 1) > max_tokens or widest - width > max_tokens // 16:
                passes.append([])
                widest = width
            passes[-1].append(sequence)
        return passes

    def compute(self, model: torch.nn.Module, sequences: list[Encoded]) -> Result:
        batch = self.pad([{"input_ids": one.input_ids, "labels": one.labels} for one in sequences])
        width = batch["labels"].shape[1]
        weights = torch.tensor([one.weights + [0.0] * (width - len(one.input_ids)) for one in sequences])
        outputs = []

        def weigh(module: torch.nn.Module, arguments: Any, output: Any) -> None:
            if getattr(output, "log_probs", None) is not None:
                before = output.log_probs.shape[1] - width  # -1, or more where a trained prompt precedes each row
                output.log_probs = output.log_probs * pad(weights, (before, 0)).to(output.log_probs)
                outputs.append(output)

        with model.register_forward_hook(weigh):
            loss = self.summed_loss(model, {key: tensor.to(self.device) for key, tensor in batch.items()})
        if not self.balancing:
            return Result(loss, outputs[0].is_top1.sum())
        term = self.balancing * outputs[0].aux_loss
        return Result(loss - term, outputs[0].is_top1.sum(), term)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        yield
