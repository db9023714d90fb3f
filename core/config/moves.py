"""Translate a stored config's paths to where those files are now. The options' types say which values are paths."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.config.declaration import OptionSet, declared
from core.config.paths import PathKind

INPUT_KINDS = (PathKind.MODEL, PathKind.DATA, PathKind.FILE, PathKind.FOLDER, PathKind.CODE)
_KEYED_BY_FILE = ("sheet", "header_row", "dataset_encoding", "file_splits")
_QUALIFIED_KINDS = (PathKind.DATA, PathKind.CODE)
_QUALIFIER = re.compile(r"[:@#][^/]*")  # what may follow such a path: a sheet, a class, a split or a count


@dataclass(frozen=True)
class Moves:
    """Files and folders that have moved: each one's present path, by its former one. The longest match decides."""

    places: Mapping[str, str]
    is_exact: bool = False  # Nothing else can have moved with them.

    def path(self, path: str, kind: PathKind = PathKind.OUTPUT) -> str:
        """Where a path is now. An input that is gone is also looked for beside what has moved."""
        if not self.places or not path.startswith("/"):
            return path
        arrived = {new: new for new in self.places.values()}  # so that translating twice changes nothing
        moved = _replace_prefix(path, arrived | dict(self.places), kind)
        if moved is None and not self.is_exact and kind in INPUT_KINDS and not exists(path, kind):
            beside = (_replace_prefix(path, {old: new}, kind) for old, new in self._surroundings())
            moved = next((candidate for candidate in beside if candidate and exists(candidate, kind)), None)
        return moved or path

    def values(self, values: Mapping[str, Any], option_set: type[OptionSet]) -> dict[str, Any]:
        """A config's values, with each path translated; also those that a sweep lists."""
        translated = dict(values)
        for key, option in declared(option_set).items():
            value = values.get(key)
            if key == "sweep" and isinstance(value, dict):
                translated[key] = self.values(value, option_set)
            elif key in _KEYED_BY_FILE and isinstance(value, dict):
                translated[key] = {self.path(file, PathKind.DATA): entry for file, entry in value.items()}
            elif value and (kind := option.path_kind(values)) and kind in (*INPUT_KINDS, PathKind.OUTPUT):
                translated[key] = self._value(value, kind)
        return translated

    def followed_by(self, later: "Moves") -> "Moves":
        """Both moves as one."""
        places = {old: later.path(new) for old, new in self.places.items()}
        for part, new in later.places.items():
            former = (_replace_prefix(part, {now: old}, PathKind.OUTPUT) for old, now in self.places.items())
            places |= dict.fromkeys([*filter(None, former), part], new)
        return Moves(places)

    def _value(self, value: Any, kind: PathKind) -> Any:
        if isinstance(value, list):
            return [self._value(entry, kind) for entry in value]
        if not isinstance(value, str):
            return value
        if kind in _QUALIFIED_KINDS:  # One text may list several.
            return "".join(self.path(entry, kind) for entry in re.split(r"(,\s*)(?=/)", value))
        return self.path(value, kind)

    def _surroundings(self) -> Iterator[tuple[str, str]]:
        """The folders that may have moved as a whole: the parents of what has moved, as far as their names agree."""
        for former, present in self.places.items():
            for old, new in zip(Path(former).parents[:-1], Path(present).parents[:-1], strict=False):
                yield str(old), str(new)
                if old.name != new.name:
                    break


def file_of(entry: str, kind: PathKind) -> str:
    """The file or folder that a value names, without the sheet, class, split or count that may follow it."""
    if kind not in _QUALIFIED_KINDS:
        return entry
    name_start = entry.rfind("/")
    ends = [len(entry), *(index for index in range(len(entry) - 1, name_start, -1) if entry[index] in ":@#")]
    return next((entry[:end] for end in ends if os.path.lexists(entry[:end])), entry[: ends[-1]])


def exists(entry: str, kind: PathKind) -> bool:
    return os.path.exists(file_of(entry, kind))  # noqa: PTH110 - Path.exists raises where it may not look


def named_paths(options: OptionSet, *kinds: PathKind) -> Iterator[tuple[str, Path]]:
    """The option and the path of each file or folder of these kinds that the options use."""
    for key, option in declared(type(options)).items():
        if (kind := option.path_kind(vars(options))) and kind in kinds and (value := options.effective(key)):
            for entry in map(str, value if isinstance(value, list) else [value]):
                if entry.startswith("/"):
                    yield key, Path(file_of(entry, kind))


def _replace_prefix(path: str, places: Mapping[str, str], kind: PathKind) -> str | None:
    for old in sorted(places, key=len, reverse=True):
        rest = path[len(old) :]
        is_whole = rest[:1] in ("", "/") or (kind in _QUALIFIED_KINDS and _QUALIFIER.fullmatch(rest))
        if path.startswith(old) and is_whole:
            return places[old] + rest
    return None
