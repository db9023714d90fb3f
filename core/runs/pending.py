"""A config that builds on a run that has not finished yet: as its model, adapter, reward model or teacher."""

from pathlib import Path

from core.config.moves import named_paths
from core.config.options import Options
from core.config.paths import PathKind
from core.runs.folder import RunFolder
from core.runs.stored import stored_options

BASE_MODEL_OPTIONS = ("model_name_or_path", "model_revision", "model_hub", "cache_dir")
# What an earlier run's weights have come to expect. A run that starts from them keeps these, unless the user sets them.
INHERITED_OPTIONS = ("default_system", "tools_prompt", "image_max_pixels", "do_image_splitting", "rope_scaling")
_AWAITABLE = ("model_name_or_path", "adapter_name_or_path", "reward_model", "teacher_model")
_TOKENIZER_OPTIONS = ("tokenizer_name_or_path", "chat_template", "special_tokens", "add_special_tokens")


def live_parents(options: Options) -> dict[str, RunFolder]:
    """The queued or running runs that the options name, by option."""
    runs = {key: RunFolder(path) for key, path in named_paths(options, PathKind.MODEL) if key in _AWAITABLE}
    return {key: run for key, run in runs.items() if run.is_run() and _is_training(run)}


def stand_in(options: Options) -> Options:
    """The options as they can be checked today: a live run gives way to its base, with its tokenizer's options."""
    parents = live_parents(options)
    parent = parents.get("adapter_name_or_path") or parents.get("model_name_or_path")
    if not parent:
        return options
    theirs = stand_in(stored_options(parent))
    changes = {key: getattr(theirs, key) for key in (*BASE_MODEL_OPTIONS, "adapter_name_or_path")}
    inherited = {*_TOKENIZER_OPTIONS, *INHERITED_OPTIONS} - options.model_fields_set
    if not options.data_decides_thinking:
        inherited |= {"enable_thinking"} - options.model_fields_set
    changes |= theirs.model_dump(include=inherited, exclude_defaults=True)
    if options.tokenizer_name_or_path and Path(options.tokenizer_name_or_path) == parent.path:
        changes["tokenizer_name_or_path"] = theirs.tokenizer_name_or_path
    return options.model_copy(update=changes)


def _is_training(run: RunFolder) -> bool:
    record = run.current_record()
    return record.is_live and record.job_kind.trains
