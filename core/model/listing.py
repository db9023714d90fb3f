"""What is known of a model before it is chosen, and whether it can be trained here at all."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import filter as matching
from typing import Any

from core.config.families import family_of
from core.config.options import Options
from core.config.stages import STAGES
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.compatibility import model_problems
from core.model.source import WEIGHT_PATTERNS

_GENERATIVE = re.compile(r"ForCausalLM$|ForConditionalGeneration$|LMHeadModel$")
_HUB_ID = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


@dataclass(frozen=True)
class Listing:
    name: str
    parameters: int | None = None
    is_gated: bool = False
    is_private: bool = False
    is_downloaded: bool = False
    is_moe: bool = False
    is_encoder: bool = False
    is_multilingual: bool = False  # said only of an encoder
    embeddings: int = 0  # their parameters, if they are known without a config
    config: Mapping[str, Any] = field(default_factory=dict)  # its `config.json`, or the part that a search gives


def is_hub_id(name: str) -> bool:
    return bool(_HUB_ID.fullmatch(name))


def matches(name: str, query: str) -> bool:
    return all(word in name.lower() for word in query.lower().split())


def is_trainable(config: Mapping[str, Any], files: Collection[str], stage: str) -> bool:
    """Whether a repository with these top-level files holds a whole model for the stage, in a form that we load."""
    has_weights = any(matching(files, pattern) for pattern in WEIGHT_PATTERNS)
    if not has_weights or "config.json" not in files or ADAPTER_CONFIG in files:
        return False
    return is_trainable_config(config, stage)


def is_encoder(config: Mapping[str, Any]) -> bool:
    return not family_of(config).generates


def takes_encoders(stage: str) -> bool:
    return any(not family.generates for family in STAGES[stage].families)


def is_trainable_config(config: Mapping[str, Any], stage: str) -> bool:
    architectures = config.get("architectures")
    generates = isinstance(architectures, list) and any(_GENERATIVE.search(str(name)) for name in architectures)
    is_for_speech = "num_mel_bins" in config
    is_for_mlx = "quantization" in config
    with suppress(AttributeError, TypeError, ValueError):  # Anyone may have written the config.
        if not (generates or is_encoder(config)) or is_for_speech or is_for_mlx:
            return False
        if family_of(config) not in STAGES[stage].families:
            return False
        problems = model_problems(Options.partial(), config)
        return all(problem.code != "model_quantized" for problem in problems)
    return False
