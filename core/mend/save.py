"""Write edited rows as a version: its files, the images that they name, and its record."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from core.data.images import file_stamps
from core.data.version_file import KEY, FileInfo, encode_cells, version_line
from core.files import write_json
from core.mend.edited import EditedRows, stored_name
from core.mend.images import ImageCopier
from core.runs.data_versions import RECORD, Version
from core.runs.workspace import slug


def data_name(rows: EditedRows, number: int) -> str:
    """The name of a version's file, or of its folder of files."""
    stem = f"{slug(rows.snapshot.about['name'])}.v{number}"
    return f"{stem}.jsonl" if len(rows.snapshot.parts) == 1 else stem


def write_version(
    version: Version,
    rows: EditedRows,
    image_folders: Mapping[str, Sequence[Path]],
    image_columns: set[str],
    earlier: Version | None,
) -> None:
    """Write the version's folder, whole or not at all. Hold the lock of the dataset's folder.

    `image_folders` says, by the name of each of the original's files, where its images may be.
    """
    draft = version.folder.with_name(".version.partial")
    is_one_file = len(rows.snapshot.parts) == 1
    root = draft if is_one_file else draft / version.data
    named: set[str] = set()
    shutil.rmtree(draft, ignore_errors=True)
    try:
        for number, part in enumerate(rows.snapshot.parts):
            path = root / (version.data if is_one_file else stored_name(part))
            folders = image_folders.get(part.name, ())
            images = ImageCopier(folders, image_columns, path.parent, root, earlier.root if earlier else None, named)
            _write_part(path, version, rows, number, images.copied)
        if named:
            write_json(version.image_stamps, file_stamps(named))
        write_json(draft / RECORD, {key: value for key, value in asdict(version).items() if key != "folder"})
        draft.rename(version.folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_part(
    path: Path, version: Version, rows: EditedRows, number: int, with_images: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    snapshot = rows.snapshot
    part = snapshot.parts[number]
    about = snapshot.about
    of_split = [at for at, other in enumerate(snapshot.parts) if other.split == part.split]
    first = about["starts"][of_split[0]]
    info: FileInfo | None = FileInfo(
        version=version.number,
        dataset=about["name"],
        name=part.name,
        format=part.format,
        split=part.split,
        total=about["starts"][of_split[-1] + 1] - first,
        is_table=part.is_table,
        platform=part.platform,
        columns=about["columns"],
        tags=about["tags"],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for row in rows.of_part(number):
            if not row.is_left_out:
                index = None if row.index is None else row.index - first
                # The original has such a key if it is a version's file that another program has saved anew.
                cells = with_images({name: value for name, value in row.cells.items() if name != KEY})
                file.write(version_line(row.number, index, row.trouble, encode_cells(cells), info))
                info = None
        file.flush()
        os.fsync(file.fileno())
    if info:  # Every row of this file is left out.
        path.unlink()
