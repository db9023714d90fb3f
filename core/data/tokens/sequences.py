"""Tokenize rendered sequences, and turn their spans of characters into spans of tokens.

A prompt must have the tokens that it has alone, as in generation. Where an answer's first characters would merge with
the prompt's last, as two line breaks do, the two are tokenized apart.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tokenizers import Encoding, Tokenizer

from core.data.tokens.encoded import Encoded
from core.data.tokens.loss_scale import Span
from core.data.tokens.spelling import MARK, Speller

# A text that goes on from another is tokenized after this, so that it gets no prefix space. Nothing merges with it.
_ANCHOR = "\ue000"


class Answer(NamedTuple):
    start: int
    end: int
    images: int = 0  # how many precede it


@dataclass(slots=True)
class Rendered:
    """A sequence before it is tokenized. The last four fields are passed on to `Encoded`."""

    text: str  # It may have marks; see core/data/tokens/spelling.py.
    spans: list[Span]  # in characters
    last_answer_start: int
    prefix_ids: tuple[int, ...] = ()  # tokens that precede the text
    answers: list[Answer] = field(default_factory=list)  # those that follow a generation prompt
    images: Sequence[str] = ()
    rejected: Rendered | None = None
    is_desirable: bool | None = None
    metadata: dict[str, Any] | None = None

    def moved(self, text: str, move: Callable[[int], int]) -> Rendered:
        """A copy with an edited text. `move` takes each offset to its new place."""
        return replace(
            self,
            text=text,
            spans=[(move(start), move(end), weight) for start, end, weight in self.spans],
            last_answer_start=move(self.last_answer_start),
            answers=[Answer(move(start), move(end), images) for start, end, images in self.answers],
        )


class SequenceTokenizer:
    def __init__(self, tokenizer: Tokenizer, speller: Speller) -> None:
        self._tokenizer = tokenizer
        self._speller = speller

    def tokenize(self, sequences: list[Rendered]) -> Iterator[list[Encoded]]:
        """What each sequence becomes, which is more than one only if an earlier answer has to be tokenized apart.

        The texts go to the tokenizer in one call, which uses every core.
        """
        texts = [side.text for sequence in sequences for side in (sequence, sequence.rejected) if side]
        unmarked = [text for text in texts if MARK not in text]
        encodings = iter(self._tokenizer.encode_batch(unmarked, add_special_tokens=False))
        for sequence in sequences:
            encoded = self._encode(sequence, encodings)
            if sequence.rejected:
                encoded[-1] = encoded[-1]._replace(rejected=self._encode(sequence.rejected, encodings)[-1])
            yield encoded

    def _encode(self, sequence: Rendered, encodings: Iterator[Encoding]) -> list[Encoded]:
        spelt, encoding = self._spell(sequence) if MARK in sequence.text else (sequence, next(encodings))
        merging = [
            answer
            for answer, (start, _, _) in zip(sequence.answers, spelt.answers, strict=True)
            if _may_merge(encoding, spelt.text, start) and self._merges(sequence, answer, encoding, start)
        ]
        if not merging:
            return [_to_encoded(spelt, encoding)]
        # Later prompts have such an answer tokenized with its prompt, so it is trained in a sequence of its own.
        encoded = []
        spans = sequence.spans
        for start, end, images in merging:
            if start != sequence.last_answer_start:
                own = [span for span in spans if start <= span[0] < end]
                spans = [span for span in spans if span not in own]
                encoded.append(self._apart(Rendered(sequence.text[:end], own, start, images=sequence.images[:images])))
        rest = replace(sequence, spans=spans)
        last_merges = merging[-1].start == sequence.last_answer_start
        return [*encoded, self._apart(rest) if last_merges else _to_encoded(*self._spell(rest))]

    def _spell(self, sequence: Rendered) -> tuple[Rendered, Encoding]:
        """The sequence's encoding, and the sequence as that encoding's offsets refer to it."""
        if MARK not in sequence.text:
            return sequence, self._tokenizer.encode(sequence.text, add_special_tokens=False)
        encoding, text, move = self._speller.encode(sequence.text)
        return sequence.moved(text, move), encoding

    def _merges(self, sequence: Rendered, answer: Answer, encoding: Encoding, start: int) -> bool:
        _, alone = self._spell(Rendered(sequence.text[: answer.start], [], 0))
        return encoding.ids[: _token_at(encoding, start)] != alone.ids

    def _apart(self, sequence: Rendered) -> Encoded:
        """Encode the last answer apart from its prompt."""
        start = sequence.last_answer_start
        prompt = _to_encoded(*self._spell(sequence.moved(sequence.text[:start], lambda offset: min(offset, start))))
        anchored = sequence.moved(_ANCHOR + sequence.text[start:], lambda offset: max(offset - start, 0) + 1)
        answer = _to_encoded(*self._spell(replace(anchored, prefix_ids=(0,))))  # A first token would get no loss.
        shift = len(prompt.input_ids) - answer.prompt_length
        return answer._replace(
            input_ids=prompt.input_ids + answer.input_ids[answer.prompt_length :],
            spans=prompt.spans + [(left + shift, right + shift, weight) for left, right, weight in answer.spans],
            prompt_length=len(prompt.input_ids),
        )


def _may_merge(encoding: Encoding, text: str, start: int) -> bool:
    """False if the text before `start` surely has the tokens that it has alone.

    Pre-tokenizers split a run of white space by what follows it.
    """
    token = encoding.char_to_token(start - 1) if start else None
    if token is None:
        return True
    left, right = encoding.token_to_chars(token)
    return right != start or text[max(left - 1, 0) : right].isspace()


def _token_at(encoding: Encoding, offset: int) -> int:
    token = encoding.char_to_token(offset)
    if token is None:  # Some tokenizers leave spaces out of their offsets.
        return bisect_left(encoding.offsets, True, key=lambda offsets: offsets[1] > offset)
    return token


def _to_encoded(sequence: Rendered, encoding: Encoding) -> Encoded:
    """The sequence with its spans in tokens.

    A token across a span's start belongs to the span, and one across two weights takes the later weight.
    """
    ids = encoding.ids
    shift = len(sequence.prefix_ids)
    spans: list[Span] = []
    for start, end, weight in sequence.spans:
        if start < end:
            first = _token_at(encoding, start)
            stop = encoding.char_to_token(end)
            if stop is None or encoding.token_to_chars(stop)[0] < end:
                stop = len(ids) if end == len(sequence.text) else bisect_left(encoding.offsets, (end, end + 1))
            if spans and spans[-1][1] > first + shift:
                spans[-1] = (spans[-1][0], first + shift, spans[-1][2])
            spans.append((first + shift, stop + shift, weight))
    prompt_length = _token_at(encoding, sequence.last_answer_start) + shift
    if shift:
        ids = [*sequence.prefix_ids, *ids]
    return Encoded(
        ids, trainable(spans), prompt_length, sequence.images, None, sequence.is_desirable, sequence.metadata
    )


def trainable(spans: list[Span]) -> list[Span]:
    """The spans without those of weight 0, and without the first token, which nothing predicts."""
    return [(max(start, 1), end, weight) for start, end, weight in spans if weight and max(start, 1) < end]
