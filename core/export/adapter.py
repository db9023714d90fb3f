"""The adapter alone, as PEFT loads it or in the form that vLLM takes."""

import gc
import json
from typing import Any

import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file

from core.export.merged import reloading
from core.export.order import Order
from core.export.template import check_prompts, complete_template
from core.files import write_json
from core.model import value_head
from core.model.generation import Speaker
from core.model.source import ModelSource
from core.model.trained import Models
from core.problems import Problem, UserError

_WEIGHTS, _CONFIG, _NEW_ROWS = "adapter_model.safetensors", "adapter_config.json", "new_embeddings.safetensors"


def export(order: Order) -> None:
    assert order.subject.run
    order.phase("loading")
    models, staging = Models(order.subject), order.staging
    speaker, added, options = models.tuned(), order.subject.added_tokens, order.subject.options
    order.measure(speaker)

    order.phase("writing")
    models.write_adapter(staging)
    complete_template(order, speaker.encoder)
    speaker.encoder.processor.save_pretrained(staging)
    if options.stage == "rm":
        value_head.save_head(speaker.model, staging)
    if order.subject.run.base.is_dir():
        order.job.warn(Problem("adapter_needs_own_base", path=order.subject.run.base))
    if options.rope_scaling:
        order.job.warn(Problem("adapter_needs_rope", kind=options.rope_scaling, cutoff=options.cutoff_len))
    speaker.model.generation_config.save_pretrained(staging)
    size = len(_tables(speaker.model)["input_embeddings"])
    write_json(staging / "added_tokens_info.json", {"num_new_tokens": len(added), "new_embedding_size": size})
    if order.options.lora_post_process_for_vllm:
        _move_new_rows(order, speaker.model, added)
    dtype = str(speaker.model.dtype).removeprefix("torch.")
    del speaker.model
    gc.collect()

    order.phase("reloading")
    base = models.base().model
    models.make_room(base)
    if (staging / _NEW_ROWS).exists():
        for name, rows in load_file(staging / _NEW_ROWS).items():
            _tables(base)[name].data[added] = rows.to(base.device)
    with reloading():
        check_prompts(order, ModelSource.saved_in(staging, order.subject.options))
    base.generation_config.eos_token_id = json.loads((staging / "generation_config.json").read_bytes())["eos_token_id"]
    reloaded = PeftModel.from_pretrained(base, staging).eval()
    if options.stage == "rm":
        value_head.add_head(reloaded, staging)
    order.verify(Speaker(reloaded, speaker.encoder), dtype)
    order.summary["dtype"] = dtype


def _tables(model: Any) -> dict[str, torch.Tensor]:
    return {
        "input_embeddings": model.get_input_embeddings().weight,
        "output_embeddings": model.get_output_embeddings().weight,
    }


def _move_new_rows(order: Order, model: Any, added: list[int]) -> None:
    config = json.loads((order.staging / _CONFIG).read_bytes())
    trained = {token for tokens in (config["trainable_token_indices"] or {}).values() for token in tokens}
    if trained - set(added):
        raise UserError(Problem("vllm_takes_no_rows", "lora_post_process_for_vllm"))
    if added:
        rows = {name: table[added].detach().cpu().contiguous() for name, table in _tables(model).items()}
        save_file(rows, order.staging / _NEW_ROWS, {"format": "pt"})
    kept = {name: weight for name, weight in load_file(order.staging / _WEIGHTS).items() if ".lora_" in name}
    save_file(kept, order.staging / _WEIGHTS, {"format": "pt"})
    write_json(order.staging / _CONFIG, config | {"trainable_token_indices": None})
