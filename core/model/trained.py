"""Load a subject's two models: the base as it was published, and what the run made of it."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from peft import PeftModel

from core.data.encode import Encoder
from core.model import pissa, value_head
from core.model.description import first_encoder, saved_encoder
from core.model.device import Device
from core.model.embeddings import make_room, start_rows
from core.model.generation import Speaker
from core.model.loading import load_model, stop_on, twin
from core.model.source import FIELD, ModelSource, fetch_description, fetch_weights
from core.model.vllm_form import whole_adapter
from core.problems import Problem, UserError
from core.runs.subject import Subject


class Models:
    """`dtype` defaults to the run's, but to float32 on a CPU. A run's quantization is kept unless told otherwise."""

    def __init__(self, subject: Subject, dtype: str | None = None, quantized: bool = True) -> None:
        self._subject = subject
        self._options = subject.options if quantized else subject.options.model_copy(update={"quantization_bit": None})
        self._device = Device.find(self._options.use_cpu)
        half = "bfloat16" if self._device.has_bf16 else "float16"
        self._dtype = dtype or ("float32" if self._device.is_cpu else self._options.dtype.replace("auto", half))
        self._is_adapter = self._options.trains_adapter

    def base(self) -> Speaker:
        source, run = fetch_description(self._options), self._subject.run
        fetch_weights(source)
        if run and not run.stored().get("foreign") and source.fingerprint() != run.stored()["fingerprints"]["model"]:
            raise UserError(Problem("base_changed", FIELD, model=source.name))
        encoder, spellings = first_encoder(source, self._options, self._subject.began, added=False)
        model = self._load(source)
        start_rows(model, spellings, self._options.embedding_size_multiple_of)
        return _ready(model, encoder)

    def tuned(self, base: Speaker | None = None) -> Speaker:
        """An adapter shares the weights of a `base` that is given, and leaves that as it was."""
        saved, encoder = self._saved(), self.encoder()
        if not self._is_adapter:
            speaker = _ready(self._load(saved), encoder)
        else:
            speaker = _ready(twin(base.model, own_embeddings=True) if base else self.base().model, encoder)
            self.make_room(speaker.model)
            with tempfile.TemporaryDirectory() as folder:
                self.write_adapter(Path(folder))
                device = str(speaker.model.device)
                speaker.model = PeftModel.from_pretrained(speaker.model, folder, torch_device=device).eval()
        if self._options.stage == "rm":
            value_head.add_head(speaker.model, saved.folder)
        return speaker

    def make_room(self, base: Any) -> None:
        make_room(base, max(self._subject.added_tokens, default=0) + 1, self._options.embedding_size_multiple_of)

    def write_adapter(self, target: Path) -> None:
        """As one for the base as it was published."""
        assert self._subject.run
        folder = self._subject.weights_folder()
        if self._options.effective("pissa_init"):
            return pissa.convert(folder, self._subject.run.pissa_start, target)
        target.mkdir(parents=True, exist_ok=True)
        for name in (pissa.WEIGHTS, pissa.CONFIG):
            shutil.copyfile(whole_adapter(folder) / name, target / name)
        return None

    def encoder(self) -> Encoder:
        """The tuned model's, or a lone model's, without loading weights."""
        subject = self._subject
        if subject.run and (subject.weights_folder() / "tokenizer_config.json").exists():
            return saved_encoder(self._saved(), subject.family, self._options, subject.began)
        return first_encoder(fetch_description(self._options), self._options, None)[0]

    def _saved(self) -> ModelSource:
        return ModelSource.saved_in(self._subject.weights_folder(), self._options)

    def _load(self, source: ModelSource) -> Any:
        """On the accelerator if there is room; a run may be training there."""
        options = self._options
        if options.effective("quantization_bit") or options.device_map or self._subject.quantized_by:
            return load_model(source, self._dtype, options, self._device.kind)
        model, free = load_model(source, self._dtype, options), Device.find(options.use_cpu).free_bytes
        return model.to(self._device.kind if free > 1.25 * model.get_memory_footprint() else "cpu")


def _ready(model: Any, encoder: Encoder) -> Speaker:
    stop_on(model, encoder.end_token_id)
    model.config.use_cache = model.generation_config.use_cache = True  # Training turns it off.
    return Speaker(model, encoder)
