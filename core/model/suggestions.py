"""Models worth offering on this machine, found without torch."""

import csv
import os
import platform
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

# Ungated chat models, with their parameters in billions.
_MODELS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": 0.135,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 0.36,
    "Qwen/Qwen2.5-0.5B-Instruct": 0.5,
    "Qwen/Qwen2.5-1.5B-Instruct": 1.5,
    "Qwen/Qwen3-4B-Instruct-2507": 4.0,
    "Qwen/Qwen2.5-7B-Instruct": 7.6,
    "Qwen/Qwen2.5-14B-Instruct": 14.8,
}
_OF_OTHER_KINDS = ("HuggingFaceTB/SmolVLM-256M-Instruct", "google/flan-t5-small")
VISIBLE_DEVICES = ("CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES", "ZE_AFFINITY_MASK")
_APPLE = "Apple GPU"
_LARGEST_ON_CPU = 0.5
_LARGEST_DEFAULT = 1.5  # A first run should not begin with a download of many gigabytes.


@dataclass(frozen=True)
class Machine:
    gpu: str | None
    memory_gib: float  # the GPU's, if there is one
    cores: int
    devices: tuple[str, ...] = ()  # the ids of the accelerators that runs may take

    @property
    def has_cuda(self) -> bool:
        return self.gpu not in (None, _APPLE)

    @staticmethod
    def this() -> "Machine":
        memory, cores = min(psutil.virtual_memory().total, _container_limit()) / 2**30, psutil.cpu_count() or 1
        if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
            return Machine(_APPLE, memory / 2, cores, ("0",))
        told = next((os.environ[name] for name in VISIBLE_DEVICES if name in os.environ), None)
        ids = tuple(one.strip() for one in (told or "").split(",") if one.strip() not in ("", "-1"))
        if not version("torch").endswith("+cpu") and (told is None or ids):
            query = ["nvidia-smi", "--query-gpu=index,name,memory.total", "--format=csv,noheader,nounits"]
            with suppress(OSError, subprocess.SubprocessError, IndexError, ValueError):
                cards = [
                    *csv.reader(
                        subprocess.check_output(query, text=True, timeout=5).splitlines(), skipinitialspace=True
                    )
                ]
                return Machine(cards[0][1], float(cards[0][2]) / 1024, cores, ids or tuple(card[0] for card in cards))
        return Machine(None, memory, cores, ids)


def suggest(machine: Machine) -> list[str]:
    """Those that LoRA fits in memory and, on a CPU, in patience. The first is the default."""
    gib_a_billion = 2.4 if machine.gpu else 5.0
    fitting = [
        name
        for name, billions in _MODELS.items()
        if billions * gib_a_billion + 3 <= machine.memory_gib and (machine.gpu or billions <= _LARGEST_ON_CPU)
    ] or [*_MODELS][:1]
    default = [name for name in fitting if _MODELS[name] <= _LARGEST_DEFAULT][-1] if machine.gpu else fitting[0]
    return [default, *(name for name in fitting if name != default), *_OF_OTHER_KINDS]


def free_ram() -> int:
    return int(min(psutil.virtual_memory().available, _container_limit()))


def _container_limit() -> float:
    """Inside a container, psutil still reports the host's memory."""
    try:
        return int(Path("/sys/fs/cgroup/memory.max").read_text())
    except (OSError, ValueError):  # No such limit; or "max".
        return float("inf")
