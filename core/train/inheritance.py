"""Merge the adapter that a run starts from into a base of the run's own, which outlives the earlier run."""

import shutil
from typing import Any

from peft import PeftModel

from core.config.options import Options
from core.diagnosis import find_shortage, first_line
from core.files import sync_file
from core.launch.job import Job
from core.model.description import first_encoder
from core.model.embeddings import make_room
from core.model.generation import Speaker
from core.model.loading import load_model
from core.model.source import ModelSource
from core.model.trained import Models
from core.problems import Problem, UserError
from core.runs.lineage import subject_in

_FIELD = "adapter_name_or_path"


def inherit(job: Job, options: Options, source: ModelSource, dtype: str) -> None:
    job.phase("merging")
    if parent := subject_in(options.adapter_name_or_path, _FIELD):
        speaker = Models(parent, dtype, quantized=False).tuned()
    else:
        speaker = _foreign(options, source, dtype)
    draft = job.run.unfinished / job.run.base.name
    shutil.rmtree(draft, ignore_errors=True)
    speaker.model.merge_and_unload(safe_merge=True).save_pretrained(draft)
    speaker.encoder.processor.save_pretrained(draft)
    for file in draft.iterdir():
        sync_file(file)
    draft.rename(job.run.base)


def _foreign(options: Options, source: ModelSource, dtype: str) -> Speaker:
    """An adapter that another program has trained."""
    encoder, unknown = first_encoder(source, options.model_copy(update={"special_tokens": {}}), None, added=False)
    model: Any = load_model(source, dtype)
    make_room(model, max(unknown, default=0) + 1, options.embedding_size_multiple_of)
    try:
        model = PeftModel.from_pretrained(model, options.adapter_name_or_path)
        if model.active_peft_config.is_prompt_learning:
            raise ValueError("a trained prompt cannot be merged")
    except (KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        if find_shortage(error):
            raise
        raise UserError(Problem("adapter_unfit", _FIELD, model=source.name, reason=first_line(error))) from error
    return Speaker(model, encoder)
