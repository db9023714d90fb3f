"""Shortens the seconds that a fresh process spends on importing torch, transformers, PEFT and TRL.

These libraries import optional packages merely because they are installed, and transformers reads the source of every
model each time it starts. Nothing is hidden from them here: a package is imported when it is first really used.
This depends on their internals, which `tests/core/launch/test_imports.py` checks.
"""

import gc
import hashlib
import importlib
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from core.files import cache_home, write_json

ImportStructure = dict[frozenset[str], dict[str, set[str]]]  # The backends needed -> a module -> the names it exports.


@contextmanager
def quick_imports() -> Iterator[None]:
    """Wrap a fresh process's first heavy imports in this. The import hooks stay, for what a job imports later.

    Garbage collection finds next to nothing during imports, so it is paused, and afterwards passes over their objects.
    """
    if _HookFinder not in sys.meta_path:
        sys.meta_path.insert(0, _HookFinder)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _LazyPackage(ModuleType):
    """Stands for an installed package, and imports it when an attribute is first read.

    `importlib.util.LazyLoader` will not do: the `import` statement itself reads an attribute, and so loads its modules.
    """

    def __getattr__(self, attribute: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), attribute)


@contextmanager
def _lazy(name: str, **attributes: object) -> Iterator[None]:
    """Inside, `import name` gives a `_LazyPackage`, whose `attributes` can be read without the real import."""
    spec = None if name in sys.modules else find_spec(name.partition(".")[0])
    if spec is None or not spec.has_location:  # A mere folder of that name, such as W&B's logs, has no location.
        yield
        return
    lazy = _LazyPackage(name)
    lazy.__spec__ = spec
    lazy.__file__ = spec.origin  # `inspect` reads this of every module in `sys.modules`.
    vars(lazy).update(attributes)
    sys.modules[name] = lazy
    try:
        yield
    finally:
        for attribute in attributes:
            delattr(lazy, attribute)
        if sys.modules.get(name) is lazy:
            del sys.modules[name]


@contextmanager
def _defer_trl_extras(module: ModuleType) -> Iterator[None]:
    """TRL imports every installed tracker, and bitsandbytes for vLLM's sake."""
    # transformers takes W&B for installed if it has `run`, which is None until a W&B run starts.
    with _lazy("wandb", run=None), _lazy("mlflow"), _lazy("trackio"), _lazy("bitsandbytes"):
        yield


def _defer_boto3(module: ModuleType) -> AbstractContextManager[None]:
    """accelerate imports boto3 for the questions of `accelerate config`."""
    return _lazy("boto3")


def _lazy_function(package: str, function: str) -> AbstractContextManager[None]:
    """A context in which `function` can be imported from `package`, which is itself imported only at the first call."""

    def call(*args: Any, **kwargs: Any) -> Any:
        return getattr(importlib.import_module(package), function)(*args, **kwargs)

    return _lazy(package, __path__=[], **{function: call})


def _defer_torchao(module: ModuleType) -> AbstractContextManager[None]:
    """transformers imports all of torchao for one function, with which it saves a quantized model."""
    return _lazy_function("torchao.prototype.safetensors.safetensors_support", "flatten_tensor_state_dict")


@contextmanager
def _skip_unused_quantizers(module: ModuleType) -> Iterator[None]:
    """PEFT imports each installed quantizer to check for its layers, which can exist only once it has been imported."""

    def once_imported(package: str, is_available: Callable[[], bool]) -> Callable[[], bool]:
        return lambda: package in sys.modules and is_available()

    yield
    packages = {
        "is_bnb_available": "bitsandbytes",
        "is_bnb_4bit_available": "bitsandbytes",
        "is_torchao_available": "torchao",
    }
    for check, package in packages.items():
        if hasattr(module, check):
            setattr(module, check, once_imported(package, getattr(module, check)))


def _defer_hqq_cache(module: ModuleType) -> AbstractContextManager[None]:
    """transformers imports hqq for one class, whose static methods quantize a KV cache."""
    name = "hqq.core.quantize"

    class LazyQuantizer:
        def __getattr__(self, attribute: str) -> Any:
            if attribute.startswith("_"):  # `inspect` and torch's compiler probe a module's globals for these.
                raise AttributeError(attribute)
            return getattr(importlib.import_module(name).Quantizer, attribute)

    return _lazy(name, __path__=[], Quantizer=LazyQuantizer())


@contextmanager
def _defer_hqq_layers(module: ModuleType) -> Iterator[None]:
    """PEFT imports hqq, and with it torch's compiler, for a class that it needs only once such a layer exists."""
    name = "hqq.core.quantize"

    def is_in_use() -> bool:
        if name in sys.modules:
            vars(module)["HQQLinear"] = sys.modules[name].HQQLinear
        return name in sys.modules

    with _lazy(name, __path__=[], HQQLinear=None):
        yield
    vars(module)["is_hqq_available"] = is_in_use


