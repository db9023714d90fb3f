"""The merged format: one model that transformers loads by itself. GGUF starts from the same model."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from peft import PeftModel

from core.config.declaration import AUTO
from core.export.context import ExportContext
from core.export.saving import save_companions
from core.export.template import check_prompts, complete_template
from core.export.verify import compare
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.model.loading import load_model
from core.model.overflow import overflows
from core.model.source import ModelSource
from core.problems import Failure, Problem, UserError, cause_phrase


def export(context: ExportContext) -> None:
    training_dtype = context.model_ref.dtype
    dtype = training_dtype if context.options.export_dtype == AUTO else context.options.export_dtype
    merge_dtype = "float32" if dtype == "float32" else training_dtype
    loaded = load_and_merge(context, merge_dtype)
    if merge_dtype == "float16" and loaded.model.dtype != torch.float16:  # It has overflowed, and was moved.
        merge_dtype = str(loaded.model.dtype).removeprefix("torch.")
        dtype = merge_dtype if context.options.export_dtype == AUTO else dtype
    context.phase("writing")
    device = loaded.model.device
    loaded.model.to(getattr(torch, dtype))
    save(context, loaded, context.staging)
    del loaded.model
    gc.collect()

    context.phase("reloading")
    source = ModelSource.saved_in(context.staging, context.model_ref.options)
    with reloading():
        model = load_model(source, dtype).to(device)
        if context.uses_chat_template:
            check_prompts(context, source)
    if dtype == "float16" and overflows(model, context.probes, loaded.encoder.vision):
        raise UserError(Problem("export_overflows", "export_dtype"))
    if context.head:
        context.head.load(model, context.staging)
    context.verify(LoadedModel(model, loaded.encoder), merge_dtype, dtype)
    context.summary["dtype"] = dtype


def load_and_merge(context: ExportContext, dtype: str) -> LoadedModel:
    loaded = load_trained(context, dtype)
    merge_adapter(context, loaded)
    if context.uses_chat_template:
        complete_template(context, loaded.encoder)
    return loaded


def load_trained(context: ExportContext, dtype: str) -> LoadedModel:
    """Load the trained model for merging, and record its outputs.

    An adapter that was trained on a quantized base is merged into the unquantized one, as rounding would erase it.
    """
    context.phase("loading")
    quantized_logits = None
    if context.model_ref.options.effective("quantization_bit"):
        quantized = ModelLoader(context.model_ref).tuned()
        context.verify_as_trained(quantized)
        quantized_logits = context.logits(quantized)
        del quantized
        gc.collect()
    loaded = ModelLoader(context.model_ref, dtype, quantized=False, warn=context.job.warn).tuned()
    context.record_expected(loaded)
    if quantized_logits is not None:
        cause = "classifier_base" if context.model_ref.is_classifier else "base"
        context.record_drift(cause, compare(context.expected, quantized_logits, dtype))
    return loaded


def merge_adapter(context: ExportContext, loaded: LoadedModel) -> None:
    if isinstance(loaded.model, PeftModel):
        context.phase("merging")
        loaded.model = loaded.model.merge_and_unload(safe_merge=True)


def save(context: ExportContext, loaded: LoadedModel, folder: Path) -> None:
    """Save the model, its tokenizer or processor, and its head if it has one."""
    loaded.model.save_pretrained(folder, max_shard_size=int(context.options.export_size * 1e9))
    save_companions(context, loaded, folder)


@contextmanager
def reloading() -> Iterator[None]:
    """Report an error in loading the files that we have just written as our failure, and not the user's."""
    try:
        yield
    except UserError as error:
        raise Failure(Problem("export_unloadable", reason=cause_phrase(error.problems[0]))) from error
