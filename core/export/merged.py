"""The merged format: one model that transformers loads by itself. GGUF starts from the same model."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from peft import PeftModel

from core.config.declaration import AUTO
from core.config.job_options import ExportOptions
from core.export.order import Order
from core.export.template import check_prompts, complete_template
from core.export.verify import compare
from core.model import value_head
from core.model.generation import Speaker
from core.model.loading import load_model
from core.model.source import ModelSource
from core.model.trained import Models
from core.problems import Failure, Problem, UserError


def export(order: Order) -> None:
    trained_in = order.subject.dtype
    dtype = trained_in if order.options.export_dtype == AUTO else order.options.export_dtype
    merged_in = "float32" if dtype == "float32" else trained_in
    speaker = merge(order, merged_in)
    order.phase("writing")
    device = speaker.model.device
    speaker.model.to(getattr(torch, dtype))
    save(speaker, order.staging, order.options)
    del speaker.model
    gc.collect()

    order.phase("reloading")
    source = ModelSource.saved_in(order.staging, order.subject.options)
    with reloading():
        reloaded = Speaker(load_model(source, dtype).to(device), speaker.encoder)
        check_prompts(order, source)
    if order.subject.options.stage == "rm":
        value_head.add_head(reloaded.model, order.staging)
    order.verify(reloaded, merged_in, dtype)
    order.summary["dtype"] = dtype


def merge(order: Order, dtype: str) -> Speaker:
    """An adapter that was trained on a quantized base goes into the unquantized one, as rounding would erase it."""
    order.phase("loading")
    options, as_trained = order.subject.options, None
    if options.effective("quantization_bit"):
        as_trained = order.logits(Models(order.subject).tuned())
        gc.collect()
    speaker = Models(order.subject, dtype, quantized=False).tuned()
    order.measure(speaker)
    if as_trained is not None:
        order.note_drift("base", compare(order.expected, as_trained, dtype))
    if isinstance(speaker.model, PeftModel):
        order.phase("merging")
        speaker.model = speaker.model.merge_and_unload(safe_merge=True)
    _set_sampling(speaker, order.options)
    complete_template(order, speaker.encoder)
    return speaker


def save(speaker: Speaker, folder: Path, options: ExportOptions) -> None:
    speaker.model.save_pretrained(folder, max_shard_size=int(options.export_size * 1e9))
    speaker.encoder.processor.save_pretrained(folder)
    if hasattr(speaker.model, "v_head"):
        value_head.save_head(speaker.model, folder)


@contextmanager
def reloading() -> Iterator[None]:
    """Files that we have just written are not the user's fault."""
    try:
        yield
    except UserError as error:
        raise Failure(Problem("export_unloadable", reason=error.problems[0].cause)) from error


def _set_sampling(speaker: Speaker, options: ExportOptions) -> None:
    settings = speaker.model.generation_config
    draws = options.model_dump(include={"temperature", "top_p", "top_k"}, exclude_none=True)
    if options.temperature == 0:
        draws = {"do_sample": False} | dict.fromkeys(("temperature", "top_p", "top_k", "min_p", "typical_p"))
    elif draws:
        draws["do_sample"] = True
    others = options.model_dump(include={"repetition_penalty", "max_new_tokens"}, exclude_none=True)
    for name, value in (draws | others).items():
        setattr(settings, name, value)
