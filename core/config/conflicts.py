"""Combinations of options that cannot work, whatever the model and the data."""

import re
from collections.abc import Iterator

from core.config.devices import device_conflicts
from core.config.expressions import RULE_METRICS, expression_problems
from core.config.options import LOW_RANK_OPTIMIZERS, OPTIONS, Options
from core.config.patterns import SLOT, pattern_fault, rule_pattern
from core.problems import Problem

# Trainer arguments that Tuneboard sets itself, or that would bypass the encoder, the run folder or the trust rules.
RESERVED_ARGUMENTS = frozenset({
    "accelerator_config", "activation_checkpointing", "activation_checkpointing_kwargs", "activation_offloading",
    "assistant_only_loss", "auto_find_batch_size", "chat_template_path", "completion_only_loss", "dataloader_drop_last",
    "dataset_kwargs", "dataset_text_field", "deepspeed", "enable_jit_checkpoint", "eos_token", "eval_on_start",
    "eval_packing", "eval_strategy", "fsdp", "fsdp_config", "generation_batch_size", "gradient_checkpointing_kwargs",
    "hub_token", "ignore_data_skip", "include_num_input_tokens_seen", "label_smoothing_factor", "log_completions",
    "log_completions_hub_repo", "logging_nan_inf_filter", "logging_strategy", "max_length", "metric_for_best_model",
    "model_init_kwargs", "num_generations_eval", "num_iterations", "optim_target_modules", "packing_strategy",
    "padding_free", "parallelism_config", "precompute_ref_log_probs", "push_to_hub", "remove_unused_columns",
    "resume_from_checkpoint", "save_on_each_node", "save_only_model", "save_strategy", "shuffle_dataset",
    "steps_per_generation", "sync_ref_model", "teacher_model_init_kwargs", "teacher_model_name_or_path",
    "teacher_model_revision", "truncation_mode",
})  # fmt: skip
# Rollouts do not follow these. Only a new run is refused for one, so that a stored run still opens and resumes.
UNFOLLOWED_ARGUMENTS = frozenset(
    {"chat_template_kwargs", "use_transformers_continuous_batching", "use_transformers_paged", "use_vllm"}
)
_MEMORY_SIZE = re.compile(r"\d+(\.\d+)?[KMG]i?B")


def conflicts(options: Options) -> Iterator[Problem]:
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
    yield from _stage_conflicts(options)
    yield from _model_conflicts(options)
    yield from device_conflicts(options)
    for expression in options.rules:
        yield from expression_problems(expression, RULE_METRICS, "rules")
    if options.callbacks and not options.trust_remote_code:
        yield Problem("callbacks_need_consent", "trust_remote_code", names=", ".join(options.callbacks))
    if options.target_loss and options.stage_spec.has_rewards:
        yield Problem("loss_is_no_target", "target_loss")
    if options.effective("lora_post_process_for_vllm") and (options.pissa_init or not options.is_plain_lora):
        yield Problem("vllm_takes_lora", "lora_post_process_for_vllm")
    encodings = options.dataset_encoding
    for encoding in encodings.values() if isinstance(encodings, dict) else [encodings]:
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            yield Problem("unknown_encoding", "dataset_encoding", encoding=encoding)
    for key in options.extra_args:
        if key in OPTIONS:
            yield Problem("extra_is_option", "extra_args", key=key)
        elif key in RESERVED_ARGUMENTS:
            yield Problem("extra_is_reserved", "extra_args", key=key)


def _tuner_conflicts(options: Options) -> Iterator[Problem]:
    yield from options.tuner.conflicts(options)
    if options.trains_adapter and options.optim in LOW_RANK_OPTIMIZERS:
        yield Problem("low_rank_optimizer", "optim", optim=options.optim)


def _data_conflicts(options: Options) -> Iterator[Problem]:
    if options.train_on_prompt and options.mask_history:
        yield Problem("prompt_and_history", "mask_history")
    if options.streaming and not options.max_steps:
        yield Problem("stream_needs_steps", "max_steps")
    if options.streaming and options.extra_args.get("dataloader_num_workers"):
        yield Problem("extra_is_reserved", "extra_args", key="dataloader_num_workers")
    weights = options.interleave_probs
    if weights and len(weights) != len(options.dataset):
        yield Problem("weights_count", "interleave_probs", weights=len(weights), sets=len(options.dataset))
    if weights and options.mix_strategy == "concat":
        yield Problem("weights_unused", "mix_strategy")
    template = options.data_formatter_template
    marker = options.response_template
    if template and not SLOT.search(template):
        yield Problem("template_no_slots", "data_formatter_template")
    if template and marker and SLOT.sub("\0", template).count(marker) != 1:
        yield Problem("marker_not_once", "response_template", marker=repr(marker))
    loss_rules = options.loss_scale if isinstance(options.loss_scale, dict) else {}
    for rule in loss_rules:
        if fault := pattern_fault(rule_pattern(rule) or ""):
            yield Problem("bad_pattern", "loss_scale", rule=rule, reason=fault)


def _stage_conflicts(options: Options) -> Iterator[Problem]:
    yield from options.stage_spec.conflicts(options)
    if not options.is_online:
        return
    if options.tuner.prepends_tokens:
        yield Problem("prompt_not_online", "finetuning_type", stage=options.stage)
    if not options.stage_spec.has_rewards:
        return
    if options.reward_file and not options.trust_remote_code:
        yield Problem("reward_needs_consent", "trust_remote_code", path=options.reward_file)
    known = [*options.builtin_rewards, "model"] if options.reward_model else options.builtin_rewards
    if not options.reward_file:  # Its functions' names are not known until it is imported.
        for name in options.reward_weights.keys() - known:
            yield Problem("unknown_reward", "reward_weights", name=name, known=", ".join(known))
    if fault := pattern_fault(options.reward_pattern or ""):
        yield Problem("bad_pattern", "reward_pattern", rule=options.reward_pattern, reason=fault)


def _model_conflicts(options: Options) -> Iterator[Problem]:
    method = options.effective("quantization_method")
    if method == "hqq" and options.device_map:
        yield Problem("hqq_on_one_device", "device_map")
    if method not in ("bnb", "hqq") and options.quantization_bit != 8:
        yield Problem("only_eight_bits", "quantization_bit", method=method)
    if options.quantization_bit and not options.trains_adapter:
        yield Problem("quantized_needs_lora", "quantization_bit")
    if options.effective("use_dora") and (options.quantization_bit, method) == (8, "bnb"):
        yield Problem("dora_not_in_8_bits", "use_dora")
    for device, size in options.max_memory.items():
        if not (device.isdecimal() or device in ("cpu", "mps")) or not _MEMORY_SIZE.fullmatch(size):
            yield Problem("bad_memory_limit", "max_memory", device=device, size=size)
