"""Fold away what does not tell two prompts or two labels apart. Runs store hashes of the result: it must not change."""

import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def folded(text: str) -> str:
    """The text in lower case and NFKC, with single spaces, and without invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
    return " ".join(text.casefold().split())
