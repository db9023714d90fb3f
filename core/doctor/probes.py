"""Callbacks that watch what a training step really does, whatever the run's record says of it."""

from contextlib import AbstractContextManager, ExitStack
from typing import Any

import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments


class StepProbe(TrainerCallback):
    """Holds the context `watching` around the forward and backward passes of each step after the first."""

    def __init__(self) -> None:
        self._stack = ExitStack()

    def watching(self, model: Any) -> AbstractContextManager[Any]:
        raise NotImplementedError

    def on_step_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, model: Any, **_: Any
    ) -> None:
        if self.watches(state):
            self._stack.enter_context(self.watching(model))

    def watches(self, state: TrainerState) -> bool:
        return state.global_step > 0

    def on_pre_optimizer_step(self, *_: Any, **__: Any) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()


class DtypeProbe(StepProbe):
    """Finds the dtypes in which the first layer's MLP stores its weights and computes."""

    def __init__(self) -> None:
        super().__init__()
        self.computed: set[torch.dtype] = set()
        self.stored: set[torch.dtype] = set()

    def watching(self, model: Any) -> AbstractContextManager[Any]:
        mlp = _first_mlp(model)
        self.stored = {weight.dtype for weight in mlp.parameters() if not weight.requires_grad}
        return mlp.register_forward_hook(lambda module, inputs, output: self.computed.add(output.dtype))


class EagerProbe(StepProbe):
    """Counts the passes in which Python runs the first layer's MLP. The replay of a CUDA graph is none."""

    def __init__(self) -> None:
        super().__init__()
        self.calls = 0

    def watching(self, model: Any) -> AbstractContextManager[Any]:
        def count(*_: object) -> None:
            self.calls += 1

        return _first_mlp(model).register_forward_hook(count)


class CompilationProbe(StepProbe):
    """Counts the compiled graphs that the last step's backward pass goes through."""

    def __init__(self) -> None:
        super().__init__()
        self._profile = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU])

    def watches(self, state: TrainerState) -> bool:
        return state.global_step == state.max_steps - 1

    def watching(self, model: Any) -> AbstractContextManager[Any]:
        return self._profile

    @property
    def graphs(self) -> int:
        return sum(event.name == "CompiledFunctionBackward" for event in self._profile.events() or ())


class ActivationProbe(StepProbe):
    """Measures the bytes that autograd holds for the backward pass. Past `limit`, the CPU's allocator is made to fail.

    That stands in for a full device where memory cannot really be filled: on a CPU, the system would kill the process.
    """

    def __init__(self, limit: float = float("inf")) -> None:
        super().__init__()
        self.held = 0
        self.peak = 0
        self._limit = limit

    def watching(self, model: Any) -> AbstractContextManager[Any]:
        weights = {weight.untyped_storage().data_ptr() for weight in model.parameters()}

        def pack(tensor: torch.Tensor) -> _Saved:
            size = 0 if tensor.untyped_storage().data_ptr() in weights else tensor.nbytes
            if self.held + size > self._limit:
                torch.empty(2**62, dtype=torch.uint8, device="cpu")
            return _Saved(tensor.detach(), size, self)

        return torch.autograd.graph.saved_tensors_hooks(pack, lambda saved: saved.tensor)


class _Saved:
    def __init__(self, tensor: torch.Tensor, size: int, probe: ActivationProbe) -> None:
        self.tensor = tensor
        self._size = size
        self._probe = probe
        probe.held += size
        probe.peak = max(probe.peak, probe.held)

    def __del__(self) -> None:
        self._probe.held -= self._size


def _first_mlp(model: Any) -> torch.nn.Module:
    return next(module for name, module in model.named_modules() if name.endswith(".mlp"))
