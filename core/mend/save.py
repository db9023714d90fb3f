"""Write edited rows as a version: its files, the images that they name, and its record."""

import os
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from core.data.version_file import FileInfo, encode_cells, version_line
from core.files import write_json
from core.mend.edited import EditedRows, stored_name
from core.mend.snapshot import Part
from core.runs.data_versions import RECORD, Version
from core.runs.workspace import slug

# Is given a file's part, where the file is written, and a row's cells. Returns the cells to write.
ImageKeeper = Callable[[Part, Path, dict[str, Any]], dict[str, Any]]


def data_name(rows: EditedRows, number: int) -> str:
    """The name of a version's file, or of its folder of files."""
    stem = f"{slug(rows.snapshot.about['name'])}.v{number}"
    return f"{stem}.jsonl" if len(rows.snapshot.parts) == 1 else stem


def write_version(version: Version, rows: EditedRows, keep_images: ImageKeeper) -> None:
    """Write the version's folder, whole or not at all. Hold the lock of the dataset's folder."""
    draft = version.folder.with_name(".version.partial")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for number, part in enumerate(rows.snapshot.parts):
            is_alone = len(rows.snapshot.parts) == 1
            path = draft / version.data if is_alone else draft / version.data / stored_name(part)
            _write_part(path, version, rows, number, keep_images)
        write_json(draft / RECORD, {key: value for key, value in asdict(version).items() if key != "folder"})
        draft.rename(version.folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_part(path: Path, version: Version, rows: EditedRows, number: int, keep_images: ImageKeeper) -> None:
    snapshot = rows.snapshot
    part = snapshot.parts[number]
    about = snapshot.about
    of_split = [at for at, other in enumerate(snapshot.parts) if other.split == part.split]
    first = about["starts"][of_split[0]]
    total = about["starts"][of_split[-1] + 1] - first
    info: FileInfo | None = FileInfo(
        version.number, about["name"], part.split, total, part.is_table, part.platform, about["columns"], about["tags"]
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for row in rows.of_part(number):
            if not row.is_left_out:
                cells = encode_cells(keep_images(part, path, row.cells))
                index = None if row.index is None else row.index - first
                file.write(version_line(row.number, index, row.trouble, cells, info))
                info = None
        file.flush()
        os.fsync(file.fileno())
    if info:  # Every row of this file is left out.
        path.unlink()
