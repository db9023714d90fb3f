"""Read answers as labels: one a row, or several, as a JSON list or as people type them (`a; b`)."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.config.options import Options
from core.data.cells import as_text_or_json, parse_if_json
from core.data.folding import folded

NO_LABELS = "[]"  # the answer of a row to which no label applies
SEPARATORS = (";", "|", "\n", ",")  # in the order in which they are tried
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")  # as pandas writes the integers of a column that has blanks
_FULL_WIDTH = {";": "；", ",": "，、", "|": "｜"}
_SEPARATOR_NAMES = {"auto": None, "none": None, "newline": "\n"}  # as `label_separator` spells them
_FEWEST_FLAGS = 3  # A shorter list of zeros and ones may as well hold the labels 0 and 1.
_MIN_REPEATING = 0.5  # Answers are labels if this share of them is made of labels that another row has too.


def label_key(label: str) -> str:
    """What two spellings of one label share. Case, spacing and Unicode form do not count, and `1.0` is `1`."""
    key = folded(label)
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(key)) else key


def split_labels(answer: str, separator: str | None = None) -> list[str]:
    """An answer's labels as it spells them, each once: those of a JSON list, or its parts, or else the answer itself.

    >>> split_labels('["a", "b"]'), split_labels("a; b; A", ";"), split_labels("a; b"), split_labels("[]")
    (['a', 'b'], ['a', 'b'], ['a; b'], [])
    """
    parts = listed_labels(answer)
    if parts is None:
        marks = [separator, *_FULL_WIDTH.get(separator, "")] if separator else []
        parts = re.split("|".join(map(re.escape, marks)), answer) if marks else [answer]
    labels: dict[str, str] = {}
    for part in parts:
        if key := label_key(part):
            labels.setdefault(key, " ".join(part.split()))
    return list(labels.values())


def listed_labels(answer: str) -> list[str] | None:
    """The labels of an answer that is a list or a set of flags, and None for any other.

    Flags are an object such as `{"spam": true, "urgent": 0}`, or a list such as `[0, 1, 1]` of labels by position.
    """
    value = parse_if_json(answer)
    if isinstance(value, str) and (items := _python_list(value)) is not None:
        return items
    if isinstance(value, dict) and value and all(map(_is_flag, value.values())):
        return [name for name, flag in value.items() if _is_set(flag)]
    if not isinstance(value, list) or any(isinstance(item, dict | list) for item in value):
        return None
    if len(value) >= _FEWEST_FLAGS and all(item is not None and _is_flag(item) for item in value):
        return [str(position) for position, flag in enumerate(value) if _is_set(flag)]
    return [*map(as_text_or_json, value)]


def _python_list(text: str) -> list[str] | None:
    """The items of `['a', 'b']` or `['a' 'b']`, which is how pandas writes a list or an array into a table."""
    item = r"""'([^'\\]*)'|"([^"\\]*)\""""
    if not re.fullmatch(rf"\s*\[\s*(?:(?:{item})(?:\s*,)?\s*)+\]\s*", text):
        return None
    return [single or double for single, double in re.findall(item, text)]


def _is_flag(value: Any) -> bool:
    return value is None or str(value) in ("0", "1", "0.0", "1.0", "False", "True")


def _is_set(flag: Any) -> bool:
    return str(flag) in ("1", "1.0", "True")


def has_label_lists(answers: Iterable[str]) -> bool:
    """Whether some answer is a list of several labels, or of none."""
    return any(labels is not None and len(labels) != 1 for labels in map(listed_labels, answers))


def find_separator(answers: Mapping[str, int]) -> str | None:
    """What stands between the labels of these answers, given each one's count. None if each is one label or a list.

    A mark separates labels if the parts that it leaves turn up in other answers too. So "Food, drink" stays one label.
    So does "Billing, urgent", where every answer has as many parts and each part keeps its place.
    """
    typed = {answer: count for answer, count in answers.items() if listed_labels(answer) is None}
    for separator in SEPARATORS:
        parts = {answer: frozenset(map(label_key, split_labels(answer, separator))) for answer in answers}
        combinations = set(parts.values())
        occurrences = Counter(key for keys in combinations for key in keys)
        joined = recurring = 0
        for answer, count in typed.items():
            if len(keys := parts[answer]) > 1:
                # Few labels have a semicolon in their name, so there one known part is enough.
                has_known_part = separator == ";" and any(frozenset([key]) in combinations for key in keys)
                joined += count
                recurring += count * (has_known_part or all(occurrences[key] > 1 for key in keys))
        if joined and 2 * recurring >= joined and not _are_compounds(answers, separator):
            return separator
    return None


