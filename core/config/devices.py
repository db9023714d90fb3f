"""How a run is spread over devices: its strategy, DeepSpeed's presets, and what accelerate's own settings say."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from core.config.options import Options
from core.files import read_text
from core.nesting import load_json, load_yaml
from core.problems import Problem, UserError

PRESETS = ("zero1", "zero2", "zero3", "zero2_offload", "zero3_offload")
# accelerate's settings that are also Tuneboard's options, by the same name.
SHARED_WITH_ACCELERATE = (
    "num_processes",
    "gpu_ids",
    "num_machines",
    "machine_rank",
    "main_process_ip",
    "main_process_port",
)
# accelerate's settings that would change what is run, or how a step is made.
_RESERVED_SETTINGS = (
    "config_file",
    "module",
    "no_python",
    "main_training_function",
    "max_restarts",
    "gradient_clipping",
)
_KIND_BY_FLAG = {"use_deepspeed": "DEEPSPEED", "use_fsdp": "FSDP", "use_megatron_lm": "MEGATRON_LM", "tpu": "XLA"}
_RESERVED_SLURM_FLAGS = (
    "wrap", "array", "wait", "output", "error", "chdir", "nodes", "ntasks", "clusters", "test-only",
)  # fmt: skip
_DEEPSPEED_AUTO_KEYS = (
    "train_batch_size", "train_micro_batch_size_per_gpu", "gradient_accumulation_steps", "gradient_clipping",
)  # fmt: skip
_SECRET = re.compile(r"(^|_)(token|password|secret|api_key|access_key(_id)?)$", re.IGNORECASE)
_KIND_BY_DISTRIBUTED_TYPE = {"TPU": "XLA"} | {kind: kind for kind in _KIND_BY_FLAG.values()}


@dataclass(frozen=True)
class Strategy:
    """How training is distributed. `kind` is accelerate's `distributed_type`, or DDP, or NO for one process."""

    kind: str
    zero_stage: int = 0

    @property
    def shards_weights(self) -> bool:
        return self.kind == "FSDP" or self.zero_stage == 3


def strategy_of(options: Options) -> Strategy:
    settings = accelerate_settings(options)
    kinds = {kind for flag, kind in _KIND_BY_FLAG.items() if settings.get(flag)}
    if kind := _KIND_BY_DISTRIBUTED_TYPE.get(str(settings.get("distributed_type"))):
        kinds.add(kind)
    if options.deepspeed:
        kinds.add("DEEPSPEED")
    if options.fsdp:
        kinds.add("FSDP")
    if len(kinds) > 1:
        field = "fsdp" if options.fsdp else "deepspeed"
        raise UserError(Problem("two_strategies", field, kinds=", ".join(sorted(kinds))))
    if not kinds:
        return Strategy("DDP" if options.processes > 1 else "NO")
    if kinds != {"DEEPSPEED"}:
        return Strategy(kinds.pop())
    config = deepspeed_config(options.deepspeed)
    zero_stage = config["zero_optimization"]["stage"] if config else settings.get("zero_stage") or 2
    return Strategy("DEEPSPEED", int(zero_stage))


def uses_accelerate(options: Options) -> bool:
    """Whether the run goes through `accelerate launch`. Otherwise the worker is one plain process."""
    asked = (options.deepspeed, options.fsdp, options.accelerate_config_file, options.accelerate_launch_args)
    return options.processes > 1 or any(asked)


def on_sagemaker(options: Options) -> bool:
    return accelerate_settings(options).get("compute_environment") == "AMAZON_SAGEMAKER"


def deepspeed_config(name: str | None) -> dict[str, Any] | None:
    """DeepSpeed's config, from a preset or a JSON file.

    Batch sizes, precision and clipping become `auto`, so that the run's own options decide them.
    """
    if not name:
        return None
    config = _deepspeed_preset(name) if name in PRESETS else _read_mapping(Path(name), "deepspeed")
    overrides: dict[str, Any] = {}
    for key in _DEEPSPEED_AUTO_KEYS:
        if config.get(key, "auto") != "auto":
            raise UserError(Problem("deepspeed_overrules", "deepspeed", key=key, value=config[key]))
        overrides[key] = "auto"
    for precision in ("bf16", "fp16"):
        overrides[precision] = config.get(precision, {}) | {"enabled": "auto"}
    zero = {"stage": 0} | config.get("zero_optimization", {}) | {"stage3_gather_16bit_weights_on_model_save": True}
    return {"zero_force_ds_cpu_optimizer": False} | config | overrides | {"zero_optimization": zero}


