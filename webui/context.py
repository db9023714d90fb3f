"""What every tab is given: the workspace, and what the page may reach."""

from dataclasses import dataclass, field

from core.config.access import Access
from core.model.suggestions import Machine
from core.runs.folder import RunFolder
from core.runs.workspace import Workspace

RUN_ENVIRONMENT = {"RECORD_VRAM": "1"}


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    access: Access
    machine: Machine
    _folders: dict[str, RunFolder] = field(default_factory=dict)

    def run(self, run_id: object) -> RunFolder | None:
        """The page names runs by id only, so it reaches no folder that the workspace does not list."""
        if not isinstance(run_id, str) or not run_id:
            return None
        known = self._folders.get(run_id)
        if not (known and known.is_run() and known.stored()["id"] == run_id):
            self._folders.clear()
            self._folders.update({run.stored()["id"]: run for run in self.workspace.folders() if run.is_run()})
        return self._folders.get(run_id)
