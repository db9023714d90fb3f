"""Decide what goes into a run's pack. Nothing is copied here, so the page can show it before the download."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from core import __version__
from core.config.access import Access, callback_parts
from core.config.jobs import EVALUATE
from core.config.moves import file_of, named_paths
from core.config.options import Options
from core.config.paths import PathKind
from core.config.yaml_text import dump_config, read_config
from core.data.sets.archive import is_archive
from core.data.sets.dataset import DataSet
from core.data.sets.resolve import all_sets
from core.data.source import Source
from core.files import sheet_lines
from core.locale import text
from core.packs import format as pack_format
from core.packs.format import Manifest, PackedRun
from core.problems import Problem, UserError
from core.runs.best import kept_steps
from core.runs.checkpoints import all_checkpoints, complete_checkpoints
from core.runs.folder import RunFolder
from core.runs.record import RunRecord, State
from core.runs.released_data import with_released_reading
from core.runs.stored import stored_options, stored_values
from core.scheduler.control import require_unedited_settings

Content = Path | bytes


@dataclass(frozen=True)
class Part:
    """One line of what a pack holds. The locale has the kinds, under `packs.parts`."""

    kind: str
    name: str
    bytes: int

    @property
    def label(self) -> str:
        return text(f"packs.parts.{self.kind}", name=self.name)


@dataclass
class Contents:
    name: str  # the packed run's
    entries: dict[str, Content] = field(default_factory=dict)  # by their names in the zip
    parts: list[Part] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @property
    def bytes(self) -> int:
        return sum(part.bytes for part in self.parts)

    def as_json(self) -> dict[str, Any]:
        parts = [vars(part) | {"label": part.label} for part in self.parts]
        return {"bytes": self.bytes, "parts": parts, "warnings": [warning.as_json() for warning in self.warnings]}


def contents_of(run: RunFolder, access: Access, with_data: bool = False, without_base: bool = False) -> Contents:
    """What the run's pack holds. A finished run's data goes in `with_data`; a local model unless `without_base`."""
    record = run.current_record()
    record.require_readable()
    if not record.job_kind.trains:
        raise UserError(Problem("not_a_run", path=run.path))
    if record.is_live:
        raise UserError(Problem("still_running", run=record.name))
    if record.foreign:
        raise UserError(Problem("foreign_not_packed", run=record.name, path=record.foreign))
    return _Collector(run, access, with_data, without_base).collect()


def size_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


class _Collector:
    def __init__(self, run: RunFolder, access: Access, with_data: bool, without_base: bool) -> None:
        self._main = run
        self._access = access
        self._with_data = with_data
        self._without_base = without_base
        self._contents = Contents(run.read_record().name)
        self._steps: dict[RunFolder, set[int]] = {}  # each run's checkpoints of which the weights are needed
        self._used_inputs: dict[RunFolder, list[int]] = {}  # ancestors first
        self._inputs: list[dict[str, str]] = []

    def collect(self) -> Contents:
        self._visit(self._main)
        for index, run in reversed(list(enumerate(self._used_inputs))):
            self._add_run(run, f"runs/{index}")
        contents = self._contents
        contents.parts.sort(key=lambda part: part.kind in ("data", "model", "code"))
        manifest = Manifest(
            format_version=pack_format.FORMAT_VERSION,
            tuneboard=__version__,
            runs=[PackedRun(path=str(run.path), inputs=inputs) for run, inputs in self._used_inputs.items()],
            inputs=self._inputs,
            files={name: size_of(content) for name, content in contents.entries.items()},
        )
        contents.entries = {pack_format.MANIFEST: json.dumps(manifest.model_dump()).encode()} | contents.entries
        return contents

    def _visit(self, run: RunFolder) -> None:
        """Note the runs and the inputs that a run needs. An ancestor that has all its weights needs no base."""
        self._steps[run] = set()
        record = run.read_record()
        options = stored_options(run)
        is_main = run == self._main
        inputs: list[int | None] = []
        for key, path in named_paths(options, PathKind.MODEL):
            is_needed = is_main or (options.trains_adapter and key not in ("reward_model", "teacher_model"))
            if is_needed and not self._follow(path):
                inputs.append(self._add_model(path))
        if record.started_from:  # Its adapter is merged in already, but an export can do without the base given it.
            self._follow(Path(record.started_from))
        if is_main:
            if self._takes_data(run):
                inputs += self._add_data(run, options)
            if record.state != State.FINISHED and not all_checkpoints(run):  # Later it has copies of its own.
                files = [Path(callback_parts(entry)[0]) for entry in options.callbacks or () if entry.startswith("/")]
                files += [options.reward_file] if options.reward_file else []
                inputs += [self._add_input("code", file.parent, [file], [file]) for file in files]
        self._used_inputs[run] = [index for index in inputs if index is not None]

    def _takes_data(self, run: RunFolder) -> bool:
        """Whether its training data goes in, in any form. An ancestor is there only for its weights."""
        # Release 0.1 kept neither the held-out rows nor what was trained on.
        is_needed = run.read_record().state != State.FINISHED or not run.held_out_rows.exists()
        return run == self._main and (self._with_data or is_needed)

    def _follow(self, path: Path) -> bool:
        """Take in the run that a path is, or whose checkpoint or base it is. Returns False if there is none."""
        checkpoint = re.fullmatch(r"checkpoint-(\d+)", path.name)
        run = RunFolder(path if RunFolder(path).is_run() or not (checkpoint or path.name == "base") else path.parent)
        if run not in self._steps:
            if not (self._access.allows(path) and path.is_dir() and run.is_run()) or run.read_record().foreign:
                return False
            self._visit(run)
        if checkpoint and run.path != path:
            self._steps[run].add(int(checkpoint[1]))
        return True

    def _add_model(self, folder: Path) -> int | None:
        is_public = folder.parent.name == "snapshots" and folder.parent.parent.name.startswith("models--")
        if self._without_base or is_public or not self._access.allows(folder):
            return self._leave_out(folder)
        files = [*folder.glob("*"), *folder.glob("additional_chat_templates/*")]
        has_only_pickles = any(folder.glob("pytorch_model*.bin")) and not any(folder.glob("*.safetensors"))
        if has_only_pickles:
            return self._leave_out(folder)
        files = [file for file in files if file.is_file() and pack_format.is_model_file(file.name)]
        return self._add_input("model", folder.parent, [folder], files)

    def _add_data(self, run: RunFolder, options: Options) -> list[int | None]:
        """Add the files that the run reads: one input for `dataset_dir`, and one for each other file or folder."""
        named = [path for _, path in named_paths(options, PathKind.DATA, PathKind.FOLDER)]
        if lacking := [path for path in named if not (self._access.allows(path) and path.exists())]:
            return [self._leave_out(path) for path in dict.fromkeys(lacking)]
        options = with_released_reading(options, run)
        by_place: dict[Path, set[Path]] = {}
        for dataset in all_sets(options):
            if not (dataset.registry or dataset.entry.startswith("/")):  # It is on the Hub, or one of our examples.
                continue
            place = dataset.registry.parent if dataset.registry else Path(file_of(dataset.entry, PathKind.DATA))
            files = by_place.setdefault(place, set())
            files.update([place] if is_archive(place) else self._files_read(run, dataset, options))
        shared = options.dataset_dir
        inputs = []
        if shared:
            inside = [place for place in by_place if place.is_relative_to(shared)]
            files = {file for place in inside for file in by_place.pop(place)}
            for others in by_place.values():
                images = {file for file in others if file.is_relative_to(shared)}
                files |= images
                others -= images
            inputs.append(self._add_input("data", shared.parent, [shared], files))
        return inputs + [self._add_input("data", place.parent, [place], files) for place, files in by_place.items()]

    def _files_read(self, run: RunFolder, dataset: DataSet, options: Options) -> Iterator[Path]:
        """The dataset's files, its own held-out ones, its registry and its images."""
        for part in (dataset, *dataset.held_out.values()):
            yield from part.files.values()
        if dataset.registry:
            yield dataset.registry
        record = run.read_record()
        may_have_images = record.family_spec.takes_images or not record.family
        if may_have_images and not dataset.hub and all(map(self._access.allows, dataset.files.values())):
            source = Source(dataset, options.model_copy(update={"max_samples": None}))
            with suppress(UserError):  # The run was refused for its data, and will be again.
                for _ in source.entries():
                    pass
            yield from filter(Path.is_file, map(Path, source.image_files))

    def _add_input(self, kind: str, root: Path, places: list[Path], files: Iterable[Path]) -> int | None:
        """Add files under their paths from `root`, and return the input's number. `places` are what configs name."""
        mapping = {str(place): place.relative_to(root).as_posix() for place in places}
        if mapping in self._inputs:
            return self._inputs.index(mapping)
        files = sorted(files)
        for file in files:
            is_inside = file.is_relative_to(root) and pack_format.is_input(PurePosixPath(file.relative_to(root)))
            if not (is_inside and self._access.allows(file) and file.is_file()):
                return self._leave_out(file if kind == "data" else places[0])
        if not files and kind != "data":
            return self._leave_out(places[0])
        index = len(self._inputs)
        self._inputs.append(mapping)
        self._add(kind, str(places[0]), {f"inputs/{index}/{file.relative_to(root).as_posix()}": file for file in files})
        return index

    def _leave_out(self, path: Path) -> int | None:
        warning = Problem("not_in_pack", path=path)
        if warning.values not in [known.values for known in self._contents.warnings]:
            self._contents.warnings.append(warning)
        return None

    def _add_run(self, run: RunFolder, prefix: str) -> None:
        record = run.current_record()
        is_main = run == self._main
        resumed_from = self._step_to_resume_from(run, record) if is_main else None
        steps = self._steps[run] | ({resumed_from, *kept_steps(run)} if resumed_from is not None else set())
        checkpoints = {checkpoint.path.name: checkpoint.step for checkpoint in all_checkpoints(run)}
        evaluations = [job for job in run.jobs_of(EVALUATE) if is_main and job.read_record().state == State.FINISHED]
        groups: dict[tuple[str, str], dict[str, Content]] = {}
        own = groups.setdefault(("run" if is_main else "ancestor", record.name), {})
        for file, name in self._files_of(run):
            top = name.parts[0]
            group = own
            if top.startswith("checkpoint-"):
                step = checkpoints.get(top)
                is_state = bool(pack_format.TRAINER_STATE.fullmatch(name.name))
                if step not in steps or (is_state and step != resumed_from):
                    continue
                group = groups.setdefault(("checkpoint", str(step)), {}) if is_main else own
            elif top == "jobs" and RunFolder(file.parent) not in evaluations:
                continue
            elif top in (run.held_out_rows.name, run.test_rows.name, "held_out_images") and file.stat().st_size:
                group = groups.setdefault(("held_out", record.name), {})
            elif top == run.baseline_rows.name and file.stat().st_size:
                if not self._takes_data(run):
                    continue
                group = groups.setdefault(("baseline_rows", record.name), {})
            group[f"{prefix}/{name}"] = file
        own |= {f"{prefix}/{name}": content for name, content in _rewritten(run, record, steps).items()}
        for job in evaluations:
            files = _of_evaluation(job) | ({} if self._takes_data(run) else _without_quoted_passages(job))
            own |= {f"{prefix}/jobs/{job.path.name}/{name}": content for name, content in files.items()}
        for (kind, label), entries in groups.items():
            self._add(kind, label, entries)

    def _step_to_resume_from(self, run: RunFolder, record: RunRecord) -> int | None:
        if record.state == State.FINISHED:
            return None
        require_unedited_settings(run, record)  # Opening takes the settings as they are.
        usable = complete_checkpoints(run) or complete_checkpoints(run, weights_only=True)
        if usable and not (usable[-1].path / "optimizer.pt").exists():
            self._contents.warnings.append(Problem("state_not_packed", run=record.name))
        return usable[-1].step if usable else None

    def _files_of(self, run: RunFolder) -> Iterator[tuple[Path, PurePosixPath]]:
        """The folder's files that belong in a pack. A link is followed only to where the user may read."""
        for parent, _, names in os.walk(run.path):
            for file in (Path(parent, name) for name in sorted(names)):
                name = PurePosixPath(file.relative_to(run.path))
                is_reachable = not file.is_symlink() or self._access.allows(file)
                if pack_format.belongs_to_run(name) and file != run.output and is_reachable and file.is_file():
                    yield file, name

    def _add(self, kind: str, name: str, entries: dict[str, Content]) -> None:
        self._contents.entries |= entries
        self._contents.parts.append(Part(kind, name, sum(map(size_of, entries.values()))))


