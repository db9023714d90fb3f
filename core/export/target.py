"""The folder that an export goes to: which may be used, and which to suggest."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from core.config.jobs import EXPORT
from core.files import is_free
from core.problems import Problem, UserError
from core.runs.workspace import OWN_FOLDERS, Workspace, slug
from core.scheduler.output_dir import refuse_inside_run

_FIELD = "export_dir"
_EXPORTS = "exports"


def check_target(target: Path, workspace: Workspace) -> None:
    """Refuse a folder that has files or is about to, or that Tuneboard may delete or fill with other things."""
    real_path = target.resolve()
    for promised in _promised(workspace):
        if real_path.is_relative_to(promised) or promised.is_relative_to(real_path):
            raise UserError(Problem("export_promised", _FIELD, path=promised))
    if not is_free(target, _FIELD):
        raise UserError(Problem("folder_in_use", _FIELD, path=target))
    refuse_inside_run(target, _FIELD)
    for name in OWN_FOLDERS:
        own = (workspace.path / name).resolve()
        if own.is_relative_to(real_path) or (real_path.is_relative_to(own) and name != _EXPORTS):
            raise UserError(Problem("export_in_own_folder", _FIELD, path=own, exports=workspace.path / _EXPORTS))


def suggest_target(name: str, workspace: Workspace) -> Path:
    """The first of `exports/NAME`, `exports/NAME-v2`, … that does not exist, and that no live job is going to write."""
    promised = _promised(workspace)
    paths = (workspace.path / _EXPORTS / (slug(name) + (f"-v{n}" if n > 1 else "")) for n in count(1))
    return next(path for path in paths if not path.exists() and path.resolve() not in promised)


def _promised(workspace: Workspace) -> set[Path]:
    """The folders that live exports and runs will put their results in."""
    folders = set()
    for run in workspace.folders():
        for job in (run, *run.jobs_of(EXPORT)):
            with suppress(UserError):
                record = job.current_record()
                if record.is_live and (folder := record.export_dir or record.save_model_dir):
                    folders.add(Path(folder).resolve())
    return folders
