"""Load a model's weights."""

import torch
from transformers import AutoModelForCausalLM, PreTrainedModel

from core.model.description import blamed_on
from core.model.source import FIELD, ModelSource
from core.problems import Problem, UserError


def load_model(source: ModelSource, dtype: str) -> PreTrainedModel:
    with blamed_on(source):
        model, report = AutoModelForCausalLM.from_pretrained(
            source.name, dtype=getattr(torch, dtype), output_loading_info=True, **source.arguments
        )
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise UserError(Problem("model_incomplete", FIELD, model=source.name, count=len(missing), first=missing[0]))
    _mend_generation_config(model)
    return model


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
