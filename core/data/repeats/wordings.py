"""Compare two wordings of a question by the words that carry their sense."""

import re
from collections.abc import Iterable, Set

from core.data.repeats.words import is_decisive, words_of

QUESTION_WORDS = frozenset(("what", "which", "who", "whom", "whose", "when", "where", "why", "how"))
_GRAMMAR = """
    am is are was were be been being do does did have has had can could may might must shall should will would
    i me my we us our you your he she his her it its they them their this that these those there any some
    of to in into on at by for from with about as and or if so then than up
"""
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
_LONGEST_GRAMMAR_WORD = 3  # letters, in a language other than English
_FIRST_UNSPACED = "\u0e00"  # Thai. From there on, a short word may be one character of a longer one.
_POSSESSIVE = re.compile(r"['’]s\b")
_ENDING = re.compile(r"(?<=\w\w)(ing|ed|es|s|e)$")
_STEM = 4  # characters
_FEWEST_NEW_WORDS = 2
_NEW_SHARE = 0.25


def content_stems(question: str) -> set[str]:
    """The stems of its words, without those of grammar.

    >>> sorted(content_stems("Why should the T2's pods be grown alone?"))
    ['alon', 'grow', 'pod', 't2', 'why']
    """
    words = words_of(_POSSESSIVE.sub("", question))
    is_english = not QUESTION_WORDS.isdisjoint(words) or " the " in question
    return {stem(word) for word in words if not _is_grammar(word, is_english)}


def stem(word: str) -> str:
    return word if is_decisive(word) or word in QUESTION_WORDS else _ENDING.sub("", word)[:_STEM]


def is_new_wording(stems: Set[str], others: Iterable[Set[str]]) -> bool:
    """Whether a wording has two words, and a quarter of all its words, that are new beside each of the others."""
    return all(len(stems - other) >= max(_FEWEST_NEW_WORDS, _NEW_SHARE * len(stems)) for other in others)


def _is_grammar(word: str, is_english: bool) -> bool:
    if is_english:
        return word in _GRAMMAR_WORDS
    return len(word) <= _LONGEST_GRAMMAR_WORD and word < _FIRST_UNSPACED and not is_decisive(word)
