"""Convert a row of any shape to one of three kinds of example: a conversation, raw text, or token ids."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from os.path import commonprefix
from typing import Any

from core.config.dataset_types import PROMPT_COMPLETION
from core.config.options import Options
from core.config.patterns import SLOT
from core.data.cells import as_json_data, as_list, as_text, as_text_or_json, parse_if_json
from core.data.columns.joined import JSON_ROLES, Joined, as_trained, json_answer, labelled_lines, shared_names
from core.data.columns.paths import MISSING, Columns, as_names, cell_at, reach
from core.data.columns.shapes import KTO_LABELS, Shape, suits_dataset_type
from core.data.conversation import Message, MessageReader, merge_turns, place_images, read_tools
from core.data.images import resolve_images
from core.data.labels import NO_LABELS
from core.data.numbers import final_number
from core.data.reasoning import strip_reasoning
from core.data.rows import Row, UnusableRow, column_key

IGNORE_INDEX = -100  # the label of a token that has no loss
_PLACEHOLDER = re.compile(r"\{\{(name|author|NAME|AUTHOR)\}\}")
_TRANSCRIPT_ROLE = re.compile(r"(?:^|\n\n)(Human|Assistant): ?")
_cached_column_key = lru_cache(maxsize=1024)(column_key)


@dataclass(slots=True)
class Conversation:
    """An example that goes through the chat template."""

    messages: list[Message]
    tools: list[dict[str, Any]] | None = None
    images: list[str] = field(default_factory=list)
    rejected: Message | None = None  # for a preference pair, the alternative to the last message
    is_desirable: bool | None = None  # for KTO, the label of the last message
    metadata: dict[str, Any] | None = None  # for online RL, what the reward functions are given


@dataclass(slots=True)
class RawText:
    """An example that is tokenized as it stands, without a chat template. Plain text has an empty prompt."""

    prompt: str
    answer: str
    # Where a row template's slots were filled: (start, end) in `prompt + answer`
    cells: list[tuple[int, int]] = field(default_factory=list)


@dataclass(slots=True)
class Tokens:
    """An example that came already tokenized."""

    ids: list[int]
    loss_mask: list[bool]


Example = Conversation | RawText | Tokens


def prompt_text(example: Example) -> str:
    """What the user has written in an example."""
    if isinstance(example, Conversation):
        return "\n".join(message["content"] for message in example.messages if message["role"] == "user")
    return example.prompt if isinstance(example, RawText) else ""


def answer_text(example: Example) -> str:
    """An example's last answer, without its reasoning."""
    if isinstance(example, Conversation):
        return strip_reasoning(example.messages[-1]["content"]).strip()
    return example.answer.strip() if isinstance(example, RawText) else ""


