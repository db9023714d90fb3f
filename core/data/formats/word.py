"""A Word document (.docx), as it reads with all its tracked changes accepted. A row is a section under its heading."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from core.data.formats.prose import Block, as_typed, joined, section_rows, table_blocks
from core.data.formats.workbook import COMPOUND_FILE, ENCRYPTED_STREAM
from core.data.rows import DataFile, Row
from core.files import open_bytes

_MAX_BYTES = 2**30
_ALWAYS_ALLOWED_BYTES = 32 * 2**20
_MAX_RATIO = 100  # of the unpacked size to the file's. All of it is held in memory.
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # repeats a text box, for old Words
_NOT_SHOWN = {_FALLBACK, *(_W + tag for tag in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))}
_CHARACTERS = {_W + "tab": "\t", _W + "ptab": "\t", _W + "br": "\n", _W + "cr": "\n", _W + "noBreakHyphen": "-"}
_NOTES = {_W + "footnoteReference": "footnote", _W + "endnoteReference": "endnote"}
_BODY_LEVEL = 9  # the outline level of text that is no heading

Element = Any  # lxml's


def word_rows(data_file: DataFile) -> Iterator[Row]:
    import docx

    with open_bytes(data_file.path) as file:
        content = file.read(_MAX_BYTES + 1)
    _refuse_unreadable(content, data_file)
    try:
        document = docx.Document(io.BytesIO(content))
        blocks = [*_WordText(document).blocks(document.element)]
    except (SyntaxError, RuntimeError, AttributeError) as error:  # broken XML, a locked part, or a part of another kind
        raise ValueError(error) from None
    if document.element.find(f".//{_W}altChunk") is not None:
        data_file.warn("embedded_document")
    yield from section_rows(blocks, data_file)


def _refuse_unreadable(content: bytes, data_file: DataFile) -> None:
    if content.startswith(COMPOUND_FILE):
        raise data_file.error("password_protected" if ENCRYPTED_STREAM in content else "old_word_file")
    limit = min(_MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * len(content)))
    if len(content) > limit or sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > limit:
        raise data_file.error("document_too_large", limit=f"{limit / 2**20:,.0f} MiB")


def _value(element: Element, path: str) -> str | None:
    """The `val` of the element at a path such as `pPr/pStyle`. A switch without one is on."""
    found = element.find("/".join(_W + tag for tag in path.split("/")))
    return None if found is None else found.get(_W + "val", "1")


def _is_on(element: Element, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _is_shown(element: Element) -> bool:
    """Whether an element is not deleted, hidden, or a content control's prompt to type."""
    if element.tag == _W + "r":
        return not _is_on(element, "rPr/vanish")
    if element.tag == _W + "sdt":
        return not _is_on(element, "sdtPr/showingPlcHdr")
    if element.tag == _W + "tr":
        return not _is_on(element, "trPr/del")
    return element.tag not in _NOT_SHOWN


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    """The shown elements with these tags, through whatever wraps them, such as content controls and insertions."""
    for child in filter(_is_shown, element):
        if child.tag in tags:
            yield child
        else:
            yield from _outermost(child, *tags)


