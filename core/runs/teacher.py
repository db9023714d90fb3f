"""The model or run that a run distils from: which it is, and whether it can teach. Loads no tokenizer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.declaration import AUTO
from core.config.options import Options
from core.config.public_options import public_name
from core.lazy import Lazy
from core.model.source import read_model_config
from core.model.teacher import TEACHER_OPTION
from core.problems import Failure, Problem, UserError
from core.runs.lineage import run_model_at
from core.runs.model_ref import ModelRef
from core.runs.pending import live_parents, stand_in
from core.runs.stored import stored_options

_SHARED_WITH_THE_STUDENT = {"model_hub", "cache_dir", "trust_remote_code"}
_known_config = Lazy(".model.forecast:known_config")  # It imports numpy and pyarrow, which Start does without.


def teacher_ref(options: Options, commit: str | None = None, access: Access | None = None) -> ModelRef:
    """The teacher of these located options, set to run where the student does. A hub's model is taken at `commit`.

    A run that is still live gives way to its base, with its tokenizer's options.
    """
    if live := live_parents(options).get(TEACHER_OPTION):
        return ModelRef(stand_in(stored_options(live)))
    model_ref = run_model_at(options.teacher_model, TEACHER_OPTION, access)
    if not model_ref:
        values = options.model_dump(include=_SHARED_WITH_THE_STUDENT)
        model_ref = ModelRef(Options.partial(model_name_or_path=options.teacher_model, model_revision=commit, **values))
    changes: dict[str, Any] = {"use_cpu": options.use_cpu, "device_map": None, "dtype": AUTO}
    if options.enable_thinking != AUTO:  # The student's completions follow from that.
        changes["enable_thinking"] = options.enable_thinking
    return replace(model_ref, options=model_ref.options.model_copy(update=changes))


def teacher_name(options: Options) -> str:
    """A hub's id, or the name of a run's or a model's folder."""
    path = Path(options.teacher_model or "")
    return f"{path.parent.name}/{path.name}" if path.name.startswith("checkpoint-") else public_name(str(path))


def known_teacher_config(options: Options) -> dict[str, Any]:
    """The teacher's `config.json`, for an estimate. Empty if there is no teacher, or if Start will refuse it."""
    try:
        own = teacher_ref(options).options if options.effective(TEACHER_OPTION) else None
    except Failure:
        return {}
    config = _known_config(own) if own else {}
    bits = own and own.effective("quantization_bit")
    return config | {"quantization_config": {"bits": bits}} if config and bits else config


def refuse_unfit_teacher(options: Options, access: Access, asks_hub: bool) -> None:
    """Refuse a teacher that is missing, is the student itself, or gives no distribution over the next token."""
    if not options.stage_spec.has_teacher:
        return
    if not options.teacher_model:
        raise UserError(Problem("teacher_missing", TEACHER_OPTION))
    name = teacher_name(options)
    if options.teacher_model == (options.adapter_name_or_path or options.model_name_or_path):
        raise UserError(Problem("teacher_is_student", TEACHER_OPTION, teacher=name))
    try:
        teacher = teacher_ref(options, access=access)
        if not (asks_hub or Path(teacher.options.model_name_or_path).is_absolute()):
            return
        is_whole_run = teacher.run and not teacher.options.trains_adapter  # Its base may be gone.
        architectures = () if is_whole_run else read_model_config(teacher.options).get("architectures") or ()
    except UserError as error:
        for problem in error.problems:
            problem.field = TEACHER_OPTION
        raise
    gives_scores = any(one.endswith("Classification") for one in architectures)
    if gives_scores or not (teacher.options.stage_spec.generates and teacher.family.generates):
        raise UserError(Problem("chat_model_mute", TEACHER_OPTION, name=name))
    if teacher.family not in options.stage_spec.families or teacher.options.tuner.prepends_tokens:
        raise UserError(Problem("teacher_unfit", TEACHER_OPTION, teacher=name))
