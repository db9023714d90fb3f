"""The task that the draft's data holds, and the stage and model that the Train tab offers for it."""

from dataclasses import replace
from typing import Any

from core.config.access import Access
from core.config.draft import FILE_OPTIONS, Draft
from core.config.options import OPTIONS, Options
from core.config.stages import CLASSIFY, SFT, STAGES
from core.config.yaml_text import dump_value, parse_config
from core.data.sets.bundled import EXAMPLE_PREFIX
from core.data.sets.resolve import find_sets
from core.data.task import Task, see_task
from core.model.recommend import first_choice, stage_for, suitable
from core.model.suggestions import ENCODERS, default_encoder, default_model
from webui.context import Context
from webui.markup import collect_problems

_MODEL = "model_name_or_path"
# They hold whichever stage and model are used.
_NEUTRAL = {"dataset", "eval_dataset", "val_size", "max_samples", "dataset_dir", "use_cpu", "gpu_ids", *FILE_OPTIONS}
_NEUTRAL |= {name for name, option in OPTIONS.items() if option.metadata.group in ("output", "trackers")}


def task_in(draft: Draft, context: Context) -> Task | None:
    """The task of the draft's data. None if that cannot be read yet; the preview says why."""
    if not draft.has_data:
        return None
    with collect_problems():
        options = draft.options
        # The model and the other paths have no part in it, and may be half typed.
        folder = options.dataset_dir and context.access.path(options.dataset_dir, "dataset_dir")
        options = options.model_copy(update={"dataset_dir": folder})
        return see_task(options.model_copy(update=located_data(options, context.access)))
    return None


def located_data(options: Options, access: Access) -> dict[str, Any]:
    """The options that name the training data, as Start would store them."""
    datasets = find_sets(options, "dataset", access)
    registry = next((dataset.registry for dataset in datasets if dataset.registry), None)
    return {"dataset": [dataset.entry for dataset in datasets]} | ({"dataset_dir": registry.parent} if registry else {})


def auto_values(draft: Draft) -> dict[str, Any]:
    """The config for `auto`, which keeps every option that it is given. So it gets only what the user has set."""
    return {name: value for name, value in parse_config(draft.source).items() if not draft.is_suggested(name)}


def offer_for(draft: Draft, task: Task, context: Context) -> dict[str, Any]:
    """The options that would make the draft fit its task. Empty if it fits, or if its stage is a deliberate other."""
    options, machine = draft.options, context.machine
    stage = STAGES[stage_for(task)]
    choice = first_choice(task, machine)
    if draft.is_suggested("stage") and draft.is_suggested(_MODEL):
        values = choice.values
    elif options.stage != stage.name:
        is_deliberate = options.stage not in (SFT.name, CLASSIFY.name) and not draft.is_suggested("stage")
        if is_deliberate:
            return {}
        keeps_model = stage.generates and options.stage_spec.generates and not draft.is_suggested(_MODEL)
        values = {"stage": stage.name} if keeps_model else choice.values
    else:
        in_language = {candidate.model for candidate in suitable(task, machine)}
        known = {model.name for model in ENCODERS if not model.is_multilingual} | {default_model(machine)}
        is_english_only = task.is_multilingual and options.model_name_or_path in known - in_language
        values = choice.values if is_english_only or draft.is_suggested(_MODEL) else {}
    return {name: value for name, value in values.items() if getattr(options, name) != value}


def fitted_to_task(draft: Draft, context: Context) -> Draft:
    """The draft with a stage and a model that fit its data, as far as the user has left those to the page.

    An option that the user has set may depend on both, so then they are only offered. An example keeps its stage.
    """
    if not draft.is_suggested(_MODEL):
        return draft
    if not draft.is_suggested("stage"):
        return _with_model_for_stage(draft, context)
    has_own_options = not all(map(draft.is_suggested, draft.config.keys() - _NEUTRAL - draft.of_data.keys()))
    if has_own_options or draft.options.dataset[0].startswith(EXAMPLE_PREFIX) or not (task := task_in(draft, context)):
        return draft
    offer = offer_for(draft, task, context)
    return with_offer(draft, offer) if offer else draft


def _with_model_for_stage(draft: Draft, context: Context) -> Draft:
    """The draft with a model that suits the stage which the user has chosen. An encoder suits only a classifier."""
    options, machine = draft.options, context.machine
    task = task_in(draft, context)
    if task and stage_for(task) == options.stage:
        model = first_choice(task, machine).model
    elif options.stage_spec.dataset_type.has_classes:
        model = default_encoder(bool(task and task.is_multilingual))
    else:
        is_encoder = any(options.model_name_or_path == encoder.name for encoder in ENCODERS)
        model = default_model(machine) if is_encoder else options.model_name_or_path
    return draft if model == options.model_name_or_path else with_offer(draft, {_MODEL: model})


def with_offer(draft: Draft, offer: dict[str, Any]) -> Draft:
    """The draft with the offered values. They stay the page's choice, and so follow the next file too."""
    # Such as QLoRA, which the previous model needed.
    outdated = [name for name in draft.suggested.keys() - {_MODEL, "stage"} if draft.is_suggested(name)]
    outdated = outdated if _MODEL in offer else []
    fitted = draft.with_values(dict.fromkeys(outdated) | offer)
    return replace(fitted, suggested={**fitted.suggested, **{name: dump_value(offer[name]) for name in offer}})
