"""Find the paragraphs, headings, lists, tables and columns among a page's lines. Distances are in font sizes.

The order is that in which the file draws its text, which is the reading order in what word processors, browsers and TeX
write. Only two columns that are drawn line by line, straight across, are put in order.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean

from core.data.formats.pdf.pages import UNMAPPED, Line, Word
from core.data.formats.pdf.wrapping import UNSPACED, WRAP
from core.data.formats.prose import table_row

SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*(?=\s+[^\sa-z]|$)|[。！？][」』）”]*""")
_BULLET = re.compile(rf"(?:[•◦▪▫■●○‣⁃∙·]\s*|[-–*{UNMAPPED}]\s+)(?=\S)")
_NUMBER = re.compile(r"\(?(\d{1,3}|[a-z])[.)](?=\s|$)")
_CELL_GAP = 1.0
_HEADING_SIZE = 1.12  # of the body's
_HEADING_CHARACTERS = 200
_NARROWEST_COLUMN = 10


@dataclass
class Paragraph:
    text: str  # with a WRAP where a line was wrapped
    size: float
    is_table: bool = False
    is_item: bool = False
    is_heading: bool = False
    fills_last_line: bool = False

    def runs_into(self, following: "Paragraph") -> bool:
        """Whether its last sentence goes on in what follows at the top of the next column or page."""
        if self.is_table or self.is_heading or following.is_table or following.is_heading or following.is_item:
            return False
        is_open = not _ends_sentence(self.text) and (self.fills_last_line or following.text[0].islower())
        return is_open and _is_same_size(self.size, following.size)


def paragraphs_of(lines: Sequence[Line], body_size: float) -> list[Paragraph]:
    lines = [*_in_columns(lines)]
    paragraphs: list[Paragraph] = []
    last_baseline = 0.0
    for is_table, group in groupby(zip(lines, _table_cells(lines), strict=True), key=lambda pair: bool(pair[1])):
        pairs = [*group]
        if is_table:
            columns = max((cells for _, cells in pairs), key=len)
            rows = [table_row(_row_texts(line, columns)) for line, _ in pairs]
            paragraphs.append(Paragraph("\n".join(rows), pairs[0][0].size, is_table=True))
            continue
        for block in _blocks([line for line, _ in pairs], _line_spacing(lines)):
            first, *others = _paragraphs(block, body_size)
            if paragraphs and block[0].baseline > last_baseline + body_size and paragraphs[-1].runs_into(first):
                paragraphs[-1].text += WRAP + first.text
                paragraphs[-1].fills_last_line = first.fills_last_line
            else:
                paragraphs.append(first)
            paragraphs += others
            last_baseline = block[-1].baseline
    return paragraphs


def _cells(line: Line, column_starts: Sequence[float] = ()) -> list[list[Word]]:
    """Its words, parted at wide gaps and where a table's columns start, but not after a list's marker."""
    cells = [[line.words[0]]]
    for before, word in pairwise(line.words):
        is_marker = before is line.words[0] and (_BULLET.match(f"{before.text} x") or _NUMBER.fullmatch(before.text))
        is_apart = max(word.left - before.right, before.left - word.right) > _CELL_GAP * line.size
        if (is_apart and not is_marker) or any(abs(word.left - start) < 0.05 * line.size for start in column_starts):
            cells.append([])
        cells[-1].append(word)
    return cells


def _row_texts(line: Line, columns: Sequence[list[Word]]) -> list[str]:
    """A table's row, with each cell in the nearest of the fullest row's `columns`, so that a blank shifts no other."""
    cells = _cells(line, [column[0].left for column in columns])
    texts = [" ".join(word.text for word in cell) for cell in cells]
    places = [min(range(len(columns)), key=lambda at: _offset(cell, columns[at])) for cell in cells]
    by_place = dict(zip(places, texts, strict=True))
    return [by_place.get(at, "") for at in range(len(columns))] if len(by_place) == len(texts) else texts


def _table_cells(lines: Sequence[Line]) -> list[list[list[Word]]]:
    """Each line's cells, if they line up with those of the table's other rows. Justified text has gaps that do not."""
    cells = [*map(_cells, lines)]
    in_table: set[int] = set()
    fullest: list[list[Word]] = []  # of the table's rows so far. Two rows may have their blanks in different columns.
    for at, (upper, lower) in enumerate(pairwise(cells)):
        fullest = max(upper, fullest, key=len) if at in in_table else upper
        fewer, more = sorted((fullest, lower), key=len)
        tolerance = 0.2 * lines[at].size
        if len(fewer) > 1 and all(any(_offset(cell, other) < tolerance for other in more) for cell in fewer[1:]):
            in_table |= {at, at + 1}
        elif (
            len(upper) == len(lower) > 1 and all(map(_overlap, upper, lower)) and len(lines[at].words) < 3 * len(upper)
        ):
            in_table |= {at, at + 1}  # a centred header above cells that are not
    return [row if at in in_table else [] for at, row in enumerate(cells)]


