"""Bound the JSON schemas that llguidance is given. Its compiler recurses along `$ref`, and would overflow the stack."""

import json
from collections.abc import Iterator
from typing import Any

from core.nesting import MAX_DEPTH, is_too_deep
from core.problems import Problem

_CHARACTERS = 100_000
_MOST_KEYS = 1000  # in one object. Compiling takes time by their square.
_LEVELS = 600  # along a chain of references. With a stack of 8 MB, 700 compile and 1,400 end the process.

_Target = tuple[str, ...]  # a reference, after the ids that it is relative to


def size_problem(schema: Any) -> Problem | None:
    if is_too_deep(schema) or len(json.dumps(schema)) > _CHARACTERS or _most_keys(schema) > _MOST_KEYS:
        limits = {"characters": f"{_CHARACTERS:,}", "depth": MAX_DEPTH, "keys": f"{_MOST_KEYS:,}"}
        return Problem("schema_too_large", "response_format", **limits)
    # A chain enters each target at most once, and goes no deeper on its way there than the deepest reference to it.
    deepest = dict(sorted(_references(schema, (), 1), key=lambda reference: reference[1]))
    if sum(deepest.values()) > _LEVELS:
        return Problem("schema_too_many_references", "response_format", count=len(deepest))
    return None


def _references(value: Any, ids: _Target, depth: int) -> Iterator[tuple[_Target, int]]:
    if isinstance(value, dict):
        ids = (*ids, *(value[key] for key in ("$id", "id") if isinstance(value.get(key), str)))
        if isinstance(value.get("$ref"), str):
            yield (*ids, value["$ref"]), depth
    for inner in _contents(value):
        yield from _references(inner, ids, depth + 1)


def _most_keys(value: Any) -> int:
    return max([len(value) if isinstance(value, dict) else 0, *map(_most_keys, _contents(value))])


def _contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value.values()]
    return value if isinstance(value, list) else []
