"""The grammar of a reply that calls one of some tools, in the chat template's own form."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.probes import CALL
from core.inference.constraints.answers import LONGEST_GAP
from core.inference.constraints.lark import Lark
from core.inference.constraints.matchers import grammar_error
from core.inference.constraints.vocabulary import Vocabulary

_ARGUMENTS = CALL["function"]["arguments"]
_AS_JSON = (json.dumps(_ARGUMENTS), json.dumps(_ARGUMENTS, separators=(",", ":")))


class CallGrammar:
    """Where a template writes the arguments as JSON, a call is held whole. In any other form, its opening is."""

    def __init__(self, encoder: Encoder, vocabulary: Vocabulary, conversation: Conversation) -> None:
        self._encoder = encoder
        self._vocabulary = vocabulary
        self._conversation = conversation
        self._parameters = {
            tool["function"]["name"]: tool["function"].get("parameters") for tool in conversation.tools or ()
        }

    def of(self, names: Sequence[str]) -> str:
        lark = Lark(LONGEST_GAP)
        around = {name: self._around_arguments(name, calls=1) for name in names}
        if not all(around.values()):
            openings = " | ".join(" ".join(f"<[{token}]>" for token in self._opening(name)) for name in names)
            return lark.grammar(f"({openings}) <[0-{self._vocabulary.size - 1}]>*")
        first = []
        further = []
        for name, (before, after) in around.items():
            arguments = self._arguments(lark, self._parameters.get(name))
            first.append(f"{self._vocabulary.lark(before)} {arguments}")
            match self._around_arguments(name, calls=2):
                case [start, between, end] if (start, end) == (before, after):
                    further.append(f"{self._vocabulary.lark(between)} {arguments}")
        more = f"({' | '.join(further)})*" if further else ""
        return lark.grammar(f"({' | '.join(first)}) {more} {self._vocabulary.lark(after)}")

    def _around_arguments(self, name: str, calls: int) -> list[str]:
        """The texts before, between and after the arguments of some calls; or none if those are not JSON."""
        with suppress(UnusableRow):
            written = self._vocabulary.text_of(self._trained(name, [_ARGUMENTS] * calls)[:-1])
            for arguments in _AS_JSON:
                if written.count(arguments) == calls:
                    return written.split(arguments)
        return []

    def _opening(self, name: str) -> list[int]:
        """The tokens that every call of this tool begins with."""
        pairs = zip(self._trained(name, [{}]), self._trained(name, [_ARGUMENTS]), strict=False)
        return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]

    def _trained(self, name: str, arguments: list[dict[str, Any]]) -> list[int]:
        """The tokens of these calls as they would be trained after the conversation, with the EOS token."""
        calls = [{"type": "function", "function": {"name": name, "arguments": one}} for one in arguments]
        messages = [*self._conversation.messages, {"role": "assistant", "content": "", "tool_calls": calls}]
        sequence = self._encoder.encode(replace(self._conversation, messages=messages, is_desirable=True))[-1]
        return sequence.input_ids[sequence.prompt_length : sequence.spans[-1][1]]

    def _arguments(self, lark: Lark, parameters: Any) -> str:
        """An object with the tool's parameters, in any order. A value whose schema cannot be compiled is free."""
        properties = parameters.get("properties") if isinstance(parameters, Mapping) else None
        if not isinstance(properties, Mapping) or parameters.get("additionalProperties"):
            return "any_object"
        definitions = {key: parameters[key] for key in ("$defs", "definitions") if key in parameters}
        values = {}
        for key, schema in properties.items():
            is_usable = isinstance(schema, dict) and self._compiles(schema | definitions)
            values[key] = lark.json_schema(schema | definitions) if is_usable else "any"
        required = parameters.get("required")
        return lark.object(values, required if isinstance(required, list) else ())

    def _compiles(self, schema: dict[str, Any]) -> bool:
        lark = Lark()
        return not grammar_error(lark.grammar(lark.json_schema(schema)), self._vocabulary)
