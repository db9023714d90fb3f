"""The text that a saved web page shows, without its navigation. A row is a section under its heading.

Nothing is fetched and no script is run.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from core.data.formats.prose import Block, as_typed, joined, section_rows, table_blocks
from core.data.rows import DataFile, Row
from core.files import open_bytes

_MAX_CHARACTERS = 100 * 2**20
_CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
# Browsers read these as the larger encodings that grew out of them.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030", "gbk": "gb18030"} | {
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
}
_NOT_TEXT = (
    "script, style, noscript, template, iframe, object, svg, canvas, audio, video, select, textarea, rt, rp, "
    "annotation, nav, dialog, button:not(h1 *, h2 *, h3 *, h4 *, h5 *, h6 *, dt *), "
    "[role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], [role=alertdialog], "
    ":is(header, footer, aside):not(main *, [role=main] *, article *, section *):not(:has(h1)), "
    "[hidden]:not([hidden=until-found]), [aria-hidden=true]:not(:has(main, article, h1)), "
    ".sr-only, .visually-hidden, .screen-reader-text, .headerlink, .mw-editsection, .breadcrumb, .breadcrumbs, "
    ".navheader, .navfooter"
)
_HIDES = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SHOWS = re.compile(r"(?<![\w-])(display\s*:\s*(?!none)\w|visibility\s*:\s*visible)", re.IGNORECASE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p", "pre", "section"),
    *("summary", "table", "td", "th", "tr", "ul"),
}
_SCRIPTS = {"sup": "^", "sub": "_"}
_MAX_SPAN = 100


def web_page_rows(data_file: DataFile) -> Iterator[Row]:
    encoding = data_file.settings.encoding or _declared_encoding(data_file)
    with replace(data_file, settings=replace(data_file.settings, encoding=encoding)).open_text() as file:
        source = file.read(_MAX_CHARACTERS + 1)
    if len(source) > _MAX_CHARACTERS:
        raise data_file.error("document_too_large", limit=f"{_MAX_CHARACTERS // 2**20} MiB")
    if source.startswith(("%PDF-", "PK\x03\x04")) or "\0" in source[:1024]:
        raise ValueError("it is not HTML")
    page = LexborHTMLParser(source)
    left_out = _hidden_by_style(page) | {node.mem_id for node in page.css(_NOT_TEXT)}
    mains = [node for node in page.css("main, [role=main]") if node.mem_id not in left_out]
    blocks = _PageText(left_out).read(mains[0]) if len(mains) == 1 else []
    if not blocks and page.body:
        blocks = _PageText(left_out).read(page.body)
    yield from section_rows(blocks, data_file)


def _declared_encoding(data_file: DataFile) -> str | None:
    """The charset that the page declares, unless that is Unicode, which the bytes themselves show."""
    with open_bytes(data_file.path) as file:
        declared = _CHARSET.search(file.read(2**14))
    with suppress(LookupError):
        name = codecs.lookup(declared[1].decode()).name if declared else "ascii"
        if not name.startswith(("utf", "ascii")):
            return _SUPERSETS.get(name, name)
    return None


def _hidden_by_style(page: LexborHTMLParser) -> set[int]:
    """The elements that their own style hides, or a rule in the page that no other rule contradicts."""
    hidden: set[int] = set()
    shown: set[int] = set()
    for sheet in page.css("style:not([media=print], noscript *)"):
        for selector, declarations, is_conditional in _style_rules(sheet.text()):
            hides = _HIDES.search(declarations)
            if (hides and not is_conditional) or (not hides and _SHOWS.search(declarations)):
                with suppress(SelectolaxError):  # a selector that only a browser knows
                    (hidden if hides else shown).update(node.mem_id for node in page.css(selector))
    hidden -= shown
    for node in page.css("[style]"):
        style = node.attributes["style"] or ""
        if _HIDES.search(style):
            hidden.add(node.mem_id)
        elif _SHOWS.search(style):
            hidden.discard(node.mem_id)
    return hidden


def _style_rules(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selector and declarations, and whether it lies within another, as in `@media print`."""
    selectors: list[str] = []
    parts = re.split(r"([{}])", re.sub(r"/\*.*?(\*/|\Z)", "", sheet, flags=re.DOTALL))
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            selectors.append(text.rpartition(";")[2].strip())
        elif selectors and (selector := selectors.pop()) and "::" not in selector:
            yield selector, text, bool(selectors)


def _number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if re.fullmatch("[0-9]{1,9}", value) else 1


@dataclass
class _List:
    next_number: int | None  # None for bullets


