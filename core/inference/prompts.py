"""Turn what a caller asks into the tokens to generate from."""

from dataclasses import replace
from typing import Any

from core.data.conversation import MessageReader, place_images, read_tools
from core.data.examples import Conversation, Example, Tokens
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.inference.generation import Chat
from core.inference.loaded_model import max_sequence_length
from core.problems import Problem, UserError


def read_chat(chat: Chat) -> Conversation:
    """Raises `UnusableRow`, as for a row of a data file."""
    reader = MessageReader({})
    turns = reader.read(chat.messages)
    if not any(turn["role"] == "user" for turn in turns):
        raise UnusableRow("no_prompt")
    if reader.has_image_parts:
        place_images(turns, reader.images)
    return Conversation(turns, read_tools(chat.tools) or None, reader.images)


def prompt_of(example: Example, encoder: Encoder) -> Encoded:
    """The tokens before an example's last answer. A conversation need not end in one."""
    if isinstance(example, Conversation):
        has_answer = example.messages[-1]["role"] == "assistant"
        asked = replace(example, messages=example.messages[:-1]) if has_answer else example
        if not asked.messages:
            raise UnusableRow("no_prompt")
        return Encoded(encoder.prompt_ids(asked), [], images=example.images)
    sequence = encoder.encode(example)[-1]
    start = sequence.spans[-1][0] if isinstance(example, Tokens) and sequence.spans else sequence.prompt_length
    if start <= 1:
        raise UnusableRow("no_prompt")
    return Encoded(sequence.input_ids[:start], [])


def require_room(model: Any, prompt: Encoded) -> None:
    limit = max_sequence_length(model)
    if limit and prompt.length >= limit:
        raise UserError(Problem("conversation_too_long", "messages", tokens=prompt.length, limit=limit))
