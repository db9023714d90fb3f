"""Puts off the import of torch's compiler, sympy, DTensor and FSDP, which together take as long as torch itself.

The libraries import them to mark functions for the compiler, and to ask whether a model is compiled or sharded, or a
size symbolic. Until the real modules are imported nothing can be any of that, so stand-ins answer just these questions.
Any other use imports all the real modules, and from then on the stand-ins pass everything to them.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from inspect import isfunction
from types import ModuleType
from typing import Any, Union

TORCH_RELEASE = "2.13"  # The stand-ins are tested with this one alone. With any other, nothing is put off.
# These make placements as they are imported, which only a model that is split over several processes uses.
_PARALLEL_STYLES = ("transformers.distributed.expert_parallel", "transformers.distributed.tensor_parallel")

_lock = threading.Lock()
_postponed: list[Callable[[], object]] = []  # until the real modules are there


def defer() -> None:
    """Call before torch is imported, in a process that is not expected to compile or shard a model."""
    if version("torch").startswith(f"{TORCH_RELEASE}."):
        sys.meta_path.insert(0, _Finder)


def is_deferred() -> bool:
    return _Finder in sys.meta_path


def _import_for_real() -> None:
    with _lock:
        if not is_deferred():
            return
        imported = [name for name in STAND_INS if sys.modules.pop(name, None)]
        for package, _, module in (name.rpartition(".") for name in imported):
            if package in sys.modules:
                vars(sys.modules[package]).pop(module, None)
        sys.meta_path = [finder for finder in sys.meta_path if finder is not _Finder]  # An import may be iterating it.
    for name in imported:
        import_module(name)
    for call in _postponed:
        call()


def _real(module: str, name: str) -> Any:
    _import_for_real()
    return getattr(import_module(module), name)


def _disable(function: Any = None, *args: Any, **kwargs: Any) -> Any:
    """`torch._dynamo.disable`, which takes effect once there is a compiler to disable."""
    disabled = cache(lambda: _real("torch._dynamo", "disable")(function, *args, **kwargs))
    if function is None:
        return lambda decorated: _disable(decorated, *args, **kwargs)
    if not isfunction(function):
        return disabled()

    @wraps(function)
    def call(*call_args: Any, **call_kwargs: Any) -> Any:
        return (function if is_deferred() else disabled())(*call_args, **call_kwargs)

    def rebind() -> None:
        """Spare the compiler a look into `call`."""
        if function.__globals__.get(function.__name__) is call:
            function.__globals__[function.__name__] = disabled()

    _postponed.append(rebind)
    return call


def _mark(decorator: str, function: Any) -> Any:
    """One of the decorators that tell the compiler about a function, and return it as it is."""
    _postponed.append(lambda: _real("torch._dynamo", decorator)(function))
    return function


def _names(names: str, **answers: Callable[..., Any]) -> dict[str, Callable[..., Any] | None]:
    return {**dict.fromkeys(names.split()), **answers}


# Each module that has a stand-in, and the names that can be imported from it. Some have a function to answer a call.
STAND_INS: dict[str, dict[str, Callable[..., Any] | None]] = {
    "torch._dynamo": {
        "disable": _disable,
        "graph_break": lambda msg="": None,
        **{name: partial(_mark, name) for name in ("allow_in_graph", "assume_constant_result", "disallow_in_graph")},
    },
    "torch._dynamo.eval_frame": _names("OptimizedModule"),
    "torch._dynamo._trace_wrapped_higher_order_op": _names("TransformGetItemToIndex"),
    "torch.distributed.tensor": _names("DTensor Partial Replicate Shard distribute_tensor"),
    "torch.distributed.tensor._utils": _names("compute_local_shape_and_global_offset"),
    "torch.distributed.tensor.placement_types": _names("Shard _StridedShard"),
    "torch.distributed.fsdp": _names("CPUOffloadPolicy FSDPModule FullyShardedDataParallel MixedPrecisionPolicy"),
    "torch.distributed.fsdp.fully_sharded_data_parallel": _names("FullyShardedDataParallel"),
    "torch.distributed._composable.fsdp": _names("fully_shard"),
    # A model is built on the meta device before it is loaded, and there torch puts these questions about each size.
    "torch.fx.experimental.symbolic_shapes": _names(
        "guard_size_oblivious guarding_hint_or_throw has_guarding_hint",
        expect_true=lambda condition, skip=0: condition,
        guard_or_false=bool,
        guard_or_true=bool,
        statically_known_true=bool,
        is_nested_int=lambda size: False,
        sym_and=lambda *conditions: all(conditions),
        sym_or=lambda *conditions: any(conditions),
        sym_eq=lambda one, other: one == other if isinstance(one, int) else [*one] == [*other],
    ),
    "sympy": _names("Basic"),
}
# Any other module in these packages needs the real ones. Inductor and Dynamo import each other.
_PACKAGES = tuple(f"{name}." for name in (*STAND_INS, "torch._inductor"))


class _Name:
    """Stands for a class or a function. Only `isinstance`, and a call that has an `answer`, do without the real one."""

    def __init__(self, load: Callable[[], Any], answer: Callable[..., Any] | None = None) -> None:
        self._load = cache(load)
        self._answer = answer

    def __instancecheck__(self, instance: object) -> bool:
        return not is_deferred() and isinstance(instance, self._load())

    def __subclasscheck__(self, subclass: type) -> bool:
        return not is_deferred() and issubclass(subclass, self._load())

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if is_deferred() and self._answer:
            return self._answer(*args, **kwargs)
        if is_deferred() and sys._getframe(1).f_globals.get("__name__") in _PARALLEL_STYLES:
            return _Name(lambda: self._load()(*args, **kwargs))
        return self._load()(*args, **kwargs)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # `inspect` and `typing` probe for these.
            raise AttributeError(attribute)
        return getattr(self._load(), attribute)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self._load(),)

    def __or__(self, other: Any) -> Any:
        return Union[self, other]  # noqa: UP007

    def __ror__(self, other: Any) -> Any:
        return Union[other, self]  # noqa: UP007


class _StandIn(ModuleType):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._names = {key: _Name(partial(_real, name, key), answer) for key, answer in STAND_INS[name].items()}

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__") and attribute not in ("__all__", "__version__"):
            raise AttributeError(attribute)
        if is_deferred() and attribute in self._names:
            return self._names[attribute]
        if (submodule := f"{self.__name__}.{attribute}") in STAND_INS:
            return import_module(submodule)
        return _real(self.__name__, attribute)


class _StandInLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _RealLoader(Loader):
    """Imports the deferred modules, and then this one. Python takes what it finds in `sys.modules` afterwards."""

    def exec_module(self, module: ModuleType) -> None:
        del sys.modules[module.__name__]
        _import_for_real()
        import_module(module.__name__)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in STAND_INS:
            return ModuleSpec(name, _StandInLoader(), is_package=True)
        return ModuleSpec(name, _RealLoader()) if f"{name}.".startswith(_PACKAGES) else None
