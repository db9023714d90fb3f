"""The device that a worker computes on: whichever accelerator torch finds, else the CPU."""

import os
import platform
import shutil
import sysconfig
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil
import torch

from core.problems import Failure, Problem

GIB = 2**30


@dataclass(frozen=True)
class Device:
    kind: str
    name: str
    free_bytes: int
    has_bf16: bool

    @staticmethod
    def find(use_cpu: bool) -> "Device":
        accelerator = None if use_cpu else torch.accelerator.current_accelerator(check_available=True)
        if accelerator is None:
            return Device("cpu", platform.machine(), psutil.virtual_memory().available, has_bf16=False)
        backend = torch.get_device_module(accelerator)
        if accelerator.type == "mps":  # It shares the machine's memory, and has none of the queries below.
            return Device(
                "mps", "Apple GPU", psutil.virtual_memory().available, torch.backends.mps.is_macos_or_newer(14, 0)
            )
        # Older CUDA cards emulate bfloat16, slowly, and report that as support unless asked not to.
        native = {"including_emulation": False} if accelerator.type == "cuda" else {}
        free_bytes, _ = backend.mem_get_info()
        return Device(accelerator.type, backend.get_device_name(), free_bytes, backend.is_bf16_supported(**native))

    @property
    def is_cpu(self) -> bool:
        return self.kind == "cpu"

    def check_toolchain(self) -> None:
        """TRL's loss is a Triton kernel on these devices, and Triton compiles its launcher when it first runs."""
        if self.kind in ("cuda", "xpu") and find_spec("triton"):
            compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
            if not compiler or not Path(sysconfig.get_path("include"), "Python.h").exists():
                raise Failure(Problem("no_compiler"))

    def describe(self) -> dict[str, Any]:
        return {
            "device": self.kind,
            "name": self.name,
            "free_gib": round(self.free_bytes / GIB, 1),
            "threads": torch.get_num_threads(),
        }

    def peak_memory(self) -> dict[str, float]:
        """On the accelerator, in GiB."""
        if self.is_cpu:
            return {}
        if self.kind == "mps":
            allocated, reserved = torch.mps.current_allocated_memory(), torch.mps.driver_allocated_memory()
        else:
            allocated, reserved = torch.accelerator.max_memory_allocated(), torch.accelerator.max_memory_reserved()
        return {"vram_allocated": round(allocated / GIB, 2), "vram_reserved": round(reserved / GIB, 2)}
