"""Rebuild a sweep's record from its config and its trials' runs, when `sweep.json` and its copy are both damaged."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.config.check import check_draft
from core.config.options import Options
from core.config.sweep_space import Range, Space, space_of, sweep_metric, trial_count
from core.config.yaml_text import read_config
from core.problems import UserError
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.runs.record_file import Values
from core.runs.workspace import Workspace
from core.sweeps.folder import SweepFolder
from core.sweeps.record import TrialEntry


def rebuild(sweep: SweepFolder, sound: Values) -> Values | None:
    """The record's values, of which `sound` are known. The sweep is stopped, so only a Resume makes more trials."""
    workspace = Workspace(sweep.path.parent.parent)
    with suppress(UserError, OSError):
        config = read_config(sweep.config)
        options = check_draft(config)
        space = space_of(options)
        runs = (run.read_record() for run in workspace.folders() if run.is_run())
        trials = {
            run.sweep["trial"]: run
            for run in runs
            if run.sweep and run.path.name == f"{sweep.path.name}-trial-{run.sweep['trial']}"
        }
        of_auto = next((run.pace["measure"] for run in trials.values() if run.pace), None)
        values: Values = {
            "name": options.run_name or sweep.path.name,
            "measure": of_auto or sweep_metric(_with_known_labels(options, trials)),
            "count": trial_count(options, space) if space else max([0, *trials]),
            "prunes": options.sweep_pruning,
            "place": str(next((run.path.parent for run in trials.values()), workspace.runs_dir)),
        }
        values |= next(({"id": run.sweep["id"]} for run in trials.values() if run.sweep), {})
        if "trials" not in sound:
            paths = {n: Path(values["place"], f"{sweep.path.name}-trial-{n}") for n in range(1, max([0, *trials]) + 1)}
            values["trials"] = [_entry(path, trials.get(number), config, space) for number, path in paths.items()]
            # Without its trials' plans, auto goes on as a sweep that has ended.
            sound = {key: value for key, value in sound.items() if key != "auto"}
        return values | sound | {"stopped": True}
    return None


def _with_known_labels(options: Options, trials: Mapping[int, RunRecord]) -> Options:
    """The options with `multi_label` as a trial has found it."""
    found = (run.auto["multi_label"]["value"] for run in trials.values() if "multi_label" in run.auto)
    return options.model_copy(update={"multi_label": next(found, options.multi_label)})


def _entry(path: Path, run: RunRecord | None, config: Mapping[str, Any], space: Space) -> TrialEntry:
    """A trial's entry, with the parameters from its run's config. Those of a deleted trial are lost."""
    params = {}
    if run:
        used = check_draft(read_config(RunFolder(run.path).config))
        for key, axis in space.items():
            value = getattr(used, key)
            if not isinstance(axis, Range):  # The search knows a listed value as it was typed.
                typed = (one for one in axis if getattr(check_draft({**config, key: one}), key) == value)
                value = next(typed, axis[0] if len(axis) == 1 else str(value))
            params[key] = value
    return TrialEntry(params=params, path=str(path), made=True, refusal=None)
