"""The encoder of a classifier: a text's tokens, as its tokenizer makes them by itself, with the answer beside them."""

from __future__ import annotations

from datetime import datetime
from itertools import takewhile
from typing import TYPE_CHECKING

import xxhash

from core.config.options import Options
from core.data.examples import Conversation, Example, Tokens, fill_placeholders
from core.data.reasoning import strip_reasoning
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoded import Encoded
from core.data.tokens.lost_characters import LostCharacters
from core.data.tokens.sequences import Rendered
from core.problems import Problem, UserError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

ANSWER = "answer"  # in `Encoded.metadata`: the row's labels, as its file writes them


def answer_of(conversation: Conversation) -> str:
    """The last answer, which holds the row's labels."""
    return strip_reasoning(conversation.messages[-1]["content"]).strip()


class ClassificationEncoder(Encoder):
    """An `Encoder` without a chat template or an EOS token, so that `tokenizer(text)` gives its tokens anywhere."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, options: Options, today: datetime | None = None) -> None:
        if not tokenizer.is_fast:
            raise UserError(Problem("tokenizer_no_offsets", "model_name_or_path"))
        self.tokenizer = tokenizer
        self.vision = None
        self.default_system = fill_placeholders(options.default_system or "", options)
        # A `[SEP]` in a text stays text. `init_kwargs` is what a saved tokenizer remembers.
        settings = {"split_special_tokens": not options.add_special_tokens, "truncation_side": "right"}
        for name, value in settings.items():
            setattr(tokenizer, name, value)
        tokenizer.init_kwargs |= settings
        # A call also clears any truncation and padding that were saved in the tokenizer's file.
        is_special = tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        self._closing_tokens = len([*takewhile(bool, reversed(is_special))])  # such as `[SEP]`
        self._lost_characters = LostCharacters(tokenizer, writes_answers=False, last_answer_only=True)

    def fingerprint(self) -> str:
        tokenizer = self.tokenizer
        parts = (
            tokenizer.backend_tokenizer.to_str(),
            tokenizer.split_special_tokens,
            self.default_system,
            type(self).__name__,
            self._keeps_destroyed_rows,
        )
        return xxhash.xxh3_128_hexdigest(repr(parts).encode())

    def text_of(self, conversation: Conversation) -> str:
        """What the model reads: a lone question as it is, and several messages each with its role.

        The last answer is left out. So is the run's system prompt, which is the same for every row.
        """
        messages = conversation.messages
        if messages[-1]["role"] == "assistant":
            messages = messages[:-1]
        if messages[0]["role"] == "system" and messages[0]["content"] == self.default_system:
            messages = messages[1:]
        if len(messages) == 1:
            return messages[0]["content"]
        return "\n\n".join(f"{message['role']}: {message['content']}" for message in messages)

    def render(self, example: Example, flags: set[str]) -> list[Rendered] | Tokens:
        if not isinstance(example, Conversation):
            raise UnusableRow("no_prompt")
        if example.images:
            raise UnusableRow("model_sees_nothing")
        text = self.text_of(example)
        self._check_characters(Conversation([{"role": "user", "content": text}]), flags)
        is_answered = example.messages[-1]["role"] == "assistant"
        return [Rendered(text, [], len(text), metadata={ANSWER: answer_of(example) if is_answered else ""})]

    def tokenize(self, examples: list[list[Rendered] | Tokens]) -> list[list[Encoded]]:
        """Tokenize a batch of texts. Each is all prompt, and all its tokens count as trained."""
        rows = [example for example in examples if isinstance(example, list)]
        texts = [sequence.text for row in rows for sequence in row]
        token_ids = (encoding.ids for encoding in self.tokenizer.backend_tokenizer.encode_batch_fast(texts))
        return [[_whole(next(token_ids), sequence.metadata) for sequence in row] for row in rows]

    def truncate(self, sequence: Encoded, length: int) -> Encoded:
        """Cut the text's end, but keep the tokens that close it."""
        ids = sequence.input_ids
        if len(ids) <= length:
            return sequence
        closing = min(self._closing_tokens, length - 1)
        return _whole(ids[: length - closing] + ids[len(ids) - closing :], sequence.metadata)

    def prompt_ids(self, conversation: Conversation) -> list[int]:
        return self.tokenizer.backend_tokenizer.encode(self.text_of(conversation)).ids

    def prompt_text(self, conversation: Conversation) -> str:
        return self.text_of(conversation)

    def display_prompt(self, prompt: str) -> str:
        return prompt


def _whole(ids: list[int], metadata: dict[str, str] | None) -> Encoded:
    return Encoded(ids, [(0, len(ids), 1.0)] if ids else [], len(ids), metadata=metadata)
