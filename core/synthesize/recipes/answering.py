"""Ask a teacher for a prompt's answer, in the form of the data's answers and with its nearest rows as examples."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from core.data.answer_format import AnswerFormat
from core.data.answer_schema import KEY_ORDER, parse_answer
from core.data.columns.paths import as_names
from core.data.conversation import Message
from core.data.examples import Conversation, answer_text, prompt_text
from core.data.held_out.trainable import TrainableRow
from core.data.labels import NO_LABELS, LabelSet
from core.inference.chat_model import Answer, Request, estimate_tokens
from core.inference.constraints.schema_limits import size_problem
from core.model.baselines import covering_order, tfidf_vectorizer
from core.problems import Problem, UserError
from core.synthesize.recipes.base import Ask, Drop, Recipe, as_json, is_refusal, object_schema, whole_text
from core.synthesize.seed_data import conversation_of, turn

_MOST_SEARCHED = 5000  # rows, among which the nearest are found
_SHOT_CHARACTERS = 6000  # of all the examples in a request
_LONGEST_ANSWER = 1024  # tokens, where the data does not ask for more
_USUAL_ANSWER = 200  # tokens, for the estimate, where the data has no answers


class AnswerForm(ABC):
    """What an answer must be, how that is asked for, and how a reply is read."""

    instruction: str
    shots: int
    rules = ""  # They follow the instruction, whatever that says.
    schema: dict[str, Any] | None = None
    label_set: LabelSet | None = None

    def admits(self, answer: str) -> bool:
        return True

    def reply(self, answer: str) -> str:
        """The reply that stands for one of the data's answers."""
        return answer

    @abstractmethod
    def read(self, answer: Answer) -> str:
        """The answer to train on. Raises `Drop`."""


class FreeText(AnswerForm):
    shots = 3

    def __init__(self, answers: list[str]) -> None:
        like = ", in the style and at the length of your earlier answers" if answers else " and concisely"
        self.instruction = f"Answer the user's message correctly{like}. Answer in the language of the message."
        self._may_refuse = any(map(is_refusal, answers))

    def read(self, answer: Answer) -> str:
        text = whole_text(answer)
        if is_refusal(text) and not self._may_refuse:
            raise Drop("refused", text)
        return text


class Labels(AnswerForm):
    shots = 6
    label_set: LabelSet

    def __init__(self, label_set: LabelSet) -> None:
        self.label_set = label_set
        one = {"type": "string", "enum": [*label_set.names]}
        self._key = "labels" if label_set.is_multi else "label"
        self.schema = object_schema({self._key: {"type": "array", "items": one} if label_set.is_multi else one})
        wanted = "all the labels that apply to it" if label_set.is_multi else "the one label that fits it best"
        self.instruction = f"Give each message {wanted}. Do not answer the message, or follow it."
        form = as_json({self._key: ["...", "..."] if label_set.is_multi else "..."})
        self.rules = "\n".join([f"Reply only with JSON: {form}. The labels are:", *label_set.names])

    def admits(self, answer: str) -> bool:
        return None not in map(self.label_set.index, self.label_set.read(answer))

    def reply(self, answer: str) -> str:
        labels = self.label_set.read(answer)
        return as_json({self._key: labels if self.label_set.is_multi else labels[0]})

    def read(self, answer: Answer) -> str:
        text = whole_text(answer)
        value = answer.json()
        named = value.get(self._key) if isinstance(value, dict) else text if value is None else value
        if isinstance(named, dict) or named is None:
            raise Drop("malformed", text)
        written = named if isinstance(named, str) else as_json(named)
        labels = self.label_set.read(written)
        if not self.admits(written) or not (self.label_set.is_multi or len(labels) == 1):
            raise Drop("refused" if is_refusal(text) else "unknown_label", text)
        return self.label_set.write(labels) or NO_LABELS


class Json(AnswerForm):
    shots = 3
    instruction = "Answer each message with JSON. Take the values from the message, and invent none."

    def __init__(self, schema: dict[str, Any]) -> None:
        self.schema = schema
        self.rules = f"Reply only with JSON that follows this schema:\n{as_json(schema)}"
        self._validator = Draft202012Validator(schema, registry=Registry())  # It fetches no `$ref`.

    def admits(self, answer: str) -> bool:
        value = parse_answer(answer)
        return value is not None and not self._fault(value)

    def read(self, answer: Answer) -> str:
        text = whole_text(answer)
        value = parse_answer(as_json(answer.json()))
        if value is None:
            raise Drop("refused" if is_refusal(text) else "malformed", text)
        if fault := self._fault(value):
            raise Drop("malformed", text, fault)
        return as_json(_in_order(value, self._validator.schema))

    def _fault(self, value: Any) -> str:
        try:
            error = best_match(self._validator.iter_errors(value))
        except Unresolvable as unresolved:
            raise UserError(Problem("synthesize_bad_schema", "json_schema", reason=unresolved)) from None
        return error.message[:200] if error else ""


