"""Show a number as a spreadsheet does under a format code (ECMA-376, part 1, 18.8.31), in US English.

The padding that only aligns a column (`_x`, `*x` and `?`) is left out, and so are colours.
"""

import datetime
import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

ISO_DATE = "yyyy-mm-dd"
# Built-in formats whose code depends on the reader's country: the short date, and the dates and times of East Asia.
LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), ISO_DATE),
    **{22: f"{ISO_DATE} h:mm", 32: "h:mm", 33: "h:mm:ss", 34: "h:mm", 35: "h:mm:ss", 47: "mm:ss.0"},
    44: '"$"#,##0.00;("$"#,##0.00);"$"-',
}
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_LOCALE = re.compile(r"\[\$([^-\]]*)(?:-([^\]]*))?\]")
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]|am/pm|a/p")
# A locale is a name, or hexadecimal: two digits for the numerals, two for the calendar, and four for the language.
_ENGLISH = re.compile(r"([0-9a-f]+09|en(-\w+)?)?", re.IGNORECASE)
_OTHER_CALENDAR = re.compile(r"(?!0*(1|10[01])?[0-9a-f]{4}$)[0-9a-f]{5,8}", re.IGNORECASE)
_MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)  # Enough for any double. Its halves round away from zero.
_LONGEST_CODE = 255


class UnknownFormat(ValueError):
    """The format needs another language or calendar, or cannot show the value. `plain` is the value without it."""

    def __init__(self, plain: str) -> None:
        self.plain = plain


@dataclass(frozen=True)
class _Section:
    """One of a format's parts between semicolons. A literal token starts with a quote; the others are in lower case."""

    tokens: tuple[str, ...]
    condition: tuple[str, Decimal] | None
    is_foreign: bool  # It needs names, numerals or a calendar that we lack.

    @property
    def is_date(self) -> bool:
        return any(map(_DATE_PART.fullmatch, self.tokens))


def format_number(value: float, code: str, from_1904: bool = False) -> str:
    """The text that a cell shows. `from_1904` is the workbook's date system."""
    if code in ("General", "@", "") or value - value != 0:
        return _general(value)
    if len(code) > _LONGEST_CODE:
        raise UnknownFormat(_general(value))
    number = Decimal(f"{value:.15g}")  # A spreadsheet keeps 15 digits, so 2.675 is a half and not just below one.
    section, shows_sign = _section_for(number, _sections(code))
    if section is None:
        return _general(value)
    if section.is_date:
        return _date_text(value, section, from_1904)
    if section.is_foreign:
        raise UnknownFormat(_general(value))
    text = " ".join(_number_text(abs(number), list(section.tokens)).split())
    is_negative = number < 0 and shows_sign and re.search("[1-9]", text)
    return f"-{text}" if is_negative else text


def _general(value: float) -> str:
    text = f"{value + 0:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text.upper()


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    if re.search(r"\[\$-(F800|x-sysdate)\]", code, re.IGNORECASE):  # the reader's own long date
        code = ISO_DATE
    elif re.search(r"\[\$-(F400|x-systime)\]", code, re.IGNORECASE):
        code = "h:mm:ss"
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return [_parse_section(part) for part in parts[:3] if "@" not in part or len(parts) == 1 or part is parts[0]]


def _parse_section(source: list[str]) -> _Section:
    tokens = []
    condition = None
    is_english = True
    is_foreign = False
    for token in source:
        lower = token.lower()
        if compared := _CONDITION.fullmatch(token):
            condition = compared[1], Decimal(compared[2])
        elif locale := _LOCALE.fullmatch(token):
            tokens.append(f'"{locale[1]}')
            is_english = bool(_ENGLISH.fullmatch(locale[2] or ""))
            is_foreign |= bool(_OTHER_CALENDAR.fullmatch(locale[2] or ""))
        elif token[0] in '"\\':
            tokens.append('"' + (token[1:].removesuffix('"') if token[0] == '"' else token[1:]))
        elif _DATE_PART.fullmatch(lower) or lower in (*_DIGITS, ".", ",", "%", "/", "e+", "e-", "general"):
            tokens.append(lower)
        elif token == "@":
            tokens.append("general")
        elif token[0] == "[":
            is_foreign |= lower.startswith(("[dbnum", "[natnum", "[~"))
        elif token[0] not in "_*":
            is_foreign |= lower in ("a", "b", "e", "g")  # Japanese weekdays, the Buddhist year, and eras
            tokens.append(f'"{token}')
    has_names = any(token.startswith(("mmm", "ddd")) for token in tokens)
    return _Section(tuple(tokens), condition, is_foreign or (has_names and not is_english))


