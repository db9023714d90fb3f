"""The Data tab's Rows view: the routes of the table, of a row's form, and of the changes and versions."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from core.check.start import find_check, start_check
from core.config.draft import Draft
from core.data.cell_values import cell_text
from core.data.columns.paths import top_column
from core.data.encoded_set import EncodedSet
from core.data.marks import MARK_COLUMNS, marks_of
from core.data.rows import column_key
from core.locale import Phrase, phrase
from core.mend.download import write_download
from core.mend.earlier_upload import earlier_edits, take_over
from core.mend.edited import EditedRows, TableRow
from core.mend.editor import Editor
from core.mend.edits import Add, Correct, Edit, LeaveOut, PutBack, Revert
from core.mend.form import Field, RowForm, cells_from_line, mendable_cells
from core.mend.parsed_rows import parsed_rows_of
from core.mend.table import PAGE_ROWS, Query, Table, audited_drops
from core.problems import Problem, UserError
from core.runs.data_versions import CHANGES, originals, version_named, versions_in
from core.runs.unused_data import delete_versions
from webui.components.draft import draft_route
from webui.components.panels import Payload, stamp_of
from webui.components.versions import editors_for, versions_in_use
from webui.context import Context
from webui.downloads import streamed_file
from webui.markup import collect_problems, render, render_problems

_SHOWN_COLUMNS = 6
_SHOWN_CHANGES = 100
_SHOWN_UNMATCHED = 20
_LABEL_PATH_WIDTH = 4.0  # what `_width_of` gives a column of 16 characters
_ROW_EDITS: dict[str, Callable[[str], Edit]] = {"leave_out": LeaveOut, "put_back": PutBack, "revert": Revert}


class ShownRow(NamedTuple):
    row: TableRow
    fields: list[Field]
    before: list[Field]  # those of the original
    dropped: Phrase | None
    teacher: str


@dataclass(frozen=True)
class _View:
    """One request's look at one of the draft's datasets."""

    context: Context
    draft: Draft
    payload: Payload

    @cached_property
    def editors(self) -> list[Editor]:
        return editors_for(self.draft, self.context)

    @property
    def index(self) -> int:
        return min(max(int(self.payload.get("dataset") or 0), 0), len(self.editors) - 1)

    @property
    def editor(self) -> Editor:
        return self.editors[self.index]

    @cached_property
    def is_earlier(self) -> bool:
        """Whether the user has chosen another version than the latest. It is shown, but cannot be edited."""
        if self.draft.options.dataset[self.index] not in self.draft.pinned:
            return False
        with suppress(UserError):
            return not self.editor.is_up_to_date()
        return True

    @cached_property
    def rows(self) -> EditedRows:
        return self.editor.opened_rows() if self.is_earlier else self.editor.rows()

    @cached_property
    def table(self) -> Table:
        check = find_check(self.context.workspace, self.payload.get("check"))
        sets = report["sets"] if check and (report := check.results()) else []
        encoded = EncodedSet(Path(sets[self.index])) if self.index < len(sets) else None
        audited = audited_drops(self.editor, self.rows, encoded) if encoded else {}
        return Table(self.rows, parsed_rows_of(self.editor, self.rows.snapshot), audited)

    @cached_property
    def query(self) -> Query:
        given = self.payload
        selection = given.get("selection") or {}
        ids = selection.get("ids")
        if "places" in selection:
            ids = [*self.editor.ids_at((file, int(row)) for file, row in selection["places"]).values()]
        for change in self.editor.history().changes if "change" in selection else ():
            if change.id == selection["change"]:
                ids = [*map(change.row_of, range(len(change.edits)))]
        words = {key: str(given[key]) for key in ("search", "filter", "label") if given.get(key)}
        return Query(**words, ids=ids, stay=given.get("stay") or (), page=int(given.get("page") or 0))

    @cached_property
    def samples(self) -> dict[str, Any]:
        """For each column, its first value that is not blank."""
        rows = reversed(self.table.parsed.head)
        return {name: value for row in rows for name, value in row.cells.items() if value is not None and value != ""}

    def form(self, cells: dict[str, Any], columns: Sequence[str]) -> RowForm:
        table = self.table
        return RowForm(
            cells, columns, self.samples, self.rows.snapshot.about["tags"], table.parsed.label_key, table.labels
        )

    def form_of(self, row: TableRow | None) -> RowForm:
        """The form of a row; for None, that of a new row."""
        part = next((part for part in self.rows.parts if row and part.name == row.file), self.rows.parts[-1])
        cells = row.cells if row else {}
        if row and "unreadable" in row.trouble:
            cells = mendable_cells(cells, part.columns, self.samples)
        return self.form(cells, [name for name in part.columns if column_key(name) not in MARK_COLUMNS])

    def row(self) -> TableRow | None:
        """The row that the request names; None for a new one."""
        if not (wanted := self.payload.get("row")):
            return None
        if wanted not in (found := self.rows.get([wanted])):
            raise UserError(Problem("mend_row_gone", name=self.editor.dataset.name))
        return found[wanted]

    def columns(self) -> dict[str, float]:
        """The columns that the table has room for, each with its share of the width. Those with a role come first."""
        parsed = self.table.parsed
        names = {column_key(name): name for name in self.rows.columns if column_key(name) not in MARK_COLUMNS}
        used = [top_column(key, [*names]) for key in parsed.shape.used_keys] if parsed.shape else []
        keys = [*dict.fromkeys([*filter(names.__contains__, used), *names])][:_SHOWN_COLUMNS]
        shown = [name for key, name in names.items() if key in keys]
        widths = {name: _width_of(name, [cell_text(row.cells.get(name)) for row in parsed.head]) for name in shown}
        if parsed.label_key and parsed.label_key not in names:
            widths[parsed.label_key] = _LABEL_PATH_WIDTH
        return {name: width / sum(widths.values()) for name, width in widths.items()}

    def shown(self, row: TableRow, dropped: Phrase | None, columns: Sequence[str]) -> ShownRow:
        fields = [*map(self.form(row.cells, columns).field, columns)]
        before = [*map(self.form(row.original, columns).field, columns)] if row.is_corrected else []
        return ShownRow(row, fields, before, dropped, marks_of(row.cells).teacher)


class RowsView:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.routes = [
            draft_route("data/version", self._version),
            draft_route("data/rows/audit", self._audit),
            self._route("data/rows", self._rows),
            self._route("data/rows/form", self._form),
            self._route("data/rows/edit", self._edit),
            self._route("data/rows/download", self._offer_download),
            Route("/tuneboard/data/versions/{dataset}/{number:int}", self._download),
        ]

    def _route(self, name: str, handler: Callable[[_View], dict[str, Any]]) -> Route:
        """A route whose refusal is its reply's `problems`, as markup."""

        def with_view(draft: Draft, payload: Payload) -> dict[str, Any]:
            if not draft.has_data:
                return {"isEmpty": True}
            with collect_problems() as problems:
                return handler(_View(self._context, draft, payload))
            return {"problems": render("reading.questions", problems, None)}

        return draft_route(name, with_view)

    def _version(self, draft: Draft, _: Payload) -> dict[str, Any]:
        in_use = versions_in_use(draft, self._context)
        return {"slots": {"version": render("versions.pickers", in_use, len(draft.options.dataset) > 1)}}

    def _audit(self, draft: Draft, _: Payload) -> dict[str, Any]:
        """Start the audit, unless the Audit view has. It names the rows that only a tokenizer can tell are dropped."""
        with collect_problems():
            if draft.has_data and not draft.problems:
                check = start_check(self._context.workspace, draft.values, self._context.access)
                return {"check": check.path.name}
        return {"check": ""}

    def _rows(self, view: _View) -> dict[str, Any]:
        """A page of the table; or nothing, if the request's `stamp` shows that nothing has changed."""
        editor = view.editor
        check = find_check(self._context.workspace, view.payload.get("check"))
        watched = [editor.folder / CHANGES, *(editor.origin.dataset.files.values() if editor.origin else ())]
        stamp = f"{stamp_of(watched)} {bool(check and check.results())}"
        if stamp == view.payload.get("stamp"):
            return {"stamp": stamp}
        table = view.table
        query = view.query
        page = table.page(query)
        columns = view.columns()
        rows = [view.shown(row, dropped, [*columns]) for row, dropped in page.rows]
        counts = table.counts(query)
        unmatched = [view.shown(row, None, [*columns]) for row in editor.unmatched(view.rows, _SHOWN_UNMATCHED)]
        history = editor.history()
        has_files = len(view.rows.parts) > 1
        number = editor.opened.number if editor.opened else 0
        slots = {
            "filters": render(
                "rows.filters", [one.dataset.name for one in view.editors], view.index, query, counts, table.labels
            ),
            "notes": render(
                "rows.notes",
                number if view.is_earlier else None,
                editor.dataset.name,
                unmatched,
                len(view.rows.unmatched),
                bool(earlier_edits(editor, self._context.access.who)),
            ),
            "table": render("rows.table", columns, rows, has_files, view.is_earlier),
            "pager": render("rows.pager", page, PAGE_ROWS, query, view.is_earlier),
            "history": render("rows.history", history, _SHOWN_CHANGES, view.is_earlier),
        }
        # The rows at a selection's places are found once, since the draft may move on to another version.
        ids = query.ids if "places" in (view.payload.get("selection") or {}) else None
        return {"slots": slots, "stamp": stamp, "page": page.number, "ids": ids, "isEarlier": view.is_earlier}

    def _form(self, view: _View) -> dict[str, Any]:
        row = view.row()
        line = row.cells.get("line") if row and "unreadable" in row.trouble else None
        fields = [] if isinstance(line, str) else view.form_of(row).fields()
        dropped = view.table.drop_reasons([row])[0] if row else None
        images = view.table.parsed.images_of(row) if row else []
        return {"form": render("rows.form", row, fields, line, view.table.labels, dropped, images, view.is_earlier)}

    def _edit(self, view: _View) -> dict[str, Any]:
        """Make one change, or undo or redo one. The reply has what to say of it, and the `row` that it was about."""
        editor = view.editor
        payload = view.payload
        who = self._context.access.who
        match payload["action"]:
            case "undo" | "redo" as action:
                (editor.undo if action == "undo" else editor.redo)([int(payload["change"])], who)
                return {"done": render("rows.done", phrase(f"rows.done.{action}"), None)}
            case "restore":
                editor.restore(editor.opened, who)
                return {"done": ""}
            case "delete":
                original = editor.entry_of(None)
                delete_versions(self._context.workspace, editor.folder, original, who)
                return {"done": "", "original": original}
            case "take_over":
                taken = take_over(editor, earlier, who) if (earlier := earlier_edits(editor, who)) else None
                return {"done": render("rows.done", taken.title, taken.id) if taken else ""}
            case "forget":
                rows = view.rows.unmatched
                edits: list[Edit] = [edit(row) for row in rows for edit in (Revert, PutBack)]
                title = phrase("rows.changes.forget", count=f"{len(rows):,}")
            case "leave_out_all" | "put_back_all" as action:
                leaves_out = action == "leave_out_all"
                left_out = {row for row, net in view.rows.edits.items() if net.is_left_out}
                rows = [row for row in view.table.ids(view.query) if (row in left_out) != leaves_out]
                edits = [LeaveOut(row) if leaves_out else PutBack(row) for row in rows]
                title = phrase(f"rows.changes.{action}", count=f"{len(rows):,}")
            case action:
                with collect_problems() as problems:
                    edits, title = _row_edits(view, action)
                if problems:
                    seen = {field.name: field.seen for field in view.form_of(view.row()).fields()}
                    return {"problems": render_problems(problems), "seen": seen}
        if not edits:
            return {"done": ""}
        change = editor.add(edits, who, title)
        return {"done": render("rows.done", title, change.id), "row": change.row_of(0) if len(edits) == 1 else None}

    def _offer_download(self, view: _View) -> dict[str, Any]:
        """The address of the version in use, which is saved now if need be."""
        editor = view.editor
        entry = editor.dataset.entry if view.is_earlier else editor.save(self._context.access.who)
        version = version_named(self._context.workspace, entry)
        return {"download": version and [version.folder.parent.name, version.number]}

    def _download(self, request: Request) -> Response:
        named = (request.path_params["dataset"], request.path_params["number"])
        versions = (version for folder in originals(self._context.workspace) for version in versions_in(folder))
        version = next((one for one in versions if (one.folder.parent.name, one.number) == named), None)
        if not version or not self._context.access.allows(version.path):
            return Response(status_code=404)
        # The file is sent once it has no name any more, so no copy stays, however the transfer ends.
        with tempfile.TemporaryDirectory(prefix="tuneboard-download-") as folder:
            file = write_download(version, Path(folder))
            return streamed_file(_chunks(file.open("rb")), file.stat().st_size, file.name, "application/octet-stream")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(2**20), b"")


def _width_of(name: str, texts: list[str]) -> float:
    """A column's weight. One that says the same in every row, such as the tools, needs little room."""
    longest = 300 if len({*texts}) > 1 else 24
    return math.sqrt(min(max(sum(map(len, texts)) / (len(texts) or 1), len(name), 8), longest))


def _row_edits(view: _View, action: str) -> tuple[list[Edit], Phrase]:
    """The edits of one row that a request asks for, and their title."""
    row = view.row()
    if row and action in _ROW_EDITS:
        return [_ROW_EDITS[action](row.id)], phrase(f"rows.changes.{action}", row=row.number)
    if "line" in view.payload:
        cells = cells_from_line(view.payload["line"])
    else:
        form = view.form_of(row)
        cells = form.changed_cells(view.payload["fields"])
        if row and "unreadable" in row.trouble:
            cells = {**form.cells, **cells}
        elif not row and cells:
            is_table = view.rows.parts[-1].is_table
            cells = dict.fromkeys(form.columns, "" if is_table else None) | cells
    if not row:
        return [Add(cells)] if cells else [], phrase("rows.changes.add")
    title = phrase("rows.changes.correct", row=row.number, columns=", ".join(cells))
    return [Correct(row.id, cells)] if cells else [], title
