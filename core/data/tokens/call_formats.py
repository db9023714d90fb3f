"""The forms in which model families write tool calls, and how each is read.

A template's form is found by trying each on what the template writes; see core/data/tokens/replies.py.
"""

import ast
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import regex

from core.lazy import Lazy

_parsed_by_transformers = Lazy(".model.response_parsing:parse_value")
_PATTERN_SECONDS = 1
_STRING = r'"(?:[^"\\]|\\.)*+"'
# A JSON object. A brace or a closing tag inside one of its strings is text.
_OBJECT = rf'(?P<body>\{{(?:[^{{}}"]++|{_STRING}|(?&body))*+\}})'
_NAME = r"(?P<name>[\w.:/-]+)"
_PYTHON_STRING = rf"(?s:{_STRING}|'(?:[^'\\]|\\.)*+')"
_SKIP_GEMMA_STRING = r'(?s:<\|"\|>.*?<\|"\|>)(*SKIP)(*FAIL)'

Schemas = Mapping[str, Mapping[str, Any]]  # by a tool's name, the JSON schema of each of its parameters


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any]


Reader = Callable[[dict[str, str], Schemas], list[ToolCall]]  # is given the groups of a pattern's match


@dataclass(frozen=True)
class CallFormat:
    """One family's way to write tool calls. People and reward functions can read one that `stays_as_text` as it is."""

    pattern: str
    read: Reader
    stays_as_text: bool = False

    @cached_property
    def _compiled(self) -> regex.Pattern:
        return regex.compile(self.pattern, regex.DOTALL)

    def extract(self, text: str, schemas: Schemas) -> tuple[list[str], list[ToolCall]]:
        """The texts around the calls, and the calls. A malformed one stays in the text."""
        texts = []
        calls: list[ToolCall] = []
        done = 0
        with suppress(TimeoutError):
            for match in self._compiled.finditer(text, timeout=_PATTERN_SECONDS):
                with suppress(KeyError, TypeError, ValueError, RecursionError):
                    calls += self.read(match.groupdict(), schemas)
                    texts.append(text[done : match.start()])
                    done = match.end()
        return [*texts, text[done:]], calls


def schemas_of(tools: list[dict[str, Any]] | None) -> Schemas:
    schemas = {}
    for tool in tools or []:
        parameters = tool["function"].get("parameters")
        properties = parameters.get("properties") if isinstance(parameters, dict) else None
        schemas[tool["function"]["name"]] = properties if isinstance(properties, dict) else {}
    return schemas


def _strict_json(text: str) -> Any:
    return json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity.


def _call(name: Any, arguments: Any) -> ToolCall:
    if not (isinstance(name, str) and isinstance(arguments, dict)):
        raise TypeError
    return ToolCall(name, arguments)


