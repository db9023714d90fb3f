"""Read a generated text back into the reasoning, the content and the tool calls that the chat template made it of.

All that it knows of a template is learnt from what the template writes for probe messages.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from core.data.conversation import Message
from core.data.rows import UnusableRow
from core.data.tokens.call_formats import FORMATS, HERMES, CallFormat, ToolCall, schemas_of
from core.data.tokens.probes import ANSWER, CALL, CALLING, QUESTION, THOUGHT, TOOL_USE, TOOLS
from core.data.tokens.thinking import THINK, ThoughtFormat
from core.data.tokens.tools_prompt import TOOLS_PROMPTS

Writer = Callable[[list[Message], Any], str]  # is given messages and tools, and gives the last one's trained text

_WITH_TEXT = CALLING | {"content": ANSWER["content"]}
_TWO_CALLS = CALLING | {"tool_calls": [CALL, CALL]}
_REASONING = {"reasoning_content": THOUGHT}
_TOOL_PROBES = [TOOL_USE, [QUESTION, CALLING], [QUESTION, _WITH_TEXT], [QUESTION, _TWO_CALLS]]


@dataclass(frozen=True)
class Reply:
    reasoning: str = ""
    content: str = ""
    tool_calls: Sequence[ToolCall] = ()


class ReplyReader:
    """Parses generated text into a `Reply`, for one chat template.

    A frame is fixed text that the template puts around the content, such as gpt-oss's header of a channel.
    `call_format` is None if no known form reads the template's calls.
    """

    def __init__(self, thought: ThoughtFormat, write: Writer) -> None:
        self._thought = thought
        self.call_format = _find_call_format(write)
        # Hermes's is also that of parallel calls, where the template takes only one.
        self._call_formats = [*dict.fromkeys(filter(None, (self.call_format, HERMES)))]
        self._frames = _Frames()
        self._frames_with_tools = _Frames()
        self._learn_frames(self._frames, write, [[QUESTION, ANSWER]], None)
        self._learn_frames(self._frames_with_tools, write, [[QUESTION, ANSWER], *_TOOL_PROBES], TOOLS)

    @property
    def frames(self) -> tuple[list[str], list[str]]:
        """The frames that may come before a reply's content, and those that may follow it."""
        return self._frames.leading, self._frames.trailing

    def opened_thought(self, prompt_ending: str) -> str:
        """The opening of a thought, if a prompt ends with it. It belongs before the generated text."""
        if not self._thought.is_opened_by(prompt_ending):
            return ""
        return prompt_ending[prompt_ending.rindex(self._thought.opening_tag) :]

    def read(self, text: str, tools: list[dict[str, Any]] | None = None, is_partial: bool = False) -> Reply:
        """Parse a text, and its calls if there are `tools`. If it `is_partial`, only what more text cannot change."""
        frames = self._frames_with_tools if tools else self._frames
        reasoning, rest = self._split_thought(text, frames, is_partial)
        if not tools:
            return Reply(reasoning, frames.strip(rest, is_partial))
        if is_partial:
            return Reply(reasoning)
        texts, calls = _extract(rest, self._call_formats, tools)
        return Reply(reasoning, frames.join(texts), calls)

    def standard_text(self, text: str) -> str:
        """The text with its reasoning in <think> tags and its calls in Hermes's form, whatever the family's own are."""
        rewrites_calls = bool(self.call_format and not self.call_format.stays_as_text)
        frames = self._frames_with_tools if rewrites_calls else self._frames
        reasoning, rest = self._split_thought(text, frames, False)
        texts, calls = _extract(rest, self._call_formats[:1] if rewrites_calls else [], None)
        content = frames.join(texts)
        if self._thought.uses_think_tags and not calls and content == rest.strip():
            return text.strip()
        lines = [content, *(TOOLS_PROMPTS["hermes"].call(call._asdict()) for call in calls)]
        return ((THINK.write(reasoning) if reasoning else "") + "\n".join(filter(None, lines))).strip()

    def _split_thought(self, text: str, frames: "_Frames", is_partial: bool) -> tuple[str, str]:
        opening = self._thought.opening_tag
        closing = self._thought.closing_tag
        start = frames.strip_start(text, is_partial, opening)
        if not start.startswith(opening):
            return "", text.lstrip() if start or not is_partial else ""
        reasoning, is_closed, rest = start.removeprefix(opening).partition(closing)
        if is_partial and not is_closed:
            reasoning = _without_beginning_of(reasoning, [closing])
        return reasoning.strip(), rest.lstrip()

    def _learn_frames(self, frames: "_Frames", write: Writer, probes: list[list[Message]], tools: Any) -> None:
        with_reasoning = [[*messages[:-1], messages[-1] | _REASONING] for messages in probes]
        for messages in [*probes, *with_reasoning]:
            with suppress(UnusableRow):
                _, rest = self._split_thought(write(messages, tools), frames, False)
                texts, calls = _extract(rest, self._call_formats, tools)
                if THOUGHT not in rest and len(calls) == len(messages[-1].get("tool_calls", ())):
                    frames.learn(texts)


class _Frames:
    def __init__(self) -> None:
        self.leading: list[str] = []  # the longest first
        self.trailing: list[str] = []

    def learn(self, texts: list[str]) -> None:
        """Learn from the texts around a probe's calls, of which one may have the probe's answer."""
        for text in texts:
            before, _, after = map(str.strip, text.partition(ANSWER["content"]))
            self.leading = sorted({*self.leading, before} - {""}, key=len, reverse=True)
            self.trailing = sorted({*self.trailing, after} - {""}, key=len, reverse=True)

    def strip_start(self, text: str, is_partial: bool, opening: str = "") -> str:
        """The text without a frame at its start. Empty while it may yet become one, or the `opening` of a thought."""
        text = text.lstrip()
        if is_partial and any(marker.startswith(text) and marker != text for marker in (*self.leading, opening)):
            return ""
        if opening and text.startswith(opening):
            return text
        frame = next((frame for frame in self.leading if text.startswith(frame)), "")
        rest = text.removeprefix(frame).lstrip()
        return "" if is_partial and opening.startswith(rest) and opening != rest else rest

    def strip(self, text: str, is_partial: bool = False) -> str:
        text = self.strip_start(text, is_partial)
        if is_partial:
            return _without_beginning_of(text, self.trailing)
        frame = next((frame for frame in self.trailing if text.rstrip().endswith(frame)), None)
        return text.rstrip().removesuffix(frame) if frame else text

    def join(self, texts: list[str]) -> str:
        return "\n".join(filter(None, (self.strip(text).strip() for text in texts)))


def _find_call_format(write: Writer) -> CallFormat | None:
    with suppress(UnusableRow):
        written = write([QUESTION, CALLING], TOOLS)
        for call_format in FORMATS.values():
            if _extract(written, [call_format], TOOLS)[1] == [ToolCall(**CALL["function"])]:
                return call_format
    return None


def _extract(text: str, formats: list[CallFormat], tools: Any) -> tuple[list[str], list[ToolCall]]:
    for call_format in formats:
        texts, calls = call_format.extract(text, schemas_of(tools))
        if calls:
            return texts, calls
    return [text], []


def _without_beginning_of(text: str, markers: Sequence[str]) -> str:
    """The text without an end that is one of the markers, or may grow into one."""
    for start in range(max(len(text.rstrip()) - max(map(len, markers), default=0), 0), len(text)):
        if any(marker.startswith(text[start:]) or marker == text[start:].rstrip() for marker in markers):
            return text[:start]
    return text
