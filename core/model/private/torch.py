"""The private names of torch that we use."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import torch

COMPILED_BACKWARD_NODE = "CompiledFunctionBackward"  # a compiled graph's name in the autograd graph


def onednn_linear(inputs: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """`inputs @ weight.T` on the CPU, computed by oneDNN. Not differentiable."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, None, "none", [], "")


def cpu_attention(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None, scale: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """SDPA on the CPU, and the logsumexp of each query's scores: (batch, heads, queries, 1)."""
    attend = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
    output, log_sum = attend(query, key, value, attn_mask=mask, scale=scale)
    return output, log_sum[..., None]


def shallow_copy(module: torch.nn.Module) -> torch.nn.Module:
    """Another module with the same weights, children and hooks, whose attributes can be set apart."""
    copy = object.__new__(type(module))
    tables = {name: vars(module)[name].copy() for name in ("_parameters", "_buffers", "_modules")}
    vars(copy).update(vars(module) | tables | {"_compiled_call_impl": None})
    return copy


def keep_compiled_graphs_in_order() -> None:
    """Have a compiled function try its graphs oldest first, and not the last used first.

    Where two graphs fit an input, a checkpoint's recomputation could otherwise take another than its forward pass did.
    """
    torch._C._dynamo.eval_frame._set_lru_cache(False)  # type: ignore[attr-defined]


def replace_env_rendezvous(handler: Callable[..., Any]) -> None:
    """Replace the handler of `env://`, the default `init_method`. The public function refuses a scheme that has one."""
    import_module("torch.distributed.rendezvous")._rendezvous_handlers["env"] = handler


def replace_object_pickling(codec: Callable[..., Any]) -> None:
    """Have the object collectives use `codec(file)`, in place of both `pickle.Pickler` and `pickle.Unpickler`."""
    vars(import_module("torch.distributed.distributed_c10d")).update(_pickler=codec, _unpickler=codec)
