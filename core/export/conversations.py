"""Conversations as a client sends them, with one of each thing that training rewrites. Exports are checked on these."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from core.data.conversation import MessageReader, read_tools
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.probes import ANSWER, QUESTION, SYSTEM, TOOLS
from core.inference.generation import Chat


def _calling(content: str | None, *arguments: str) -> dict[str, Any]:
    calls = [
        {"id": f"call0000{number}", "type": "function", "function": {"name": "probe", "arguments": text}}
        for number, text in enumerate(arguments)
    ]
    return {"role": "assistant", "content": content, "tool_calls": calls}


def _result(number: int) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": f"call0000{number}", "content": "Proberesult"}


PLAIN = [Chat([QUESTION]), Chat([SYSTEM, QUESTION]), Chat([QUESTION, ANSWER, QUESTION])]
WITH_TOOLS = [
    Chat([QUESTION], TOOLS),
    Chat([SYSTEM, QUESTION, _calling(None, '{"x":"caf\\u00e9"}'), _result(0), ANSWER, QUESTION], TOOLS),
    Chat([QUESTION, _calling("Both.", '{"x": "a"}', '{"x": "b"}'), _result(1), _result(0)], TOOLS),
]
REWRITTEN = [Chat([QUESTION, ANSWER | {"reasoning_content": "Probethought"}, QUESTION]), *WITH_TOOLS]


def as_trained(chat: Chat) -> Conversation:
    return Conversation(MessageReader({}).read(chat.messages), read_tools(chat.tools) or None)


def expected_prompts(encoder: Encoder, chats: list[Chat]) -> Iterator[tuple[Chat, list[int]]]:
    """Each chat that another program could follow, with the tokens that training gave it."""
    spells_out_default = encoder.spells_out(encoder.default_system)  # No template can keep control tokens as text.
    for chat in chats:
        if not spells_out_default or chat.messages[0]["role"] == "system":
            with suppress(UnusableRow):  # The template refuses it in training too.
                yield chat, encoder.prompt_ids(as_trained(chat))
