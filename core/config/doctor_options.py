"""The options of `tuneboard doctor`, and the names of its checks."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from core.config.declaration import Commas, Names, OptionSet, Positive, option

CheckName = Literal[
    "versions", "devices", "compiler", "float32", "bfloat16", "float16", "qlora", "fast_path", "checkpointed",
    "compiled", "compiled_checkpointed", "cuda_graphs", "out_of_memory", "resume", "generation", "export",
    "two_ranks",
]  # fmt: skip
CHECK_NAMES: tuple[str, ...] = get_args(CheckName)  # in the order in which they run


# fmt: off
class DoctorOptions(OptionSet):
    checks: Annotated[list[CheckName], Commas, Field(min_length=1)] | None = option(
        None, "Checks", "The checks to run. Left empty, all of them.", "main")
    check_minutes: Positive = option(
        5.0, "Time limit", "The minutes after which a check counts as hung, and fails.", "main")
    use_cpu: bool = option(False, "Use the CPU", "Leave the GPU alone, even if there is one.", "main")
    gpu_ids: Names | None = option(
        None, "GPUs", "Such as 0, 1. It takes two of them at most. Left empty, whichever are free first.", "main",
        when={"use_cpu": (False,)})
# fmt: on
