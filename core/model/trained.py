"""Load a subject's two models: the base as it was published, and what the run made of it."""

import copy
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel

from core.data.encode import Encoder
from core.model import pissa
from core.model.added_tokens import make_room
from core.model.description import load_tokenizer
from core.model.device import Device
from core.model.loading import load_model, stop_on
from core.model.source import FIELD, ModelSource, fetch_description, fetch_weights
from core.problems import Problem, UserError
from core.runs.subject import Subject


@dataclass
class Speaker:
    """A model, with the encoder that writes its prompts."""

    model: Any
    encoder: Encoder


class Models:
    """`dtype` defaults to the run's, but to float32 on a CPU. A run's quantization is kept unless told otherwise."""

    def __init__(self, subject: Subject, dtype: str | None = None, quantized: bool = True) -> None:
        self._subject, self._options = subject, subject.options
        self._device = Device.find(self._options.use_cpu)
        half = "bfloat16" if self._device.has_bf16 else "float16"
        self._dtype = dtype or ("float32" if self._device.is_cpu else self._options.dtype.replace("auto", half))
        self._is_adapter = self._options.trains_adapter
        self._bits = self._options.effective("quantization_bit") if quantized else None

    def base(self) -> Speaker:
        source, run = fetch_description(self._options), self._subject.run
        fetch_weights(source, self._options, lambda done, total: None)
        if run and self._is_adapter and source.fingerprint() != run.stored()["fingerprints"]["model"]:
            raise UserError(Problem("base_changed", FIELD, model=source.name))
        return self._speaker(self._load(source), source)

    def tuned(self, base: Speaker | None = None) -> Speaker:
        """An adapter shares the weights of a `base` that is given, and leaves that as it was."""
        saved = self._saved()
        if not self._is_adapter:
            return self._speaker(self._load(saved), saved)
        speaker = self._speaker(_twin(base.model) if base else self.base().model, saved)
        if self._options.add_special_tokens:
            make_room(speaker.model, len(speaker.encoder.tokenizer))
        with tempfile.TemporaryDirectory() as folder:
            self.write_adapter(Path(folder))
            adapted = PeftModel.from_pretrained(speaker.model, folder, torch_device=str(speaker.model.device))
        return Speaker(adapted.eval(), speaker.encoder)

    def write_adapter(self, target: Path) -> None:
        """As one for the base as it was published."""
        assert self._subject.run
        folder = self._subject.weights_folder()
        if self._options.effective("pissa_init"):
            return pissa.convert(folder, self._subject.run.pissa_start, target)
        target.mkdir(parents=True, exist_ok=True)
        for name in (pissa.WEIGHTS, pissa.CONFIG):
            shutil.copyfile(folder / name, target / name)
        return None

    def encoder(self) -> Encoder:
        """The tuned model's, or a lone model's, without loading weights."""
        return self._encoder(self._saved() if self._subject.run else fetch_description(self._options))

    def _saved(self) -> ModelSource:
        return ModelSource.saved_in(self._subject.weights_folder(), self._options)

    def _encoder(self, source: ModelSource) -> Encoder:
        return Encoder(load_tokenizer(source), self._options, self._subject.began)

    def _speaker(self, model: Any, source: ModelSource) -> Speaker:
        encoder = self._encoder(source)
        stop_on(model, encoder.end_token_id)
        model.config.use_cache = model.generation_config.use_cache = True  # Training turns it off.
        return Speaker(model, encoder)

    def _load(self, source: ModelSource) -> Any:
        """On the accelerator if there is room; a run may be training there."""
        if self._bits:
            return load_model(source, self._dtype, self._bits, self._device.kind)
        model, free = load_model(source, self._dtype), Device.find(self._options.use_cpu).free_bytes
        return model.to(self._device.kind if free > 1.25 * model.get_memory_footprint() else "cpu")


def _twin(model: Any) -> Any:
    """Other modules around the same weights. The embeddings are its own, since an adapter may replace them."""
    tables = {id(table.weight) for table in (model.get_input_embeddings(), model.get_output_embeddings())}
    shared: dict[int, torch.Tensor] = {id(weight): weight for weight in model.parameters() if id(weight) not in tables}
    return copy.deepcopy(model, shared)
