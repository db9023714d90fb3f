"""What a stage reads, in the terms of TRL's dataset types. `core.data` asks these records, and never for a stage."""

from dataclasses import dataclass

_CONVERSATIONS = ("pair", "conversation", "preference")
_TEXTS = ("text", "template", "tokens")
_CONTEXT = ("prompt", "query", "system", "messages", "images")


@dataclass(frozen=True, kw_only=True)
class DatasetType:
    name: str  # A locale says what such data must hold, as `data.needs.<name>`.
    shapes: tuple[str, ...]  # the kinds of file that it takes; see `core.data.columns.shapes`
    column_roles: tuple[str, ...]  # those that the page offers to pick a column for
    is_plain_text: bool = False  # A long text is cut into windows, and has no answer to end.
    has_rejected: bool = False  # The rejected answer of a preference row is kept.
    has_labels: bool = False  # Each answer is marked good or bad, and a pair becomes two such answers.
    has_classes: bool = False  # The answer is a row's label, or its labels, and is not generated.
    is_prompt_only: bool = False  # An answer in the file is only a reference for the rewards.

    @property
    def sequences_per_example(self) -> int:
        """Two where a chosen and a rejected answer go through the model together."""
        return 2 if self.has_rejected and not self.has_labels else 1


PROMPT_COMPLETION = DatasetType(
    name="prompt_completion",
    shapes=(*_CONVERSATIONS, *_TEXTS),
    column_roles=(*_CONTEXT, "response", "text"),
)
LANGUAGE_MODELING = DatasetType(
    name="language_modeling",
    shapes=_TEXTS,
    column_roles=("text",),
    is_plain_text=True,
)
PREFERENCE = DatasetType(
    name="preference",
    shapes=("preference",),
    column_roles=(*_CONTEXT, "chosen", "rejected"),
    has_rejected=True,
)
UNPAIRED_PREFERENCE = DatasetType(
    name="unpaired_preference",
    shapes=("preference",),  # and any shape that has a `kto_tag` column
    column_roles=(*_CONTEXT, "response", "kto_tag"),
    has_rejected=True,
    has_labels=True,
)
PROMPT_ONLY = DatasetType(
    name="prompt_only",
    shapes=_CONVERSATIONS,
    column_roles=(*_CONTEXT, "response", "text"),
    is_prompt_only=True,
)
CLASSIFICATION = DatasetType(
    name="classification",
    shapes=("pair", "conversation"),
    column_roles=("prompt", "query", "messages", "response"),
    has_classes=True,
)
