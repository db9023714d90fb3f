"""Open a pack into a workspace: unpack it in a hidden folder, check it, and only then give its runs their places."""

import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.check import check_draft, check_options
from core.config.jobs import EVALUATE, TRAIN
from core.config.moves import Moves
from core.config.options import Options
from core.config.yaml_text import dump_config, read_config
from core.files import digest, lock_file, require_writable, sync_file, write_json
from core.nesting import load_json
from core.packs import format as pack_format
from core.packs import trust
from core.packs.archive import PackArchive, opened
from core.packs.write import Progress, require_space
from core.problems import Problem, UserError
from core.runs import record as records
from core.runs.folder import RunFolder
from core.runs.location import with_moves
from core.runs.record import RunRecord, State
from core.runs.workspace import Workspace, slug

_STAGING_PREFIX = ".opening-"
_INPUTS = "inputs/packed"
_ID = re.compile(r"[0-9a-f]{12}")


@dataclass
class _IncomingRun:
    """One of the pack's runs. `folder` is where it will be; or where it is, if the workspace has it already."""

    index: int
    former_path: str
    record: RunRecord
    inputs: list[int]  # those that are unpacked into its folder
    folder: RunFolder | None = None
    is_known: bool = False


@contextmanager
def staging_folder(workspace: Workspace) -> Iterator[Path]:
    """A hidden folder among the runs, removed after the block. Those that a killed process left are removed first."""
    with ExitStack() as stack:
        with workspace.locked():
            require_writable(workspace.path)
            workspace.runs_dir.mkdir(exist_ok=True)
            for stale in workspace.runs_dir.glob(f"{_STAGING_PREFIX}*"):
                with suppress(OSError), lock_file(stale / ".lock", timeout=0.01):
                    shutil.rmtree(stale)
            folder = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=workspace.runs_dir))
            stack.enter_context(lock_file(folder / ".lock"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def open_pack(
    workspace: Workspace,
    file: Path,
    access: Access,
    trust_remote_code: bool = False,
    progress: Progress = lambda done, total: None,
    name: str | None = None,
) -> RunFolder:
    """Add a pack's runs to the workspace, all or none, and return the packed run. `name` is the file's, in messages."""
    if trust_remote_code and not access.remote_code:
        raise UserError(Problem("remote_code_forbidden", "trust_remote_code"))
    with opened(file, name or file.name) as pack, staging_folder(workspace) as staging:
        runs = _incoming_runs(pack, workspace, access)
        new = [run for run in runs if not run.is_known]
        _extract(pack, new, staging, trust_remote_code, progress)
        with workspace.locked():
            renewed_ids = _assign_places(new, workspace)
            moves = _moves(pack, runs)
            for run in new:
                _adopt(pack, run, staging / str(run.index), workspace, moves, renewed_ids, trust_remote_code)
            _move_in(new, staging)
    assert runs[-1].folder
    return runs[-1].folder


def _incoming_runs(pack: PackArchive, workspace: Workspace, access: Access) -> list[_IncomingRun]:
    """The pack's runs. An ancestor that the workspace has already is not unpacked again."""
    listed = {record.id: record for record in workspace.records()}
    runs: list[_IncomingRun] = []
    placed: set[int] = set()
    for index, packed in enumerate(pack.manifest.runs):
        record = _read_record(pack, f"runs/{index}/{pack_format.RECORD}", TRAIN.name)
        run = _IncomingRun(index, packed.path, record, [])
        known = listed.get(record.id) if index < len(pack.manifest.runs) - 1 else None
        if known and access.allows(known.path) and _has_same_weights(known, record, pack.files_in(f"runs/{index}")):
            run.folder = RunFolder(known.path)
            run.is_known = True
        else:
            run.inputs = sorted(set(packed.inputs) - placed)
            placed.update(run.inputs)
        runs.append(run)
    return runs


def _has_same_weights(known: RunRecord, packed: RunRecord, files: dict[str, int]) -> bool:
    has_same_end = known.state == packed.state == State.FINISHED and known.ended_at == packed.ended_at
    weights = {known.path / name: size for name, size in files.items() if name.endswith(".safetensors")}
    has_weights = all(file.is_file() and file.stat().st_size == size for file, size in weights.items())
    return has_same_end and has_weights and not known.withheld


def _read_record(pack: PackArchive, name: str, kind: str) -> RunRecord:
    values = load_json(pack.read(name))
    version = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > records.FORMAT_VERSION:
        raise UserError(Problem("pack_newer", file=pack.name, version=pack.manifest.tuneboard))
    record = pack_format.portable_record(RunRecord.model_validate(values))
    if record.kind != kind or not _ID.fullmatch(record.id):
        raise pack.unsafe(name)
    return record


def _extract(pack: PackArchive, runs: list[_IncomingRun], staging: Path, is_trusted: bool, progress: Progress) -> None:
    targets: dict[str, Path] = {}
    for run in runs:
        root = staging / str(run.index)
        folders = {f"runs/{run.index}": root}
        folders |= {f"inputs/{index}": root / _INPUTS / str(index) for index in run.inputs}
        targets |= {f"{entry}/{name}": to / name for entry, to in folders.items() for name in pack.files_in(entry)}
    if not is_trusted:
        targets = {name: target for name, target in targets.items() if target.suffix.lower() != ".py"}
    total = sum(pack.manifest.files[name] for name in targets)
    require_space(staging, total)
    done = 0

    def count(size: int) -> None:
        nonlocal done
        done += size
        progress(done, total)

    for name, target in targets.items():
        pack.extract(name, target, count)
    for target in targets.values():
        sync_file(target)
    if unsafe := next(trust.unsafe_files(staging), None):
        raise pack.unsafe(next(name for name, target in targets.items() if target == unsafe))


def _assign_places(runs: list[_IncomingRun], workspace: Workspace) -> dict[str, str]:
    """Give each run a free name, folder and id. Returns the new ids by the old. Call under the workspace's lock."""
    listed = workspace.records()
    ids = {record.id for record in listed}
    names = {record.name for record in listed} | {path.name for path in workspace.sweeps_dir.glob("*")}
    folders = {path.name for path in workspace.runs_dir.iterdir()}
    renewed = {}
    for run in runs:
        record = run.record
        name = given = check_draft({"run_name": record.name}).run_name or "run"
        number = 1
        while name in names or slug(name) in folders:
            number += 1
            name = f"{given[:45]}-{number}"
        if name != given:
            record = record.updated(name=name).with_warnings(Problem("pack_renamed", name=given, new=name))
        if record.id in ids:
            renewed[record.id] = secrets.token_hex(6)
            record = record.updated(id=renewed[record.id])
        ids.add(record.id)
        names.add(name)
        folders.add(slug(name))
        run.record = record
        run.folder = RunFolder(workspace.runs_dir / slug(name))
    return renewed


def _moves(pack: PackArchive, runs: list[_IncomingRun]) -> Moves:
    places = {}
    for run in runs:
        assert run.folder
        places[run.former_path] = str(run.folder.path)
        for index in run.inputs:
            folder = run.folder.path / _INPUTS / str(index)
            places |= {former: str(folder / within) for former, within in pack.manifest.inputs[index].items()}
    return Moves(places, is_exact=True)


def _adopt(
    pack: PackArchive,
    run: _IncomingRun,
    staged_path: Path,
    workspace: Workspace,
    moves: Moves,
    renewed_ids: dict[str, str],
    is_trusted: bool,
) -> None:
    """Rewrite a staged run's settings and records for the place that it is about to take."""
    assert run.folder
    staged = RunFolder(staged_path)
    withheld: set[str] = set()
    settings = {}
    for file in (staged.config, *filter(Path.exists, [staged.resolved])):
        try:
            values = moves.values(pack_format.portable_values(read_config(file)), Options)
            withheld.update([] if is_trusted else trust.code_options(values, check_options(values)))
            values = {key: value for key, value in values.items() if key not in withheld}
            options = check_options(values)
        except UserError as error:
            raise UserError(
                Problem("pack_config", file=pack.name, version=pack.manifest.tuneboard, reason=error.problems[0].cause)
            ) from None
        if path := next(trust.escaping_paths(options), None):
            raise pack.unsafe(path)
        file.write_text(dump_config(values), encoding="utf-8")
        settings[file.name] = digest(file)

    def here(record: RunRecord, folder: Path, **changes: Any) -> RunRecord:
        moved = {"folder": str(folder), "workspace": str(workspace.path), "moved": {}}
        return with_moves(record, moves).updated(**moved, **changes)

    record = here(run.record, run.folder.path, settings=settings, opened_from=pack.name)
    for key in ("reward_model", "teacher_model"):
        run_id, _, step = (record.fingerprints.get(key) or "").partition(":")
        if run_id in renewed_ids:
            record = record.updated(fingerprints=record.fingerprints | {key: f"{renewed_ids[run_id]}:{step}"})
    if withheld:
        record = record.updated(withheld=sorted(withheld))
        record = record.with_warnings(Problem("code_withheld", run=record.name, keys=", ".join(record.withheld)))
    _write_record(pack, staged, record)
    for folder in staged_path.glob("jobs/*"):
        job = _read_record(pack, f"runs/{run.index}/jobs/{folder.name}/{pack_format.RECORD}", EVALUATE.name)
        final = run.folder.path / "jobs" / folder.name
        _write_record(pack, RunFolder(folder), here(job, final, id=secrets.token_hex(6), of_run=True))
    for index in run.inputs:  # A `dataset_dir` from which nothing was read has no entry.
        for within in pack.manifest.inputs[index].values():
            place = staged_path / _INPUTS / str(index) / within
            if not pack.files_in(f"inputs/{index}"):
                place.mkdir(parents=True, exist_ok=True)
    workspace.audience.make(staged_path)


def _write_record(pack: PackArchive, staged: RunFolder, record: RunRecord) -> None:
    write_json(staged.record_file, record.as_json())
    if record.state == State.FINISHED:
        staged.complete.touch()
    if not staged.is_run() or staged.read_record().damage:
        raise pack.damaged(pack_format.RECORD)


def _move_in(runs: list[_IncomingRun], staging: Path) -> None:
    """Move the staged runs into place, ancestors first, so that not even a power cut leaves a run without them."""
    placed: list[Path] = []
    try:
        for run in runs:
            assert run.folder
            placed.append((staging / str(run.index)).rename(run.folder.path))
    except BaseException:
        for folder in placed:
            shutil.rmtree(folder, ignore_errors=True)
        raise
