"""Hashes of prompts, by which the split and the evaluation tell whether two rows ask the same thing.

They are hashes of text and of images' content, so no tokenizer or chat template changes them. Case, spacing and Unicode
form do not count. Runs store them: what goes into a hash must not change.
"""

import json
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from core.data.conversation import Message
from core.data.examples import Conversation, Example, RawText, Tokens
from core.data.folding import folded
from core.data.images import IMAGE_MARK, image_content
from core.data.reasoning import strip_reasoning

MAX_LABEL_CHARACTERS = 200
NO_HASHES = np.empty(0, np.uint64)
_PLAIN_TEXT_SEED = 1
_NO_SETTING = 2**64 - 1  # It is not 0, so that the two hashes of a turn always differ.


class Turn(NamedTuple):
    """The hashes of one answer's prompt."""

    question: int  # of all the messages before the answer and their images, without the system prompt
    full: int  # that, XOR a hash of the system prompt and tools
    label: int = 0  # of the answer, if it is a row's last and short enough to be a label


TURN_DTYPE = np.dtype([(name, "<u8") for name in Turn._fields])


@dataclass(frozen=True)
class Prompts:
    """The turns of many examples, laid end to end. Each example has at least one."""

    turns: np.ndarray  # of `TURN_DTYPE`
    counts: np.ndarray  # how many turns each example has

    @staticmethod
    def of(examples: Iterable[Example]) -> "Prompts":
        each = [turns_of(example) for example in examples]
        turns = np.array([turn for turns in each for turn in turns], TURN_DTYPE)
        return Prompts(turns, np.array([*map(len, each)], np.int64))

    @cached_property
    def owners(self) -> np.ndarray:
        """For each turn, the index of its example."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def last(self) -> np.ndarray:
        """For each example, the index of its last turn, which is the one that an evaluation scores."""
        return np.cumsum(self.counts) - 1

    def head(self, count: int) -> "Prompts":
        """Those of the first `count` examples."""
        return Prompts(self.turns[: self.counts[:count].sum()], self.counts[:count])

    def found_in(self, hashes: np.ndarray) -> np.ndarray:
        """For each turn, whether either of its prompt's hashes is among these."""
        return is_among(self.turns["question"], hashes) | is_among(self.turns["full"], hashes)

    def seen(self, examples: np.ndarray, trained: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of these examples: whether its last prompt is among `trained`, and whether only earlier ones are."""
        found = self.found_in(trained)
        is_seen = found[self.last[examples]]
        return is_seen, self.any_turn(found)[examples] & ~is_seen

    def any_turn(self, marked: np.ndarray) -> np.ndarray:
        """For each example, whether one of its turns is marked."""
        return np.bincount(self.owners[marked], minlength=len(self.counts)) > 0

    def identities(self, generic: np.ndarray) -> np.ndarray:
        """The hash that stands for each turn: the full one in an example with a `generic` question, else the other."""
        is_generic = self.any_turn(is_among(self.turns["question"], generic))
        return np.where(is_generic[self.owners], self.turns["full"], self.turns["question"])


def is_among(values: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """`np.isin`, several times faster for a million hashes."""
    if not len(hashes):
        return np.zeros(len(values), bool)
    hashes = np.sort(hashes)
    return hashes[np.minimum(np.searchsorted(hashes, values), len(hashes) - 1)] == values


def turns_of(example: Example) -> list[Turn]:
    """A turn for each answer. Plain text, and token ids that are trained throughout, are all prompt."""
    if isinstance(example, Conversation):
        return _conversation_turns(example)
    if isinstance(example, Tokens):
        return _token_turns(example)
    if not example.prompt:
        return [_turn(_hash(example.answer, _PLAIN_TEXT_SEED))]
    return [_turn(_hash("user " + example.prompt), label=_label_hash(example))]


def stored_hashes(turns: list[Turn], generic: Container[int]) -> bytes:
    """One example's `Prompts.identities`, as a run stores them."""
    is_generic = any(turn.question in generic for turn in turns)
    return b"".join((turn.full if is_generic else turn.question).to_bytes(8, "little") for turn in turns)


def short_answer(example: Example) -> str:
    """An example's last answer without its reasoning, if that is short enough to be a label; else nothing."""
    if isinstance(example, Conversation):
        answer = example.messages[-1]["content"]
    else:
        answer = example.answer if isinstance(example, RawText) and example.prompt else ""
    answer = (strip_reasoning(answer) if "think>" in answer else answer).strip()
    return answer if len(answer) <= MAX_LABEL_CHARACTERS else ""


def _conversation_turns(conversation: Conversation) -> list[Turn]:
    *earlier, _ = conversation.messages
    system = earlier.pop(0)["content"] if earlier[0]["role"] == "system" else ""
    tools = json.dumps(conversation.tools, sort_keys=True) if conversation.tools else ""
    images = iter(conversation.images)

    def with_images(message_hash: int, content: str) -> int:
        for _, image in zip(range(content.count(IMAGE_MARK)), images, strict=False):
            message_hash = xxh3_64_intdigest(image_content(image), message_hash)
        return message_hash

    setting = with_images(_setting_hash(system, tools), system)
    turns = []
    question = 0
    has_question = False
    for message in earlier:
        if message["role"] == "assistant" and has_question:
            turns.append(_turn(question, setting))
        has_question = has_question or message["role"] == "user"
        question = _hash(_message_text(message), question)
        if conversation.images:
            question = with_images(question, message["content"])
    return [*turns, _turn(question, setting, _label_hash(conversation))]


def _token_turns(example: Tokens) -> list[Turn]:
    ids = np.array(example.ids, "<i8")
    starts = np.flatnonzero(np.diff(np.array(example.loss_mask, np.int8)) > 0) + 1
    ends = starts[starts > 1].tolist() or [len(ids)]
    return [_turn(xxh3_64_intdigest(ids[:end].tobytes())) for end in ends]


def _message_text(message: Message) -> str:
    text = f"{message['role']} {message['content']}"
    if "tool_calls" in message:  # Their ids are arbitrary.
        text += " " + json.dumps([call["function"] for call in message["tool_calls"]], sort_keys=True)
    return text


def _turn(question: int, setting: int = _NO_SETTING, label: int = 0) -> Turn:
    return Turn(question, question ^ setting, label)


@lru_cache(maxsize=64)
def _setting_hash(system: str, tools: str) -> int:
    return _hash(f"{system} {tools}") if system or tools else _NO_SETTING


def _label_hash(example: Example) -> int:
    answer = short_answer(example)
    return _hash(answer) if answer else 0


def _hash(text: str, seed: int = 0) -> int:
    return xxh3_64_intdigest(folded(text).encode(errors="surrogatepass"), seed)
