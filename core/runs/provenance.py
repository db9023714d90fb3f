"""Where a run's weights come from: the root model, and each run on the way. It outlasts the earlier runs' folders."""

import json
import re
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel

from core.config.public_options import public_name, public_options
from core.data.prepare import Examples
from core.data.version_file import version_number
from core.files import write_json
from core.model.adapter_files import ADAPTER_CONFIG
from core.model.source import ModelSource
from core.problems import UserError
from core.runs.best import default_step
from core.runs.checkpoints import run_and_step
from core.runs.folder import RunFolder
from core.runs.record import RunRecord
from core.runs.seen import exported_from
from core.runs.stored import stored_options
from core.runs.workspace import Workspace

_HUB_CACHE = re.compile(r".*/models--([^/]+)/snapshots/([0-9a-f]{40})")


class RootModel(BaseModel):
    name: str  # a hub's id, or a folder's name
    hub: str | None = None
    revision: str | None = None
    weights_hash: str | None = None  # of a model that is on no hub


class DataFile(BaseModel):
    name: str
    xxh3: str
    version: int | None = None  # of data that was edited in the Data tab


class Training(BaseModel):
    """One run of the chain. Of another tool's, only the name is known."""

    name: str
    is_lost: bool = False  # It was deleted before anything was recorded of it.
    step: int | None = None
    total_steps: int | None = None
    options: dict[str, Any] = {}
    files: list[DataFile] = []
    counts: dict[str, int] = {}
    model_made: dict[str, int] = {}  # how many of its training examples each model made
    data_fingerprint: str | None = None
    versions: dict[str, str] = {}


class Provenance(BaseModel):
    root: RootModel | None  # None if an earlier run was gone before this could be recorded
    earlier: list[Training] = []  # oldest first
    files: list[DataFile] = []  # of the run itself


def record_provenance(run: RunFolder, source: ModelSource, examples: Examples) -> None:
    """Write `provenance.json`, while the runs that this one builds on are sure to exist."""
    provenance = provenance_of(run) if run.base.is_dir() else _trace(run)  # With its own base, it has outgrown them.
    root = provenance.root
    if root and root.hub and source.commit and root.name == source.name:
        root.revision = source.commit
    provenance.files = [
        DataFile(name=public_name(name), xxh3=content, version=version_number(encoded.metadata.get("entry", "")))
        for encoded in examples.sets
        for name, content in zip(encoded.metadata["files"], encoded.metadata["content"], strict=False)
        if re.fullmatch("[0-9a-f]{16}", content)  # A Hub dataset has its cache's paths here.
    ]
    write_json(run.provenance, provenance.model_dump())


def provenance_of(run: RunFolder) -> Provenance:
    """A run's provenance as it was recorded; or, for release 0.1, traced through the runs that are still there."""
    provenance = Provenance(**json.loads(run.provenance.read_bytes())) if run.provenance.exists() else _trace(run)
    fingerprint = run.read_record().fingerprints.get("model")
    if (root := provenance.root) and not provenance.earlier and not run.base.is_dir():
        if root.hub == "huggingface":
            root.revision = fingerprint or root.revision
        elif not root.revision:
            root.weights_hash = fingerprint
    return provenance


def training_of(run: RunFolder, step: int | None) -> Training:
    """The run's own part of the chain, up to the checkpoint of `step` or else its result."""
    record = run.read_record()
    if record.foreign:
        return Training(name=record.name)
    return Training(
        name=record.name,
        step=step or default_step(run) or record.total_steps or 0,
        total_steps=record.total_steps or 0,
        options=public_options(stored_options(run), record.family_spec),
        files=provenance_of(run).files,
        counts={key: record.data[key] for key in ("training", "validation")} if record.data else {},
        model_made=(record.data or {}).get("model_made", {}),
        data_fingerprint=record.fingerprints.get("data"),
        versions=record.versions,
    )


def _trace(run: RunFolder) -> Provenance:
    record = run.read_record()
    adapter = record.started_from
    if adapter and (parent := _parent_at(adapter, record)):
        return _after(*parent)
    if parent := _parent_at(record.model, record):
        provenance = _after(*parent)
    else:
        provenance = Provenance(root=_root_at(record.model, run))
    if adapter:
        is_foreign = Path(adapter, ADAPTER_CONFIG).exists() and not RunFolder(Path(adapter)).is_run()
        provenance.earlier.append(Training(name=public_name(adapter), is_lost=not is_foreign))
    return provenance


def _after(parent: RunFolder, step: int | None) -> Provenance:
    inherited = provenance_of(parent)
    return Provenance(root=inherited.root, earlier=[*inherited.earlier, training_of(parent, step)])


def _parent_at(name: str, child: RunRecord) -> tuple[RunFolder, int | None] | None:
    """The run and step whose weights are in this folder: the run's own, a checkpoint's or an export's."""
    folder = Path(name)
    if not folder.is_absolute():
        return None
    parent, step = run_and_step(folder)
    found = (parent, step) if parent.is_run() else exported_from(folder, Workspace.of(child))
    # A later run may have taken the folder of one that was deleted.
    return found if found and found[0].read_record().created_at < child.created_at else None


def _root_at(name: str, run: RunFolder) -> RootModel | None:
    if cached := _HUB_CACHE.fullmatch(name):
        return RootModel(name=cached[1].replace("--", "/"), hub="cache", revision=cached[2])
    if PurePath(name).is_absolute():
        was_a_run = re.fullmatch(r"base|checkpoint-\d+", PurePath(name).name) and not Path(name).exists()
        return None if was_a_run else RootModel(name=public_name(name))
    with suppress(UserError):
        options = stored_options(run)
        return RootModel(name=name, hub=options.model_hub, revision=options.model_revision)
    return RootModel(name=name)
