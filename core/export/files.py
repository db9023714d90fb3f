"""Tell whether the files in an export's folder are still those that it wrote."""

from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.files import digest
from core.runs.record import RunRecord

SHIPPED_BASE = "base"  # the subfolder of an adapter that comes with its base model


class Condition(StrEnum):
    INTACT = "intact"
    CHANGED = "changed"
    GONE = "gone"


def describe_files(folder: Path) -> dict[str, Any]:
    """The part of an export's summary by which its files are known again."""
    files = {str(path.relative_to(folder)): path for path in sorted(folder.rglob("*")) if path.is_file()}
    sizes = {name: file.stat().st_size for name, file in files.items()}
    digests = {name: digest(file) for name, file in files.items()}
    return {"files": sizes, "bytes": sum(sizes.values()), "digests": digests, "written_at": datetime.now().timestamp()}


def files_of(export: RunRecord) -> dict[str, Path]:
    """Where the export put its files, by name."""
    return {name: Path(export.export_dir, name) for name in (export.summary or {}).get("files", ())}


def condition_of(export: RunRecord, thorough: bool = False) -> Condition:
    """Whether the files are as they were written. Unless `thorough`, only those that are newer than that are read.

    Release 0.1 kept no hashes. Its files count as changed if they have another size, or are newer than the job's end.
    """
    summary = export.summary or {}
    files = files_of(export)
    written_at = summary.get("written_at") or datetime.fromisoformat(export.ended_at or export.created_at).timestamp()
    try:
        for name, file in files.items():
            stat = file.stat()
            is_newer = stat.st_mtime > written_at
            if stat.st_size != summary["files"][name] or (is_newer and "digests" not in summary):
                return Condition.CHANGED
            must_read = "digests" in summary and (is_newer or thorough)
            if must_read and _digest(file, stamp(file)) != summary["digests"][name]:
                return Condition.CHANGED
    except OSError:
        is_any_left = any(file.is_symlink() or file.exists() for file in files.values())
        return Condition.CHANGED if is_any_left else Condition.GONE
    return Condition.INTACT if files else Condition.GONE


def stamp(file: Path) -> tuple[int, ...]:
    """Numbers that change when the file is written to or replaced."""
    stat = file.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@lru_cache(maxsize=1024)
def _digest(file: Path, stamp: tuple[int, ...]) -> str:
    return digest(file)
