"""Tables of LLaMA-Factory's keys, for those that are not options of the same name."""

from typing import Any

# fmt: off
RENAMED = {
    "activation_checkpointing": "gradient_checkpointing", "checkpoint_dir": "adapter_name_or_path",
    "dpo_beta": "pref_beta", "dpo_ftx": "pref_ftx", "dpo_loss": "pref_loss", "evaluation_strategy": "eval_strategy",
    "freeze_extra_modules": "additional_target", "image_resolution": "image_max_pixels", "kto_beta": "pref_beta",
    "master_addr": "main_process_ip", "master_port": "main_process_port",
    "name_module_trainable": "freeze_trainable_modules", "new_special_tokens": "add_special_tokens",
    "no_cuda": "use_cpu", "num_layer_trainable": "freeze_trainable_layers", "orpo_beta": "pref_beta",
    "project": "experiment", "system_prompt": "default_system",
}
# Values that Tuneboard spells differently. None is the option's default.
VALUE_ALIASES: dict[str, dict[str, Any]] = {
    "flash_attn": {"true": "fa2", "false": "disabled", "off": "disabled"},
    "loraplus_lr_ratio": {"0": None},
    "max_steps": {"-1": None},
    "neftune_noise_alpha": {"0": None},
    "optim": {"adamw_hf": "adamw_torch", "adamw_bnb_8bit": "adamw_8bit"},
    "quantization_bit": {"none": None},
    "quantization_method": {"bitsandbytes": "bnb"},
    "rope_scaling": {"none": None},
}
# Boolean keys, and the options that each sets when it is on.
SWITCHES: dict[str, dict[str, Any]] = {
    "disable_gradient_checkpointing": {"gradient_checkpointing": False},
    "disable_shuffling": {"train_sampling_strategy": "sequential"},
    "neat_packing": {"packing": True},
}
# Other programs' fast kernels. The fast path does their job.
FAST_KERNELS = ("enable_liger_kernel", "use_liger_kernel", "use_unsloth", "use_v1_kernels")
# For use_galore and use_apollo: each setting's name in optim_args, and LLaMA-Factory's default.
LOW_RANK_SETTINGS = {
    "galore": {"rank": ("rank", 16), "update_interval": ("update_proj_gap", 200), "scale": ("scale", 2.0),
               "proj_type": ("proj_type", "std")},
    "apollo": {"rank": ("rank", 16), "update_interval": ("update_proj_gap", 200), "scale": ("scale", 32.0),
               "proj_type": ("proj_type", "std"), "proj": ("proj", "random"), "scale_type": ("scale_type", "channel")},
}
# Keys that go to extra_args.
TRAINER_ARGUMENTS = (
    "adam_beta1", "adam_beta2", "adam_epsilon", "data_seed", "full_determinism", "lr_scheduler_kwargs", "tf32",
)
UNSUPPORTED_TRACKERS = (
    "all", "azure_ml", "clearml", "codecarbon", "comet_ml", "dagshub", "dvclive", "neptune", "swanlab",
)

# Keys that need no warning: whatever their value, the run does what they are for.
ALREADY_HANDLED = (
    "compute_accuracy", "create_new_adapter", "ddp_find_unused_parameters", "ddp_timeout", "do_eval",
    "include_effective_tokens_per_second", "include_num_input_tokens_seen", "low_cpu_mem_usage", "overwrite_cache",
    "remove_unused_columns", "resize_vocab", *FAST_KERNELS,
)
# Keys that are honoured only with these values. Any other key is honoured when it is off.
SUPPORTED_VALUES = {
    "apollo_target": ("all",), "export_device": ("auto",),
    "freeze_trainable_modules": ("all",), "galore_target": ("all",), "greater_is_better": ("false",),
    "ignore_pad_token_for_loss": ("true",), "metric_for_best_model": ("loss", "eval_loss"),
    "save_safetensors": ("true",), "use_fast_tokenizer": ("true",),
}
# Keys that would change the result if they were ignored. They stop the run, where the others warn.
REFUSED = (
    "add_tokens", "apollo_target", "dpo_label_smoothing", "export_quantization_bit", "freeze_language_model",
    "freeze_trainable_modules", "galore_target", "label_smoothing_factor", "ld_alpha", "mixture_of_depths",
    "new_special_tokens_config", "pref_bco_weight", "ref_model", "ref_model_adapters", "resume_from_checkpoint",
    "tokenized_path", "train_from_scratch", "use_adam_mini", "use_asft_loss", "use_badam",
    "use_dft_loss", "use_eaft_loss", "use_llama_pro", "use_muon",
)
_UNSUPPORTED = (
    "adapter_folder", "asft_alpha", "audio_sampling_rate", "auto_find_batch_size", "crop_to_patches",
    "data_shared_file_system", "disable_tqdm", "do_predict", "do_sample", "eaft_alpha",
    "enable_torch_profiler", "eval_accumulation_steps", "eval_delay", "eval_num_beams", "eval_on_each_dataset",
    "eval_on_start", "export_legacy_format", "fp8", "fsdp_config", "gradient_checkpointing_kwargs", "group_by_length",
    "hf_hub_token", "image_do_pan_and_scan", "image_min_pixels", "infer_backend", "infer_dtype", "init_special_tokens",
    "length_penalty", "local_rank", "log_level", "logging_dir", "logging_first_step", "loraplus_lr_embedding",
    "max_length", "max_new_tokens", "media_dir", "module_dropout", "moe_aux_loss_coef", "ms_hub_token", "num_beams",
    "offload_folder", "om_hub_token", "per_device_eval_batch_size", "preserve_thinking", "print_param_status",
    "pure_bf16", "push_to_hub", "quantization_device_map", "ref_model_quantization_bit", "repetition_penalty",
    "save_on_each_node", "save_only_model", "skip_special_tokens", "split_special_tokens", "tool_format", "top_k",
    "top_p", "torch_empty_cache_steps", "use_audio_in_video", "use_cache", "use_hyper_parallel", "use_kt",
    "use_kv_cache", "use_mca", "use_reentrant_gc", "use_swanlab", "use_unsloth_gc",
)
_UNSUPPORTED_PREFIXES = (
    "apollo_", "badam_", "dataloader_", "ddp_", "export_quantization_", "fp8_", "galore_", "hub_", "hyper_parallel_",
    "kt_", "oft_", "ppo_", "preprocessing_", "profile", "ray_", "reward_model_", "sglang_", "swanlab_", "upcast_",
    "video_", "vllm_",
)
# fmt: on


def is_known(key: str) -> bool:
    """Whether a key is one of LLaMA-Factory's that has no option of its own here."""
    listed = (*ALREADY_HANDLED, *SUPPORTED_VALUES, *REFUSED, *_UNSUPPORTED, *TRAINER_ARGUMENTS)
    return key in listed or key.startswith(_UNSUPPORTED_PREFIXES)
