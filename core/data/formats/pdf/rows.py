"""A PDF's text, as a row for each page. A page that is a scan, or would be garbage, is a row with that reason."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from core.data.excerpts import first_few
from core.data.formats.pdf.layout import SENTENCE_END, Paragraph, paragraphs_of
from core.data.formats.pdf.margins import without_margins
from core.data.formats.pdf.pages import UNMAPPED, Line, LockedPdf, Page, read_pages
from core.data.formats.pdf.wrapping import WRAP, Unwrapper
from core.data.formats.prose import Block, as_typed, joined
from core.data.rows import DataFile, Row
from core.files import open_bytes
from core.locale import phrase

_SCANNED, _GARBLED, _DAMAGED = "page_scanned", "page_garbled", "page_damaged"  # keys under `reasons` in the locale
_STAMP_CHARACTERS = 120  # A scanner's or a court's stamp on a scan has fewer.
_MOST_UNMAPPED = 0.1
_FEWEST_LETTERS = 0.5


class _Text(NamedTuple):
    pages: dict[int, str]  # by their numbers
    faults: dict[int, str]  # the reason, for each page that cannot be read
    incomplete: list[int]  # the pages on which a few glyphs have no character


def pdf_rows(data_file: DataFile) -> Iterator[Row]:
    about = data_file.path.stat()
    try:
        text = _text_of(data_file.path, (about.st_size, about.st_mtime_ns, about.st_ctime_ns))
    except LockedPdf:
        raise data_file.error("password_protected") from None
    if not text.pages:
        faults = {*text.faults.values()}
        if faults == {_DAMAGED}:
            raise ValueError("none of its pages can be opened")
        raise data_file.error("pdf_garbled" if _GARBLED in faults else "pdf_scan" if faults else "document_has_no_text")
    if text.incomplete:
        data_file.warn("pdf_glyphs_left_out", pages=first_few(text.incomplete))
    for number in sorted(text.pages | text.faults):
        if number in text.faults:
            yield Row(number, {}, phrase(f"reasons.{text.faults[number]}"))
        else:
            yield Row(number, {"text": text.pages[number]})


@lru_cache(maxsize=32)
def _text_of(path: Path, stamp: tuple[int, ...]) -> _Text:
    """The text of each page. It is cached until the file's `stamp` changes, since a preview reads it several times."""
    with open_bytes(path) as file:
        pages = read_pages(file)
    body_size = _body_size(pages)
    by_page: dict[int, list[Paragraph]] = {}
    faults = {}
    for number, (page, lines) in enumerate(zip(pages, without_margins(pages, body_size), strict=True), 1):
        if fault := _fault(page, lines):
            faults[number] = fault
        elif lines:
            by_page[number] = paragraphs_of(lines, body_size)
    for number, following in pairwise(by_page):
        if following == number + 1:
            _finish_sentence(by_page[number], by_page[following], body_size)

    everything = [paragraph for paragraphs in by_page.values() for paragraph in paragraphs]
    unwrapper = Unwrapper(paragraph.text for paragraph in everything)
    heading_sizes = sorted({round(paragraph.size) for paragraph in everything if paragraph.is_heading}, reverse=True)

    def block(paragraph: Paragraph) -> Block:
        text = re.sub(" +", " ", as_typed(unwrapper.unwrapped(paragraph.text)).replace(UNMAPPED, "")).strip()
        level = heading_sizes.index(round(paragraph.size)) + 1 if paragraph.is_heading else 0
        return Block(text, level, paragraph.is_item)

    texts = {number: joined([each for each in map(block, found) if each.text]) for number, found in by_page.items()}
    incomplete = [number for number, found in by_page.items() if any(UNMAPPED in each.text for each in found)]
    return _Text({number: text for number, text in texts.items() if text}, faults, incomplete)


def _body_size(pages: Sequence[Page]) -> float:
    """The font size of most of the text."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[round(line.size, 1)] += len(line.text)
    return sizes.most_common(1)[0][0] if sizes else 1


def _fault(page: Page, lines: Sequence[Line]) -> str | None:
    text = "".join(word.text for line in lines for word in line.words)
    if page.is_damaged:
        return _DAMAGED
    if page.picture_share > (0.6 if text else 0) and len(text) < _STAMP_CHARACTERS:
        return _SCANNED
    if text.count(UNMAPPED) - sum(line.words[0].text == UNMAPPED for line in lines) > _MOST_UNMAPPED * len(text):
        return _GARBLED
    # A font with codes of its own, which claims a standard encoding, comes out as `!"#$%&`. Leaders do not count.
    text = re.sub(r"(\W|_)\1+", "", text)
    letters = sum(unicodedata.category(character)[0] in "LMN" for character in text)
    return _GARBLED if len(text) > 20 and letters < _FEWEST_LETTERS * len(text) else None


def _finish_sentence(page: list[Paragraph], following: list[Paragraph], body_size: float) -> None:
    """Move the rest of a sentence back to the page on which it starts, where footnotes may stand beneath it."""
    last = next((paragraph for paragraph in reversed(page) if paragraph.size > 0.92 * body_size), None)
    if not (last and following and last.runs_into(first := following[0])):
        return
    end = SENTENCE_END.search(first.text)
    cut = end.end() if end else len(first.text)
    last.text += WRAP + first.text[:cut]
    first.text = first.text[cut:].lstrip()
    if not first.text:
        del following[0]
