"""Tell whether a made row's prompt repeats a held-out row's, a real row's or an earlier made row's."""

from collections.abc import Iterable
from dataclasses import replace

from core.data.examples import Conversation, Example, RawText
from core.data.repeats.near import NearDuplicates


class Repeats:
    """Prompts alone are compared: the same prompt with another answer is worse than a copy."""

    def __init__(self, held_out: Iterable[Example], real: Iterable[Example]) -> None:
        self._made = NearDuplicates()
        self._known = {"repeats_held_out": NearDuplicates(), "repeats_real": NearDuplicates()}
        for index, examples in zip(self._known.values(), (held_out, real), strict=True):
            for example in examples:
                for prompt in _prompts(example):
                    index.add(prompt, always=True)

    def reason(self, chat: Conversation) -> str | None:
        """Why the row is dropped. If it is not, a later one like it is."""
        prompt = _prompts(chat)[-1]
        if known := next((reason for reason, index in self._known.items() if index.find(prompt) is not None), None):
            return known
        return None if self._made.add(prompt) is None else "repeats_made"


def _prompts(example: Example) -> list[Example]:
    """For each of an example's answers, all that comes before it."""
    if isinstance(example, RawText):
        return [Conversation([{"role": "user", "content": example.prompt or example.answer}])]
    if not isinstance(example, Conversation):
        return []
    ends = [at for at, message in enumerate(example.messages) if message["role"] == "assistant" and at]
    return [replace(example, messages=example.messages[:end], rejected=None, is_desirable=None) for end in ends]
