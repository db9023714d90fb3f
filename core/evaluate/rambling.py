"""Stop a base that rambles on a task of short answers, once its answer can no longer be right. No torch.

The first rows are answered whole. They show whether it rambles, and a reader sees in them what it writes.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from core.data.tokens.encode import Encoder
from core.data.tokens.thinking import THINK
from core.evaluate.cases import Case
from core.evaluate.metrics import AnswerKind
from core.evaluate.metrics.answers import comparable
from core.evaluate.metrics.overlap import words_of
from core.evaluate.metrics.tool_calls import read_calls
from core.evaluate.verdict import MAX_VALUE_WORDS
from core.inference.generation import Completion
from core.runs.output_cache import key_of

WHOLE_ROWS = 16
NEED_WHOLE_ANSWERS = ("rouge_1", "rouge_2", "rouge_l", "bleu", "ended")  # the metrics that stopping would change
_SPARE_TOKENS = 3  # that a brief answer may have around a very short reference


@dataclass(frozen=True)
class Hopeless:
    """Is given an answer's first tokens, and says whether it can become none of the targets, however it goes on."""

    encoder: Encoder
    beginnings: frozenset[str]  # of the targets' `letters_of`
    key: str

    @staticmethod
    def of(encoder: Encoder, targets: Iterable[str]) -> "Hopeless":
        # The label `1` may be written `1.0`.
        spellings = sorted({letters_of(comparable(target)) + "0" for target in targets})
        beginnings = frozenset(one[:length] for one in spellings for length in range(len(one) + 1))
        return Hopeless(encoder, beginnings, key_of(spellings))

    def __call__(self, token_ids: list[int]) -> bool:
        reply = self.encoder.reader.read(self.encoder.decode(token_ids), is_partial=True)
        may_be_reasoning = reply.reasoning or reply.content.startswith("<")
        return not may_be_reasoning and letters_of(reply.content) not in self.beginnings


def letters_of(text: str) -> str:
    """Its letters and digits, without case or accents. Texts that any metric takes for equal have the same.

    >>> letters_of(' "Café_No. 2". ')
    'cafeno2'
    """
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(filter(str.isalnum, folded))


def may_be_stopped(kind: AnswerKind, cases: Sequence[Case], encoder: Encoder) -> bool:
    """Whether the verdict asks only if an answer is right as a whole, and no reasoning can come before it."""
    references = [comparable(case.reference) for case in cases if case.reference is not None]
    if kind not in ("labels", "short") or encoder.thinking.may_reason or any(map(read_calls, references)):
        return False
    return kind == "labels" or median(len(words_of(reference)) for reference in references) <= MAX_VALUE_WORDS


def stopping_rules(kind: AnswerKind, cases: Sequence[Case], encoder: Encoder) -> list[Hopeless | None]:
    """A rule for each case with a reference. A wrong label counts in macro-F1, so any label may be completed."""
    if kind == "labels":
        labels = Hopeless.of(encoder, (case.reference for case in cases if case.reference is not None))
        return [None if case.reference is None else labels for case in cases]
    return [None if case.reference is None else Hopeless.of(encoder, [case.reference]) for case in cases]


def rambles(answered: Sequence[tuple[Case, Completion]]) -> bool:
    """Whether most of these whole answers are over twice as long as their references, and none of them reasons."""
    if any(tag in one.text for _, one in answered for tag in (THINK.opening_tag, THINK.closing_tag)):
        return False
    lengths = [(len(one.content_ids), case.reference_tokens) for case, one in answered if case.reference is not None]
    return 2 * sum(own > 2 * expected + _SPARE_TOKENS for own, expected in lengths) > len(answered)
