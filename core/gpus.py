"""Find the NVIDIA and AMD GPUs that this process may use, without torch, and show a child process only some of them.

A GPU's id does not depend on what a shell hides or reorders, so that two shells agree on which one is taken.
"""

import csv
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

CPU = "cpu"  # in place of a GPU's id
VISIBLE_DEVICES = ("CUDA_VISIBLE_DEVICES", "ASCEND_RT_VISIBLE_DEVICES", "ZE_AFFINITY_MASK")
ROOT = Path("/")  # of `sys` and `dev`
_QUERY = ("--query-gpu=index,uuid,name,memory.total,mig.mode.current", "--format=csv,noheader,nounits")
_TIMEOUT_SECONDS = 20  # Without persistence mode, nvidia-smi wakes each card first.
_MIG_LINE = re.compile(r"\s+MIG (?P<profile>\S*?(?P<gb>\d+)gb\S*)\s+Device\s+\d+: \(UUID: (?P<uuid>[^)]+)\)")
_MIG_USABLE = 0.95  # A profile's name rounds up: 1g.5gb has 4864 MiB.
_AMD_INTEGRATED = re.compile(r"gfx(90[29c]|103[3567]|1103|115\d)")
# Prints the UUIDs in CUDA's own order. It is a process of its own, since CUDA reads its variables only once.
_CUDA_ORDER = """
import ctypes
cuda, count, uuid = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.create_string_buffer(16)
if cuda.cuInit(0) == 0 and cuda.cuDeviceGetCount(ctypes.byref(count)) == 0:
    for ordinal in range(count.value):
        device = ctypes.c_int()
        cuda.cuDeviceGet(ctypes.byref(device), ordinal)
        cuda.cuDeviceGetUuid(uuid, device)
        print(uuid.raw.hex())
"""


@dataclass(frozen=True)
class Gpu:
    index: str  # in nvidia-smi or in ROCm. A MIG instance has none.
    uuid: str
    name: str
    memory_gib: float | None  # None if it has none of its own, and uses the RAM
    instances: tuple["Gpu", ...] = ()  # that MIG has split it into
    is_integrated: bool = False
    is_beside_mig: bool = False

    @property
    def id(self) -> str:
        """Its index; or its UUID on a machine with MIG, where CUDA's indices are not nvidia-smi's."""
        return self.uuid if self.is_beside_mig else self.index

    @property
    def is_mig_instance(self) -> bool:
        return self.uuid.startswith("MIG-")


@cache
def torch_backend() -> str | None:
    """`cuda` or `hip`, if the installed torch was built for one. Its version number does not always tell."""
    spec = find_spec("torch")
    with suppress(OSError):
        source = Path(spec.origin).with_name("version.py").read_text() if spec and spec.origin else ""
        for backend in ("hip", "cuda"):
            if re.search(rf"^{backend}\b[^=\n]*= ['\"]", source, re.MULTILINE):
                return backend
    return None


def visible_gpus() -> list[Gpu] | None:
    """The GPUs that torch would see, in its order. None if it is built for neither maker's, or no driver lists any."""
    if torch_backend() == "hip" and (gpus := _amd_gpus()):
        return _visible_to_hip(gpus)
    if torch_backend() == "cuda" and (gpus := _nvidia_gpus()):
        return _visible_to_cuda(gpus)
    return None


