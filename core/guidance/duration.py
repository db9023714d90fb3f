"""About how long a run will take on this machine: from its earlier runs' speed, or else from its hardware."""

import socket
from collections.abc import Iterable
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from core.config.options import Options
from core.hardware import Machine
from core.model.memory import ModelShape
from core.runs import log
from core.runs.folder import RunFolder
from core.runs.record import RunRecord

_START_SECONDS = 15  # for the imports, the data and the weights. A download comes on top.
_VALIDATING_AND_SAVING = 1.15  # A measured speed includes them.
_CPU_CORE_FLOPS = 4e10
_APPLE_FLOPS = 2e12
_GPU_FLOPS_PER_GIB = 2e12  # A card's speed goes roughly with its memory: 16 GiB for a T4, and 80 for an A100.
_GPU_SECONDS_PER_LAYER = 0.004  # Launching a step's kernels takes this long, however few its tokens.
_RECENT_RUNS = 3
_FEWEST_STEPS = 5  # A shorter run is mostly warm-up.
_SIMILAR_SIZE = 10  # as a ratio of parameters


class Basis(StrEnum):
    SAME_MODEL = "same_model"
    OTHER_MODELS = "other_models"
    HARDWARE = "hardware"


_UNCERTAINTY = {Basis.SAME_MODEL: 1.0, Basis.OTHER_MODELS: 1.6, Basis.HARDWARE: 2.2}


class Duration(NamedTuple):
    seconds: float
    basis: Basis

    @property
    def bounds(self) -> tuple[float, float]:
        """The likely range. A measured speed gives one figure."""
        return self.seconds / _UNCERTAINTY[self.basis], self.seconds * _UNCERTAINTY[self.basis]


class Work(NamedTuple):
    steps: int
    tokens: float  # in all steps together
    checkpointed_share: float  # of the layers


def estimate_duration(
    options: Options, shape: ModelShape, work: Work, machine: Machine, records: Iterable[RunRecord]
) -> Duration:
    """Estimate from runs of the same model, else of similar ones, else from the hardware.

    `records` are the workspace's runs, newest first.
    """
    on_cpu = options.use_cpu or not machine.gpu
    tokens = work.tokens / options.processes
    timed = [record for record in records if _is_timed_here(record, on_cpu, machine)]
    same = [record for record in timed if _is_same_work(record, options)]
    if speeds := [speed for record in same[:_RECENT_RUNS] if (speed := _seconds_per_token(record))]:
        return Duration(_START_SECONDS + tokens * median(speeds), Basis.SAME_MODEL)

    passes = _passes(options.tuner.trains_all_weights, options.needs_reference) + work.checkpointed_share
    similar = [record for record in timed if _is_similar(record, options, shape)]
    if speeds := [speed / _cost(record) for record in similar[:_RECENT_RUNS] if (speed := _seconds_per_token(record))]:
        return Duration(_START_SECONDS + tokens * median(speeds) * passes * shape.parameters, Basis.OTHER_MODELS)

    flops = 2 * passes * tokens * _computed_parameters(options, shape)
    seconds = flops / _flops_per_second(machine, on_cpu)
    if not on_cpu:
        seconds = max(seconds, work.steps * shape.layers * _GPU_SECONDS_PER_LAYER)
    return Duration(_START_SECONDS + _VALIDATING_AND_SAVING * seconds, Basis.HARDWARE)


def _is_timed_here(record: RunRecord, on_cpu: bool, machine: Machine) -> bool:
    summary, hardware = record.summary or {}, record.hardware
    if not (summary.get("train_seconds") and summary.get("parameters")) or summary["steps"] < _FEWEST_STEPS:
        return False
    is_same_device = hardware.get("device") == "cpu" if on_cpu else hardware.get("name") == machine.gpu
    is_here = record.host == socket.gethostname() and not (record.slurm_job or record.opened_from or record.sagemaker)
    return is_here and is_same_device and record.processes * record.machines == 1 and not record.stage_spec.is_online


def _is_same_work(record: RunRecord, options: Options) -> bool:
    theirs = (record.model, record.stage, record.finetuning_type)
    return theirs == (options.model_name_or_path, options.stage, options.finetuning_type)


def _is_similar(record: RunRecord, options: Options, shape: ModelShape) -> bool:
    ratio = (record.summary or {})["parameters"] / shape.parameters
    return record.stage_spec.generates == options.stage_spec.generates and 1 / _SIMILAR_SIZE < ratio < _SIMILAR_SIZE


def _seconds_per_token(record: RunRecord) -> float | None:
    tokens = log.latest(RunFolder(record.path).trainer_log).get("total_tokens")
    return (record.summary or {})["train_seconds"] / tokens if tokens else None


def _cost(record: RunRecord) -> float:
    """The cost of one of the run's tokens, in forward passes times parameters."""
    needs_reference = record.stage_spec.needs_reference(Options.partial())
    summary = record.summary or {}
    adapter = summary.get("trainable_parameters", 0) if record.tuner.is_adapter else 0
    return float(_passes(record.tuner.trains_all_weights, needs_reference) * (summary["parameters"] - adapter))


def _passes(trains_all_weights: bool, needs_reference: bool) -> float:
    """A step's cost in forward passes. The backward pass takes one, and another for the weights' gradients."""
    return 2 + trains_all_weights + needs_reference


def _computed_parameters(options: Options, shape: ModelShape) -> float:
    """The parameters that a token is multiplied by. Embeddings are only looked up, and a MoE uses few experts."""
    active_experts = 3 * shape.hidden * shape.feed_forward * shape.expert_layers if shape.experts else 0
    lm_head = shape.vocabulary * shape.hidden if options.stage_spec.generates else 0
    return shape.parameters - shape.embeddings - shape.experts + active_experts + lm_head


def _flops_per_second(machine: Machine, on_cpu: bool) -> float:
    if on_cpu:
        return float(_CPU_CORE_FLOPS * machine.cores**0.8)
    return _GPU_FLOPS_PER_GIB * min(machine.memory_gib, 100) if machine.has_cuda else _APPLE_FLOPS
