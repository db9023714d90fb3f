"""Join the lines that a page's width has broken, and the words that were hyphenated there."""

import re
from collections import Counter
from collections.abc import Iterable

import regex

WRAP = "\v"  # marks where a line was wrapped
# Scripts that put no spaces between words, with their punctuation
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3000-\u30ff\uff00-\uffef]"
)
_WORD = r"[^\W\d_]+"
_BROKEN = re.compile(rf"(?<![^\W\d_])({_WORD})[-\u2010]{WRAP}({_WORD})")

# After a hyphen that stands for a word's second half: "pre- and post-war", "Ein- und Ausgang"
_SUSPENDED = re.compile(
    rf"(?<=[^\W\d_][-\u2010]){WRAP}(?=(?:and|or|to) {_WORD}[-\u2010][^{WRAP}]|(?:und|oder|och|og) )"
)
_SHORTEST_TELLING_PART = 4  # Shorter words are also many a word's first syllable: in-formation, the-ory.


class Unwrapper:
    """Joins wrapped lines. The document's own words decide whether a line's last hyphen stays, as in "well-known"."""

    def __init__(self, texts: Iterable[str]) -> None:
        whole = " ".join(texts).lower()
        unbroken = _BROKEN.sub(" ", whole)
        self._words = Counter(re.findall(_WORD, unbroken))
        self._compounds = Counter(re.findall(rf"(?<![^\W\d_])(?=({_WORD})[-\u2010]({_WORD}))", unbroken))
        self._hyphenates = any(start + end in self._words for start, end in _BROKEN.findall(whole))

    def unwrapped(self, text: str) -> str:
        text = _BROKEN.sub(self._mended, _SUSPENDED.sub(" ", text.replace(f"\xad{WRAP}", "")))
        return re.sub(f"(?<=(.)){WRAP}(?=(.))", _space_between, text).replace(WRAP, " ").replace("\u2010", "-")

    def _mended(self, broken: re.Match[str]) -> str:
        start, end = broken.groups()
        around = broken.string[broken.start() - 1 : broken.start()] + broken.string[broken.end() : broken.end() + 1]
        is_chained = any(hyphen in around for hyphen in "-\u2010")
        return f"{start}-{end}" if self._is_compound(start, end, is_chained) else start + end

    def _is_compound(self, start: str, end: str, is_chained: bool) -> bool:
        """Whether the hyphen belongs to the word. It does in one that `is_chained` to others, as in "up-to-date"."""
        if start[-1].isupper() != end[0].isupper() or len(start) == 1:
            return True
        start = start.lower()
        end = end.lower()
        if self._words[start + end] or self._compounds[start, end]:
            return self._compounds[start, end] > self._words[start + end]
        known = [part for part in (start, end) if part in self._words]
        if is_chained or len(known) == 2:
            return True
        return not self._hyphenates and any(len(part) >= _SHORTEST_TELLING_PART for part in known)


def _space_between(wrap: re.Match[str]) -> str:
    before, after = wrap.groups()
    ends_in_dash = before in "-\u2010–—/" and wrap.string[max(wrap.start() - 2, 0)] != " "
    return "" if ends_in_dash or UNSPACED.match(before) or UNSPACED.match(after) else " "
