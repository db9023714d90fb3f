"""The longest sequence that a machine can train on.

It rests on the machine's total memory and never on what is free, so a check and the run after it get the same number.
"""

from collections.abc import Mapping
from typing import Any

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.cutoff import DEFAULT_CUTOFF, completion_length, cutoff_for
from core.hardware import Machine
from core.model.memory import ATTENTION_BYTES, GIB, MemoryBudget, ModelShape
from core.model.rope import context_limit

# All that `memory_limit` reads.
MEMORY_OPTIONS = frozenset({
    "stage", "pref_loss", "beta", "max_completion_length", "reward_length", "add_special_tokens",
    "finetuning_type", "lora_rank", "lora_experts", "additional_target", "freeze_trainable_layers",
    "num_virtual_tokens", "pissa_init", "quantization_bit", "quantization_method",
    "optim", "dtype", "bf16", "fp16", "gradient_checkpointing", "checkpointed_layers", "flash_attn",
    "use_cpu", "gpu_memory_fraction", "gpu_ids", "device_map", "num_processes", "num_machines", "cp_size", "sp_size",
    "deepspeed", "fsdp", "accelerate_config_file", "accelerate_launch_args",
})  # fmt: skip
_LENGTHS = [2**power for power in range(20, 8, -1)]  # Coarse steps let machines of about one size agree.
_SHARE_OF_GPU = 0.85
_SHARE_OF_RAM = 0.7  # The system and other programs have the rest.


def memory_limit(
    options: Options, config: Mapping[str, Any], machine: Machine, teacher: ModelShape | None = None
) -> int | None:
    """The longest sequence that fits, as a power of two. None if `config` does not state the model's sizes.

    Where not even a short one fits, the estimate cannot be the whole story, as with offloading: it is then the default.
    """
    shape = ModelShape.of(config)
    if shape is None:
        return None
    options = Options.model_construct(**{key: getattr(options, key) for key in MEMORY_OPTIONS}, max_tokens_per_pass=1)
    on_cpu = options.use_cpu or not machine.gpu
    if on_cpu:
        usable = _SHARE_OF_RAM * machine.ram_gib * GIB * options.num_machines / options.processes
    else:
        usable = _SHARE_OF_GPU * machine.memory_gib * GIB * options.gpu_memory_fraction
    completion = completion_length(options) if options.is_online else 0
    sequences = options.stage_spec.dataset_type.sequences_per_example

    def fits(length: int) -> bool:
        tokens = sequences * (length + completion)
        budget = MemoryBudget(shape, options, on_cpu, tokens, tokens, teacher)
        plan = budget.plan(0)  # With none free, it saves all it may.
        attention = 0
        if options.flash_attn == "disabled" and not shape.keeps_attention:
            layers = shape.layers - plan.checkpointed_layers + 1
            attention = ATTENTION_BYTES * shape.heads * layers * tokens * length
        return plan.peak_bytes + attention <= usable

    return next(filter(fits, _LENGTHS), DEFAULT_CUTOFF)


def evaluation_cutoff(options: Options, config: Any) -> int:
    """The cutoff for data that a trained model is evaluated on: as high as auto allows, and at least the run's own."""
    limit = context_limit(config)
    automatic = options.model_copy(update={"cutoff_len": AUTO, "rope_scaling": None})
    highest = cutoff_for(automatic, limit, memory_limit(options, config.to_dict(), Machine.this()))
    return max(highest, cutoff_for(options, limit)) if options.cutoff_len != AUTO else highest
