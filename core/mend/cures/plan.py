"""Work out the cures of an audit's findings. None touches validation or test data, or leaves a dataset empty."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.audit.checks import Audit
from core.data.audit.findings import Finding
from core.data.audit.overlong import OVERLONG
from core.data.cutoff import context_room
from core.data.labels import split_labels
from core.data.prepare import PreparedData
from core.data.repeats.find import NONE
from core.data.repeats.overlap import Overlap
from core.mend.cures.conflicts import Conflict, conflicts_of, has_one_right_answer, losing_rows, place_of
from core.mend.cures.cure import REFUSAL, Cure, CuredRow, Place
from core.mend.cures.pairs import marked_pair

_PAIRS_SHOWN = 100


@dataclass(frozen=True)
class CurePlan:
    data: PreparedData
    audit: Audit
    options: Options
    limit: int | None = None  # the model's context length

    @cached_property
    def cures(self) -> list[Cure]:
        """The cures, in the findings' order. Where two findings have the same cure, the first gets it."""
        findings = [(REFUSAL, Finding(self.audit.refusal))] if self.audit.refusal else []
        cures: list[Cure] = []
        for at, finding in [*findings, *enumerate(self.audit.findings)]:
            for planner in _PLANNERS.get(finding.problem.code, ()):
                cure = planner(self, finding)
                is_new = cure and all((cure.rows, cure.setting) != (one.rows, one.setting) for one in cures)
                if cure and is_new:
                    cures.append(replace(cure, finding=at))
        return cures

    @cached_property
    def conflicts(self) -> list[Conflict]:
        """Those of the finding, for the user to choose between their answers."""
        is_found = any(finding.problem.code == "conflicts" for finding in self.audit.findings)
        if not (is_found and self.data.examples.has_text):
            return []
        conflicts = conflicts_of(self.audit.repeats, self.has_one_answer)
        return [one for one in conflicts if all(self._is_editable(self._place(rows[0])) for rows in one.answers)]

    @cached_property
    def has_one_answer(self) -> bool:
        return has_one_right_answer(self.audit.repeats)

    @cached_property
    def pairs(self) -> dict[str, list[Any]]:
        """By a finding's code, its first near-duplicates: the place and marked text of what stays, and what goes."""
        repeats = self.audit.repeats
        found = {"near_duplicates": (np.flatnonzero(repeats.near_of != NONE), repeats.near_of)}
        found["near_overlap"] = (self._overlap.near, repeats.near_test)
        return {
            code: [self._pair(int(originals[at]), at) for at in rows[:_PAIRS_SHOWN].tolist()]
            for code, (rows, originals) in found.items()
            if len(rows)
        }

    def _pair(self, *indices: int) -> list[Any]:
        examples = self.data.examples
        places = [examples.row_of(at) if at < examples.starts[-1] else None for at in indices]
        return [*zip(places, marked_pair(*self.audit.repeats.texts_of(indices)), strict=True)]

    def _duplicates(self, _: Finding) -> Cure | None:
        return self._repeating("duplicates", self.audit.repeats.copy_of)

    def _near_duplicates(self, _: Finding) -> Cure | None:
        return self._repeating("near_duplicates", self.audit.repeats.near_of)

    def _outvoted(self, _: Finding) -> Cure | None:
        decided = (conflict for conflict in self.conflicts if conflict.winner is not None)
        return self._leaving_out("conflicts", losing_rows(self.data.examples, decided))

    def _tied(self, _: Finding) -> Cure | None:
        tied = (conflict for conflict in self.conflicts if conflict.winner is None and self.has_one_answer)
        return self._leaving_out("ties", losing_rows(self.data.examples, tied))

    def _validation_overlap(self, _: Finding) -> Cure | None:
        return self._leaving_out("overlap", self._rows(self._overlap.validation))

    def _test_overlap(self, _: Finding) -> Cure | None:
        return self._leaving_out("overlap", self._rows(self._overlap.test))

    def _near_overlap(self, _: Finding) -> Cure | None:
        return self._leaving_out("near_overlap", self._rows(self._overlap.near))

    def _dropped(self, finding: Finding) -> Cure | None:
        return self._leaving_out("dropped", self._dropped_rows(finding))

    def _dropped_for_length(self, finding: Finding) -> Cure | None:
        return self._leaving_out("too_long", self._dropped_rows(finding, OVERLONG))

    def _cut_answers(self, _: Finding) -> Cure | None:
        return self._leaving_out("too_long", self._rows(self.data.examples.with_flag("answers_cut")))

    def _over_cutoff(self, _: Finding) -> Cure | None:
        too_long = np.flatnonzero(self.data.examples.column("length") > self.data.cutoff)
        return self._leaving_out("too_long", self._rows(too_long))

    def _longer_cutoff(self, _: Finding) -> Cure | None:
        """Raise a cutoff that the user chose. An automatic one is what the memory or the model allows."""
        needed = max(encoded.longest for encoded in self.data.examples.sets)
        room = context_room(self.options, self.limit)
        if self.options.cutoff_len == AUTO or needed <= self.data.cutoff or (room and needed > room):
            return None
        return self._setting("cutoff_len", needed)

    def _hermes_tools(self, _: Finding) -> Cure | None:
        return self._setting("tools_prompt", "hermes")

    def _thinking(self, _: Finding) -> Cure | None:
        return self._setting("enable_thinking", True)

    def _blank_labels(self, _: Finding) -> Cure | None:
        labels = self.data.labels
        assert labels
        answers = self.data.examples.answers
        blank = {answer for answer in set(answers) if not labels.read(answer)}
        return self._leaving_out("blank_labels", self._rows(at for at, one in enumerate(answers) if one in blank))

    def _label_spellings(self, _: Finding) -> Cure | None:
        labels = self.data.labels
        assert labels
        examples = self.data.examples
        names = set(labels.names)

        def is_misspelt(answer: str) -> bool:
            spelt = split_labels(answer, labels.separator)
            return any(label not in names and labels.index(label) is not None for label in spelt)

        respelt = {answer: labels.write(labels.read(answer)) for answer in filter(is_misspelt, set(examples.answers))}
        rows = []
        for at, answer in enumerate(examples.answers):
            if answer in respelt and self._is_editable(place := self._place(at)):
                key = examples.sets[place.dataset].metadata["layouts"][place.file]["shape"]["roles"].get("response")
                rows += [CuredRow(place, answer=(key, respelt[answer]))] if isinstance(key, str) else []
        return Cure("label_spellings", rows) if rows else None

    def _control_codes(self, _: Finding) -> Cure | None:
        rows = [
            row for row in self._rows(self.data.examples.with_flag("control_codes")) if self._is_editable(row.place)
        ]
        return Cure("control_codes", rows) if rows else None

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap.of(self.data, self.audit.repeats)

    def _setting(self, option: str, value: object) -> Cure | None:
        present = getattr(self.options, option)
        return None if present == value else Cure(option, setting=(option, value, present))

    def _repeating(self, name: str, originals: np.ndarray) -> Cure | None:
        """Leave out the copies of other rows. If a file is named twice, a row is its own original, and must stay."""
        copies = np.flatnonzero(originals != NONE).tolist()
        rows = (CuredRow(self._place(at), self._place(int(originals[at]))) for at in copies)
        return self._leaving_out(name, (row for row in rows if not self._is_same_row(row.place, row.kept)))

    def _dropped_rows(self, finding: Finding, codes: tuple[str, ...] = ()) -> Iterator[CuredRow]:
        for at, encoded in enumerate(self.data.examples.sets):
            dropped = encoded.dropped if finding.dataset in (None, at) else ()
            yield from (CuredRow(Place(at, row.file, row.row)) for row in dropped if not codes or row.code in codes)

    def _leaving_out(self, name: str, rows: Iterable[CuredRow]) -> Cure | None:
        own = [row for row in rows if self._is_editable(row.place)]
        counts = Counter(row.place.dataset for row in own)
        emptied = {at for at, count in counts.items() if count >= self.data.examples.sets[at].metadata["rows"]}
        return Cure(name, own) if own and not emptied else None

    def _rows(self, examples: Iterable[int]) -> Iterator[CuredRow]:
        return (CuredRow(self._place(int(at))) for at in examples)

    def _place(self, example: int) -> Place:
        return place_of(self.data.examples, example)

    def _is_editable(self, place: Place) -> bool:
        dataset = self.data.datasets[place.dataset]
        return dataset.option == "dataset" and not dataset.hub and place not in self._shared_places

    @cached_property
    def _shared_places(self) -> set[Place]:
        """The places that have several rows, such as two values on one line of JSONL. A version parts them."""
        shared: set[Place] = set()
        for at, encoded in enumerate(self.data.examples.sets):
            files = map(encoded.metadata["files"].__getitem__, encoded.index["file"].tolist())
            counts = Counter(zip(files, encoded.index["row"].tolist(), strict=True))
            counts.update((row.file, row.row) for row in encoded.dropped)
            shared |= {Place(at, *place) for place, count in counts.items() if count > 1}
        return shared

    def _is_same_row(self, place: Place, other: Place | None) -> bool:
        if not other or place.row != other.row:
            return False
        first, second = self.data.datasets[place.dataset], self.data.datasets[other.dataset]
        return (first.files.get(place.file), first.sheet) == (second.files.get(other.file), second.sheet)


