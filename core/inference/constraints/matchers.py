"""Compile a grammar into llguidance's matcher, and find the tokens that bring a matcher to its end."""

import re
from collections import Counter
from collections.abc import Iterator

from llguidance import LLMatcher, LLParserLimits

from core.inference.constraints.vocabulary import Vocabulary
from core.problems import Problem, UserError

# These are raised for tens of thousands of labels, and for hundreds of keys.
# An error must not quote the grammar, which holds data.
_LIMITS = LLParserLimits(
    max_items_in_row=5000, initial_lexer_fuel=20_000_000, step_lexer_fuel=4_000_000, verbose_errors=False
)
_SHOWN_CHARACTERS = 300
_PLACE_IN_GRAMMAR = re.compile(r"^at \d+\(\d+\): (failed to compile JSON schema: )?")
_LONGEST_ENDING = 10_000  # bytes
_DEEPEST = 200  # More closing brackets in a row are the text of a string.
_CLOSERS = b"}]"
_SHORT_VALUES = b'n"0f[{,:'
_LAST_RESORT = b"\\ \t\r\n"
_OTHER_BYTES = bytes([*range(0x30, 0x7F), *range(0x21, 0x30), *range(0x80, 0xF8), 0x20, *range(0x20)])
_PREFERRED = bytes(dict.fromkeys(_SHORT_VALUES + _OTHER_BYTES))


def grammar_error(grammar: str, vocabulary: Vocabulary) -> str:
    """Why the grammar cannot be compiled; or nothing."""
    return LLMatcher.validate_grammar(grammar, vocabulary.llguidance, limits=_LIMITS)


def compile_grammar(grammar: str, vocabulary: Vocabulary) -> LLMatcher:
    matcher = LLMatcher(vocabulary.llguidance, grammar, log_level=0, limits=_LIMITS)
    require_sound(matcher)
    return matcher


def require_sound(matcher: LLMatcher) -> None:
    """A matcher does not raise. It keeps its error, as when a grammar is invalid or takes too much work."""
    if matcher.is_error():
        first_line = _PLACE_IN_GRAMMAR.sub("", matcher.get_error()).strip().partition("\n")[0]
        reason = first_line[:_SHOWN_CHARACTERS].rstrip(".:")
        raise UserError(Problem("constraint_unsupported", "response_format", reason=reason))


def tokens_to_the_end(matcher: LLMatcher, vocabulary: Vocabulary) -> Iterator[int]:
    """Advance the matcher to where it may end, by a greedy search for a short way, and yield each token of that way."""
    uses = Counter[int]()  # within the present value, so that a pattern's loop is left sooner or later
    for _ in range(_LONGEST_ENDING):
        if matcher.is_accepting():
            return
        token = _next_towards_end(matcher, vocabulary, uses)
        require_sound(matcher)
        if token is None:
            break
        matcher.consume_token(token)
        uses[token] += 1
        if vocabulary.written[token] == b'"':
            uses.clear()
        yield token
    raise UserError(Problem("constraint_endless", "response_format", limit=f"{_LONGEST_ENDING:,}"))


def _next_towards_end(matcher: LLMatcher, vocabulary: Vocabulary, uses: Counter[int]) -> int | None:
    def allowed(tokens: list[int]) -> list[int]:
        return [token for token in tokens if matcher.validate_tokens([token])]

    closers = allowed(vocabulary(_CLOSERS))
    is_in_string = len(closers) == len(_CLOSERS)
    if best := allowed(vocabulary(b'"')) if is_in_string else [token for token in closers if uses[token] < _DEEPEST]:
        return best[0]
    candidates = sorted(
        vocabulary(_PREFERRED), key=lambda token: (vocabulary.written[token] in _LAST_RESORT, uses[token])
    )
    return next(
        (token for token in (*candidates, *vocabulary.control.values()) if matcher.validate_tokens([token])), None
    )
