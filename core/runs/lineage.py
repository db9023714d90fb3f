"""A run that starts from another run's result, or that takes its rewards from one."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.moves import named_paths
from core.config.options import Options
from core.config.paths import PathKind
from core.model.adapter_files import ADAPTER_CONFIG
from core.nesting import load_json
from core.problems import Problem, UserError
from core.runs.checkpoints import run_and_step
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.runs.pending import BASE_MODEL_OPTIONS, INHERITED_OPTIONS, live_parents
from core.runs.record import State
from core.runs.stored import stored_options, stored_values
from core.runs.workspace import Workspace

_ADAPTER = "adapter_name_or_path"


def run_model_at(folder: str | None, field: str, access: Access | None = None) -> ModelRef | None:
    """The model in a run's folder or in one of its checkpoints; None for any other folder."""
    if not folder or not Path(folder).is_absolute():
        return None
    path = Path(folder)
    run, step = run_and_step(path)
    if not run.is_run():
        return None
    run.read_record().require_readable()
    if step is None and run.current_record().state != State.FINISHED:
        raise UserError(Problem("run_not_finished", field, run=run.read_record().name, path=path))
    return ModelRef.of_run(run, step, access)


def check_consulted_code(options: Options, access: Access) -> None:
    """Refuse a run whose teacher or reward model is a run that brings its own code, where that is forbidden."""
    for key, path in named_paths(options, PathKind.MODEL):
        run = RunFolder(path if RunFolder(path).is_run() else path.parent)  # It may be a checkpoint.
        if key in ("teacher_model", "reward_model") and not access.remote_code and run.is_run():
            access.check_model_code(stored_options(run))


def with_lineage(options: Options, access: Access) -> Options:
    """Fill in what a run takes from the run or adapter that it starts from. The paths in `options` must be located.

    An adapter that is named as the model is replaced by its base model, and becomes `adapter_name_or_path`. Of a run
    that is still live nothing is taken yet, but it is refused as it would be then.
    """
    live = {key: ModelRef(stored_options(run), run) for key, run in live_parents(options).items()}
    if options.effective("reward_model"):
        reward_model = live.get("reward_model") or run_model_at(options.reward_model, "reward_model", access)
        if not reward_model or not reward_model.options.stage_spec.is_reward_model:
            raise UserError(Problem("not_a_reward_model", "reward_model", name=options.reward_model))
    field = _ADAPTER if options.adapter_name_or_path else "model_name_or_path"
    folder = Path(getattr(options, field))
    for model_ref in live.values():
        access.check_model_code(model_ref.options)
    if field in live:
        _check_live_parent(live[field], options, field)
    if field in live or "model_name_or_path" in live:
        return options
    parent = run_model_at(str(folder), field, access)
    changes = _inherited_values(parent, options, field) if parent else {}

    is_adapter = folder.is_absolute() and (folder / ADAPTER_CONFIG).exists()
    if not is_adapter:
        if field == _ADAPTER:
            raise UserError(Problem("not_an_adapter", field, name=folder))
        return options.model_copy(update=changes)
    if parent:
        if field == _ADAPTER and options.model_name_or_path != parent.options.model_name_or_path:
            raise UserError(Problem("other_base", field, run=parent.name, base=parent.options.model_name_or_path))
        changes |= parent.options.model_dump(include={*BASE_MODEL_OPTIONS}, exclude_defaults=True)
    elif field != _ADAPTER:
        changes["model_name_or_path"] = access.model(_base_named_in(folder))
    if not options.tokenizer_name_or_path and (folder / "tokenizer_config.json").exists():
        changes["tokenizer_name_or_path"] = str(folder)
    return options.model_copy(update=changes | {_ADAPTER: str(folder)})


def _check_live_parent(parent: ModelRef, options: Options, field: str) -> None:
    _inherited_values(parent, options, field)
    if field == _ADAPTER and not parent.options.trains_adapter:
        raise UserError(Problem("not_an_adapter", field, name=options.adapter_name_or_path))
    if field == _ADAPTER and options.model_name_or_path != parent.options.model_name_or_path:
        raise UserError(Problem("other_base", field, run=parent.name, base=parent.options.model_name_or_path))


def _inherited_values(parent: ModelRef, options: Options, field: str) -> dict[str, Any]:
    """The parent's options that the new run takes over. Refuses a parent that cannot be trained further."""
    stage = parent.options.stage_spec
    is_next_classifier = stage.dataset_type.has_classes and options.stage == stage.name
    if not (stage.generates or is_next_classifier) or parent.options.tuner.prepends_tokens:
        raise UserError(Problem("cannot_go_on_from", field, run=parent.name))
    if parent.quantized_by:
        raise UserError(Problem("quantized_cannot_go_on", field, run=parent.name, method=parent.quantized_by))
    keys = set(INHERITED_OPTIONS)
    if parent.options.rope_scaling:
        keys.add("cutoff_len")
    if not options.data_decides_thinking:
        keys.add("enable_thinking")
    if parent.family.takes_images:
        keys.add("chat_template")  # It says whether the template takes lists of parts.
    return parent.options.model_dump(include=keys - options.model_fields_set, exclude_defaults=True)


def takes_shared_system_prompt(options: Options, run: RunFolder | None = None) -> bool:
    """Whether a system prompt that all rows share is to become `default_system`.

    It replaces an inherited one, but not the user's own. Once the run has resolved its options, they stay.
    """
    if run and run.resolved.exists():
        return False
    if not options.default_system:
        return True
    parent = run_model_at(options.adapter_name_or_path or options.model_name_or_path, "model_name_or_path")
    return parent is not None and parent.options.default_system == options.default_system


def refuse_if_needed(run: RunFolder, workspace: Workspace) -> None:
    """Refuse to delete or replace a run that holds what another run needs."""
    for other in workspace.folders():
        if other != run and any(path.is_relative_to(run.path) for path in needed_paths(other)):
            name = run.read_record().name if run.is_run() else run.path.name
            raise UserError(Problem("run_needed", run=name, other=other.read_record().name))


def needed_paths(run: RunFolder) -> list[Path]:
    """The models and the data without which the run could not be resumed or evaluated."""
    try:
        record = run.read_record()
    except UserError:
        return []
    try:
        options = stored_options(run)
    except UserError:  # A newer release's, or damaged. Any path in them may be needed once they can be read.
        return [Path(path) for path in _paths_in_settings(run)]
    is_trained = record.state == State.FINISHED
    kinds = (PathKind.MODEL,) if is_trained else (PathKind.MODEL, PathKind.DATA, PathKind.FOLDER)
    awaited = {Path(entry["path"]) for entry in record.waits_for}  # It has trained on nothing of theirs.
    return [path for _, path in named_paths(options, *kinds) if path not in awaited]


def _paths_in_settings(run: RunFolder) -> Iterator[str]:
    yield from filter(None, [run.read_record().model])
    for file in (run.config, run.resolved):
        with suppress(UserError):
            values = stored_values(run, file).values()
            entries = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
            yield from (entry for entry in entries if isinstance(entry, str) and entry.startswith("/"))


def _base_named_in(folder: Path) -> str:
    try:
        return load_json((folder / ADAPTER_CONFIG).read_bytes())["base_model_name_or_path"].strip()
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError(Problem("model_is_adapter", "model_name_or_path", path=folder)) from None
