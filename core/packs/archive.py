"""Read a pack's zip file, which anyone may have made. All its entries are checked before any is unpacked."""

import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from core.diagnosis import first_line
from core.nesting import load_json
from core.packs import format as pack_format
from core.packs.format import Manifest
from core.problems import Problem, UserError

MAX_FILES = 200_000
_MAX_TEXT_BYTES = 64 * 2**20  # of a file that is read into memory
_MAX_RATIO = 200  # Text packs to about a tenth. Far less is a file that was made to fill the disk.
_ALWAYS_ALLOWED_BYTES = 256 * 2**20
_PIECE_BYTES = 2**20
_ENCRYPTED_FLAG = 0x1
_ENTRY = re.compile(r"(runs|inputs)/(0|[1-9]\d{0,5})/(.+)")


class PackArchive:
    """An opened pack. Only the entries that its manifest lists are ever read."""

    def __init__(self, archive: zipfile.ZipFile, name: str, size: int) -> None:
        self.name = name
        self._archive = archive
        self._check_entries()
        self._prefix = self._find_prefix()
        self.manifest = self._read_manifest()
        self._check_listed(size)

    def damaged(self, reason: object) -> UserError:
        return UserError(Problem("pack_damaged", file=self.name, reason=reason))

    def unsafe(self, entry: object) -> UserError:
        return UserError(Problem("pack_unsafe", file=self.name, entry=entry))

    def files_in(self, folder: str) -> dict[str, int]:
        """The sizes of the files under such a folder as `runs/0`, by their paths within it."""
        listed = self.manifest.files.items()
        return {name.removeprefix(f"{folder}/"): size for name, size in listed if name.startswith(f"{folder}/")}

    def read(self, name: str) -> bytes:
        member = self._member(name)
        if member.file_size > _MAX_TEXT_BYTES:
            raise self.unsafe(name)
        return self._archive.read(member)

    def extract(self, name: str, target: Path, on_bytes: Callable[[int], None]) -> None:
        """Copy an entry. zipfile gives no more than its stated size, and checks its CRC at the end."""
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._archive.open(self._member(name)) as source, target.open("xb") as file:
            while piece := source.read(_PIECE_BYTES):
                file.write(piece)
                on_bytes(len(piece))

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            return self._archive.getinfo(self._prefix + name)
        except KeyError:
            raise UserError(Problem("pack_lacks_file", file=self.name, entry=name)) from None

    def _check_entries(self) -> None:
        for member in self._archive.infolist():
            path = PurePosixPath(member.filename.replace("\\", "/"))
            is_outside = path.is_absolute() or ".." in path.parts
            if is_outside or stat.S_ISLNK(member.external_attr >> 16) or member.flag_bits & _ENCRYPTED_FLAG:
                raise self.unsafe(member.filename)

    def _find_prefix(self) -> str:
        """The folder in the zip that has the manifest. A pack that was unzipped and zipped again lies in one."""
        names = (re.fullmatch(rf"([^/]+/)?{re.escape(pack_format.MANIFEST)}", one) for one in self._archive.namelist())
        prefixes = [name[1] or "" for name in names if name]
        if not prefixes:
            raise UserError(Problem("not_a_pack", file=self.name))
        return min(prefixes, key=len)

    def _read_manifest(self) -> Manifest:
        values = load_json(self.read(pack_format.MANIFEST))
        version = values.get("format_version") if isinstance(values, dict) else None
        if not isinstance(version, int):
            raise UserError(Problem("not_a_pack", file=self.name))
        if version > pack_format.FORMAT_VERSION:
            raise UserError(Problem("pack_newer", file=self.name, version=values.get("tuneboard", "?")))
        return Manifest.model_validate(values)

    def _check_listed(self, zip_bytes: int) -> None:
        manifest = self.manifest
        size = sum(manifest.files.values())
        count = len(manifest.files) + len(manifest.runs)
        if count > MAX_FILES or size > max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * zip_bytes):
            raise UserError(
                Problem("pack_too_large", file=self.name, count=f"{count:,}", size=f"{size / 2**20:,.0f} MiB")
            )
        for name, stated in manifest.files.items():
            entry = _ENTRY.fullmatch(name)
            belongs = pack_format.belongs_to_run if name.startswith("runs/") else pack_format.is_input
            if not entry or not is_plain_path(name) or not belongs(PurePosixPath(entry[3])):
                raise self.unsafe(name)
            if self._member(name).file_size != stated:
                raise UserError(Problem("pack_lacks_file", file=self.name, entry=name))
        places = [(run.path, "run") for run in manifest.runs]
        places += [pair for folder in manifest.inputs for pair in folder.items()]
        for former, within in places:
            if not (former.startswith("/") and is_plain_path(former[1:]) and is_plain_path(within)):
                raise self.unsafe(f"{former}: {within}")
        if any(index >= len(manifest.inputs) for run in manifest.runs for index in run.inputs):
            raise self.damaged(pack_format.MANIFEST)


def is_plain_path(name: str) -> bool:
    """Whether it is a relative path that stays within its folder."""
    parts = name.split("/")
    return "\0" not in name and all(part not in ("", ".", "..") and len(part.encode()) <= 255 for part in parts)


@contextmanager
def opened(file: Path, name: str) -> Iterator[PackArchive]:
    """The pack, for a block in which any fault of the file's becomes a message that gives it this `name`."""
    with file.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"
    if not is_zip:
        raise UserError(Problem("not_a_pack", file=name))
    faults = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, FileExistsError)
    try:
        with zipfile.ZipFile(file) as archive:
            yield PackArchive(archive, name, file.stat().st_size)
    except (*faults, NotADirectoryError) as error:
        raise UserError(Problem("pack_damaged", file=name, reason=first_line(error))) from None
