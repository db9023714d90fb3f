"""Which arguments a server takes. That is learnt from its refusals, since a model's name does not tell."""

import re
from dataclasses import dataclass, replace
from typing import Any

from core.config.job_options import Sampling
from core.inference.chat_model import Request

REASONING_TOKENS = 8192
_OPTIONAL = ("temperature", "top_p", "seed")
_FORMATS = ("json_schema", "json_object", None)  # from the strictest
_FORMAT_WORDS = re.compile(r"response.?format|json.?(schema|object|mode)|structured output|guided|grammar|schema")
_NO_SYSTEM = re.compile(r"(system|developer)\W+(role|message|prompt|instruction)|role.*\bsystem\b|roles must alternate")


@dataclass(frozen=True)
class Dialect:
    # `max_tokens` comes first: a server that wants the newer name says so, but one that lacks it ignores it.
    limit_name: str = "max_tokens"
    omitted: frozenset[str] = frozenset()
    format_level: int = 0  # a place in `_FORMATS`
    takes_system: bool = True
    reasoning_tokens: int = 0  # They count against the limit, so a model that reasons is given these on top.
    takes_max_length: bool = True  # in a schema

    def limit(self, request: Request, sampling: Sampling) -> int:
        return request.answer_limit(sampling) + self.reasoning_tokens

    def arguments(self, request: Request, sampling: Sampling) -> dict[str, Any]:
        temperature = sampling.temperature or float(sampling.do_sample is True)
        optional = {
            "temperature": 0.0 if sampling.do_sample is False else temperature,
            "top_p": sampling.top_p if sampling.top_p < 1 else None,
            "seed": request.seed,
        }
        arguments = {name: value for name, value in optional.items() if value is not None and name not in self.omitted}
        return arguments | {
            "messages": request.messages if self.takes_system else _without_system(request.messages),
            self.limit_name: self.limit(request, sampling),
            **({"response_format": form} if (form := self._response_format(request)) else {}),
        }

    def after_refusal(self, words: str, request: Request, sampling: Sampling) -> "Dialect | None":
        """The dialect without the argument that an error's `words` name; None if they name none that was sent."""
        sent = self.arguments(request, sampling)
        if self.limit_name == "max_tokens" and re.search(r"use .?max_completion_tokens|unsupported.*max_tokens", words):
            return replace(self, limit_name="max_completion_tokens")
        if named := {name for name in _OPTIONAL if name in sent and name in words}:
            return replace(self, omitted=self.omitted | named)
        if _FORMAT_WORDS.search(words) and (looser := self.with_looser_format(request)):
            return looser
        if self.takes_system and _NO_SYSTEM.search(words) and _without_system(request.messages) != request.messages:
            return replace(self, takes_system=False)
        return None

    def with_looser_format(self, request: Request) -> "Dialect | None":
        without_lengths = replace(self, takes_max_length=False)
        if without_lengths._response_format(request) != self._response_format(request):
            return without_lengths
        return replace(self, format_level=self.format_level + 1) if self._response_format(request) else None

    def joined(self, other: "Dialect") -> "Dialect":
        """What both have learnt."""
        return Dialect(
            min(self.limit_name, other.limit_name, key="max_tokens".__eq__),
            self.omitted | other.omitted,
            max(self.format_level, other.format_level),
            self.takes_system and other.takes_system,
            max(self.reasoning_tokens, other.reasoning_tokens),
            self.takes_max_length and other.takes_max_length,
        )

    def _response_format(self, request: Request) -> dict[str, Any] | None:
        kind = _FORMATS[self.format_level]
        if not request.schema or not kind:
            return None
        if kind == "json_object":
            return {"type": kind} if request.schema.get("type") == "object" else None
        schema = request.schema if self.takes_max_length else _without_max_length(request.schema)
        return {"type": kind, kind: {"name": "answer", "schema": schema, "strict": _is_strict(schema)}}


def _without_max_length(schema: Any) -> Any:
    """A property that is named `maxLength` stays: its value is a schema, and no number."""
    if isinstance(schema, list):
        return [*map(_without_max_length, schema)]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key != "maxLength" or isinstance(value, dict)}
    return {key: _without_max_length(value) for key, value in kept.items()}


def _is_strict(schema: Any) -> bool:
    """OpenAI enforces a schema only if each of its objects requires all of its keys, and allows no others."""
    if isinstance(schema, list):
        return all(map(_is_strict, schema))
    if not isinstance(schema, dict):
        return True
    is_closed = schema.get("additionalProperties") is False
    requires_all = {*schema.get("required", ())} == {*schema.get("properties", ())}
    if schema.get("type") == "object" and not (is_closed and requires_all):
        return False
    return all(map(_is_strict, schema.values()))


def _without_system(messages: list[Any]) -> list[Any]:
    """The system prompt as the start of the first user message, as for Gemma."""
    if len(messages) < 2 or messages[0].get("role") != "system" or not isinstance(messages[1].get("content"), str):
        return messages
    return [messages[1] | {"content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}, *messages[2:]]
