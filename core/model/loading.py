"""Load a model's weights."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import torch
import transformers
from transformers import PreTrainedModel
from transformers.utils import logging

from core.config.declaration import AUTO
from core.config.families import Family, family_of
from core.config.options import Options
from core.hardware import free_ram
from core.model.dequantize import load_dequantized
from core.model.description import explain_load_errors, load_config
from core.model.embeddings import embedding_layers
from core.model.lora_targets import default_layers, features_of, fused_experts, linear_layers
from core.model.memory import ModelShape
from core.model.private.bitsandbytes import disable_cpu_repacking, int8_weights
from core.model.quantized_formats import is_dequantized, quantization_of
from core.model.source import MODEL_OPTION, ModelSource
from core.problems import Problem, UserError

_ATTENTION = {"disabled": "eager", "sdpa": "sdpa", "fa2": "flash_attention_2", "fa3": "flash_attention_3"}


def load_model(source: ModelSource, dtype: str, options: Options | None = None, device: str = "cpu") -> PreTrainedModel:
    """Load the model with its family's auto class.

    A run's `options` give the RoPE scaling, the quantization, the device map and the attention implementation.
    """
    config = load_config(source, options)
    family = family_of(config.to_dict())
    kwargs: dict[str, Any] = {"device_map": device, "dtype": getattr(torch, dtype), "config": config}
    hqq_bits = options and options.effective("quantization_method") == "hqq" and options.quantization_bit
    if hqq_bits:
        kwargs["device_map"] = "cpu"
    elif options and options.effective("quantization_bit"):
        kwargs["quantization_config"] = _quantization_config(options, dtype)
    if options and options.device_map:
        kwargs |= {"device_map": options.device_map, "max_memory": _max_memory(options, device)}
    if device == "meta":  # The `kernels` library refuses that device.
        kwargs["use_kernels"] = False
    if options and options.flash_attn != AUTO:
        kwargs["attn_implementation"] = _ATTENTION[options.flash_attn]
    auto_class = getattr(transformers, family.auto_class)
    with explain_load_errors(source), nullcontext() if family.generates else _without_load_report():
        model, info = _from_pretrained(auto_class, source, kwargs)
    unused = (*family.unused_modules, "lm_head") if options and options.stage_spec.head else family.unused_modules
    missing = sorted(key for key in info["missing_keys"] if key.partition(".")[0] not in unused)
    if missing:  # transformers has filled them with random numbers.
        raise UserError(
            Problem("model_incomplete", MODEL_OPTION, model=source.name, count=len(missing), first=missing[0])
        )
    for name in family.unused_modules:
        setattr(model, name, None)
    if family.generates:
        _repair_generation_config(model)
    if hqq_bits:
        from core.model.hqq import quantize_model

        quantize_model(model, hqq_bits, device)
    disable_cpu_repacking(model)
    return model


@contextmanager
def _without_load_report() -> Iterator[None]:
    """Silence transformers while an encoder loads.

    transformers would warn of the head and the pooler that an encoder's checkpoint has or lacks. Neither is used.
    """
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def _from_pretrained(auto_class: Any, source: ModelSource, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    settings = quantization_of(kwargs["config"].to_dict())
    if is_dequantized(settings):
        return load_dequantized(auto_class, source, settings, **kwargs)
    if not settings and (source.folder / "hf_quant_config.json").exists():  # transformers would ignore its scales.
        raise ValueError("it is quantized with NVIDIA's ModelOpt")
    return auto_class.from_pretrained(source.name, output_loading_info=True, **kwargs, **source.arguments)


def is_quantized(model: Any) -> bool:
    return getattr(model, "is_quantized", False) or bool(_hqq_layers(model))


def num_parameters(model: Any) -> int:
    """Count the model's parameters.

    A quantized layer counts with its weights unpacked. transformers does that for all but HQQ's.
    """
    layers = _hqq_layers(model)
    packed = sum(weight.numel() for layer in layers for weight in layer.parameters())
    unpacked = sum((layer.in_features + (layer.bias is not None)) * layer.out_features for layer in layers)
    return model.num_parameters() - packed + unpacked


def _hqq_layers(model: Any) -> list[Any]:
    return [layer for layer in model.modules() if type(layer).__name__ == "HQQLinear"]


def family_of_model(model: PreTrainedModel) -> Family:
    return family_of(model.config.to_dict())


def copy_sharing_weights(model: Any, own_embeddings: bool) -> Any:
    """Copy the model's modules but not its weights, so that an adapter on one copy leaves the other as it was.

    With `own_embeddings`, the input embeddings and the LM head are copied too.
    """
    copied = {id(layer.weight) for layer in embedding_layers(model)} if own_embeddings else set()
    tensors = [*model.parameters(), *model.buffers(), *int8_weights(model)]
    return copy.deepcopy(model, memo={id(tensor): tensor for tensor in tensors if id(tensor) not in copied})


def shape_of(model: PreTrainedModel) -> ModelShape:
    """The shape of a loaded model, with its exact counts of parameters."""
    config = model.config.get_text_config(decoder=True)
    # Through its attributes, a config gives these under their usual names, whatever it calls them.
    sizes = {name: getattr(config, name, 1) or 1 for name in ("hidden_size", "num_hidden_layers", "vocab_size")}
    shape = ModelShape.of(config.to_dict() | sizes)
    assert shape
    language_model = set(model.get_decoder().modules()) if family_of_model(model).takes_images else set(model.modules())
    linears = {name: layer for name, layer in linear_layers(model).items() if layer in language_model}
    adapted = default_layers(model, linears)
    shape = replace(shape, parameters=num_parameters(model), linear_features=sum(map(features_of, adapted.values())))
    if not (experts := fused_experts(model)):
        return shape
    return replace(
        shape,
        experts=sum(weight.numel() for weight in experts.values()),
        expert_features=sum(len(weight) * sum(weight.shape[1:]) for weight in experts.values()),
        expert_layers=len({name.rpartition(".")[0] for name in experts}),
    )


def add_eos_tokens(model: PreTrainedModel, end_token_ids: list[int]) -> None:
    """Make generation stop at the tokens that end the trained answers."""
    eos_ids = model.generation_config.eos_token_id
    if eos_ids is None:
        eos_ids = []
    elif isinstance(eos_ids, int):
        eos_ids = [eos_ids]
    of_answer, *of_calls = end_token_ids
    if not {*end_token_ids} <= {*eos_ids}:
        first = [] if of_answer in eos_ids else [of_answer]
        model.generation_config.eos_token_id = [*dict.fromkeys([*first, *eos_ids, *of_calls])]


def refuse_offloaded(model: PreTrainedModel) -> None:
    """Refuse a model that `device_map` has partly offloaded: such weights cannot be trained through."""
    if any(weight.is_meta for weight in model.parameters()):
        raise UserError(Problem("does_not_fit", "max_memory"))


def _quantization_config(options: Options, dtype: str) -> Any:
    if options.quantization_method == "eetq":
        return transformers.EetqConfig()
    if options.quantization_method == "torchao":
        from torchao.quantization import Int8WeightOnlyConfig

        return transformers.TorchAoConfig(Int8WeightOnlyConfig())
    return transformers.BitsAndBytesConfig(
        load_in_4bit=options.quantization_bit == 4,
        load_in_8bit=options.quantization_bit == 8,
        bnb_4bit_quant_type=options.quantization_type,
        bnb_4bit_use_double_quant=options.double_quantization,
        bnb_4bit_compute_dtype=options.bnb_4bit_compute_dtype.replace(AUTO, dtype),
    )


def _max_memory(options: Options, device: str) -> dict[Any, Any] | None:
    """The option as accelerate takes it: a GPU's key is an integer."""
    if device == "cpu":
        return {"cpu": options.max_memory.get("cpu", free_ram())}
    return {int(name) if name.isdecimal() else name: size for name, size in options.max_memory.items()} or None


def _repair_generation_config(model: PreTrainedModel) -> None:
    """Unset what transformers would load but refuse to save, such as a temperature without `do_sample`."""
    config = model.generation_config
    try:
        config.validate(strict=True)
    except ValueError as error:
        for name in config.to_diff_dict():
            if f"`{name}`:" in str(error):
                setattr(config, name, None)
