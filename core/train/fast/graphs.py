"""Replay the decoder's forward and backward pass as CUDA graphs, so that the GPU does not wait for Python.

Each of a few sizes has two graphs. The LM head and the loss run eagerly between them. So the graphs serve every stage,
and neither the number of trained tokens nor float16's loss scale is part of them.
"""

import gc
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch

from core.diagnosis import is_out_of_memory
from core.locale import phrase
from core.train.fast.flat import FlatBatch, Layout, to_device
from core.train.fast.graph_sizes import BatchSize


class _Graph:
    """One size's two graphs, and the input buffers that they read."""

    def __init__(self, size: BatchSize, device: torch.device) -> None:
        self.size = size
        self.forward = torch.cuda.CUDAGraph()
        self.backward = torch.cuda.CUDAGraph()
        self._input_ids = torch.zeros(1, size.tokens, dtype=torch.int64, device=device)
        self._position_ids = torch.zeros_like(self._input_ids)
        self._attention_mask = torch.ones_like(self._input_ids)
        self._cu_seqlens = torch.zeros(size.sequences + 1, dtype=torch.int32, device=device)
        # Padding points at many tokens. The backward pass would otherwise queue all its atomic additions at one.
        self._in_order = torch.arange(size.attended, device=device) % size.tokens
        self._expand_index = self._in_order.clone()
        self._compact_index = self._in_order[: size.tokens].clone()
        self.clear()

    def clear(self) -> None:
        """Leave only fillers in the buffers."""
        self._input_ids.zero_()
        self._position_ids.zero_()
        self._set_lengths([])

    def load(self, batch: FlatBatch) -> None:
        """Copy a batch to the front of the buffers. What lies behind it is padding, which no real token attends to."""
        layout = batch.layout
        tokens = batch.input_ids.shape[1]
        self._input_ids[:, :tokens].copy_(batch.input_ids)
        self._position_ids[:, :tokens].copy_(batch.position_ids)
        for buffer, index in ((self._expand_index, layout.expand_index), (self._compact_index, layout.compact_index)):
            values = self._in_order[:tokens] if index is None else index
            buffer[: len(values)].copy_(values)
        self._set_lengths(layout.lengths)

    def arguments(self) -> dict[str, Any]:
        """For the decoder. The layout has no `lengths`, since a graph would keep those of its capture."""
        return {
            "input_ids": self._input_ids,
            "position_ids": self._position_ids,
            "attention_mask": self._attention_mask,
            "use_cache": False,
            "flat_layout": Layout([], self.size.max_length, self._cu_seqlens, self._expand_index, self._compact_index),
        }

    def _set_lengths(self, lengths: list[int]) -> None:
        self._cu_seqlens.copy_(to_device(self.size.boundaries(lengths), self._cu_seqlens.device, torch.int32))


