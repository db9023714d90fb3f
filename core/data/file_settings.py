"""The options that say how one file is read, and the overrides that answer a question about that file.

Each of `BY_FILE` is one value for all files, or a mapping from a file's name or path. The key `*` is for the rest.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.config.declaration import OptionSet
from core.config.options import Options

BY_FILE = ("sheet", "header_row", "dataset_encoding")
_OTHER_FILES = "*"
_PLAIN_VALUE = re.compile(r"(?!null$)\w([\w .()-]*[\w.)])?", re.IGNORECASE)  # YAML reads it back as it is.


@dataclass(frozen=True)
class FileSettings:
    """How to read one file. A setting that is None is detected."""

    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    read_hidden_rows: bool = False
    key: str = _OTHER_FILES  # the file's key in a mapping
    is_only_file: bool = True
    given: Mapping[str, Any] = field(default_factory=dict)  # the options of `BY_FILE`, as the user gave them
    workbook_entry: tuple[str, ...] = ()  # the override that takes the `:sheet` off the file's entry

    def overrides(self, option: str, value: object) -> tuple[str, ...]:
        """The overrides that set one of `BY_FILE` for this file, and leave it as it is for the others."""
        given = self.given.get(option)
        first = self.workbook_entry if option == "sheet" else ()
        if self.is_only_file and _PLAIN_VALUE.fullmatch(str(value)):
            return (*first, f"{option}={value}")
        if not self.is_only_file and isinstance(given, str | int):
            first = (*first, f"{option}.{_OTHER_FILES}={given}")
        return (*first, f"{option}.{self.key}={value}")


def settings_for(
    options: Options, option: str, files: Mapping[str, Path], name: str, sheet: str | None
) -> FileSettings:
    """The settings of the file `name` among one dataset's `files`. `sheet` is the one that its entry names."""
    path = files[name]
    given = {key: getattr(options, key) for key in BY_FILE}

    def value_of(key: str) -> Any:
        if not isinstance(given[key], dict):
            return given[key]
        return next((given[key][file] for file in (str(path), name, _OTHER_FILES) if file in given[key]), None)

    entries = [*options.dataset, *(options.eval_dataset or [])]
    is_named_once = [Path(entry).name for entry in entries].count(name) == 1
    key = name if len(entries) == 1 or is_named_once else str(path)
    workbook_entry: tuple[str, ...] = ()
    if sheet:
        named = [entry.replace(f"{path.name}:{sheet}", path.name) for entry in getattr(options, option) or entries]
        workbook_entry = (f"{option}={', '.join(named)}",)
    return FileSettings(
        sheet=sheet or value_of("sheet"),
        header_row=value_of("header_row"),
        encoding=value_of("dataset_encoding"),
        read_hidden_rows=options.read_hidden_rows,
        key=key,
        is_only_file=len(entries) == len(files) == 1,
        given=given,
        workbook_entry=workbook_entry,
    )


def for_evaluation(run: Options, evaluation: OptionSet) -> dict[str, Any]:
    """These options for other data than a run's. What the run was told holds only for the files that it named."""
    run_files = [re.sub(r"#\d+$", "", entry) for entry in (*run.dataset, *(run.eval_dataset or []))]
    settings: dict[str, Any] = {"read_hidden_rows": getattr(evaluation, "read_hidden_rows")}  # noqa: B009
    for key in BY_FILE:
        own = getattr(evaluation, key)
        inherited = getattr(run, key)
        if not isinstance(inherited, dict):
            inherited = {} if inherited is None else {_OTHER_FILES: inherited}
        by_path = {
            file: inherited.get(file, inherited.get(Path(file).name, inherited.get(_OTHER_FILES))) for file in run_files
        }
        by_path = {file: value for file, value in by_path.items() if value is not None}
        settings[key] = (by_path or None) if own is None else own
    return settings
