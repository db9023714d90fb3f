"""Find what a chat template writes for an answer, and put it after the prompt that generation would use.

Usually the conversation's text with the answer begins with that prompt. Otherwise the template has rewritten earlier
turns, or its prompt opens or closes a thought, and the answer is taken from what follows the prompt's last message.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from core.data.conversation import Message
from core.data.rows import UnusableRow
from core.data.tokens.probes import ANSWER, CALL, CALLING, QUESTION, RESULT, THOUGHT, TOOLS
from core.data.tokens.template_adapter import with_call_ids
from core.data.tokens.thinking import Thinking, reasoning_fields

_PROMPT_END = "Probeend"  # put after the prompt's last message
_EARLIER = "Probeearlier"  # stands for the text of the messages before that


class AnswerSpan(NamedTuple):
    """A rendered conversation, with the character offsets of its last answer and of that answer's EOS token."""

    text: str
    start: int
    eos_start: int
    eos_end: int

    @property
    def answer(self) -> str:
        return self.text[self.start : self.eos_start]


class AnswerFinder:
    """Finds an answer's span in what one chat template renders.

    `end_token` is the special token with which the template ends an answer, or else the tokenizer's EOS token.
    `call_end_token` ends an answer that calls a tool. Most templates use the same token.
    """

    def __init__(self, thinking: Thinking, special_tokens: Collection[str], eos: str) -> None:
        self._template = thinking.template
        self._thought = thinking.format
        self._special_tokens = special_tokens
        self._keeps_turns_apart: dict[tuple, bool] = {}
        after_answer = self._template.render([QUESTION, ANSWER]).rpartition(ANSWER["content"])[2]
        if end_of_turn := self._end_of_turn(after_answer):
            self.end_token = end_of_turn
            self.call_end_token = self._own_end_of_call() or end_of_turn
            self._answer_suffix = after_answer[: after_answer.index(end_of_turn)] + end_of_turn
        else:
            # Where turns have no end token, a tool call ends with the token that opens its result.
            self.end_token = self._answer_suffix = eos
            self.call_end_token = self._start_of_result() or eos

    def find(self, messages: list[Message], tools: Any, flags: set[str]) -> AnswerSpan:
        """The span of the last message. The text before it is exactly the prompt that generation would use."""
        self._check_turns_stay_apart(messages, tools)
        span = self._find(messages, tools)
        if "tool_calls" in messages[-1] and not _has_in_order(span.answer, messages[-1]["content"]):
            flags.add("text_beside_call")
        return span

    def _find(self, messages: list[Message], tools: Any) -> AnswerSpan:
        last = messages[-1]
        prompt = self._template.render(messages[:-1], tools, add_generation_prompt=True)
        text = self._template.render(messages, tools)
        if not (text.startswith(prompt) and self._is_whole(text[len(prompt) :], last)):
            text = prompt + self._written_after_prompt(messages, tools)
        is_call = "tool_calls" in last
        end_token = self.call_end_token if is_call else self.end_token
        eos_start = text.rfind(end_token, len(prompt))
        if eos_start < 0:
            text = prompt + text[len(prompt) :].rstrip() + (end_token if is_call else self._answer_suffix)
            eos_start = len(text) - len(end_token)
        return AnswerSpan(text, len(prompt), eos_start, eos_start + len(end_token))

    def _is_whole(self, written: str, message: Message) -> bool:
        """Whether the text has the message's reasoning and content. Some templates drop the content beside a call."""
        if "tool_calls" in message:
            return _has_in_order(written, message.get("reasoning_content", ""))
        if len(message) == 2 and message["content"] in written:
            return True
        reasoning, bare = self._thought.split(message)
        return _has_in_order(written, reasoning, bare["content"])

    def _written_after_prompt(self, messages: list[Message], tools: Any) -> str:
        *earlier, previous, last = messages
        history = [*earlier, previous | {"content": previous["content"] + _PROMPT_END}]

        def ending(*answer: Message) -> str:
            text = self._template.render([*history, *answer], tools, add_generation_prompt=not answer)
            if _PROMPT_END not in text:
                raise UnusableRow("template_drops_message")
            return text.rpartition(_PROMPT_END)[2]

        prompt = ending()
        written = ending(last)
        if written.startswith(prompt) and self._is_whole(written[len(prompt) :], last):
            return written[len(prompt) :]

        reasoning, bare = self._thought.split(last)
        if not reasoning and self._thought.is_native and self._thought.is_opened_by(prompt):
            written = ending(bare | reasoning_fields(THOUGHT))
            if written.startswith(prompt + THOUGHT) and self._is_whole(written[len(prompt) :], bare):
                return written[len(prompt + THOUGHT) :]

        header = ending(ANSWER).partition(ANSWER["content"])[0]
        written = ending(bare)
        same_header = prompt.startswith(header) or header.startswith(self._thought.without_trailing_tags(prompt))
        if not (same_header and written.startswith(header)):
            raise UnusableRow("template_inconsistent")
        if not self._is_whole(written[len(header) :], bare):
            raise UnusableRow("template_drops_message")
        return self._thought_after(prompt, reasoning, last, bare) + written[len(header) :]

    def _thought_after(self, prompt: str, reasoning: str, message: Message, bare: Message) -> str:
        """What goes between the prompt and the content, so that they have at most one thought, and it is closed."""
        thought = self._thought.write(reasoning)
        if reasoning and "reasoning_content" not in message:  # It stays as the data has it.
            thought = message["content"].removesuffix(bare["content"]).lstrip()
        if self._thought.is_opened_by(prompt):
            return thought.lstrip().removeprefix(self._thought.opening_tag).lstrip()
        if reasoning and self._thought.is_closed_by(prompt):
            raise UnusableRow("template_forbids_reasoning")
        return thought if reasoning else ""

    def _check_turns_stay_apart(self, messages: list[Message], tools: Any) -> None:
        """Check that the prompt has its last message, and that the answer has no other's text.

        Real messages may quote each other, so it is tried on probe words, once for each shape of conversation.
        """
        latest = [(message["role"], len(message), not message["content"]) for message in messages[-5:]]
        shape = (messages[0]["role"], not tools, *latest)
        if shape not in self._keeps_turns_apart:
            words = [*[_EARLIER] * (len(messages) - 2), QUESTION["content"], ANSWER["content"]]
            pairs = zip(messages, words, strict=True)
            probe = [message | {"content": message["content"] and word} for message, word in pairs]
            span = self._find(probe, tools)
            has_question = probe[-2]["content"] in span.text[: span.start]
            is_mixed = _EARLIER in span.answer or QUESTION["content"] in span.answer
            self._keeps_turns_apart[shape] = has_question and not is_mixed
        if not self._keeps_turns_apart[shape]:
            raise UnusableRow("template_mixes_turns")

    def _end_of_turn(self, after_answer: str) -> str | None:
        """The first special token after an answer, unless that also ends a thought and another follows it."""
        tokens = self._special_tokens_in(after_answer)
        last_parts = [token for token in tokens if token != self._thought.closing_tag]
        return next(iter(last_parts or tokens), None)

    def _own_end_of_call(self) -> str | None:
        """The special token that the template writes after an answer's calls, if it is not `end_token`."""
        for calls in ([CALL, CALL], [CALL]):
            with suppress(UnusableRow):
                text = self._template.render(with_call_ids([QUESTION, CALLING | {"tool_calls": calls}]), TOOLS)
                _, found, ending = text.partition(CALL["function"]["arguments"]["x"])
                if not found or self.end_token in ending:
                    return None
                tokens = self._special_tokens_in(ending)
                return next((one for one in tokens if ending.rstrip().endswith(one) and ending.count(one) == 1), None)
        return None

    def _start_of_result(self) -> str | None:
        """The special token with which the template opens a tool's result, if it has one."""
        try:
            up_to_call = self._template.render([QUESTION, CALLING])
            up_to_result = self._template.render([QUESTION, CALLING, RESULT])
        except UnusableRow:
            return None
        opening = up_to_result.removeprefix(up_to_call).partition(RESULT["content"])[0]
        return next(iter(self._special_tokens_in(opening)), None)

    def _special_tokens_in(self, text: str) -> list[str]:
        found = [token for token in self._special_tokens if token.strip() and token in text]
        return sorted(found, key=lambda token: (text.index(token), -len(token)))


def _has_in_order(written: str, *texts: str) -> bool:
    """Whether each text is in `written`, as it is or as a JSON string. Whitespace aside, which templates often trim."""
    rest = "".join(written.split())
    for text in filter(str.strip, texts):
        forms = ("".join(form.split()) for form in (text, json.dumps(text.strip(), ensure_ascii=False)[1:-1]))
        found = next((form for form in forms if form in rest), None)
        if not found:
            return False
        rest = rest.partition(found)[2]
    return True
