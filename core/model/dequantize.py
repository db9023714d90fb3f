"""Load an MXFP4 or FP8 checkpoint as a plain model, which can then be trained, merged, saved or quantized anew.

transformers' own `dequantize=True` cannot be combined with bitsandbytes, and fails on a matrix whose size is no
multiple of the block's.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers import GenerationConfig, PreTrainedConfig
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

from core.model.private.transformers import LazyWeight
from core.model.quantized_formats import Settings, block_size_of
from core.model.source import ModelSource
from core.model.weight_files import weight_files

_FP8_SCALES = ("_scale_inv", "_scale")  # after the weight's name. Despite the first name, both multiply the weight.
_ACTIVATION_SCALES = ("activation_scale", ".input_scale", ".k_scale", ".v_scale")
_Read = Callable[[], torch.Tensor]


def load_dequantized(
    auto_class: Any, source: ModelSource, settings: Settings, config: PreTrainedConfig, **kwargs: Any
) -> tuple[Any, dict[str, Any]]:
    """`from_pretrained` with its loading info. Each weight is dequantized only as it is loaded."""
    for part in (config, config.get_text_config(decoder=True)):
        vars(part).pop("quantization_config", None)
    with torch.device("meta"):  # An auto class takes no `state_dict`, so let it choose the class first.
        empty = auto_class.from_config(config, trust_remote_code=source.trust_remote_code)
    if (source.folder / "generation_config.json").exists():
        kwargs["generation_config"] = GenerationConfig.from_pretrained(source.folder)
    weights = _plain_weights(source.folder, settings)
    model, info = type(empty).from_pretrained(
        None, config=empty.config, state_dict=weights, output_loading_info=True, **kwargs
    )
    model.name_or_path = model.config.name_or_path = source.name
    return model, info


def _plain_weights(folder: Path, settings: Settings) -> dict[str, Any]:
    """The state dict that the checkpoint would have if it were not quantized."""
    stored: dict[str, Any] = {}
    readers: dict[str, _Read] = {}
    for path in weight_files(folder):
        file = safe_open(path, "pt")
        for name in file.keys():  # noqa: SIM118
            stored[name] = file.get_slice(name)
            readers[name] = partial(file.get_tensor, name)

    plain = {name: weight for name, weight in stored.items() if not name.endswith(_ACTIVATION_SCALES)}
    for name, weight in stored.items():
        stem = name.removesuffix("_blocks")
        scale = next((name + suffix for suffix in _FP8_SCALES if name + suffix in stored), None)
        is_fp8 = weight.get_dtype().startswith(("F8_E4", "F8_E5"))
        if stem != name and f"{stem}_scales" in stored:
            del plain[name], plain[f"{stem}_scales"]
            plain[stem] = LazyWeight(partial(_from_mxfp4, readers[name], readers[f"{stem}_scales"]))
        elif is_fp8 and scale:
            del plain[scale]
            plain[name] = LazyWeight(partial(_from_fp8, name, readers[name], readers[scale], block_size_of(settings)))
        elif is_fp8:
            raise ValueError(f"its FP8 weight {name} has no scale")
        elif scale and name.endswith(".weight"):
            raise ValueError(f"its weight {name} has a scale, but is not in FP8")
    return plain


def _from_mxfp4(read_blocks: _Read, read_scales: _Read) -> torch.Tensor:
    """Dequantize to bfloat16, which holds every MXFP4 value exactly."""
    return convert_moe_packed_tensors(read_blocks(), read_scales(), dtype=torch.bfloat16)


def _from_fp8(name: str, read_weight: _Read, read_scale: _Read, block: tuple[int, int] | None) -> torch.Tensor:
    """Dequantize to float32.

    There may be a scale for the whole matrix, for each row, or for each block. The last blocks may be partial.
    """
    weight, stored_scale = read_weight().float(), read_scale()
    scale = (stored_scale.float() - 127).exp2() if stored_scale.dtype == torch.uint8 else stored_scale.float()
    scale = scale.reshape(*scale.shape, *[1] * (weight.ndim - scale.ndim))
    for axis in (-2, -1):
        size, count = weight.shape[axis], scale.shape[axis]
        if count in (1, size):
            continue
        length = block[axis] if block else size // count
        if not length or count != -(-size // length) or (not block and size % count):
            raise ValueError(f"the scales of {name} do not fit its shape")
        scale = scale.repeat_interleave(length, axis).narrow(axis, 0, size)
    return weight.mul_(scale)