def _offset(cell: list[Word], other: list[Word]) -> float:
    """How far they are from lining up at the left, at the right or in the middle."""
    left = cell[0].left - other[0].left
    right = cell[-1].right - other[-1].right
    return min(abs(left), abs(right), abs(left + right) / 2)


def _overlap(cell: list[Word], other: list[Word]) -> bool:
    return cell[0].left < other[-1].right and other[0].left < cell[-1].right


def _in_columns(lines: Sequence[Line]) -> Iterator[Line]:
    """Where the halves of several lines are running text, first all the left halves, and then the right ones."""
    at = 0
    while at < len(lines):
        cells = _cells(lines[at])
        halves = [*_halves(lines[at:], cells[1][0].left - lines[at].size / 2)] if len(cells) == 2 else []
        columns = [[Line(half[side]) for half in halves if half[side]] for side in (0, 1)]
        if all(map(_is_running_text, columns)):
            yield from (*columns[0], *columns[1])
            at += len(halves)
        else:
            yield lines[at]
            at += 1


def _halves(lines: Sequence[Line], gutter: float) -> Iterator[tuple[list[Word], list[Word]]]:
    """The words on each side of the gutter, down to the first line that crosses it."""
    for line in lines:
        if any(cell[0].left < gutter < cell[-1].right for cell in _cells(line)) or len(_cells(line)) > 2:
            return
        yield [word for word in line.words if word.left < gutter], [word for word in line.words if word.left >= gutter]


def _is_running_text(lines: Sequence[Line]) -> bool:
    """Whether the lines are prose and not a table's cells: most are long, and begin in the middle of a sentence."""
    if len(lines) < 3 or fmean((line.right - line.left) / line.size for line in lines) < _NARROWEST_COLUMN:
        return False
    return fmean(line.text[0].islower() for line in lines) > 0.4 and any(". " in line.text for line in lines)


def _line_spacing(lines: Sequence[Line]) -> float:
    """The distance between the lines of a paragraph, which is among the page's smaller ones."""
    steps = sorted((upper.baseline - lower.baseline) / lower.size for upper, lower in pairwise(lines))
    steps = [step for step in steps if 0.9 < step < 2.6]
    return steps[len(steps) // 5] if steps else 1.2


def _blocks(lines: Sequence[Line], spacing: float) -> Iterator[list[Line]]:
    """The runs of lines that stand directly beneath each other, in one size."""
    block = [lines[0]]
    for upper, lower in pairwise(lines):
        is_next = 0 < (upper.baseline - lower.baseline) / lower.size < 1.2 * spacing
        if not (is_next and _is_same_size(upper.size, lower.size) and _overlap(upper.words, lower.words)):
            yield block
            block = []
        block.append(lower)
    yield block


def _paragraphs(block: Sequence[Line], body_size: float) -> Iterator[Paragraph]:
    size = block[0].size
    if size > _HEADING_SIZE * body_size and sum(len(line.text) for line in block) < _HEADING_CHARACTERS:
        yield Paragraph(WRAP.join(line.text for line in block), size, is_heading=True)
        return
    left = min(line.left for line in block)
    right = max(line.right for line in block)

    def is_full(line: Line, next_word_width: float) -> bool:
        room = line.left - left if _is_right_to_left(line.text) else right - line.right
        return right - left > _NARROWEST_COLUMN * size and room < next_word_width + size

    paragraph = _opening(block[0])
    for upper, lower in pairwise(block):
        word = lower.words[0]
        is_wrapped = is_full(upper, size if UNSPACED.search(word.text) else word.right - word.left)
        is_closed = _ends_sentence(upper.text)
        is_indented = lower.left > upper.left + 0.8 * size and not paragraph.is_item
        opening = _opening(lower)
        starts_item = opening.is_item and (paragraph.is_item or is_closed or not is_wrapped)
        if starts_item or (is_closed and (is_indented or not is_wrapped)):
            yield paragraph
            paragraph = opening
        else:
            # TeX leaves room for a word where that evens out the lines.
            is_nearly_full = upper.text[-1] in "-\u2010\xad" or is_full(upper, (right - left) / 4)
            is_mid_sentence = is_nearly_full and lower.text[0].islower()
            paragraph.text += (WRAP if is_wrapped or is_mid_sentence else "\n") + lower.text
    paragraph.fills_last_line = len(block) > 1 and is_full(block[-1], 4 * size)
    yield paragraph


def _opening(line: Line) -> Paragraph:
    bullet = _BULLET.match(line.text)
    text = f"- {line.text[bullet.end() :]}" if bullet else line.text
    return Paragraph(text, line.size, is_item=bool(bullet or _NUMBER.match(text)))


def _ends_sentence(text: str) -> bool:
    return bool(re.search(r"""[.!?:。！？؟]["'”’)\]」』）]*$""", text[-8:]))


def _is_same_size(size: float, other: float) -> bool:
    return abs(size - other) < 0.08 * size


def _is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text[:3])
