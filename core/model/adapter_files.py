"""The names of a PEFT adapter's files. PEFT's own constants cannot be imported without torch."""

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
