"""Make sure that a new run may write to its `output_dir` and `save_model_dir`, and destroys nothing there."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from core.config.options import Options
from core.config.yaml_text import read_config
from core.data.sets.resolve import all_sets
from core.files import is_free
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.foreign import is_output
from core.runs.lineage import refuse_if_needed
from core.runs.workspace import OWN_FOLDERS, Workspace, slug


def check_save_model_dir(options: Options, run: RunFolder, workspace: Workspace) -> None:
    """Refuse a `save_model_dir` that has files, that contains the run, or that a live run is going to write to."""
    target = options.save_model_dir
    if not target:
        return
    for other in workspace.records():
        if other.is_live and other.save_model_dir == str(target):
            raise UserError(Problem("target_promised", "save_model_dir", path=target, run=other.name))
    if target.is_relative_to(run.path):
        return
    if run.path.is_relative_to(target) or not is_free(target, "save_model_dir"):
        raise UserError(Problem("folder_in_use", "save_model_dir", path=target))


def folder_for(name: str, workspace: Workspace) -> RunFolder:
    """The folder in `runs/` for a run of this name: never that of a run with another name, such as a renamed one."""
    paths = (workspace.runs_dir / (slug(name) + (f".{n}" if n > 1 else "")) for n in count(1))
    own = {record.path for record in workspace.records() if record.name == name}
    for path in own:
        if path.parent == workspace.runs_dir and re.fullmatch(rf"{re.escape(slug(name))}(\.\d+)?", path.name):
            return RunFolder(path)
    return next(run for run in map(RunFolder, paths) if not run.is_run())


def free_output_dir(options: Options, run: RunFolder, workspace: Workspace) -> list[Problem]:
    """Refuse a folder that is not empty. With `overwrite_output_dir`, move an earlier run aside and warn of it."""
    field = "output_dir" if options.output_dir else "run_name"
    real_path = run.path.resolve()
    refuse_inside_run(run.path, field)
    if any((workspace.path / own).resolve().is_relative_to(real_path) for own in OWN_FOLDERS):
        raise UserError(Problem("folder_is_workspaces", field, path=run.path))
    if is_free(run.path, field):
        return []

    if not run.is_run() and not is_output(run.path):
        raise UserError(Problem("folder_in_use", field, path=run.path))
    if run.is_run() and run.read_record().is_newer:
        run.read_record().require_readable()
    if run.is_run() and run.is_busy():
        raise UserError(Problem("folder_has_live_run", field, path=run.path))
    if not options.overwrite_output_dir:
        raise UserError(Problem("folder_has_run", field, path=run.path))
    refuse_if_needed(run, workspace)
    for name in _inputs_of(options):
        if Path(name).is_absolute() and Path(name).resolve().is_relative_to(real_path):
            raise UserError(Problem("folder_has_input", field, path=run.path, input=name))

    moved_to = real_path.parent / ".replaced" / f"{real_path.name}-{datetime.now():%Y%m%d-%H%M%S-%f}"
    moved_to.parent.mkdir(exist_ok=True)
    if _was_renamed(run):  # Under its new name it is not the run that is being replaced, so it stays in the list.
        workspace.link(RunFolder(moved_to))
    real_path.rename(moved_to)
    real_path.mkdir()
    return [Problem("run_replaced", path=moved_to)]


def refuse_inside_run(path: Path, field: str) -> None:
    """Refuse a path within a run's folder, since deleting or replacing a run takes all of that."""
    for parent in path.resolve().parents:
        if RunFolder(parent).is_run():
            raise UserError(Problem("folder_in_run", field, path=path, run=parent))


def _was_renamed(run: RunFolder) -> bool:
    with suppress(UserError):
        return run.read_record().name != (read_config(run.config).get("run_name") or run.path.name)
    return False


def _inputs_of(options: Options) -> list[str]:
    """The models and files that the run reads."""
    models = (options.model_name_or_path, options.adapter_name_or_path, options.reward_model, options.teacher_model)
    data_files = [file for dataset in all_sets(options) for file in dataset.files.values()]
    return [str(name) for name in (*models, options.reward_file, *data_files) if name]
