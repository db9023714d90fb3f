"""The number that an answer comes to."""

import re
from fractions import Fraction

_NUMBER = re.compile(
    r"((?<![\w)])[-−])?"  # a sign, unless it subtracts
    r"((?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,50})(?:\.\d{1,50})?|(?<![\w.])\.\d{1,50})"
    r"(?:/([1-9]\d{0,50}))?"
)


def final_number(words: str) -> Fraction | None:
    """The last in the text, so that 1,000, 1000.0 and 2000/2 are one number."""
    if not (found := _NUMBER.findall(words[-2000:])):
        return None
    minus, digits, divisor = found[-1]
    return Fraction(digits.replace(",", "")) / int(divisor or 1) * (-1 if minus else 1)
