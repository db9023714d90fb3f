"""Tell from a `config.json` how a checkpoint comes quantized, and whether it is dequantized as it loads."""

from collections.abc import Mapping
from typing import Any

Settings = Mapping[str, Any]  # a `quantization_config`


def quantized_by(config: Mapping[str, Any]) -> str | None:
    """The quantization method of a checkpoint that stays quantized once it is loaded."""
    settings = quantization_of(config)
    return method_of(settings) if settings and not is_dequantized(settings) else None


def quantization_of(config: Mapping[str, Any]) -> Settings:
    """The `quantization_config`. Empty for a checkpoint that is not quantized."""
    return config.get("quantization_config") or (config.get("text_config") or {}).get("quantization_config") or {}


def method_of(settings: Settings) -> str:
    """The quantization method. Old bitsandbytes checkpoints name none."""
    return str(settings.get("quant_method", "bitsandbytes")).lower()


def is_dequantized(settings: Settings) -> bool:
    """Whether it loads as plain weights. MXFP4 and FP8 do, as their kernels lack a backward pass and need new GPUs."""
    method = method_of(settings)
    if method == "compressed-tensors":
        schemes = _weight_schemes(settings)
        is_fp8 = all((scheme.get("type"), scheme.get("num_bits")) == ("float", 8) for scheme in schemes)
        is_sparse = (settings.get("sparsity_config") or {}).get("format", "dense") != "dense"
        return bool(schemes) and is_fp8 and not is_sparse and not settings.get("transform_config")
    return method in ("mxfp4", "fp8")


def block_size_of(settings: Settings) -> tuple[int, int] | None:
    """The rows and columns that share a scale, if FP8 weights are scaled by blocks."""
    sizes = [
        settings.get("weight_block_size"),
        *(scheme.get("block_structure") for scheme in _weight_schemes(settings)),
    ]
    return next(((size[0], size[1]) for size in sizes if isinstance(size, list | tuple)), None)


def _weight_schemes(settings: Settings) -> list[Settings]:
    """How compressed-tensors has quantized the weights of each group of layers."""
    groups = (settings.get("config_groups") or {}).values()
    return [(group.get("weights") or {}) if isinstance(group, dict) else {} for group in groups]
