"""Decode a text file in the encoding that chardet finds, or ask where it is unsure."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, TextIO

import chardet

from core.locale import phrase
from core.problems import Choice, Problem, UserError

_WESTERN = "cp1252"  # Latin letters score low in every encoding, and this one is the commonest by far.
# In order of preference, for those that give the same text.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "iso8859-2", "koi8-r"),
    *("cp866", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949", "cp850", "mac-roman"),
)
_SCANNED_BYTES = 16 * 2**20
_SAMPLE_BYTES = 200_000
_RIVAL_SHARE = 0.9  # A second reading with this share of the best one's confidence puts that in doubt.
_OFFERED_SHARE = 0.3
_MOST_CHOICES = 6
# A short legacy word may be valid UTF-8 by accident, but never with an accent after a small letter, typographic
# punctuation, a byte order mark, an emoji, or a long run.
_MEANT_AS_UTF8 = re.compile(rb"[a-z][\xc2-\xde]|\xe2\x80|\xef\xbb\xbf|\xf0\x9f|[\x80-\xff]{16}")

Lines = dict[int, bytes]  # by their numbers
Answer = Callable[[str], tuple[str, ...]]  # gives the overrides that name an encoding


class _Reading(NamedTuple):
    encoding: str
    confidence: float


@contextmanager
def decoded(
    file: BinaryIO, name: str, option: str | None = None, encoding: str | None = None, answer: Answer | None = None
) -> Iterator[TextIO]:
    """The file as text, with line ends as "\\n". `encoding` is used if the file is not in Unicode.

    Without `answer` there is no question, and doubt refuses the file.
    """
    lines = _telling_lines(file)
    readings = _readings(lines) if lines else [_Reading("ascii", 1.0)]
    best = readings[0].encoding if readings else None
    if best == "ascii":
        encoding = encoding or "utf-8-sig"
    elif best and best.startswith("utf"):
        encoding = "utf-8-sig" if best == "utf-8" else best
    else:
        _refuse_if_partly_utf8(lines, name, option)
        if not encoding and not _is_sure(readings):
            raise UserError(_question(readings, lines, name, option, answer))
        encoding = encoding or best
    file.seek(0)
    try:
        yield io.TextIOWrapper(file, encoding)
    except UnicodeError as error:
        values = {"line": _line_of(file, error), "encoding": str(encoding).removesuffix("-sig")}
        raise UserError(Problem("bad_encoding", option, file=name, **values)) from None


def _telling_lines(file: BinaryIO) -> Lines:
    """The lines of the file's start that are not plain ASCII. In UTF-16 or UTF-32, that is all of them."""
    start = file.read(_SCANNED_BYTES) + file.readline(_SCANNED_BYTES)
    return {number: line for number, line in enumerate(start.split(b"\n"), 1) if not line.isascii() or b"\0" in line}


def _readings(lines: Lines) -> list[_Reading]:
    """The encodings that fit, from the likeliest. Those that give the same text count as one."""
    sample = b"\n".join(lines.values())
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=_SAMPLE_BYTES, include_encodings=_CANDIDATES, compat_names=False
    )
    by_text: dict[str, dict[str, float]] = {}
    for guess in guesses:
        if encoding := guess["encoding"]:
            by_text.setdefault(sample[:_SAMPLE_BYTES].decode(encoding, "replace"), {})[encoding] = guess["confidence"]
    return [_Reading(min(alike, key=_CANDIDATES.index), max(alike.values())) for alike in by_text.values()]


def _is_sure(readings: list[_Reading]) -> bool:
    if not readings:
        return False
    best, *others = readings
    has_rival = any(other.confidence >= _RIVAL_SHARE * best.confidence for other in others)
    return not has_rival and (best.confidence >= chardet.MINIMUM_THRESHOLD or best.encoding == _WESTERN)


def _refuse_if_partly_utf8(lines: Lines, name: str, option: str | None) -> None:
    """Refuse a file whose lines are in two encodings, since either would garble some."""
    others = {number: line for number, line in lines.items() if line.decode(errors="replace").encode() != line}
    if others and any(number not in others and _MEANT_AS_UTF8.search(line) for number, line in lines.items()):
        first = min(others)
        text = others[first].decode(errors="replace")
        sample = _around(text, text.find("\ufffd"))
        raise UserError(Problem("mixed_encodings", option, file=name, line=first, sample=sample, count=len(others)))


def _question(readings: list[_Reading], lines: Lines, name: str, option: str | None, answer: Answer | None) -> Problem:
    """Offer the likely encodings, each with the line on which the most of them differ."""
    if not readings:
        return Problem("not_text", option, file=name)
    if not answer:
        return Problem("not_unicode", option, file=name, line=min(lines))
    likely = [reading for reading in readings if reading.confidence >= _OFFERED_SHARE * readings[0].confidence]
    offered = [one.encoding for one in readings if one in likely[:_MOST_CHOICES] or one.encoding == _WESTERN]
    versions = ([line.decode(encoding, "replace") for encoding in offered] for line in [*lines.values()][:200])
    texts = max(versions, key=lambda version: len({*version}))
    at = next((at for at, letters in enumerate(zip(*texts, strict=False)) if len({*letters}) > 1), 0)
    choices = [
        Choice(phrase("file_choices.encoding", encoding=encoding), answer(encoding), _around(text, at))
        for encoding, text in zip(offered, texts, strict=True)
    ]
    return Problem("which_encoding", option, file=name).asking(choices)


def _around(text: str, at: int) -> str:
    start = max(at - 40, 0)
    return text[start : start + 120].strip()


def _line_of(file: BinaryIO, error: UnicodeError) -> int:
    """The number of the line at which decoding failed, which is within the chunk that was read last."""
    unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
    position = file.tell() - unread
    file.seek(0)
    return 1 + sum(file.read(min(2**20, position - at)).count(b"\n") for at in range(0, position, 2**20))
