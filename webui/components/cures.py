"""The routes behind the audit's buttons: apply a cure, undo it, list its rows, and compare rows side by side."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from core.check.cures import read_conflicts, read_cure, read_pairs
from core.check.start import CheckFolder, find_check, start_check
from core.config.draft import Draft
from core.data.encoded_set import EncodedSet
from core.data.examples import Conversation, Example, prompt_text
from core.data.prepare import Examples
from core.locale import text
from core.mend.cures.conflicts import Conflict, picked_cure
from core.problems import Problem, UserError
from webui.components.draft import draft_route
from webui.components.panels import Payload, json_route
from webui.components.versions import editors_for, with_latest_data
from webui.context import Context
from webui.markup import collect_problems, render, render_problems

PAGE_CONFLICTS = 20
_ROWS_NAMED = 3


class Answer(NamedTuple):
    example: Example
    places: list[tuple[str, int]]  # of its first few rows
    rows: int
    is_made: bool


class Cures:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.routes = [
            draft_route("data/cures/apply", self._apply),
            draft_route("data/cures/undo", self._undo),
            json_route("data/cures/rows", self._rows),
            json_route("data/cures/compare", self._compare),
        ]

    def _apply(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        """Apply a planned `cure`, or the user's `picks` among conflicting answers."""
        context = self._context
        with collect_problems() as problems:
            check, examples = self._audit(payload)
            # Rows are named by their places, and a copy may only go while its original is there.
            latest = with_latest_data(replace(draft, pinned=()), context)
            if start_check(context.workspace, latest.values, context.access).path != check.path:
                raise UserError(Problem("cure_outdated", "dataset"))
            if "picks" in payload:
                cure = picked_cure(examples, read_conflicts(check), dict(payload["picks"]))
            else:
                cure = read_cure(check, payload["cure"])
            editors = editors_for(draft, context)
            changes = [(editors[at].folder.name, change) for at, change in cure.apply(editors, context.access.who)]
            done = render("cures.done", cure.label.localized(), bool(cure.setting))
            return {"slots": {"cured": done}, "changes": changes}
        return {"slots": {"cured": render_problems(problems)}}

    def _undo(self, draft: Draft, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            editors = {editor.folder.name: editor for editor in editors_for(draft, self._context) if editor.is_edited}
            for folder, change in payload["changes"]:
                if folder in editors:
                    editors[folder].undo([change], self._context.access.who)
        return {"slots": {"cured": render_problems(problems)}}

    def _rows(self, payload: Payload) -> dict[str, Any]:
        """What `showRows` takes, for a cure's rows in one dataset."""
        with collect_problems() as problems:
            cure = read_cure(self._audit(payload)[0], payload["cure"])
            places = [row.place[1:] for row in cure.rows if row.place.dataset == payload["dataset"]]
            return {
                "rows": {"title": text(f"cures.titles.{cure.name}"), "dataset": payload["dataset"], "places": places}
            }
        return {"slots": {"cured": render_problems(problems)}}

    def _compare(self, payload: Payload) -> dict[str, Any]:
        with collect_problems() as problems:
            check, examples = self._audit(payload)
            if payload["name"] != "conflicts":
                pairs = read_pairs(check, payload["name"])
                return {"slots": {"compared": render("cures.pairs", payload["name"], pairs)}}
            conflicts = read_conflicts(check)
            first = PAGE_CONFLICTS * max(int(payload["page"]), 0)
            shown = [_answers(examples, conflict) for conflict in conflicts[first : first + PAGE_CONFLICTS]]
            firsts = [answers[0].example for answers in shown]
            prompts = [*map(prompt_text, firsts)]
            images = [example.images if isinstance(example, Conversation) else [] for example in firsts]
            markup = render("cures.conflicts", [*zip(prompts, images, shown, strict=True)], first, len(conflicts))
            return {"slots": {"compared": markup}}
        return {"slots": {"compared": render_problems(problems)}}

    def _audit(self, payload: Payload) -> tuple[CheckFolder, Examples]:
        check = find_check(self._context.workspace, payload["check"])
        if not (check and (report := check.results())):
            raise UserError(Problem("cure_outdated", "dataset"))
        return check, examples_of(report)


def examples_of(report: Mapping[str, Any]) -> Examples:
    """The encoded examples that an audit's report is about."""
    return Examples([EncodedSet(Path(folder)) for folder in report["sets"]])


def _answers(examples: Examples, conflict: Conflict) -> list[Answer]:
    firsts = examples.texts_of(rows[0] for rows in conflict.answers)
    return [
        Answer(example, [*map(examples.row_of, rows[:_ROWS_NAMED])], len(rows), all(examples.marks.is_made[rows]))
        for example, rows in zip(firsts, conflict.answers, strict=True)
    ]