# By a finding's code
_PLANNERS: dict[str, tuple[Callable[[CurePlan, Finding], Cure | None], ...]] = {
    "duplicates": (CurePlan._duplicates,),
    "near_duplicates": (CurePlan._near_duplicates,),
    "conflicts": (CurePlan._outvoted, CurePlan._tied),
    **dict.fromkeys(
        ("overlap", "overlap_left_out", "sources_left_out", "held_out_files_seen"), (CurePlan._validation_overlap,)
    ),
    "test_overlap": (CurePlan._test_overlap,),
    "near_overlap": (CurePlan._near_overlap,),
    "rows_dropped": (CurePlan._dropped,),
    "cutoff_short": (CurePlan._longer_cutoff, CurePlan._dropped_for_length),
    **dict.fromkeys(("context_short", "memory_short"), (CurePlan._dropped_for_length,)),
    "answers_cut": (CurePlan._longer_cutoff, CurePlan._cut_answers),
    "long_refused": (CurePlan._longer_cutoff, CurePlan._over_cutoff),
    "texts_cut": (CurePlan._longer_cutoff,),
    **dict.fromkeys(("text_beside_call", "calls_unreadable"), (CurePlan._hermes_tools,)),
    "reasoning_dropped": (CurePlan._thinking,),
    "blank_labels": (CurePlan._blank_labels,),
    "labels_merged": (CurePlan._label_spellings,),
    "control_codes": (CurePlan._control_codes,),
}
