"""The lines of a PDF's pages, with their places. This is the only module that calls PDFium."""

import ctypes
import math
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

UNMAPPED = "\ufffd"  # stands for a glyph of which the font does not say what character it is
_LINE_END_HYPHEN = 2  # PDFium's code for it
_PDFIUM = threading.Lock()  # It is not thread-safe, even across documents, so all is closed before this is released.


class LockedPdf(Exception):
    """It cannot be opened without a password."""


class Word(NamedTuple):
    """A word and its place in points, turned so that the text runs from left to right. `baseline` grows upwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    quarter_turns: int


@dataclass
class Line:
    words: list[Word]
    margin_share: float = 0.5  # how far it is from the page's top or bottom, as a share of the page's height
    is_artifact: bool = False  # The file marks it as no part of the content.

    def __post_init__(self) -> None:
        longest = max(self.words, key=lambda word: len(word.text))
        self.text = " ".join(word.text for word in self.words)
        self.left = min(word.left for word in self.words)
        self.right = max(word.right for word in self.words)
        self.baseline = longest.baseline
        # Code within a sentence is set smaller, and an initial larger.
        self.size = max(word.size for word in self.words if len(word.text) > 2 or word is longest)


@dataclass
class Page:
    lines: list[Line] = field(default_factory=list)  # in the order in which the file draws them
    picture_share: float = 0  # of its area. Only known of a page with little text.
    is_damaged: bool = False


def read_pages(file: BinaryIO) -> list[Page]:
    """The lines of each page. Raises `LockedPdf`, or `ValueError` if it is no PDF.

    A password that only limits printing or editing is no lock.
    """
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise LockedPdf from None
            raise ValueError("it is not a whole PDF") from None
        with document:
            return [_read_page(document, index) for index in range(len(document))]


def _read_page(document: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            lines = [*_lines(text, page.get_bbox())]
            return Page(lines, _picture_share(page) if len(lines) < 10 else 0)
    except pdfium.PdfiumError:
        return Page(is_damaged=True)


def _picture_share(page: pdfium.PdfPage) -> float:
    """The share of a page that pictures cover. Letters that were turned into outlines count as all of it."""
    area = outlines = 0.0
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if drawn.type == raw.FPDF_PAGEOBJ_PATH:
            outlines += raw.FPDFPath_CountSegments(drawn)
            continue
        left, bottom, right, top = drawn.get_bounds()
        container = drawn.container
        size = (right - left) * (top - bottom)
        while container:
            a, b, c, d, _, _ = container.get_matrix().get()
            size *= abs(a * d - b * c)
            container = container.container
        area += size
    return 1 if outlines > 2000 else area / max(page.get_width() * page.get_height(), 1)


def _lines(text: pdfium.PdfTextPage, page_box: tuple[float, float, float, float]) -> Iterator[Line]:
    groups: list[tuple[int, list[Word]]] = []  # each line's first character, and its words
    for characters, first, last, is_after_space in _runs(text):
        if not (word := _word(text, characters, first, last)):
            continue
        before = groups[-1][1][-1] if groups else None
        if not before or not _on_one_line(before, word):
            groups.append((first, [word]))
        elif is_after_space or word.left - before.right > 0.15 * word.size:
            groups[-1][1].append(word)
        else:  # It is raised or lowered.
            is_power = before.text[-1].isdigit() and word.baseline > before.baseline + 1 and not word.text[0].isalpha()
            groups[-1][1][-1] = before._replace(text=before.text + "^" * is_power + word.text, right=word.right)
    for first, words in groups:
        _, bottom, _, top = _turned_box(page_box, words[0].quarter_turns)
        height = (words[0].baseline - bottom) / max(top - bottom, 1)
        if 0 <= height <= 1:
            yield Line(words, min(height, 1 - height), _is_artifact(text, first))


def _on_one_line(before: Word, word: Word) -> bool:
    is_level = abs(word.baseline - before.baseline) < 0.6 * max(word.size, before.size)
    return is_level and word.quarter_turns == before.quarter_turns


def _runs(text: pdfium.PdfTextPage) -> Iterator[tuple[str, int, int, bool]]:
    """Each run of characters between spaces and line breaks: its text, first and last index, and if after a space."""
    handle = text.raw
    run: list[str] = []
    is_after_space = False
    count = text.count_chars()
    for index in range(count + 1):
        code = raw.FPDFText_GetUnicode(handle, index) if index < count else ord("\n")
        is_unmapped = code > 0x10FFFF or (index < count and raw.FPDFText_HasUnicodeMapError(handle, index) == 1)
        ends_line = code == _LINE_END_HYPHEN and not is_unmapped
        character = UNMAPPED if is_unmapped and code != ord(" ") else "-" if ends_line else chr(code)
        is_space = character.isspace()
        if run and run[-1].isdigit() and (character.isdigit() or character in "-−") and _is_raised(text, index):
            yield _paired(run), index - len(run), index - 1, is_after_space
            run = []
            is_after_space = False
        if not is_space:
            run.append(UNMAPPED if unicodedata.category(character) in ("Cc", "Co", "Cn") else character)
        if run and (is_space or ends_line):
            last = index - is_space
            yield _paired(run), last - len(run) + 1, last, is_after_space
            run = []
            is_after_space = False
        is_after_space |= is_space and character not in "\r\n"


def _paired(characters: list[str]) -> str:
    """Join the characters, of which PDFium gives one beyond the BMP as two surrogates."""
    return "".join(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_raised(text: pdfium.PdfTextPage, index: int) -> bool:
    """Whether a character stands off the baseline of the one before it, as the 3 in 10³ does."""
    (x, y), (last_x, last_y) = _origin(text, index), _origin(text, index - 1)
    return min(abs(x - last_x), abs(y - last_y)) > 1


def _origin(text: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    return x.value, y.value


def _word(text: pdfium.PdfTextPage, characters: str, first: int, last: int) -> Word | None:
    """A run of characters with its place. None for slanting text, which is a watermark."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, first, matrix)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    if abs(turns - round(turns)) > 0.15:
        return None
    quarter_turns = round(turns) % 4
    boxes = [_turned_box(text.get_charbox(index, loose=True), quarter_turns) for index in {first, last}]
    x, y = _origin(text, first)
    baseline = _turned_box((x, y, x, y), quarter_turns)[1]
    size = abs(raw.FPDFText_GetFontSize(text, first)) * math.hypot(matrix.c, matrix.d)
    left = min(box[0] for box in boxes)
    right = max(box[2] for box in boxes)
    return Word(characters, left, right, baseline, max(size, 1), quarter_turns)


def _turned_box(box: tuple[float, float, float, float], quarter_turns: int) -> tuple[float, float, float, float]:
    left, bottom, right, top = box
    for _ in range(quarter_turns):
        left, bottom, right, top = bottom, -right, top, -left
    return left, bottom, right, top


def _is_artifact(text: pdfium.PdfTextPage, index: int) -> bool:
    drawn = raw.FPDFText_GetTextObject(text, index)
    name = (ctypes.c_ushort * 16)()
    length = ctypes.c_ulong()
    for at in range(raw.FPDFPageObj_CountMarks(drawn) if drawn else 0):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(drawn, at), name, len(bytes(name)), length)
        if bytes(name)[: length.value] == "Artifact\0".encode("utf-16-le"):
            return True
    return False
