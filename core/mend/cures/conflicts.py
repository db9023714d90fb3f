"""Which of a prompt's conflicting answers stays: the majority's, or the one that the user picks."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from core.data.answer_kinds import Answered, Kind, kind_of_answers
from core.data.examples import answer_text, prompt_text
from core.data.held_out.marked import MarkedExamples
from core.data.marks import once_a_fact
from core.data.prepare import SAMPLED_ANSWERS, Examples
from core.data.repeats.find import Repeats
from core.mend.cures.cure import Cure, CuredRow, Place


class Conflict(NamedTuple):
    answers: list[list[int]]  # for each, the examples that give it
    winner: int | None = None  # the index of the answer that stays unasked


def conflicts_of(repeats: Repeats, has_one_answer: bool) -> list[Conflict]:
    """The conflicts, the undecided ones first. Among free texts no answer wins, since several may be good."""
    marks = repeats.examples.marks
    found = [Conflict(answers, _winner(answers, marks) if has_one_answer else None) for answers in repeats.conflicts]
    return sorted(found, key=lambda conflict: conflict.winner is not None)


def has_one_right_answer(repeats: Repeats) -> bool:
    """Whether the answers are labels, JSON or numbers."""
    if repeats.labels:
        return True
    drawn = sorted(random.Random(0).sample(range(repeats.count), min(repeats.count, SAMPLED_ANSWERS)))
    drawn = [*once_a_fact(drawn, repeats.examples.marks.__getitem__)]
    sample = [Answered(prompt_text(example), answer_text(example)) for example in repeats.texts_of(drawn)]
    counts = Counter(one.answer for one in sample)
    are_numbers = all(answer.lstrip("-").replace(".", "", 1).isdecimal() for answer in counts)
    return are_numbers or kind_of_answers(counts, sample) != Kind.FREE_TEXT


def _winner(answers: list[list[int]], marks: MarkedExamples) -> int | None:
    """The answer of more than half of the rows. Made rows vote only among themselves, and no pinned row is outvoted."""
    real = [int((~marks.is_made[rows]).sum()) for rows in answers]
    votes = real if any(real) else [*map(len, answers)]
    winner = votes.index(max(votes))
    losers = [row for at, rows in enumerate(answers) if at != winner for row in rows]
    outvotes_a_correction = (marks.is_pinned[losers] & ~marks.is_made[losers]).any()
    return winner if 2 * votes[winner] > sum(votes) and not outvotes_a_correction else None


def place_of(examples: Examples, example: int) -> Place:
    return Place(examples.dataset_of(example), *examples.row_of(example))


def losing_rows(examples: Examples, decided: Iterable[Conflict]) -> Iterator[CuredRow]:
    """The rows of every answer but each conflict's winner. Without a winner, that is all its rows."""
    for answers, winner in decided:
        kept = None if winner is None else place_of(examples, answers[winner][0])
        for at, rows in enumerate(answers):
            yield from (CuredRow(place_of(examples, row), kept) for row in rows if at != winner)


def picked_cure(examples: Examples, conflicts: Sequence[Conflict], picks: Mapping[int, int | None]) -> Cure:
    """The cure of the user's choices. `picks` has, by a conflict's index, the answer that stays, or None for none."""
    decided = (Conflict(conflicts[at].answers, winner) for at, winner in picks.items())
    return Cure("conflicts", [*losing_rows(examples, decided)])
