"""Run a model on the new tokens of many sequences as one flat batch, and check that against the stock forward pass."""

from array import array
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch.distributed.tensor import DTensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers.modeling_layers import GradientCheckpointingLayer

from core.inference.constraints.guide import Guide
from core.inference.engine import attention
from core.inference.engine.blocks import Span
from core.inference.engine.kv_cache import KvCache
from core.inference.engine.last_mlp import skip_unread_tokens
from core.inference.engine.linear import FrozenLinear, is_mergeable, is_plain
from core.inference.engine.view import view_of
from core.inference.loaded_model import num_virtual_tokens, same_logits
from core.model.device import Device
from core.model.heads import without_peft
from core.model.private.transformers import can_set_attention
from core.model.rope import rope_parameters
from core.model.shapes import needs_few_shapes
from core.problems import UserError

_ATTENTION_LAYERS = {"full_attention", "sliding_attention", "attention"}
_COPY_SHARE = 1 / 3  # of the free memory, for merged copies of the weights
_CACHE_SHARE = 1 / 2  # of what is free after that
_FEW_TOKENS_SHARE = 1 / 4  # of the vocabulary, up to which the LM head computes only the allowed tokens
# cuDNN's attention, which is left out, builds a plan for each new shape.
_CUDA_ATTENTION = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_PROBE = [11, 5, 23, 17, 8, 29, 14]
_bytes_per_token: WeakKeyDictionary[Any, int] = WeakKeyDictionary()  # of each model that has passed the self-check


class SelfCheckFailed(Exception):
    """The engine's logits are not the stock model's."""


class FlatPass:
    """Collects what one forward pass computes."""

    def __init__(self, cache: KvCache) -> None:
        self.cache = cache
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.written_slots: list[int] = []
        self.spans: list[Span] = []
        self.places: list[int] = []  # of the tokens whose logits are computed
        self._logit_rows: dict[int, int] = {}  # by such a token's slot

    def add(self, slots: array, tokens: Sequence[int], wants_logits: bool) -> int:
        """Extend a sequence, which has these slots. Returns the row of the logits after its last token, if wanted."""
        first = len(slots)
        written = [self.cache.append(slots, token) for token in tokens]
        if wants_logits and slots[-1] in self._logit_rows:  # An equal sequence is in this pass.
            return self._logit_rows[slots[-1]]
        self.spans.append(Span(np.array(slots), len(self.tokens), len(tokens)))
        self.tokens += tokens
        self.positions += range(first, len(slots))
        self.written_slots += written
        if wants_logits:
            self._logit_rows[slots[-1]] = len(self.places)
            self.places.append(len(self.tokens) - 1)
        return len(self.places) - 1


class Runner:
    """Runs flat passes on a view of the model.

    Making one raises `SelfCheckFailed`, or whatever the model raises, if the model does not compute rightly this way.
    """

    def __init__(self, model: Any) -> None:
        self.dtype = model.dtype
        self._device = model.device
        room = _COPY_SHARE * _free_bytes(self._device)
        merges = sum(layer.base_layer.weight.nbytes for layer in model.modules() if is_mergeable(layer)) <= room

        def replace(layer: torch.nn.Module) -> torch.nn.Module | None:
            return FrozenLinear.of(layer) if is_plain(layer) or (merges and is_mergeable(layer)) else None

        self._view = view_of(without_peft(model), attention.NAME, replace)
        self._last_mlp = skip_unread_tokens(self._view)
        self._head = self._view.get_output_embeddings()
        if model not in _bytes_per_token:
            _bytes_per_token[model] = self._self_check(model)
        self.cache_limit = int(_CACHE_SHARE * _free_bytes(self._device) / _bytes_per_token[model])

    @torch.no_grad()
    def logits(self, flat: FlatPass, guides: Sequence[Guide] = ()) -> torch.Tensor:
        """Run the pass. The result has a row for each of its `places`, and may bar what none of the `guides` allows."""
        if isinstance(self._head, FrozenLinear):
            self._head.needed = _allowed_by_any(guides, len(self._head.effective), self._device)
        lines = torch.tensor([flat.tokens, flat.positions, flat.written_slots], device=self._device)
        places = lines.new_tensor(flat.places or [0])
        if self._last_mlp:
            self._last_mlp.places = places
        with sdpa_kernel(_CUDA_ATTENTION) if self._device.type == "cuda" else nullcontext():
            output = self._view(
                input_ids=lines[:1],
                position_ids=lines[1:2],
                attention_mask=torch.ones_like(lines[:1]),  # With none, transformers would look for packed sequences.
                use_cache=False,
                logits_to_keep=places,
                engine_pass=attention.EnginePass(flat.cache, flat.spans, lines[2]),
            )
        return output.logits[0, : len(flat.places)]

    @torch.no_grad()
    def _self_check(self, model: Any) -> int:
        """Compute a sequence in two passes, each time after another sequence. Returns a token's bytes in the cache."""
        probe = torch.tensor([_PROBE], device=self._device)
        expected = view_of(model, "eager")(input_ids=probe, use_cache=False).logits[0]
        cache = KvCache(2 * len(_PROBE))
        own, other = array("q"), array("q")
        for end in (len(_PROBE) - 1, len(_PROBE)):
            flat = FlatPass(cache)
            flat.add(other, _PROBE[-2:], wants_logits=False)
            flat.add(own, _PROBE[len(own) : end], wants_logits=True)
            if not same_logits(self.logits(flat), expected[end - 1 : end], model):
                raise SelfCheckFailed
        return cache.bytes_per_token


def suits_engine(model: Any) -> bool:
    """Whether the model may pass the self-check, and has nothing that so short a check would miss."""
    base = without_peft(model)
    config = base.config.get_text_config()
    if base.config.is_encoder_decoder or num_virtual_tokens(model) or needs_few_shapes(model.device):
        return False
    has_only_attention = {*(getattr(config, "layer_types", None) or ())} <= _ATTENTION_LAYERS
    has_fixed_rope = rope_parameters(config).get("rope_type") != "dynamic"
    # Ranks with sharded weights must make the same forward passes.
    is_sharded = any(isinstance(weight, DTensor) or hasattr(weight, "ds_id") for weight in base.parameters())
    # A view drops a module's own `forward`. For autocast and compilation that does no harm; for a `device_map` it does.
    is_patched = any(
        "forward" in vars(module) and not isinstance(module, GradientCheckpointingLayer)
        for module in base.modules()
        if module is not base
    )
    return has_only_attention and has_fixed_rope and can_set_attention(base) and not (is_sharded or is_patched)


def length_limit(model: Any) -> float:
    """The longest sequence that the engine takes. With a longer one, LongRoPE would change its whole batch."""
    rope = rope_parameters(model.config.get_text_config())
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else float("inf")


def _allowed_by_any(guides: Sequence[Guide], width: int, device: torch.device) -> torch.Tensor | None:
    """The tokens that any guide allows, if they are few. A guide's error is left for its row to meet."""
    with suppress(UserError):
        tokens = np.flatnonzero(np.logical_or.reduce([guide.allowed(width) for guide in guides]))
        if 0 < len(tokens) <= _FEW_TOKENS_SHARE * width:
            return torch.from_numpy(tokens).to(device)
    return None


def _free_bytes(device: torch.device) -> int:
    """With what torch's allocator holds unused, which in training is most of it."""
    if device.type == "cpu":
        return Device.find(use_cpu=True).free_bytes
    unused = torch.accelerator.memory_reserved(device) - torch.accelerator.memory_allocated(device)
    return Device.find(use_cpu=False).free_bytes + unused