def visibility(ids: Sequence[str]) -> dict[str, str]:
    """The environment variables under which a process sees exactly these devices, in this order."""
    variables = dict.fromkeys(VISIBLE_DEVICES, ",".join(ids)) | {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    if torch_backend() == "hip":  # HIP numbers anew what ROCr lets through.
        variables["ROCR_VISIBLE_DEVICES"] = ",".join(ids)
        ordinals = ",".join(map(str, range(len(ids))))
        variables |= dict.fromkeys(("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"), ordinals)
    return variables


def find_gpu(gpus: Sequence[Gpu], uuid_prefix: str) -> Gpu | None:
    """The one GPU whose UUID starts so."""
    is_uuid = uuid_prefix.startswith(("GPU-", "MIG-"))
    matches = [gpu for gpu in gpus if is_uuid and gpu.uuid.lower().startswith(uuid_prefix.lower())]
    return matches[0] if len(matches) == 1 else None


def _select(gpus: Sequence[Gpu], listed: str) -> list[Gpu]:
    """The GPUs that a list of indices and UUIDs names. It ends at the first entry that names none."""
    everything = [*gpus, *(instance for gpu in gpus for instance in gpu.instances)]
    chosen = []
    for entry in map(str.strip, listed.split(",")):
        gpu = gpus[int(entry)] if entry.isdecimal() and int(entry) < len(gpus) else find_gpu(everything, entry)
        if gpu is None:
            break
        chosen.append(gpu)
    return chosen


def _visible_to_cuda(gpus: list[Gpu]) -> list[Gpu]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    # Jobs run in nvidia-smi's order unless the user asks for CUDA's, which differs only among unlike cards.
    if os.environ.get("CUDA_DEVICE_ORDER") == "FASTEST_FIRST" and len({gpu.name for gpu in gpus}) > 1:
        gpus = _fastest_first(gpus)
    chosen = gpus if listed is None else _select(gpus, listed)
    if len(set(chosen)) < len(chosen):  # CUDA refuses a list that repeats one.
        return []
    return [device for gpu in chosen for device in gpu.instances or [gpu]]


def _fastest_first(gpus: list[Gpu]) -> list[Gpu]:
    unhidden = {name: value for name, value in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
    order = _output_lines([sys.executable, "-I", "-S", "-c", _CUDA_ORDER], unhidden)
    places = {uuid: place for place, uuid in enumerate(order)}
    return sorted(gpus, key=lambda gpu: places.get(gpu.uuid.removeprefix("GPU-").replace("-", ""), len(order)))


def _nvidia_gpus() -> list[Gpu]:
    lines = _output_lines(["nvidia-smi", *_QUERY])
    rows = [row for row in csv.reader(lines, skipinitialspace=True) if len(row) == 5 and row[0].isdecimal()]
    gpus = [Gpu(index, uuid, name, int(mib) / 1024 if mib.isdecimal() else None) for index, uuid, name, mib, _ in rows]
    if not any(row[4] == "Enabled" for row in rows):
        return gpus
    listing = _output_lines(["nvidia-smi", "-L"])
    return [replace(gpu, is_beside_mig=True, instances=_mig_instances(gpu, listing)) for gpu in gpus]


def _mig_instances(gpu: Gpu, listing: list[str]) -> tuple[Gpu, ...]:
    """A GPU's MIG instances: those beneath its own line in the output of `nvidia-smi -L`."""
    instances = []
    is_beneath = False
    for line in listing:
        if line.startswith("GPU "):
            is_beneath = gpu.uuid in line
        elif is_beneath and (found := _MIG_LINE.match(line)):
            name = f"{gpu.name} MIG {found['profile']}"
            instances.append(Gpu("", found["uuid"], name, _MIG_USABLE * int(found["gb"]), is_beside_mig=True))
    return tuple(instances)


def _output_lines(command: list[str], environment: Mapping[str, str] | None = None) -> list[str]:
    """What it prints, even if it fails: with one card broken, nvidia-smi still lists the others."""
    try:
        ended = subprocess.run(command, capture_output=True, text=True, timeout=_TIMEOUT_SECONDS, env=environment)
    except (OSError, subprocess.SubprocessError):
        return []
    return ended.stdout.splitlines()


def _visible_to_hip(gpus: list[Gpu]) -> list[Gpu]:
    """ROCr's variable applies first. HIP's, or else CUDA's, then counts among the GPUs that are left."""
    of_rocr = os.environ.get("ROCR_VISIBLE_DEVICES")
    of_hip = os.environ.get("HIP_VISIBLE_DEVICES", os.environ.get("CUDA_VISIBLE_DEVICES"))
    if of_rocr is None and of_hip is None:  # A Ryzen's own graphics would get runs that are meant for the card.
        return [gpu for gpu in gpus if not gpu.is_integrated] or gpus
    for listed in (of_rocr, of_hip):
        if listed is not None:
            gpus = list(dict.fromkeys(_select(gpus, listed)))
    return gpus


def _amd_gpus() -> list[Gpu]:
    """List AMD's GPUs from the kernel's KFD topology, as ROCm does. rocm-smi numbers them differently."""
    gpus: list[Gpu] = []
    for node in sorted(ROOT.glob("sys/class/kfd/kfd/topology/nodes/[0-9]*"), key=lambda node: int(node.name)):
        properties = _properties(node)
        render_node = f"renderD{properties.get('drm_render_minor')}"
        devices = (ROOT / "dev/kfd", ROOT / "dev/dri" / render_node)  # A container may be given only some.
        if not properties.get("simd_count") or not all(os.access(path, os.R_OK | os.W_OK) for path in devices):
            continue
        version = properties.get("gfx_target_version", 0)
        target = f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"
        name = _read(ROOT / "sys/class/drm" / render_node / "device/product_name").strip() or f"AMD {target}"
        size = sum(_properties(bank).get("size_in_bytes", 0) for bank in node.glob("mem_banks/*"))
        uuid = f"GPU-{properties.get('unique_id', 0):016x}"
        is_integrated = bool(_AMD_INTEGRATED.fullmatch(target))
        gpus.append(Gpu(str(len(gpus)), uuid, name, size / 2**30 or None, is_integrated=is_integrated))
    return gpus


def _properties(folder: Path) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"^(\w+) (\d+)$", _read(folder / "properties"), re.M)}


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
