"""Translate LLaMA-Factory's training and export configs to options. Tuneboard's own configs pass through unchanged."""

from collections.abc import Mapping
from typing import Any

from core.config.compat import llamafactory_keys as keys
from core.config.declaration import declared
from core.config.job_options import ExportOptions
from core.config.options import OPTIONS
from core.config.yaml_text import dump_value, typed_value
from core.hardware import Machine
from core.problems import Problem, UserError

Values = dict[str, Any]
_OFF = ("", "0", "0.0", "false", "no", "none", "off", "[]")
_DEFAULTS = {
    "learning_rate": 5e-5,
    "num_train_epochs": 3,
    "lr_scheduler_type": "linear",
    "warmup_ratio": 0,
    "lora_rank": 8,
    "val_size": 0,
    "load_best_model_at_end": False,
    "cutoff_len": 2048,
    "long_examples": "truncate",
    "pref_beta": 0.1,
    "kto_rejected_weight": 1,
}


def from_llamafactory(config: Mapping[str, Any]) -> tuple[Values, list[Problem]]:
    """Return a training config as options, and warnings that name every key that is not honoured."""
    if is_export(config):
        raise UserError(Problem("is_an_export"))
    values = _renamed(config)
    values.pop("export_dir", None)
    is_llamafactory = "do_train" in values
    if is_llamafactory and _is_off(values.pop("do_train")):
        raise UserError(Problem("trains_nothing"))
    _translate_values(values)
    _translate_switches(values)
    _translate_kernels(values, is_llamafactory)
    ignored = [*_translate_schedule(values), *_translate_trackers(values)]
    _move_to_extra_args(values)
    warnings = _pop_template(values)
    continues_adapter = not _is_off(values.get("adapter_name_or_path")) and _is_off(values.get("create_new_adapter"))
    if is_llamafactory and continues_adapter:
        warnings.append(Problem("adapter_is_merged", "adapter_name_or_path"))
    warnings += _pop_unsupported(values, ignored)
    if is_llamafactory:
        values |= _missing_defaults(values)
    return values, warnings


def is_export(config: Mapping[str, Any]) -> bool:
    return bool(config.get("export_dir"))


def export_from_llamafactory(config: Mapping[str, Any]) -> tuple[str, str | None, Values, list[Problem]]:
    """Return an export config's trained folder, its base model if that is named, the options, and the warnings."""
    values = _renamed(config)
    model = values.pop("model_name_or_path", None)
    adapter = values.pop("adapter_name_or_path", None)
    if not (adapter or model):
        raise UserError(Problem("export_names_nothing"))
    if "infer_dtype" in values:
        values["export_dtype"] = values.pop("infer_dtype")
    # What was trained, and how, is known from its folder.
    values.pop("finetuning_type", None)
    values.pop("stage", None)
    loading_keys = ("trust_remote_code", "cache_dir", "model_revision", "flash_attn")
    ignored = [key for key in loading_keys if not _is_off(values.pop(key, None))]
    export_options = {key: values.pop(key) for key in declared(ExportOptions) if key in values}
    warnings = [*_pop_template(values), *_pop_unsupported(values, ignored)]
    base = model if adapter else None
    return str(adapter or model), base, values | export_options, warnings


def _as_text(value: Any) -> str:
    return dump_value(value).strip().lower()


def _is_off(value: Any) -> bool:
    return _as_text(value) in _OFF


def _renamed(config: Mapping[str, Any]) -> Values:
    """A copy of the config, with each renamed key under its new name."""
    values = dict(config)
    for old, new in keys.RENAMED.items():
        if (value := values.pop(old, None)) is None:
            continue
        if values.get(new) is not None and _as_text(values[new]) != _as_text(value):
            raise UserError(Problem("two_names", key=old, other=new))
        values[new] = value
    return values


def _translate_values(values: Values) -> None:
    for key, aliases in keys.VALUE_ALIASES.items():
        value = _as_text(values.get(key))
        if value in aliases:
            values[key] = aliases[value]


def _translate_switches(values: Values) -> None:
    """Replace the keys that turn a feature on with the options that do so here."""
    for key, options in keys.SWITCHES.items():
        if not _is_off(values.pop(key, None)):
            values |= options
    if _as_text(values.get("stage")) == "orpo":
        values |= {"stage": "dpo", "pref_loss": "orpo"}
    if not _is_off(values.get("pure_bf16")):
        values["bf16"] = True  # Full weights stay in float32, so the key is still named among the ignored.
    for optimizer, settings in keys.LOW_RANK_SETTINGS.items():
        arguments = []
        for suffix, (argument, default) in settings.items():
            value = values.pop(f"{optimizer}_{suffix}", None) or default
            arguments.append(f"{argument}={value}")
        if not _is_off(values.pop(f"use_{optimizer}", None)):
            values |= {"optim": f"{optimizer}_adamw", "optim_args": ", ".join(arguments)}
    sharding = _as_text(values.get("fsdp"))
    if sharding.startswith("full_shard "):
        values["fsdp"] = "full_shard_offload" if "offload" in sharding else "full_shard"


