"""Have the system back the first step's activations with pages while the trainer is still being built.

On a virtual machine a page's first use can cost over a second for each GiB, and until the first step a core is idle.
The worker's allocator keeps what is freed: see `KEEP_PAGES` in `core/launch/environment.py`.
"""

import os
import threading

import numpy as np

from core.launch.environment import KEEP_PAGES
from core.model.device import Device
from core.train.plan import RunPlan

_MAX_BYTES = 768 * 2**20  # The allocator would hand a block of 1 GiB back.


def prefault_activations(plan: RunPlan, device: Device) -> None:
    """Fill a block of an average micro-batch's size on another thread, which frees it at its end."""
    keeps_pages = KEEP_PAGES.items() <= os.environ.items()
    if not (device.is_cpu and keeps_pages) or plan.memory.is_tight(device.free_bytes):
        return
    options = plan.options
    step_tokens = options.per_device_train_batch_size * options.gradient_accumulation_steps * plan.workload.mean_item
    tokens = min(int(step_tokens), plan.memory.micro_batch_tokens)
    block = np.empty(min(tokens * plan.memory.bytes_per_token, _MAX_BYTES), np.uint8)  # from this thread's heap
    threading.Thread(target=block.fill, args=(0,), daemon=True).start()
