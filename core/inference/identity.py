"""All that decides a model's outputs for given tokens, found without loading it. It holds no name and no path."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from core.config.options import Options
from core.files import digest
from core.inference.loading import ModelLoader
from core.inference.vllm_engine import is_turned_on
from core.model import classifier_settings
from core.model.source import ModelSource
from core.model.weight_hashes import combined_hash

# Those that loading a model, or reading its completions, consults. The tokenizer's are in the encoder's fingerprint.
LOADING_OPTIONS = (
    "quantization_bit", "quantization_method", "quantization_type", "double_quantization", "bnb_4bit_compute_dtype",
    "device_map", "max_memory", "flash_attn", "rope_scaling", "embedding_size_multiple_of", "enable_thinking",
    "tools_prompt",
)  # fmt: skip
_LIBRARIES = (
    "torch", "transformers", "peft", "tokenizers", "llguidance", "kernels", "bitsandbytes", "torchao", "hqq", "eetq",
    "gptqmodel", "flash-attn", "pillow", "torchvision", "scikit-learn", "vllm",
)  # fmt: skip
_SETTINGS_FILES = ("*config.json",)
_TRAINED_FILES = ("*.safetensors", "*model*.bin", "*.index.json", classifier_settings.FILE, "added_tokens_info.json")


def base_identity(loader: ModelLoader) -> object:
    """That of `loader.base()`. None for a model with code of its own, which may depend on anything."""
    base = loader.checked_base
    if _runs_own_code(base.source):
        return None
    files = _digests(base.source.folder, _SETTINGS_FILES)
    return _execution(loader), combined_hash(loader.base_weights), files, base.spellings, base.encoder.fingerprint()


def tuned_identity(loader: ModelLoader) -> object:
    """That of `loader.tuned()`, or None."""
    model_ref = loader.model_ref
    options = model_ref.options
    assert model_ref.run
    saved = ModelSource.saved_in(model_ref.weights_folder(), options)
    base = base_identity(loader) if options.trains_adapter else _execution(loader)
    if base is None or _runs_own_code(saved):
        return None
    files = _digests(saved.folder, (*_SETTINGS_FILES, *_TRAINED_FILES))
    if options.effective("pissa_init"):
        files += _digests(model_ref.run.path, [model_ref.run.pissa_start.name])
    return base, files, options.stage, model_ref.added_tokens, loader.encoder().fingerprint()


def library_versions() -> list[str | None]:
    return [*map(_version, _LIBRARIES)]


def _execution(loader: ModelLoader) -> object:
    vllm = _version("vllm") if is_turned_on() else None
    return library_versions(), vllm, loader.device.kind, loader.device.name, loader.dtype, _settings(loader.options)


def _settings(options: Options) -> object:
    scaled_to = options.cutoff_len if options.rope_scaling else None
    return [getattr(options, key) for key in LOADING_OPTIONS], options.effective("quantization_bit"), scaled_to


def _runs_own_code(source: ModelSource) -> bool:
    settings = source.folder.glob("*config.json")
    return source.trust_remote_code and any(b'"auto_map"' in file.read_bytes() for file in settings)


def _digests(folder: Path, patterns: Iterable[str]) -> list[tuple[str, str]]:
    files = sorted({file for pattern in patterns for file in folder.glob(pattern) if file.is_file()})
    return [(file.name, digest(file)) for file in files]


@cache
def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
