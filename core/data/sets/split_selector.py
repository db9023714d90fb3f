"""Narrow a local dataset to one of its splits: some of a folder's files, or one of a file's lists or sheets."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from core.config.yaml_text import dump_value
from core.data.excerpts import first_few
from core.data.formats.json_files import list_names
from core.data.formats.workbook import WORKBOOK_FORMATS, sheet_names
from core.data.read import DAMAGED_FILE_ERRORS, format_of
from core.data.sets.archive import is_archive
from core.data.sets.dataset import DataSet
from core.data.sets.file_splits import (
    HELD_OUT,
    IGNORE,
    TEST,
    TRAIN,
    UNCLEAR,
    UNNAMED,
    VALIDATION,
    assign_splits,
    split_choice,
    split_question,
)
from core.locale import phrase
from core.problems import Choice, Problem, UserError

_OFFERED_FILES = 5
ALL = "all"  # as a split: every data file of a folder
# For each format whose file may hold several splits: the names of its parts, which `DataFile.sheet` chooses from.
_PART_LISTERS: dict[str, Callable[[Path], list[str]]] = {".json": list_names} | dict.fromkeys(
    WORKBOOK_FORMATS, sheet_names
)


@dataclass(frozen=True)
class SplitSelector:
    """Selects for one option. Without a `split`, `dataset` gets training data, and any other held-out data."""

    option: str
    file_splits: Mapping[str, str]
    names_sheet: bool  # The user has named a sheet, so no file is split by its parts.
    preferred: Sequence[str]  # the order in which `eval_dataset` takes the held-out splits

    def of_file(self, path: Path, whole: DataSet, split: str | None) -> DataSet:
        """A file; or one of its parts, if one is named as training data and one or two as held out."""
        if split == ALL or (self.names_sheet and not split):
            return whole
        parts = {f"{path.name}:{part}": part for part in _parts_of(path, path.stat().st_mtime_ns)}
        chosen = {part: self.file_splits[name] for name, part in parts.items() if name in self.file_splits}
        by_part = assign_splits(parts.values(), chosen)
        counts = Counter(by_part.values())
        if counts[TRAIN] != 1 or max(counts[VALIDATION], counts[TEST]) != 1:
            if split in HELD_OUT:
                raise UserError(Problem("split_missing", self.option, name=path.name, split=split, splits=TRAIN))
            return whole
        splits = {name: IGNORE if by_part[part] == UNNAMED else by_part[part] for name, part in parts.items()}
        return self._split(whole, splits, split, lambda names: replace(whole, sheet=parts[names[0]]))

    def of_folder(self, whole: DataSet, files: Mapping[str, Path], found: Iterable[str], split: str | None) -> DataSet:
        """Those of a folder's data `files` that belong to the split. `found` names its other files too."""
        splits = dict.fromkeys(found, IGNORE) | assign_splits(files, {} if split == ALL else self.file_splits)
        return self._split(
            whole, splits, split, lambda names: replace(whole, files={name: files[name] for name in names})
        )

    def _split(
        self, whole: DataSet, splits: Mapping[str, str], split: str | None, select: Callable[[list[str]], DataSet]
    ) -> DataSet:
        """One split of a dataset whose files or parts have these `splits`. `select` makes the dataset of some."""

        def named(*wanted: str) -> list[str]:
            return [name for name, found in splits.items() if found in wanted]

        def dataset_of(split: str, names: list[str]) -> DataSet:
            return replace(select(names), entry=f"{whole.entry}@{split}")

        everything = named(TRAIN, UNNAMED, UNCLEAR, *HELD_OUT)
        if not split and self.option != "dataset":
            split = next(filter(named, self.preferred), None)
            if not split and named(TRAIN):
                raise UserError(self._which_file(whole, named(UNCLEAR, UNNAMED) or everything, everything))
            if not split:
                return self._noting_left_out(select(everything), named(IGNORE))
        if split == ALL:
            return self._noting_left_out(dataset_of(ALL, everything), named(IGNORE))
        if split in HELD_OUT:
            if not named(split):
                present = ", ".join(name for name in (TRAIN, *HELD_OUT) if named(name)) or TRAIN
                raise UserError(Problem("split_missing", self.option, name=whole.name, split=split, splits=present))
            return self._noting_left_out(dataset_of(split, named(split)), named(UNCLEAR))
        if named(UNCLEAR):
            raise UserError(split_question(named(UNCLEAR), self.option))
        if not (training := named(TRAIN, UNNAMED)):
            problem = Problem(
                "nothing_to_train_on", self.option, name=whole.name, files=first_few(everything or splits)
            )
            raise UserError(problem.asking([split_choice(everything, TRAIN)] if everything else []))
        held_out = {
            name: replace(dataset_of(name, named(name)), option="eval_dataset") for name in HELD_OUT if named(name)
        }
        dataset = dataset_of(TRAIN, training) if split else select(training)
        return self._noting_left_out(replace(dataset, held_out=held_out), named(IGNORE))

    def _noting_left_out(self, dataset: DataSet, names: list[str]) -> DataSet:
        left_out = Problem("files_left_out", self.option, count=len(names), files=first_few(names))
        return replace(dataset, warnings=(left_out,)) if names else dataset

    def _which_file(self, whole: DataSet, offered: list[str], everything: list[str]) -> Problem:
        """Ask which file to validate or evaluate on, in a dataset that has training data and no clear other split."""
        path = Path(whole.entry)
        problem = Problem("held_out_unclear", self.option, name=whole.name, files=first_few(everything))
        if is_archive(path):  # Its files have no path to name.
            return problem.asking(
                Choice(phrase("data.choices.use_file", file=name), split_choice([name], TEST).overrides)
                for name in offered[:_OFFERED_FILES]
            )
        choices = [
            Choice(phrase("data.choices.use_file", file=name), (f"{self.option}={dump_value([str(path / name)])}",))
            for name in offered[:_OFFERED_FILES]
        ]
        return problem.asking(choices)


@lru_cache(maxsize=32)
def _parts_of(path: Path, modified: int) -> list[str]:
    """The names of a file's lists or sheets. They are cached until it is `modified`, since it takes a reading."""
    lister = _PART_LISTERS.get(format_of(path))
    with suppress(UserError, OSError, *DAMAGED_FILE_ERRORS):  # Its reader says what is wrong with it.
        return lister(path) if lister else []
    return []