def _rewritten(run: RunFolder, record: RunRecord, steps: set[int]) -> dict[str, bytes]:
    """The run's record and its YAML files, without what belongs to this machine."""
    options = stored_options(run, adapted=False)
    ranks = options.processes // options.sequence_parallel_size
    files = {}
    for file in filter(Path.exists, (run.config, run.resolved)):
        values = pack_format.portable_values(stored_values(run, file))
        if options.processes > 1:
            values["num_processes"] = ranks
        files[file.name] = dump_config(values).encode()
    if record.summary:
        packed = {f"checkpoint-{step}" for step in steps}
        gone = [key for key in ("last_checkpoint", "best_checkpoint") if record.summary.get(key) not in {*packed, None}]
        record = record.updated(summary=record.summary | dict.fromkeys(gone))
    return files | {pack_format.RECORD: _record_bytes(record)}


def _of_evaluation(job: RunFolder) -> dict[str, bytes]:
    """An evaluation's record and YAML files, without a judge's endpoint, which a warning may name too."""
    record = job.read_record()
    files = {}
    for file in filter(Path.exists, (job.config, job.resolved)):
        values = read_config(file)
        if values.pop("judge_url", None):
            files[file.name] = dump_config(values).encode()
    if files:
        record = record.updated(warnings=[one for one in record.warnings if one["code"] != "judge_failed"])
    return files | {pack_format.RECORD: _record_bytes(record)}


def _without_quoted_passages(job: RunFolder) -> dict[str, bytes]:
    """An evaluation's predictions without a judge's reasons, if it saw source passages, which they may quote."""
    file = job.path / "predictions.jsonl"
    if not ((job.read_record().summary or {}).get("judge", {}).get("passages") and file.exists()):
        return {}
    no_reasons = dict.fromkeys(("judge_reason_1", "judge_reason_2"))
    rows = [json.loads(line) | no_reasons for line in file.read_bytes().splitlines()]
    return {
        file.name: "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode(),
        file.with_suffix(".csv").name: b"".join(sheet_lines([rows[0].keys(), *(row.values() for row in rows)])),
    }


def _record_bytes(record: RunRecord) -> bytes:
    return json.dumps(pack_format.portable_record(record).as_json(), indent=2).encode()
