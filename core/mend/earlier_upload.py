"""A file that is changed and uploaded again is another dataset. This takes over the edits of its last upload."""

import re
from pathlib import Path

from core.locale import phrase
from core.mend.change_log import ChangeLog, History
from core.mend.edited import EditedRows
from core.mend.editor import Editor
from core.mend.edits import Add, Change, Correct, Edit, LeaveOut
from core.runs.data_versions import CHANGES, originals
from core.runs.uploads import uploads_named_in

_SHEET = re.compile(r"-[0-9a-f]{12}(-[0-9a-f]{6})?$")  # how a dataset's folder ends


def earlier_edits(editor: Editor, who: str) -> History | None:
    """For an upload without edits: those that this user last made to another upload of its name and sheet."""
    entry = editor.entry_of(None).removesuffix(f"#{editor.dataset.count}")
    if editor.opened or not uploads_named_in(entry) or editor.is_edited:
        return None
    namesakes = [
        folder
        for folder, other in originals(editor.workspace).items()
        if uploads_named_in(other) and Path(other).name == Path(entry).name and (folder / CHANGES).exists()
    ]
    logs = [folder / CHANGES for folder in namesakes if _sheet_of(folder) == _sheet_of(editor.folder)]
    histories = (ChangeLog(log).read() for log in sorted(logs, key=lambda log: log.stat().st_mtime_ns, reverse=True))
    return next((one for one in histories if one.rows and any(change.who == who for change in one.changes)), None)


def take_over(editor: Editor, earlier: History, who: str) -> Change:
    """Make those of the earlier edits that find their rows, as one change. Its title counts them."""
    rows = EditedRows(editor.rows().snapshot, earlier.rows)
    edits: list[Edit] = []
    for row in rows.positions:
        net = rows.edits[row]
        if net.corrected and not net.added:
            edits.append(Correct(row, net.corrected, net.reason))
        if net.is_left_out and not net.added:
            edits.append(LeaveOut(row, net.reason))
    edits += [Add(row.cells, row.reason, row.file) for row in rows.added if not row.is_left_out]
    title = phrase("rows.changes.take_over", found=f"{len(rows.positions):,}", count=f"{len(earlier.rows):,}")
    return editor.add(edits, who, title)


def _sheet_of(folder: Path) -> str | None:
    return found[1] if (found := _SHEET.search(folder.name)) else None
