"""The formats in which a run can be exported, as far as that is known without loading it."""

from importlib.util import find_spec

from core.config.declaration import declared
from core.config.job_options import ExportOptions
from core.export.classifier.architectures import POOLING_ENCODERS
from core.model.forecast import known_config
from core.problems import Problem
from core.runs.model_ref import ModelRef

_ONNX_PACKAGES = ("onnx", "onnxruntime", "onnxscript")
_BY_PREFERENCE = ("merged", "onnx", "adapter", "gguf")


def formats_of(model_ref: ModelRef) -> list[str]:
    """The formats that suit the run, in the option's order. One may still need a missing package or program."""
    return [name for name in declared(ExportOptions)["format"].choices or () if not format_problem(model_ref, name)]


def default_format(model_ref: ModelRef) -> str:
    """Merged, unless the run has no such form."""
    return next((name for name in _BY_PREFERENCE if not format_problem(model_ref, name)), _BY_PREFERENCE[0])


def unused_options(model_ref: ModelRef) -> list[str]:
    """The export's options that mean nothing for this run."""
    if not model_ref.is_classifier:
        return []
    sampling = [name for name, option in declared(ExportOptions).items() if option.metadata.group == "sampling"]
    return [*sampling, "lora_post_process_for_vllm"]


def format_problem(model_ref: ModelRef, name: str) -> Problem | None:
    """Why the run's tuner, stage or model cannot be exported in this format."""
    options = model_ref.options
    if name == "adapter":
        if not options.trains_adapter:
            return Problem("no_adapter", "format")
    elif options.tuner.prepends_tokens:
        return Problem("prompt_cannot_merge", "format")
    elif model_ref.quantized_by:
        return Problem("quantized_cannot_merge", "format", method=model_ref.quantized_by)
    formats = [one for one in options.stage_spec.export_formats if one in model_ref.family.export_formats]
    if name not in formats:
        values = {"format": name, "stage": options.stage, "family": model_ref.family.label}
        return Problem("format_not_for_model", "format", formats=", ".join(formats), **values)
    if name == "gguf" and model_ref.run and model_ref.run.read_record().encoded.get("has_images"):
        return Problem("gguf_trained_on_images", "format")
    if name == "merged" and model_ref.is_classifier and not model_ref.family.generates:
        kind = known_config(options).get("model_type")
        return Problem("no_stock_classifier", "format", kind=kind) if kind and kind not in POOLING_ENCODERS else None
    return None


def missing_onnx_package() -> Problem | None:
    missing = next((package for package in _ONNX_PACKAGES if not find_spec(package)), None)
    return Problem("extra_missing", "format", package=missing, extra="onnx") if missing else None