def _deepspeed_preset(name: str) -> dict[str, Any]:
    zero_stage = int(name.removeprefix("zero").removesuffix("_offload"))
    zero: dict[str, Any] = {"stage": zero_stage}
    if name.endswith("_offload"):
        zero["offload_optimizer"] = {"device": "cpu"}
        if zero_stage == 3:
            zero["offload_param"] = {"device": "cpu"}
    return {"zero_optimization": zero}


def accelerate_settings(options: Options) -> dict[str, Any]:
    """accelerate's config file with its sections flattened, and `accelerate_launch_args` laid over it."""
    path = options.accelerate_config_file
    file = _read_mapping(path, "accelerate_config_file") if path else {}
    nested = {key: value for section in file.values() if isinstance(section, dict) for key, value in section.items()}
    flags = {key.lstrip("-").replace("-", "_"): value for key, value in options.accelerate_launch_args.items()}
    return file | nested | flags


def options_from_accelerate(options: Options) -> dict[str, Any]:
    """The options that accelerate's settings imply, less those that the user has set."""
    settings = accelerate_settings(options)
    if secret := next(_secrets_in(settings), None):
        raise UserError(Problem("secret_in_settings", "accelerate_config_file", key=secret))
    if on_sagemaker(options) and {options.num_machines, settings.get("num_machines") or 1} != {1}:
        raise UserError(Problem("sagemaker_one_machine", "num_machines"))
    for key in _RESERVED_SETTINGS:
        if settings.get(key) not in (None, False, "main", "auto"):
            raise UserError(Problem("launch_flag_reserved", "accelerate_launch_args", key=key))
    if settings.get("gradient_accumulation_steps") not in (None, 1, "auto"):
        raise UserError(Problem("launch_flag_reserved", "accelerate_launch_args", key="gradient_accumulation_steps"))
    if settings.get("deepspeed_config_file") not in (None, "none"):
        raise UserError(Problem("deepspeed_file_hidden", "deepspeed"))
    if (ids := settings.get("gpu_ids")) is not None:
        settings["gpu_ids"] = ",".join(map(str, ids)) if isinstance(ids, list) else str(ids)
    values = {
        key: str(settings[key]) for key in SHARED_WITH_ACCELERATE if settings.get(key) not in (None, "", "all", 0, -1)
    }
    if settings.get("mixed_precision") in ("bf16", "fp16"):
        values[settings["mixed_precision"]] = "true"
    if settings.get("cpu") or settings.get("use_cpu"):
        values["use_cpu"] = "true"
    return {key: value for key, value in values.items() if key not in options.model_fields_set}


