"""The right answer that a user has chosen or typed, in the form of the run's training answers."""

import json
from dataclasses import dataclass

from core.data.cells import parse_if_json
from core.data.conversation import Message
from core.data.examples import Conversation, Example, RawText
from core.data.labels import LabelSet, label_key
from core.data.reasoning import strip_reasoning
from core.model.classifier_settings import ClassifierSettings
from core.problems import Problem, UserError
from core.runs.answer_format import answer_format_of
from core.runs.model_ref import ModelRef


@dataclass(frozen=True)
class Answer:
    message: Message
    labels: list[str] | None = None  # where a row may have several

    @property
    def text(self) -> str:
        return self.message["content"]

    @property
    def shown(self) -> str:
        calls = [call["function"]["name"] for call in self.message.get("tool_calls", ())]
        return ", ".join(calls) or strip_reasoning(self.text).strip()


@dataclass(frozen=True)
class AnswerForm:
    """What a run's answers are: labels, JSON, or else free text."""

    labels: LabelSet | None = None
    is_json: bool = False

    @staticmethod
    def of(model_ref: ModelRef) -> "AnswerForm":
        if model_ref.is_classifier:
            return AnswerForm(ClassifierSettings.read(model_ref.weights_folder()).labels)
        found = answer_format_of(model_ref)
        if not found:
            return AnswerForm()
        return AnswerForm(is_json=True) if found.kind == "json" else AnswerForm(found.label_set)

    def answer(self, given: Message | str | list[str]) -> Answer:
        """The answer for a reference's message, a text, or a list of labels. Refuses one the run could not learn."""
        message = {key: value for key, value in given.items() if key != "weight"} if isinstance(given, dict) else {}
        if "tool_calls" in message:
            return Answer(message)
        if isinstance(given, list):
            given = json.dumps(given, ensure_ascii=False)
        message = message or {"role": "assistant", "content": str(given).strip()}
        text = strip_reasoning(message["content"]).strip()
        if self.labels and self.labels.is_multi:
            labels = self.labels.read(text)
            return Answer({"role": "assistant", "content": self.labels.write(labels)}, labels)
        if not text:
            raise UserError(Problem("correction_empty"))
        if self.labels and (index := self.labels.index(text)) is not None and text == message["content"].strip():
            return Answer(message | {"content": self.labels.names[index]})
        if self.is_json and isinstance(parse_if_json(without_fence(text)), str):
            raise UserError(Problem("correction_not_json"))
        return Answer(message)

    def new_labels(self, answer: Answer) -> list[str]:
        """Those of an answer's labels that the run does not know."""
        if not self.labels:
            return []
        return [label for label in self.labels.read(answer.shown) if self.labels.index(label) is None]

    def are_same(self, one: Message, other: Message) -> bool:
        return self._meaning(one) == self._meaning(other)

    def _meaning(self, message: Message) -> object:
        text = strip_reasoning(message["content"]).strip()
        calls = [call["function"] for call in message.get("tool_calls", ())]
        if self.labels:
            return {*map(label_key, self.labels.read(text))}, calls
        return parse_if_json(without_fence(text)) if self.is_json else text, calls


def answers_of(example: Example) -> list[Message]:
    """Each of an example's answers, a greeting too."""
    if isinstance(example, Conversation):
        return [message for message in example.messages if message["role"] == "assistant"]
    return [{"role": "assistant", "content": example.answer.strip()}] if isinstance(example, RawText) else []


def without_fence(text: str) -> str:
    """The content of a Markdown code block, or any other text as it is."""
    return text.partition("\n")[2].removesuffix("```") if text.startswith("```") else text
