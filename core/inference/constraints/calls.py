"""The grammar of a reply that calls some tools, in the form that the chat template writes for probe calls."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.inference.constraints.answers import LONGEST_GAP
from core.inference.constraints.lark import Lark
from core.inference.constraints.matchers import grammar_error
from core.inference.constraints.schema_limits import size_problem
from core.inference.constraints.vocabulary import Vocabulary

_KEY = "probekey"
_TEXT = "Probeargument"
_NUMBER = 90817263
_ARGUMENTS = {_KEY: _TEXT}
_AS_JSON = (json.dumps(_ARGUMENTS), json.dumps(_ARGUMENTS, separators=(",", ":")))
_CLOSING_TAG = re.compile(r"\s*(</[^<>]+>)\s*")
_BOOLEANS = ("true", "false", "True", "False")  # A template writes JSON, or what Python prints.


class _Call(NamedTuple):
    """The expressions that make up the calls of one tool."""

    opening: str
    arguments: str
    closing: str
    reopening: str | None  # from another call's arguments to this one's, if the template takes several calls


class CallGrammar:
    """A call is held whole where its arguments are JSON, or each in tags. In any other form, its opening is."""

    def __init__(self, encoder: Encoder, vocabulary: Vocabulary, conversation: Conversation) -> None:
        self._encoder = encoder
        self._vocabulary = vocabulary
        self._conversation = conversation
        self._lark = Lark(LONGEST_GAP)

    def of(self, names: Sequence[str]) -> str:
        functions = [tool["function"] for tool in self._conversation.tools or () if tool["function"]["name"] in names]
        calls = []
        for function in functions:
            parameters = function["parameters"] if isinstance(function.get("parameters"), dict) else {}
            call = self._json_call(function["name"], parameters) or self._tagged_call(function["name"], parameters)
            if not call:
                return self._of_openings(names)
            calls.append(call)
        first = " | ".join(f"{call.opening} {call.arguments}" for call in calls)
        further = " | ".join(f"{call.reopening} {call.arguments}" for call in calls if call.reopening)
        return self._lark.grammar(f"({first}) {f'({further})*' if further else ''} {calls[0].closing}")

    def _of_openings(self, names: Sequence[str]) -> str:
        """The tokens that every call of one of the tools begins with, and then any."""
        openings = []
        for name in names:
            pairs = zip(self._trained(name, [{}]), self._trained(name, [_ARGUMENTS]), strict=False)
            openings.append(" ".join(f"<[{token}]>" for token, _ in takewhile(lambda two: two[0] == two[1], pairs)))
        return Lark().grammar(f"({' | '.join(openings)}) <[0-{self._vocabulary.size - 1}]>*")

    def _json_call(self, name: str, parameters: dict[str, Any]) -> _Call | None:
        written = self._written(name, [_ARGUMENTS])
        probe = next((probe for probe in _AS_JSON if written.count(probe) == 1), None)
        if not probe:
            return None
        before, after = written.split(probe)
        of_two = self._written(name, [_ARGUMENTS] * 2).split(probe)
        arguments = "any_object"
        if (properties := _properties(parameters)) is not None:
            values = {key: self._value(schema, parameters) or "any" for key, schema in properties.items()}
            arguments = self._lark.object(values, _required(parameters))
        sequence = self._vocabulary.lark
        reopening = sequence(of_two[1]) if of_two[::2] == [before, after] else None
        return _Call(sequence(before), arguments, sequence(after), reopening)

    def _tagged_call(self, name: str, parameters: dict[str, Any]) -> _Call | None:
        """For a form such as `<parameter=city>Oslo</parameter>`, between whose tags any white space may stand."""
        before, _, after = self._written(name, [_ARGUMENTS]).partition(_TEXT)
        ending = _CLOSING_TAG.match(after)
        properties = _properties(parameters)
        if not ending or properties is None or not self._vocabulary.is_one_piece(tag := ending[1]):
            return None

        def between(arguments: list[dict[str, Any]], second: Any) -> str:
            """What follows the first argument's closing tag, up to the second value."""
            rest = self._written(name, arguments).partition(_TEXT)[2]
            return rest.partition(str(second))[0].partition(tag)[2].lstrip() if str(second) in rest else ""

        of_text, of_number = (between([{"a": _TEXT, _KEY: value}], value) for value in (_TEXT, _NUMBER))
        if not (of_text and of_number and before.endswith(of_text)):
            return None
        members = {}
        for key, schema in properties.items():
            types = schema.get("type") if isinstance(schema, dict) else None
            # A tag may say whether its value is a string.
            heads = [of_text] if types == "string" else dict.fromkeys((of_number, of_text))
            head = " | ".join(self._vocabulary.lark(head.replace(_KEY, key)) for head in heads)
            members[key] = self._lark.rule(f"({head}) {self._tagged_value(schema, parameters, tag)} GAP?")

        def spaced(text: str) -> str:
            return f"{self._vocabulary.lark(text.removesuffix(of_text).rstrip())} GAP?"

        reopening = between([_ARGUMENTS] * 2, _TEXT)
        return _Call(
            spaced(before),
            self._lark.any_order(members, _required(parameters)),
            self._vocabulary.lark(after[ending.end() :]),
            spaced(reopening) if reopening.endswith(of_text) else None,
        )

    def _tagged_value(self, schema: Any, parameters: dict[str, Any], tag: str) -> str:
        """A value with its closing tag. It is held if it is a number, a boolean or one of some strings."""
        value = None
        match schema:
            case {"type": "boolean"}:
                value = self._lark.one_of(_BOOLEANS)
            case {"type": "integer" | "number"}:
                value = self._value(schema, parameters)
            case {"type": "string", "enum": [*choices]} if all(isinstance(one, str) and one for one in choices):
                value = self._lark.one_of(choices)
        return f"{value} GAP? {self._vocabulary.lark(tag)}" if value else self._lark.text_up_to(tag, self._vocabulary)

    def _value(self, schema: Any, parameters: dict[str, Any]) -> str | None:
        """A parameter's value in JSON; or None if its schema cannot be compiled. The tool is usable all the same."""
        if not isinstance(schema, dict):
            return None
        if '"$ref"' in json.dumps(schema):
            schema = schema | {key: parameters[key] for key in ("$defs", "definitions") if key in parameters}
        alone = Lark()
        if size_problem(schema) or grammar_error(alone.grammar(alone.json_schema(schema)), self._vocabulary):
            return None
        return self._lark.json_schema(schema)

    def _written(self, name: str, arguments: list[dict[str, Any]]) -> str:
        """The text of these calls, without the EOS token. Empty if the template does not take them."""
        with suppress(UnusableRow):
            return self._vocabulary.text_of(self._trained(name, arguments)[:-1])
        return ""

    def _trained(self, name: str, arguments: list[dict[str, Any]]) -> list[int]:
        """The tokens of these calls as they would be trained after the conversation, with the EOS token."""
        calls = [{"type": "function", "function": {"name": name, "arguments": one}} for one in arguments]
        messages = [*self._conversation.messages, {"role": "assistant", "content": "", "tool_calls": calls}]
        sequence = self._encoder.encode(replace(self._conversation, messages=messages, is_desirable=True))[-1]
        return sequence.input_ids[sequence.prompt_length : sequence.spans[-1][1]]


def _properties(parameters: dict[str, Any]) -> dict[str, Any] | None:
    """None if the tool takes arguments that it does not name."""
    properties = parameters.get("properties") if parameters else {}
    return properties if isinstance(properties, dict) and not parameters.get("additionalProperties") else None


def _required(parameters: dict[str, Any]) -> list[Any]:
    return parameters["required"] if isinstance(parameters.get("required"), list) else []
