"""A run's jobs of one kind, for a panel that follows them and can abort them."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from core.config.jobs import JobKind
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.scheduler import control
from webui.components.panels import Payload, json_route
from webui.context import Context
from webui.markup import collect_problems, render_problems


def find_job(context: Context, kind: JobKind, payload: Mapping[str, Any]) -> RunFolder | None:
    """The job of this kind that a request names by its id, as `job`."""
    return next((job for job in _jobs(context, kind, payload) if job.read_record().id == payload.get("job")), None)


def _jobs(context: Context, kind: JobKind, payload: Mapping[str, Any]) -> list[RunFolder]:
    """The jobs of the named run. Without a run, the workspace's own: those on models that have no run."""
    owner = context.run(payload.get("run")) or RunFolder(context.workspace.path)
    return owner.jobs_of(kind)


class JobList:
    """The routes that watch and abort the jobs. `show` is given them, newest first, and returns the markup.

    It is called again when a job's record changes, or one of the files that `also_watch` gives for that record.
    """

    def __init__(
        self,
        context: Context,
        kind: JobKind,
        show: Callable[[list[RunFolder], Payload], dict[str, Any]],
        also_watch: Callable[[RunRecord], Iterable[Path]] | None = None,
    ) -> None:
        self._context = context
        self._kind = kind
        self._also_watch = also_watch
        self.routes = [
            json_route(
                f"{kind.name}/watch", lambda payload: show(_jobs(context, kind, payload), payload), self._watched
            ),
            json_route(f"{kind.name}/abort", self._abort),
        ]

    def find(self, payload: Payload) -> RunFolder | None:
        return find_job(self._context, self._kind, payload)

    def _watched(self, payload: Payload) -> list[Path]:
        jobs = _jobs(self._context, self._kind, payload)
        others = [file for job in jobs for file in self._also_watch(job.read_record())] if self._also_watch else []
        return [*(job.record_file for job in jobs), *others]

    def _abort(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            if job := self.find(payload):
                control.abort(job)
        return {"refusal": render_problems(problems)}
