"""Load the two models of a `ModelRef`: the base as it was published, and what the run made of it."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import PeftModel

from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.inference.base_check import check_base_description, check_base_weights
from core.inference.loaded_model import LoadedModel
from core.inference.local_generator import LocalGenerator
from core.inference.vllm_engine import VllmEngine, is_available
from core.model import pissa
from core.model.adapter_files import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from core.model.added_tokens import AddedTokens
from core.model.description import initial_encoder, saved_encoder
from core.model.device import Device
from core.model.embeddings import grow_embeddings, init_added_tokens
from core.model.heads import head_of
from core.model.loading import add_eos_tokens, copy_sharing_weights, is_quantized, load_model
from core.model.overflow import Float16Guard
from core.model.source import ModelSource, fetch_config_and_tokenizer, fetch_weights
from core.model.vllm_adapter import peft_adapter_folder
from core.model.weight_hashes import hash_weights
from core.problems import Problem
from core.runs.model_ref import ModelRef

_MEMORY_HEADROOM = 1.25  # A model goes to the accelerator if this many times its weights are free there.
_PROBE_TEXT = "Hello! What is 17 times 3?\n\nIt is 51. The harbour lay still at dawn, and the boats went out."


def _print_warning(problem: Problem) -> None:
    print(problem, file=sys.stderr, flush=True)


class CheckedBase(NamedTuple):
    """A base's files, which are those that its run was trained on, and what its tokenizer makes of them."""

    source: ModelSource
    encoder: Encoder
    spellings: AddedTokens


