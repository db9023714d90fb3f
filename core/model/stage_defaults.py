"""The defaults that a stage has in place of the options' own, and that depend on the model and the data."""

import math
from collections.abc import Mapping
from typing import Any

from core.config.families import family_of
from core.config.options import Options
from core.config.tuners import FULL, LORA
from core.model.memory import ModelShape
from core.model.prompt_choices import Choice
from core.model.quantized_formats import quantization_of

_MAX_FULL_PARAMETERS = 450e6  # ModernBERT-large is below it, and XLM-R large above.
_BATCH_SIZE = 16
_WANTED_STEPS = 240
_FEWEST_EPOCHS = 3
_MOST_EPOCHS = 10


def stage_defaults(options: Options, config: Mapping[str, Any], rows: int | None = None) -> dict[str, Choice]:
    """The choices for the options that the user has not set. `config` is the model's, and `rows` are trained on."""
    if not options.stage_spec.dataset_type.has_classes:
        return {}
    choices = {"per_device_train_batch_size": Choice(_BATCH_SIZE, "by_stage")}
    if _suits_full_tuning(options, config):
        choices["finetuning_type"] = Choice(FULL.name, "small_encoder")
    if rows and not options.max_steps:
        epochs = min(max(round(_WANTED_STEPS / math.ceil(rows / _BATCH_SIZE)), _FEWEST_EPOCHS), _MOST_EPOCHS)
        choices["num_train_epochs"] = Choice(float(epochs), "by_rows")
    return {key: choice for key, choice in choices.items() if key not in options.model_fields_set}


def with_stage_defaults(options: Options, config: Mapping[str, Any], rows: int | None = None) -> Options:
    choices = stage_defaults(options, config, rows)
    return options.model_copy(update={key: choice.value for key, choice in choices.items()})


def _suits_full_tuning(options: Options, config: Mapping[str, Any]) -> bool:
    """Whether the model is a small encoder, and no option that is set asks for an adapter."""
    shape = ModelShape.of(config)
    is_small = shape is not None and shape.parameters <= _MAX_FULL_PARAMETERS
    asks_for_adapter = options.model_fields_set & {*LORA.options} or options.dtype == "float16"
    return is_small and not (family_of(config).generates or asks_for_adapter or quantization_of(config))