def _are_compounds(answers: Iterable[str], separator: str) -> bool:
    parts = [[*map(label_key, split_labels(answer, separator))] for answer in answers]
    places = {(key, place) for keys in parts for place, key in enumerate(keys)}
    return len({*map(len, parts)}) == 1 and len(places) == len({key for key, _ in places})


def separator_named(name: str) -> str | None:
    """The separator that a value of the option `label_separator` stands for."""
    return _SEPARATOR_NAMES.get(name, name)


def separator_name(separator: str | None) -> str:
    return {None: "none", "\n": "newline"}.get(separator, separator or "")


class LabelForm(NamedTuple):
    """How a classifier's answers are written. The fields are those of `LabelSet`."""

    is_multi: bool
    separator: str | None

    @staticmethod
    def of(options: Options) -> "LabelForm | None":
        """That of options which have been through `with_label_form`. None for a stage without labels."""
        if not options.stage_spec.dataset_type.has_classes:
            return None
        return LabelForm(options.multi_label is True, separator_named(options.label_separator))


@dataclass(frozen=True)
class LabelSet:
    """The labels of a task, and how its answers are written."""

    names: tuple[str, ...]  # each in its commonest spelling
    counts: tuple[int, ...]  # the rows that have each
    rows: int
    is_multi: bool = False  # A row may have several labels.
    separator: str | None = None  # between the labels of an answer; None where they are a JSON list
    unlabelled: int = 0  # the rows that have no label

    @staticmethod
    def of(answers: Iterable[str], is_multi: bool | None = None, separator: str | None = None) -> "LabelSet":
        """The labels of these answers, one answer a row. Unless `is_multi` is given, the answers' form decides."""
        counted = Counter(answers)
        if is_multi is None:
            separator = separator or find_separator(counted)
            is_multi = bool(separator) or has_label_lists(counted)
        form = LabelSet((), (), 0, is_multi, separator if is_multi else None)
        spellings: dict[str, Counter[str]] = {}
        unlabelled = 0
        for answer, count in counted.items():
            labels = form.read(answer)
            unlabelled += 0 if labels else count
            for label in labels:
                spellings.setdefault(label_key(label), Counter())[label] += count
        keys = sorted(spellings, key=_natural_order)
        names = tuple(min(spellings[key].items(), key=lambda pair: (-pair[1], pair[0]))[0] for key in keys)
        counts = tuple(spellings[key].total() for key in keys)
        return LabelSet(names, counts, counted.total(), is_multi, form.separator, unlabelled)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "LabelSet":
        """The inverse of `dataclasses.asdict`."""
        return LabelSet(**{**stored, "names": tuple(stored["names"]), "counts": tuple(stored["counts"])})

    @property
    def are_labels(self) -> bool:
        """Whether the answers repeat as labels do. Free text gives a "label" of its own to nearly every row."""
        repeating = sum(count for count in self.counts if count > 1)
        return repeating > 0 and repeating >= _MIN_REPEATING * sum(self.counts)

    def index(self, label: str) -> int | None:
        """The label's place in `names`, however it is spelt."""
        return self._indices.get(label_key(label))

    def read(self, answer: str) -> list[str]:
        """An answer's labels: the known ones as `names` spells them and in that order, and then any others."""
        if self.index(answer) is not None:
            labels = [answer]
        elif self.is_multi:
            labels = self._split(answer)
        else:
            labels = split_labels(answer)
            labels = labels if len(labels) == 1 or not answer.strip() else [" ".join(answer.split())]
        known = sorted(index for index in map(self.index, labels) if index is not None)
        return [self.names[index] for index in known] + [label for label in labels if self.index(label) is None]

    def indices(self, answer: str) -> list[int]:
        """The places in `names` of an answer's known labels."""
        return [index for index in map(self.index, self.read(answer)) if index is not None]

    def write(self, labels: Iterable[str]) -> str:
        """The labels as one answer, in the form of the data. With a separator, no labels are the empty text."""
        if not self.is_multi:
            return "".join(labels)
        if not self.separator:
            return json.dumps(list(labels), ensure_ascii=False)
        return (f"{self.separator} " if self.separator in ";," else self.separator).join(labels)

    def _split(self, answer: str) -> list[str]:
        """Split an answer at the separator; or at another that gives known labels, as another file may use."""
        own = split_labels(answer, self.separator)
        if len(own) != 1 or not self.names:
            return own
        readings = (split_labels(answer, separator) for separator in SEPARATORS)
        return next((labels for labels in readings if None not in map(self.index, labels)), own)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {label_key(name): index for index, name in enumerate(self.names)}


def _natural_order(key: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", key)]
