"""The one place where a conversation becomes tokens and labels.

Loss falls on each answer and its end token. The spans are found in the rendered text, by rendering the conversation up
to each answer, so they are right for any chat template.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from jinja2 import TemplateError

from core.data.examples import Message, Unusable
from core.problems import Problem, UserError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

IGNORE = -100

# For a model without a template. It uses only tokens that pretraining has taught.
PLAIN_TEMPLATE = (
    "{{ bos_token if bos_token and bos_token != eos_token else '' }}"
    "{% for message in messages %}"
    "{{ '### ' + message.role | capitalize + '\\n' + message.content }}"
    "{{ eos_token + '\\n' if message.role == 'assistant' else '\\n' }}"
    "{% endfor %}"
    "{{ '### Assistant\\n' if add_generation_prompt else '' }}"
)
_SYSTEM, _QUESTION, _ANSWER = (
    {"role": role, "content": f"Tuneboard{role}probe"} for role in ("system", "user", "assistant")
)


@dataclass(frozen=True)
class Encoded:
    input_ids: list[int]
    labels: list[int]

    @property
    def prompt_length(self) -> int:
        """Tokens before the first trained one."""
        return next(at for at, label in enumerate(self.labels) if label != IGNORE)

    @property
    def trained(self) -> int:
        return len(self.labels) - self.labels.count(IGNORE)


class Encoder:
    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        self.warnings: list[Problem] = []
        if not tokenizer.is_fast:
            raise UserError(Problem("tokenizer_no_offsets", "model_name_or_path"))
        if not tokenizer.eos_token:
            raise UserError(Problem("tokenizer_no_end", "model_name_or_path"))
        if not tokenizer.chat_template:
            tokenizer.chat_template = PLAIN_TEMPLATE
            self.warnings.append(Problem("plain_template", "model_name_or_path"))
        try:
            _, found, after = self._render([_QUESTION, _ANSWER]).rpartition(_ANSWER["content"])
        except Unusable as reason:
            raise UserError(Problem("template_broken", "model_name_or_path", reason=reason)) from None
        if not found:
            raise UserError(Problem("template_drops_answer", "model_name_or_path"))
        specials = [token for token in tokenizer.get_added_vocab() if token.strip() and token in after]
        self.end_token: str = min(specials, key=lambda t: (after.index(t), -len(t)), default=tokenizer.eos_token)
        self._ending = after[: after.index(self.end_token)] + self.end_token if specials else self.end_token
        self._keeps_system = self._renders_system()

    @property
    def end_token_id(self) -> int:
        return self.tokenizer.convert_tokens_to_ids(self.end_token)

    def encode(self, messages: list[Message]) -> list[Encoded]:
        """One sequence; or several, where the template rewrites an answer once later turns follow it."""
        messages = self._fit_system(messages)
        sequences: list[tuple[str, list[tuple[int, int]]]] = []
        for at in reversed(range(len(messages))):
            if messages[at]["role"] == "assistant":
                rendered, start, end = self._answer_span(messages[: at + 1])
                if sequences and sequences[-1][0].startswith(rendered[:end]):
                    sequences[-1][1].append((start, end))
                else:
                    sequences.append((rendered, [(start, end)]))
        return [self._tokenize(rendered, spans) for rendered, spans in reversed(sequences)]

    def _answer_span(self, messages: list[Message]) -> tuple[str, int, int]:
        """The text of the conversation, and the part of it that the model must generate for the last message."""
        prompt, whole = self._render(messages[:-1], add_generation_prompt=True), self._render(messages)
        answer, start = messages[-1]["content"], len(prompt)
        end = whole.rfind(self.end_token, start)
        # A generation prompt may open the answer for the model, as with <think>.
        opener = prompt.rstrip()[prompt.rfind("<") :]
        if opener.endswith(">") and answer.lstrip().startswith(opener):
            answer = answer.lstrip().removeprefix(opener).lstrip()
        if whole.startswith(prompt) and end >= 0 and _squeeze(answer) in _squeeze(whole[start:end]):
            return whole, start, end + len(self.end_token)
        # The template writes a finished answer differently from how it asks for one. Train what generation will meet.
        whole = prompt + answer + self._ending
        return whole, start, len(whole)

    def _tokenize(self, rendered: str, spans: list[tuple[int, int]]) -> Encoded:
        tokens = self.tokenizer(rendered, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        ids = tokens["input_ids"]
        labels = [
            token if at and any(right > start and left < end for start, end in spans) else IGNORE
            for at, (token, (left, right)) in enumerate(zip(ids, tokens["offset_mapping"], strict=True))
        ]
        return Encoded(ids, labels)

    def _render(self, messages: list[Message], add_generation_prompt: bool = False) -> str:
        try:
            return self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=add_generation_prompt
            )
        except TemplateError as error:
            raise Unusable("template_refuses", reason=error) from None

    def _renders_system(self) -> bool:
        try:
            return _SYSTEM["content"] in self._render([_SYSTEM, _QUESTION], add_generation_prompt=True)
        except Unusable:
            return False

    def _fit_system(self, messages: list[Message]) -> list[Message]:
        if self._keeps_system or messages[0]["role"] != "system":
            return messages
        if not any(warning.code == "system_in_user" for warning in self.warnings):
            self.warnings.append(Problem("system_in_user", "model_name_or_path"))
        system, first, *rest = messages
        return [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]


def _squeeze(passage: str) -> str:
    return "".join(passage.split())
