"""Decide what each `auto` becomes for this model, data and device."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.audit.checks import count_good_and_bad
from core.data.cutoff import block_size_for, completion_length, context_room
from core.data.prepare import PreparedData, mix_strategy
from core.locale import text
from core.model.device import Device
from core.model.memory import GIB, MemoryBudget, MemoryPlan, ModelShape
from core.model.prompt_choices import Choice
from core.model.schedule import auto_learning_rate, steps_per_epoch, total_steps
from core.problems import Problem

_GPU_FLOPS = 1e14  # uncompiled, roughly on a recent card
_TIMED_CHECKPOINTS = 3
_WORTH_COMPILING_SECONDS = 300
_WORTH_CAPTURING_STEPS = 200  # Capturing and checking the graphs takes up to 50 passes.


@dataclass(frozen=True)
class Workload:
    """The sizes of a run's model and data. An item is what a batch counts: a sequence, or a pack of them."""

    shape: ModelShape
    train_items: int
    validation_items: int
    longest: int  # tokens in the longest example
    mean_item: float  # tokens in a training item, on average
    largest_step: int  # tokens in the largest step, on one device
    teacher: ModelShape | None = None


class Resolver:
    """Holds the options while their `auto`s are replaced, and the reason for each choice."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.choices: dict[str, dict[str, Any]] = {}
        self.warnings: list[Problem] = []
        self.has_left_float16 = False

    def resolve_precision(self, device: Device) -> str:
        """Choose `bf16`, `fp16` and `dtype`. Returns the dtype in which to load the weights."""
        if self.options.bf16 is True and not device.computes_bf16:
            self.options = self.options.model_copy(update={"bf16": AUTO})
            self.warnings.append(Problem("no_bf16_here", "bf16", device=device.kind.upper()))
        options = self.options
        gpu_reason = "has_bf16" if device.has_bf16 else "no_bf16"
        reason = "cpu" if device.is_cpu else gpu_reason
        wants_fp16 = options.fp16 is True or options.dtype == "float16"
        bf16 = self._choose("bf16", device.has_bf16 and not wants_fp16, reason)
        allows_fp16 = not (device.is_cpu or bf16 or options.dtype == "bfloat16")
        fp16 = self._choose("fp16", allows_fp16 and (wants_fp16 or not device.has_bf16), reason)
        if not options.trains_adapter:
            return self._choose("dtype", "float32", "full_weights")
        if device.is_cpu or not (bf16 or fp16):
            return self._choose("dtype", "float32", reason)
        return self._choose("dtype", "bfloat16" if bf16 else "float16", reason)

    def leave_float16(self, dtype: str, replanned: list[str]) -> None:
        """Choose again, for a model that overflows in float16. The `replanned` options become `auto` once more."""
        keys = ["fp16", *replanned] + (["dtype"] if dtype != self.options.dtype else [])
        self.options = self.options.model_copy(update=dict.fromkeys(keys, AUTO))
        self._choose("fp16", False, "overflows")
        self._choose("dtype", dtype, "overflows")
        self.has_left_float16 = True

    def resolve_lengths(self, cutoff: int, context_limit: int | None) -> None:
        """Record the lengths with which the data was tokenized. `context_limit` is from before any RoPE scaling."""
        options = self.options
        self._choose("cutoff_len", cutoff, "fits_data")
        self._choose("block_size", block_size_for(options, cutoff), "block")
        if (
            options.rope_scaling
            and options.cutoff_len == AUTO
            and cutoff <= (context_room(options, context_limit) or 0)
        ):
            self.options = self.options.model_copy(update={"rope_scaling": AUTO})
            self._choose("rope_scaling", None, "context_suffices")

    def resolve_system_prompt(self, shared: str | None) -> None:
        """Record the system prompt that the run has taken from its rows, if it has."""
        if shared:
            self.options = self.options.model_copy(update={"default_system": AUTO})
            self._choose("default_system", shared, "shared_system")

    def adopt(self, choices: Mapping[str, Choice]) -> None:
        """Record what the rows and the model have decided. `enable_thinking` may stay `auto`: the template decides."""
        for key, choice in choices.items():
            self.options = self.options.model_copy(update={key: AUTO})
            self._choose(key, choice.value, choice.reason)

    def resolve_data(self, data: PreparedData) -> None:
        """Record what the preparation of the data has chosen."""
        held_out = 0 if self.options.eval_dataset else len(data.validation)
        self._choose("val_size", float(held_out), "validation")
        self._choose("mix_strategy", mix_strategy(self.options), "mixing")

    def resolve_stage(self, data: PreparedData, context_limit: int | None) -> None:
        """Choose the options that only some stages have."""
        options = self.options
        good, bad = count_good_and_bad(data)
        defaults = {
            "packing": options.packs,
            "pref_beta": 2.0 if options.effective("pref_loss") == "simpo" else 0.1,
            "kto_rejected_weight": round(options.kto_chosen_weight * (good / max(bad, 1)), 4),
            "max_completion_length": completion_length(options, context_limit),
            "beta": options.kl_weight,
        }
        for key, value in defaults.items():
            if options.applies(key):
                self._choose(key, value, "balance" if key == "kto_rejected_weight" else "by_stage")

    def resolve_learning_rate(self, workload: Workload) -> None:
        """Choose `learning_rate`, and `lora_alpha`, which scales an adapter's updates too."""
        options = self.options
        rate = auto_learning_rate(options, workload.shape)
        self._choose("learning_rate", rate, "by_size", millions=workload.shape.parameters / 1e6)
        self._choose("lora_alpha", 2.0 * options.lora_rank ** (0.5 if options.use_rslora else 1), "twice_rank")

    def resolve_sparingly(self, workload: Workload) -> None:
        """For a run within a time limit: validate and save seldom, generate only at the end, and do not compile."""
        steps = total_steps(self.options, workload.train_items)
        generates = self.options.effective("predict_with_generate")
        self._choose("eval_first_step", not generates, "time_limit")
        self._choose("eval_steps", steps if generates else math.ceil(steps / _TIMED_CHECKPOINTS), "time_limit")
        self._choose("save_steps", math.ceil(steps / _TIMED_CHECKPOINTS), "time_limit")
        self._choose("save_total_limit", 1, "time_limit")
        self._choose("torch_compile", False, "time_limit")
        self._choose("cuda_graphs", False, "time_limit")

    def resolve_schedule(self, workload: Workload) -> int:
        """Choose when to log, validate and save. Returns the number of steps in the run."""
        options = self.options
        epoch_steps = steps_per_epoch(options, workload.train_items)
        by_epoch = [key for key in ("logging_steps", "eval_steps", "save_steps") if getattr(options, key) == "epoch"]
        options = self.options = options.model_copy(update=dict.fromkeys(by_epoch, epoch_steps))
        steps = total_steps(options, workload.train_items)
        # Validation is to take a tenth of the time at most. An example costs about a third of what training on it does.
        min_eval_steps = math.ceil(10 * workload.validation_items / 3 / options.global_batch_size)
        has_short_steps = options.stage_spec.dataset_type.has_classes  # Saving a checkpoint takes as long as many.
        validations = min(max(steps // max(min_eval_steps, 1), 1), 10 if has_short_steps else 20)
        self._choose("eval_first_step", options.eval_steps == AUTO, "curve_start")
        self._choose("eval_steps", math.ceil(steps / validations), "eval_cost")
        self._choose("logging_steps", min(max(steps // 2000, 1), 10), "by_steps", steps=steps)
        ends_with_best = options.load_best_model_at_end is True
        keeps_best = options.save_steps == AUTO or ends_with_best or bool(options.early_stopping_steps)
        self._choose("keep_best_checkpoint", keeps_best, "best_kept")
        save_steps = min(max(steps // 10, 10), 500)
        eval_steps = self.options.eval_steps
        if has_short_steps and workload.validation_items and isinstance(eval_steps, int) and eval_steps <= 500:
            save_steps = eval_steps * max(round(save_steps / eval_steps), 1)  # One save then serves the best one too.
        self._choose("save_steps", save_steps, "by_steps", steps=steps)
        self._choose("save_total_limit", 10 if options.trains_adapter else 2, "checkpoint_size")
        return steps

    def resolve_result(self, may_keep_best: bool) -> None:
        """`load_best_model_at_end` otherwise stays `auto`, since only the end of the run decides it."""
        if not may_keep_best:
            self._choose("load_best_model_at_end", False, "best_not_kept")

    def resolve_memory(self, workload: Workload, device: Device) -> MemoryPlan:
        """Choose gradient checkpointing and the micro-batch size. `device` was measured before loading the weights."""
        budget = MemoryBudget(
            workload.shape, self.options, device.is_cpu, workload.longest, workload.largest_step, workload.teacher
        )
        plan = budget.plan(device.free_bytes)
        details = {"longest": workload.longest, "peak": plan.peak_bytes / GIB, "free": device.free_bytes / GIB}
        self._choose("checkpointed_layers", plan.checkpointed_layers, "by_memory", **details)
        self._choose("gradient_checkpointing", plan.checkpointed_layers > 0, "by_memory", **details)
        self._choose("max_tokens_per_pass", plan.micro_batch_tokens, "by_memory", **details)
        return plan

    def resolve_compile(self, workload: Workload, device: Device, steps: int) -> None:
        """Choose `torch_compile`: only on CUDA, on the fast path, and for a run long enough to repay it."""
        options = self.options
        if device.kind != "cuda":
            self._choose("torch_compile", False, "compiled_no_faster")
        items = steps * options.per_device_train_batch_size * options.gradient_accumulation_steps
        flops_per_parameter = 6 if options.tuner.trains_all_weights else 4
        seconds = items * workload.mean_item * workload.shape.parameters * flops_per_parameter / _GPU_FLOPS
        has_fast_path = options.applies("fast_path") and options.fast_path
        is_worthwhile = has_fast_path and seconds > _WORTH_COMPILING_SECONDS
        self._choose("torch_compile", is_worthwhile, "by_duration", minutes=seconds / 60)

    def resolve_graphs(self, device: Device, steps: int) -> None:
        """Choose `cuda_graphs`: only on a GPU with FlashAttention, and for a run long enough to repay the capture."""
        if not (device.kind == "cuda" and device.has_bf16):
            self._choose("cuda_graphs", False, "no_graphs_here")
        self._choose("cuda_graphs", steps >= _WORTH_CAPTURING_STEPS, "by_steps", steps=steps)

    def _choose(self, key: str, value: Any, reason: str, **details: object) -> Any:
        """Set the option to `value` if it is `auto`. Returns the option's value, whoever chose it."""
        if getattr(self.options, key) == AUTO:
            self.options = self.options.model_copy(update={key: value})
            why = text(f"auto.{reason}", **details)
            self.choices[key] = {"value": value, "why": why, "code": reason, "values": details}
        return getattr(self.options, key)
