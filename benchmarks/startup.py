"""CPU seconds that a fresh process spends on its libraries' imports, with and without the import hooks.

Run as `python -m benchmarks.startup [ROUNDS]`. The gain depends on which optional packages are installed.
"""

import resource
import statistics
import subprocess
import sys

_LORA = "get_peft_model(torch.nn.Sequential(torch.nn.Linear(2, 2)), LoraConfig(target_modules=['0']))"
_MODEL = "import torch; from transformers import LlamaForCausalLM; from peft import LoraConfig, get_peft_model"
WORKLOADS = {
    "evaluate, export, chat": f"{_MODEL}; {_LORA}",
    "train (SFT)": f"{_MODEL}; from trl import SFTTrainer; {_LORA}",
    "train (GRPO)": f"{_MODEL}; from trl import GRPOTrainer; {_LORA}",
}
_PROGRAM = """
import os
from core.launch import deferred_torch
from core.launch.imports import HOOKS, quick_imports
if {with_hooks}:
    deferred_torch.defer()
else:
    HOOKS.clear()
with quick_imports():
    {workload}
os._exit(0)
"""


def cpu_seconds(workload: str, with_hooks: bool) -> float:
    program = _PROGRAM.format(workload=workload, with_hooks=with_hooks)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(rounds: int) -> None:
    cpu_seconds("import transformers", with_hooks=True)  # Fills the cache, as a user's first job does.
    print(f"Medians of {rounds} alternating rounds\n\n| Imports of | Without hooks | With hooks |\n| --- | --- | --- |")
    for name, workload in WORKLOADS.items():
        pairs = [(cpu_seconds(workload, False), cpu_seconds(workload, True)) for _ in range(rounds)]
        plain, hooked = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {name} | {plain:.1f} s | {hooked:.1f} s |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
