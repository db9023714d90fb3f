"""Put a row with its right answer into the next version of a run's data, and list and undo such corrections.

A correction is one change in the dataset's log, so the Data tab lists it, and nothing else needs storing.
"""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.config.access import Access
from core.corrections.answers import Answer, AnswerForm, answers_of
from core.corrections.row_index import rows_with_prompts
from core.corrections.row_writer import RowWriter
from core.data.conversation import Message
from core.data.held_out.prompts import turns_of
from core.data.marks import ADDED, MOVED, PINNED, TRAIN_ONLY, marks_of
from core.locale import Phrase, phrase
from core.mend.edited import TableRow
from core.mend.editor import Editor, editors_of
from core.mend.edits import Add, Change, Correct, Edit, PutBack, RowId
from core.problems import Problem, UserError
from core.runs.asked_rows import AskedRow
from core.runs.model_ref import ModelRef
from core.runs.seen import read_prompts
from core.runs.workspace import Workspace

_TITLE = "corrections.change"
_SHOWN_CHARACTERS = 200
_one_at_a_time = threading.Lock()  # or two quick clicks could each add the row


@dataclass(frozen=True)
class Correction:
    editor: Editor
    change: int
    answer: str  # its start
    new_labels: str


@dataclass(frozen=True)
class _Match:
    editor: Editor
    writer: RowWriter
    row: TableRow
    position: int  # of the asked answer among the row's

    @property
    def answer(self) -> Message:
        example = self.writer.example_of(self.row.cells)
        assert example
        return answers_of(example)[self.position]


