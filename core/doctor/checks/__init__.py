"""The checks. Each takes a `Bench`, and returns what it measured, or raises `Failed` or `Skipped`.

They run in the examiner's process. This table names them without loading torch.
"""

from core.lazy import Lazy

_MODULES = {
    "machine": ("versions", "devices", "compiler"),
    "precision": ("float32", "bfloat16", "float16", "qlora"),
    "paths": ("fast_path", "checkpointed", "compiled", "compiled_checkpointed", "cuda_graphs"),
    "memory": ("out_of_memory",),
    "processes": ("resume", "two_ranks"),
    "results": ("generation", "export"),
}
CHECKS = {name: Lazy(f".doctor.checks.{module}:{name}") for module, names in _MODULES.items() for name in names}
