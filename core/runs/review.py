"""Review a config before any run is made of it: locate what it names, and refuse what can be refused at once."""

from collections.abc import Mapping
from typing import Any

from core.config.access import Access
from core.config.check import check_options, implausible, ineffective, validated
from core.config.controllers import read_controllers
from core.config.devices import lifted
from core.config.llamafactory import adopt
from core.config.options import Options
from core.config.sweep_space import space_of
from core.data.preview import preview
from core.data.sets import all_sets, locate
from core.model.fitness import lacking, sightless, unfit
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.lineage import with_lineage


def reviewed(values: Mapping[str, Any], access: Access) -> tuple[Options, list[Problem]]:
    """A config as someone wrote it, for us or for LLaMA-Factory: its `startable` options, and what to warn of."""
    ours, warnings = adopt(values)
    options = startable(ours, access)
    space_of(options)
    warnings += [*ineffective(options), *implausible(options)]
    return options, [*warnings, *sightless(options, read_model_config(options))]


def startable(values: Mapping[str, Any], access: Access) -> Options:
    """Checked and located. What can be seen without a tokenizer or weights is refused here, and makes no folder."""
    theirs = lifted(access.locate(validated(Options, values)))
    options = with_lineage(locate(check_options({**values, **theirs}), access), access)
    if options.trainer_controller_config_file:
        read_controllers(options.trainer_controller_config_file)
    for dataset in all_sets(options):
        if error := preview(dataset, options, rows=1).error:
            raise UserError(error)
    if problems := [*lacking(options)] or [*unfit(options, read_model_config(options))]:
        raise UserError(*problems)
    return options