class DecoderGraphs:
    """The graphs of one model. Call `warm_up` and then `capture`, in train mode and outside autocast.

    All graphs share one memory pool. So a forward replay must be followed by its own backward replay.
    """

    def __init__(self, model: Any, sizes: list[BatchSize], autocast: Callable[[], AbstractContextManager[Any]]) -> None:
        self._decoder = model.base_model
        self._eager_forward = self._decoder.forward
        self.autocast = autocast
        self._graphs = [_Graph(size, model.device) for size in sorted(sizes)]
        self._stream = torch.cuda.Stream()
        self._is_captured = False
        self._output_class: Any = None
        # The last hidden states on their way out of a forward graph, and then their gradient on its way back in.
        self._hidden = torch.empty(0)
        self._gradients: dict[torch.nn.Parameter, torch.Tensor] = {}  # to which the backward graphs add
        self._addresses: list[tuple[torch.nn.Module, str, int]] = []
        self._awaiting_backward: weakref.WeakSet[_Replay] = weakref.WeakSet()

    def __len__(self) -> int:
        return len(self._graphs)

    def warm_up(self) -> None:
        """Run each size eagerly, so that no kernel is compiled or tuned in a capture.

        Raises `NotImplementedError` if the model waits for the GPU, which would break a capture half-way.
        """
        with self._on_own_stream():
            for graph in reversed(self._graphs):
                self._run_eagerly(graph)
            with _refusing_synchronisation():
                self._run_eagerly(self._graphs[0])
        trained = [weight for weight in self._decoder.parameters() if weight.grad is not None]
        self._decoder.zero_grad()
        self._gradients = {weight: torch.zeros_like(weight) for weight in trained}

    def capture(self) -> None:
        """Capture the largest size first, so that the others fit into its memory."""
        gc.collect()  # An earlier pass's autograd nodes would run on the stream of that pass.
        self._hidden = self._hidden.new_zeros(1, self._graphs[-1].size.tokens, self._hidden.shape[-1])
        self._use_static_gradients()
        pool = torch.cuda.graph_pool_handle()
        # NCCL's watchdog thread calls CUDA meanwhile.
        settings: dict[str, Any] = {"pool": pool, "stream": self._stream, "capture_error_mode": "thread_local"}
        with self._on_own_stream():
            for graph in reversed(self._graphs):
                graph.clear()
                buffer = self._hidden[:, : graph.size.tokens]
                with torch.cuda.graph(graph.forward, **settings):
                    hidden = self._forward(graph).last_hidden_state
                    buffer.copy_(hidden.detach())
                with torch.cuda.graph(graph.backward, **settings):
                    hidden.backward(buffer)
                del hidden
        self._decoder.zero_grad()
        self._addresses = [
            (module, name, tensor.data_ptr())
            for module in self._decoder.modules()
            for name, tensor in (*module.named_parameters(recurse=False), *module.named_buffers(recurse=False))
        ]
        self._is_captured = True

    def release(self) -> None:
        """Let go of the graphs and their memory. Every batch runs eagerly from now on."""
        self._graphs = []
        self._gradients = {}
        self._hidden = torch.empty(0)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """A context in which every batch runs eagerly, and unpadded."""
        graphs, self._graphs = self._graphs, []
        try:
            yield
        finally:
            self._graphs = graphs

    @contextmanager
    def serving(self, batch: FlatBatch) -> Iterator[None]:
        """A context for one call of the model. If it trains, and a size holds the batch, the decoder is replayed."""
        size = BatchSize.of(batch)
        graph = next((graph for graph in self._graphs if graph.size.holds(size)), None)
        is_training = self._decoder.training and torch.is_grad_enabled()
        if graph is None or not is_training or self._awaiting_backward:
            yield
            return
        attributes = vars(self._decoder)
        had_own_forward = "forward" in attributes
        attributes["forward"] = lambda *_, **__: self._padded_forward(graph, batch)
        try:
            yield
        finally:
            del attributes["forward"]
            if had_own_forward:
                attributes["forward"] = self._eager_forward

    def _padded_forward(self, graph: _Graph, batch: FlatBatch) -> Any:
        """The decoder's output. Before the capture it is computed eagerly, for the self-check to compare with."""
        tokens = batch.input_ids.shape[1]
        graph.load(batch)
        if not self._is_captured:
            return self._output_class(last_hidden_state=self._forward(graph).last_hidden_state[:, :tokens])
        if any(getattr(module, name).data_ptr() != address for module, name, address in self._addresses):
            raise RuntimeError(phrase("values.weights_moved"))
        graph.forward.replay()
        replay = _Replay(lambda gradient: self._replay_backward(graph, gradient))
        self._awaiting_backward.add(replay)
        hidden = self._hidden[:, :tokens].clone().requires_grad_()
        hidden.register_hook(replay)
        return self._output_class(last_hidden_state=hidden)

    def _replay_backward(self, graph: _Graph, gradient: torch.Tensor) -> None:
        self._awaiting_backward.clear()
        tokens = gradient.shape[1]
        self._hidden[:, :tokens].copy_(gradient)
        self._hidden[:, tokens : graph.size.tokens].zero_()
        self._use_static_gradients()
        graph.backward.replay()

    def _use_static_gradients(self) -> None:
        """Make each weight's `grad` the buffer that the graphs add to, with what has been accumulated so far."""
        for weight, buffer in self._gradients.items():
            if weight.grad is None:
                weight.grad = buffer.zero_()
            elif weight.grad is not buffer:
                weight.grad = buffer.copy_(weight.grad)

    def _forward(self, graph: _Graph) -> Any:
        with self.autocast():
            return self._eager_forward(**graph.arguments())

    def _run_eagerly(self, graph: _Graph) -> None:
        output = self._forward(graph)
        hidden = output.last_hidden_state
        hidden.backward(torch.zeros_like(hidden))
        self._output_class = type(output)
        self._hidden = hidden.new_empty(0, hidden.shape[-1])  # It tells `capture` the dtype and the width.

    @contextmanager
    def _on_own_stream(self) -> Iterator[None]:
        """CUDA captures no default stream. This also restores the stream after a capture that has failed."""
        torch.cuda.synchronize()
        torch.cuda.empty_cache()  # One stream cannot use the memory that is cached for another.
        with torch.cuda.stream(self._stream):
            yield
        torch.cuda.synchronize()
        torch.cuda.empty_cache()


class _Replay:
    """The hook that replays a backward graph. It lives as long as the forward replay's result does."""

    def __init__(self, backward: Callable[[torch.Tensor], None]) -> None:
        self._backward = [backward]

    def __call__(self, gradient: torch.Tensor) -> None:
        self._backward.pop()(gradient)  # only once, since the graph overwrites the activations


@contextmanager
def _refusing_synchronisation() -> Iterator[None]:
    """A context for code that has just run well. So an error in it comes from a call that waits for the GPU."""
    mode = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        raise NotImplementedError(phrase("values.waits_for_gpu")) from error
    finally:
        torch.cuda.set_sync_debug_mode(mode)
