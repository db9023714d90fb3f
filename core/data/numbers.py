"""The number that an answer comes to."""

import re
from fractions import Fraction

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,16}(?!\d)|\d{1,50})(?:\.\d{1,50})?(?:[eE][-+]?\d{1,2}\b)?|(?<![\w.])\.\d{1,50}"
_NUMBER = re.compile(rf"((?<![\w)])[-−])?[$€£¥]?({_DIGITS})(?:/([1-9]\d{{0,50}}))?")  # A sign, unless it subtracts.
_FRACTION = re.compile(r"\\[dt]?frac(?:\{([^{}]*)\}|(\d))(?:\{([^{}]*)\}|(\d))")
_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_IN_FORMULA = re.compile(r"(\^|\\sqrt|√)\{?$|^\}?(\\sqrt|\\pi|[\^√π])")


def final_number(words: str) -> Fraction | None:
    """The last in the text, or in its last box. 1,000, 1e3 and 2000/2 are one number; a part of a formula is none."""
    words = words[-2000:].replace("{,}", ",").replace("\\$", "$")
    words = _FRACTION.sub(lambda found: f"{found[1] or found[2]}/{found[3] or found[4]}", words)
    words = [words, *_BOX.findall(words)][-1]
    if not (found := [None, *_NUMBER.finditer(words)][-1]):
        return None
    if _IN_FORMULA.search(words[: found.start()]) or _IN_FORMULA.match(words[found.end() :]):
        return None
    minus, digits, divisor = found.groups()
    return Fraction(digits.replace(",", "")) / int(divisor or 1) * (-1 if minus else 1)