def _section_for(number: Decimal, sections: list[_Section]) -> tuple[_Section | None, bool]:
    """The section that shows this number, and whether a minus goes before it: one for negatives brings its own."""
    if not any(section.condition for section in sections):
        if number < 0 and len(sections) > 1:
            return sections[1], False
        return sections[2 if number == 0 and len(sections) > 2 else 0], True
    for index, section in enumerate(sections):
        condition = section.condition or (("<", Decimal(0)) if index == 1 and len(sections) > 2 else None)
        if not condition:
            return section, True
        if _COMPARE[condition[0]](number, condition[1]):
            return section, not (condition[0] in ("<", "<=", "=") and condition[1] <= 0)
    return None, True


def _literal(tokens: list[str]) -> str:
    return "".join(token.removeprefix('"') for token in tokens)


def _rounded(number: Decimal, places: int) -> tuple[str, str]:
    """The digits before and after the point. Those before have no leading zero."""
    whole, _, fraction = f"{_EXACT.quantize(number, Decimal(1).scaleb(-places)):f}".partition(".")
    return whole.lstrip("0"), fraction


def _number_text(number: Decimal, tokens: list[str]) -> str:
    if "general" in tokens:
        return _literal([_general(float(number)) if token == "general" else token for token in tokens])
    if not any(token in _DIGITS for token in tokens):
        return _literal(tokens)
    number = number.scaleb(2 * tokens.count("%"))
    if "/" in tokens and (fraction := _fraction_text(number, tokens)) is not None:
        return fraction
    for at, token in enumerate(tokens):
        if token in ("e+", "e-"):
            return _scientific_text(number, tokens[:at], token, tokens[at + 1 :])
    return _decimal_text(number, tokens)


def _split_at_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _count_digits(tokens: list[str]) -> int:
    return sum(token in _DIGITS for token in tokens)


def _decimal_text(number: Decimal, tokens: list[str]) -> str:
    kept: list[str] = []
    has_groups = False
    for at, token in enumerate(tokens):
        if token != "," or not kept or kept[-1] not in _DIGITS:
            kept.append(token)
        elif at + 1 < len(tokens) and tokens[at + 1] in _DIGITS:
            has_groups = True
        else:
            number = number.scaleb(-3)  # A comma after the digits counts in thousands.
    before, after = _split_at_point(kept)
    whole, fraction = _rounded(number, _count_digits(after))
    digits = iter(fraction.rstrip("0"))
    decimals = [next(digits, "0" if token == "0" else "") if token in _DIGITS else token for token in after]
    return _whole_text(whole, before, has_groups) + _literal(decimals)