def _translate_kernels(values: Values, is_llamafactory: bool) -> None:
    """Let a config that asks for fast kernels take the fast path, from which its `flash_attn` would keep it."""
    asking = (*keys.FAST_KERNELS, "shift_attn") if is_llamafactory else keys.FAST_KERNELS
    is_allowed = values.get("fast_path") is None or not _is_off(values["fast_path"])
    if is_allowed and not all(_is_off(values.get(key)) for key in asking):
        values.pop("flash_attn", None)


def _translate_schedule(values: Values) -> list[str]:
    """Translate the warm-up and the intervals of logging, saving and validation. Returns the keys that are ignored."""
    if _as_text(values.get("warmup_steps")) == "0" and values.get("warmup_ratio") is not None:
        del values["warmup_steps"]
    ignored = []
    validates = values.get("eval_dataset") or values.get("val_size")
    for kind in ("logging", "save", "eval"):
        strategy = _as_text(values.pop(f"{kind}_strategy", None))
        steps_key = f"{kind}_steps"
        if strategy == "epoch":
            values[steps_key] = "epoch"
        elif strategy not in ("", "steps") and (kind != "eval" or validates):
            ignored.append(f"{kind}_strategy")
        if _as_text(values.get(steps_key)).startswith("0."):  # a share of the run
            del values[steps_key]
            ignored.append(steps_key)
    return ignored


def _translate_trackers(values: Values) -> list[str]:
    """Drop the trackers that Tuneboard lacks from `report_to`. Returns what is ignored."""
    names = [name.strip() for name in dump_value(values.get("report_to")).split(",")]
    unsupported = [name for name in names if name in keys.UNSUPPORTED_TRACKERS]
    if not unsupported:
        return []
    values["report_to"] = [name for name in names if name not in unsupported] or None
    return [f"report_to: {', '.join(unsupported)}"]


def _move_to_extra_args(values: Values) -> None:
    given = [key for key in keys.TRAINER_ARGUMENTS if values.get(key) is not None]
    if not given:
        return
    moved = {key: typed_value(key, values.pop(key)) for key in given}
    extra_args = values.get("extra_args")
    values["extra_args"] = moved | extra_args if isinstance(extra_args, dict) else moved


def _pop_template(values: Values) -> list[Problem]:
    """Remove `template`, with a warning that the model's own is used, unless `chat_template` names another."""
    name = values.pop("template", None)
    if not name or values.get("chat_template"):
        return []
    return [Problem("template_is_own", "chat_template", name=name)]


def _pop_unsupported(values: Values, ignored: list[str]) -> list[Problem]:
    """Remove LLaMA-Factory's remaining keys. One that is not honoured is refused, or joins `ignored` in a warning."""
    remaining = {key: values.pop(key) for key in list(values) if keys.is_known(key)}
    unsupported = [key for key, value in remaining.items() if not _is_honoured(key, value)]
    if refused := [key for key in unsupported if key in keys.REFUSED]:
        raise UserError(Problem("keys_refused", keys=", ".join(refused)))
    if not (ignored or unsupported):
        return []
    return [Problem("keys_unused", keys=", ".join(ignored + unsupported))]


def _is_honoured(key: str, value: Any) -> bool:
    """Whether a key asks for nothing, or for what a run does anyway."""
    if value is None or key in keys.ALREADY_HANDLED:
        return True
    if key in keys.SUPPORTED_VALUES:
        return _as_text(value) in keys.SUPPORTED_VALUES[key]
    return _is_off(value)


def _missing_defaults(values: Values) -> Values:
    """LLaMA-Factory's defaults for the options that apply and are not given, so that a file trains as it did there."""
    defaults: Values = dict(_DEFAULTS)
    uses_all_gpus = _is_off(values.get("use_cpu")) and not values.get("gpu_ids")
    gpus = len(Machine.this().devices) if uses_all_gpus else 0
    if gpus > 1:
        defaults["num_processes"] = gpus
    given = {key: value for key, value in values.items() if value is not None}
    resolved = {name: option.default for name, option in OPTIONS.items()} | defaults | given
    return {key: value for key, value in defaults.items() if key not in given and OPTIONS[key].applies(resolved)}
