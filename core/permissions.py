"""Who may enter the folders that hold a user's data: its owner, or a group that shares them on purpose.

A folder's mode guards all that is in it, whichever library writes there and whatever the umask is.
"""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

PERMISSIONS_VARIABLE, BY_UMASK = "TUNEBOARD_PERMISSIONS", "umask"
_GROUP_MODE = stat.S_ISGID | stat.S_IRWXG
_ACCESS_ACL, _DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
# u::rwx,g::rwx,o::--- as Linux stores it: a version, then each entry's tag, permissions and (unused) id.
_GROUP_ACL = struct.pack("<I" + 3 * "HHi", 2, 0x01, 7, -1, 0x04, 7, -1, 0x20, 0, -1)


@dataclass(frozen=True)
class Audience:
    """Who may enter. By default, that is the owner alone."""

    group: int | None = None  # Its members may read and write.
    is_set_by_hand: bool = False  # The user manages the permissions, and we change none.

    @staticmethod
    def of(folder: Path) -> "Audience":
        """Whom a workspace or a cache is for, as its permissions show."""
        with suppress(OSError):
            found = folder.stat()
            has_given_group = found.st_gid not in (os.getegid(), folder.resolve().parent.stat().st_gid)
            if found.st_mode & stat.S_IRWXG and _has_acl(folder, _ACCESS_ACL):
                return BY_HAND
            if found.st_mode & stat.S_IWOTH:
                return BY_HAND if _has_several_writers(folder) else OWNER
            if found.st_mode & stat.S_IWGRP and (found.st_mode & stat.S_ISGID or has_given_group):
                return Audience(found.st_gid)
            if (found.st_mode & stat.S_IRGRP and has_given_group) or _has_several_writers(folder):
                return BY_HAND
        return OWNER

    def make(self, folder: Path) -> None:
        """Make a folder that only they can enter; or restrict it, if it exists and is neither shared nor special."""
        if self.is_set_by_hand:
            return folder.mkdir(parents=True, exist_ok=True)
        if not folder.is_dir():
            folder.mkdir(0o700, parents=True, exist_ok=True)
        elif _has_other_uses(folder) or Audience.of(folder) not in (OWNER, self):
            return None
        return self.restrict(folder)

    def make_file(self, file: Path) -> None:
        """Make an empty file that only they can read, in a folder that others may enter."""
        file.touch(0o666 if self.is_set_by_hand else 0o600, exist_ok=False)
        if self.group is not None:
            self.extend_to_files(file)
        elif not self.is_set_by_hand:
            with suppress(OSError):
                _give_to_user(file, file.stat())

    def restrict(self, path: Path) -> None:
        """Give them, and nobody else, access to a path of this account's. File systems without modes are left alone."""
        with suppress(OSError):
            found = path.stat()
            if found.st_uid != os.geteuid() or self.is_set_by_hand:
                return
            if self.group is None:
                _close(path, found)
            elif (found.st_gid, stat.S_IMODE(found.st_mode)) != (self.group, _shared_mode(found)):
                self.extend_to_files(path.resolve())
            else:
                _share(path, self.group)

    def extend_to_files(self, path: Path) -> None:
        """Give a group all that this account has in a folder. safetensors, for one, lets only the owner read."""
        if self.group is not None:
            for entry in (path, *path.rglob("*")):
                with suppress(OSError):
                    _share(entry, self.group)


OWNER = Audience()
BY_HAND = Audience(is_set_by_hand=True)


def audience_of_outputs(workspace: Path) -> Audience:
    """Who may enter a workspace, and what its jobs write elsewhere."""
    return BY_HAND if os.environ.get(PERMISSIONS_VARIABLE) == BY_UMASK else Audience.of(workspace)


def is_ours_alone(folder: Path, own_patterns: Iterable[str]) -> bool:
    """Whether a folder exists only for us, so that nothing else depends on its permissions."""
    ours = {entry for pattern in own_patterns for entry in folder.glob(pattern) if not entry.is_symlink()}
    return ours == {*folder.iterdir()} and not _has_other_uses(folder) and folder.resolve() != Path.cwd()


def _has_other_uses(folder: Path) -> bool:
    """Whether it is the home folder, a mount point, or one for everybody's temporary files."""
    is_sticky = bool(folder.stat().st_mode & stat.S_ISVTX)
    return is_sticky or os.path.ismount(folder) or str(folder.resolve()) == os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111


def _close(path: Path, found: os.stat_result) -> None:
    if not stat.S_ISDIR(found.st_mode):
        return
    if found.st_mode & 0o077:
        path.chmod(stat.S_IMODE(found.st_mode) & ~0o077)
    _give_to_user(path, found)


def _give_to_user(path: Path, found: os.stat_result) -> None:
    if found.st_uid == 0:  # As in a container, root writes to a user's folder. That user is to read the result.
        owners = (parent.stat().st_uid for parent in path.resolve().parents)
        if user := next(filter(None, owners), None):
            os.chown(path, user, -1)


def _share(path: Path, group: int) -> None:
    found = path.lstat()
    if found.st_uid != os.geteuid() or stat.S_ISLNK(found.st_mode):
        return
    if (found.st_gid, stat.S_IMODE(found.st_mode)) != (group, _shared_mode(found)):
        os.chown(path, -1, group)
        path.chmod(_shared_mode(found))
    if stat.S_ISDIR(found.st_mode) and hasattr(os, "setxattr") and not _has_acl(path, _DEFAULT_ACL):
        os.setxattr(path, _DEFAULT_ACL, _GROUP_ACL)  # It takes the umask's place, which in a script is not ours to set.


def _shared_mode(found: os.stat_result) -> int:
    own = found.st_mode & stat.S_IRWXU
    return own | (_GROUP_MODE if stat.S_ISDIR(found.st_mode) else own >> 3)


def _has_acl(path: Path, name: str) -> bool:
    with suppress(OSError, AttributeError):  # macOS has no `listxattr`.
        return name in os.listxattr(path)
    return False


def _has_several_writers(folder: Path) -> bool:
    """Whether it is a workspace in which two accounts have made runs."""
    is_open = folder.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return bool(is_open) and bool({run.lstat().st_uid for run in folder.glob("runs/*")} - {0, os.geteuid()})
