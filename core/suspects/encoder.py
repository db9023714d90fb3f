"""Embed the texts with a frozen sentence encoder."""

from collections.abc import Callable
from functools import partial

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.config.stages import CLASSIFY
from core.config.suspect_options import NO_ENCODER, SuspectOptions
from core.data.language import language_of
from core.evaluate.embeddings import embed
from core.inference.loaded_model import LoadedModel
from core.inference.loading import ModelLoader
from core.launch.job import Job
from core.model.products import use_onednn
from core.model.source import fetch_config_and_tokenizer, fetch_weights
from core.model.suggestions import default_encoder
from core.problems import Failure, Problem, cause_phrase
from core.runs.model_ref import ModelRef

_SHARED_OPTIONS = {"use_cpu", "cache_dir", "model_hub", "trust_remote_code"}


def embed_texts(
    job: Job, options: SuspectOptions, texts: list[str], progress: Callable[[float], None]
) -> tuple[str | None, np.ndarray | None]:
    """The encoder's name and its embeddings. Neither, with a warning, if the one that auto chose cannot be had."""
    if options.encoder == NO_ENCODER:
        return None, None
    is_auto = options.encoder == AUTO
    name = default_encoder(language_of(texts).is_multilingual) if is_auto else options.encoder
    try:
        loaded = _load(job, name, options)
    except Failure as failure:
        if not is_auto:
            raise
        job.warn(Problem("suspects_without_encoder", "encoder", model=name, reason=cause_phrase(failure.problems[0])))
        return None, None
    return name, embed(loaded, texts, progress)


def _load(job: Job, name: str, options: SuspectOptions) -> LoadedModel:
    shared = options.model_dump(include=_SHARED_OPTIONS)
    loading = Options.partial(model_name_or_path=name, stage=CLASSIFY.name, **shared)
    fetch_weights(fetch_config_and_tokenizer(loading), partial(job.phase, "downloading"))
    loaded = ModelLoader(ModelRef(loading), dtype="float32").base()
    use_onednn(loaded.model)
    return loaded
