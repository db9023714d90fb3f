"""The adapter format: the adapter, as PEFT loads it or in the form that vLLM takes, and its base if nobody has that."""

import gc
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from peft import PeftModel
from safetensors.torch import load_file
from transformers import BitsAndBytesConfig, GenerationConfig

from core.config.options import Options
from core.export import adapter_base, stacking
from core.export.context import ExportContext
from core.export.files import SHIPPED_BASE
from core.export.merged import reloading
from core.export.saving import remove_local_paths, save_companions
from core.export.template import check_prompts, complete_template
from core.files import write_json
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.model import vllm_adapter
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.quantized_formats import is_dequantized, method_of, quantization_of
from core.model.source import ModelSource, read_model_config
from core.problems import Failure, Problem

_4_BIT_SETTINGS = ("load_in_4bit", "bnb_4bit_quant_type", "bnb_4bit_use_double_quant", "bnb_4bit_compute_dtype")


def export(context: ExportContext) -> None:
    context.phase("loading")
    loader = ModelLoader(context.model_ref, warn=context.job.warn)
    loaded = loader.tuned()
    context.record_expected(loaded)

    context.phase("writing")
    if context.uses_chat_template:
        complete_template(context, loaded.encoder)
    save_companions(context, loaded, context.staging)
    _write_adapter(context, loader, loaded)
    dtype = context.summary["dtype"] = str(loaded.model.dtype).removeprefix("torch.")
    if context.model_ref.options.rope_scaling:
        _note_rope_scaling(context, loaded)
    _note_quantization(context, loaded)
    del loaded.model
    gc.collect()
    if context.uses_chat_template:
        with reloading():
            check_prompts(context, ModelSource.saved_in(context.staging, context.model_ref.options))

    def verify_on(base: Options) -> None:
        context.phase("reloading")
        context.verify(LoadedModel(_reload(context, loader, base), loaded.encoder), dtype)

    options = context.model_ref.options
    if not adapter_base.is_made_by_a_run(options):
        _name_base(context, adapter_base.describe_base(options))
        verify_on(options)
    elif not _stack_chain(context, loader, verify_on):
        shipped = context.staging / SHIPPED_BASE
        adapter_base.copy_base(options, shipped)
        remove_local_paths(shipped)
        _name_base(context, {"kind": "shipped", "name": SHIPPED_BASE, "revision": None})
        verify_on(options.model_copy(update={"model_name_or_path": str(shipped)}))


def _stack_chain(context: ExportContext, loader: ModelLoader, verify_on: Callable[[Options], None]) -> bool:
    """Replace the adapter with the sum of its chain, if there is one and it passes. Else leave it, and return false."""
    if not stacking.is_plain_lora(context.staging) or context.run.read_record().encoded["added_tokens"]:
        return False
    with tempfile.TemporaryDirectory(dir=context.staging) as scratch:
        chain = adapter_base.find_chain(context.model_ref, Path(scratch))
        if not chain:
            return False
        own = Path(scratch, "own")
        loader.write_adapter(own)
        stacking.stack([*chain.adapters, own], context.staging)
    _name_base(context, adapter_base.describe_base(chain.root))
    try:
        verify_on(chain.root)
    except Failure:  # In 16 bits, the merges may have rounded the base too far from the sum.
        loader.write_adapter(context.staging)
        return False
    context.summary["stacked"] = len(chain.adapters) + 1
    return True


def _write_adapter(context: ExportContext, loader: ModelLoader, loaded: LoadedModel) -> None:
    staging = context.staging
    loader.write_adapter(staging)
    new_tokens = context.run.read_record().encoded["new_tokens"]
    rows = len(loaded.model.get_input_embeddings().weight)
    vllm_adapter.write_added_tokens_info(staging, new_tokens, rows)
    if context.options.lora_post_process_for_vllm:
        vllm_adapter.move_added_embeddings(staging, loaded.model, new_tokens)
        context.summary["for_vllm"] = True


def _note_rope_scaling(context: ExportContext, loaded: LoadedModel) -> None:
    """Record the RoPE scaling for the snippet to set on the base, since an adapter's files cannot hold it."""
    options = context.model_ref.options
    config = loaded.model.config
    if config.get_text_config() is config:
        names = ("rope_parameters", "max_position_embeddings")
        context.summary["base_settings"] = {name: getattr(config, name) for name in names}
    context.job.warn(Problem("adapter_needs_rope", kind=options.rope_scaling, cutoff=options.cutoff_len))


def _note_quantization(context: ExportContext, loaded: LoadedModel) -> None:
    """Record in the summary how the base was quantized or dequantized, so that the snippet loads it as Chat does."""
    stored = quantization_of(read_model_config(context.model_ref.options))
    if is_dequantized(stored):
        context.summary["dequantized"] = method_of(stored)
        return
    quantization = getattr(loaded.model.config, "quantization_config", None)
    if not isinstance(quantization, BitsAndBytesConfig):
        return
    context.summary["bitsandbytes_4bit"] = quantization.load_in_4bit
    if not context.model_ref.quantized_by:
        settings = quantization.to_dict()
        names = _4_BIT_SETTINGS if quantization.load_in_4bit else ("load_in_8bit",)
        context.summary["bitsandbytes"] = {name: settings[name] for name in names}


def _name_base(context: ExportContext, base: dict[str, str | None]) -> None:
    file = context.staging / ADAPTER_CONFIG
    config = json.loads(file.read_bytes()) | {"base_model_name_or_path": base["name"], "revision": base["revision"]}
    write_json(file, config)
    context.summary |= {"base": base, "lora_rank": config.get("r")}


def _reload(context: ExportContext, loader: ModelLoader, base_options: Options) -> PeftModel:
    """The exported files on the base that they name, loaded as the snippet does."""
    staging = context.staging
    base = loader.load(adapter_base.source_of(base_options))
    rows = len(base.get_input_embeddings().weight)
    loader.resize_embeddings(base)
    if len(base.get_input_embeddings().weight) != rows:
        context.summary["embedding_rows"] = len(base.get_input_embeddings().weight)
    if (staging / vllm_adapter.NEW_ROWS).exists():
        new_tokens = context.run.read_record().encoded["new_tokens"]
        for name, new_rows in load_file(staging / vllm_adapter.NEW_ROWS).items():
            vllm_adapter.embedding_matrices(base)[name].data[new_tokens] = new_rows.to(base.device)
    if context.uses_chat_template:
        base.generation_config = GenerationConfig.from_pretrained(staging)
    model = PeftModel.from_pretrained(base, staging).eval()
    if context.head:
        context.head.load(model, staging)
    return model
