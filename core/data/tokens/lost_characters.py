"""Find the characters that a tokenizer cannot represent, and decide whether an example survives their loss.

A character is lost if it becomes the unknown token, or vanishes though it is visible. Folded case, stripped accents,
collapsed white space and dropped control codes are no loss.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any

from tokenizers import Tokenizer, decoders, pre_tokenizers

from core.data.examples import Conversation, RawText
from core.data.rows import UnusableRow
from core.data.tokens.spelling import without_marks

DESTROYED = "characters_destroyed"  # the code of such a row's reason, and its flag where it is kept
_MAX_LOST_IN_PROMPT = 0.1
_MAX_LOST_IN_PLAIN_TEXT = 0.01
_CHARACTERS_NAMED = 8
_WORD = re.compile(r"[^\W_]+")


class Use(Enum):
    """What the model does with a text."""

    READS = auto()
    WRITES = auto()
    CONTINUES = auto()  # plain text


class LostCharacters:
    """Checks examples whose control tokens are marked. Each distinct character is tokenized only once."""

    def __init__(self, tokenizer: Any, writes_answers: bool, last_answer_only: bool) -> None:
        self._tokenizer: Tokenizer = tokenizer.backend_tokenizer
        self._answer_use = Use.WRITES if writes_answers else Use.READS
        self._last_answer_only = last_answer_only
        self._added = {at: token.content for at, token in self._tokenizer.get_added_tokens_decoder().items()}
        unknown_tokens = (tokenizer.unk_token, getattr(self._tokenizer.model, "unk_token", None), "<unk>")
        self._unknown_ids = {self._tokenizer.token_to_id(token) for token in unknown_tokens if token}
        self._is_lossless = _has_every_byte(self._tokenizer)
        self._checked: set[str] = set()
        self._lost: set[str] = set()

    def check(self, example: Conversation | RawText, flags: set[str]) -> None:
        """Raise `UnusableRow` if the model could not read the prompt or write the answer. Flag a smaller loss."""
        if self._is_lossless:
            return
        destroyed: list[str] = []
        for text, use in self._texts(example):
            if not self._lost_in(text):
                continue
            text = self._as_characters(text)
            if lost := self._lost_in(text):
                flags.add("characters_lost")
                if _is_destroyed(text, lost, use):
                    destroyed += sorted(lost, key=text.index)
        if destroyed:
            raise UnusableRow(DESTROYED, characters=_named([*dict.fromkeys(destroyed)]))

    def _texts(self, example: Conversation | RawText) -> Iterator[tuple[str, Use]]:
        if isinstance(example, RawText):
            yield example.prompt, Use.READS
            yield example.answer, self._answer_use if example.prompt else Use.CONTINUES
            return
        messages = example.messages
        for message in (*messages, example.rejected) if example.rejected else messages:
            is_trained = message["role"] == "assistant" and message.get("weight", 1)
            if self._last_answer_only and message is not messages[-1] and message is not example.rejected:
                is_trained = False
            use = self._answer_use if is_trained else Use.READS
            yield message["content"], use
            if "reasoning_content" in message:
                yield message["reasoning_content"], use
            if "tool_calls" in message:
                yield json.dumps([call["function"] for call in message["tool_calls"]], ensure_ascii=False), use
        if example.tools:
            yield json.dumps(example.tools, ensure_ascii=False), Use.READS

    def _lost_in(self, text: str) -> set[str]:
        if text.isascii():
            return set(filter(text.__contains__, self._lost_ascii))
        characters = set(text)
        if new := characters - self._checked:
            self._lost.update(filter(self._is_lost, new))
            self._checked |= new
        return characters & self._lost

    @cached_property
    def _lost_ascii(self) -> list[str]:
        return [*filter(self._is_lost, map(chr, range(128)))]

    def _is_lost(self, character: str) -> bool:
        ids = self._tokenizer.encode(character, add_special_tokens=False).ids
        if self._unknown_ids.intersection(ids):
            return True
        decoded = self._tokenizer.decode(ids, skip_special_tokens=False)
        return _is_visible(character) and (not decoded.strip() or "\ufffd" in decoded)

    def _as_characters(self, text: str) -> str:
        """The text without what is tokenized as part of something else: added tokens, and accents that are composed."""
        for token in self._added.values():
            if token.strip():
                text = text.replace(token, " ")
        text = without_marks(text)
        if normalizer := self._tokenizer.normalizer:
            normalized = set(normalizer.normalize_str(text))
            absorbed = {mark for mark in set(text) - normalized if unicodedata.category(mark) == "Mn"}
            text = unicodedata.normalize("NFC", text) if absorbed else text
            text = text.translate(dict.fromkeys(map(ord, absorbed)))
        return text


def _has_every_byte(tokenizer: Tokenizer) -> bool:
    if isinstance(tokenizer.decoder, decoders.ByteLevel):
        tokens = pre_tokenizers.ByteLevel.alphabet()
    elif getattr(tokenizer.model, "byte_fallback", False):
        tokens = [f"<0x{byte:02X}>" for byte in range(256)]
    else:
        return False
    return None not in map(tokenizer.token_to_id, tokens)


def _is_destroyed(text: str, lost: set[str], use: Use) -> bool:
    """Whether a text loses too much. An answer may lose nothing; a prompt a few characters, but not most of a word."""
    if use is Use.WRITES:
        return True
    visible = [*filter(_is_visible, text)]
    lost_count = sum(character in lost for character in visible)
    if use is Use.CONTINUES:
        return lost_count > _MAX_LOST_IN_PLAIN_TEXT * len(visible)
    loses_word = any(2 * sum(letter in lost for letter in word) > len(word) for word in _WORD.findall(text))
    return loses_word or lost_count > _MAX_LOST_IN_PROMPT * len(visible)


def _is_visible(character: str) -> bool:
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    is_control = unicodedata.category(character) in ("Cc", "Cf")
    return not (character.isspace() or is_control or is_variation_selector or character == "\ufffd")


def _named(characters: list[str]) -> str:
    names = [character if _is_visible(character) else f"U+{ord(character):04X}" for character in characters]
    return " ".join(names[:_CHARACTERS_NAMED]) + (" …" if len(names) > _CHARACTERS_NAMED else "")
