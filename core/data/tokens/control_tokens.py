"""Decide which of a tokenizer's added tokens are control tokens, and mark those in a user's text as text."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from tokenizers import AddedToken, Tokenizer, models

from core.data.conversation import Message
from core.data.examples import Conversation, RawText
from core.data.tokens.spelling import MARK, marked

_TAG = re.compile(r"[<\[].+[>\]]")
_BARRED_TAG = re.compile(r"<[|｜].+>")  # DeepSeek and Qwen do not flag all of these as special.
_WORDS = re.compile(r"[\w\s▁]+")
_SENTINEL = re.compile(r"<extra_id_\d+>|<mask>|\[MASK\]")  # A text for infilling has them on purpose.
_REASONING_TAG = re.compile(r"think|thought|<\|channel>|<channel\|>", re.IGNORECASE)  # The last two are Gemma's.
_HERMES_CALL_TAGS = ("<tool_call>", "</tool_call>")
_HERMES_TAGS = (*_HERMES_CALL_TAGS, "<tool_response>", "</tool_response>")  # `tools_prompt` writes them too.


class TemplateUse(NamedTuple):
    """Texts that show what a chat template does with the added tokens."""

    source: str
    turns: str  # a rendered conversation without tools or reasoning
    answer: str  # a rendered answer with reasoning and a tool call, without the token that ends it
    end_token: str


class ControlTokens:
    """Marks the control tokens in an example's text.

    `text_tokens` are those that the user added for use in text. `placeholders` stay as they are in every message.
    """

    def __init__(
        self, tokenizer: Any, use: TemplateUse, text_tokens: Collection[str], placeholders: Collection[str] = ()
    ) -> None:
        backend: Tokenizer = tokenizer.backend_tokenizer
        added = backend.get_added_tokens_decoder()
        boundaries = {use.end_token, tokenizer.eos_token, tokenizer.bos_token}
        self.by_id = {
            token_id: token.content
            for token_id, token in added.items()
            if token.content in boundaries or _is_control(token, use, text_tokens)
        }
        control = set(self.by_id.values())
        ordinary = tuple(token.content for token in added.values() if token.content not in control)
        inner = control - boundaries
        reasoning_tags = tuple(filter(_REASONING_TAG.search, inner))
        call_tags = _call_tags(inner, use)
        # These begin as control tokens do, and have to be told apart from them.
        self._kept = tuple(filter(_BARRED_TAG.fullmatch, ordinary))
        in_any_message = (*self._kept, *placeholders)
        in_dialogue = (*in_any_message, *reasoning_tags)
        # A system prompt tells the model how to write a call, and an answer writes it.
        with_calls = (*in_dialogue, *call_tags)
        self._kept_by_role = {"system": with_calls, "assistant": with_calls, "user": in_dialogue}
        self._kept_in_result = in_any_message
        self._kept_in_slot = (*self._kept, *reasoning_tags)
        self._kept_in_answer_slot = (*self._kept_in_slot, *call_tags)

        self._whole = re.compile(_any_of(control))
        # A template may join a text to the next, or cut something out of it. So a token's beginning counts too.
        barred = {token[:2] for token in control if _BARRED_TAG.fullmatch(token)}
        self._begun = re.compile(_any_of(control | barred, or_cut_off=True))
        sees_normalized = not isinstance(backend.model, models.BPE) or any(added[at].normalized for at in self.by_id)
        self._normalizer = backend.normalizer if sees_normalized else None
        if self._normalizer:
            forms = {self._normalizer.normalize_str(token).strip(" ▁") for token in control}
            self._normalized = re.compile(_any_of((control | forms) - {""}))

    def mark_conversation(self, conversation: Conversation) -> Conversation:
        if not (conversation.tools or conversation.rejected or self._normalizer):
            for message in conversation.messages:
                if len(message) > 2 or self._begun.search(message["content"]):
                    break
            else:
                return conversation  # as nearly every row does
        messages = [self._mark_message(message) for message in conversation.messages]
        rejected = conversation.rejected and self._mark_message(conversation.rejected)
        tools = conversation.tools and self._mark_value(conversation.tools)
        return replace(conversation, messages=messages, rejected=rejected, tools=tools)

    def mark_cells(self, passage: RawText) -> RawText:
        """Mark each control token of which a row template's slot has written any part."""
        if not passage.cells:
            return passage
        text = passage.prompt + passage.answer
        split = len(passage.prompt)
        positions = {at + 1 for at in self._tokens_in_cells(text, passage.cells, split)}
        if self._normalizer:
            positions |= {end for start, end in passage.cells if self._is_formed_by_normalizer(text[start:end])}
        for position in sorted(positions, reverse=True):
            text = text[:position] + MARK + text[position:]
            if position <= split:
                split += len(MARK)
        return RawText(text[:split], text[split:])

    def _tokens_in_cells(self, text: str, cells: Collection[tuple[int, int]], answer_start: int) -> Iterator[int]:
        for token in self._whole.finditer(text):
            kept = self._kept_in_answer_slot if token.start() >= answer_start else self._kept_in_slot
            in_cell = any(start < token.end() and token.start() < end and start < end for start, end in cells)
            if in_cell and not text.startswith(kept, token.start()):
                yield token.start()

    def _mark_message(self, message: Message) -> Message:
        content = self._mark(message["content"], self._kept_by_role.get(message["role"], self._kept_in_result))
        if len(message) > 2:
            return self._mark_value(message | {"content": ""}) | {"role": message["role"], "content": content}
        return message if content is message["content"] else message | {"content": content}

    def _mark_value(self, value: Any) -> Any:
        """Mark every text in JSON data, keys too."""
        if isinstance(value, str):
            return self._mark(value, self._kept)
        if isinstance(value, dict):
            return {self._mark_value(key): self._mark_value(entry) for key, entry in value.items()}
        return [*map(self._mark_value, value)] if isinstance(value, list) else value

    def _mark(self, text: str, kept: tuple[str, ...]) -> str:
        result = text
        if self._begun.search(text):
            result = self._begun.sub(lambda at: at[0] if text.startswith(kept, at.start()) else marked(at[0]), text)
        if self._normalizer and MARK not in result and self._is_formed_by_normalizer(text):
            end = len(text.rstrip())
            return text[:end] + MARK + text[end:]  # Any mark sends the text to the `Speller`.
        return result

    def _is_formed_by_normalizer(self, text: str) -> bool:
        """Whether normalizing makes a control token of other text, as NFKC makes `</s>` of its full-width form."""
        assert self._normalizer
        formed = self._normalized.findall(self._normalizer.normalize_str(text))
        return bool(formed) and len(formed) > len(self._whole.findall(text))


