"""Give a version copies of the images that its rows name, so that it needs no file of the original's."""

import json
import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from core.data.cell_values import json_text
from core.data.cells import parse_if_json
from core.data.images import file_stamps, is_image_file, resolve_images
from core.data.read import FORMATS, format_of
from core.data.rows import MAX_DEPTH, UnusableRow, column_key
from core.runs.data_versions import Version

_IMAGE_KEYS = ("image", "image_url", "url", "path")
_LONGEST_PATH = 1024


@dataclass(frozen=True)
class ImageCopier:
    """Copies the images of one file of a version. A copy lies at the path that its cell has, which need not change."""

    folders: Sequence[Path]  # where the original's images may be
    columns: Collection[str]  # the keys of the columns that hold nothing but images
    beside: Path  # the folder of the version's file
    root: Path  # the folder that its images must be in
    earlier_root: Path | None  # that of the last version, whose copies are shared
    named: set[str] = field(default_factory=set)  # It gathers the paths of the original's images, of missing ones too.

    def copied(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Copy a row's images. Returns its cells, with another path for each image that could not keep its own."""
        changed = {}
        for name, value in cells.items():
            is_image = column_key(name) in self.columns
            may_hold_one = is_image or isinstance(value, dict | list) or (isinstance(value, str) and "image" in value)
            if may_hold_one and (new := self._walk(parsed := parse_if_json(value), is_image, 0)) != parsed:
                changed[name] = new if parsed is value else json_text(new)
        return cells | changed if changed else cells

    def _walk(self, value: Any, is_image: bool, depth: int) -> Any:
        if depth > MAX_DEPTH:
            return value
        if isinstance(value, list):
            return [self._walk(entry, is_image, depth + 1) for entry in value]
        if isinstance(value, dict):
            is_part = is_image or "image" in str(value.get("type")) or "image" in value
            keys = (*_IMAGE_KEYS, "value") if is_part else ()
            return {key: self._walk(entry, key in keys, depth + 1) for key, entry in value.items()}
        if is_image and isinstance(value, str) and 0 < len(value) < _LONGEST_PATH and not value.startswith("data:"):
            with suppress(UnusableRow):  # The version drops the row for the same reason.
                [found] = map(Path, resolve_images([value], self.folders))
                self.named.add(str(found))
                if not found.is_file():
                    self.named.update(str(folder / value.strip().replace("\\", "/")) for folder in self.folders)
                elif is_image_file(found):  # A row may name any file beside the data, and a version can be downloaded.
                    return self._copy(found, value)
            if self.earlier_root and value.startswith("/") and "\0" not in value:  # Only the last version may have it.
                place = _place_for(Path(os.path.realpath(value)))
                with suppress(OSError):
                    if (self.earlier_root / place).is_file():
                        return self._copy(self.earlier_root / place, os.path.relpath(self.root / place, self.beside))
        return value

    def _copy(self, image: Path, typed: str) -> str:
        target = Path(os.path.normpath(self.beside / typed.strip().replace("\\", "/")))
        if not target.is_relative_to(self.root) or format_of(target) in FORMATS:
            target = self.root / _place_for(image)
            typed = os.path.relpath(target, self.beside)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            found = image.stat()
            with suppress(OSError):
                earlier = self.earlier_root and self.earlier_root / target.relative_to(self.root)
                if earlier and _size_and_time(earlier) == _size_and_time(image):
                    target.hardlink_to(earlier)
                    return typed
            shutil.copyfile(image, target)
            os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
        return typed


def has_current_images(version: Version) -> bool:
    """Whether none of the original's images has been replaced or supplied since. One that is gone keeps its copy."""
    if not version.image_stamps.exists():
        return True
    stamps = json.loads(version.image_stamps.read_bytes())
    with suppress(OSError):  # They may be in another account's folder.
        return all(stamp in (None, stamps[image]) for image, stamp in file_stamps(stamps).items())
    return True


def _size_and_time(file: Path) -> tuple[int, int]:
    found = file.stat()
    return found.st_size, found.st_mtime_ns


def _place_for(image: Path) -> Path:
    """Where in a version an image goes whose own path would lead out of it, or would pass for a data file's."""
    name = f"{image.name}.image" if format_of(image) in FORMATS else image.name
    return Path("images", xxhash.xxh3_64_hexdigest(os.fsencode(image.parent)), name)
