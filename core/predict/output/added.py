"""The columns that are added to a file: their names, and each row's values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from core.data.formats.json_stream import DECODER
from core.data.rows import column_key
from core.predict.answers import Answer

_MAX_FIELDS = 200

Values = list[Any]
Lookup = Callable[[int], Values]


@dataclass(frozen=True)
class AddedColumns:
    """`prediction`, `confidence`, and a column for each of `fields`."""

    names: list[str]
    answers: Iterable[Answer]  # in the order of their rows; it is iterated anew for each pass
    fields: Sequence[str] = ()

    def values(self, answer: Answer) -> Values:
        if answer.code:
            return [None] * len(self.names)
        parsed = json_object(answer.text) if self.fields else {}
        return [answer.text, answer.confidence, *(parsed.get(field) for field in self.fields)]

    def all_values(self) -> Iterator[Values]:
        return map(self.values, self.answers)

    def lookup(self) -> Lookup:
        """A function that gives a row's values by its number. Ask in order; rows that share a number take turns."""
        answers = iter(self.answers)
        pending = next(answers, None)

        def values_of(row: int) -> Values:
            nonlocal pending
            while pending and pending.row < row:
                pending = next(answers, None)
            if not pending or pending.row > row:
                return [None] * len(self.names)
            values = self.values(pending)
            pending = next(answers, None)
            return values

        return values_of


def json_object(text: str) -> dict[str, Any]:
    """The members of an answer that is a JSON object, else none. A fraction keeps its digits."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := DECODER.decode(text), dict):
            return parsed
    return {}


def json_fields(known: Sequence[str], answers: Iterable[Answer]) -> list[str]:
    """The `known` fields of the run's answers, and any others that these have. Empty if most are no JSON objects."""
    fields = dict.fromkeys(known)
    lead = 0  # of the objects over the other answers
    for answer in answers:
        if not answer.code:
            members = json_object(answer.text)
            lead += 1 if members else -1
            if len(fields) < _MAX_FIELDS:
                fields |= dict.fromkeys(members)
    return [*fields][:_MAX_FIELDS] if known or lead > 0 else []


def free_names(own: Iterable[str], fields: Sequence[str]) -> list[str]:
    """The added columns' names, none of which is among the file's `own`, whatever the case."""
    taken = {*map(column_key, own)}

    def take(name: str, fallback: str) -> str:
        candidates = chain((name, fallback), (f"{fallback}_{number}" for number in count(2)))
        free = next(one for one in candidates if one.strip() and column_key(one) not in taken)
        taken.add(column_key(free))
        return free

    names = [take(name, name) for name in ("prediction", "confidence")]
    return names + [take(field, f"predicted_{field}") for field in fields]