class ModelLoader:
    """Loads a run's base and tuned model for inference, or a model that has no run.

    `dtype` defaults to the run's, but to float32 on a CPU. The run's quantization is kept unless `quantized` is false.
    Models that overflow in float16 move to a wider dtype, of which `warn` is told.
    """

    def __init__(
        self,
        model_ref: ModelRef,
        dtype: str | None = None,
        quantized: bool = True,
        warn: Callable[[Problem], None] = _print_warning,
    ) -> None:
        self.model_ref = model_ref
        self.options = model_ref.options
        if not quantized:
            self.options = self.options.model_copy(update={"quantization_bit": None})
        self.device = Device.find(self.options.use_cpu)
        self.dtype = dtype or self._default_dtype()
        self._guard = Float16Guard(self.device, warn)
        self._warn = warn

    @property
    def has_widened(self) -> bool:
        """Whether a model has overflowed in float16, so that all are in a wider dtype than `dtype` now."""
        return bool(self._guard.wider_dtype)

    @cached_property
    def checked_base(self) -> CheckedBase:
        source = self._base_source
        if run := self.model_ref.run:
            check_base_description(run, source, self.options)
            check_base_weights(run, source, self.base_weights)
        return CheckedBase(source, *initial_encoder(source, self.options, self.model_ref.created_at, added=False))

    @cached_property
    def base_weights(self) -> dict[str, tuple[str, str]]:
        return hash_weights(self._base_source)

    @cached_property
    def _base_source(self) -> ModelSource:
        source = fetch_config_and_tokenizer(self.options)
        fetch_weights(source)
        return source

    def base(self) -> LoadedModel:
        source, encoder, spellings = self.checked_base
        model = self.load(source)
        init_added_tokens(model, spellings, self.options.embedding_size_multiple_of)
        loaded = self._for_inference(model, encoder)
        loaded.vllm = None if spellings else self._vllm(model, source.folder)
        return self._guarded(loaded)

    def tuned(self, base: LoadedModel | None = None) -> LoadedModel:
        """The run's result, with its head if it has one. An adapter shares a given `base`'s weights, unchanged."""
        saved = self._saved()
        encoder = self.encoder()
        if self.options.trains_adapter:
            model = copy_sharing_weights(base.model, own_embeddings=True) if base else self.base().model
            loaded = self._for_inference(model, encoder)
            loaded.model = self._with_adapter(model)
            if not (self.model_ref.added_tokens or self.checked_base.spellings):
                loaded.vllm = self._vllm(model, self.checked_base.source.folder, self.write_adapter)
        else:
            loaded = self._for_inference(self.load(saved), encoder)
            loaded.vllm = self._vllm(loaded.model, saved.folder)
        if head := head_of(self.options):
            head.load(loaded.model, saved.folder)
        return self._guarded(loaded)

    def resize_embeddings(self, base: Any) -> None:
        """Give the base's embeddings rows for the tokens that the run added."""
        size = max(self.model_ref.added_tokens, default=0) + 1
        grow_embeddings(base, size, self.options.embedding_size_multiple_of)

    def write_adapter(self, target: Path) -> None:
        """Write the run's adapter in the form that fits the published base. PiSSA's has to be converted for that."""
        assert self.model_ref.run
        folder = self.model_ref.weights_folder()
        if self.options.effective("pissa_init"):
            pissa.convert(folder, self.model_ref.run.pissa_start, target)
            return
        target.mkdir(parents=True, exist_ok=True)
        for name in (ADAPTER_WEIGHTS, ADAPTER_CONFIG):
            shutil.copyfile(peft_adapter_folder(folder) / name, target / name)

    def encoder(self) -> Encoder:
        """The encoder of the tuned model, or of a model that has no run. No weights are loaded."""
        return self._encoder

    @cached_property
    def _encoder(self) -> Encoder:
        model_ref = self.model_ref
        if model_ref.run and (model_ref.weights_folder() / "tokenizer_config.json").exists():
            return saved_encoder(self._saved(), model_ref.family, self.options, model_ref.created_at)
        return initial_encoder(fetch_config_and_tokenizer(self.options), self.options, None)[0]

    def _default_dtype(self) -> str:
        if self.device.is_cpu:
            return "float32"
        return self.options.dtype.replace("auto", "bfloat16" if self.device.has_bf16 else "float16")

    def _saved(self) -> ModelSource:
        return ModelSource.saved_in(self.model_ref.weights_folder(), self.options)

    def load(self, source: ModelSource) -> Any:
        """Load onto the accelerator if there is room, else onto the CPU: a run may be training there."""
        options = self.options
        dtype = self._guard.wider_dtype or self.dtype
        if options.effective("quantization_bit") or options.device_map or self.model_ref.quantized_by:
            return load_model(source, dtype, options, self.device.kind)
        model = load_model(source, dtype, options)
        # In unified memory the weights only change hands, so the room that counts is that from before they were read.
        device = self.device if self.device.is_unified else Device.find(options.use_cpu)
        fits = device.free_bytes > _MEMORY_HEADROOM * model.get_memory_footprint()
        return model.to(self.device.kind if fits else "cpu")

    def _vllm(self, model: Any, folder: Path, write_adapter: Callable[[Path], None] | None = None) -> VllmEngine | None:
        """Only for a decoder of text that is loaded just as its files have it."""
        options = self.options
        is_changed = is_quantized(model) or options.device_map or options.rope_scaling or options.trust_remote_code
        is_decoder = self.model_ref.family.auto_class == "AutoModelForCausalLM"
        if is_changed or not is_decoder or not is_available(model):
            return None
        return VllmEngine(folder, write_adapter, self._warn)

    def _guarded(self, loaded: LoadedModel) -> LoadedModel:
        if loaded.model.dtype == torch.float16:
            input_ids = loaded.encoder.tokenizer.encode(_PROBE_TEXT)
            self._guard.watch(loaded.model, [Encoded(input_ids, [], len(input_ids) // 2)])
        return loaded

    def _with_adapter(self, base: Any) -> PeftModel:
        self.resize_embeddings(base)
        with tempfile.TemporaryDirectory() as folder:
            self.write_adapter(Path(folder))
            return PeftModel.from_pretrained(base, folder, torch_device=str(base.device)).eval()

    def _for_inference(self, model: Any, encoder: Encoder) -> LoadedModel:
        if self.model_ref.family.generates and not self.options.stage_spec.encoder:
            add_eos_tokens(model, encoder.end_token_ids)
            model.config.use_cache = model.generation_config.use_cache = True  # Training turns it off.
        return LoadedModel(model, encoder)


def load_generators(model_ref: ModelRef, with_base: bool) -> dict[str, LocalGenerator]:
    """Generators under the names `base` and `tuned`. A model that has no run is only a `base`."""
    model_ref.require_generation()
    loader = ModelLoader(model_ref)
    models = {}
    if with_base or not model_ref.run:
        models["base"] = loader.base()
    if model_ref.run:
        models["tuned"] = loader.tuned(models.get("base"))
    return {name: LocalGenerator(loaded.model, loaded.encoder, vllm=loaded.vllm) for name, loaded in models.items()}
