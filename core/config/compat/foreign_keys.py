"""Other tools' keys, each with the option that does its job here.

They serve the search, the docs and the hint for an unknown key. Nothing is translated by them, so a key's values may
differ from the option's, or be the opposite. A key that has the option's own name needs no entry.
"""

from core.config.compat import fms, llamafactory_keys
from core.config.options import OPTIONS

# fmt: off
# TRL's trainer configs and script arguments, transformers' TrainingArguments, and PEFT's LoraConfig.
TRL = {
    "activation_checkpointing": "gradient_checkpointing", "assistant_only_loss": "train_on_prompt",
    "attn_implementation": "flash_attn", "beta": "pref_beta", "bnb_4bit_quant_type": "quantization_type",
    "chat_template_path": "chat_template", "completion_only_loss": "train_on_prompt", "dataset_name": "dataset",
    "dataset_streaming": "streaming", "dataset_text_field": "columns", "desirable_weight": "kto_chosen_weight",
    "eos_token": "special_tokens", "eval_on_start": "eval_first_step", "eval_strategy": "eval_steps",
    "fsdp_config": "fsdp", "init_lora_weights": "pissa_init", "load_in_4bit": "quantization_bit",
    "load_in_8bit": "quantization_bit", "logging_strategy": "logging_steps",
    "lora_modules_to_save": "additional_target", "lora_r": "lora_rank", "lora_target_modules": "lora_target",
    "loss_type": "pref_loss", "max_length": "cutoff_len", "modules_to_save": "additional_target",
    "pad_token": "special_tokens", "padding_free": "fast_path", "project": "experiment", "r": "lora_rank",
    "reward_model_name_or_path": "reward_model", "save_strategy": "save_steps",
    "shuffle_dataset": "train_sampling_strategy", "target_modules": "lora_target", "test_split_size": "val_size",
    "truncation_mode": "long_examples", "undesirable_weight": "kto_rejected_weight",
    "use_bnb_nested_quant": "double_quantization", "use_liger_kernel": "fast_path", "use_peft": "finetuning_type",
}
# ms-swift 4.6
MS_SWIFT = {
    "adapters": "adapter_name_or_path", "agent_template": "tools_prompt", "attn_impl": "flash_attn",
    "beta": "pref_beta", "bnb_4bit_quant_type": "quantization_type",
    "bnb_4bit_use_double_quant": "double_quantization", "custom_dataset_info": "dataset_dir",
    "data_seed": "dataset_seed", "desirable_weight": "kto_chosen_weight",
    "early_stop_interval": "early_stopping_steps", "external_plugins": "reward_file",
    "freeze_aligner": "freeze_multi_modal_projector", "freeze_parameters_ratio": "freeze_trainable_layers",
    "freeze_vit": "freeze_vision_tower", "init_weights": "pissa_init", "interleave_prob": "interleave_probs",
    "lorap_lr_ratio": "loraplus_lr_ratio", "loss_type": "pref_loss", "max_length": "cutoff_len",
    "max_pixels": "image_max_pixels", "model": "model_name_or_path", "modules_to_save": "additional_target",
    "new_special_tokens": "add_special_tokens", "quant_bits": "quantization_bit",
    "quant_method": "quantization_method", "rlhf_type": "stage", "rpo_alpha": "pref_ftx",
    "sequence_parallel_size": "sp_size", "shuffle_buffer_size": "buffer_size", "split_dataset_ratio": "val_size",
    "stopping_strategy": "mix_strategy", "system": "default_system", "target_modules": "lora_target",
    "template": "chat_template", "torch_dtype": "dtype", "train_dataloader_shuffle": "train_sampling_strategy",
    "truncation_strategy": "long_examples", "tuner_type": "finetuning_type",
    "undesirable_weight": "kto_rejected_weight", "use_galore": "optim", "use_hf": "model_hub",
    "val_dataset": "eval_dataset",
    **dict.fromkeys(("padding_free", "tuner_backend", "use_liger_kernel"), "fast_path"),
}
# Axolotl 0.19
AXOLOTL = {
    "adapter": "finetuning_type", "attn_implementation": "flash_attn", "base_model": "model_name_or_path",
    "chat_template_jinja": "chat_template", "context_parallel_size": "cp_size",
    "curriculum_sampling": "train_sampling_strategy", "datasets": "dataset",
    "default_system_message": "default_system", "do_causal_lm_eval": "predict_with_generate",
    "dpo_loss_type": "pref_loss", "early_stopping_patience": "early_stopping_steps", "evals_per_epoch": "eval_steps",
    "excess_length_strategy": "long_examples", "field_instruction": "columns", "field_messages": "columns",
    "field_output": "columns", "flash_attention": "flash_attn", "freeze_mm_modules": "freeze_vision_tower",
    "fsdp_config": "fsdp", "fsdp_version": "fsdp", "gpu_memory_limit": "max_memory", "image_size": "image_max_pixels",
    "kto_desirable_weight": "kto_chosen_weight", "kto_undesirable_weight": "kto_rejected_weight",
    "load_in_4bit": "quantization_bit", "load_in_8bit": "quantization_bit", "lora_model_dir": "adapter_name_or_path",
    "lora_modules_to_save": "additional_target", "lora_r": "lora_rank", "lora_target_linear": "lora_target",
    "lora_target_modules": "lora_target", "lr_scheduler": "lr_scheduler_type",
    "micro_batch_size": "per_device_train_batch_size", "mlflow_experiment_name": "experiment",
    "num_epochs": "num_train_epochs", "num_generation_samples": "eval_samples", "optimizer": "optim",
    "orpo_alpha": "pref_beta", "peft_init_lora_weights": "pissa_init", "peft_use_dora": "use_dora",
    "peft_use_rslora": "use_rslora", "resize_token_embeddings_to_32x": "embedding_size_multiple_of",
    "revision_of_model": "model_revision", "rl": "stage", "rl_beta": "pref_beta", "roles_to_train": "train_on_prompt",
    "sample_packing": "packing", "saves_per_epoch": "save_steps", "sdp_attention": "flash_attn",
    "sequence_len": "cutoff_len", "sequence_parallel_degree": "cp_size",
    "streaming_multipack_buffer_size": "buffer_size", "test_datasets": "eval_dataset",
    "tokenizer_config": "tokenizer_name_or_path", "tokens": "add_special_tokens",
    "train_on_inputs": "train_on_prompt", "use_mlflow": "report_to", "use_tensorboard": "report_to",
    "use_trackio": "report_to", "use_wandb": "report_to", "val_set_size": "val_size", "wandb_name": "run_name",
    "wandb_project": "experiment", "s2_attention": "shift_attn",
    **dict.fromkeys(("cut_cross_entropy", "liger_fused_linear_cross_entropy", "lora_mlp_kernel"), "fast_path"),
}
# fmt: on
# For these two, most entries come from the tables by which their configs are translated.
LLAMAFACTORY = {
    **{key: name for key, name in llamafactory_keys.RENAMED.items() if name in OPTIONS},
    **{key: name for key, values in llamafactory_keys.SWITCHES.items() for name in values},
    **{f"use_{optimizer}": "optim" for optimizer in llamafactory_keys.LOW_RANK_SETTINGS},
    **{f"{optimizer}_rank": "optim_args" for optimizer in llamafactory_keys.LOW_RANK_SETTINGS},
    **dict.fromkeys(llamafactory_keys.TRAINER_ARGUMENTS, "extra_args"),
    **dict.fromkeys(llamafactory_keys.FAST_KERNELS, "fast_path"),
    "evaluation_strategy": "eval_steps",
    "media_dir": "dataset_dir",
    "pure_bf16": "dtype",
    "template": "chat_template",
    "tool_format": "tools_prompt",
}
FMS = {
    **fms.RENAMED,
    **dict.fromkeys(fms.COLUMN_KEYS, "columns"),
    **dict.fromkeys(("fast_kernels", "fused_lora", "padding_free"), "fast_path"),
    "bnb_qlora": "quantization_bit",
    "peft_method": "finetuning_type",
    "trackers": "report_to",
    "use_flash_attn": "flash_attn",
}
TOOLS = (TRL, MS_SWIFT, AXOLOTL, LLAMAFACTORY, FMS)


def foreign_keys_of(name: str) -> list[str]:
    """An option's keys in the other tools, sorted."""
    return sorted({key for tool in TOOLS for key, option in tool.items() if option == name})
