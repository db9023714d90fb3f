"""Everything that a run needs before its weights: the model's description, and the data encoded and audited."""

from dataclasses import dataclass
from datetime import datetime

from transformers import PreTrainedConfig

from core.config.options import Options
from core.data.audit import Audit, audit
from core.data.encode import Encoder
from core.data.prepare import Prepared, prepare
from core.data.store import Progress
from core.model.added_tokens import Spellings, add_tokens
from core.model.description import context_limit, load_config, load_tokenizer
from core.model.source import ModelSource


@dataclass(frozen=True)
class Inputs:
    config: PreTrainedConfig
    encoder: Encoder
    data: Prepared
    audit: Audit
    added: Spellings


def prepare_inputs(options: Options, source: ModelSource, progress: Progress, today: datetime | None = None) -> Inputs:
    config = load_config(source)
    tokenizer = load_tokenizer(source)
    added = add_tokens(tokenizer, options.add_special_tokens or [])
    encoder = Encoder(tokenizer, options, today)
    data = prepare(options, encoder, context_limit(config), progress)
    return Inputs(config, encoder, data, audit(data, options), added)
