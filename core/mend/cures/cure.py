"""A `Cure`: the rows that one button leaves out or corrects, or the option that it sets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from core.config.options import OPTIONS
from core.config.yaml_text import dump_value
from core.data.cell_values import json_text
from core.data.cells import parse_if_json
from core.data.columns.paths import cell_at
from core.data.rows import Decimal, Row
from core.locale import Phrase, phrase
from core.mend.cells import cells_with
from core.mend.editor import Editor
from core.mend.edits import Correct, Edit, LeaveOut
from core.problems import Problem, UserError

REFUSAL = -1  # in place of a finding's index
_MOST_EXPLAINED = 10_000  # Of more rows, none gets a reason of its own, which would swell the log of changes.
# A terminal's control sequence or title, as ECMA-48 defines them; or a lone escape or NUL
_CONTROL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|[\x00\x1b]")


class Place(NamedTuple):
    dataset: int  # an index into the option `dataset`
    file: str
    row: int


class CuredRow(NamedTuple):
    place: Place
    kept: Place | None = None  # the row that stays in its stead
    answer: tuple[str, str] | None = None  # the key of a column, and its new text


@dataclass(frozen=True)
class Cure:
    """One button's effect. `name` is its key under `cures` in the locale, and what `tuneboard check --cure` takes."""

    name: str
    rows: Sequence[CuredRow] = ()
    setting: tuple[str, Any, Any] | None = None  # an option, its new value and its present one
    finding: int = REFUSAL  # the index of the one that it cures

    @property
    def label(self) -> Phrase:
        """What it will do, as in "Leave out 35 copies"."""
        if self.setting:
            option, value, _ = self.setting
            return phrase("cures.set_option", option=OPTIONS[option].label_phrase, value=dump_value(value))
        if len(self.rows) == 1:
            return phrase(f"cures.one.{self.name}")
        return phrase(f"cures.several.{self.name}", count=f"{len(self.rows):,}")

    def summary(self) -> dict[str, Any]:
        """For a report, without its rows."""
        summary = {"name": self.name, "finding": self.finding, "label": self.label.english, "rows": len(self.rows)}
        datasets = sorted({row.place.dataset for row in self.rows})
        summary |= {"phrase": self.label.as_json(), "datasets": datasets}
        if self.setting:
            option, value, before = self.setting
            summary |= {"overrides": [f"{option}={dump_value(value)}"], "undo": [f"{option}={dump_value(before)}"]}
        return summary

    def as_json(self) -> list[Any]:
        return [self.name, self.rows, self.setting, self.finding]

    @staticmethod
    def from_json(stored: Sequence[Any]) -> "Cure":
        name, rows, setting, finding = stored
        cured = [CuredRow(Place(*place), kept and Place(*kept), answer and (*answer,)) for place, kept, answer in rows]
        return Cure(name, cured, setting and (*setting,), finding)

    def apply(self, editors: Sequence[Editor], who: str) -> list[tuple[int, int]]:
        """Add its edits to the audited datasets' next versions. Gives each one's index, and its change's id."""
        edits = {at: [*self._edits(at, editor)] for at, editor in enumerate(editors)}
        return [(at, editors[at].add(own, who, self._title).id) for at, own in edits.items() if own]

    @property
    def _title(self) -> Phrase:
        return phrase(f"cures.titles.{self.name}")

    def _edits(self, dataset: int, editor: Editor) -> Iterator[Edit]:
        rows = {row.place[1:]: row for row in self.rows if row.place.dataset == dataset}
        if not rows:
            return
        ids = editor.ids_at(rows)
        if len(ids) < len(rows):
            raise UserError(Problem("cure_outdated", "dataset"))
        title = self._title
        if self.name not in _CORRECTIONS:
            is_explained = len(rows) <= _MOST_EXPLAINED and self.name in _EXPLAINED
            yield from (LeaveOut(ids[at], self._reason(row) if is_explained else title) for at, row in rows.items())
            return
        stored = editor.rows().get(ids.values())
        for at, row in rows.items():
            yield Correct(ids[at], _CORRECTIONS[self.name](stored[ids[at]].cells, row), title)

    def _reason(self, row: CuredRow) -> Phrase:
        if not row.kept:
            return self._title
        return phrase(f"cures.reasons.{self.name}", where=phrase("reasons.row", file=row.kept.file, rows=row.kept.row))


def _respelt(cells: Mapping[str, Any], row: CuredRow) -> dict[str, Any]:
    assert row.answer
    key, answer = row.answer
    is_list = isinstance(cell_at(Row(0, dict(cells)), key), list)
    return cells_with(cells, key, parse_if_json(answer) if is_list else answer)


def _stripped(cells: Mapping[str, Any], row: CuredRow) -> dict[str, Any]:
    return {name: clean for name, value in cells.items() if (clean := _without_codes(value)) != value}


def _without_codes(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_without_codes, value)]
    if isinstance(value, dict):
        return {name: _without_codes(member) for name, member in value.items()}
    if not isinstance(value, str) or isinstance(value, Decimal):
        return value
    parsed = parse_if_json(value)  # A table's cell may hold messages, with the codes escaped.
    if isinstance(parsed, list | dict) and (clean := _without_codes(parsed)) != parsed:
        return json_text(clean)
    return _CONTROL_CODE.sub("", value)


_CORRECTIONS = {"label_spellings": _respelt, "control_codes": _stripped}
_EXPLAINED = ("duplicates", "near_duplicates", "conflicts")
