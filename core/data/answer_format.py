"""The form that all of a task's answers have: one of its labels, a list of them, or JSON of one schema.

A generated answer is held to it. A wrong format would forbid right answers, so in doubt there is none.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from core.data.answer_kinds import Answered, Kind, kind_of_answers
from core.data.answer_schema import Schema, SeenValues, merged, parse_answer
from core.data.examples import Conversation, Example, RawText
from core.data.labels import LabelSet, label_key, listed_labels
from core.data.list_form import ListForm, distinct, list_pieces
from core.data.reasoning import strip_reasoning

_SAMPLED_PROMPTS = 2000
_ANSWERS_FOR_KIND = 20_000  # distinct ones
_PROSE_CHARACTERS = 300
_MOST_EXCEPTIONS = 100  # distinct answers beside JSON, such as "none"
_MOST_DAMAGED = 0.05  # of JSON answers
_GAP = re.compile(r'"(?:[^"\\]|\\.)*"|(\s+)')  # white space outside strings


@dataclass(frozen=True)
class AnswerFormat:
    """An answer is one of the `literals`, a list in one of the forms of `lists`, or a value of the `schema`."""

    kind: Literal["labels", "label_lists", "json"]
    label_set: LabelSet | None = None
    literals: tuple[str, ...] = ()
    lists: dict[str, ListForm] = field(default_factory=dict)  # "bracketed" and "typed", which must not mix
    schema: Schema | None = None
    margins: tuple[str, ...] = ()  # the white space that answers begin or end with
    longest_gap: int = 1  # of white space within JSON
    longest_bytes: int = 0  # of an answer with its reasoning
    has_reasoning: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of its labels, the commonest first."""
        return tuple(name for name, _ in _label_counts(self.label_set).most_common())

    @property
    def fields(self) -> list[str]:
        """The keys of a JSON answer, unless they are data themselves."""
        return [*(self.schema or {}).get("properties", ())]

    @staticmethod
    def of_examples(
        examples: Iterable[Example],
        earlier: "AnswerFormat | None" = None,
        last_only: bool = False,
        held_out: Iterable[Example] = (),
    ) -> "AnswerFormat | None":
        """The format of every answer that these examples teach. `earlier` is that which the model has learnt before.

        The `held_out` rows of the same data only help to tell its kind: without them, a label of two rows has one.
        """
        answers = Counter[str]()
        sample: list[Answered] = []
        rng = random.Random(0)
        distinct_prose = 0
        for seen, answered in enumerate(one for example in examples for one in _taught(example, last_only)):
            if answered is None:
                return None
            answer = _without_reasoning(answered.answer).lstrip()
            is_prose = len(answer) > _PROSE_CHARACTERS and answer[0] not in "{["
            distinct_prose += is_prose and answered.answer not in answers
            if distinct_prose > _MOST_EXCEPTIONS:
                return None
            answers[answered.answer] += 1
            at = seen if seen < _SAMPLED_PROMPTS else rng.randrange(seen + 1)  # reservoir sampling
            if at < _SAMPLED_PROMPTS:
                sample[at : at + 1] = [Answered(answered.prompt.lower(), answer.strip())]
        untaught = Counter(one.answer for example in held_out for one in _taught(example, last_only) if one)
        return _infer(answers, sample, earlier, untaught) if answers else earlier

    @staticmethod
    def of_answers(answers: Iterable[str]) -> "AnswerFormat | None":
        """The format of these answers; None for free text.

        `of_examples` judges better, since it sees which answers are taken from their prompts.
        """
        return _infer(Counter(answers), [], None, Counter())

    @staticmethod
    def of_labels(answers: Iterable[str]) -> "AnswerFormat":
        """The format of answers that are known to be labels, or lists of them."""
        written = Counter(answers)
        counts = _bare(written)
        return _with_surroundings(_of_labels(counts, LabelSet.of(counts.elements())), written)

    def fits(self, answers: Sequence[str]) -> bool:
        """Whether most of these answers are made of its labels."""
        return bool(self.label_set and answers and _continues(_bare(Counter(answers)), self.label_set))

    def tidy(self, answer: str) -> str:
        """An answer in the data's spelling, if the tokenizer has changed that, and with no label twice."""
        if not self.label_set or self.schema is not None or answer in self.literals:
            return answer
        labels = self.label_set.read(answer)
        is_tidy = self.kind == "label_lists" and len(list_pieces(answer, self.label_set)) // 2 == len(labels)
        return answer if is_tidy else self.label_set.write(labels)


