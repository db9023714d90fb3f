"""Two nearly equal examples as text, with what differs marked, for the user to judge before a cure."""

import re
from difflib import SequenceMatcher

from core.data.examples import Conversation, Example, answer_text, prompt_text

Marked = list[tuple[str, bool]]  # pieces of a text, each with whether the other text lacks it
_PIECE = re.compile(r"[^\W\u2e80-\u9fff]+|.", re.DOTALL)
_CONTEXT = 80  # characters on each side of a difference
_COMPARED_CHARACTERS = 20_000


def marked_pair(first: Example, second: Example) -> tuple[Marked, Marked]:
    pieces, others = (_PIECE.findall(_text_of(example)[:_COMPARED_CHARACTERS]) for example in (first, second))
    marked: tuple[Marked, Marked] = ([], [])
    for kind, start, end, other_start, other_end in SequenceMatcher(None, pieces, others).get_opcodes():
        for side, own in zip(marked, (pieces[start:end], others[other_start:other_end]), strict=True):
            side += [(_shortened("".join(own)), kind != "equal")] if own else []
    return marked


def _text_of(example: Example) -> str:
    if isinstance(example, Conversation):
        return "\n".join(message["content"] for message in example.messages if message["role"] != "system")
    return "\n".join(filter(None, (prompt_text(example), answer_text(example))))


def _shortened(text: str) -> str:
    return text if len(text) <= 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}"
