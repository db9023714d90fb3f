"""The held-out rows that a run keeps: JSON Lines in the data's own words, with copies of their images beside them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_128_hexdigest

from core.config.options import Options
from core.data.example_files import example_from, example_line
from core.data.examples import Conversation, Example
from core.data.images import image_content
from core.data.marks import NO_MARKS, Marks, marks_of
from core.data.prepare import Examples
from core.data.rows import Row
from core.data.sets.dataset import DataSet
from core.data.source import Entry, Source
from core.files import replace_file

IMAGES = "held_out_images"
_IMAGE_NAME = re.compile(rf"{IMAGES}/\w+(\.\w+)?")


class HeldOutRow(NamedTuple):
    example: Example
    file: str
    row: int
    has_reference: bool
    marks: Marks = NO_MARKS


def write_held_out(file: Path, examples: Examples, indices: np.ndarray) -> None:
    without_reference = set(examples.with_flag("no_reference").tolist())
    rows = []
    for index in indices.tolist():
        example = examples.text_of(index)
        assert example
        rows.append(HeldOutRow(example, *examples.row_of(index), index not in without_reference, examples.marks[index]))
    write_rows(file, rows)


def write_rows(file: Path, rows: Sequence[HeldOutRow]) -> None:
    lines = []
    for example, name, row, has_reference, marks in rows:
        if isinstance(example, Conversation):
            example = replace(example, images=[_copy_image(image, file.parent) for image in example.images])
        lines.append(example_line(example, file=name, row=row, has_reference=has_reference, **marks.as_cells()))
    replace_file(file, b"".join(lines))


def _copy_image(image: str, folder: Path) -> str:
    """Copy an image into the folder, under a name made of its content, and return that path relative to the folder."""
    content = image_content(image)
    suffix = "" if image.startswith("data:") else Path(image).suffix
    name = f"{IMAGES}/{xxh3_128_hexdigest(content)}{suffix if suffix[1:].isalnum() else ''}"
    if not (folder / name).exists():
        (folder / IMAGES).mkdir(exist_ok=True)
        replace_file(folder / name, content)
    return name


class HeldOutSource(Source):
    """Reads `write_held_out`'s file. Each entry has the file name and the row number that it had in the data."""

    def __init__(self, file: Path, options: Options) -> None:
        super().__init__(DataSet(str(file), file.stem, "eval_dataset", {file.name: file}), options)
        self._folder = file.parent
        self._lines = [*map(json.loads, file.read_bytes().splitlines())]
        self.names = list(dict.fromkeys(line["file"] for line in self._lines))

    @property
    def max_rows(self) -> None:
        return None

    def count_rows(self) -> int:
        return len(self._lines)

    def entries(self, indices: set[int] | None = None) -> Iterator[Entry]:
        files = {name: number for number, name in enumerate(self.names)}
        for line in self._lines:
            example = example_from(line)
            if isinstance(example, Conversation):
                example.images = self._image_paths(example.images)
                self.image_files.update(example.images)
            flags = set() if line["has_reference"] else {"no_reference"}
            yield Entry(files[line["file"]], Row(line["row"], {}), example, flags, marks=marks_of(line))

    def _image_paths(self, names: Sequence[str]) -> list[str]:
        """The paths of the copied images. A run may come from elsewhere, so any other name is a missing image."""
        return [str(self._folder / (name if _IMAGE_NAME.fullmatch(name) else f"{IMAGES}/?")) for name in names]
