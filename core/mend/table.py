"""Search and filter a dataset's edited rows, a page at a time. Of the other rows, only their places are in memory."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from core.data.encoded_set import EncodedSet
from core.data.labels import LabelSet, label_key
from core.data.marks import marks_of
from core.locale import Phrase
from core.mend.edited import EditedRows, TableRow
from core.mend.editor import Editor
from core.mend.edits import RowEdits, RowId
from core.mend.origin import digests_of
from core.mend.parsed_rows import ParsedRows
from core.mend.snapshot import Snapshot, searchable_words

PAGE_ROWS = 50
FILTERS = ("all", "changed", "left_out", "dropped", "made")
_COUNTED_AT_ONCE = 20_000  # With more rows, the dropped ones are looked for only when they are asked for.


@dataclass(frozen=True)
class Query:
    search: str = ""  # A row must have each of its words; or else, if it is a number, be that row.
    filter: str = "all"
    label: str = ""
    ids: Collection[RowId] | None = None
    stay: Collection[RowId] = ()  # These are shown whatever the rest says: an edit does not make its row vanish.
    page: int = 0


@dataclass(frozen=True)
class Page:
    rows: list[tuple[TableRow, Phrase | None]]  # each with the reason why it gives no example
    number: int
    found: int


@dataclass(frozen=True)
class Table:
    rows: EditedRows
    parsed: ParsedRows
    audited: Mapping[RowId, Phrase] = field(default_factory=dict)  # see `audited_drops`

    def page(self, query: Query) -> Page:
        places = self._find(query)
        number = min(max(query.page, 0), max(len(places) - 1, 0) // PAGE_ROWS)
        rows = self._at(places[number * PAGE_ROWS : (number + 1) * PAGE_ROWS].tolist())
        return Page([*zip(rows, self.drop_reasons(rows), strict=True)], number, len(places))

    def ids(self, query: Query) -> list[RowId]:
        """The rows of all pages."""
        places = self._find(query)
        added = [self._edited[at].id for at in places[places >= self._total].tolist()]
        return [*self.rows.snapshot.ids_at(places.tolist()), *added]

    def counts(self, query: Query) -> dict[str, int | None]:
        """How many rows each of `FILTERS` has. None where that is not known yet."""
        is_quick = self.rows.snapshot.total <= _COUNTED_AT_ONCE or "dropped" in (query.filter, *vars(self.parsed))
        return {name: int(self._mask(name).sum()) if name != "dropped" or is_quick else None for name in FILTERS}

    def drop_reasons(self, rows: list[TableRow]) -> list[Phrase | None]:
        reasons = zip(rows, self.parsed.drop_reasons(rows), strict=True)
        return [reason or self.audited.get(row.id) for row, reason in reasons]

    @cached_property
    def labels(self) -> LabelSet | None:
        """The labels, those that edits have brought too, each with the rows that have it and are not left out."""
        original = self.parsed.labels
        if not (original and self.parsed.answers):
            return None
        texts, indices = self.parsed.answers
        is_as_it_was = self._exists & ~self._mask("changed")
        counts = Counter(dict(zip(texts, np.bincount(indices[is_as_it_was[: len(indices)]]).tolist(), strict=False)))
        counts.update(self.parsed.answer_of(row) for row in self._edited.values() if not row.is_left_out)
        names = {label_key(name): name for name in original.names}
        rows: Counter[str] = Counter()
        for answer, count in counts.items():
            for label in original.read(answer) if answer and count else ():
                rows[names.setdefault(label_key(label), label)] += count
        return replace(original, names=(*names.values(),), counts=tuple(rows[name] for name in names.values()))

    def _find(self, query: Query) -> np.ndarray:
        """The places of the rows that the query asks for."""
        mask = self._mask(query.filter)
        if query.label:
            mask = mask & self._with_label(query.label)
        if query.search.strip():
            mask = mask & self._with_words(query.search)
        if query.ids is not None:
            mask = mask & self._with_ids(query.ids)
        return np.flatnonzero(mask | self._with_ids(query.stay))

    def _mask(self, name: str) -> np.ndarray:
        edited = self._edited
        match name:
            case "changed":
                return self._marked(self.rows.positions.values())
            case "left_out":
                return self._marked([at for row, at in self.rows.positions.items() if self.rows.edits[row].is_left_out])
            case "made":
                return self._overlaid(self.parsed.made, [marks_of(row.cells).teacher for row in edited.values()])
            case "dropped":
                mask = self._overlaid(self.parsed.dropped, self.drop_reasons([*edited.values()]))
                return (mask | self._with_ids(self.audited)) & ~self._mask("left_out")
        return self._exists

    def _with_label(self, label: str) -> np.ndarray:
        labels = self.parsed.labels
        if not (labels and self.parsed.answers):
            return self._exists

        def has_it(answer: str) -> bool:
            return label_key(label) in map(label_key, labels.read(answer))

        texts, indices = self.parsed.answers
        original = np.array([*map(has_it, texts)], bool)[indices]
        return self._overlaid(original, [has_it(self.parsed.answer_of(row)) for row in self._edited.values()])

    def _with_words(self, search: str) -> np.ndarray:
        words = tuple(searchable_words(search).split())
        texts = [searchable_words(row.cells) for row in self._edited.values()]
        mask = self._overlaid(_search(self.rows.snapshot, words), [all(word in one for word in words) for one in texts])
        if len(words) == 1 and words[0].isascii() and words[0].isdecimal() and len(words[0]) < 10:
            number = int(words[0])
            parts = range(len(self.rows.parts))
            ids = [row for part in parts for row in self.rows.snapshot.ids_by_number(part, [number]).values()]
            mask |= self._with_ids([*ids, *(row.id for row in self.rows.added if row.number == number)])
        return mask

    def _with_ids(self, ids: Collection[RowId]) -> np.ndarray:
        added = [self.rows.positions[row] for row in ids if row in self.rows.positions]
        return self._marked([*self.rows.snapshot.positions_of(ids).values(), *added])

    def _overlaid(self, original: np.ndarray, of_edited: Iterable[object]) -> np.ndarray:
        """What holds of the original's rows, with what holds of the corrected and added ones in their places."""
        mask = self._marked(())
        mask[: len(original)] = original
        mask[[*self._edited]] = [*map(bool, of_edited)]
        return mask

    def _marked(self, places: Collection[int]) -> np.ndarray:
        mask = np.zeros(self._size, bool)
        mask[[*places]] = True
        return mask

    def _at(self, places: list[int]) -> list[TableRow]:
        stored = map(self.rows.table_row, self.rows.snapshot.at_positions([at for at in places if at < self._total]))
        return [*stored, *(self._edited[at] for at in places if at >= self._total)]

    @property
    def _total(self) -> int:
        return self.rows.snapshot.total

    @cached_property
    def _size(self) -> int:
        return max(self._total, max(self.rows.positions.values(), default=0) + 1)

    @cached_property
    def _exists(self) -> np.ndarray:
        return self._overlaid(np.ones(self._total, bool), [True] * len(self._edited))

    @cached_property
    def _edited(self) -> dict[int, TableRow]:
        """The rows whose cells are not the original's, by their places."""
        positions = self.rows.positions
        ids = [row for row in positions if self.rows.edits[row].corrected or self.rows.edits[row].added]
        return {positions[row.id]: row for row in self.rows.get(ids).values()}


def audited_drops(editor: Editor, rows: EditedRows, encoded: EncodedSet) -> dict[RowId, Phrase]:
    """The rows that an audit of the editor's own dataset dropped, and that have not been corrected since.

    The audit has a tokenizer, so it alone knows of rows that are too long, for one.
    """
    about = encoded.metadata
    if about.get("entry") != editor.dataset.entry or about["content"] != digests_of(editor.dataset):
        return {}
    reasons = {(row.file, row.row): row.reason for row in encoded.dropped}
    audited = editor.opened_rows().edits
    unedited = RowEdits()
    return {
        row: reasons[place]
        for place, row in editor.ids_at(reasons).items()
        if audited.get(row, unedited).corrected == rows.edits.get(row, unedited).corrected
    }


@lru_cache(maxsize=4)
def _search(snapshot: Snapshot, words: tuple[str, ...]) -> np.ndarray:
    mask = np.zeros(snapshot.total, bool)
    mask[np.fromiter(snapshot.with_words(words), np.int64)] = True
    return mask
