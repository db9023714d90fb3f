"""Open users' files, and write ours so that a crash never leaves half of one."""

import codecs
import csv
import fcntl
import gzip
import hashlib
import io
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

import platformdirs
import xxhash

from core.problems import Problem, UserError
from core.text_encoding import decoded


def open_bytes(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def read_text(path: Path) -> str:
    """A user's text file, in whatever encoding."""
    with open_bytes(path) as file, decoded(file, path.name) as text:
        return text.read()


def cache_home() -> Path:
    return Path(os.environ.get("TUNEBOARD_CACHE") or platformdirs.user_cache_path("tuneboard"))


class ReadOnlyError(UserError, OSError):
    """A folder that has to be written to is read-only."""


def is_read_only(folder: Path) -> bool:
    """Whether the folder exists, and its permissions or its file system keep this account from writing to it."""
    return not os.access(folder, os.W_OK) and os.access(folder, os.F_OK)


def require_writable(folder: Path) -> None:
    if is_read_only(folder):
        raise ReadOnlyError(Problem("folder_read_only", path=folder))


def replace_file(path: Path, content: bytes, durable: bool = True) -> None:
    """Write a file atomically: readers see the old content or the new, never a mix. `durable` waits for the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    replace_file(path, json.dumps(value, indent=2, allow_nan=False).encode() + b"\n")


def write_sheet(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with path.open("wb") as file:
        file.writelines(sheet_lines(rows))


def sheet_lines(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """A CSV file for spreadsheets: with a byte order mark, and with text that looks like a formula escaped."""

    def escaped(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    yield codecs.BOM_UTF8
    for row in rows:
        csv.writer(line := io.StringIO(newline="")).writerow(map(escaped, row))
        yield line.getvalue().encode(errors="replace")


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


@contextmanager
def lock_file(path: Path, timeout: float | None = None) -> Iterator[None]:
    """Hold an exclusive `flock` on the file. Raises `BlockingIOError` once it has waited for `timeout` seconds."""
    require_writable(path.parent)
    with path.open("a") as file:
        if timeout:
            deadline = time.monotonic() + timeout
            while time.monotonic() < deadline and not _try_lock(file):
                time.sleep(0.002)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        else:
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _try_lock(file: TextIO) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def sync_file(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def is_free(path: Path, field: str) -> bool:
    """Whether the path is an empty folder or does not exist. Refuses one that is a file, or lies under one."""
    if file := next((part for part in (path, *path.parents) if part.is_file()), None):
        raise UserError(Problem("file_in_the_way", field, path=file))
    return not path.exists() or all(entry.name == "lost+found" for entry in path.iterdir())


def bytes_in(folder: Path) -> int:
    """The total size of a folder's files. They may come and go meanwhile."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
