"""Compare the tool calls in answers with those in the references.

Both come as `ReplyReader.standard_text` gives them, in which any family's calls have one of a few forms.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from core.data.tokens.call_formats import FORMATS, HERMES, CallFormat, ToolCall
from core.evaluate.metrics.base import AnswerScores, Metric, class_scores, mean, micro_f1, ratio
from core.evaluate.metrics.json_values import canonical, parse_json

_FORMATS = [call_format for call_format in FORMATS.values() if call_format.stays_as_text]
_OUTCOMES = ("right", "wrong_arguments", "wrong_tool", "missed", "needless")  # of a call


def read_calls(text: str, formats: Sequence[CallFormat] = _FORMATS) -> list[ToolCall]:
    """A text's calls. A malformed one is no call."""
    value = parse_json(text.removeprefix("<|python_tag|>"))
    # Llama 3's call is bare JSON, which its format takes only for a known tool. A made-up tool counts here too.
    is_bare_call = isinstance(value, dict) and value.keys() - {"type"} == {"name", "parameters"}
    known: dict[str, Any] = {str(value["name"]): {}} if is_bare_call and isinstance(value, dict) else {}
    for call_format in formats:
        if calls := call_format.extract(text, known)[1]:
            return calls
    return []


def call_scores(answers: Sequence[str], references: Sequence[str]) -> AnswerScores:
    """A turn is right if it makes exactly the expected calls, in any order; that may be none."""
    # Only a call in the model's own form would reach a tool.
    formats = [each for each in _FORMATS if each is HERMES or any(read_calls(text, [each]) for text in references)]
    made = [read_calls(answer, formats) for answer in answers]
    expected = [read_calls(reference, formats) for reference in references]
    outcomes = [_outcomes(*turn) for turn in zip(made, expected, strict=True)]
    correct = [turn["right"] == turn.total() for turn in outcomes]
    calling = [index for index, calls in enumerate(expected) if calls]

    def share_of_expected(*names: str) -> Metric:
        lines = [[sum(outcomes[index][name] for name in names), len(expected[index])] for index in calling]
        return Metric(np.array(lines, float), ratio, calling)

    lines = [(turn["right"], len(made[index]), len(expected[index])) for index, turn in enumerate(outcomes)]
    metrics = {
        "call_f1": micro_f1(lines, correct),
        "right_tool": share_of_expected("right", "wrong_arguments"),
        "right_arguments": share_of_expected("right"),
        "missed_calls": share_of_expected("missed"),
        "needless_calls": mean([turn["needless"] > 0 for turn in outcomes]),
    }
    table = {
        "expected": sum(map(len, expected)),
        "made": sum(map(len, made)),
        **{name: sum(turn[name] for turn in outcomes) for name in _OUTCOMES},
        "tools": _by_tool(made, expected),
    }
    return AnswerScores(metrics, correct, {"tool_calls": table})


def _outcomes(made: list[ToolCall], expected: list[ToolCall]) -> Counter[str]:
    """Pair a turn's calls: first the equal ones, then those of one tool, then any. The rest are missed or needless."""
    right = _shared(made, expected, _identity).total()
    same_tool = _shared(made, expected, _name).total()
    paired = min(len(made), len(expected))
    counts = (right, same_tool - right, paired - same_tool, len(expected) - paired, len(made) - paired)
    return Counter(dict(zip(_OUTCOMES, counts, strict=True)))


def _by_tool(made: list[list[ToolCall]], expected: list[list[ToolCall]]) -> dict[str, dict[str, Any]]:
    """For each tool, the scores of its calls. One is right if its arguments are."""
    right: Counter[str] = Counter()
    for turn in zip(made, expected, strict=True):
        right.update(name for name, _ in _shared(*turn, _identity).elements())
    predicted = Counter(call.name for calls in made for call in calls)
    support = Counter(call.name for calls in expected for call in calls)
    names = sorted({*support, *predicted}, key=lambda name: (-support[name], name))
    return {name: class_scores(right[name], predicted[name], support[name]) for name in names}


def _shared(made: list[ToolCall], expected: list[ToolCall], key: Callable[[ToolCall], Hashable]) -> Counter[Any]:
    return Counter(map(key, made)) & Counter(map(key, expected))


def _name(call: ToolCall) -> str:
    return call.name


def _identity(call: ToolCall) -> tuple[str, str]:
    """An argument that is null is as good as left out."""
    return call.name, canonical({key: value for key, value in call.arguments.items() if value is not None})
