"""The defaults that a stage has in place of the options' own, and that depend on the model and the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.config.families import family_of
from core.config.options import Options
from core.config.stages import SFT
from core.config.tuners import FULL, LORA
from core.data.answer_kinds import Kind
from core.model.memory import ModelShape
from core.model.prompt_choices import Choice
from core.model.quantized_formats import quantization_of
from core.model.schedule import steps_per_epoch

_MAX_FULL_PARAMETERS = 450e6  # ModernBERT-large is below it, and XLM-R large above.
_OPTIMIZATION = {"lr_scheduler_type": "linear", "warmup_ratio": 0.1, "weight_decay": 0.01}
# From how many rows on, the batch size and the epochs are these.
_BY_ROWS = ((100_000, 32, 2), (20_000, 32, 3), (4000, 32, 4), (0, 16, 5))
_DECODER_EPOCHS = 3  # at most, unless that gives too few steps
_FEWEST_STEPS = 200
_MOST_EPOCHS = 20
_FEWEST_SFT_STEPS = 30
_MOST_SFT_EPOCHS = 12
_FEWEST_FACT_EPOCHS = 6  # With its wordings, a fact is then seen about 20 times.
_EXACT_KINDS = (Kind.LABELS, Kind.MULTI_LABEL, Kind.JSON)
_TOY_PARAMETERS = 10e6  # A smaller model is there to try things out, which should not take longer.


@dataclass(frozen=True)
class TrainingRows:
    count: int
    kind: Kind = Kind.FREE_TEXT
    are_facts: bool = False  # Most are questions on documents.


def stage_defaults(options: Options, config: Mapping[str, Any], rows: TrainingRows | None = None) -> dict[str, Choice]:
    """The choices for the options that the user has not set. `config` is the model's.

    Those that depend on the `rows` are left out without them.
    """
    choices = {}
    rows = rows if rows and rows.count else None
    if options.stage_spec.dataset_type.has_classes:
        choices = _classifier_defaults(options, config, rows)
    elif options.stage == SFT.name and rows and not _is_toy(config):
        choices = _sft_defaults(options, rows)
    return {key: one for key, one in choices.items() if key not in options.model_fields_set and options.applies(key)}


def with_stage_defaults(options: Options, config: Mapping[str, Any], rows: TrainingRows | None = None) -> Options:
    choices = stage_defaults(options, config, rows)
    return options.model_copy(update={key: choice.value for key, choice in choices.items()})


def _sft_defaults(options: Options, rows: TrainingRows) -> dict[str, Choice]:
    """More epochs where a prompt has one right answer. On free text they would overfit."""
    epochs = min(math.ceil(_FEWEST_SFT_STEPS / steps_per_epoch(options, rows.count)), _MOST_SFT_EPOCHS)
    if rows.are_facts:
        return {
            "num_train_epochs": Choice(float(max(epochs, _FEWEST_FACT_EPOCHS)), "facts_repeated"),
            "load_best_model_at_end": Choice(False, "facts_kept"),
        }
    if rows.kind in _EXACT_KINDS and epochs > options.num_train_epochs:
        return {"num_train_epochs": Choice(float(epochs), "by_rows")}
    return {}


def _is_toy(config: Mapping[str, Any]) -> bool:
    shape = ModelShape.of(config)
    return shape is not None and shape.parameters < _TOY_PARAMETERS


def _classifier_defaults(options: Options, config: Mapping[str, Any], rows: TrainingRows | None) -> dict[str, Choice]:
    choices = {key: Choice(value, "by_stage") for key, value in _OPTIMIZATION.items()}
    if _suits_full_tuning(options, config):
        choices["finetuning_type"] = Choice(FULL.name, "small_encoder")
    if rows:
        choices |= _length_of_training(options, family_of(config).generates, rows.count)
    return choices


def _length_of_training(options: Options, is_decoder: bool, rows: int) -> dict[str, Choice]:
    key = "per_device_train_batch_size"
    batch_size, epochs = next(row[1:] for row in _BY_ROWS if rows >= row[0])
    if key not in options.model_fields_set:
        options = options.model_copy(update={key: batch_size})
    epochs = min(epochs, _DECODER_EPOCHS) if is_decoder else epochs
    epochs = min(max(epochs, math.ceil(_FEWEST_STEPS / steps_per_epoch(options, rows))), _MOST_EPOCHS)
    return {key: Choice(batch_size, "batch_by_rows"), "num_train_epochs": Choice(float(epochs), "by_rows")}


def _suits_full_tuning(options: Options, config: Mapping[str, Any]) -> bool:
    """Whether the model is a small encoder, and no option that is set asks for an adapter."""
    shape = ModelShape.of(config)
    is_small = shape is not None and shape.parameters <= _MAX_FULL_PARAMETERS
    asks_for_adapter = options.model_fields_set & {*LORA.options} or options.dtype == "float16"
    return is_small and not (family_of(config).generates or asks_for_adapter or quantization_of(config))