class Corrections:
    """The corrections of one run's training data. The run's own version of it may be any."""

    def __init__(self, model_ref: ModelRef, workspace: Workspace, access: Access) -> None:
        """Raises `UserError`, with the reason, for a run that cannot take corrections."""
        options = model_ref.options
        dataset_type = options.stage_spec.dataset_type
        if not model_ref.run or model_ref.run.read_record().foreign:
            raise UserError(Problem("corrections_need_run"))
        if dataset_type.has_rejected or dataset_type.has_labels or dataset_type.is_plain_text:
            raise UserError(Problem("corrections_not_for_stage", stage=options.stage))
        if options.streaming:
            raise UserError(Problem("corrections_not_streamed"))
        self.run = model_ref.run
        self.all_editors = editors_of(workspace, options, access)
        self.editors = [editor for editor in self.all_editors if not editor.dataset.hub]
        if not self.editors:
            raise UserError(Problem("mend_hub", "dataset", name=options.dataset[0]))
        self._model_ref = model_ref
        self._who = access.who

    @cached_property
    def form(self) -> AnswerForm:
        return AnswerForm.of(self._model_ref)

    def pending(self) -> dict[int, Correction]:
        """The corrections that the run has not trained on: the latest of each prompt, by that prompt's hash.

        One whose row the user's file no longer has is not among them, since Retrain would not train on it.
        """
        found = {}
        for editor in self.editors:
            changes = [change for change in untrained_changes(editor) if change.title.key == _TITLE]
            unmatched = {*editor.rows().unmatched} if changes else set()
            for change in changes:
                if not _rows_of(change) <= unmatched:
                    values = {name: value.english for name, value in change.title.values.items()}
                    found[int(values["hash"])] = Correction(editor, change.id, values["answer"], values["new_labels"])
        return found

    def count_other_changes(self) -> int:
        """How many changes the next version has besides, which the run has not trained on."""
        return sum(change.title.key != _TITLE for editor in self.editors for change in untrained_changes(editor))

    def add(self, asked: AskedRow, given: Message | str | list[str]) -> bool:
        """Make this the answer of every row with the prompt, or add a row; and pin it to training.

        Returns False if the data has all that already.
        """
        answer = self.form.answer(given)
        title = self._title(asked, answer)
        reason = phrase("corrections.reason", run=self._model_ref.name)
        with _one_at_a_time:
            matches = self._matches(asked, asked.turn.full)
            if not matches:
                editor, writer, cells = self._new_row(asked, answer)
                example = writer.example_of(cells)
                assert example
                # The file may have no place for the row's system prompt, and have the row without it.
                matches = self._matches(asked, turns_of(example)[-1].full)
                if not matches:
                    marks = asked.marks._replace(pin=ADDED).as_cells()
                    editor.add([Add(cells | marks, reason, writer.name)], self._who, title)
                    return True
            edits = self._edits(matches, asked, answer, reason)
            for editor, own in edits.items():
                editor.add(own, self._who, title)
            return bool(edits)

    def undo(self, asked: AskedRow) -> None:
        """Undo every correction of this prompt that the run has not trained on.

        Later corrections of other turns of its conversation go too, since each holds the whole conversation.
        """
        with _one_at_a_time:
            while correction := self.pending().get(asked.turn.full):
                own, *later = (one for one in untrained_changes(correction.editor) if one.id >= correction.change)
                built_on_it = [one.id for one in later if one.title.key == _TITLE and _rows_of(one) & _rows_of(own)]
                correction.editor.undo([own.id, *built_on_it], self._who)

    def _title(self, asked: AskedRow, answer: Answer) -> Phrase:
        shown = answer.shown if len(answer.shown) <= _SHOWN_CHARACTERS else answer.shown[:_SHOWN_CHARACTERS] + "…"
        new_labels = ", ".join(self.form.new_labels(answer))
        return phrase(_TITLE, run=self._model_ref.name, answer=shown, hash=asked.turn.full, new_labels=new_labels)

    @cached_property
    def _writers(self) -> dict[Editor, dict[str, RowWriter]]:
        writers = {}
        for editor in self.editors:
            source = editor.source()
            source.count_rows()  # which finds the columns that only late rows have
            writers[editor] = {name: RowWriter(source, name, editor.options, self.form) for name in source.names}
        return writers

    def _matches(self, asked: AskedRow, prompt: int) -> list[_Match]:
        """The rows that end with this prompt, and the conversation in which it was asked. Left-out rows come last."""
        matches = []
        for editor, writers in self._writers.items():
            for row, found in rows_with_prompts(editor, writers, {prompt, asked.last_turn.full}):
                position = -1 if found == prompt else len(answers_of(asked.example)) - 1
                example = writers[row.file].example_of(row.cells)
                if example and position < len(answers_of(example)):
                    matches.append(_Match(editor, writers[row.file], row, position))
        return [match for match in matches if not match.row.is_left_out] or matches[:1]

    def _new_row(self, asked: AskedRow, answer: Answer) -> tuple[Editor, RowWriter, dict[str, object]]:
        """A new row's cells, in the first file whose columns can hold it."""
        refusals = []
        for editor, writers in self._writers.items():
            for writer in writers.values():
                try:
                    return editor, writer, writer.new_row(asked, answer)
                except UserError as error:
                    refusals.append(error)
        raise refusals[0]

    def _edits(
        self, matches: list[_Match], asked: AskedRow, answer: Answer, reason: Phrase
    ) -> dict[Editor, list[Edit]]:
        if not (self.form.labels or self.form.is_json):
            # Free text may have several right answers to one prompt, and those that were not shown stay.
            shown = [answer.message, *(answers_of(asked.example)[-1:] if asked.has_reference else ())]
            alike = ([match for match in matches if self.form.are_same(match.answer, one)] for one in shown)
            matches = next(filter(None, alike), matches[:1])
        trained = read_prompts(self.run.trained_prompts)
        was_trained = np.isin(np.array(asked.last_turn[:2], np.uint64), trained).any()
        edits: dict[Editor, list[Edit]] = {}
        for match in matches:
            row = match.row
            pin = marks_of(row.cells).pin
            is_right = self.form.are_same(match.answer, answer.message)
            cells = {} if is_right else match.writer.changed_cells(row.cells, answer, match.position)
            if cells or not pin:  # The change that pinned it before may yet be undone.
                cells[TRAIN_ONLY] = pin or (PINNED if was_trained else MOVED)
            if row.is_left_out:
                edits.setdefault(match.editor, []).append(PutBack(row.id, reason))
            if cells:
                edits.setdefault(match.editor, []).append(Correct(row.id, cells, reason))
        return edits


def _rows_of(change: Change) -> set[RowId]:
    return {*map(change.row_of, range(len(change.edits)))}


def untrained_changes(editor: Editor) -> list[Change]:
    """The changes of the next version that the one which the editor was opened with lacks."""
    if not editor.is_edited:
        return []
    history = editor.history()
    untrained = history.active - {*(editor.opened.changes if editor.opened else ())}
    return [change for change in history.changes if change.id in untrained]
