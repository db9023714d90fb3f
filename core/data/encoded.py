"""An example as tokens, and the form in which it is stored."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from core.data.examples import IGNORE
from core.data.loss_scale import Span


class Encoded(NamedTuple):
    input_ids: list[int]
    spans: list[Span]  # the stretches of tokens that are trained, each with its weight
    asked: int = 0  # tokens before the last answer
    images: Sequence[str] = ()
    rival: "Encoded | None" = None  # the same prompt with the rejected answer
    good: bool | None = None  # the verdict on an answer that has no rival
    task: dict[str, Any] | None = None  # what rewards need to know of the prompt

    @property
    def weights(self) -> list[float]:
        weights = [0.0] * len(self.input_ids)
        for start, end, weight in self.spans:
            weights[start:end] = [weight] * (end - start)
        return weights

    @property
    def labels(self) -> list[int]:
        return [token if weight else IGNORE for token, weight in zip(self.input_ids, self.weights, strict=True)]

    @property
    def sides(self) -> list["Encoded"]:
        return [self, self.rival] if self.rival else [self]

    @property
    def length(self) -> int:
        return max(len(self.input_ids), len(self.rival.input_ids) if self.rival else 0)

    @property
    def size(self) -> int:
        """The tokens that it takes up in a pass."""
        return self.length * (2 if self.rival else 1)

    @property
    def trained(self) -> int:
        return sum(end - start for start, end, _ in self.spans)

    def cut(self, length: int) -> "Encoded":
        spans = [(start, min(end, length), weight) for start, end, weight in self.spans if start < length]
        return self._replace(
            input_ids=self.input_ids[:length], spans=spans, rival=self.rival and self.rival.cut(length)
        )

    def windows(self, length: int) -> list["Encoded"]:
        """Each starts with the last token of the one before, so that every token is predicted once."""
        pieces = []
        for at in range(0, len(self.input_ids) - 1, max(length - 1, 1)):
            spans = [(max(start - at, 1), end - at, weight) for start, end, weight in self.spans if end - at > 1]
            pieces.append(Encoded(self.input_ids[at : at + length], spans).cut(length))
        return [piece for piece in pieces if piece.spans]

    def more(self) -> str:
        """The fields that most examples do without, as text."""
        if not (self.images or self.rival or self.task) and self.good is None:
            return ""
        return json.dumps([self.images, self.rival and self.rival[:3], self.good, self.task])

    @staticmethod
    def stored(input_ids: list[int], spans: list[float], asked: int = 0, more: str = "", **_: Any) -> "Encoded":
        triples = [(int(spans[at]), int(spans[at + 1]), spans[at + 2]) for at in range(0, len(spans), 3)]
        if not more:
            return Encoded(input_ids, triples, asked)
        images, other, good, task = json.loads(more)
        rival = other and Encoded(other[0], [tuple(span) for span in other[1]], other[2], images)
        return Encoded(input_ids, triples, asked, images, rival, good, task)
