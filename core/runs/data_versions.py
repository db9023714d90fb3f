"""Where a workspace keeps the edits of a dataset and its versions. `core/mend` writes them.

versions/tickets-3f2a9c41d07e/
  changes.jsonl         every change and undo, in order
  kept_labels.json      the labels that a person has confirmed
  origin.txt            the entry of `dataset` that names the original
  KEY.sqlite            the original's rows, for each state of its file
  v1.images.json        when each of the original's images was last changed, as of that version
  v1/version.json       a `Version`
  v1/tickets.v1.jsonl   its rows; a folder of such files if the original has several, or splits
"""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from core.problems import Problem, UserError
from core.runs.workspace import Workspace

RECORD = "version.json"
CHANGES = "changes.jsonl"
KEPT_LABELS = "kept_labels.json"
ORIGIN = "origin.txt"
_SUFFIXES = re.compile(r"(@train)?(#[1-9]\d*)?$")


@dataclass(frozen=True)
class Version:
    """The record of a saved version. Its rows never change."""

    folder: Path
    number: int
    parent: int  # the version before it; 0 for the original
    data: str  # the name of its file, or of its folder of files
    origin: str  # the original's entry of `dataset`, relative if it lies in the workspace
    is_in_workspace: bool
    reading: Mapping[str, Any]  # the options by which the original was read
    snapshot: str  # the name of the file with the original's rows
    content: str  # a hash of those rows
    changes: list[int]  # the ids of the changes that it has
    counts: Mapping[str, int] = field(default_factory=dict)  # of `rows`, and those `corrected`, `left_out` and `added`
    who: str = ""
    created_at: str = ""

    @staticmethod
    def read(folder: Path) -> "Version":
        try:
            stored = json.loads((folder / RECORD).read_bytes())
            return Version(folder, **{each.name: stored[each.name] for each in fields(Version) if each.name in stored})
        except (ValueError, TypeError):
            raise UserError(Problem("edits_damaged", "dataset", path=folder / RECORD)) from None

    @property
    def path(self) -> Path:
        """What `dataset` names to train on it."""
        return self.folder / self.data

    @property
    def root(self) -> Path:
        """The folder of its files and images."""
        return self.path if self.path.is_dir() else self.folder

    @property
    def image_stamps(self) -> Path:
        return self.folder.with_suffix(".images.json")

    @property
    def original(self) -> str:
        """The original's entry of `dataset`, where it is now."""
        return str(self.folder.parents[2] / self.origin) if self.is_in_workspace else self.origin


def versions_in(folder: Path) -> list[Version]:
    """One dataset's versions, oldest first."""
    return sorted((Version.read(file.parent) for file in folder.glob(f"v*/{RECORD}")), key=lambda one: one.number)


def originals(workspace: Workspace) -> dict[Path, str]:
    """The folder of each dataset that was opened for editing, with its entry of `dataset` as it was then."""
    return {file.parent: os.fsdecode(file.read_bytes()) for file in workspace.versions_dir.glob(f"*/{ORIGIN}")}


def version_named(workspace: Workspace, entry: str) -> Version | None:
    """The version that an entry of `dataset` names, if it is one of this workspace's.

    Another split of a version, such as `@test`, is not that version: its rows have numbers of their own.
    """
    path = Path(os.path.realpath(_SUFFIXES.sub("", entry, count=1)))
    is_inside = len(path.parents) > 2 and path.parents[2] == workspace.versions_dir.resolve()
    if not (is_inside and (path.parent / RECORD).is_file()):
        return None
    version = Version.read(workspace.versions_dir / path.parents[1].name / path.parent.name)
    return version if version.data == path.name else None
