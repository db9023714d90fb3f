"""Take the running headers, footers and page numbers off a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from core.data.formats.pdf.pages import Line, Page

_MARGIN_SHARE = 0.15  # of the page's height
_USUAL_MARGIN_SHARE = 0.095
_EDGE_SHARE = 0.045
_MOST_LINES = 3
_GAP = 1.8  # A header stands at least this many font sizes from the text.
_PAGE_NUMBER = re.compile(r"[-–—(\[ ]*((?i:page) )?(\d{1,3}|[ivx]{1,5})( ?(/|of) ?\d+)?[-–—)\] ]*")


def without_margins(pages: Sequence[Page], body_size: float) -> list[list[Line]]:
    """Each page's lines, without those at its top or bottom that other pages have in the same place."""
    outer = [[*_outer_lines(page.lines, body_size)] for page in pages]
    counts = Counter(key for at, lines in enumerate(outer) for key in {k for line in lines for k in _keys(line, at)})
    kept = []
    for at, page in enumerate(pages):
        running = {
            id(line)
            for line in outer[at]
            if _is_running_by_itself(line, body_size)
            or any(counts[key] >= _fewest_pages(line) for key in _keys(line, at))
        }
        kept.append([line for line in page.lines if id(line) not in running])
    return kept


def _fewest_pages(line: Line) -> int:
    """On how many pages a line must be to count as running. Where the text may begin, two can agree by chance."""
    return 2 if line.margin_share < _USUAL_MARGIN_SHARE else 3


def _is_running_by_itself(line: Line, body_size: float) -> bool:
    """A page number; or small print at the very edge, such as the date and the address that a browser adds."""
    is_at_the_edge = line.margin_share < _EDGE_SHARE and line.size < 0.9 * body_size
    return line.is_artifact or is_at_the_edge or bool(_PAGE_NUMBER.fullmatch(line.text))


def _outer_lines(lines: Sequence[Line], body_size: float) -> Iterator[Line]:
    """The few lines at the top, and those at the bottom, that a gap sets apart and that are no headings."""
    upwards = sorted(lines, key=lambda line: line.baseline)
    for inwards in (upwards, upwards[::-1]):
        for count, line in enumerate(inwards[:_MOST_LINES], 1):
            if line.margin_share > _MARGIN_SHARE or line.size > 1.15 * body_size:
                break
            if count == len(inwards) or abs(inwards[count].baseline - line.baseline) > _GAP * line.size:
                yield from inwards[:count]
                break


def _keys(line: Line, page: int) -> set[tuple[object, ...]]:
    """What it shares with a running line of another page: its text, but for a number that counts the pages."""
    place = round(line.baseline / 4)
    without_roman_number = re.sub(r"^[ivx]+ | [ivx]+$", "", line.text)  # as a preface is counted
    keys: set[tuple[object, ...]] = {(place, without_roman_number)}
    for number in re.finditer(r"\d{1,5}", line.text):
        keys.add((place, line.text[: number.start()], int(number[0]) - page, line.text[number.end() :]))
    return keys