def _taught(example: Example, last_only: bool) -> Iterator[Answered | None]:
    """The answers that have a loss. None stands for what no format describes: a tool call, plain text or tokens."""
    if not isinstance(example, Conversation):
        yield Answered(example.prompt, example.answer) if isinstance(example, RawText) and example.prompt else None
        return
    if example.is_desirable is False:
        return
    last_only = last_only or bool(example.rejected) or example.is_desirable is not None
    prompt = None
    for number, message in enumerate(example.messages, 1):
        is_trained = message.get("weight", 1) and (number == len(example.messages) or not last_only)
        if message["role"] == "user":
            prompt = message["content"]
        elif message["role"] == "assistant" and prompt is not None and is_trained:
            reasoning = f"<think>{message['reasoning_content']}</think>" if message.get("reasoning_content") else ""
            yield None if "tool_calls" in message else Answered(prompt, reasoning + message["content"])


def _infer(
    written: Counter[str], sample: Sequence[Answered], earlier: AnswerFormat | None, untaught: Counter[str]
) -> AnswerFormat | None:
    counts = _bare(written)
    of_data = counts + _bare(untaught)
    step = len(of_data) // _ANSWERS_FOR_KIND + 1
    kind = kind_of_answers(dict(islice(of_data.items(), 0, None, step)), sample)
    answer_format = None
    if kind == Kind.JSON:
        answer_format = _of_json(counts, sample)
    elif earlier and (known := earlier.label_set) and _continues(counts, known):
        answer_format = _of_labels(counts, LabelSet.of(counts.elements(), known.is_multi or None, known.separator))
    elif kind != Kind.FREE_TEXT:
        form = LabelSet.of(of_data.elements())
        answer_format = _of_labels(counts, LabelSet.of(counts.elements(), form.is_multi, form.separator))
    answer_format = answer_format and _with_surroundings(answer_format, written)
    return _joined(earlier, answer_format) if earlier and answer_format else answer_format


def _bare(written: Mapping[str, int]) -> Counter[str]:
    """The answers without their reasoning, and without white space at either end."""
    counts = Counter[str]()
    for answer, count in written.items():
        counts[_without_reasoning(answer).strip()] += count
    return counts


def _without_reasoning(answer: str) -> str:
    """`strip_reasoning`, except in JSON, where a tag is text."""
    return answer if answer.lstrip().startswith(("{", "[")) else strip_reasoning(answer)


def _continues(counts: Mapping[str, int], known: LabelSet) -> bool:
    """Whether most answers are made of labels that the model knows. Too few rows to repeat are labels then."""
    fitting = sum(count for answer, count in counts.items() if None not in map(known.index, known.read(answer)))
    return 2 * fitting >= sum(counts.values())


def _of_labels(counts: Mapping[str, int], labels: LabelSet) -> AnswerFormat:
    if not labels.is_multi:
        return AnswerFormat("labels", labels, tuple(counts))
    if any(map(_is_flags, counts)) and (flags := _of_json(counts, [])):
        return replace(flags, kind="label_lists", label_set=labels)
    literals = []
    lists: dict[str, list[list[str]]] = {}
    for answer in counts:
        pieces = list_pieces(answer, labels)
        if len(pieces) > 1:
            lists.setdefault("typed" if listed_labels(answer) is None else "bracketed", []).append(pieces)
        else:
            literals.append(answer)
    return AnswerFormat("label_lists", labels, tuple(literals), {name: ListForm.of(one) for name, one in lists.items()})


