"""The workspace: where runs, uploads and exports are kept, and how runs are found."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import platformdirs

from core.cache_folders import protect_cache, register_workspace
from core.config.access import Access
from core.config.jobs import JOBS
from core.files import lock_file, replace_file
from core.lazy import Lazy
from core.permissions import Audience, audience_of_outputs, is_ours_alone
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.location import former_workspace
from core.runs.record import RunRecord

OWN_FOLDERS = {
    "links",
    "uploads",
    "versions",
    "exports",
    "devices",
    "trackers",
    *(kind.folder for kind in JOBS.values()),
}
# What is surely ours, in a workspace that holds other things too: the folders of these files.
_OWN_FILES = (
    *(f"{folder}/*/{record}" for folder in sorted(OWN_FOLDERS) for record in ("run.json", "sweep.json")),
    *("runs/.replaced/*/run.json", "exports/*/*config.json", "exports/*/Modelfile", "trackers/mlflow.db"),
    *("trackers/aim", "devices/*", f"links/{16 * '[0-9a-f]'}", f"uploads/{10 * '[0-9a-f]'}/*"),
    "versions/*/changes.jsonl",
)
_ADOPT_RUNS = Lazy(".runs.adoption:adopt_runs")


@dataclass(frozen=True)
class Workspace:
    path: Path

    @staticmethod
    def locate(given: Path | None = None) -> "Workspace":
        """The given folder, else `$TUNEBOARD_HOME`, else the user's data folder. It need not exist yet."""
        chosen = given or os.environ.get("TUNEBOARD_HOME") or platformdirs.user_data_path("tuneboard")
        path = Path(chosen).expanduser().absolute()
        if file := next((part for part in (path, *path.parents) if part.is_file()), None):
            raise UserError(Problem("workspace_is_file", path=file))
        workspace = Workspace(path)
        workspace.protect()
        protect_cache()
        workspace.follow_move()
        return workspace

    @staticmethod
    def of(record: RunRecord) -> "Workspace":
        """The workspace whose queue a job is in."""
        return Workspace(Path(record.workspace))

    def local_access(self, config: Path | None = None) -> Access:
        """The `Access` of a command or a script: any path. Relative ones start from the cwd, then beside `config`."""
        beside = (config.absolute().parent,) if config else ()
        return Access((Path.cwd(), *beside), find_run=self.path_of)

    @property
    def runs_dir(self) -> Path:
        return self.path / "runs"

    @property
    def sweeps_dir(self) -> Path:
        return self.path / "sweeps"

    @property
    def uploads_dir(self) -> Path:
        return self.path / "uploads"

    @property
    def versions_dir(self) -> Path:
        """A folder for each dataset that was opened for editing. See `data_versions`."""
        return self.path / "versions"

    @property
    def links_dir(self) -> Path:
        """One file for each run that lives elsewhere, holding its path."""
        return self.path / "links"

    @property
    def audience(self) -> Audience:
        """Who may enter it, and the folders that its jobs write elsewhere."""
        return audience_of_outputs(self.path)

    def protect(self) -> None:
        """Restrict it to its audience. Of a folder that holds other things too, only our own parts are restricted."""
        audience = self.audience
        with suppress(OSError):
            if is_ours_alone(self.path, {*OWN_FOLDERS, ".lock", ".upload-*"}):
                places = [
                    self.path,
                    *self.path.iterdir(),
                    *(run for run in self.runs_dir.glob("*") if not run.is_symlink()),
                ]
            else:
                places = [*{file.parent for pattern in _OWN_FILES for file in self.path.glob(pattern)}]
                if audience.group is not None:  # The others must be able to add to these.
                    places += {self.path / ".lock", *(place.parent for place in places)} - {self.path}
            links_mode = self._links_mode()
            for place in places:
                audience.restrict(place)
            if links_mode != self._links_mode():  # The audience is new. Later, a run elsewhere is the user's to open.
                for run in self.folders():
                    if run.is_run():
                        audience.make(run.path)
            if (self.path / ".lock").exists():
                register_workspace(self.path)

    def _links_mode(self) -> int | None:
        return self.links_dir.stat().st_mode if self.links_dir.exists() else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace's lock: while a name is chosen and taken, and while the queue moves."""
        self.path.mkdir(parents=True, exist_ok=True)
        with lock_file(self.path / ".lock"):
            self.protect()
            yield

    def folders(self) -> list[RunFolder]:
        """Every folder that may hold a run."""
        paths = [*self.runs_dir.glob("[!.]*"), *self._links().values()]
        return [RunFolder(path) for path in dict.fromkeys(paths)]

    def lists(self, run: RunFolder) -> bool:
        return os.path.realpath(run.path) in (os.path.realpath(folder.path) for folder in self.folders())

    def other_owner(self, run: RunFolder, record: RunRecord) -> "Workspace | None":
        """The run's own workspace, if that is another and lists it too. A copy lists its original's outside runs."""
        is_anothers = record.workspace and os.path.realpath(record.workspace) != os.path.realpath(self.path)
        return Workspace.of(record) if is_anothers and Workspace.of(record).lists(run) and self.lists(run) else None

    def follow_move(self) -> None:
        """If the workspace has moved, tell its runs that lie outside it, which cannot notice. Hold no run's lock."""
        with suppress(OSError):
            if outside := [RunFolder(path) for path in self._links().values()]:
                _ADOPT_RUNS(self, outside)

    def _links(self) -> dict[Path, Path]:
        """The folder that each file in `links/` stands for."""
        links = {}
        for link in self.links_dir.glob("[!.]*"):
            with suppress(FileNotFoundError, IsADirectoryError):  # Its run may just have been deleted.
                links[link] = self._target_of(link)
        return links

    def _target_of(self, link: Path) -> Path:
        """A linked run that lay inside the workspace has moved with it."""
        path = Path(os.fsdecode(link.read_bytes()))
        former = former_workspace(self.path, path, lambda folder: RunFolder(folder).read_record())
        return self.path / path.relative_to(former) if former else path

    def records(self) -> list[RunRecord]:
        """The records of all runs, newest first."""
        records = []
        for folder in self.folders():
            with suppress(UserError):
                records.append(folder.current_record())
        return sorted(records, key=lambda record: record.created_at, reverse=True)

    def link(self, run: RunFolder) -> None:
        """List a run whose folder lies outside `runs/`."""
        if run.path.parent != self.runs_dir:
            self.audience.make(self.links_dir)
            path = os.fsencode(run.path)
            replace_file(self.links_dir / hashlib.sha256(path).hexdigest()[:16], path)

    def unlink(self, folder: Path) -> None:
        """Forget a folder that has been deleted, so that it is not taken for one on a disk that is not mounted."""
        places = {path: path for path in self.runs_dir.glob("[!.]*") if path.is_symlink()} | self._links()
        for link in [link for link, target in places.items() if os.path.realpath(target) == os.path.realpath(folder)]:
            with suppress(OSError):
                link.unlink()

    def find(self, reference: str) -> RunFolder:
        """The run with this name, id or path."""
        records = self.records()
        paths = [record.path for record in records if reference in (record.name, record.id)]
        if len(paths) > 1:
            raise UserError(Problem("run_ambiguous", run=reference, paths=", ".join(map(str, paths))))
        for path in (*paths, Path(reference).absolute(), self.runs_dir / slug(reference)):
            if RunFolder(path).is_run():
                return RunFolder(path)
        if nearest := get_close_matches(reference, [record.name for record in records], n=1):
            raise UserError(Problem("run_unknown_near", run=reference, nearest=nearest[0]))
        raise UserError(Problem("run_unknown", run=reference, workspace=self.path))

    def refuse_taken(self, name: str, run: RunFolder | None = None) -> None:
        """Refuse a name that a sweep has, or any run but `run`."""
        others = (record for record in self.records() if not run or record.path != run.path)
        if any(record.name == name for record in others) or any((self.sweeps_dir / slug(name)).glob("sweep.json")):
            raise UserError(Problem("name_taken", "run_name", name=name))

    def path_of(self, name: str) -> Path | None:
        """The folder that holds the model of the run with this name; None unless exactly one run has the name."""
        paths = [record.foreign or record.path for record in self.records() if record.name == name]
        return Path(paths[0]) if len(paths) == 1 else None

    def next_run_name(self, stem: str) -> str:
        """Such as `tickets-3`: the stem, and one past the highest number in use with it."""
        prefix = f"{slug(stem)}-"
        taken = [path.name for folder in (self.runs_dir, self.sweeps_dir) for path in folder.glob("*")]
        taken += [record.name for record in self.records()]
        suffixes = (name.removeprefix(prefix) for name in taken if name.startswith(prefix))
        highest = max((int(suffix) for suffix in suffixes if suffix.isdecimal()), default=0)
        return f"{prefix}{highest + 1}"


def slug(name: str) -> str:
    """A folder name for any text."""
    safe = re.sub(r"[^\w.-]+", "-", name).strip("-.")
    return safe.encode()[:200].decode(errors="ignore") or "run"
