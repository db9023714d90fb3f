"""Infer the JSON schema of some answers. It admits each of them, and errs on the side of admitting more."""

import json
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from core.data.answer_kinds import Kind, kind_of_answers
from core.nesting import is_too_deep

Schema = dict[str, Any]  # `{}` admits any value.
KEY_ORDER = "propertyOrdering"  # in the schema of an object whose keys are always the same, in the same order

_MOST_KEYS = 500
_MOST_CHOICES = 200
_USES_PER_CHOICE = 10
_RARE_KEYS = 3
_UNSEEN_KEY_SHARE = 0.1
_TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null", list: "array"}


class _RepeatedKeys(dict):
    """An object that had one key twice."""


def parse_answer(answer: str) -> dict | list | None:
    """The object or the list that an answer is, by the standard: without NaN, and without half a surrogate pair."""

    def as_object(pairs: list[tuple[str, Any]]) -> dict:
        members = dict(pairs)
        return members if len(members) == len(pairs) else _RepeatedKeys(members)

    try:
        value = json.loads(answer, parse_constant=int, object_pairs_hook=as_object)
        if r"\u" in answer:
            json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) and not is_too_deep(value) else None


@dataclass
class SeenValues:
    """What the values at one place in the answers have in common."""

    types: set[str] = field(default_factory=set)
    strings: Counter[str] = field(default_factory=Counter)
    in_prompt: Counter[bool] = field(default_factory=Counter)  # how many of the strings their prompt has, and lacks
    items: "SeenValues | None" = None
    objects: int = 0
    members: dict[str, "SeenValues"] = field(default_factory=dict)
    key_counts: Counter[str] = field(default_factory=Counter)
    key_orders: set[tuple[str, ...]] = field(default_factory=set)  # Two are enough to show that it varies.
    further_members: "SeenValues | None" = None  # once the keys are known to be data

    def add(self, value: Any, count: int, prompt: str | None = None) -> None:
        """Note a value that `count` rows have. `prompt` is one row's, in lower case."""
        self.types.add(_TYPE_NAMES.get(type(value), "object"))
        if isinstance(value, str):
            if len(self.strings) <= _MOST_CHOICES:
                self.strings[value] += count
            if prompt is not None:
                self.in_prompt[value.lower() in prompt] += 1
        elif isinstance(value, list):
            self.items = self.items or SeenValues()
            for item in value:
                self.items.add(item, count, prompt)
        elif isinstance(value, dict):
            self._add_object(value, count, prompt)

    def _add_object(self, value: dict[str, Any], count: int, prompt: str | None) -> None:
        self.objects += count
        if len(self.key_orders) < 2:
            self.key_orders.add(tuple(value))
        if isinstance(value, _RepeatedKeys) or len(self.members) > _MOST_KEYS:
            self.further_members = self.further_members or SeenValues()
        for key, member in value.items():
            if self.further_members and key not in self.members:
                self.further_members.add(member, count, prompt)
            else:
                self.members.setdefault(key, SeenValues()).add(member, count, prompt)
                self.key_counts[key] += count

    def schema(self) -> Schema:
        """The schema that admits all that was seen here.

        A place that held only null, or nothing, may hold anything. A whole number's may hold any number.
        """
        if self.types <= {"null"}:
            return {}
        schema = _of_types(self.types)
        if self.types <= {"string", "null"} and self._has_choices():
            schema["enum"] = [*(text for text, _ in self.strings.most_common()), *[None] * ("null" in self.types)]
        if self.items:
            schema["items"] = self.items.schema()
        return schema | self._object_schema() if "object" in self.types else schema

    def _has_choices(self) -> bool:
        """Whether the strings are a closed set: each comes often, and they are not taken from the prompt."""
        strings = self.strings
        is_extracted = 2 * self.in_prompt[True] > self.in_prompt.total()
        are_common = min(strings.values()) > 1 and strings.total() >= _USES_PER_CHOICE * len(strings)
        has_digits = any(character.isdigit() for text in strings for character in text)  # dates, amounts, codes
        if is_extracted or has_digits or not are_common or len(strings) > _MOST_CHOICES:
            return False
        return kind_of_answers(strings) == Kind.LABELS

    def _object_schema(self) -> Schema:
        properties = {key: member.schema() for key, member in self.members.items()}
        once = sum(count == 1 for count in self.key_counts.values())
        keeps_growing = len(self.key_orders) > 1 and once > max(_RARE_KEYS, _UNSEEN_KEY_SHARE * self.objects)
        if self.further_members or keeps_growing or not properties:
            return {"additionalProperties": {}}
        required = [key for key in properties if self.key_counts[key] == self.objects]
        schema = {"properties": properties, "required": required, "additionalProperties": False}
        return schema | {KEY_ORDER: [*properties]} if len(self.key_orders) == 1 else schema


def types_of(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def merged(first: Schema, second: Schema) -> Schema:
    """An inferred schema that admits all that either of two does."""
    if not (first and second):
        return {}
    schema = _of_types({*types_of(first), *types_of(second)})
    if "enum" in first and "enum" in second:
        schema["enum"] = [*dict.fromkeys(first["enum"] + second["enum"])]
    if items := [one["items"] for one in (first, second) if "items" in one]:
        schema["items"] = reduce(merged, items)
    objects = [one for one in (first, second) if "object" in types_of(one)]
    if not all("properties" in one for one in objects):
        return schema | {"additionalProperties": {}}
    if not objects:
        return schema
    all_properties = [one["properties"] for one in objects]
    keys = dict.fromkeys(key for properties in all_properties for key in properties)
    schema["properties"] = {key: reduce(merged, (one[key] for one in all_properties if key in one)) for key in keys}
    schema["required"] = [key for key in keys if all(key in one["required"] for one in objects)]
    schema["additionalProperties"] = False
    return schema | {KEY_ORDER: [*keys]} if all(one.get(KEY_ORDER) == [*keys] for one in objects) else schema


def _of_types(types: set[str]) -> Schema:
    return {"type": min(types) if len(types) == 1 else sorted(types)}
