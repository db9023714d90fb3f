"""YAML text to and from a flat mapping. Scalars stay text as typed, and the options' types convert them."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from core.config.options import OPTIONS
from core.files import read_text
from core.nesting import BoundedLoader
from core.problems import Problem, UserError

_UNTYPED = ("extra_args", "accelerate_launch_args")  # No declaration gives their entries a type, so YAML does.


class _Loader(BoundedLoader):
    """Reads 1e-4 as a number, as YAML 1.2 does."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]+[eE][-+]?\d+$"), "-+.0123456789")


class _Unquoted(str):
    """A number or a boolean as it was typed, to be written without the quotes that would make it look like text."""


class _Dumper(yaml.SafeDumper):
    def represent_unquoted(self, typed: _Unquoted) -> yaml.Node:
        tag = self.resolve(yaml.ScalarNode, typed, (True, False))
        if tag.endswith(("int", "float", "bool")):
            return self.represent_scalar(tag, typed)
        return self.represent_str(typed)


_Dumper.add_representer(_Unquoted, _Dumper.represent_unquoted)


def read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(Problem("config_missing", path=path))
    return parse_config(read_text(path))


def parse_config(source: str) -> dict[str, Any]:
    return deepcopy(_parsed(source))


@lru_cache(maxsize=32)  # A job or a page reads a run's options many times, and parsing them takes tens of milliseconds.
def _parsed(source: str) -> dict[str, Any]:
    root = _compose(source)
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise UserError(Problem("config_not_mapping"))
    return {key: _value(key, node) for key, node in _entries(root)}


def parse_value(key: str, typed: str) -> Any:
    """One option's value as typed on the command line or in the form. Only lists and mappings are read as YAML."""
    known = OPTIONS.get(key)
    if known and (known.takes(dict) or (known.takes(list) and typed.lstrip().startswith("["))):
        node = _compose(typed, key)
        return None if node is None else _value(key, node)
    return None if typed.strip() in ("", "null") else typed


def typed_value(key: str, value: Any) -> Any:
    """Convert text by YAML's own rules, for an entry that no declaration gives a type."""
    if isinstance(value, dict):
        return {name: typed_value(key, entry) for name, entry in value.items()}
    node = _compose(value, key) if isinstance(value, str) else None
    return _value(_UNTYPED[0], node) if node else value


def apply_overrides(values: Mapping[str, Any], overrides: Iterable[str]) -> dict[str, Any]:
    """Apply `key=value` and `key.entry=value` arguments."""
    result = dict(values)
    for override in overrides:
        names_a_file = override.startswith("file_splits.")  # Its name may hold "=", as in year=2024/test.csv.
        path, equals, typed = override.rpartition("=") if names_a_file else override.partition("=")
        if not equals:
            raise UserError(Problem("bad_override", argument=override))
        key, _, entry = path.partition(".")
        if entry:
            is_yaml = key in (*_UNTYPED, "sweep") or (key == "columns" and typed.lstrip().startswith("["))
            node = _compose(typed, key) if is_yaml else None
            earlier = result.get(key)
            entries = earlier if isinstance(earlier, dict) else {}
            result[key] = entries | {entry: _value(key, node) if node else typed}
        else:
            result[key] = parse_value(key, typed)
    return result


def column_override(role: str, columns: str | list[str]) -> str:
    """The override that gives a role these columns, whatever characters their names have."""
    if isinstance(columns, str) and not columns.lstrip().startswith("["):
        return f"columns.{role}={columns}"
    names = [columns] if isinstance(columns, str) else columns
    return f"columns.{role}={yaml.safe_dump(names, default_flow_style=True, allow_unicode=True, width=10_000).strip()}"


def dump_config(values: Mapping[str, Any]) -> str:
    marked = {key: _mark_unquoted(key, value) for key, value in values.items()}
    return yaml.dump(marked, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000) if values else ""


def _mark_unquoted(key: str, value: Any) -> Any:
    """Mark the text in a numeric or boolean option's value as `_Unquoted`."""
    if key == "sweep" and isinstance(value, dict):
        return {name: _mark_unquoted(name, entry) for name, entry in value.items()}
    if key not in OPTIONS or not any(map(OPTIONS[key].takes, (int, float, bool))):
        return value
    if isinstance(value, list):
        return [_mark_unquoted(key, entry) for entry in value]
    return _Unquoted(value) if isinstance(value, str) else value


def dump_value(value: Any) -> str:
    """The text that `parse_value` reads back as this value."""
    if isinstance(value, list) and not any(re.search(r",|^\[", dump_value(item)) for item in value):
        return ", ".join(map(dump_value, value))
    if isinstance(value, list | dict):
        return yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=10_000).strip() if value else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _compose(source: str, field: str | None = None) -> yaml.Node | None:
    try:
        return yaml.compose(source, _Loader)
    except yaml.YAMLError as error:
        raise _syntax_error(error, field) from None


def _syntax_error(error: Exception, field: str | None) -> UserError:
    # The error's own text quotes the line, which may hold a secret.
    mark = getattr(error, "problem_mark", None)
    reason = getattr(error, "problem", None) or getattr(error, "reason", error)
    return UserError(Problem("config_syntax", field, line=mark.line + 1 if mark else 1, reason=reason))


def _entries(mapping: yaml.MappingNode) -> Iterable[tuple[str, yaml.Node]]:
    entries: dict[str, yaml.Node] = {}
    for key, node in mapping.value:
        if str(key.value) in entries:
            raise UserError(Problem("config_repeats_key", key=key.value, line=key.start_mark.line + 1))
        entries[str(key.value)] = node
    return entries.items()


def _value(key: str, node: yaml.Node) -> Any:
    """An option's value: text, or a list or mapping of texts. In `sweep` and `columns`, an entry may be a list."""
    if key in _UNTYPED:
        try:
            return _Loader("").construct_object(node, deep=True)
        except (yaml.YAMLError, ValueError) as error:  # such as an impossible date
            raise _syntax_error(error, key) from None
    if isinstance(node, yaml.MappingNode):
        return {name: _mapping_entry(key, entry) for name, entry in _entries(node)}
    if isinstance(node, yaml.SequenceNode):
        return [_scalar(key, entry) for entry in node.value]
    return _scalar(key, node)


def _mapping_entry(key: str, node: yaml.Node) -> Any:
    if key in ("sweep", "columns") and isinstance(node, yaml.SequenceNode):
        return _value(key, node)
    return _scalar(key, node)


def _scalar(key: str, node: yaml.Node) -> str | None:
    if not isinstance(node, yaml.ScalarNode):
        raise UserError(Problem("config_nested", key, key=key))
    return None if node.tag.endswith(":null") else node.value
