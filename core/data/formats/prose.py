"""What the readers of PDF, Word and HTML share: their text is written as Markdown, in rows with one column, `text`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from core.data.rows import MAX_ROW_CHARACTERS, DataFile, Row

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffc]")
# Forms of letters that only typesetting uses: ligatures, Arabic's joined shapes, and radicals in place of ideographs.
_TYPESET = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")


class Block(NamedTuple):
    """A paragraph, a heading, a list's item or a table."""

    text: str
    heading_level: int = 0
    is_item: bool = False

    @property
    def markdown(self) -> str:
        return f"{'#' * min(self.heading_level, 6)} {one_line(self.text)}" if self.heading_level else self.text


def as_typed(text: str) -> str:
    """The text as one would type it: without ligatures, soft hyphens and spaces of special widths."""
    text = _TYPESET.sub(lambda form: unicodedata.normalize("NFKC", form[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", re.sub("[\xa0\u2000-\u200a\u202f]", " ", text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def table_blocks(rows: Iterable[Sequence[str]]) -> list[Block]:
    """A table as one block, without its empty rows; none if all are empty."""
    lines = [table_row(cells) for cells in rows if any(map(str.strip, cells))]
    return [Block("\n".join(lines))] if lines else []


def joined(blocks: Sequence[Block]) -> str:
    """The blocks as Markdown, parted by a blank line; but the items of a list only by a line break."""
    parts = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before:
            parts.append("\n" if before.is_item and block.is_item else "\n\n")
        parts.append(block.markdown)
    return "".join(parts)


def section_rows(blocks: Iterable[Block], data_file: DataFile) -> Iterator[Row]:
    """A row for each section, numbered from 1. A heading with nothing beneath it stays with the next one."""
    sections: list[list[Block]] = []
    for block in blocks:
        if not sections or (block.heading_level and not sections[-1][-1].heading_level):
            sections.append([])
        sections[-1].append(block)
    if not sections:
        raise data_file.error("document_has_no_text")
    for number, section in enumerate(sections, 1):
        text = joined(section)
        if len(text) > MAX_ROW_CHARACTERS:
            raise data_file.row_too_large(number)
        yield Row(number, {"text": text})
