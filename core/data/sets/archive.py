"""Unpack a zip of data files into the cache, where it is read as a folder."""

import os
import re
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath

import xxhash

from core.cache_folders import cache_folder, prune_unused
from core.data.read import refuse_stand_in
from core.data.rows import DataFile
from core.diagnosis import first_line
from core.files import lock_file

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 20 * 2**30
_MAX_RATIO = 200  # Text packs to about a tenth. Far less is a file that was made to fill the disk.
_ALWAYS_ALLOWED_BYTES = 256 * 2**20
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_SOURCE = ".zip-path"


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unpacked(path: Path, option: str) -> Path:
    """The folder that a zip holds. It is unpacked once."""
    data_file = DataFile(path, option)
    refuse_stand_in(data_file)
    about = path.stat()
    stamp = (str(path.resolve()), about.st_size, about.st_mtime_ns, about.st_ctime_ns)
    folder = unpacked_dir() / xxhash.xxh3_128_hexdigest(repr(stamp).encode())
    if not folder.is_dir():
        with lock_file(folder.parent / ".lock"):
            if not folder.is_dir():
                _unpack(data_file, folder)
    os.utime(folder)
    prune_unused(folder.parent)
    inside = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder  # People pack a folder, or its files.


def unpacked_zips() -> list[tuple[Path, str]]:
    """Each folder in the cache, with the path of the zip that it came from."""
    return [(file.parent, os.fsdecode(file.read_bytes())) for file in unpacked_dir().glob(f"*/{_SOURCE}")]


def unpacked_dir() -> Path:
    return cache_folder("unpacked")


def _unpack(data_file: DataFile, folder: Path) -> None:
    draft = folder.with_name("partial")  # One is unpacked at a time, so this also clears what a crash left.
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with zipfile.ZipFile(data_file.path) as archive:
            members = _members(archive, data_file)
            draft.mkdir()
            for member, name in members:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, (draft / name).open("wb") as target:
                    shutil.copyfileobj(source, target)  # zipfile gives no more than the size that was checked.
        (draft / _SOURCE).write_bytes(os.fsencode(data_file.path))
        draft.rename(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        reason = getattr(error, "strerror", None) or first_line(error)
        raise data_file.error("zip_unreadable", reason=reason) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _members(archive: zipfile.ZipFile, data_file: DataFile) -> list[tuple[zipfile.ZipInfo, PurePosixPath]]:
    """The files to unpack, with their paths, after checking all of them against the limits."""
    members = []
    for member in archive.infolist():
        name = PurePosixPath(_name_of(member))
        is_outside = name.is_absolute() or ".." in name.parts or re.match(r"[A-Za-z]:/", str(name))
        if is_outside or stat.S_ISLNK(member.external_attr >> 16):
            raise data_file.error("zip_entry_outside", entry=name)
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise data_file.error("password_protected")
        if not member.filename.endswith(("/", "\\")) and "__MACOSX" not in name.parts:
            members.append((member, name))
    count = len(members) + len({parent for _, name in members for parent in name.parents}) - 1
    if count > MAX_FILES:
        raise data_file.error("zip_too_many", count=f"{count:,}", limit=f"{MAX_FILES:,}")
    size = sum(member.file_size for member, _ in members)
    by_ratio = max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * data_file.path.stat().st_size)
    limit = min(MAX_UNPACKED_BYTES, by_ratio, shutil.disk_usage(unpacked_dir()).free // 2)
    if size > limit:
        raise data_file.error("zip_too_large", size=f"{size / 2**20:,.0f} MiB", limit=f"{limit / 2**20:,.0f} MiB")
    return members


def _name_of(member: zipfile.ZipInfo) -> str:
    """A member's path. macOS writes it in UTF-8 without saying so, and some Windows tools write backslashes."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name
