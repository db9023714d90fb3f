"""Can this model be trained as asked, on this machine? Told from its `config.json`, before any weights are fetched."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any

from core.config.devices import on_sagemaker, strategy_conflicts, strategy_of
from core.config.families import family_of
from core.config.options import OPTIONS, Options
from core.config.stages import STAGES
from core.hardware import Machine
from core.model.layer_sizes import TextConfig
from core.model.quantized_formats import quantized_by
from core.model.source import MODEL_OPTION
from core.problems import Problem

# For each way to quantize, and each kind of checkpoint that comes quantized: the packages that it needs.
_QUANTIZATION_PACKAGES = {
    "bnb": ("bitsandbytes",),
    "bitsandbytes": ("bitsandbytes",),
    "torchao": ("torchao",),
    "hqq": ("hqq",),
    "eetq": ("kernels",),
    "gptq": ("gptqmodel", "optimum"),
    "awq": ("gptqmodel",),
    "aqlm": ("aqlm",),
}
_OPTIMIZER_PACKAGES = {"galore": "galore_torch", "apollo": "apollo_torch", "bit": "bitsandbytes"}
# The extra that installs a package, where the two have different names.
_EXTRAS = {
    "bitsandbytes": "quantize",
    "galore_torch": "optimizers",
    "apollo_torch": "optimizers",
    "gptqmodel": "gptq",
    "optimum": "gptq",
}


def machine_problems(options: Options) -> Iterator[Problem]:
    """What the options need and this machine lacks: a CUDA GPU, or an optional package."""
    method = options.quantization_method if options.effective("quantization_bit") else None
    uses_flash_attention = options.flash_attn in ("fa2", "fa3")
    if method == "eetq" and not _has_cuda(options):
        yield Problem("needs_cuda", "quantization_method", key="quantization_method", value=method)
    if uses_flash_attention and not _has_cuda(options):
        yield Problem("needs_cuda", "flash_attn", key="flash_attn", value=options.flash_attn)
    yield from _missing_package("quantization_bit", _QUANTIZATION_PACKAGES.get(method or "", ()))
    optimizer_packages = [package for word, package in _OPTIMIZER_PACKAGES.items() if word in options.optim]
    yield from _missing_package("optim", optimizer_packages[:1])
    strategy = strategy_of(options)
    has_gpu = not options.use_cpu and (_runs_remotely(options) or bool(Machine.this().devices))
    yield from strategy_conflicts(options, strategy, has_gpu)
    if on_sagemaker(options):
        yield from _missing_package("accelerate_config_file", ["sagemaker"])
    if strategy.kind == "DEEPSPEED":
        yield from _missing_package("deepspeed", ["deepspeed"])
    yield from _missing_package("report_to", [name for name in options.report_to or () if name != "none"])
    if uses_flash_attention and not find_spec("flash_attn"):
        yield from _missing_package("flash_attn", ["kernels"])


def model_problems(options: Options, config: Mapping[str, Any]) -> Iterator[Problem]:
    """What the options need and the model with this `config.json` cannot do."""
    model = options.model_name_or_path
    family = family_of(config)
    if not family.generates and options.stage_spec.generates:
        yield Problem("model_not_causal", "stage", model=model, kind=config.get("model_type"))
    elif family not in options.stage_spec.families:
        stages = ", ".join(name for name, stage in STAGES.items() if family in stage.families)
        yield Problem(
            "family_not_for_stage", "stage", model=model, family=family.label, stage=options.stage, stages=stages
        )
    if family.takes_images and options.tuner.prepends_tokens:
        yield Problem("vision_takes_no_prompt", "finetuning_type", model=model)
    if options.sequence_parallel_size > 1 and not family.sequence_parallel:
        key = "cp_size" if options.effective("cp_size") > 1 else "sp_size"
        yield Problem("sharing_needs_plain", key, key=key)
    if options.effective("lora_experts") and TextConfig(config).has_experts:
        for key in ("pissa_init", "use_dora", "lora_dropout"):
            if getattr(options, key):
                yield Problem("experts_take_plain_lora", key, key=key)
    if method := quantized_by(config):
        yield from _quantized_checkpoint_problems(options, method)


def vision_option_warnings(options: Options, config: Mapping[str, Any]) -> list[Problem]:
    """A warning for each vision option that is set for a model that takes no images."""
    if family_of(config).takes_images:
        return []
    given = [key for key in options.model_fields_set if OPTIONS[key].metadata.group == "vision"]
    return [Problem("not_a_vision_model", key, key=key) for key in given]


def expert_option_warnings(options: Options, config: Mapping[str, Any]) -> list[Problem]:
    has_no_effect = options.effective("lora_experts") and not TextConfig(config).has_experts
    return [Problem("no_experts", "lora_experts")] if has_no_effect else []


def _quantized_checkpoint_problems(options: Options, method: str) -> Iterator[Problem]:
    model = options.model_name_or_path
    if method not in _QUANTIZATION_PACKAGES or method == "hqq":  # transformers loads no checkpoint of HQQ's.
        yield Problem("model_quantized", MODEL_OPTION, model=model, method=method)
    elif not options.trains_adapter:
        yield Problem("quantized_needs_adapter", "finetuning_type", model=model, method=method)
    for key in ("quantization_bit", "pissa_init", "adapter_name_or_path"):
        if options.effective(key):
            yield Problem("already_quantized", key, model=model, method=method, key=key)
    if method in ("gptq", "awq", "aqlm", "eetq") and options.effective("use_dora"):
        yield Problem("already_quantized", "use_dora", model=model, method=method, key="use_dora")
    if method == "eetq" and not _has_cuda(options):
        yield Problem("needs_cuda", MODEL_OPTION, key="quantization_config", value=method)
    yield from _missing_package(MODEL_OPTION, _QUANTIZATION_PACKAGES.get(method, ()))


def _runs_remotely(options: Options) -> bool:
    return options.slurm or on_sagemaker(options)


def _has_cuda(options: Options) -> bool:
    """Whether the run will have a CUDA GPU. A remote machine is taken to have one."""
    return not options.use_cpu and (_runs_remotely(options) or Machine.this().has_cuda)


def _missing_package(field: str, packages: Iterable[str]) -> Iterator[Problem]:
    """A problem for the first of the packages that is not installed."""
    for package in packages:
        if not find_spec(package):
            yield Problem("extra_missing", field, package=package, extra=_EXTRAS.get(package, package))
            return
