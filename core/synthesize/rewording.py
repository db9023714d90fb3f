"""Whether a rewording asks what its question does, as far as their words tell. The tables are of English alone."""

import re

from core.data.repeats.wordings import QUESTION_WORDS, content_stems, stem
from core.data.repeats.words import is_decisive, words_of
from core.evaluate.metrics.facts import numbers_in

_KEPT_SHARE = 0.25  # of the words for what a question is about
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_NEGATIONS = frozenset(("not", "never"))
_ASKS_FOR = (r"\bwhy\b", r"\bwhere\b", r"\bwho(m|se)?\b", r"\b(when|how (much|many|long|often))\b")
_BOUNDS = (
    r"\b(max|maximum|at most|up to|(no|not) more than|largest|highest|longest|limits?|capacity)\b",
    r"\b(min|minimum|at least|(no|not) (less|fewer) than|smallest|lowest|shortest)\b",
)
_OPPOSITES = "before/after on/off above/below inside/outside open/close start/stop add/remove first/last enable/disable"


def asks_the_same(wording: str, question: str, answer: str) -> bool:
    """Synonyms are unknown here, so a right rewording that keeps too few of the question's words is refused too."""
    return (
        numbers_in(wording) == numbers_in(question)
        and _keeps_subject(wording, question)
        and not _asks_for_other_kind(wording, question)
        and not _turns_sense(wording, question)
        and _found(_BOUNDS, wording) <= _found(_BOUNDS, f"{question} {answer}")
    )


def _keeps_subject(wording: str, question: str) -> bool:
    """A name does not count, since every question about its document has it."""
    stems = content_stems(question) - QUESTION_WORDS
    is_english = not QUESTION_WORDS.isdisjoint(words_of(question))  # In German, every noun has a capital.
    names = {stem(name.lower()) for name in _NAME.findall(question) if is_english}
    subject = {word for word in stems - names if not is_decisive(word)} or stems
    return len(subject & content_stems(wording)) >= _KEPT_SHARE * len(subject)


def _asks_for_other_kind(wording: str, question: str) -> bool:
    """Such as a reason in place of a time."""
    own, asked = _found(_ASKS_FOR, wording), _found(_ASKS_FOR, question)
    return bool(own and asked) and own.isdisjoint(asked)


def _turns_sense(wording: str, question: str) -> bool:
    own, asked = {*words_of(wording)}, {*words_of(question)}
    pairs = ({*pair.split("/")} for pair in _OPPOSITES.split())
    has_opposite = any(pair & (own - asked) and pair & (asked - own) for pair in pairs)
    return has_opposite or own.isdisjoint(_NEGATIONS) != asked.isdisjoint(_NEGATIONS)


def _found(patterns: tuple[str, ...], text: str) -> set[str]:
    return {pattern for pattern in patterns if re.search(pattern, text, re.IGNORECASE)}