def _is_control(token: AddedToken, use: TemplateUse, text_tokens: Collection[str]) -> bool:
    """Whether an added token is a control token. Words and white space never are, nor is Gemma's `<table>`."""
    content = token.content
    if _WORDS.fullmatch(content):
        return False
    if content in use.source or content in use.turns:
        return token.special or bool(_TAG.fullmatch(content))
    if content in text_tokens or _SENTINEL.fullmatch(content):
        return False
    return token.special or content in _HERMES_TAGS or bool(_BARRED_TAG.fullmatch(content))


def _call_tags(tokens: Collection[str], use: TemplateUse) -> tuple[str, ...]:
    """The tokens that occur only inside an answer, but for those that end one of its messages to start the next."""
    of_turns = [token for token in tokens if token in use.turns and not _REASONING_TAG.search(token)]
    in_answer = [token for token in tokens if token in use.answer and token not in use.turns]
    own = [token for token in in_answer if not any(token + opening in use.answer for opening in of_turns)]
    return (*own, *_HERMES_CALL_TAGS)


def _any_of(texts: Iterable[str], or_cut_off: bool = False) -> str:
    """A pattern for any of the texts, the longest first. It is a trie, so its speed does not depend on their number.

    With `or_cut_off`, it also matches the beginning of one where the searched text ends.
    """

    def branches(endings: list[str], is_root: bool) -> str:
        choices = [
            re.escape(first) + branches([ending[1:] for ending in group], False)
            for first, group in groupby(filter(None, endings), lambda ending: ending[0])
        ]
        if "" in endings:
            choices.append("")
        elif or_cut_off and not is_root:
            choices.append(r"(?=\s*\Z)")
        return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"

    return branches(sorted(texts), True)
