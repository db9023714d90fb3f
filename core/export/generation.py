"""The exported generation config, with which other programs answer as Chat does."""

import copy
from typing import Any

from transformers import GenerationConfig

from core.config.job_options import ExportOptions
from core.inference.decoding import DEFAULT_MAX_NEW_TOKENS, IGNORED_SETTINGS
from core.inference.loaded_model import max_sequence_length

FILE = "generation_config.json"
_BEAM_SETTINGS = ("num_beams", "length_penalty", "early_stopping", "num_return_sequences")


def exported_generation_config(model: Any, options: ExportOptions) -> GenerationConfig:
    """The model's config with Chat's defaults, or the export's options, in place of the base's way of sampling.

    Every value is stated, since `pipeline`, vLLM, llama.cpp and Ollama each fill a gap with a default of their own.
    """
    config = copy.deepcopy(model.generation_config)
    values: dict[str, Any] = dict.fromkeys((*IGNORED_SETTINGS, *_BEAM_SETTINGS))
    values |= {"_from_model_config": None, "repetition_penalty": options.repetition_penalty or 1.0}
    narrows_choice = options.top_p is not None or options.top_k is not None
    temperature = float(narrows_choice) if options.temperature is None else options.temperature
    values |= {"do_sample": temperature > 0, "temperature": temperature}  # vLLM reads the temperature alone.
    if temperature > 0:
        values |= {"top_p": options.top_p or 1.0, "top_k": options.top_k or 0}
    values["max_new_tokens"] = options.max_new_tokens or DEFAULT_MAX_NEW_TOKENS
    limit = max_sequence_length(model)
    if limit and limit <= values["max_new_tokens"]:  # The context ends first.
        values |= {"max_new_tokens": None, "max_length": limit}
    for name, value in values.items():
        setattr(config, name, value)
    return config
