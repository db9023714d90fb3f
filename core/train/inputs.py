"""Everything that a run needs before its weights: the model's description, and the data as tokens."""

from dataclasses import dataclass

from transformers import PreTrainedConfig

from core.config.options import Options
from core.data.audit import Prepared, Progress, prepare
from core.data.encode import Encoder
from core.model.loading import context_limit, load_config, load_tokenizer
from core.model.source import ModelSource


@dataclass(frozen=True)
class Inputs:
    config: PreTrainedConfig
    encoder: Encoder
    data: Prepared


def prepare_inputs(options: Options, source: ModelSource, progress: Progress | None = None) -> Inputs:
    config = load_config(source)
    encoder = Encoder(load_tokenizer(source))
    return Inputs(config, encoder, prepare(options, encoder, context_limit(config), progress))