def _secrets_in(settings: dict[str, Any]) -> Iterator[str]:
    """Yield the keys that hold secrets. They are refused, since the run's folder keeps a copy of the settings."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _secrets_in(value)
        elif value and _SECRET.search(str(key)):
            yield key


def device_conflicts(options: Options) -> Iterator[Problem]:
    """Yield the conflicts among the options for processes, machines and Slurm."""
    processes = options.processes
    machines = options.num_machines
    group_size = options.sequence_parallel_size
    per_machine = processes // machines
    gpu_ids = options.effective("gpu_ids") or []
    distinct_gpus = len(set(gpu_ids))
    count_differs = len(gpu_ids) != per_machine and not options.device_map
    if processes % machines:
        yield Problem("uneven_processes", "num_processes", processes=processes, count=machines, key="num_machines")
    elif processes % group_size:
        yield Problem(
            "uneven_processes", "num_processes", processes=processes, count=group_size, key="cp_size × sp_size"
        )
    elif gpu_ids and (distinct_gpus < len(gpu_ids) or count_differs):
        yield Problem("gpus_unmatched", "gpu_ids", ids=distinct_gpus, processes=per_machine)
    if options.machine_rank >= machines:
        yield Problem("no_such_machine", "machine_rank", rank=options.machine_rank, machines=machines)
    if machines > 1 and not options.slurm and not (options.main_process_ip and options.output_dir):
        yield Problem("machines_need_meeting", "output_dir" if options.main_process_ip else "main_process_ip")
    if options.device_map and options.processes > 1:
        yield Problem("spread_needs_one_process", "device_map")
    if options.deepspeed and options.deepspeed not in PRESETS and not options.deepspeed.endswith(".json"):
        yield Problem("unknown_preset", "deepspeed", name=options.deepspeed, known=", ".join(PRESETS))
    for flag in options.effective("slurm_args"):
        is_plain_name = flag.replace("-", "").replace("_", "").isalnum()
        if not is_plain_name or flag.replace("_", "-") in _RESERVED_SLURM_FLAGS:
            yield Problem("slurm_flag_reserved", "slurm_args", key=flag)


def strategy_conflicts(options: Options, strategy: Strategy, has_gpu: bool) -> Iterator[Problem]:
    """Yield what cannot work under this strategy, on this machine."""
    if on_sagemaker(options):
        yield from _sagemaker_conflicts(options)
    if strategy.kind in ("FSDP", "MEGATRON_LM") and (not has_gpu or options.processes < 2):
        yield Problem("strategy_needs_gpus", "fsdp" if options.fsdp else "accelerate_launch_args", kind=strategy.kind)
    for key, kind in (("cp_size", "FSDP"), ("sp_size", "DEEPSPEED")):
        if options.effective(key) > 1 and strategy.kind != kind:
            yield Problem("sharing_needs", key, key=key, other=kind.lower())
        if options.effective(key) > 1 and (options.tuner.prepends_tokens or options.flash_attn not in ("auto", "sdpa")):
            yield Problem("sharing_needs_plain", key, key=key)
    if strategy.shards_weights:
        forbids_sharding = {
            "stage": not options.stage_spec.shardable,
            "finetuning_type": options.tuner.prepends_tokens,
            "quantization_bit": options.effective("quantization_bit"),
            "pissa_init": options.effective("pissa_init"),
            "lora_post_process_for_vllm": options.effective("lora_post_process_for_vllm"),
        }
        for key, forbids in forbids_sharding.items():
            if forbids:
                yield Problem("cannot_be_sharded", key, key=key, value=getattr(options, key))
    if strategy.kind in ("FSDP", "DEEPSPEED") and options.optim.startswith(("galore", "apollo", "adafactor")):
        yield Problem("optimizer_needs_matrices", "optim", optim=options.optim, kind=strategy.kind)


def _sagemaker_conflicts(options: Options) -> Iterator[Problem]:
    settings = accelerate_settings(options)
    field = "accelerate_config_file"
    if settings.get("distributed_type") not in ("NO", None):
        yield Problem("sagemaker_one_machine", field)
    if not settings.get("image_uri") and not re.fullmatch(r"py3(1[1-9]|[2-9]\d)", str(settings.get("py_version"))):
        yield Problem("sagemaker_old_image", field)
    other_models = ("adapter_name_or_path", "reward_model", "teacher_model")
    for key in ("slurm", "auto_resume", "save_model_dir", *other_models, "callbacks"):
        if options.effective(key):
            yield Problem("sagemaker_cannot_take", key, key=key)
    if {*(options.report_to or ())} - {"none", "tensorboard"}:
        yield Problem("sagemaker_cannot_track", "report_to")
    if not settings.get("profile") and not all(map(os.environ.get, ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))):
        yield Problem("sagemaker_needs_login", field)


def _read_mapping(path: Path, field: str) -> dict[str, Any]:
    parse = load_json if path.suffix == ".json" else load_yaml
    try:
        return dict(parse(read_text(path)))
    except (OSError, TypeError, ValueError, yaml.YAMLError) as error:
        reason = getattr(error, "strerror", None) or getattr(error, "problem", None) or error
        raise UserError(Problem("settings_unreadable", field, path=path, reason=reason)) from None
