"""Score answers against their references, with the metrics that suit their kind."""

import unicodedata
from collections.abc import Iterable, Sequence

from core.data.reasoning import strip_reasoning
from core.evaluate.metrics.base import AnswerScores, Metric, mean
from core.evaluate.metrics.fields import field_scores
from core.evaluate.metrics.kinds import AnswerKind
from core.evaluate.metrics.labels import label_list_scores, label_scores
from core.evaluate.metrics.overlap import overlap_metrics
from core.evaluate.metrics.tool_calls import call_scores, read_calls


def answer_scores(
    answers: Sequence[str],
    references: Sequence[str],
    kind: AnswerKind,
    known_answers: Iterable[str] = (),
    as_text: bool = True,
) -> AnswerScores:
    """Reasoning is left out of both sides. Without `as_text`, there is no ROUGE, BLEU or exact match of the text."""
    answers = [*map(comparable, answers)]
    references = [*map(comparable, references)]
    is_same = [answer == reference for answer, reference in zip(answers, references, strict=True)]
    calls = call_scores(answers, references) if any(map(read_calls, references)) else None
    if calls:  # Calls are compared as data, whatever text comes with them.
        turns = zip(references, calls.correct, is_same, strict=True)
        is_same = [is_right if read_calls(reference) else same for reference, is_right, same in turns]

    if kind == "labels":
        scores = label_scores(answers, references, map(comparable, known_answers))
    elif kind == "label_lists":
        scores = label_list_scores(answers, references, map(comparable, known_answers))
    elif kind == "json":
        scores = field_scores(answers, references)
    else:
        scores = AnswerScores({"exact_match": mean(is_same)}, is_same)
    metrics = scores.metrics | (calls.metrics if calls else {})
    if as_text:
        metrics = {"exact_match": mean(is_same)} | metrics | overlap_metrics(answers, references)
    correct = calls.correct if calls and kind == "tools" else scores.correct
    return AnswerScores(metrics, correct, scores.details | (calls.details if calls else {}))


def answer_metrics(answers: Sequence[str], references: Sequence[str], kind: AnswerKind) -> dict[str, Metric]:
    return answer_scores(answers, references, kind).metrics


def comparable(answer: str) -> str:
    """An answer without its reasoning, in composed Unicode form. Some tokenizers can write no other."""
    return unicodedata.normalize("NFC", strip_reasoning(answer))
