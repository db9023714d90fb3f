"""Find the rows of a dataset's next version that have a prompt."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.corrections.row_writer import RowWriter
from core.data.held_out.prompts import turns_of
from core.mend.edited import EditedRows, TableRow
from core.mend.editor import Editor
from core.mend.edits import RowId

_KEPT_INDEXES = 2


class _Index(NamedTuple):
    ids: list[RowId]
    prompts: np.ndarray  # the hash of each row's last prompt, with its system prompt and tools


_indexes: dict[tuple[Path, str], _Index] = {}  # of the originals, which take a pass to read and never change


def rows_with_prompts(
    editor: Editor, writers: Mapping[str, RowWriter], hashes: Collection[int]
) -> list[tuple[TableRow, int]]:
    """The rows whose last prompt has one of these hashes, or had before it was edited, each with that hash."""
    rows = editor.rows()
    index = _index_of(editor, EditedRows(rows.snapshot, {}))
    places = np.flatnonzero(np.isin(index.prompts, np.array([*hashes], np.uint64)))
    found = {index.ids[at]: int(index.prompts[at]) for at in places}
    for row in rows.get(row for row, net in rows.edits.items() if net.corrected or net.added).values():
        example = writers[row.file].example_of(row.cells)
        if example and (prompt := turns_of(example)[-1].full) in hashes:
            found[row.id] = prompt
    return [(row, found[row.id]) for row in rows.get(found).values() if writers[row.file].example_of(row.cells)]


def _index_of(editor: Editor, original: EditedRows) -> _Index:
    key = (original.snapshot.path, editor.options.model_dump_json())
    if key not in _indexes:
        source = editor.source(original)
        source.count_rows()
        pairs = zip(original, source.entries(), strict=True)
        prompts = {row.id: turns_of(entry.example)[-1].full for row, entry in pairs if entry.example}
        while len(_indexes) >= _KEPT_INDEXES:
            del _indexes[next(iter(_indexes))]
        _indexes[key] = _Index([*prompts], np.array([*prompts.values()], np.uint64))
    return _indexes[key]