class RowConverter:
    """Converts the rows of one file to examples. `flags` holds what the audit should report about the last row."""

    def __init__(
        self,
        shape: Shape,
        reader: MessageReader,
        options: Options,
        answers_optional: bool,
        joined: Mapping[str, Mapping[str, str]],
        types: Mapping[str, str],
    ) -> None:
        """`joined` is as `joined_names` gives it, and `types` has the type of each name in a JSON answer."""
        self._joined = joined
        self._types = types
        self._shape = shape
        self._reader = reader
        self._options = options
        self._answers_optional = answers_optional
        # An evaluation may bring ordinary prompts and answers to a run of any stage.
        dataset_type = options.stage_spec.dataset_type
        self._dataset_type = dataset_type if suits_dataset_type(shape, dataset_type) else PROMPT_COMPLETION
        converters: dict[str, Callable[[dict[str, Any]], Example]] = {
            "tokens": self._from_tokens,
            "text": self._from_text,
            "template": self._from_row_template,
        }
        self._convert = converters.get(shape.kind, self._from_chat)
        self.flags: set[str] = set()
        self.blank_is_no_label = False  # A blank answer is that of a row without labels, and not a missing one.

    def convert(self, row: Row) -> Example:
        """The row's example. Raises `UnusableRow` for a row that cannot be trained on."""
        self.flags = set()
        by_key = {_cached_column_key(name): value for name, value in row.cells.items()}
        example = self._convert({role: self._cell(role, by_key) for role in self._shape.roles})
        if self._options.is_online and isinstance(example, Conversation):
            example.metadata = self._reward_inputs(example, row)
        return example

    def _cell(self, role: str, by_key: dict[str, Any]) -> Any:
        """A role's value: that of its column or path, or the text that its several columns make."""
        if role not in self._joined:
            value = reach(by_key, str(self._shape.roles[role]))
            return None if value is MISSING else value
        values = {name: reach(by_key, key) for name, key in self._joined[role].items()}
        if role in JSON_ROLES:
            return json_answer(values, self._types, must_fit=not self._answers_optional)
        return labelled_lines(
            {name: self._reader.cell_text(value) for name, value in values.items() if value is not MISSING}
        )

    def _from_chat(self, cells: dict[str, Any]) -> Conversation:
        """The conversation, with its KTO label and its rejected answer where the stage uses them."""
        if parse_if_json(cells.get("media")):
            raise UnusableRow("not_only_text")
        is_good = _parse_label(cells["kto_tag"]) if "kto_tag" in cells else True
        if not is_good and not self._dataset_type.has_labels:
            raise UnusableRow("marked_bad")
        if "chosen" in cells and not cells.keys() & {"prompt", "messages"}:
            cells = cells | _split_implicit_prompt(cells["chosen"], cells["rejected"])
        conversation = self._conversation(cells)
        conversation.is_desirable = is_good if self._dataset_type.has_labels else None
        if "chosen" in cells and self._dataset_type.has_rejected:
            *prompt, rejected = self._conversation(cells | {"chosen": cells["rejected"]}).messages
            if "no_reference" in self.flags:
                raise UnusableRow("no_answer")
            if prompt != conversation.messages[:-1]:
                raise UnusableRow("prompts_differ")
            if rejected == conversation.messages[-1]:
                raise UnusableRow("same_answers")
            conversation.rejected = rejected
        return conversation

    def _reward_inputs(self, conversation: Conversation, row: Row) -> dict[str, Any]:
        """What the reward functions need to know of a prompt. The keys and their order enter the data fingerprint."""
        if conversation.images:
            raise UnusableRow("image_online")
        *prompt, answer = conversation.messages
        reference = None if "no_reference" in self.flags else answer["content"]
        if (
            reference is not None
            and "final_number" in self._options.builtin_rewards
            and final_number(reference) is None
        ):
            raise UnusableRow("no_number")
        prompt_key = self._shape.roles.get("prompt") if self._shape.kind == "pair" else None
        prompt_cell = cell_at(row, prompt_key) if isinstance(prompt_key, str) else None
        prompt_is_text = bool(prompt_key) and not self._reader.is_messages(parse_if_json(prompt_cell))
        return {
            "messages": prompt,
            "tools": conversation.tools,
            "reference": reference,
            "plain": prompt_is_text,
            "cells": as_json_data(row.cells) if self._options.reward_file else {},
        }

    def _conversation(self, cells: dict[str, Any]) -> Conversation:
        """Assemble the messages, tools and images from whichever roles the row has."""
        reader = self._reader
        reader.images = []
        reader.has_image_parts = False
        turns = self._with_answer(self._prompt_turns(cells), cells)
        if reasoning := as_text(cells.get("reasoning")).strip():
            turns[-1]["reasoning_content"] = reasoning
        self._set_system_prompt(turns, cells)
        for turn in turns:
            turn["content"] = self._fill_placeholders(turn["content"])
            if "reasoning_content" in turn:
                turn["reasoning_content"] = self._fill_placeholders(turn["reasoning_content"])
        images = reader.images or resolve_images(cells.get("images"), reader.folders)
        if (images or reader.has_image_parts) and any(turn["role"] == "user" for turn in turns):
            place_images(turns, images)
        tools = read_tools(cells["tools"]) if "tools" in cells else None
        return Conversation(merge_turns(turns, self.flags), tools or None, images)

    def _prompt_turns(self, cells: dict[str, Any]) -> list[Message]:
        turns = self._history(cells["history"]) if "history" in cells else []
        if "messages" in cells:
            turns += self._reader.read(cells["messages"])
        elif "prompt" in cells:
            turns += self._as_messages("user", cells["prompt"])
            query = self._reader.cell_text(cells.get("query"))
            if query.strip():
                turns[-1]["content"] = "\n".join(filter(None, [turns[-1]["content"], query]))
        return turns

    def _with_answer(self, turns: list[Message], cells: dict[str, Any]) -> list[Message]:
        """Append the answer's column. Where an answer is optional and missing, "?" stands in for it."""
        if "chosen" in cells:
            answer = self._as_messages("assistant", cells["chosen"]) if turns else self._transcript(cells["chosen"])
            turns = _append_answer(turns, answer)
        elif "response" in cells:
            if self.blank_is_no_label and not as_text_or_json(cells["response"]).strip():
                cells = cells | {"response": NO_LABELS}
            is_answered = "messages" in cells and turns and turns[-1]["role"] == "assistant"
            if not is_answered:
                turns = _append_answer(turns, self._as_messages("assistant", cells["response"]))
        if self._answers_optional and turns and (turns[-1]["role"] != "assistant" or _is_blank(turns[-1])):
            if turns[-1]["role"] == "assistant":
                turns.pop()
            turns.append({"role": "assistant", "content": "?"})
            self.flags.add("no_reference")
        return turns

    def _set_system_prompt(self, turns: list[Message], cells: dict[str, Any]) -> None:
        """Put the system prompt first: the conversation's own, else the system column's, else `default_system`."""
        own = turns.pop(0)["content"] if turns and turns[0]["role"] == "system" else ""
        candidates = (own, self._reader.system_text(cells.get("system")), self._options.default_system or "")
        if system := next(filter(str.strip, candidates), None):
            turns.insert(0, {"role": "system", "content": system})

    def _as_messages(self, role: str, value: Any) -> list[Message]:
        """The messages that a cell holds, or else its text as one message of `role`."""
        if isinstance(value, Joined):
            return [{"role": role, "content": str(value)}]
        parsed = parse_if_json(value)
        if self._reader.is_messages(parsed):
            return self._reader.read(parsed)
        return self._reader.read_cell(role, value)

    def _transcript(self, value: Any) -> list[Message]:
        """Read a chosen answer that holds the whole conversation, as messages or as "Human: … Assistant: …"."""
        parts = _TRANSCRIPT_ROLE.split(value) if isinstance(value, str) else []
        if len(parts) < 3 or parts[0].strip():
            return self._as_messages("assistant", value)
        turns = zip(parts[1::2], parts[2::2], strict=True)
        return self._reader.read([{"role": role, "content": content} for role, content in turns])

    def _history(self, value: Any) -> list[Message]:
        """Read earlier turns, as messages or as Alpaca's [question, answer] pairs."""
        pairs = as_list(value, "bad_history")
        if self._reader.is_messages(pairs):
            return self._reader.read(pairs)
        if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            raise UnusableRow("bad_history")
        turns: list[Message] = []
        for question, answer in pairs:
            turns.append({"role": "user", "content": as_text(question)})
            turns.append({"role": "assistant", "content": as_text(answer)})
        return turns

    def _from_text(self, cells: dict[str, Any]) -> RawText:
        """Plain text. With a `response_template`, all up to its last occurrence is the prompt."""
        text = self._fill_placeholders(as_text(cells["text"]))
        marker = self._options.response_template
        if not marker:
            return _passage("", text)
        prompt, found, answer = text.rpartition(marker)
        if not found:
            raise UnusableRow("no_marker")
        if marker in prompt:
            self.flags.add("marker_repeats")
        return _passage(prompt + marker, answer)

    def _from_row_template(self, cells: dict[str, Any]) -> RawText:
        """Fill the row template's slots with the cells."""
        marker = self._options.response_template
        prompt, answer = split_row_template(self._options.data_formatter_template or "", marker)
        texts = {slot: self._fill_placeholders(self._reader.cell_text(value)) for slot, value in cells.items()}
        answer_slots = SLOT.findall(answer)
        if answer_slots and not any(texts[slot].strip() for slot in answer_slots):
            if not (self._answers_optional and marker):
                raise UnusableRow("no_answer")
            texts |= dict.fromkeys(answer_slots, "?")
            self.flags.add("no_reference")

        def fill(template: str) -> str:
            return SLOT.sub(lambda slot: texts[slot[1]], template)

        passage = _passage(fill(prompt), fill(answer))
        for slot in SLOT.finditer(prompt + answer):
            start = len(fill((prompt + answer)[: slot.start()]))
            passage.cells.append((start, start + len(texts[slot[1]])))
        return passage

    def _from_tokens(self, cells: dict[str, Any]) -> Tokens:
        """Token ids without their padding. A label must be its token or `IGNORE_INDEX`."""
        ids = as_list(cells["input_ids"], "bad_ids")
        labels = parse_if_json(cells.get("labels")) or ids
        attention_mask = parse_if_json(cells.get("attention_mask")) or [1] * len(ids)
        if not all(isinstance(row, list) and len(row) == len(ids) for row in (labels, attention_mask)):
            raise UnusableRow("bad_labels")
        if not all(type(token) is int for token in ids):
            raise UnusableRow("bad_ids")
        kept = [(token, label) for token, label, attended in zip(ids, labels, attention_mask, strict=True) if attended]
        if any(label not in (token, IGNORE_INDEX) for token, label in kept):
            raise UnusableRow("bad_labels")
        return Tokens([token for token, _ in kept], [label != IGNORE_INDEX for _, label in kept])

    def _fill_placeholders(self, text: str) -> str:
        """`fill_placeholders`, and a flag for the row if one is left."""
        if "{{" not in text:
            return text
        text = fill_placeholders(text, self._options)
        if _PLACEHOLDER.search(text):
            self.flags.add("placeholders")
        return text