def _defer_scipy(module: ModuleType) -> AbstractContextManager[None]:
    """transformers imports scipy's optimizers for one function, in the losses of object detection."""
    return _lazy_function("scipy.optimize", "linear_sum_assignment")


@contextmanager
def _defer_nltk(module: ModuleType) -> Iterator[None]:
    """ROUGE imports nltk, and with it scikit-learn and scipy's statistics, for stemming and splitting sentences."""
    with _lazy("nltk"), _lazy("nltk.stem", __path__=[], porter=_LazyPackage("nltk.stem.porter")):
        yield


@contextmanager
def _read_no_source(module: ModuleType) -> Iterator[None]:
    """torch notes the line that registers each operator. `inspect` would search all modules and read that file."""

    def get_source(stacklevel: int) -> str:
        frame = sys._getframe(stacklevel)
        return f"{frame.f_code.co_filename}:{frame.f_lineno}"

    yield
    vars(module)["get_source"] = get_source


@contextmanager
def _search_no_modules(module: ModuleType) -> Iterator[None]:
    """torch also notes that line's module. `inspect` would resolve the paths of all modules to find it."""
    yield
    vars(module)["inspect"] = _QuickInspect("inspect")


class _QuickInspect(ModuleType):
    def __getattr__(self, attribute: str) -> Any:
        return getattr(inspect, attribute)

    @staticmethod
    def getmodule(of: Any) -> ModuleType | None:
        return sys.modules.get(of.f_globals.get("__name__", "")) if inspect.isframe(of) else inspect.getmodule(of)


@contextmanager
def _cache_model_scan(module: ModuleType) -> Iterator[None]:
    """transformers finds what its `models` package exports by reading thousands of files. Keep the result on disk."""
    yield
    scan = getattr(module, "define_import_structure", None)
    if scan is None:
        return
    models = Path(module.__file__ or "").parent.parent / "models"

    def define_import_structure(module_path: str, prefix: str | None = None) -> ImportStructure:
        if Path(module_path) not in (models, models / "__init__.py"):
            return scan(module_path, prefix)
        start = f"{prefix}." if prefix else ""
        return {
            backends: {start + name: exports for name, exports in modules.items()}
            for backends, modules in _cached_scan(models, scan).items()
        }

    vars(module)["define_import_structure"] = define_import_structure


@cache
def _cached_scan(models: Path, scan: Callable[[Path], ImportStructure]) -> ImportStructure:
    """`scan(models)`, from the cache unless a source file has changed. A damaged or read-only cache only costs time."""
    stamps = "\n".join(sorted(_file_stamps(str(models))))
    file = cache_home() / "imports" / f"{hashlib.sha256(os.fsencode(stamps)).hexdigest()}.json"
    with suppress(OSError, ValueError):
        return {
            frozenset(backends): {name: set(exports) for name, exports in modules.items()}
            for backends, modules in json.loads(file.read_bytes())
        }
    structure = scan(models)
    entries = [
        [sorted(backends), {name: sorted(exports) for name, exports in modules.items()}]
        for backends, modules in structure.items()
    ]
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_json(file, entries)
    return structure


def _file_stamps(folder: str) -> Iterator[str]:
    """The path, size and modification time of each source file under a folder."""
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield f"{entry.path} {entry.stat().st_size} {entry.stat().st_mtime_ns}"
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _file_stamps(entry.path)


# The names of modules, as patterns, and the context in which each one's code runs when it is imported.
HOOKS: dict[str, Callable[[ModuleType], AbstractContextManager[None]]] = {
    "transformers.utils.import_utils": _cache_model_scan,
    "transformers.quantizers.quantizer_torchao": _defer_torchao,
    "transformers.loss.loss_utils": _defer_scipy,
    "torch._library.utils": _read_no_source,
    "torch.library": _search_no_modules,
    "rouge_score.rouge_scorer": _defer_nltk,
    "transformers.cache_utils": _defer_hqq_cache,
    "accelerate.commands.config.sagemaker": _defer_boto3,
    "peft.tuners.lora.hqq": _defer_hqq_layers,
    "peft.tuners.lora.model": _skip_unused_quantizers,
    "peft.tuners.lora.torchao": _skip_unused_quantizers,
    "trl.*": _defer_trl_extras,
}


class _HookLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with ExitStack() as stack:
            for pattern, hook in HOOKS.items():
                if fnmatchcase(self.name, pattern):
                    stack.enter_context(hook(module))
            super().exec_module(module)


class _HookFinder:
    """Gives the modules in `HOOKS` a `_HookLoader`, and leaves all others to Python."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not any(fnmatchcase(name, pattern) for pattern in HOOKS):
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _HookLoader(name, spec.loader.path)
        return spec
