"""Tell which language some texts are in, and whether an English model would do for them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

ENGLISH = "en"
_SAMPLED_TEXTS = 300
_READ_CHARACTERS = 500
# A short English text is now and then taken for another language. It counts as one only by this margin of log
# likelihood, and other languages count only from this share of the texts.
_MARGIN = 6
_FOREIGN_SHARE = 0.1
_NO_LANGUAGE = "zxx"  # numbers, markup and the like


class Language(NamedTuple):
    code: str  # of the commonest, by ISO 639
    is_multilingual: bool  # Enough of the texts are not English to need a multilingual model.


def language_of(texts: Sequence[str]) -> Language:
    from py3langid import rank  # Its model takes most of a second to load.

    found: Counter[str] = Counter()
    for whole in texts[:: max(len(texts) // _SAMPLED_TEXTS, 1)]:
        text = whole[:_READ_CHARACTERS]
        if not any(map(str.isalpha, text)):
            continue
        ranking = rank(text)
        code, best = ranking[0]
        if code != _NO_LANGUAGE:
            is_clear = best - dict(ranking)[ENGLISH] > _MARGIN
            found[code if is_clear else ENGLISH] += 1
    if found.total() - found[ENGLISH] <= _FOREIGN_SHARE * found.total():
        return Language(ENGLISH, False)
    return Language(found.most_common(1)[0][0], True)


def is_clearly_not_in(text: str, code: str) -> bool:
    """Whether another language fits a text much better than this one."""
    from py3langid import rank

    ranking = rank(text[:_READ_CHARACTERS])
    best, score = ranking[0]
    return best != _NO_LANGUAGE and score - dict(ranking)[code] > _MARGIN
