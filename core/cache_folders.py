"""The folders of the cache, which only its owner, or a group that shares it, can enter."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from core.files import cache_home, replace_file
from core.permissions import Audience, is_ours_alone

KEPT_UNUSED_DAYS = 30
_NAMES = {"encoded", "unpacked", "compiled", "imports", "outputs", "snapshots", "workspaces", "read-only-runs"}


def cache_folder(name: str) -> Path:
    """A folder of the cache, which is made if need be."""
    folder = cache_home() / name
    with suppress(OSError):  # A read-only cache can still be read.
        Audience.of(cache_home()).make(folder)
    return folder


def prune_unused(parent: Path) -> None:
    """Delete the folders in `parent` that have not been used for `KEPT_UNUSED_DAYS`. A use sets the folder's mtime."""
    for folder in parent.glob("[!.]*/"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_UNUSED_DAYS * 86_400:
                shutil.rmtree(folder)


def protect_cache() -> None:
    """Close a cache that was made with the umask's permissions. A folder that holds other things too stays as it is."""
    home = cache_home()
    audience = Audience.of(home)
    with suppress(OSError):
        if is_ours_alone(home, {*_NAMES, "incoming-*"}):
            audience.restrict(home)
        for name in _NAMES:
            audience.restrict(home / name)


def register_workspace(path: Path) -> None:
    """Note that a workspace uses this cache, so that a delete in another one spares its data."""
    name = os.fsencode(path.resolve())
    with suppress(OSError):
        file = cache_folder("workspaces") / hashlib.sha256(name).hexdigest()[:16]
        if not file.exists():
            replace_file(file, name)


def registered_workspaces() -> list[Path]:
    return [Path(os.fsdecode(file.read_bytes())) for file in cache_folder("workspaces").glob("[!.]*")]