class _PageText:
    """Gathers the blocks beneath an element. It does not recurse, since unclosed tags nest without end."""

    def __init__(self, left_out: set[int]) -> None:
        self._left_out = left_out
        self._blocks: list[Block] = []
        self._pieces: list[str] = []
        self._lists: list[_List] = []
        self._marker = ""  # of an item that has no text yet
        self._heading_level = 0
        self._open_pres = 0

    def read(self, root: LexborNode) -> list[Block]:
        stack = [(child, True) for child in reversed([*root.iter(include_text=True)])]
        while stack:
            node, is_start = stack.pop()
            if not is_start:
                self._end(node)
            elif node.is_text_node:
                text = node.text_content or ""
                self._pieces.append(text if self._open_pres else re.sub(r"[ \t\r\n\f]+", " ", text))
            elif node.is_element_node and node.mem_id not in self._left_out and self._start(node):
                stack.append((node, False))
                stack += [(child, True) for child in reversed([*node.iter(include_text=True)])]
        self._flush()
        return self._blocks

    def _start(self, node: LexborNode) -> bool:
        """Open an element, and say whether its children are still to be read."""
        tag = node.tag or ""
        if tag in _BLOCK_TAGS and not self._open_pres:
            self._flush()
        if tag == "table" and (rows := self._data_rows(node)):
            for caption in node.css("caption"):
                self._blocks += _PageText(self._left_out).read(caption)
            self._blocks += table_blocks(rows)
            return False
        if tag == "br":
            self._pieces.append("\n")
        elif tag == "pre":
            self._open_pres += 1
        elif tag in _HEADINGS:
            self._heading_level = _HEADINGS[tag]
        elif tag in ("ul", "ol"):
            self._lists.append(_List(_number(node, "start") if tag == "ol" else None))
        elif tag == "li":
            self._marker = self._next_marker()
        elif tag in _SCRIPTS and self._pieces and self._pieces[-1][-1:].isdigit() and node.text()[:1].isdigit():
            self._pieces.append(_SCRIPTS[tag])  # 10<sup>3</sup> is not 103
        return True

    def _end(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if tag == "pre":
            self._open_pres -= 1
            if not self._open_pres:
                code = as_typed("".join(self._pieces)).strip("\n").rstrip()
                self._blocks += [Block(f"```\n{code}\n```")] if code else []
                self._pieces = []
        elif tag in _BLOCK_TAGS and not self._open_pres:
            self._flush()
        if tag in _HEADINGS:
            self._heading_level = 0
        elif tag in ("ul", "ol"):
            self._lists.pop()
        elif tag == "li":
            self._marker = ""

    def _next_marker(self) -> str:
        indent = "  " * min(len(self._lists) - 1, 8)
        if not self._lists or (number := self._lists[-1].next_number) is None:
            return f"{indent}- "
        self._lists[-1].next_number = number + 1
        return f"{indent}{number}. "

    def _flush(self) -> None:
        lines = (" ".join(line.split()) for line in as_typed("".join(self._pieces)).split("\n"))
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        self._pieces = []
        if text:
            marker = "" if self._heading_level else self._marker
            self._blocks.append(Block(marker + text, self._heading_level, is_item=bool(marker)))
            self._marker = ""

    def _data_rows(self, table: LexborNode) -> list[list[str]]:
        """The texts of a table's cells, with one that spans rows in each. None of a table that only lays out a page."""
        if table.attributes.get("role") == "presentation" or table.css_first("td table, td :is(h1, h2, h3, pre)"):
            return []
        rows: list[list[str]] = []
        spanning: dict[tuple[int, int], str] = {}  # by row and column
        for row in (row for part in self._children(table) for row in self._children(part) if row.tag == "tr"):
            cells: list[str] = []
            for cell in [*self._children(row), None]:
                while (len(rows), len(cells)) in spanning:
                    cells.append(spanning.pop((len(rows), len(cells))))
                if cell is not None:
                    text = joined(_PageText(self._left_out).read(cell))
                    texts = [text, *[""] * (min(_number(cell, "colspan"), _MAX_SPAN) - 1)]
                    for below in range(1, min(_number(cell, "rowspan"), _MAX_SPAN)):
                        spanning |= {(len(rows) + below, len(cells) + at): each for at, each in enumerate(texts)}
                    cells += texts
            rows.append(cells)
        return rows if any(len(cells) > 1 for cells in rows) else []

    def _children(self, node: LexborNode) -> list[LexborNode]:
        return [child for child in node.iter() if child.is_element_node and child.mem_id not in self._left_out]
