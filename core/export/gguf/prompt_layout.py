"""Learn what a chat template does, in a form that can be written again in another template language.

A prompt is taken to be a row of pieces, such as a question or a call's name, with fixed text between them. That text
depends on the two pieces' kinds, and on whether they follow the last question. It is learnt by rendering conversations.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from core.data.conversation import Message
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.tools_prompt import ToolsPrompt

Render = Callable[[Conversation], str]


class Place(NamedTuple):
    before: str  # a kind of piece, or "start"
    after: str  # a kind of piece, or "end"
    is_recent: bool  # It follows the last question.


class Gap(NamedTuple):
    text: str
    trims_before: bool  # The piece before it loses the whitespace at its end.
    trims_after: bool


@dataclass
class Layout:
    """The fixed texts of a chat template, by their places.

    `follows_chat` and `follows_tools` say whether it describes every such conversation that was tried.
    """

    style: ToolsPrompt  # Its prefixes depend on a message's text, so they are not part of the gaps.
    gaps: dict[Place, Gap] = field(default_factory=dict)
    dropped: set[tuple[str, bool]] = field(default_factory=set)  # the kinds that are left out, each with `is_recent`
    follows_chat: bool = True
    follows_tools: bool = False


_PARAMETERS = {"type": "object", "properties": {"x": {"type": "string"}}, "required": ["x"]}
_TOOL = {"type": "function", "function": {"name": "Probetool", "description": "x", "parameters": _PARAMETERS}}
_ARGUMENTS = {"x": "Probe", "y": "Probe"}
_CALL = {"type": "function", "function": {"name": "Probename", "arguments": _ARGUMENTS}}
_FREE_TEXT = ("system", "user", "reasoning", "answer", "thought", "result")  # "thought" is the text beside a call.
_KINDS = {f"Probe{kind}": kind for kind in (*_FREE_TEXT, "name")}
_KINDS |= {json.dumps(_TOOL): "tool", json.dumps(_ARGUMENTS): "arguments"}
_PIECE = re.compile(f"({'|'.join(map(re.escape, _KINDS))})")
_PAD = "\t"  # around each free text, to see whether it is trimmed

# A conversation is written as a word for each message, and a letter for each of the message's pieces.
_LETTERS = {"s": "system", "u": "user", "r": "reasoning", "a": "answer", "t": "thought", "c": "call", "o": "result"}
_ROLES = {"system": "system", "user": "user", "result": "tool"}
_PLAIN = ("u", "s u", "u a u", "s u a u a u")
_OPTIONAL = ("u ra u", "a u", "s a u")  # A template may refuse these.
_TOOL_USE = (
    "u", "s u", "u a u", "u c o", "u tc o", "u cc o o", "u c o c o", "u c o tc o", "u c o a u", "u tc o tc o a u",
    "u cc o o c o u", "u rc o rtc o", "u rtc o rc o", "u rc o rtc o ra u", "u rtc o rc o a u", "u c o a u c o",
)  # fmt: skip


def infer_layout(render: Render, style: ToolsPrompt) -> Layout:
    layout = Layout(style)
    for words in (*_PLAIN, *_OPTIONAL):
        try:
            layout.follows_chat &= _learn(layout, render, words, tools=0)
        except UnusableRow:
            layout.follows_chat &= words in _OPTIONAL
    with_tools = replace(layout, gaps=dict(layout.gaps), dropped=set(layout.dropped), follows_tools=True)
    with suppress(UnusableRow):
        if all(_learn(with_tools, render, words, tools=2) for words in _TOOL_USE):
            return with_tools
    return layout


def _learn(layout: Layout, render: Render, words: str, tools: int) -> bool:
    """Add a conversation's gaps. False if its pieces come in another order, or if it contradicts what is known."""
    messages = [[_LETTERS[letter] for letter in word] for word in words.split()]
    prompt = render(Conversation([*map(_message, messages)], [_TOOL] * tools or None))
    for prefix, kind in ((layout.style.thought_prefix, "thought"), (layout.style.answer_prefix, "answer")):
        prompt = prompt.replace(prefix + _padded(kind).rstrip(), _padded(kind).rstrip())
    texts_and_pieces = _PIECE.split(prompt)
    texts = texts_and_pieces[::2]
    found = [*(_KINDS[piece] for piece in texts_and_pieces[1::2]), "end"]
    before = "start"
    fits = True
    for kind, is_recent in _pieces(messages, tools):
        if found[0] == kind:
            gap = _gap(texts.pop(0), before, kind)
            fits &= layout.gaps.setdefault(Place(before, kind, is_recent), gap) == gap and "Probe" not in gap.text
            before = found.pop(0)
        elif kind in ("reasoning", "thought"):
            layout.dropped.add((kind, is_recent))
        else:
            return False
    return fits and not any((place.after, place.is_recent) in layout.dropped for place in layout.gaps)


def _gap(text: str, before: str, after: str) -> Gap:
    trims_before = before in _FREE_TEXT and not text.startswith(_PAD)
    trims_after = after in _FREE_TEXT and not text.endswith(_PAD)
    return Gap(text.removeprefix(_PAD).removesuffix(_PAD), trims_before, trims_after)


def _pieces(messages: list[list[str]], tools: int) -> list[tuple[str, bool]]:
    """The kinds of pieces in the order that a layout has them, each with whether it follows the last question."""
    question = max(index for index, kinds in enumerate(messages) if kinds == ["user"])
    pieces = [("system", False)] * (messages[0] == ["system"]) + [("tool", False)] * tools
    for index, kinds in enumerate(messages):
        for kind in kinds:
            parts = {"system": (), "call": ("name", "arguments")}.get(kind, (kind,))
            pieces += [(part, index > question) for part in parts]
    return [*pieces, ("end", True)]


def _message(kinds: list[str]) -> Message:
    content = "".join(_padded(kind) for kind in kinds if kind not in ("reasoning", "call"))
    message: Message = {"role": _ROLES.get(kinds[0], "assistant"), "content": content}
    if "reasoning" in kinds:
        message["reasoning_content"] = _padded("reasoning")
    if "call" in kinds:
        message["tool_calls"] = [_CALL] * kinds.count("call")
    return message


def _padded(kind: str) -> str:
    return f"{_PAD}Probe{kind}{_PAD}"
