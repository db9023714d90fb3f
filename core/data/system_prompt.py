"""Find the system prompt that all of a run's training conversations share. It becomes the run's `default_system`."""

from collections.abc import Iterable
from typing import Any

from core.data.examples import Conversation, Example
from core.data.excerpts import shortened
from core.data.images import IMAGE_MARK
from core.problems import Problem

METADATA_KEY = "system_prompts"  # in an encoded dataset's about.json
_CHARACTERS_SHOWN = 200


class SystemPrompts:
    """Collects a dataset's first two different system prompts, which tell whether it has one. None counts as ""."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, example: Example | None) -> None:
        if len(self.found) < 2 and isinstance(example, Conversation):
            first = example.messages[0]
            prompt = first["content"] if first["role"] == "system" else ""
            if example.images and IMAGE_MARK in prompt:  # Without its image, it is of no use elsewhere.
                prompt = ""
            if prompt not in self.found:
                self.found.append(prompt)


def shared_system_prompt(datasets_metadata: Iterable[dict[str, Any]]) -> str | None:
    """The system prompt of every conversation in these datasets. Plain text and token ids have no say."""
    prompts = {prompt for metadata in datasets_metadata for prompt in metadata.get(METADATA_KEY, ())}
    return prompts.pop() or None if len(prompts) == 1 else None


def adoption_notice(system_prompt: str) -> Problem:
    """The audit's note that a shared system prompt has become `default_system`."""
    shown = shortened(" ".join(system_prompt.split()), _CHARACTERS_SHOWN)
    return Problem("system_shared", "default_system", system=shown)
