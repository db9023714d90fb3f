"""Before Start: will the run fit this machine, and if not, what would make it? Needs only the model's config."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.config.declaration import AUTO
from core.config.options import Options
from core.config.tuners import LORA
from core.data.audit.checks import too_many_dropped
from core.data.cutoff import DEFAULT_CUTOFF, block_size_for, completion_length, cutoff_for
from core.hardware import Machine, free_ram
from core.model.lengths import memory_limit
from core.model.memory import GIB, MemoryBudget, MemoryPlan, ModelShape
from core.model.source import read_model_config
from core.problems import Failure

_LOCATION_OPTIONS = {"model_name_or_path", "model_revision", "model_hub", "cache_dir"}
BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 40  # that a chat template adds to a sequence
_Changes = dict[str, Any]  # new values for some options


@dataclass(frozen=True)
class Forecast:
    plan: MemoryPlan
    layers: int
    available_bytes: float
    on_cpu: bool
    longest: int  # tokens in the longest example
    remedies: list[tuple[_Changes, MemoryPlan]]  # if the run does not fit: changes with which it would


def forecast(
    options: Options,
    machine: Machine,
    sizes: list[int],
    is_plain_text: bool = False,
    teacher: Mapping[str, Any] | None = None,
    has_untrained_tokens: bool = False,
) -> Forecast | None:
    """Estimate the run's memory, or return None if the model's shape is unknown.

    `sizes` are some examples' bytes of text. Without any, each example is taken to fill `cutoff_len`, or 2048.
    `teacher` is the config of the model that it distils from.
    """
    config = known_config(options)
    shape = ModelShape.of(config)
    if shape is None:
        return None
    shape = replace(shape, has_untrained_tokens=has_untrained_tokens)
    teacher_shape = ModelShape.of(teacher) if teacher else None
    on_cpu = options.use_cpu or not machine.gpu
    available = free_ram() if on_cpu else machine.memory_gib * GIB * options.gpu_memory_fraction
    limit = (config.get("text_config") or config).get("max_position_embeddings") or config.get("n_positions")

    def budget_with(changes: _Changes) -> MemoryBudget:
        changed = options.model_copy(update=changes)
        fitting = memory_limit(changed, config, machine, teacher_shape)
        cutoff = cutoff_for(changed, limit, _binding_limit(changed, fitting, sizes))
        longest, step_tokens = _estimate_tokens(changed, cutoff, sizes, is_plain_text)
        return MemoryBudget(shape, changed, on_cpu, longest, step_tokens, teacher_shape)

    budget = budget_with({})
    plan = budget.plan(available)
    remedies: list[tuple[_Changes, MemoryPlan]] = []
    if not plan.fits:
        for changes in _candidate_changes(options, budget.longest):
            changed_plan = budget_with(changes).plan(available)
            is_redundant = any(earlier.keys() <= changes.keys() for earlier, _ in remedies)
            if changed_plan.fits and not is_redundant:
                remedies.append((changes, changed_plan))
    return Forecast(plan, shape.layers, available, on_cpu, budget.longest, remedies)


def _binding_limit(options: Options, memory_limit: int | None, sizes: list[int]) -> int | None:
    """`memory_limit`, if the run would go on without the examples beyond it. Otherwise it is those that must fit."""
    if not (memory_limit and sizes):
        return None
    most_bytes = memory_limit * options.stage_spec.dataset_type.sequences_per_example * BYTES_PER_TOKEN
    beyond = sum(size > most_bytes for size in sizes)
    is_refused = beyond == len(sizes) or too_many_dropped(beyond, len(sizes), options)
    return None if is_refused and options.long_examples == "whole" else memory_limit


def tokens_in(size: int, options: Options) -> int:
    """About how many tokens an example of this many bytes becomes."""
    dataset_type = options.stage_spec.dataset_type
    has_template = not (dataset_type.has_classes or dataset_type.is_plain_text)
    return size // BYTES_PER_TOKEN + (dataset_type.sequences_per_example * _TEMPLATE_TOKENS if has_template else 1)


def _estimate_tokens(options: Options, cutoff: int, sizes: list[int], is_plain_text: bool) -> tuple[int, int]:
    """The tokens in the longest example, and in the largest step."""
    block_size = block_size_for(options, cutoff)
    if options.stage_spec.dataset_type.is_plain_text or (is_plain_text and options.long_examples == "whole"):
        cutoff = block_size
    elif not sizes and options.cutoff_len == AUTO:
        cutoff = min(cutoff, DEFAULT_CUTOFF)
    sequences = options.stage_spec.dataset_type.sequences_per_example
    lengths = sorted(min(tokens_in(size, options), sequences * cutoff) for size in sizes)
    batch_size = options.per_device_train_batch_size * options.gradient_accumulation_steps
    longest = max(lengths, default=cutoff)
    step_tokens = sum(lengths[-batch_size:]) if lengths and not options.packs else batch_size * min(cutoff, block_size)
    if not options.is_online:
        return longest, step_tokens
    completion = completion_length(options)
    return longest + completion, options.completions_per_prompt * (step_tokens + batch_size * completion)


def _candidate_changes(options: Options, longest: int) -> list[_Changes]:
    """Changes that save memory. Those that give up the least come first."""
    memory_options = ("gradient_checkpointing", "checkpointed_layers", "max_tokens_per_pass")
    automatic: _Changes = {key: AUTO for key in memory_options if getattr(options, key) != AUTO}
    lora = automatic if options.trains_adapter else automatic | {"finetuning_type": LORA.name}
    qlora = lora | {"quantization_bit": 4}
    cutoffs = [{"cutoff_len": length} for length in (8192, 4096, 2048, 1024, 512, 256) if length < longest]
    return [
        automatic,
        *(automatic | cutoff for cutoff in cutoffs),
        *([automatic | {"lora_experts": False}] if options.effective("lora_experts") else []),
        lora,
        qlora,
        *(qlora | cutoff for cutoff in cutoffs),
    ]


def known_config(options: Options) -> dict[str, Any]:
    """The model's `config.json`, or an empty dict if it cannot be read. Start will say why."""
    location = tuple(options.model_dump(include=_LOCATION_OPTIONS).items())
    is_local = Path(options.model_name_or_path).is_absolute()
    return _read_config(location) if is_local else _read_config_cached(location)


def _read_config(location: tuple[tuple[str, Any], ...]) -> dict[str, Any]:
    try:
        return read_model_config(Options.partial(**dict(location)))
    except Failure:
        return {}


_read_config_cached = lru_cache(maxsize=32)(_read_config)
