"""Decide on the suspects: one by one, or all that are likely wrong at once.

A decision is an edit of the data's next version, and a suspect's state is read back from those edits. So the list is
right in every version, and after an edit elsewhere. Only the labels that were kept are stored here, beside the edits.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from core.data.marks import PINNED, TRAIN_ONLY, marks_of
from core.files import lock_file, write_json
from core.locale import phrase
from core.mend.edited import TableRow
from core.mend.editor import Editor
from core.mend.edits import Correct, Edit, LeaveOut, PutBack, Revert
from core.problems import Problem, UserError
from core.runs.data_versions import KEPT_LABELS
from core.suspects.label_cells import cells_for, labels_in
from core.suspects.results import Results, Suspect

_SURE_OF_SUGGESTION = 0.9  # Of a less probable suggestion, the bulk action leaves the row out.
_BULK = "suspects.changes.bulk"


class Decision(StrEnum):
    OPEN = "open"
    KEPT = "kept"
    RELABELLED = "relabelled"
    LEFT_OUT = "left_out"


@dataclass(frozen=True)
class Reviewed:
    suspect: Suspect
    decision: Decision
    labels: list[str]  # those that the row has now
    was_edited: bool = False  # at any time, also before the job


class Review:
    """A job's results, with the edits as they are at this moment. `editors` are those of its `dataset`."""

    def __init__(self, results: Results, editors: Sequence[Editor], who: str) -> None:
        self.results = results
        self._editors = editors
        self._who = who

    @cached_property
    def items(self) -> list[Reviewed]:
        """The suspects in their order, without those that the user's file no longer has."""
        found: dict[int, Reviewed] = {}
        for editor, suspects in self._by_editor():
            editable = [suspect.id for suspect in suspects.values() if suspect.id]
            present = editor.rows().get(editable) if editable else {}
            kept = _read_kept(editor) if editable else {}
            for rank, suspect in suspects.items():
                if not suspect.id:
                    found[rank] = Reviewed(suspect, Decision.OPEN, suspect.given)
                elif suspect.id in present:
                    found[rank] = self._reviewed(suspect, present[suspect.id], kept)
        return [found[rank] for rank in sorted(found)]

    def relabel(self, suspect: Suspect, labels: Sequence[str]) -> None:
        """Give the row these labels. They may be its own, which are then kept."""
        label_set = self.results.labels
        labels = [name for name in label_set.names if name in labels]
        if len(labels) != 1 and not label_set.is_multi:
            raise UserError(Problem("suspects_pick_one"))
        editor, row = self._row_of(suspect)
        edits = self._restoring(suspect, row) if labels == suspect.given else self._relabelling(suspect, row, labels)
        if edits:
            editor.add(edits, self._who, phrase("suspects.changes.one", row=suspect.row))
        _store_kept(editor, suspect, is_kept=labels == suspect.given)

    def leave_out(self, suspect: Suspect) -> None:
        editor, _ = self._row_of(suspect)
        editor.add([self._leaving_out(suspect)], self._who, phrase("suspects.changes.one", row=suspect.row))

    def reopen(self, suspect: Suspect) -> None:
        editor, row = self._row_of(suspect)
        if edits := self._restoring(suspect, row):
            editor.add(edits, self._who, phrase("suspects.changes.one", row=suspect.row))
        _store_kept(editor, suspect, is_kept=False)

    @cached_property
    def bulk(self) -> list[Suspect]:
        """The rows that `apply_bulk` would change. No held-out row is among them, and none that a person has edited."""
        untouched = (item.suspect for item in self.items if item.decision is Decision.OPEN and not item.was_edited)
        return [suspect for suspect in untouched if suspect.id and suspect.is_likely_wrong and not suspect.is_held_out]

    def apply_bulk(self) -> Counter[str]:
        """Relabel the likely wrong rows whose suggestion is sure, and leave out the others. Returns how many of each.

        A relabelled row is pinned to training, so that no model is ever scored against a model's opinion.
        """
        counts: Counter[str] = Counter({Decision.RELABELLED: 0, Decision.LEFT_OUT: 0})
        for number, editor in enumerate(self._editors):
            suspects = [suspect for suspect in self.bulk if suspect.dataset == number]
            if not suspects:
                continue
            rows = editor.rows().get(suspect.id for suspect in suspects)
            edits = [self._bulk_edit(suspect, rows[suspect.id]) for suspect in suspects]
            editor.add(edits, self._who, phrase(_BULK, count=f"{len(edits):,}"))
            counts.update(Decision.LEFT_OUT if isinstance(edit, LeaveOut) else Decision.RELABELLED for edit in edits)
        return counts

    def bulk_changes(self, since: str) -> list[tuple[Editor, int]]:
        """The bulk actions that are in force, of those that were made from this time on."""
        return [
            (editor, change.id)
            for editor in self._editors
            if editor.is_edited
            for change in editor.history().changes
            if change.title.key == _BULK and change.id in editor.history().active
            if change.created_at[:19] >= since[:19]  # to the second
        ]

    def undo_bulk(self, since: str) -> None:
        for editor, change in self.bulk_changes(since):
            editor.undo([change], self._who)

    def _by_editor(self) -> list[tuple[Editor, dict[int, Suspect]]]:
        ranked = list(enumerate(self.results.suspects))
        return [
            (editor, {rank: suspect for rank, suspect in ranked if suspect.dataset == number})
            for number, editor in enumerate(self._editors)
        ]

    def _reviewed(self, suspect: Suspect, row: TableRow, kept: dict[str, list[str]]) -> Reviewed:
        labels = self._labels_of(suspect, row)
        if row.is_left_out:
            decision = Decision.LEFT_OUT
        elif labels != suspect.given:
            decision = Decision.RELABELLED
        else:
            decision = Decision.KEPT if kept.get(suspect.id) == labels else Decision.OPEN
        return Reviewed(suspect, decision, labels, row.is_corrected or row.is_added)

    def _labels_of(self, suspect: Suspect, row: TableRow) -> list[str]:
        return (labels_in(row.cells, suspect.keys, self.results.labels) or []) if suspect.keys else suspect.given

    def _row_of(self, suspect: Suspect) -> tuple[Editor, TableRow]:
        editor = self._editors[suspect.dataset]
        if row := editor.rows().get([suspect.id]).get(suspect.id):
            return editor, row
        raise UserError(Problem("mend_row_gone", "dataset", name=editor.dataset.name))

    def _relabelling(self, suspect: Suspect, row: TableRow, labels: Sequence[str]) -> list[Edit]:
        cells = cells_for(row.cells, suspect.keys, labels, self.results.labels)
        if cells is None:
            raise UserError(Problem("suspects_not_editable", file=suspect.file, row=suspect.row))
        correction = Correct(row.id, cells, phrase("suspects.changes.relabelled", label=", ".join(suspect.given)))
        return [PutBack(row.id), correction] if row.is_left_out else [correction]

    def _restoring(self, suspect: Suspect, row: TableRow) -> list[Edit]:
        """The edits that give the row the labels that the job saw. Corrections of its other cells stay."""
        edits: list[Edit] = [PutBack(row.id)] if row.is_left_out else []
        if self._labels_of(suspect, row) == suspect.given:
            return edits
        label_set = self.results.labels
        restored = cells_for(row.cells, suspect.keys, suspect.given, label_set)
        if restored is None:
            raise UserError(Problem("suspects_not_editable", file=suspect.file, row=suspect.row))
        # The bulk action's pin goes with its label. That of a corrected answer stays.
        undone = {*restored, TRAIN_ONLY} if self._was_mended_in_bulk(suspect) else {*restored}
        others = {name: value for name, value in row.cells.items() if name not in undone}
        is_all = all(row.original.get(name) == value for name, value in others.items())
        if is_all and labels_in(row.original, suspect.keys, label_set) == suspect.given:
            return [*edits, Revert(row.id)]
        return [*edits, Correct(row.id, restored)]

    def _was_mended_in_bulk(self, suspect: Suspect) -> bool:
        """Whether it was the bulk action that last set the row's `train_only`."""
        history = self._editors[suspect.dataset].history()
        pinning = (
            change.title.key
            for change in reversed(history.changes)
            for edit in (change.edits if change.id in history.active else ())
            if isinstance(edit, Correct) and edit.row == suspect.id and TRAIN_ONLY in edit.cells
        )
        return next(pinning, None) == _BULK

    def _leaving_out(self, suspect: Suspect) -> LeaveOut:
        return LeaveOut(suspect.id, phrase("suspects.changes.left_out", label=", ".join(suspect.given)))

    def _bulk_edit(self, suspect: Suspect, row: TableRow) -> Edit:
        cells = cells_for(row.cells, suspect.keys, suspect.suggested, self.results.labels)
        if cells is None or (suspect.wrong or 0) * suspect.confidence < _SURE_OF_SUGGESTION:
            return self._leaving_out(suspect)
        pin = {} if marks_of(row.cells).pin else {TRAIN_ONLY: PINNED}
        return Correct(row.id, cells | pin, phrase("suspects.changes.by_model", label=", ".join(suspect.given)))


def _kept_file(editor: Editor) -> Path:
    return editor.folder / KEPT_LABELS


def _read_kept(editor: Editor) -> dict[str, list[str]]:
    """The labels that a person has confirmed, by their row's id."""
    file = _kept_file(editor)
    return json.loads(file.read_bytes()) if file.exists() else {}


def _store_kept(editor: Editor, suspect: Suspect, is_kept: bool) -> None:
    with lock_file(editor.folder / ".kept_labels.lock"):
        kept = _read_kept(editor)
        if is_kept:
            write_json(_kept_file(editor), kept | {suspect.id: suspect.given})
        elif kept.pop(suspect.id, None) is not None:
            write_json(_kept_file(editor), kept)
