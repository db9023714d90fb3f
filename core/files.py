"""Reading people's text files, and writing ours so that a crash never leaves half of one."""

import json
import os
from pathlib import Path
from typing import Any

import chardet

from core.problems import Problem, UserError

# What spreadsheets save most. Each further one makes wrong guesses likelier: Windows-1250 claims short French, and HZ
# claims plain ASCII with "~{" in it.
_GUESSES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "big5hkscs", "cp949"),
)


def read_text(path: Path, field: str | None = None, encoding: str | None = None) -> tuple[str, str]:
    """A file's text and the encoding that it was read in."""
    content = path.read_bytes()
    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_GUESSES)["encoding"]
    if encoding is None:
        raise UserError(Problem("not_text", field, file=path.name))
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(Problem("bad_encoding", field, file=path.name, line=line, encoding=encoding)) from None


def replace_file(path: Path, content: bytes) -> None:
    """Readers see the old content or the new, never a mix."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    replace_file(path, json.dumps(value, indent=2, allow_nan=False).encode() + b"\n")


def sync_file(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
