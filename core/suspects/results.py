"""What a job has found, as its folder holds it."""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from core.data.labels import LabelSet
from core.files import replace_file, write_sheet
from core.runs.folder import RunFolder

_HEADER = ("rank", "file", "row", "text", "label", "suggested_label", "probability_wrong", "likely_wrong", "held_out")


@dataclass(frozen=True)
class Suspect:
    dataset: int  # an index into `dataset`
    file: str
    row: int
    id: str  # as `Editor` knows the row; empty for one that cannot be edited
    keys: list[str]  # see `label_keys`
    text: str
    given: list[str]
    suggested: list[str]
    wrong: float | None  # the probability that `given` is; None for a label with too few rows to tell
    confidence: float  # in `suggested`, if `given` is wrong
    is_held_out: bool

    @property
    def is_likely_wrong(self) -> bool:
        return self.wrong is not None and self.wrong > 0.5

    @property
    def percent(self) -> str:
        """`wrong` as it is shown. It is an estimate, so it never says 100% or 0%."""
        if self.wrong is None:
            return ""
        return ">99%" if self.wrong > 0.99 else "<1%" if self.wrong < 0.01 else f"{self.wrong:.0%}"


@dataclass(frozen=True)
class Results:
    labels: LabelSet
    suspects: list[Suspect]  # the likeliest to be wrong first


class SuspectsFolder(RunFolder):
    @property
    def sheet(self) -> Path:
        """The list for the user."""
        return self.path / "suspects.csv"

    @property
    def _results_file(self) -> Path:
        return self.path / "suspects.json"

    def results(self) -> Results:
        return _read(self._results_file, self._results_file.stat().st_mtime_ns)

    def write_results(self, results: Results) -> None:
        replace_file(self._results_file, json.dumps(asdict(results)).encode())
        lines = (_line(rank, suspect, results.labels) for rank, suspect in enumerate(results.suspects, 1))
        write_sheet(self.sheet, [_HEADER, *lines])


def _line(rank: int, suspect: Suspect, labels: LabelSet) -> tuple[object, ...]:
    answers = (labels.write(suspect.given), labels.write(suspect.suggested))
    flags = (json.dumps(suspect.is_likely_wrong), json.dumps(suspect.is_held_out))
    return rank, suspect.file, suspect.row, suspect.text, *answers, suspect.wrong, *flags


@lru_cache(maxsize=4)
def _read(file: Path, modified: int) -> Results:
    stored = json.loads(file.read_bytes())
    return Results(LabelSet.from_json(stored["labels"]), [Suspect(**suspect) for suspect in stored["suspects"]])
