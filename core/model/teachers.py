"""The models to offer as a teacher or a judge on this machine."""

from core.hardware import Machine
from core.model.memory import GIB
from core.model.suggestions import SUGGESTIONS

# Ungated chat models without a thinking mode, each better than the one before it.
_TEACHERS = (
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "Qwen/Qwen2.5-1.5B-Instruct",
    "Qwen/Qwen3-4B-Instruct-2507",
    "microsoft/phi-4",
)
_BYTES_PER_WEIGHT = 3  # two for the weight, and room for a batch's KV cache
_MOST_BILLIONS_UNASKED = 5  # A larger one is a long download.


def teachers(machine: Machine) -> list[str]:
    """Those that fit, the one to suggest first. On a CPU that is the smallest, since the others take hours."""
    billions = {model.name: model.billions for model in SUGGESTIONS}
    if not machine.gpu:
        return list(_TEACHERS[:2])
    fitting = [name for name in _TEACHERS if billions[name] * 1e9 * _BYTES_PER_WEIGHT <= machine.memory_gib * GIB]
    best_first = fitting[::-1] or [_TEACHERS[0]]
    return sorted(best_first, key=lambda name: billions[name] > _MOST_BILLIONS_UNASKED)
