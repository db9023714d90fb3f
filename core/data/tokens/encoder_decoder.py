"""Encoding for an encoder-decoder model. A sequence is the encoder's input as its prompt, and then the decoder's."""

from datetime import datetime
from typing import Any

from core.config.options import Options
from core.data.examples import Conversation, Example, RawText, Tokens
from core.data.rows import UnusableRow
from core.data.tokens.answers import AnswerSpan
from core.data.tokens.chat_template import BuiltInTemplate
from core.data.tokens.encode import Encoder
from core.data.tokens.sequences import Rendered

# Such models were tuned on bare text, without roles.
_BARE = BuiltInTemplate(("", "\n\n"), ("", "\n\n"), ("", "\n\n"))


class Seq2SeqEncoder(Encoder):
    """An `Encoder` that makes one sequence for each answer of a conversation."""

    def __init__(self, tokenizer: Any, options: Options, today: datetime | None = None) -> None:
        tokenizer.chat_template = tokenizer.chat_template or _BARE.jinja((), "", "")
        super().__init__(tokenizer, options, today)
        self.end_token = self.call_end_token = self._eos
        first_id = tokenizer(text_target="a")["input_ids"][0]
        self.answer_bos = tokenizer.convert_ids_to_tokens(first_id) if first_id in tokenizer.all_special_ids else ""
        self._keeps_line_breaks = "\n" in self.decode(tokenizer.encode("a\nb", add_special_tokens=False))

    def _render(self, example: Example, flags: set[str]) -> list[Rendered] | Tokens:
        if isinstance(example, Tokens) or (isinstance(example, RawText) and not example.prompt):
            raise UnusableRow("no_prompt")
        if isinstance(example, RawText):
            return [self._render_pair(example.prompt, example.answer, 1.0, flags)]
        if example.images:
            raise UnusableRow("model_sees_nothing")
        messages = [self.thinking.for_training(message, flags) for message in example.messages]
        messages = self.adapter.adapt(Conversation(messages, example.tools), flags).messages
        answers = [index for index, message in enumerate(messages) if message["role"] == "assistant" and index > 0]
        sequences = []
        for index in answers[-1:] if self.mask_history else answers:
            prompt = self._template.render(messages[:index], add_generation_prompt=True)
            answer = messages[index]
            sequences.append(self._render_pair(prompt, answer["content"], answer.get("weight", 1.0), flags))
        return sequences

    def prompt_ids(self, conversation: Conversation) -> list[int]:
        return self._ids(self._marked_prompt(conversation).rstrip(), add_special_tokens=True)

    def decode(self, ids: list[int]) -> str:
        return super().decode(ids).removeprefix(self.answer_bos)

    def _render_pair(self, prompt: str, answer: str, weight: float, flags: set[str]) -> Rendered:
        """A sequence whose text is the decoder's, with the encoder's tokens as its prefix."""
        prompt_ids = self._ids(prompt.rstrip(), add_special_tokens=True)
        if "\n" in answer.strip() and not self._keeps_line_breaks:
            flags.add("characters_lost")
        text = self.answer_bos + answer + self._eos
        spans = self._loss_spans(AnswerSpan(text, 0, len(text) - len(self._eos), len(text)), weight, flags)
        return Rendered(text, spans, 0, tuple(prompt_ids))
