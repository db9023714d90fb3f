"""Interface text, looked up by key in `locales/`. A key that a language lacks falls back to English."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import yaml

from core.shipped import LOCALES

LANGUAGES = {"en": "English", "zh": "中文", "ja": "日本語", "ko": "한국어", "ru": "Русский"}
language = ContextVar("language", default="en")
# `{count:row|rows}` is the first word where `count` is 1, and the second otherwise.
PLURAL = re.compile(r"(?<!\{)\{(?P<slot>\w+):(?P<one>[^{}|]*)\|(?P<other>[^{}|]*)\}")


@contextmanager
def use_language(code: str) -> Iterator[None]:
    token = language.set(code)
    try:
        yield
    finally:
        language.reset(token)


@cache
def _catalogue(code: str) -> dict[str, Any]:
    entries = yaml.load((LOCALES / f"{code}.yaml").read_bytes(), yaml.CSafeLoader)
    return entries if code == "en" else _merge(_catalogue("en"), entries)


def _merge(english: Any, translation: Any) -> Any:
    """The English entries, with each one that has a translation replaced by it."""
    if not (isinstance(english, dict) and isinstance(translation, dict)):
        return translation
    return english | {key: _merge(english.get(key), entry) for key, entry in translation.items()}


def _look_up(code: str, key: str) -> Any:
    entry = _catalogue(code)
    for part in key.split("."):
        entry = entry[part]
    return entry


def _filled(template: str, values: Mapping[str, object]) -> str:
    """A count may be a string, as the values of a phrase and of a problem are."""
    agreed = PLURAL.sub(lambda found: found["one" if str(values[found["slot"]]) == "1" else "other"], template)
    return agreed.format(**values)


def section(key: str) -> Any:
    """The entry at a dotted key, in the current language: a template, or a mapping of further entries."""
    return _look_up(language.get(), key)


def text(key: str, /, **values: object) -> str:
    """The template at `key`, in the current language, with its slots filled."""
    return _filled(section(key), values)


def in_english(key: str, /, **values: object) -> str:
    """Like `text`, whatever the current language. Use it for text that is stored."""
    return _filled(_look_up("en", key), values)


def translated(key: str, english: str, /, **values: object) -> str:
    """Like `text`, for text whose English is not in en.yaml but in a declaration, or stored in a run's folder."""
    try:
        return english if language.get() == "en" else text(key, **values)
    except KeyError:
        return english


@dataclass(frozen=True)
class Phrase:
    """Text that is stored now and translated later, when the reader's language is known. `str()` gives its English.

    It is a locale key with the values of its slots (see `phrase`), or several parts in a row (see `join_phrases`).
    With neither, it stays as it is in every language.
    """

    english: str
    key: str | None = None
    values: Mapping[str, "Phrase"] = field(default_factory=dict, hash=False)
    parts: tuple["Phrase", ...] = ()

    def __str__(self) -> str:
        return self.english

    def localized(self) -> str:
        """The text in the current language."""
        if self.parts:
            return "".join(part.localized() for part in self.parts)
        if not self.key:
            return self.english
        values = {name: value.localized() for name, value in self.values.items()}
        return translated(self.key, self.english, **values)

    def as_json(self) -> Any:
        """A list for parts, an object for a key, and a string for plain text."""
        if self.parts:
            return [part.as_json() for part in self.parts]
        if not self.key:
            return self.english
        values = {name: value.as_json() for name, value in self.values.items()}
        return {"key": self.key, "values": values, "english": self.english}

    @staticmethod
    def from_json(stored: Any) -> "Phrase":
        if isinstance(stored, str):
            return Phrase(stored)
        if isinstance(stored, list):
            return join_phrases(map(Phrase.from_json, stored))
        values = {name: Phrase.from_json(value) for name, value in stored["values"].items()}
        return Phrase(stored["english"], stored["key"], values)


def phrase(key: str, /, **values: object) -> Phrase:
    """Like `text`, but translated only when it is shown. A value may be a phrase itself."""
    phrases = {name: _as_phrase(value) for name, value in values.items()}
    english = in_english(key, **{name: value.english for name, value in phrases.items()})
    return Phrase(english, key, phrases)


def join_phrases(items: Iterable[Phrase | str], separator: Phrase | str = "") -> Phrase:
    """`separator.join(items)` for phrases."""
    parts: list[Phrase] = []
    for item in items:
        if parts and separator:
            parts.append(_as_phrase(separator))
        parts.append(_as_phrase(item))
    if len(parts) == 1:
        return parts[0]
    return Phrase("".join(part.english for part in parts), parts=tuple(parts))


def _as_phrase(value: object) -> Phrase:
    return value if isinstance(value, Phrase) else Phrase(str(value))