def _json_arguments(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
    return [_call(groups["name"], _strict_json(groups["body"]))]


def _json_calls(arguments_key: str) -> Reader:
    """A reader of a JSON object with the name and the arguments, or of a list of them."""

    def read(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
        value = _strict_json(groups.get("list") or groups["body"])
        return [_call(one["name"], one[arguments_key]) for one in (value if isinstance(value, list) else [value])]

    return read


def _bare_json_call(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
    """Read a call that has no tag. Only the name of a given tool tells it from an answer in JSON."""
    [call] = _json_calls("parameters")(groups, schemas)
    if call.name not in schemas:
        raise ValueError
    return [call]


def _tagged_arguments(pattern: str) -> Reader:
    """A reader of arguments that each have a tag. A string has no quotes there, so only the schema tells its type."""

    def read(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
        if regex.sub(pattern, "", groups["body"], flags=regex.DOTALL, timeout=_PATTERN_SECONDS).strip():
            raise ValueError
        parameters = schemas.get(groups["name"], {})
        arguments = {}
        for match in regex.finditer(pattern, groups["body"], regex.DOTALL):
            stated = match.groupdict().get("is_string")
            is_string = stated == "true" if stated else _takes_string(parameters.get(match["key"]), match["value"])
            arguments[match["key"]] = match["value"] if is_string else _literal_or_text(match["value"])
        return [ToolCall(groups["name"], arguments)]

    return read


def _takes_string(schema: Any, text: str) -> bool:
    """Whether the schema allows a string. If it allows null too, the word for that is no string."""
    types = _types(schema)
    return "string" in types and not ("null" in types and text in ("null", "None"))


def _types(schema: Any) -> list[Any]:
    if not isinstance(schema, dict):
        return []
    declared = schema.get("type")
    choices = schema.get("anyOf") or schema.get("oneOf")
    nested = [name for choice in choices for name in _types(choice)] if isinstance(choices, list) else []
    return [*(declared if isinstance(declared, list) else [declared]), *nested]


def _literal_or_text(text: str) -> Any:
    """Parse a value that a template has written as JSON, or as Python prints it. Anything else stays text."""
    with suppress(ValueError):
        return _strict_json(text)
    with suppress(MemoryError, SyntaxError, TypeError, ValueError):
        return _strict_json(json.dumps(ast.literal_eval(text)))
    return text


def _python_calls(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
    """Read calls in Python's syntax, with commas or line breaks between them."""
    # LFM2.5 leaves the line breaks in a string as they are, which Python does not take.
    body = regex.sub(_PYTHON_STRING, lambda text: text[0].replace("\n", r"\n").replace("\r", r"\r"), groups["body"])
    listed = regex.sub(r"\)\n(?=[\w.-]+\()", "), ", body.strip())
    return [_call(**call) for call in _parsed_by_transformers(f"[{listed}]", "python-call-list")]


def _gemma_arguments(groups: dict[str, str], schemas: Schemas) -> list[ToolCall]:
    # Some of its templates write Python's word for null.
    body = regex.sub(rf"{_SKIP_GEMMA_STRING}|(?<=[:,\[])None\b", "null", groups["body"])
    # transformers quotes only the keys that are one word, which `Content-Type` is not.
    key = r'(?<=[{,])[^{}\[\]<",:]+(?=:)'
    body = regex.sub(rf"{_SKIP_GEMMA_STRING}|{_STRING}(*SKIP)(*FAIL)|{key}", lambda k: json.dumps(k[0].strip()), body)
    arguments = _parsed_by_transformers(body, "json", string_delims=[['<|"|>', '<|"|>']])
    return [_call(groups["name"], arguments or {})]


HERMES = CallFormat(rf"<tool_call>\s*{_OBJECT}\s*</tool_call>", _json_calls("arguments"), stays_as_text=True)
FORMATS = {
    "hermes": HERMES,
    "react": CallFormat(rf"Action: {_NAME}\nAction Input: {_OBJECT}", _json_arguments, stays_as_text=True),
    "llama3": CallFormat(rf"\A\s*(?:<\|python_tag\|>)?{_OBJECT}\s*\Z", _bare_json_call, stays_as_text=True),
    "qwen3_coder": CallFormat(
        rf"<tool_call>\s*<function={_NAME}>(?P<body>.*?)</function>\s*</tool_call>",
        _tagged_arguments(r"<parameter=(?P<key>[^>\n]+)>\n?(?P<value>.*?)\n?</parameter>"),
    ),
    "glm": CallFormat(
        rf"<tool_call>{_NAME}(?P<body>.*?)</tool_call>",
        _tagged_arguments(r"<arg_key>(?P<key>[^<]+)</arg_key>\s*<arg_value>(?P<value>.*?)</arg_value>"),
    ),
    "invoke": CallFormat(  # DeepSeek V4's and Muse's, each with its own prefix on the tags
        r"(?:to=[\w.:/-]+<\|message\|><\w+:function_calls>\s*)?"
        rf'<(?P<prefix>[^<>/"]*)invoke name="{_NAME}">(?P<body>.*?)</(?P=prefix)invoke>',
        _tagged_arguments(
            r'<(?P<prefix>[^<>/"]*)parameter name="(?P<key>[^"]+)"(?: string="(?P<is_string>true|false)")?>'
            r"(?P<value>.*?)</(?P=prefix)parameter>"
        ),
    ),
    "gemma4": CallFormat(rf"<\|tool_call>call:{_NAME}(?P<body>\{{.*?\}})<tool_call\|>", _gemma_arguments),
    # gpt-oss's template names the tool before the channel, and the model itself after it.
    "harmony": CallFormat(
        rf"(?:<\|channel\|>\w+ )?to=functions\.{_NAME}(?:(?!<\|message\|>).)*+<\|message\|>\s*{_OBJECT}",
        _json_arguments,
    ),
    "mistral": CallFormat(rf"\[TOOL_CALLS\]{_NAME}(?:\[CALL_ID\]\w+)?\[ARGS\]\s*{_OBJECT}", _json_arguments),
    "mistral_nemo": CallFormat(
        rf"\[TOOL_CALLS\]\s*(?P<list>\[\s*{_OBJECT}(?:\s*,\s*(?&body))*\s*\])", _json_calls("arguments")
    ),
    "lfm2": CallFormat(r"<\|tool_call_start\|>\[(?P<body>.*?)\]<\|tool_call_end\|>", _python_calls),
    "olmo3": CallFormat(r"<function_calls>(?P<body>.*?)</function_calls>", _python_calls),
    "inkling": CallFormat(rf"{_NAME}<\|content_invoke_tool_json\|>{_OBJECT}", _json_calls("args")),
}