class _WordText:
    """Walks a document's XML, since python-docx's own `text` leaves out insertions, text boxes and content controls."""

    def __init__(self, document: Any) -> None:
        from docx.oxml import parse_xml

        parts = {link.reltype.rpartition("/")[2]: link for link in document.part.rels.values() if not link.is_external}

        def by_id(part: str, tag: str, key: str) -> dict[str | None, Element]:
            found = parse_xml(parts[part].target_part.blob).findall(_W + tag) if part in parts else ()
            return {element.get(_W + key): element for element in found}

        self._styles = by_id("styles", "style", "styleId")
        self._lists = by_id("numbering", "num", "numId")
        self._list_formats = by_id("numbering", "abstractNum", "abstractNumId")
        self._notes = {kind: by_id(kind + "s", kind, "id") for kind in _NOTES.values()}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)  # each list's last number at each level

    def blocks(self, container: Element) -> Iterator[Block]:
        carried = ""  # from a paragraph whose end was deleted
        for element in _outermost(container, _W + "p", _W + "tbl"):
            if element.tag == _W + "tbl":
                yield from self._table(element)
                continue
            asides: list[Element] = []
            text = carried + "".join(self._pieces(element, asides))
            carried = text if _is_on(element, "pPr/rPr/del") else ""
            if not carried:
                yield from self._paragraph(element, as_typed(text).strip())
            for aside in asides:
                yield from self.blocks(aside)
        if carried := as_typed(carried).strip():
            yield Block(carried)

    def _pieces(self, paragraph: Element, asides: list[Element]) -> Iterator[str]:
        """A paragraph's text. Its text boxes and notes are appended to `asides`."""
        for element in _outermost(paragraph, _W + "t", _MATH_TEXT, _W + "txbxContent", *_CHARACTERS, *_NOTES):
            if element.tag == _W + "txbxContent":
                asides.append(element)
            elif element.tag in _NOTES:
                note = self._notes[_NOTES[element.tag]].pop(element.get(_W + "id"), None)
                asides.extend([] if note is None else [note])
            else:
                yield _CHARACTERS.get(element.tag) or element.text or ""

    def _paragraph(self, paragraph: Element, text: str) -> Iterator[Block]:
        styles = self._styles_of(paragraph)
        names = [(_value(style, "name") or "").lower() for style in styles]
        if not text or any(re.fullmatch(r"toc (\d|heading)", name) for name in names):
            return

        def inherited(path: str) -> str | None:
            return next(filter(None, (_value(owner, path) for owner in (paragraph, *styles))), None)

        level = int(inherited("pPr/outlineLvl") or _BODY_LEVEL)
        named_levels = [int(found[1]) for name in names if (found := re.fullmatch(r"heading (\d)", name))]
        if named_levels:
            yield Block(text, named_levels[0])
        elif level < _BODY_LEVEL:
            yield Block(text, level + 1)
        elif "title" in names:
            yield Block(text, 1)
        elif (list_id := inherited("pPr/numPr/numId")) in self._lists:
            depth = min(int(inherited("pPr/numPr/ilvl") or 0), 8)
            yield Block(f"{'  ' * depth}{self._marker(list_id, depth)} {text}", is_item=True)
        else:
            yield Block(text)

    def _styles_of(self, paragraph: Element) -> list[Element]:
        """Its style, and those that it is based on."""
        styles: list[Element] = []
        style = self._styles.get(_value(paragraph, "pPr/pStyle"))
        while style is not None and style not in styles:
            styles.append(style)
            style = self._styles.get(_value(style, "basedOn"))
        return styles

    def _marker(self, list_id: str | None, depth: int) -> str:
        """A dash, or the item's number. Word stores no numbers, so they are counted."""
        formats = self._list_formats.get(_value(self._lists[list_id], "abstractNumId"))
        level = None if formats is None else formats.find(f"{_W}lvl[@{_W}ilvl='{depth}']")
        counts = self._counts[list_id] = {at: count for at, count in self._counts[list_id].items() if at <= depth}
        if level is None or _value(level, "numFmt") in ("bullet", "none"):
            return "-"
        counts[depth] = counts[depth] + 1 if depth in counts else int(_value(level, "start") or 1)
        return f"{counts[depth]}."

    def _table(self, table: Element) -> list[Block]:
        """A table's blocks. One of a single column only frames its text. A cell merged downwards is in each row."""
        rows = [[*_outermost(row, _W + "tc")] for row in _outermost(table, _W + "tr")]
        if all(len(row) <= 1 for row in rows):
            return [block for row in rows for cell in row for block in self.blocks(cell)]
        texts: list[list[str]] = []
        for row in rows:
            above = texts[-1] if texts else []
            cells: list[str] = []
            for cell in row:
                continues = _value(cell, "tcPr/vMerge") not in (None, "restart") and len(cells) < len(above)
                cells.append(above[len(cells)] if continues else joined([*self.blocks(cell)]))
                cells += [""] * (min(int(_value(cell, "tcPr/gridSpan") or 1), 63) - 1)
            texts.append(cells)
        return table_blocks(texts)
