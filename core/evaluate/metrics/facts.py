"""Whether an answer states its reference's fact. ROUGE cannot tell: it rewards the words that repeat the question."""

import re

from core.data.repeats.words import is_decisive, words_of

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_STEM = 5  # characters, by which two forms of a word are taken for one
_SHORTEST_KEY_WORD = 4
_KEY_WORD_SHARE = 2 / 3
_GRAMMAR = re.compile(r"that|this|these|those|which|there|they|them|their|your|been|being|have|does|were|will|also")


def states_fact(answer: str, reference: str, question: str) -> bool:
    """Of what the reference adds to the question, the answer has every number and negation, and most other words.

    >>> reference, question = "The kettle holds 2 litres of water.", "How much water does the kettle hold?"
    >>> [states_fact(answer, reference, question) for answer in ("2 litres", "The kettle holds 3 litres of water.")]
    [True, False]
    """
    own = _terms(reference)
    asked = {*map(_stem, _terms(question))}
    added = [term for term in own if _stem(term) not in asked] or own
    given = {*map(_stem, _terms(answer))}
    decisive = {_stem(term) for term in added if is_decisive(term)}
    key = decisive | {_stem(term) for term in added if _is_key_word(term)} or {*map(_stem, added)}
    return decisive <= given and len(key & given) >= _KEY_WORD_SHARE * len(key)


def numbers_in(text: str) -> set[str]:
    return {*_NUMBER.findall(_THOUSANDS.sub("", text))}


def _terms(text: str) -> list[str]:
    """Its words, with each number apart from its unit, and without symbols."""
    words = words_of(_NUMBER.sub(r" \g<0> ", _THOUSANDS.sub("", text)))
    return [term for word in words if (term := word.strip("()[]*_-–—/")) and any(map(str.isalnum, term))]


def _is_key_word(term: str) -> bool:
    """Short words, such as "of" and "the", are mostly grammar. A character of an unspaced script is not."""
    return not term.isascii() or (len(term) >= _SHORTEST_KEY_WORD and not _GRAMMAR.fullmatch(term))


def _stem(term: str) -> str:
    return term if is_decisive(term) else term.removesuffix("s")[:_STEM]