def joined_names(
    shape: Shape, mapping: Mapping[str, Columns], trained: Mapping[str, Columns]
) -> dict[str, dict[str, str]]:
    """For each role that has several columns: the names to write, each with its column's key.

    `trained` is the run's own mapping, whose names are written where `mapping` is that of an evaluation's data.
    """
    joined = {}
    for role, keys in shape.roles.items():
        if isinstance(keys, list):
            names = as_names(mapping.get(role) or mapping.get("prompt"))  # A prompt alone may be plain text.
            columns = as_trained(names, as_names(trained.get(role)))
            joined[role] = {name: column_key(column) for name, column in columns.items()}
    if joined.keys() >= {"chosen", "rejected"}:
        names = shared_names([*joined["chosen"]], [*joined["rejected"]])
        for role in ("chosen", "rejected"):
            joined[role] = dict(zip(names, joined[role].values(), strict=True))
    return joined


def fill_placeholders(text: str, options: Options) -> str:
    """Replace {{name}} and {{author}} with `model_name` and `model_author`, where those are set."""
    names = {"name": options.model_name, "author": options.model_author}
    return _PLACEHOLDER.sub(lambda found: names[found[1].lower()] or found[0], text)


def split_row_template(template: str, marker: str | None) -> tuple[str, str]:
    """Split a row template after the response marker, into the prompt's part and the answer's.

    It is split before it is filled, so a cell that happens to hold the marker changes nothing.
    """
    if not marker:
        return "", template
    without_slots = SLOT.sub(lambda slot: "\0" * len(slot[0]), template)
    end = without_slots.index(marker) + len(marker)
    return template[:end], template[end:]