def _is_flags(answer: str) -> bool:
    """Whether it has a yes or a no for each label, as `{"spam": true}` and `[0, 1, 0]` do."""
    value = parse_answer(answer)
    return isinstance(value, dict) or (value is not None and len(value) != len(listed_labels(answer) or value))


def _of_json(counts: Mapping[str, int], sample: Sequence[Answered]) -> AnswerFormat | None:
    """The format of answers that are mostly JSON; None if too many are not.

    A damaged object or list is no right answer, and is left out. Any other text is admitted as it stands.
    """
    seen = SeenValues()
    exceptions = []
    damaged = 0
    gap = 1
    for answer, count in counts.items():
        if (value := parse_answer(answer)) is not None:
            seen.add(value, count)
            gap = max(gap, *map(len, _GAP.findall(answer)), 1)
        elif answer.startswith(("{", "[")):
            damaged += count
        else:
            exceptions.append(answer)
    if len(exceptions) > _MOST_EXCEPTIONS or damaged > _MOST_DAMAGED * sum(counts.values()) or not seen.types:
        return None
    for prompt, answer in sample:
        if (value := parse_answer(answer)) is not None:
            seen.add(value, 0, prompt)
    # A new answer may be indented more deeply.
    return AnswerFormat("json", None, tuple(exceptions), schema=seen.schema(), longest_gap=gap if gap == 1 else 2 * gap)


def _with_surroundings(answer_format: AnswerFormat, written: Iterable[str]) -> AnswerFormat:
    answers = {answer: _without_reasoning(answer) for answer in written}
    margins = (
        margin for one in answers.values() for margin in (one.removesuffix(one.lstrip()), one[len(one.rstrip()) :])
    )
    return replace(
        answer_format,
        margins=distinct(filter(None, margins)),
        longest_bytes=max((len(answer.encode(errors="replace")) for answer in answers), default=0),
        has_reasoning=any(answer != bare for answer, bare in answers.items()),
    )


def _joined(earlier: AnswerFormat, own: AnswerFormat) -> AnswerFormat:
    """A format that admits both, since a model that is trained further on one kind of task keeps its answers."""
    if (earlier.kind == "json") != (own.kind == "json") or (earlier.schema is None) != (own.schema is None):
        return own
    return AnswerFormat(
        kind="label_lists" if "label_lists" in (earlier.kind, own.kind) else own.kind,
        label_set=earlier.label_set and own.label_set and _joined_labels(earlier.label_set, own.label_set),
        literals=distinct(earlier.literals + own.literals),
        lists={
            name: earlier.lists.get(name, ListForm()) | own.lists.get(name, ListForm())
            for name in earlier.lists | own.lists
        },
        schema=None if earlier.schema is None or own.schema is None else merged(earlier.schema, own.schema),
        margins=distinct(earlier.margins + own.margins),
        longest_gap=max(earlier.longest_gap, own.longest_gap),
        longest_bytes=max(earlier.longest_bytes, own.longest_bytes),
        has_reasoning=earlier.has_reasoning or own.has_reasoning,
    )


def _joined_labels(earlier: LabelSet, own: LabelSet) -> LabelSet:
    spellings = {label_key(name): name for name in (*earlier.names, *own.names)}
    counts = Counter[str]()
    for name, count in (*_label_counts(earlier).items(), *_label_counts(own).items()):
        counts[spellings[label_key(name)]] += count
    form = own if own.is_multi else earlier
    return replace(form, names=tuple(counts), counts=tuple(counts.values()), rows=earlier.rows + own.rows)


def _label_counts(labels: LabelSet | None) -> Counter[str]:
    return Counter(dict(zip(labels.names, labels.counts, strict=True)) if labels else {})
