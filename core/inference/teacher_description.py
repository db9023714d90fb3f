"""Read a teacher's config and tokenizer, without its weights, and tell it from another that has taken its place."""

import re

from core.config.options import Options
from core.model.description import load_config, load_tokenizer
from core.model.rope import context_limit
from core.model.source import ModelSource, fetch_config_and_tokenizer, fetch_tokenizer
from core.model.teacher import TEACHER_OPTION, TeacherDescription
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.teacher import teacher_name, teacher_ref

_COMMIT = re.compile("[0-9a-f]{40}")


def teacher_of(options: Options, run: RunFolder | None = None) -> ModelRef:
    """The teacher. One on a hub is taken at the commit that `run` has begun with."""
    recorded = (run.read_record().fingerprints.get(TEACHER_OPTION) if run else None) or ""
    return teacher_ref(options, recorded if _COMMIT.fullmatch(recorded) else None)


def describe_teacher(options: Options, run: RunFolder | None = None) -> TeacherDescription | None:
    if not options.effective(TEACHER_OPTION):
        return None
    teacher = teacher_of(options, run)
    source = weights_source(teacher)
    has_own_tokenizer = teacher.run and (teacher.weights_folder() / "tokenizer_config.json").exists()
    tokenizer = load_tokenizer(_saved(teacher) if has_own_tokenizer else fetch_tokenizer(teacher.options, source))
    config = load_config(source, teacher.options)
    return TeacherDescription(teacher_name(options), config.to_dict(), tokenizer.get_vocab(), context_limit(config))


def weights_source(teacher: ModelRef) -> ModelSource:
    """Where its whole weights are: in its run, or else with its base."""
    is_whole_run = teacher.run and not teacher.options.trains_adapter
    return _saved(teacher) if is_whole_run else fetch_config_and_tokenizer(teacher.options)


def teacher_fingerprint(teacher: ModelRef) -> str:
    return teacher.identity if teacher.run else weights_source(teacher).fingerprint()


def _saved(teacher: ModelRef) -> ModelSource:
    return ModelSource.saved_in(teacher.weights_folder(), teacher.options)
