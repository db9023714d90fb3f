"""CUDA graphs, played by the CPU. A capture records the operators that torch dispatches, and a replay runs them again.

As on a GPU, a capture computes nothing and refuses to wait for the device; a replay runs no Python, so it keeps the
capture's numbers, shapes and addresses; and graphs that share a pool overwrite each other's tensors.
"""

from contextlib import ExitStack, contextmanager, nullcontext

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes, _get_current_dispatch_mode_stack

from tests.gpu_stand_ins import calls

aten = torch.ops.aten
_WAITING = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.equal, aten._unique2, aten.bincount}
_INDEXING = {aten.index, aten.index_put, aten.index_put_}


class _OnHost(torch.Tensor):
    """A tensor that was made with `device="cpu"`, or from such a one. All others count as the GPU's."""


class HostWaits(TorchDispatchMode):
    """Lists the calls in which the host would wait for a GPU; or raises at the first."""

    def __init__(self, raises=False):
        super().__init__()
        self.waits = []
        self._raises = raises
        self._from_python = None  # the latest tensor that was made of Python's values

    @classmethod
    def ignore_compile_internals(cls):
        return True

    def note(self, name):
        self.waits.append(name)
        if self._raises:
            raise RuntimeError(f"called a synchronizing CUDA operation: {name}")

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kind = operator.overloadpacket
        indices = [index for index in args[1] if index is not None] if kind in _INDEXING else []
        # A list as an index is copied to the GPU from pageable memory.
        has_mask_or_list = any(index.dtype == torch.bool or index is self._from_python for index in indices)
        waits = kind in _WAITING or has_mask_or_list or operator is aten.repeat_interleave.Tensor
        if waits and not isinstance(args[0], _OnHost):
            self.note(kind.__name__)
        if kind is aten.lift_fresh:
            [self._from_python] = args
        return self.run(operator, args, kwargs or {})

    def run(self, operator, args, kwargs):
        return operator(*args, **kwargs)


def _aliases(tree):
    """The same memory, whatever later becomes of the tensors, such as new `data`."""
    if isinstance(tree, list | tuple):
        return [*map(_aliases, tree)]
    return tree.detach() if isinstance(tree, torch.Tensor) else tree


def _tensors(tree):
    if isinstance(tree, list | tuple):
        return [tensor for branch in tree for tensor in _tensors(branch)]
    return [tree] if isinstance(tree, torch.Tensor) else []


def _address(tensor):
    return tensor.untyped_storage().data_ptr()


class _Capture(HostWaits):
    def __init__(self, graph):
        super().__init__(raises=True)
        self._graph = graph
        self.overwritten = {}  # the memory from before the capture that it has written to, each with its old bytes

    def run(self, operator, args, kwargs):
        if operator.is_view or torch.Tag.inplace_view in operator.tags:
            return operator(*args, **kwargs)
        graph = self._graph
        given = dict(zip((argument.name for argument in operator._schema.arguments), args, strict=False)) | kwargs
        for argument in operator._schema.arguments:
            for tensor in _tensors(given.get(argument.name)) if argument.is_write else ():
                if _address(tensor) not in graph.own and _address(tensor) not in self.overwritten:
                    self.overwritten[_address(tensor)] = tensor.untyped_storage(), tensor.untyped_storage().clone()
        result = operator(*args, **kwargs)
        inputs = {*map(_address, _tensors([*given.values()]))}
        outputs = [tensor.detach() if _address(tensor) not in inputs else None for tensor in _tensors(result)]
        graph.own |= {_address(tensor): tensor for tensor in outputs if tensor is not None}
        named = {name: _aliases(value) for name, value in kwargs.items()}
        graph.operations.append((operator, _aliases(args), named, outputs))
        return result


class Graph:
    def __init__(self):
        self.operations = []
        self.own = {}  # the tensors that it makes, by address
        self.pool = []
        self._is_spoilt = False

    def spoil(self):
        for tensor in () if self._is_spoilt else self.own.values():
            tensor.untyped_storage().fill_(255)  # NaN, or -1
        self._is_spoilt = True

    def replay(self):
        calls["replays"] += 1
        self._is_spoilt = False
        with _disable_current_modes(), torch.no_grad(), torch.autocast("cpu", enabled=False):
            for later in self.pool[self.pool.index(self) + 1 :]:  # Those took the memory that this one had freed.
                later.spoil()
            for operator, args, kwargs, outputs in self.operations:
                for output, value in zip(outputs, _tensors(operator(*args, **kwargs)), strict=True):
                    if output is not None:
                        output.copy_(value)


@contextmanager
def _capturing(graph, pool, stream, capture_error_mode):
    graph.pool = pool
    pool.append(graph)
    with _Capture(graph) as capture:
        yield
    for storage, before in capture.overwritten.values():
        storage.copy_(before)
    calls["captures"] += 1


def _noting(name, function, applies=lambda **_: True):
    """For what waits on a GPU, and dispatches no operator on a CPU. Inside a kernel no mode is on the stack."""

    def noted(*args, **kwargs):
        for mode in _get_current_dispatch_mode_stack() if applies(**kwargs) else ():
            if isinstance(mode, HostWaits):
                mode.note(name)
        return function(*args, **kwargs)

    return noted


def play_graphs(monkeypatch):
    """From here on, `torch.cuda` captures and replays. Returns `calls`."""
    debugging = ExitStack()
    stand_ins = {
        "CUDAGraph": Graph,
        "graph": _capturing,
        "graph_pool_handle": list,
        "Stream": object,
        "stream": nullcontext,
        "synchronize": _noting("synchronize", lambda: None),
        "get_sync_debug_mode": lambda: 0,
        "set_sync_debug_mode": lambda mode: debugging.enter_context(HostWaits(True)) if mode else debugging.close(),
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    for name in ("tolist", "cpu", "numpy", "new_tensor"):
        monkeypatch.setattr(torch.Tensor, name, _noting(name, getattr(torch.Tensor, name)))
    with torch.device("meta"):  # Its first use notes for good which functions make tensors.
        torch.tensor([])
    monkeypatch.setattr(torch, "tensor", _noting("tensor", torch.tensor, lambda device=None, **_: device is not None))
    ones = torch.ones

    def ones_anywhere(*args, **kwargs):
        tensor = ones(*args, **kwargs)
        return tensor.as_subclass(_OnHost) if kwargs.get("device") == "cpu" else tensor

    monkeypatch.setattr(torch, "ones", ones_anywhere)
    return calls