def _whole_text(digits: str, tokens: list[str], has_groups: bool = False) -> str:
    """Fill the placeholders from the right. The first takes all the digits that are left."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return _literal(tokens) + digits
    required = next((len(places) - index for index, at in enumerate(places) if tokens[at] == "0"), 0)
    left = list(digits.rjust(required, "0"))
    if has_groups:
        left = [
            f"{digit}," if (len(left) - at) % 3 == 1 and at < len(left) - 1 else digit for at, digit in enumerate(left)
        ]
    filled = list(tokens)
    for at in reversed(places[1:]):
        filled[at] = left.pop() if left else ""
    filled[places[0]] = "".join(left)
    return _literal(filled)


def _scientific_text(number: Decimal, mantissa: list[str], mark: str, after: list[str]) -> str:
    before, decimals = _split_at_point(mantissa)
    step = max(_count_digits(before), 1)  # ##0.0E+0 has exponents in threes.
    exponent = number.adjusted() // step * step if number else 0
    if len(_rounded(number.scaleb(-exponent), _count_digits(decimals))[0]) > step:
        exponent += step
    sign = "-" if exponent < 0 else "+" if mark == "e+" else ""
    return f"{_decimal_text(number.scaleb(-exponent), mantissa)}E{sign}{_whole_text(str(abs(exponent)), after)}"


def _fraction_text(number: Decimal, tokens: list[str]) -> str | None:
    """The number as in `# ?/?` or `?/8`. None if the slash is only text."""
    shape = "".join(token[-1] if re.fullmatch(r'[0#?/]|"[1-9]', token) else " " for token in tokens)
    parts = re.search(r"([0#?]+) *(/) *([1-9]\d*|[0#?]+)", shape)
    if not parts:
        return None
    before = [token for token in tokens[: parts.start()] if token != ","]
    whole = int(number) if _count_digits(before) else 0
    rest = Fraction(number) - whole
    if parts[3][0] in _DIGITS:
        numerator, denominator = rest.limit_denominator(10 ** len(parts[3]) - 1).as_integer_ratio()
    else:
        denominator = int(parts[3])
        numerator = int(rest * denominator + Fraction(1, 2))
    suffix = _literal(tokens[parts.end() :])
    has_groups = "," in tokens[: parts.start()]
    if _count_digits(before) and numerator in (0, denominator):
        return _whole_text(str(whole + numerator // denominator), before, has_groups) + suffix
    return f"{_whole_text(str(whole or ''), before, has_groups)}{numerator}/{denominator}{suffix}"


def _date_text(value: float, section: _Section, from_1904: bool) -> str:
    tokens = list(section.tokens)
    is_duration = any(token.startswith("[") for token in tokens)
    if not -2_958_466 < value < 2_957_004 or (value < 0 and not is_duration):  # A spreadsheet shows ####.
        raise UnknownFormat(_general(value))
    if section.is_foreign:
        raise UnknownFormat(format_number(value, f"{ISO_DATE} h:mm:ss" if value % 1 else ISO_DATE, from_1904))
    places = tokens.count("0")
    whole, fraction = _rounded(Decimal(f"{abs(value) * 86_400:.15g}"), places)
    seconds = int(whole or 0)
    days = seconds // 86_400
    hour = seconds // 3600 % 24
    minute = seconds // 60 % 60
    year, month, day, weekday = _calendar_day(days, from_1904)
    half_of_day = "AM" if hour < 12 else "PM"
    if {"am/pm", "a/p"} & {*tokens}:
        hour = hour % 12 or 12
    parts = [at for at, token in enumerate(tokens) if _DATE_PART.fullmatch(token)]
    letters = "".join(tokens[at].lstrip("[")[0] for at in parts)
    for index, at in enumerate(parts):
        token = tokens[at]
        letter = letters[index]
        size = len(token)
        is_minute = letters[index - 1 : index] == "h" or letters[index + 1 : index + 2] == "s"
        if token.startswith("["):
            text = str(seconds // {"h": 3600, "m": 60, "s": 1}[letter]).zfill(size - 2)
        elif letter == "a":
            text = half_of_day if token == "am/pm" else half_of_day[0]
        elif letter == "y":
            text = str(year) if size > 2 else str(year)[2:]
        elif letter in "md" and size > 2:
            name = _MONTHS[month - 1] if letter == "m" else _DAYS[weekday]
            text = name[:3] if size == 3 else name[0] if token == "mmmmm" else name
        else:
            number = {"m": minute if is_minute else month, "d": day, "h": hour, "s": seconds % 60}[letter]
            text = str(number).zfill(min(size, 2))
        tokens[at] = f'"{text}'
    digits = iter(fraction)
    text = _literal([next(digits) if token == "0" else token for token in tokens if token != "general"]).strip()
    return f"-{text}" if value < 0 else text


def _calendar_day(days: int, from_1904: bool) -> tuple[int, int, int, int]:
    """The year, month, day and weekday of a serial number. The 1900 system has a 0 January and a 29 February."""
    date = (datetime.date(1904, 1, 1) if from_1904 else datetime.date(1899, 12, 30)) + datetime.timedelta(days)
    if from_1904 or days > 60:
        return date.year, date.month, date.day, date.weekday()
    return (1900, 1, days, date.weekday()) if days <= 31 else (1900, 2, days - 31, date.weekday())
