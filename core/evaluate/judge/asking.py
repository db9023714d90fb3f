"""Put an evaluation's pairs of answers to the judge: first the sanity probes, and then the rows in a random order."""

import random
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

from core.evaluate.judge.agreement import CHANCE
from core.evaluate.judge.probe import probe_pairs, probe_result
from core.evaluate.judge.tally import NOT_ASKED, OVER_CAP, Findings, JudgedCase, agreement_of
from core.inference.chat_model import ChatModel, TokenCapReached
from core.inference.pairwise import Judgement, Verdict, judge_pairs
from core.launch.job import Job
from core.problems import Failure, Problem, cause_phrase

_LOOK_EVERY = 32  # rows: whether the judge has shown already that it will get no verdict


def ask_judge(job: Job, open_judge: Callable[[], ChatModel], cases: Sequence[JudgedCase], rubric: str) -> Findings:
    """The cases with their judgements. One that has a failure already is not asked about.

    Whatever goes wrong with the judge becomes a warning, so that it costs the evaluation nothing else.
    """
    waiting = [case for case in cases if not case.judgement.failure]
    random.Random(0).shuffle(waiting)
    has_work = any(not case.pair.is_identical for case in waiting)
    probes = probe_pairs([case.pair for case in waiting]) if has_work else []
    pairs = [*probes, *(case.pair for case in waiting)]
    probed: list[Judgement] = []
    judged: dict[int, JudgedCase] = {}  # by the place among `waiting`
    asked: list[JudgedCase] = []
    is_hopeless = False
    ended_early = None
    why_left = NOT_ASKED

    def stop() -> bool:
        return is_hopeless or job.stop_requested

    try:
        if not has_work:
            return Findings(cases)
        job.phase("loading", 0, len(pairs))
        judge = open_judge()
        job.defer_stop()
        job.phase("judging", 0, len(pairs))
        for index, judgement in judge_pairs(judge, pairs, rubric, stop):
            job.phase("judging", len(probed) + len(judged) + 1, len(pairs))
            if index < len(probes):
                probed.append(judgement)
                continue
            case = judged[index - len(probes)] = replace(waiting[index - len(probes)], judgement=judgement)
            if judgement.verdicts:
                asked.append(case)
                is_hopeless |= len(asked) % _LOOK_EVERY == 0 and _is_hopeless(asked, probed)
    except TokenCapReached as error:
        job.warn(*error.problems)
        why_left = OVER_CAP
    except Exception as error:
        job.warn(_failure(error))
        ended_early = "failed"
    if job.stop_requested:
        ended_early = "unfinished"
    unasked = [case for case in cases if case.judgement.failure]
    return Findings([*unasked, *_fair_sample(waiting, judged, why_left)], probe_result(probed), ended_early)


def _is_hopeless(asked: Sequence[JudgedCase], probed: Sequence[Judgement]) -> bool:
    agreement = agreement_of(asked)
    probe = probe_result(probed)
    reads_nothing = all(case.judgement.failure for case in asked)
    return bool(reads_nothing or (agreement and agreement.high < CHANCE) or (probe and probe.has_failed))


def _fair_sample(waiting: Sequence[JudgedCase], judged: dict[int, JudgedCase], why_left: str) -> list[JudgedCase]:
    """Identical answers after the place where the judging ended are left out too, or ties would count for too much."""
    end = next((place for place in range(len(waiting)) if place not in judged), len(waiting))
    left = Judgement((Verdict(None, failure=why_left),))
    return [
        judged[place]
        if place < end or (place in judged and judged[place].judgement.verdicts)
        else replace(case, judgement=left)
        for place, case in enumerate(waiting)
    ]


def _failure(error: Exception) -> Problem:
    if isinstance(error, Failure):
        return Problem("judge_failed", "judge_model", cause=cause_phrase(error.problems[0]))
    traceback.print_exception(error)
    return Problem("judge_failed", "judge_model", cause=f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")
