"""Interface text, looked up by key in `locales/`."""

from functools import cache, reduce
from typing import Any

import yaml

from core.shipped import LOCALES


@cache
def _catalogue() -> dict[str, Any]:
    return yaml.safe_load((LOCALES / "en.yaml").read_text(encoding="utf-8"))


def section(key: str) -> Any:
    """The entry at a dotted key: a template, or a mapping of further entries."""
    return reduce(lambda node, part: node[part], key.split("."), _catalogue())


def text(key: str, /, **values: object) -> str:
    return section(key).format(**values)
