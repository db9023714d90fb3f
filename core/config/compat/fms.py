"""Translate fms-hf-tuning's JSON config to options. Its defaults hold for the rate, schedule, length and tuners."""

import base64
import io
import json
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from core.config.options import OPTIONS
from core.config.tuners import TUNERS, Tuner
from core.files import read_text
from core.nesting import load_json
from core.problems import Problem, UserError

_INLINE_VARIABLE = "SFT_TRAINER_CONFIG_JSON_ENV_VAR"
_FILE_VARIABLE = "SFT_TRAINER_CONFIG_JSON_PATH"
RENAMED = {
    "training_data_path": "dataset",
    "validation_data_path": "eval_dataset",
    "max_seq_length": "cutoff_len",
    "r": "lora_rank",
    "target_modules": "lora_target",
    "modules_to_save": "additional_target",
    "torch_dtype": "dtype",
    "aim_experiment": "experiment",
    "mlflow_experiment": "experiment",
}
LENGTH_DEFAULTS = {"cutoff_len": 4096, "long_examples": "truncate"}
_DEFAULTS = {
    "learning_rate": 5e-5,
    "lr_scheduler_type": "linear",
    **LENGTH_DEFAULTS,
    "load_best_model_at_end": False,
    "training_logs_filename": "training_logs.jsonl",
}
_PEFT_METHODS: dict[str, dict[str, Any]] = {
    "lora": {"finetuning_type": "lora", "lora_rank": 8, "lora_alpha": 32, "lora_dropout": 0.05},
    "pt": {"finetuning_type": "prompt", "num_virtual_tokens": 8},
    "none": {"finetuning_type": "full"},
}
COLUMN_KEYS = {"dataset_text_field": "text", "dataset_conversation_field": "messages", "dataset_image_field": "images"}
_TRAINER_ARGUMENTS = ("adam_beta1", "adam_beta2", "adam_epsilon", "data_seed", "tf32", "lr_scheduler_kwargs")
# The fast path does what these ask for, and a quantized checkpoint is known by its config.
_ALREADY_HANDLED = (
    "use_flash_attn",
    "fused_lora",
    "fast_kernels",
    "padding_free",
    "auto_gptq",
    "task_type",
    "do_train",
    "log_level",
)
# These change what would be learnt.
_REFUSED = ("data_config_path", "instruction_template", "layers_to_transform", "exclude_modules", "loftq_config")


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and only plain data is taken")


