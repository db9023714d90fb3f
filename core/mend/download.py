"""A version as a file of the user's own kind. Each file is read back, so an upload of it gives the same rows."""

import csv
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

from core.data.cell_values import (
    MAX_CELL_CHARACTERS,
    MAX_SHEET_ROWS,
    cell_text,
    delimited_text,
    json_text,
    sheet_text,
)
from core.data.file_settings import FileSettings
from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.platforms.table import converted_rows
from core.data.read import read_rows
from core.data.rows import DataFile, FailedFormula, Row, UncomputedFormula, column_key
from core.data.version_file import FileInfo, encode_cells, file_info, version_rows
from core.problems import UserError
from core.runs.data_versions import RECORD, Version

_DELIMITED = (".csv", ".tsv")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}")  # A spreadsheet shows it as it is typed.


class _DoesNotFit(Exception):
    """A format would lose or misread something."""


@dataclass(frozen=True)
class _VersionFile:
    path: Path
    info: FileInfo

    def rows(self) -> Iterator[Row]:
        return version_rows(self.path, self.info, "dataset")

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's name, by its key."""
        names = dict.fromkeys(name for row in self.rows() if not row.parse_error for name in row.cells)
        return {column_key(name): name for name in names}

    def as_list(self, row: Row) -> list[Any]:
        by_key = {column_key(name): value for name, value in row.cells.items()}
        return [by_key.get(key) for key in self.columns]


def write_download(version: Version, folder: Path) -> Path:
    """Write the download into an empty folder. It is a zip if the version has several files, or images."""
    paths = [path for path in sorted(version.root.rglob("*")) if path.is_file() and path != version.folder / RECORD]
    files = [_VersionFile(path, info) for path in paths if (info := file_info(path))]
    stem = version.data.removesuffix(".jsonl")
    if len(paths) == 1:
        return _write_file(files[0], folder / stem)
    are_parts_of_one_file = len(files) > 1 and len({file.info.name for file in files}) == 1
    entries = {path.relative_to(version.root).as_posix(): path for path in {*paths} - {file.path for file in files}}
    for number, file in enumerate(files):
        written = _write_file(file, folder / str(number))
        own = PurePosixPath(file.info.split if are_parts_of_one_file else file.info.name.removesuffix(".gz"))
        own = own if version.path.is_dir() else PurePosixPath(own.name)
        name = str(own.with_suffix(written.suffix))
        entries[f"{own}.{number}{written.suffix}" if name in entries else name] = written
    target = folder / f"{stem}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in sorted(entries.items()):
            archive.write(path, f"{stem}/{name}")
    return target


def _write_file(file: _VersionFile, stem: Path) -> Path:
    """Write one file in the first format that holds it. The last resort is the version's own file."""
    for suffix in _formats_for(file.info):
        target = stem.with_name(stem.name + suffix)
        with suppress(_DoesNotFit, UserError, UnicodeError):
            _WRITERS[suffix](file, target)
            if _reads_back(file, target):
                return target
    return Path(shutil.copyfile(file.path, stem.with_name(f"{stem.name}.jsonl")))


def _formats_for(info: FileInfo) -> tuple[str, ...]:
    if info.columns or info.tags:  # Only the version's own file says what the registry said.
        return ()
    if info.format in WORKBOOK_FORMATS:
        return ".xlsx", ".csv"
    return (".csv", ".xlsx") if info.format in (*_DELIMITED, ".txt") and info.is_table else (".jsonl",)


def _write_csv(file: _VersionFile, target: Path) -> None:
    """Write CSV, unless a spreadsheet would run a cell. An apostrophe would stop that, but would be trained on."""
    with target.open("w", encoding="utf-8-sig", newline="") as output:
        writer = csv.writer(output)

        def write(values: Any) -> None:
            texts = [*map(cell_text, values)]
            if texts != [*map(delimited_text, texts)]:
                raise _DoesNotFit
            writer.writerow(texts)

        write(file.columns.values())
        for row in file.rows():
            write(row.cells.get("cells", ()) if row.parse_error else file.as_list(row))


def _write_workbook(file: _VersionFile, target: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    for number, row in enumerate(file.rows(), 2):
        if number > MAX_SHEET_ROWS or any(len(cell_text(cell)) > MAX_CELL_CHARACTERS for cell in row.cells.values()):
            raise _DoesNotFit
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")

    def cell_of(value: Any) -> Any:
        text = sheet_text(value)
        if not text or _WHOLE_NUMBER.fullmatch(text):
            return int(text) if text else None
        cell = WriteOnlyCell(sheet, text)
        is_error = isinstance(value, FailedFormula) and not isinstance(value, UncomputedFormula)
        cell.data_type = "e" if is_error else "s"  # openpyxl takes =… for a formula, and #N/A for an error.
        return cell

    sheet.append([*map(cell_of, file.columns.values())])
    for row in file.rows():
        if not row.parse_error:  # Here a row with too many cells would be read as a sound one.
            sheet.append([*map(cell_of, file.as_list(row))])
    workbook.save(target)


def _write_jsonl(file: _VersionFile, target: Path) -> None:
    with target.open("w", encoding="utf-8") as output:
        for row in file.rows():
            if not row.parse_error:
                output.write(f"{json_text(row.cells)}\n")
            elif isinstance(row.cells.get("line"), str):  # It stays broken, for the user to mend.
                output.write(f"{row.cells['line']}\n")


_WRITERS: dict[str, Callable[[_VersionFile, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_workbook,
    ".jsonl": _write_jsonl,
}


def _reads_back(file: _VersionFile, target: Path) -> bool:
    def texts_of(cells: dict[str, Any]) -> object:
        return {column_key(name): text for name, value in cells.items() if (text := cell_text(value))}

    content_of = encode_cells if target.suffix == ".jsonl" else texts_of
    read = converted_rows(read_rows(DataFile(target, "dataset", settings=FileSettings(header_row=1))), (), False)
    sides = [
        filter(None, (content_of(row.cells) for row in rows if not row.parse_error)) for rows in (file.rows(), read)
    ]
    return all(ours == theirs for ours, theirs in zip_longest(*sides))
