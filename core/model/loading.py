"""Load a model's weights."""

from dataclasses import replace

import torch
from transformers import AutoModelForCausalLM, BitsAndBytesConfig, PreTrainedModel

from core.model.description import blamed_on
from core.model.memory import Shape
from core.model.source import FIELD, ModelSource
from core.problems import Problem, UserError


def load_model(
    source: ModelSource, dtype: str, bits: int | None = None, device: str = "cpu", **config: object
) -> PreTrainedModel:
    """Weights are quantized to `bits` as they arrive on the device. `config` overrides the model's own."""
    placing: dict[str, object] = {"device_map": device} if bits or device != "cpu" else {}
    if bits:
        four = {"bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True, "bnb_4bit_compute_dtype": dtype}
        placing["quantization_config"] = BitsAndBytesConfig(load_in_4bit=bits == 4, load_in_8bit=bits == 8, **four)
    with blamed_on(source):
        model, report = AutoModelForCausalLM.from_pretrained(
            source.name, dtype=getattr(torch, dtype), output_loading_info=True, **placing, **config, **source.arguments
        )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise UserError(Problem("model_incomplete", FIELD, model=source.name, count=len(missing), first=missing[0]))
    _mend_generation_config(model)
    return model


def shape_of(model: PreTrainedModel) -> Shape:
    config = model.config.get_text_config()
    usual = {name: getattr(config, name, 1) or 1 for name in ("hidden_size", "num_hidden_layers", "vocab_size")}
    shape = Shape.of(config.to_dict() | usual)
    assert shape
    return replace(shape, parameters=model.num_parameters())


def stop_on(model: PreTrainedModel, end_token_id: int) -> None:
    """Make generation stop at the token that ends the trained answers."""
    known = model.generation_config.eos_token_id
    known = [] if known is None else [known] if isinstance(known, int) else known
    if end_token_id not in known:
        model.generation_config.eos_token_id = [end_token_id, *known]


def _mend_generation_config(model: PreTrainedModel) -> None:
    """Many published ones set a temperature without sampling. transformers loads those, but will not save them."""
    settings = model.generation_config
    try:
        settings.validate(strict=True)
    except ValueError as error:
        for name in settings.to_diff_dict():
            if f"`{name}`:" in str(error):
                setattr(settings, name, None)