def read_job(environment: Mapping[str, str]) -> dict[str, Any]:
    """Read the config that the environment names: a JSON file, or base64 of JSON or of a pickled dict."""
    source = _INLINE_VARIABLE if environment.get(_INLINE_VARIABLE) else _FILE_VARIABLE
    if not environment.get(source):
        raise UserError(Problem("job_config_missing", inline=_INLINE_VARIABLE, file=_FILE_VARIABLE))
    try:
        if source == _FILE_VARIABLE:
            return dict(load_json(read_text(Path(environment[_FILE_VARIABLE]))))
        content = base64.b64decode(environment[_INLINE_VARIABLE])
        if content.startswith(pickle.PROTO):
            return dict(_DataOnlyUnpickler(io.BytesIO(content)).load())
        return dict(load_json(content))
    except (EOFError, OSError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise UserError(Problem("job_config_unreadable", source=source, reason=error)) from None


def translate(job: Mapping[str, Any], gpus: int, follows_gpus: bool) -> tuple[dict[str, Any], list[Problem]]:
    """Return a job's config as options, and a warning for each key that is ignored.

    With `follows_gpus`, there is a process for each GPU, whatever the config says.
    """
    # Each step pops the keys that it translates. What remains is taken by its name, or ignored.
    given = {key: value for key, value in job.items() if value is not None}
    for key in ("output_dir", "training_data_path"):
        if key not in given:
            raise UserError(Problem("job_key_missing", key=key))
    for key in _REFUSED:
        if key in given:
            raise UserError(Problem("job_key_refused", key=key))
    tuner_options = _PEFT_METHODS.get(str(given.pop("peft_method", "none")).lower())
    if tuner_options is None:
        raise UserError(Problem("job_tuner_unknown", method=job["peft_method"], known=", ".join(_PEFT_METHODS)))
    usable_gpus = 0 if given.get("use_cpu") else gpus
    devices = _device_options(given, usable_gpus, follows_gpus, TUNERS[tuner_options["finetuning_type"]])
    values: dict[str, Any] = _DEFAULTS | tuner_options | _schedule_options(given) | devices | _model_options(given)
    values |= _data_options(given)
    if not given.get("max_steps"):
        values["num_train_epochs"] = 3  # Tuneboard's own default follows the data.
    values["extra_args"] = {key: given.pop(key) for key in _TRAINER_ARGUMENTS if key in given}
    values |= _tracker_options(given)
    warnings = []
    for key, value in given.items():
        name = RENAMED.get(key, key)
        if name in OPTIONS:
            values[name] = value
        elif key not in _ALREADY_HANDLED:
            warnings.append(Problem("job_key_ignored", key=key))
    if "eval_dataset" not in values:
        values.setdefault("val_size", 0)
    return {key: value for key, value in values.items() if value not in (None, {})}, warnings


def _data_options(given: dict[str, Any]) -> dict[str, Any]:
    marker = given.get("response_template")
    if isinstance(marker, str):  # fms-hf-tuning reads a backslash and an n as a line break.
        given["response_template"] = marker.replace("\\n", "\n")
    for key in ("training_data_path", "validation_data_path"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]  # A comma is part of the path.
    return {"columns": {role: given.pop(key) for key, role in COLUMN_KEYS.items() if key in given}}


def _tracker_options(given: dict[str, Any]) -> dict[str, Any]:
    trackers = given.pop("trackers", [])
    if isinstance(trackers, str):
        trackers = [trackers]
    metadata = given.pop("exp_metadata", {})
    if isinstance(metadata, str):
        metadata = _parse_metadata(metadata)
    return {
        "report_to": [name for name in trackers if name != "file_logger"] or None,
        "exp_metadata": {key: item if isinstance(item, str) else json.dumps(item) for key, item in metadata.items()},
    }


def _schedule_options(given: dict[str, Any]) -> dict[str, Any]:
    warmup_ratio = given.pop("warmup_ratio", 0)
    values: dict[str, Any] = {"warmup_steps": given.pop("warmup_steps", 0) or warmup_ratio}
    if "evaluation_strategy" in given:
        given["eval_strategy"] = given.pop("evaluation_strategy")
    for kind in ("logging", "save", "eval"):
        strategy = given.pop(f"{kind}_strategy", "epoch")
        steps = given.pop(f"{kind}_steps", 500)
        if strategy == "epoch":
            values[f"{kind}_steps"] = "epoch"
        elif strategy == "steps":
            values[f"{kind}_steps"] = steps
    if given.get("max_steps") in (-1, 0):
        del given["max_steps"]
    return values


def _model_options(given: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    qlora = given.pop("bnb_qlora", None)
    if qlora is not None:
        values["quantization_bit"] = 4
        values["quantization_type"] = qlora.get("quant_type") if isinstance(qlora, dict) else next(iter(qlora), None)
    if str(given.pop("prompt_tuning_init", "TEXT")).upper() == "RANDOM":
        given.pop("prompt_tuning_init_text", None)
    if "torch_dtype" in given:
        given["torch_dtype"] = str(given["torch_dtype"]).removeprefix("torch.")
    return values


def _device_options(given: dict[str, Any], gpus: int, follows_gpus: bool, tuner: Tuner) -> dict[str, Any]:
    """Choose the processes and the strategy.

    Several GPUs get FSDP, unless the config chooses a strategy itself or the weights cannot be sharded.
    """
    flags = dict(given.pop("accelerate_launch_args", {}))
    config_file = flags.pop("config_file", None)
    processes = flags.pop("num_processes", None)
    machines = int(flags.get("num_machines", 1))
    if follows_gpus and gpus:
        processes = gpus * machines
    has_strategy = config_file or "deepspeed" in given or flags.keys() & {"use_deepspeed", "use_fsdp", "multi_gpu"}
    is_quantized = given.get("bnb_qlora") or given.get("auto_gptq")
    is_shardable = not (tuner.prepends_tokens or is_quantized or given.get("lora_post_process_for_vllm"))
    is_multi_gpu = gpus and int(processes or 1) > 1
    return {
        "accelerate_config_file": config_file,
        "num_processes": processes,
        "fsdp": "full_shard" if is_multi_gpu and is_shardable and not has_strategy else None,
        "accelerate_launch_args": flags,
    }


def _parse_metadata(source: str) -> dict[str, Any]:
    try:
        return dict(load_json(source))
    except (TypeError, ValueError) as error:
        raise UserError(Problem("job_config_unreadable", source="exp_metadata", reason=error)) from None
