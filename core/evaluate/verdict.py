"""The verdict: which measure it rests on, which rival it is against, and how the subject fares."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from core.evaluate.intervals import Estimate
from core.evaluate.metrics import LEADING_METRICS, LOWER_IS_BETTER, AnswerKind, Metric
from core.evaluate.metrics.overlap import words_of
from core.evaluate.power import gap_to_show, rounded_up, rows_to_show

_PREFERENCE = ("preferred", "margin")
_LIKELIHOOD = ("loss", "perplexity")
_OVERLAP = "rouge_l"
_FLOOR = 0.05  # If no model matches more phrases than this to the letter, they have no one right wording.
MAX_VALUE_WORDS = 3  # Answers of up to this many words are values, which are right or wrong.
_LARGE_DROP = 0.1  # of the rival's value


@dataclass(frozen=True)
class Comparison:
    """One measure of every model and baseline that has it. The subject is last."""

    lines: dict[str, Metric]  # with a line for each conversation
    estimates: dict[str, Estimate]
    cases: int


def deciding_measures(
    kind: AnswerKind, objectives: Sequence[str], references: Sequence[str], measures: dict[str, Comparison]
) -> tuple[str | None, str | None]:
    """The measure that the verdict rests on; and if that does not look at the answers, one that does."""
    of_answers = _measure_of_answers(kind, references, measures)
    can_be_checked = of_answers not in (None, _OVERLAP)
    present = [name for name in objectives if name in measures]
    if own := next((name for name in present if name not in _PREFERENCE), None):
        # A reward may well ask for other words than the references have.
        return own, of_answers if can_be_checked and of_answers != own else None
    if present and not can_be_checked:
        return next(name for name in _PREFERENCE if name in present), of_answers
    return of_answers or ("loss" if "loss" in measures else None), None


def decide(
    name: str | None, of_answers: str | None, rivals: Sequence[str], measures: dict[str, Comparison]
) -> dict[str, Any]:
    """The summary's `verdict`. To be better, the subject must beat every one of the `rivals`."""
    verdict: dict[str, Any] = {"measure": name, "outcome": None, "rival": None, "rows_needed": None}
    if name is None:
        return verdict
    comparison = measures[name]
    estimates = comparison.estimates
    sign = 1 if name in LOWER_IS_BETTER else -1
    best_first = sorted((one for one in rivals if one in estimates), key=lambda one: sign * estimates[one]["value"])
    if not best_first:
        return verdict | {"outcome": "alone"}
    rival = min(best_first, key=lambda one: {"worse": 0, "better": 2}.get(estimates[one]["outcome"], 1))
    verdict |= {"outcome": estimates[rival]["outcome"], "rival": rival}
    answers = measures[of_answers].estimates.get(rival) if of_answers else None
    if answers and _answers_contradict(verdict["outcome"], answers):
        return verdict | {"outcome": "mixed", "worse_on": of_answers}
    if verdict["outcome"] in ("unclear", "same"):
        *_, subject = comparison.lines.values()
        gap = gap_to_show(name, estimates[rival])
        lines = rows_to_show(name, comparison.lines[rival], subject, estimates[rival]["difference"], gap)
        if lines > len(subject.counts):
            verdict |= {"rows_needed": rounded_up(lines * comparison.cases / len(subject.counts)), "gap": gap}
    return verdict


def _measure_of_answers(kind: AnswerKind, references: Sequence[str], measures: dict[str, Comparison]) -> str | None:
    name = next((name for name in LEADING_METRICS[kind] if name not in _LIKELIHOOD), None)
    if name not in measures:
        return None
    if kind == "short" and _OVERLAP in measures:
        are_phrases = median(len(words_of(reference)) for reference in references) > MAX_VALUE_WORDS
        if are_phrases and all(estimate["value"] <= _FLOOR for estimate in measures[name].estimates.values()):
            return _OVERLAP
    return name


def _answers_contradict(outcome: str, rival: Estimate) -> bool:
    """A large drop in the answers' score denies "better" though it may be chance: it is "better" that needs proof."""
    has_dropped_far = rival["difference"]["value"] < -_LARGE_DROP * rival["value"]
    return outcome != "worse" and (rival["outcome"] == "worse" or (outcome == "better" and has_dropped_far))
