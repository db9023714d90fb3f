"""The environment in which a launcher starts its workers."""

import os

from core.cache_folders import cache_folder
from core.gpus import CPU, VISIBLE_DEVICES, visibility
from core.runs.record import RunRecord

# By default glibc hands each large tensor's pages back to the system, and a CPU step then spends a third of its time
# faulting them in again. Its caches of small blocks pin holes between the large ones, and add a tenth to the peak.
KEEP_PAGES = {
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
}


def worker_environment(record: RunRecord) -> dict[str, str]:
    """Our defaults, overlaid with the user's environment, overlaid with the job's devices."""
    no_bars = dict.fromkeys(("HF_HUB_DISABLE_PROGRESS_BARS", "HF_DATASETS_DISABLE_PROGRESS_BARS", "TQDM_DISABLE"), "1")
    compile_cache = {"TORCHINDUCTOR_CACHE_DIR": str(cache_folder("compiled"))}  # torch's own is lost at a reboot.
    return KEEP_PAGES | compile_cache | dict(os.environ) | visible_devices(record) | no_bars


def visible_devices(record: RunRecord) -> dict[str, str]:
    """`CUDA_VISIBLE_DEVICES` and its kin, for the devices that the queue or Slurm gave the job."""
    if record.devices is not None and record.devices != [CPU]:
        return visibility(record.devices)
    order = {"CUDA_DEVICE_ORDER": os.environ.get("CUDA_DEVICE_ORDER", "PCI_BUS_ID")}
    if record.accelerate or record.spread:
        return order
    # A single process gets just the first device: TRL refuses it several.
    names = {*VISIBLE_DEVICES, *os.environ.keys() & {"HIP_VISIBLE_DEVICES"}}
    return order | {name: os.environ.get(name, "0").split(",")[0] for name in names}
