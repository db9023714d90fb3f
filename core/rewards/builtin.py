"""The built-in rewards. Each is from 0 to 1."""

import json
from collections.abc import Callable
from typing import NamedTuple

import regex

from core.config.options import Options
from core.data.numbers import final_number
from core.data.reasoning import strip_reasoning

_PATTERN_SECONDS = 1


class RewardInput(NamedTuple):
    """What a built-in reward is given for one completion. `tokens` is its length without the EOS token."""

    answer: str
    reference: str | None
    tokens: int
    ended: bool


def _exact_match(row: RewardInput, options: Options) -> float | None:
    if row.reference is None:
        return None
    return strip_reasoning(row.answer).strip() == strip_reasoning(row.reference).strip()


def _final_number(row: RewardInput, options: Options) -> float | None:
    if (expected := final_number(row.reference or "")) is None:
        return None
    return final_number(strip_reasoning(row.answer)) == expected


def _json_valid(row: RewardInput, options: Options) -> float:
    """Whether the answer is a JSON object or array. `int` refuses NaN and Infinity, which are not JSON."""
    try:
        return isinstance(json.loads(strip_reasoning(row.answer), parse_constant=int), dict | list)
    except (ValueError, RecursionError):
        return False


def _pattern(row: RewardInput, options: Options) -> float:
    try:
        return bool(regex.search(options.reward_pattern, row.answer, regex.DOTALL, timeout=_PATTERN_SECONDS))
    except TimeoutError:
        return False


def _length(row: RewardInput, options: Options) -> float:
    """How near the answer's length is to `reward_length`. One that was cut off gets 0."""
    shorter, longer = sorted([row.tokens, options.reward_length or 1])
    return shorter / longer if row.ended else 0.0


CHECKS: dict[str, Callable[[RewardInput, Options], float | None]] = {
    "exact_match": _exact_match,
    "final_number": _final_number,
    "json_valid": _json_valid,
    "pattern": _pattern,
    "length": _length,
}
