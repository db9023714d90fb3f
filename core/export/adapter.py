"""The adapter alone, as PEFT loads it or in the form that vLLM takes."""

import gc
import json

from peft import PeftModel
from safetensors.torch import load_file

from core.export.merged import reloading
from core.export.order import Order
from core.export.template import check_prompts, complete_template
from core.model import value_head, vllm_form
from core.model.generation import Speaker
from core.model.source import ModelSource
from core.model.trained import Models
from core.problems import Problem


def export(order: Order) -> None:
    assert order.subject.run
    order.phase("loading")
    models, staging = Models(order.subject), order.staging
    speaker, added, options = models.tuned(), order.subject.run.stored()["encoded"]["new_tokens"], order.subject.options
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
    vllm_form.write_counts(staging, added, len(speaker.model.get_input_embeddings().weight))
    if order.options.lora_post_process_for_vllm:
        vllm_form.move_new_rows(staging, speaker.model, added)
    dtype = str(speaker.model.dtype).removeprefix("torch.")
    del speaker.model
    gc.collect()

    order.phase("reloading")
    base = models.base().model
    models.make_room(base)
    if (staging / vllm_form.NEW_ROWS).exists():
        for name, rows in load_file(staging / vllm_form.NEW_ROWS).items():
            vllm_form.tables(base)[name].data[added] = rows.to(base.device)
    with reloading():
        check_prompts(order, ModelSource.saved_in(staging, order.subject.options))
    base.generation_config.eos_token_id = json.loads((staging / "generation_config.json").read_bytes())["eos_token_id"]
    reloaded = PeftModel.from_pretrained(base, staging).eval()
    if options.stage == "rm":
        value_head.add_head(reloaded, staging)
    order.verify(Speaker(reloaded, speaker.encoder), dtype)
    order.summary["dtype"] = dtype
