"""Plain text and Markdown, as rows with one column, `text`. A row's number is the line on which it starts."""

import re
from collections.abc import Callable, Iterable, Iterator

from core.data.rows import MAX_ROW_CHARACTERS, Reading, Row


def text_rows(reading: Reading) -> Iterator[Row]:
    """A row for each paragraph; for each line, where no blank line parts the text."""
    with reading.text() as file:
        has_paragraphs = re.search(r"\n\s*\n", file.read(2**20).strip())
        file.seek(0)
        yield from _passages(reading.lines(file), reading, lambda line: line.isspace() or not has_paragraphs)


def markdown_rows(reading: Reading) -> Iterator[Row]:
    """A row for each section. A heading with nothing beneath it stays with the next one."""
    fence, has_body = "", False

    def starts_section(line: str) -> bool:
        nonlocal fence, has_body
        if mark := re.match(r" {0,3}(`{3,}|~{3,})", line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        is_heading = not fence and bool(re.match(r"#{1,6}\s", line))
        starts, has_body = is_heading and has_body, not is_heading and (has_body or not line.isspace())
        return starts

    with reading.text() as file:
        yield from _passages(reading.lines(file), reading, starts_section)


def _passages(lines: Iterable[str], reading: Reading, starts_new: Callable[[str], bool]) -> Iterator[Row]:
    passage: list[str] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        if starts_new(line) and passage:
            yield Row(first, {"text": "".join(passage).rstrip()})
            passage = []
        if not passage:
            first, size = number, 0
        if passage or not line.isspace():
            passage.append(line)
            if (size := size + len(line)) > MAX_ROW_CHARACTERS:
                raise reading.too_large(first)
    if passage:
        yield Row(first, {"text": "".join(passage).rstrip()})
