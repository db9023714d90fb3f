"""Find the text and the labels of a table by what its columns hold, whatever they are named."""

import heapq
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from core.data.cells import parse_if_json
from core.data.columns.paths import MISSING, Columns, as_names, cell_at
from core.data.columns.shapes import METADATA_COLUMN, Shape, columns_of, given_roles
from core.data.rows import Row, column_key

_SCANNED_ROWS = 500_000
_SAMPLED_ROWS = 3000
_LABEL_NAMES = re.compile(r"labels?|targets?|class(es)?|gold([_ ]label)?")  # These win over other columns of labels.
_TEXT_NAMES = ("text", "prompt", "instruction", "question", "query", "input", "sentence")
_BOOKKEEPING = re.compile(r"idx|split|fold|(.*[_ ])?(annotator|author|confidence)|unnamed: \d+")
_NUMBER_OR_TIME = re.compile(r"[-+(]?[$€£¥]? ?\d[\d\s.,:/TZ+-]*(%|[$€£¥]|[AP]M|UTC)?\)?", re.IGNORECASE)
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b.*|\d{1,2}:\d\d.*|(\d{1,2} \w{3,9}\.?|\w{3,9}\.? \d{1,2},) \d{4}\b.{0,12}"
)
_SEPARATORS = re.compile(r"[;,|]")
_LONGEST_LABEL = 80  # characters
_REPEATING = 0.7  # of a column's labels occur more than once
_MOSTLY = 0.9
_NAME_BYTES = 30  # A person's or a product's name is shorter, and is no rival to a column of twice its length.


@dataclass(frozen=True)
class _Column:
    key: str
    cells: list[Any]  # one for each row; None where it is blank

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def length(self) -> float:
        return median(len(str(cell).encode(errors="replace")) for cell in self.filled)

    @property
    def is_bookkeeping(self) -> bool:
        return bool(METADATA_COLUMN.fullmatch(self.key) or _BOOKKEEPING.fullmatch(self.key))

    @property
    def is_numeric(self) -> bool:
        return self._share(_NUMBER_OR_TIME) >= _MOSTLY

    @property
    def holds_objects(self) -> bool:
        return sum(isinstance(cell, dict) for cell in self.filled) >= _MOSTLY * len(self.filled)

    @property
    def holds_labels(self) -> bool:
        """Whether it has a few short values that repeat, one or several to a cell."""
        if self.holds_objects or self._share(_DATE) >= _MOSTLY:
            return False
        cells = (cell if isinstance(cell, list) else _SEPARATORS.split(str(cell)) for cell in self.filled)
        counts = Counter(str(label).strip().casefold() for labels in cells for label in labels)
        repeated = sum(count for label, count in counts.items() if count > 1 and len(label) <= _LONGEST_LABEL)
        return len(counts) > 1 and repeated >= _REPEATING * counts.total()

    @property
    def holds_text(self) -> bool:
        are_strings = sum(isinstance(cell, str) for cell in self.filled) >= _MOSTLY * len(self.filled)
        return are_strings and not self.is_numeric and self._share(_DATE) < _MOSTLY and self.distinct > 1

    @property
    def distinct(self) -> int:
        return len({*map(str, self.filled)})

    def renames(self, other: "_Column") -> bool:
        """Whether the two sort the rows alike, as a label's name and its number do."""
        pairs = {(str(mine), str(theirs)) for mine, theirs in zip(self.cells, other.cells, strict=True)}
        return len(pairs) == len({mine for mine, _ in pairs}) == len({theirs for _, theirs in pairs})

    def _share(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.fullmatch(str(cell).strip()[:100])) for cell in self.filled) / len(self.filled)


def spread_sample(rows: Iterable[Row]) -> list[Row]:
    """Rows from all over a file, which may be sorted by label. The same file always gives the same rows."""
    rng = random.Random(0)
    drawn = heapq.nsmallest(_SAMPLED_ROWS, islice(rows, _SCANNED_ROWS), key=lambda _: rng.random())
    return sorted((row for row in drawn if not row.parse_error), key=lambda row: row.number)


def labelled_readings(rows: Sequence[Row], given: Mapping[str, Columns]) -> list[Shape]:
    """Each way to read these rows as texts with their labels, or with JSON answers. The likeliest is first.

    `rows` are a `spread_sample`, and `given` are the user's own `columns`.
    """
    roles = given_roles(given)
    if not roles.keys() <= {"prompt", "response", "system"}:
        return []
    taken = {key for keys in roles.values() for key in as_names(keys)}
    columns = [_column(rows, key) for key in map(column_key, columns_of(rows)) if key not in taken]
    columns = [column for column in columns if column.filled]
    texts = [] if "prompt" in roles else _text_columns(columns)
    answers = [] if "response" in roles else _answer_columns([column for column in columns if column not in texts])
    prompts: list[Columns] = [roles["prompt"]] if "prompt" in roles else [column.key for column in texts]
    if len(texts) > 1:
        prompts.insert(0, [column.key for column in texts])
    responses: list[Columns] = [roles["response"]] if "response" in roles else [column.key for column in answers]
    return [
        Shape("pair", roles | {"prompt": prompt, "response": response}) for prompt in prompts for response in responses
    ]


def _column(rows: Sequence[Row], key: str) -> _Column:
    cells = (cell_at(row, key) for row in rows)
    return _Column(key, [None if cell is MISSING or not str(cell).strip() else parse_if_json(cell) for cell in cells])


def _text_columns(columns: list[_Column]) -> list[_Column]:
    """The columns that could be the prompt: not ids, names or labels."""
    texts = [column for column in columns if column.holds_text and not _LABEL_NAMES.fullmatch(column.key)]
    texts = [column for column in texts if not column.is_bookkeeping or column.key == "title"]
    if not texts:
        return []
    varied = [column for column in texts if column.key in _TEXT_NAMES or not column.holds_labels]
    texts = varied or [max(texts, key=lambda column: (column.distinct, column.length))]  # Texts may repeat too.
    longest = max(column.length for column in texts)
    return [
        column
        for column in texts
        if column.key in _TEXT_NAMES or column.length > _NAME_BYTES or 2 * column.length > longest
    ]


def _answer_columns(columns: list[_Column]) -> list[_Column]:
    answers = [column for column in columns if column.holds_labels or _LABEL_NAMES.fullmatch(column.key)]
    names = [column for column in answers if not column.is_numeric]
    numbers = [column for column in answers if column.is_numeric]
    if named := [column for column in answers if _LABEL_NAMES.fullmatch(column.key)]:
        spelled = [name for name in names if named[0].is_numeric and name.renames(named[0]) and name.holds_labels]
        return spelled[:1] or named
    answers = [*names, *(number for number in numbers if not any(map(number.renames, names)))]
    answers += [column for column in columns if column.holds_objects]
    return [column for column in answers if not column.is_bookkeeping] or answers
