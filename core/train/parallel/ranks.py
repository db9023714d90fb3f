"""Barriers and shared flags for a run's processes. With one process, they do nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from accelerate import PartialState
from torch import distributed

from core.config.devices import strategy_of
from core.config.options import Options
from core.launch.local_rendezvous import use_file_rendezvous
from core.launch.signed_objects import sign_objects
from core.model.private.deepspeed import skip_shared_memory_op

_TIMEOUT = timedelta(days=1)  # One rank may tokenize for hours. A rank that dies is noticed by the launcher.


class Ranks:
    """Starts the process group. Flags go through a gloo group of their own, so that no GPU waits for one."""

    def __init__(self, options: Options, is_main: bool) -> None:
        self.strategy = strategy_of(options)
        self._is_main = is_main
        self._group = None
        use_file_rendezvous()
        sign_objects()
        # With this, transformers would leave weights uninitialized behind our back. `fsdp.py` does its job.
        os.environ["FSDP_CPU_RAM_EFFICIENT_LOADING"] = "false"
        if options.fsdp:  # accelerate picks its back end by these.
            os.environ.update(ACCELERATE_USE_FSDP="true", FSDP_OFFLOAD_PARAMS=str("offload" in options.fsdp).lower())
        is_on_cpu = options.use_cpu or not torch.accelerator.is_available()
        if is_on_cpu and self.strategy.kind == "DEEPSPEED":
            skip_shared_memory_op()
        if options.processes > 1:
            PartialState(cpu=is_on_cpu, timeout=_TIMEOUT)
            if distributed.is_initialized():
                self._group = distributed.new_group(backend="gloo", timeout=_TIMEOUT)

    def any(self, *flags: object) -> list[bool]:
        """For each flag, whether it is true on any rank. Every rank must call it."""
        local = [bool(flag) for flag in flags]
        if self._group is None:
            return local
        reduced = torch.tensor(local, dtype=torch.uint8)
        distributed.all_reduce(reduced, distributed.ReduceOp.MAX, self._group)
        return reduced.bool().tolist()

    @property
    def holds_placeholders(self) -> bool:
        """Whether this rank reads no weights, and is sent its shards by rank 0."""
        return self.strategy.kind == "FSDP" and not self._is_main

    def broadcast(self, tensor: torch.Tensor) -> None:
        """Overwrite a tensor in CPU RAM with rank 0's. Every rank must call it."""
        if self._group is not None:
            distributed.broadcast(tensor.data, 0, self._group)

    def barrier(self) -> None:
        self.any(False)

    @contextmanager
    def main_first(self) -> Iterator[None]:
        """Rank 0 runs the block first. The others then find its work in the caches and the run folder."""
        if not self._is_main:
            self.barrier()
        yield
        if self._is_main:
            self.barrier()
