"""Write a grammar in llguidance's dialect of Lark, with the rules for JSON whose keys come in any order.

llguidance's own compiler of JSON schemas fixes the order of keys, and refuses escapes that data has, as in "\\u00e9".
"""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from core.data.answer_schema import KEY_ORDER, Schema, types_of
from core.inference.constraints.vocabulary import Vocabulary, literal

_PARAMETER_BITS = 64  # A parametric rule has one for each key that it keeps track of.
_HEX = "[0-9a-fA-F]"
_CODE_POINT = rf"[0-9a-cefA-CEF]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}"
_JSON_RULES = rf"""
STRING: /"([^"\\\x00-\x1f]|\\(["\\\/bfnrt]|u({_CODE_POINT})))*"/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-2]?[0-9]{{1,2}})?/
BOOLEAN: "true" | "false"
any: STRING | NUMBER | BOOLEAN | "null" | any_array | any_object
any_array: "[" GAP? (any GAP? ("," GAP? any GAP?)*)? "]"
any_object: "{{" GAP? (any_member ("," GAP? any_member)*)? "}}"
any_member: STRING GAP? ":" GAP? any GAP?
"""
_SCALARS = {"string": "STRING", "number": "NUMBER", "boolean": "BOOLEAN", "null": '"null"'}


class Lark:
    """A grammar that is being written. Each method returns an expression that a rule can hold.

    `gap` is the longest white space between two of JSON's tokens. `spellings` gives the forms that a text may take.
    """

    def __init__(self, gap: int = 1, spellings: Callable[[str], Iterable[str]] = lambda text: [text]) -> None:
        self._gap = rf"[ \t\r\n]{{1,{gap}}}"
        self._spellings = spellings
        self._lines = [f"GAP: /{self._gap}/", _JSON_RULES]

    def grammar(self, start: str) -> str:
        # Otherwise only one way to tokenize a fixed text is allowed, which need not be the one that was trained.
        return "\n".join(['%llguidance {"no_forcing": true}', f"start: {start}", *self._lines])

    def rule(self, body: str, attribute: str = "") -> str:
        name = f"r{len(self._lines)}"
        self._lines.append(f"{name}{attribute}: {body}")
        return name

    def terminal(self, body: str) -> str:
        """A rule that is one lexeme. The lexer never backtracks, so parts that may overlap must be in one."""
        name = f"T{len(self._lines)}"
        self._lines.append(f"{name}: {body}")
        return name

    def one_of(self, texts: Iterable[str]) -> str:
        """Any of these texts. The empty one makes it optional."""
        forms = dict.fromkeys(form for text in texts for form in (text, *self._spellings(text)))
        choices = " | ".join(literal(form) for form in forms if form)
        return choices and self.terminal(choices) + ("?" if "" in forms else "")

    def json_schema(self, schema: Mapping[str, Any]) -> str:
        """A value of any schema, as llguidance compiles it."""
        options = {"x-guidance": {"whitespace_pattern": self._gap}}
        return self.rule("%json " + json.dumps({**schema, **options}))

    def inferred(self, schema: Schema) -> str:
        """A value of a schema that core/data/answer_schema.py has inferred."""
        if "enum" in schema:
            return self.terminal(" | ".join('"null"' if one is None else self._string(one) for one in schema["enum"]))
        choices = [_SCALARS.get(name) or self._container(name, schema) for name in types_of(schema)]
        return self.rule(" | ".join(choices)) if choices else "any"

    def object(self, values: Mapping[str, str], required: Collection[str]) -> str:
        """An object with these keys and values in any order."""
        members = {key: self._member(self._string(key), value) for key, value in values.items()}
        return self.rule('"{" GAP? ' + self.any_order(members, required, '"," GAP?') + ' "}"')

    def any_order(self, members: Mapping[str, str], required: Collection[str], separator: str = "") -> str:
        """The members in any order, each at most once. Of very many, only the first 64 are counted."""
        keys = sorted(members, key=lambda key: key not in required)
        if not keys:
            return ""
        needed = min(sum(key in required for key in keys), _PARAMETER_BITS)
        one = f"one{len(self._lines)}"
        rest = f"rest{len(self._lines)}"
        if_any_is_left = f" %if not(is_ones([0:{len(keys)}]))" if len(keys) <= _PARAMETER_BITS else ""
        if_complete = f" %if is_ones([0:{needed}])" if needed else ""
        self._lines.append(f'{rest}::_: {separator} {one}::_{if_any_is_left} | ""{if_complete}')
        choices = []
        for bit, key in enumerate(keys):
            then = f"{rest}::set_bit({bit}) %if bit_clear({bit})" if bit < _PARAMETER_BITS else f"{rest}::_"
            choices.append(f"{members[key]} {then}")
        self._lines.append(f"{one}::_: " + " | ".join(choices))
        return self.rule(f"{one}::0x0") + ("" if needed else "?")

    def text_up_to(self, tag: str, vocabulary: Vocabulary) -> str:
        """Any text, and the first `tag` in it. The tag is a control token, or has none."""
        if tag not in vocabulary.control:
            return self.rule(f"/(?s:.*)/ {literal(tag)}", "[lazy]")
        text = self.terminal(f"/(?s:.+)/ & ~(/(?s:.*)/ {literal(tag)} /(?s:.*)/)")
        return self.rule(f"{text}? {vocabulary.lark(tag)}")

    def _container(self, name: str, schema: Schema) -> str:
        if name == "array":
            item = self.inferred(schema["items"])
            return f'"[" GAP? ({item} GAP? ("," GAP? {item} GAP?)*)? "]"'
        if "properties" not in schema:
            return "any_object"
        values = {key: self.inferred(value) for key, value in schema["properties"].items()}
        if KEY_ORDER not in schema:
            return self.object(values, schema["required"])
        members = [self._member(self._string(key), value) for key, value in values.items()]
        return '"{" GAP? ' + ' "," GAP? '.join(members) + ' "}"'

    def _member(self, key: str, value: str) -> str:
        return self.rule(f'{key} GAP? ":" GAP? {value} GAP?')

    def _string(self, text: str) -> str:
        """The text as a JSON string, however its writer escapes it."""
        forms = dict.fromkeys((text, *self._spellings(text)))
        return self.terminal(" | ".join(f'/"{"".join(map(_json_character, form))}"/' for form in forms))


def _json_character(character: str) -> str:
    """A regular expression for the ways in which a JSON string may have the character."""
    if character.isascii() and (character.isalnum() or character in "_ "):
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    plain = {json.dumps(character, ensure_ascii=False)[1:-1], *([r"\/"] if character == "/" else [])}
    choices = ["".join(rf"\x{{{ord(one):x}}}" for one in form) for form in sorted(plain)]
    return "(" + "|".join([*choices, "".join(rf"\\u(?i:{unit})" for unit in units)]) + ")"
