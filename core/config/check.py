"""Turn a flat mapping into `Options`, or into problems that name the option and the fix."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.config.declaration import Declared, declared
from core.config.options import LOW_RANK_OPTIMIZERS, OPTIONS, Options
from core.config.yaml_text import dump_value
from core.data.loss_scale import rule_pattern
from core.data.shapes import SLOT
from core.problems import Problem, UserError

M = TypeVar("M", bound=BaseModel)

# Trainer arguments that Tuneboard sets itself, or that would bypass the encoder, the run folder or the trust rules.
RESERVED_ARGUMENTS = frozenset(
    {
        *("activation_checkpointing", "assistant_only_loss", "auto_find_batch_size", "chat_template_path"),
        *("completion_only_loss", "dataset_kwargs", "deepspeed", "enable_jit_checkpoint", "eos_token", "eval_strategy"),
        *("fsdp", "fsdp_config", "hub_token", "ignore_data_skip", "include_num_input_tokens_seen"),
        *(
            "optim_target_modules",
            "metric_for_best_model",
            "logging_nan_inf_filter",
            "logging_strategy",
            "max_length",
            "model_init_kwargs",
        ),
        *("padding_free", "remove_unused_columns", "push_to_hub", "resume_from_checkpoint", "save_only_model"),
        *("save_strategy", "label_smoothing_factor"),
        *("activation_checkpointing_kwargs", "gradient_checkpointing_kwargs", "activation_offloading"),
        *("dataloader_drop_last", "dataset_text_field", "eval_packing", "packing_strategy", "shuffle_dataset"),
        "truncation_mode",
    }
)
_REQUIRED = [key for key, option in OPTIONS.items() if option.field.is_required()]


def validated(model: type[M], values: Mapping[str, Any]) -> M:
    """An empty value means the default."""
    known = declared(model)
    given = {key: value for key, value in values.items() if value is not None or key not in known}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = {str(detail["loc"][0]): detail["type"] for detail in error.errors()}
        raise UserError(*(_explain(known, key, kind, given.get(key)) for key, kind in faults.items())) from None


def check_options(values: Mapping[str, Any]) -> Options:
    options = validated(Options, values)
    if conflicts := list(_conflicts(options)):
        raise UserError(*conflicts)
    return options


def check_draft(values: Mapping[str, Any]) -> Options:
    """Check a config that is still being written: its required options may be missing."""
    return check_options({**values} | {key: values.get(key) or "?" for key in _REQUIRED})


def asked(options: BaseModel) -> dict[str, Any]:
    """The options that were given, as plain values."""
    values = options.model_dump(mode="json", exclude_unset=True)
    for key in ("dataset", "eval_dataset", "lora_target"):
        if len(values.get(key) or []) == 1 and "," not in values[key][0]:
            values[key] = values[key][0]
    return values


def ineffective(options: BaseModel) -> list[Problem]:
    """A warning for each option that was given but does not matter in this run."""
    values = dict(options)
    return [
        Problem("no_effect", key, key=key, other=other, value=dump_value(values[other]))
        for key, option in declared(type(options)).items()
        if key in options.model_fields_set
        for other, allowed in option.placement.when.items()
        if values[other] not in allowed
    ]


def _explain(known: Mapping[str, Declared], key: str, kind: str, value: Any) -> Problem:
    if key not in known:
        nearest = get_close_matches(key.lower(), known, n=1)
        return Problem("unknown_key_near", key=key, nearest=nearest[0]) if nearest else Problem("unknown_key", key=key)
    if kind == "missing":
        return Problem("option_required", key, key=key, label=known[key].label)
    if kind == "string_too_long":
        return Problem("option_too_long", key, key=key)
    return Problem(
        "bad_value",
        key,
        key=key,
        label=known[key].label,
        value=repr(dump_value(value)[:80]),
        expects=known[key].expects,
    )


def _conflicts(options: Options) -> Iterator[Problem]:
    if options.bf16 is True and options.fp16 is True:
        yield Problem("both_precisions", "fp16")
    if not options.trains_adapter and options.dtype == "float16":
        yield Problem("full_float16", "dtype")
    if isinstance(options.val_size, float) and options.val_size > 1 and not options.val_size.is_integer():
        yield Problem("fractional_count", "val_size", value=options.val_size)
    if options.run_name is not None and not (options.run_name.isprintable() and options.run_name.strip()):
        yield Problem("bad_run_name", "run_name")
    yield from _data_conflicts(options)
    yield from _tuner_conflicts(options)
    try:
        "".encode(options.dataset_encoding or "utf-8")
    except (LookupError, ValueError):
        yield Problem("unknown_encoding", "dataset_encoding", encoding=options.dataset_encoding)
    for key in options.extra_args:
        if key in OPTIONS:
            yield Problem("extra_is_option", "extra_args", key=key)
        elif key in RESERVED_ARGUMENTS:
            yield Problem("extra_is_reserved", "extra_args", key=key)


def _tuner_conflicts(options: Options) -> Iterator[Problem]:
    for key in ("use_dora", "quantization_bit"):
        if options.effective("pissa_init") and getattr(options, key):
            yield Problem("pissa_conflict", key, key=key)
    if options.trains_adapter and options.optim in LOW_RANK_OPTIMIZERS:
        yield Problem("low_rank_optimizer", "optim", optim=options.optim)
    if options.finetuning_type == "prompt" and options.add_special_tokens:
        yield Problem("prompt_adds_no_tokens", "add_special_tokens")
    if options.finetuning_type == "freeze" and not (options.freeze_trainable_layers or options.additional_target):
        yield Problem("nothing_unfrozen", "freeze_trainable_layers")


def _data_conflicts(options: Options) -> Iterator[Problem]:
    if options.train_on_prompt and options.mask_history:
        yield Problem("prompt_and_history", "mask_history")
    if options.streaming and not options.max_steps:
        yield Problem("stream_needs_steps", "max_steps")
    if options.streaming and options.extra_args.get("dataloader_num_workers"):
        yield Problem("extra_is_reserved", "extra_args", key="dataloader_num_workers")
    if (weights := options.interleave_probs) and len(weights) != len(options.dataset):
        yield Problem("weights_count", "interleave_probs", weights=len(weights), sets=len(options.dataset))
    if weights and options.mix_strategy == "concat":
        yield Problem("weights_unused", "mix_strategy")
    template, marker = options.data_formatter_template, options.response_template
    if template and not SLOT.search(template):
        yield Problem("template_no_slots", "data_formatter_template")
    if template and marker and SLOT.sub("\0", template).count(marker) != 1:
        yield Problem("marker_not_once", "response_template", marker=repr(marker))
    for rule in options.loss_scale if isinstance(options.loss_scale, dict) else ():
        try:
            re.compile(rule_pattern(rule) or "")
        except re.error as error:
            yield Problem("bad_pattern", "loss_scale", rule=rule, reason=error)
