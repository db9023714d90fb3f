"""Resolve the entries of `dataset` and `eval_dataset`: an existing path, else a registered name, else a Hub id."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from core.config.access import Access
from core.config.declaration import paths_of_kind
from core.config.options import Options
from core.config.paths import PathKind
from core.data.formats.hub import HubSet
from core.data.formats.workbook import WORKBOOK_FORMATS
from core.data.platforms import chatgpt
from core.data.read import FORMATS, READERS, format_of, without_notes
from core.data.sets.archive import is_archive, unpacked
from core.data.sets.bundled import bundled_data
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import HELD_OUT, TEST, TRAIN, VALIDATION
from core.data.sets.split_selector import ALL, SplitSelector
from core.data.version_file import FileInfo, file_info
from core.files import read_text
from core.nesting import load_json
from core.problems import Problem, UserError

REGISTRY = "dataset_info.json"
DATA_OPTIONS = paths_of_kind(Options, PathKind.DATA)
_HUB_ENTRY = re.compile(r"(?P<id>\w[\w.-]*/\w[\w.-]*)(?::(?P<subset>[^@]+))?(?:@(?P<split>.+))?")
_NOT_DATA = re.compile(
    r"(dataset_infos?|dataset_dict|state)\.json|(readme|licen[cs]e)(\.\w+)?|cache-[0-9a-f]{16}.*\.arrow", re.IGNORECASE
)
_SPLIT_ENTRY = re.compile(rf"(.+)@({TRAIN}|{VALIDATION}|{TEST}|{ALL})")
_COUNT_ENTRY = re.compile(r"(.+)#([1-9]\d*)")


def locate(options: Options, access: Access) -> Options:
    """The same options, with every path made absolute and checked against what `access` allows."""
    options = access.locate(options)
    located: dict[str, Any] = {}
    for option in DATA_OPTIONS:
        if sets := find_sets(options, option, access):
            located[option] = [found.entry for found in sets]
        if registry := next((found.registry for found in sets if found.registry), None):
            located["dataset_dir"] = registry.parent
    return options.model_copy(update=located)


def find_sets(options: Options, option: str, access: Access | None = None) -> list[DataSet]:
    """The datasets of one option. Without `access`, the options must have been through `locate`."""
    selector = SplitSelector(option, options.file_splits, bool(options.sheet), HELD_OUT)
    resolver = _Resolver(selector, options.dataset_dir, access)
    return [resolver.find(entry) for entry in getattr(options, option) or []]


def find_entries(
    entries: list[str],
    option: str,
    dataset_dir: Path | None,
    access: Access | None,
    file_splits: Mapping[str, str] | None = None,
    names_sheet: bool = False,
) -> list[DataSet]:
    """The datasets that these entries name, for a job other than training: of held-out files, it prefers the test's.

    Relative paths are also looked for in `dataset_dir`. If the user `names_sheet`, no workbook is split by its sheets.
    """
    selector = SplitSelector(option, file_splits or {}, names_sheet, (TEST, VALIDATION))
    resolver = _Resolver(selector, dataset_dir, access)
    return [resolver.find(entry) for entry in entries]


def split_entry(entry: str, split: str) -> str:
    """The entry for one split of a local dataset."""
    with_count = _COUNT_ENTRY.fullmatch(entry)
    if with_count and not Path(entry).exists():
        return f"{with_count[1]}@{split}#{with_count[2]}"
    return f"{entry}@{split}"


def all_sets(options: Options) -> list[DataSet]:
    """The training datasets, then those of `eval_dataset`."""
    return [dataset for option in DATA_OPTIONS for dataset in find_sets(options, option)]


def _as_version(dataset: DataSet, info: FileInfo) -> DataSet:
    return replace(dataset, name=info.dataset, columns=info.columns, tags=info.tags)


class _Resolver:
    def __init__(self, selector: SplitSelector, dataset_dir: Path | None, access: Access | None) -> None:
        self._selector = selector
        self._option = selector.option
        self._access = access
        self._folders = [dataset_dir] if dataset_dir else []

    def find(self, entry: str) -> DataSet:
        """Resolve an entry, which may end in `#count`."""
        with_count = _COUNT_ENTRY.fullmatch(entry)
        if not with_count or self._existing(entry):
            return self._find_without_count(entry)
        found = self._find_without_count(with_count[1])
        return replace(found, entry=f"{found.entry}#{with_count[2]}", count=int(with_count[2]))

    def _find_without_count(self, entry: str, split: str | None = None) -> DataSet:
        if example := bundled_data().get(entry):
            return DataSet(entry, example.stem, self._option, {example.name: example})
        if path := self._existing(entry):
            return self._local(path, split)
        with_split = _SPLIT_ENTRY.fullmatch(entry)
        if with_split and not split and not self._is_on_hub(with_split[1]):
            return self._find_without_count(with_split[1], with_split[2])
        workbook, colon, sheet = entry.rpartition(":")
        if colon and format_of(Path(workbook)) in WORKBOOK_FORMATS and (path := self._existing(workbook)):
            return replace(self._local(path, ALL), entry=f"{path}:{sheet}", sheet=sheet)
        registry, known = self._registry()
        if registry and entry in known:
            return self._registered(entry, known[entry], registry, split)
        if (named := _HUB_ENTRY.fullmatch(entry)) and format_of(Path(named["id"])) not in FORMATS:
            hub = HubSet(named["id"], named["subset"], named["split"] or "train")
            return DataSet(entry, named["id"].rpartition("/")[2], self._option, hub=hub)
        if nearest := get_close_matches(entry, known, n=1):
            raise UserError(Problem("data_missing_near", self._option, name=entry, nearest=nearest[0]))
        raise UserError(Problem("data_missing", self._option, path=self._path(entry) or entry))

    def _is_on_hub(self, entry: str) -> bool:
        named = _HUB_ENTRY.fullmatch(entry)
        if not named or format_of(Path(named["id"])) in FORMATS:
            return False
        return not self._existing(entry) and entry not in self._registry()[1]

    def _path(self, typed: str | Path) -> Path | None:
        if self._access:
            return self._access.path(typed, self._option, *self._folders)
        return Path(typed) if Path(typed).is_absolute() else None

    def _existing(self, typed: str | Path) -> Path | None:
        path = self._path(typed)
        return path if path and path.exists() else None

    def _local(self, path: Path, split: str | None) -> DataSet:
        """A file, or the data files in a zip or beneath a folder. Without a `split`, that which suits the option."""
        if path.is_dir():
            return self._folder(path, DataSet(str(path), path.name, self._option), split)
        if is_archive(path):
            return self._folder(unpacked(path, self._option), DataSet(str(path), path.stem, self._option), split)
        whole = DataSet(str(path), Path(path.name.removesuffix(".gz")).stem, self._option, {path.name: path})
        if info := file_info(path):
            whole = _as_version(whole, info)
        return self._selector.of_file(path, whole, split)

    def _folder(self, folder: Path, whole: DataSet, split: str | None) -> DataSet:
        """The data files beneath a folder that belong to the split: not the notes beside tables."""
        found = {
            str(file.relative_to(folder)): file
            for file in sorted(folder.rglob("*"))
            if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
            if not _NOT_DATA.fullmatch(file.name) and "__MACOSX" not in file.relative_to(folder).parts
        }
        readable = chatgpt.export_files(found) or [name for name, file in found.items() if format_of(file) in READERS]
        files = without_notes({name: found[name] for name in readable})
        if not files:
            raise UserError(Problem("folder_has_no_data", self._option, path=whole.entry, formats=", ".join(READERS)))
        if not is_archive(Path(whole.entry)):
            for file in files.values():
                self._path(file)  # A link in the folder may lead out of reach.
        selector = self._selector
        if info := file_info(next(iter(files.values()))):  # A version's files keep the splits of the original's.
            chosen = selector.file_splits  # It names them as the original does.
            recorded = {
                name: chosen.get(own.name, own.split) for name, file in files.items() if (own := file_info(file))
            }
            selector = replace(selector, file_splits=recorded | dict(selector.file_splits))
            whole = _as_version(whole, info)
            found = files  # The others are its images.
        return selector.of_folder(whole, files, found, split)

    def _registry(self) -> tuple[Path | None, dict[str, Any]]:
        """The path and the entries of dataset_info.json, if there is one."""
        places = [folder / REGISTRY for folder in self._folders] or [Path(REGISTRY), Path("data") / REGISTRY]
        path = next(filter(None, map(self._existing, places)), None)
        try:
            known = load_json(read_text(path)) if path else {}
        except json.JSONDecodeError as error:
            raise UserError(
                Problem("json_syntax", self._option, file=path, line=error.lineno, reason=error.msg)
            ) from None
        return path, known if isinstance(known, dict) else {}

    def _registered(self, name: str, info: Any, registry: Path, split: str | None) -> DataSet:
        """The dataset that an entry of dataset_info.json describes, in LLaMA-Factory's format."""
        try:
            if "hf_hub_url" in info:
                hub = HubSet(info["hf_hub_url"], info.get("subset"), info.get("split", "train"), info.get("folder"))
                if not _HUB_ENTRY.fullmatch(hub.id):  # `datasets` would take it for a path
                    raise ValueError
                found = DataSet(name, name, self._option, hub=hub)
            else:
                found = self._local(self._required(registry.parent / info["file_name"]), split)
            columns = {role: column for role, column in info.get("columns", {}).items() if column}
            count = int(info["num_samples"]) if info.get("num_samples") else None
            tags = dict(info.get("tags", {}))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise UserError(Problem("registry_entry", self._option, name=name, path=registry)) from None
        shared: dict[str, Any] = {"name": name, "columns": columns, "tags": tags, "registry": registry}
        held_out = {key: replace(dataset, entry=f"{name}@{key}", **shared) for key, dataset in found.held_out.items()}
        with_split = _SPLIT_ENTRY.fullmatch(found.entry)
        entry = f"{name}@{with_split[2]}" if with_split else name
        return replace(found, entry=entry, count=count, held_out=held_out, **shared)

    def _required(self, path: Path) -> Path:
        """The path, which must exist."""
        if not self._existing(path):
            raise UserError(Problem("data_missing", self._option, path=path))
        return path