def _split_implicit_prompt(chosen: Any, rejected: Any) -> dict[str, str]:
    """Take the common prefix of two plain texts, up to a space, as their prompt. Empty for anything else."""
    for answer in (chosen, rejected):
        if not isinstance(parse_if_json(answer), str) or _TRANSCRIPT_ROLE.match(answer):
            return {}
    prefix = commonprefix([chosen, rejected])  # noqa: RUF071 - They are not paths.
    end = max(prefix.rfind(" "), prefix.rfind("\n")) + 1
    return {"prompt": chosen[:end].strip(), "chosen": chosen[end:], "rejected": rejected[end:]}


def _append_answer(turns: list[Message], answer: list[Message]) -> list[Message]:
    """The prompt's turns and then the answer's.

    An answer that is a list of messages may repeat the end of its prompt, which is then taken once. One that starts
    with a prompt of its own replaces the turns.
    """
    if answer[0]["role"] in ("assistant", "tool"):
        return turns + answer
    repeated = next((count for count in range(len(turns), 0, -1) if turns[-count:] == answer[:count]), 0)
    return turns + answer[repeated:] if repeated else answer


def _is_blank(message: Message) -> bool:
    return not message["content"].strip() and "tool_calls" not in message


def _passage(prompt: str, answer: str) -> RawText:
    if not answer.strip():
        raise UnusableRow("no_answer")
    return RawText(prompt, answer)


def _parse_label(value: Any) -> bool:
    """Whether a KTO label marks a good answer."""
    is_good = KTO_LABELS.get(as_text(value).strip().lower())
    if is_good is None:
        raise UnusableRow("bad_verdict")
    return is_good