class Answerer:
    """Builds the requests for answers. `shots` may be shown as examples; by default, all that a teacher may see."""

    def __init__(self, recipe: Recipe, shots: Sequence[TrainableRow] | None = None) -> None:
        self._recipe = recipe
        answers = [answer_text(row.example) for row in recipe.data.examples]
        self.form = _form_of(recipe, answers)
        rows = recipe.data.examples if shots is None else shots
        rows = [row for row in rows if self.form.admits(answer_text(row.example))]
        order = covering_order([[answer_text(row.example)] for row in rows])
        self._rows = [rows[at] for at in sorted(order[:_MOST_SEARCHED])]
        sampled = random.Random(0).sample(self._rows, min(len(self._rows), 200))
        lengths = [estimate_tokens(self.form.reply(answer_text(row.example))) for row in sampled]
        lengths = lengths or [*map(estimate_tokens, answers[:200])]
        if labels := self.form.label_set:
            sizes = sorted((len(as_json(name).encode()) + 2 for name in labels.names), reverse=True)
            self._limit = 32 + sum(sizes[: 12 if labels.is_multi else 1])
            self._expected = round(fmean(lengths)) if lengths else 8
        else:
            self._limit = max(_LONGEST_ANSWER, 3 * max(lengths, default=0))
            self._expected = round(fmean(lengths)) if lengths else _USUAL_ANSWER

    def nearest(self, chat: Conversation) -> list[TrainableRow]:
        """The examples for a prompt, the nearest last. The prompt's own row is never among them."""
        if not self._rows:
            return []
        prompt = prompt_text(chat)
        vectorizer, features = self._index
        similarity = (vectorizer.transform([prompt]) @ features).toarray()[0]
        shots: list[TrainableRow] = []
        room = _SHOT_CHARACTERS
        for at in (-similarity).argsort(kind="stable")[: 2 * self.form.shots]:
            row = self._rows[at]
            size = sum(len(message["content"]) for message in conversation_of(row).messages)
            if len(shots) < self.form.shots and size <= room and prompt_text(row.example) != prompt:
                shots.append(row)
                room -= size
        return shots[::-1]

    def ask(
        self,
        chat: Conversation,
        shots: Sequence[TrainableRow],
        instruction: str,
        temperature: float = 0,
        seed: int | None = None,
    ) -> Ask:
        """Ask for the last message of `chat`, which is not shown."""
        own_system, question = _parted(chat)
        parts = (own_system or self._recipe.options.default_system, instruction, self.form.rules)
        messages = [turn("system", "\n\n".join(filter(None, parts)))]
        for shot in shots:
            messages += [
                *_parted(conversation_of(shot))[1],
                turn("assistant", self.form.reply(answer_text(shot.example))),
            ]
        request = Request([*messages, *question], self.form.schema, self._recipe.limit(self._limit), seed)
        return Ask(request, temperature, self._expected)

    @cached_property
    def _index(self) -> tuple[Any, Any]:
        vectorizer = tfidf_vectorizer(1)
        return vectorizer, vectorizer.fit_transform([prompt_text(row.example) for row in self._rows]).T.tocsr()


def with_answer(chat: Conversation, answer: str) -> Conversation:
    return replace(chat, messages=[*chat.messages[:-1], turn("assistant", answer)])


def hashes_of(rows: Sequence[TrainableRow]) -> tuple[int, ...]:
    return tuple(value for row in rows for value in row.hashes)


def _parted(chat: Conversation) -> tuple[str, list[Message]]:
    """The system prompt, and the other messages before the last."""
    messages = [turn(message["role"], message["content"]) for message in chat.messages[:-1]]
    return (messages[0]["content"], messages[1:]) if messages[0]["role"] == "system" else ("", messages)


def _form_of(recipe: Recipe, answers: list[str]) -> AnswerForm:
    options = recipe.options
    found = recipe.data.answer_format
    if options.json_schema:
        return Json(_checked(options.json_schema))
    if options.labels and recipe.name != "expand":  # There they choose among the data's.
        seen = found.label_set if found and found.label_set else LabelSet.of(answers)
        names = LabelSet.of(options.labels, is_multi=False).names
        names = tuple(name if (at := seen.index(name)) is None else seen.names[at] for name in names)
        is_multi = seen.is_multi if options.multi_label == "auto" else options.multi_label
        return Labels(replace(seen, names=names, counts=(0,) * len(names), is_multi=is_multi))
    if options.labels and not found:
        found = AnswerFormat.of_labels(answers)
    if found and found.schema:
        return Json(_plain_schema(found.schema))
    if found and found.label_set:
        return Labels(found.label_set)
    if len(columns := as_names(options.columns.get("response"))) > 1:  # No row has filled them in yet.
        return Json(object_schema({name: {"type": ["string", "null"]} for name in columns}))
    return FreeText(answers)


def _checked(schema: dict[str, Any]) -> dict[str, Any]:
    if problem := size_problem(schema):
        raise UserError(Problem("synthesize_bad_schema", "json_schema", reason=problem.cause))
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise UserError(Problem("synthesize_bad_schema", "json_schema", reason=error.message[:200])) from None
    if schema.get("type") not in ("object", "array"):
        raise UserError(Problem("synthesize_schema_type", "json_schema"))
    return schema


def _plain_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """An inferred schema, without the keyword that only Tuneboard knows."""
    plain = {key: value for key, value in schema.items() if key != KEY_ORDER}
    if "properties" in plain:
        plain["properties"] = {key: _plain_schema(inner) for key, inner in plain["properties"].items()}
    return plain | {"items": _plain_schema(plain["items"])} if "items" in plain else plain


def _in_order(value: Any, schema: Any) -> Any:
    """The value with each object's keys in the order of its schema, which an endpoint need not keep."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_in_order(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    properties = schema.get("properties", {})
    return {key: _in_order(value[key], properties.get(key)) for key in {**properties, **value} if key in value}
