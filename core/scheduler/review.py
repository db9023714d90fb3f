"""Review a config before a run is made of it: resolve its paths, and refuse what can be refused without the model."""

from collections.abc import Mapping
from typing import Any

from core.config.access import Access
from core.config.check import check_options, no_effect_warnings, typo_warnings, validated
from core.config.compat.llamafactory import from_llamafactory
from core.config.conflicts import UNFOLLOWED_ARGUMENTS
from core.config.controllers import read_controllers
from core.config.devices import options_from_accelerate
from core.config.options import Options
from core.config.sweep_space import space_of
from core.data.preview import preview
from core.data.sets.label_columns import with_label_columns
from core.data.sets.resolve import all_sets, locate
from core.data.sets.validation_files import with_validation_files
from core.model.compatibility import expert_option_warnings, machine_problems, model_problems, vision_option_warnings
from core.model.hubs import is_config_cached
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.lineage import with_lineage
from core.runs.pending import stand_in
from core.runs.teacher import refuse_unfit_teacher


def review_config(values: Mapping[str, Any], access: Access, asks_hub: bool = True) -> tuple[Options, list[Problem]]:
    """Turn a config, written for us or for LLaMA-Factory, into checked options and a list of warnings.

    Without `asks_hub`, what only a hub could tell is left to the worker: this process's token may not be the job's.
    """
    translated, warnings = from_llamafactory(values)
    options = startable_options(translated, access, asks_hub)
    space_of(options)  # It raises if `sweep` is malformed.
    warnings += no_effect_warnings(options)
    warnings += typo_warnings(options)
    if asks_hub or is_config_cached(options):
        config = read_model_config(stand_in(options))
        warnings += [*vision_option_warnings(options, config), *expert_option_warnings(options, config)]
    return options, warnings


def startable_options(values: Mapping[str, Any], access: Access, asks_hub: bool = True) -> Options:
    """Check the values, and make their paths absolute. Refuses all that shows without a tokenizer or weights."""
    from_accelerate = options_from_accelerate(access.locate(validated(Options, values)))
    options = check_options({**values, **from_accelerate})
    if unfollowed := [key for key in options.extra_args if key in UNFOLLOWED_ARGUMENTS]:
        raise UserError(*(Problem("extra_is_reserved", "extra_args", key=key) for key in unfollowed))
    options = with_validation_files(with_label_columns(with_lineage(locate(options, access), access)))
    refuse_unfit_teacher(options, access, asks_hub)
    if options.trainer_controller_config_file:
        read_controllers(options.trainer_controller_config_file)  # It raises if the file is malformed.
    for dataset in all_sets(options):
        if (asks_hub or not dataset.hub) and (error := preview(dataset, options, rows=1).error):
            raise UserError(error)
    problems = list(machine_problems(options))
    if not problems and (asks_hub or is_config_cached(options)):
        problems = list(model_problems(options, read_model_config(stand_in(options))))
    if problems:
        raise UserError(*problems)
    return options
