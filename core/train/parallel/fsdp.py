"""What FSDP needs beside accelerate. Only rank 0 reads the weights; the others are sent their shards."""

from typing import Any

import torch
from torch.distributed.fsdp import FSDPModule

from core.model.heads import without_peft
from core.train.parallel.ranks import Ranks


def give_placeholders(model: torch.nn.Module) -> None:
    """Replace the tensors of a model on the meta device with uninitialized ones. Unwritten, those take no RAM.

    PEFT and the optimizer can then treat the model as they do on rank 0. Tied weights stay tied.
    """
    for tensor in (*model.parameters(), *model.buffers()):
        placeholder = torch.empty_like(tensor, device="cpu")
        if isinstance(tensor, torch.nn.Parameter):
            placeholder = torch.nn.Parameter(placeholder, tensor.requires_grad)
        torch.utils.swap_tensors(tensor, placeholder)


def match_rank_0(model: Any, ranks: Ranks) -> None:
    """Give all ranks what FSDP does not send: rank 0's Hub kernels, and buffers such as RoPE's frequencies."""
    [uses_kernels] = ranks.any(model.use_kernels)
    if uses_kernels and not model.use_kernels:
        model.set_use_kernels(True)
    for buffer in model.buffers():
        ranks.broadcast(buffer)


def gather_head_with_decoder(model: Any) -> None:
    """Have FSDP gather the LM head whenever the decoder has run, since TRL reads its weight without calling it.

    TRL would gather it by itself, and a head that is trained would then get only one rank's gradient.
    """
    base = without_peft(model)

    def gather(*_: object) -> None:
        if isinstance(lm_head := base.get_output_embeddings(), FSDPModule):
            lm_head.unshard()

    base.get_decoder().register_forward_hook(gather)


def fill_shards(model: torch.nn.Module, weights: dict[str, Any]) -> None:
    """Send rank 0's `weights` to a sharded model, a tensor at a time. The other ranks pass none."""
    from torch.distributed.checkpoint.state_dict import StateDictOptions, set_model_state_dict  # a slow import

    set_model_state_dict(model, weights, options=StateDictOptions(full_state_dict=True, broadcast_from_rank0=True))
