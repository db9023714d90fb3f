"""Whether two texts say the same. In doubt they do not: a copy that is missed costs less than a row that is lost."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

from core.data.repeats.words import CONTRAST_WORDS, capitalised, is_decisive, sentences_of, words_of

WORDS_A_CHANGE = 20  # A long text may differ in one word of this many,
_SENTENCE_WORDS_A_CHANGE = 10  # and each of its sentences in one of this many.
_LONGEST_SENTENCE = 300  # words. A longer one must be equal, since comparing takes quadratic time.
_MOST_TYPOS = 2
_FEWEST_WORDS_WITH_TYPO = 4
_TYPO_LENGTHS = range(4, 21)
_SHORTEST_WITH_WRONG_LETTER = 7  # Shorter words that differ in a letter are too often two words: horse, house.


class Prose(NamedTuple):
    text: str
    words: str  # its `words_of`, joined by spaces


def outline(words: Sequence[str]) -> str:
    """What stays of the words whatever typos they have: the first letter of each that is long enough for one."""
    return " ".join([word[0] if len(word) >= _TYPO_LENGTHS.start and word.isalpha() else word for word in words])


def differ_by_typos(first: str, second: str) -> bool:
    """Whether the texts have the same words, but for a slip or two of one letter."""
    words, others = words_of(first), words_of(second)
    if len(words) != len(others):
        return False
    changed = [pair for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    if not changed:
        return True
    if len(words) < _FEWEST_WORDS_WITH_TYPO or len(changed) > _MOST_TYPOS:
        return False
    if not all(_is_typo(*pair) for pair in changed):
        return False
    names = capitalised(first) | capitalised(second)
    return not names.intersection(word for pair in changed for word in pair)


def differ_by_few_words(first: Prose, second: Prose) -> bool:
    """Whether two long texts differ only in a few words, none of them a number, a name, a negation or a contrast.

    The share holds for each sentence too, so that a long shared part cannot hide a short one that differs.
    """
    allowed = (min(first.words.count(" "), second.words.count(" ")) + 1) // WORDS_A_CHANGE
    if len({*first.words.split()} ^ {*second.words.split()}) > 2 * allowed:
        return False
    sentences, others = sentences_of(first.text), sentences_of(second.text)
    words, other_words = ([tuple(words_of(sentence)) for sentence in text] for text in (sentences, others))
    for kind, start, end, other_start, other_end in SequenceMatcher(None, words, other_words).get_opcodes():
        own, other = sentences[start:end], others[other_start:other_end]
        if kind == "equal":
            continue
        if kind == "replace" and len(own) != len(other):
            return False
        for count in map(_changed_words, own, other) if kind == "replace" else map(_added_words, own + other):
            if count is None or count > allowed:
                return False
            allowed -= count
    return True


def _changed_words(first: str, second: str) -> int | None:
    """How many words differ between two sentences. None if that may change their sense."""
    words, others = words_of(first), words_of(second)
    if max(len(words), len(others)) > _LONGEST_SENTENCE:
        return 0 if words == others else None
    names = capitalised(first) | capitalised(second)
    count = 0
    for kind, start, end, other_start, other_end in SequenceMatcher(None, words, others, False).get_opcodes():
        if kind == "equal":
            continue
        old, new = words[start:end], others[other_start:other_end]
        if any(word in names or word in CONTRAST_WORDS or is_decisive(word) for word in old + new):
            return None
        if any(_may_be_opposites(word, other) for word in old for other in new):
            return None
        count += max(len(old), len(new))
    return count if count <= max(len(words), len(others)) // _SENTENCE_WORDS_A_CHANGE else None


def _added_words(sentence: str) -> int | None:
    """The length of a sentence that only one text has. None if it may change their sense."""
    words = words_of(sentence)
    return None if capitalised(sentence) - {*words[:1]} or any(map(is_decisive, words)) else len(words)


def _may_be_opposites(word: str, other: str) -> bool:
    """Whether they differ in a prefix, as safe and unsafe do, or increase and decrease."""
    shared_end = len(commonprefix([word[::-1], other[::-1]]))  # noqa: RUF071 - They are not paths.
    return shared_end >= max(4, min(len(word), len(other)) - 2) and not _is_typo(word, other)


def _is_typo(word: str, other: str) -> bool:
    """Whether one letter is missing, wrong, or swapped with the next. The first letter must be right."""
    short, long = sorted((word, other), key=len)
    if len(short) not in _TYPO_LENGTHS or len(long) == _TYPO_LENGTHS.start:
        return False
    if not (word + other).islower() or is_decisive(word) or is_decisive(other):  # One syllable or character is a word.
        return False
    at = len(commonprefix([short, long]))  # noqa: RUF071
    if not at:
        return False
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    if short[at + 1 :] == long[at + 1 :]:
        return len(short) >= _SHORTEST_WITH_WRONG_LETTER
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
