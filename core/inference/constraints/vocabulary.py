"""A tokenizer's tokens as the bytes that they write, which is how llguidance sees them."""

import json
import re
from collections.abc import Collection
from functools import lru_cache

from llguidance import LLTokenizer, TokenizerWrapper
from tokenizers import Tokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from core.data.tokens.encode import Encoder

_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_BYTE_OF_CHARACTER = {character: byte for byte, character in bytes_to_unicode().items()}
_NOT_TEXT = b"\xff"  # llguidance's mark for a token that a grammar can name only by its id
_TEXT_BYTES = range(0xF8)  # UTF-8 has no others.


class Vocabulary:
    """llguidance's own reader refuses some decoders, such as T5's, and guesses which added tokens are text.

    After the tokenizer's tokens comes one for each byte, which no model can choose. With those an answer can be
    completed whatever the tokenizer lacks.
    """

    bos_token_id = None

    def __init__(self, encoder: Encoder, eos_token_ids: Collection[int]) -> None:
        self._backend: Tokenizer = encoder.tokenizer.backend_tokenizer
        self.eos_token_ids = [*eos_token_ids]
        self.control = {text: token for token, text in encoder.control_tokens.items()}
        self.written = _token_bytes(self._backend)
        self.size = len(self.written)
        self.written += [bytes([byte]) for byte in _TEXT_BYTES]
        not_text = {*self.control.values(), *eos_token_ids}
        self.tokens = [
            _NOT_TEXT + b"<[%d]>" % token if token in not_text or not text else text
            for token, text in enumerate(self.written)
        ]
        self.eos_token_id = len(self.tokens)
        self.tokens.append(_NOT_TEXT + b"<end>")
        self._control_pattern = re.compile(f"({'|'.join(map(re.escape, sorted(self.control, key=len, reverse=True)))})")
        self.llguidance = LLTokenizer(TokenizerWrapper(self), slices=LLTokenizer.json_slices())

    def __call__(self, text: bytes) -> list[int]:
        """Text as the tokens of its single bytes."""
        return [self.size + byte for byte in text]

    def encode(self, text: str) -> list[int]:
        """A template's text as tokens that a model can write."""
        return (
            [self.control[text]] if text in self.control else self._backend.encode(text, add_special_tokens=False).ids
        )

    def spell(self, text: str) -> list[int]:
        """A template's text as its control tokens, and single bytes between them."""
        parts = self._control_pattern.split(text)
        return [
            token for part in parts for token in ([self.control[part]] if part in self.control else self(part.encode()))
        ]

    def is_one_piece(self, text: str) -> bool:
        """Whether a template's text is one control token, or has none."""
        return text in self.control or not self._control_pattern.search(text)

    def lark(self, text: str) -> str:
        """A template's text as a sequence in a Lark rule."""
        parts = filter(None, self._control_pattern.split(text))
        return " ".join(f"<[{self.control[part]}]>" if part in self.control else literal(part) for part in parts)

    def spellings(self, text: str) -> list[str]:
        """How else a model may have learnt a text, whose Unicode form, case or spacing its tokenizer has changed.

        A row template may have put an EOS token at its end, too.
        """
        tokens = self._backend.encode(text, add_special_tokens=False).ids
        tokens = tokens[:-1] if tokens and tokens[-1] in self.eos_token_ids else tokens
        is_text = all(not self.tokens[token].startswith(_NOT_TEXT) for token in tokens)
        learnt = self.text_of(tokens)
        return [learnt.strip()] if is_text and learnt.strip() and learnt.strip() != text.strip() else []

    def bytes_of(self, token: int) -> bytes:
        """A model may have more tokens than its tokenizer. Those write nothing."""
        return self.written[token] if token < self.size else b""

    def text_of(self, tokens: list[int]) -> str:
        return b"".join(self.written[token] for token in tokens).decode(errors="replace")


@lru_cache(4)
def vocabulary_of(encoder: Encoder, eos_token_ids: tuple[int, ...]) -> Vocabulary:
    return Vocabulary(encoder, eos_token_ids)


def literal(text: str) -> str:
    """The text as a string of Lark's."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _token_bytes(tokenizer: Tokenizer) -> list[bytes]:
    """What each token adds to a text, by its id. It is decoded after another, since a first one may lose its space."""
    names = {token: name for name, token in tokenizer.get_vocab(with_added_tokens=True).items()}
    before = tokenizer.encode("a", add_special_tokens=False).ids
    skipped = len(tokenizer.decode(before, skip_special_tokens=False))
    texts = tokenizer.decode_batch([[*before, token] for token in names], skip_special_tokens=False)
    written = [b""] * (max(names) + 1)
    for (token, name), text in zip(names.items(), texts, strict=True):
        is_part_of_character = "\ufffd" in text and "\ufffd" not in name
        written[token] = _raw_bytes(name) if is_part_of_character else text[skipped:].encode()
    return written


def _raw_bytes(name: str) -> bytes:
    """The bytes of a byte-fallback or a byte-level token."""
    if byte := _BYTE_TOKEN.fullmatch(name):
        return bytes.fromhex(byte[1])
    return bytes(map(_BYTE_OF_CHARACTER.__getitem__, name)) if {*name} <= _BYTE_OF_CHARACTER.keys() else b""
