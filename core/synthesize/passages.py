"""Cut documents into passages: whole paragraphs where they fit, across pages, and anew at a heading."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.synthesize.seed_data import Text

_HEADING = re.compile(r"(#{1,6})\s+(.+)")
_BLOCK = re.compile(r"\n\s*\n|\n(?=#{1,6}\s)")
_SENTENCE = re.compile(
    r".+?(?:(?<![A-Z])[.!?।؟][\"')\]\u201d]*\s+(?![a-z\d])|[。！？]|\n(?=\s*(?:[-*|]|\d+\.))|$)", re.DOTALL
)
_CONTENTS_LINE = re.compile(r"(\.\s?){5,}\s*\d+")
_FEWEST_BYTES = 60  # of a passage's letters
_SHORT_SHARE = 0.2  # A section with less of the longest passage shares one with the next.


class Sentence(NamedTuple):
    text: str  # with the white space after it
    row: int  # its page, section or line
    is_heading: bool = False


@dataclass(frozen=True)
class Passage:
    file: str
    headings: tuple[str, ...]  # of the sections in which it begins, the outermost first
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        """With the headings above it, which often name what its sentences are about."""
        body = "".join(sentence.text for sentence in self.sentences).strip()
        return "\n\n".join([*self.headings, body])

    @property
    def statements(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if not sentence.is_heading]


def passages_of(texts: Sequence[Text], longest: int) -> list[Passage]:
    """The passages that have enough prose to ask about. `longest` is in characters, without the headings above."""
    documents: list[list[Text]] = []
    for text in texts:
        if not (text.continues and documents):
            documents.append([])
        documents[-1].append(text)
    passages = (passage for document in documents for passage in _cut(document, longest))
    return [*{passage.text: passage for passage in passages if _is_prose(passage)}.values()]


def _cut(document: list[Text], longest: int) -> Iterator[Passage]:
    headings: dict[int, str] = {}  # by their level
    above: tuple[str, ...] = ()
    sentences: list[Sentence] = []
    for piece in _pieces(document, longest):
        size = sum(len(sentence.text) for sentence in sentences)
        heading = _HEADING.match(piece[0].text) if piece[0].is_heading else None
        is_full = size + len("".join(sentence.text for sentence in piece).rstrip()) > longest
        if sentences and (is_full or (heading and size >= _SHORT_SHARE * longest)):
            while sentences and sentences[-1].is_heading:
                sentences.pop()
            yield Passage(document[0].file, above, tuple(sentences))
            sentences = []
        if heading:
            level = len(heading[1])
            headings = {own: text for own, text in headings.items() if own < level} | {level: heading[0][:200]}
        if not sentences:
            above = tuple(headings.values())
        if sentences or not heading:
            sentences += piece
    yield Passage(document[0].file, above, tuple(sentences))


def _pieces(document: list[Text], longest: int) -> Iterator[list[Sentence]]:
    """What stays together: a heading, a paragraph that fits a passage, or else a sentence."""
    for text in document:
        in_code = False
        for block in _BLOCK.split(text.content):
            if not in_code and (heading := _HEADING.match(block)):
                yield [Sentence(f"{heading[0]}\n\n", text.row, is_heading=True)]
                block = block[heading.end() :]
            in_code ^= block.count("```") % 2 == 1
            if not block.strip():
                continue
            parts = [part for sentence in _SENTENCE.findall(block.strip()) for part in _wrapped(sentence, longest)]
            parts[-1] += "\n\n"
            sentences = [Sentence(part, text.row) for part in parts]
            yield from [sentences] if len(block) <= longest else ([sentence] for sentence in sentences)


def _wrapped(sentence: str, longest: int) -> list[str]:
    if len(sentence) <= longest:
        return [sentence]
    return textwrap.wrap(sentence, longest, replace_whitespace=False, drop_whitespace=False)


def _is_prose(passage: Passage) -> bool:
    """Not a title page, a table of contents or a page of figures."""
    body = "".join(sentence.text for sentence in passage.statements)
    letters = "".join(filter(str.isalpha, body))
    is_contents = len(_CONTENTS_LINE.findall(body)) >= 3
    return len(letters.encode()) >= _FEWEST_BYTES and 4 * len(letters) >= len(body) and not is_contents
