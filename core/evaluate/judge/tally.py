"""Count a judge's verdicts, decide whether to trust it, and put that into an evaluation's summary and rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from core.evaluate.intervals import Estimate, as_score, compare_with_each
from core.evaluate.judge.agreement import REQUIRED, SelfAgreement, self_agreement
from core.evaluate.judge.probe import ProbeResult
from core.evaluate.metrics import mean
from core.evaluate.proportions import wilson_interval
from core.evaluate.results import JUDGE_WINS
from core.evaluate.verdict import Comparison, decide
from core.inference.pairwise import Judgement, Pair

Summary = dict[str, Any]
Rows = list[dict[str, Any]]

# The rows are asked in a random order, so those that were judged before either of these are a fair sample.
OVER_CAP = "over_cap"
NOT_ASKED = "not_asked"  # The judge had failed, or had failed its checks; or the job was aborted.
_MAX_LOST = 0.2  # of the pairs that were asked. Those that have no verdict may be the very ones that a model loses.
_RESULTS = {"first": "win", "tie": "tie", "second": "loss"}
_CHANGES = {"win": "improved", "tie": "same", "loss": "regressed"}


@dataclass(frozen=True)
class JudgedCase:
    index: int  # of the case, and of its row in the predictions
    conversation: int
    pair: Pair  # The evaluated model's answer is first.
    judgement: Judgement


@dataclass(frozen=True)
class Findings:
    cases: Sequence[JudgedCase]
    probe: ProbeResult | None = None
    ended_early: str | None = None  # `failed` after an error, or `unfinished` after an abort


def agreement_of(cases: Sequence[JudgedCase]) -> SelfAgreement | None:
    return self_agreement([case.judgement for case in cases], [case.conversation for case in cases])


def with_findings(summary: Summary, rows: Rows, findings: Findings, may_decide: bool) -> tuple[Summary, Rows]:
    """The summary with its `judge`, and the rows with the judge's columns. A sound judge that may takes the verdict."""
    rival, subject = summary["models"]
    judged = [case for case in findings.cases if case.judgement.winner]
    results = {case.index: _RESULTS[case.judgement.winner or "tie"] for case in judged}
    counts = Counter(results.values())
    agreement = agreement_of(judged)
    status = _status(findings, agreement)
    judge = {
        "status": status,
        "decides": status == "sound" and may_decide,
        "rows": len(judged),
        "wins": counts["win"],
        "ties": counts["tie"],
        "losses": counts["loss"],
        "identical": sum(not case.judgement.verdicts for case in judged),
        "inconsistent": sum(case.judgement.is_consistent is False for case in judged),
        "win_rate": None,
        "outcome": None,
        "self_agreement": agreement and asdict(agreement),
        "probe": findings.probe and asdict(findings.probe),
        "longer_wins": sum(map(_has_longer_winner, judged)),
        "unjudged": dict(Counter(filter(None, (case.judgement.failure for case in findings.cases)))),
    }
    by_index = {case.index: case.judgement for case in findings.cases}
    rows = [row | _columns(by_index.get(index), subject, rival) for index, row in enumerate(rows)]
    if status != "sound":
        return summary | {"judge": judge}, rows

    comparison = _comparison(judged, rival, subject)
    verdict = decide(JUDGE_WINS, None, [rival], {JUDGE_WINS: comparison})
    judge |= {"win_rate": _win_rate(comparison, rival), "outcome": verdict["outcome"]}
    if not may_decide:
        return summary | {"judge": judge}, rows
    decided = {
        "verdict": verdict,
        "leading": [JUDGE_WINS, *summary["leading"]],
        "measures": {JUDGE_WINS: as_score(comparison.estimates, [rival, subject], len(judged))} | summary["measures"],
        "changes": {_CHANGES[result]: counts[result] for result in ("win", "loss", "tie")},
        "judge": judge,
    }
    return summary | decided, [row | {"change": _CHANGES.get(row["judge_result"])} for row in rows]


def _status(findings: Findings, agreement: SelfAgreement | None) -> str:
    """`sound`, or why the judge gives no verdict."""
    failures = [case.judgement.failure for case in findings.cases if case.judgement.verdicts]
    asked = [failure for failure in failures if failure not in (OVER_CAP, NOT_ASKED)]
    if findings.ended_early:
        return findings.ended_early
    if not failures:
        return "identical"
    if not asked:
        return OVER_CAP
    if sum(map(bool, asked)) > _MAX_LOST * len(asked):
        return "incomplete"
    if not agreement:
        return "only_ties"
    if agreement.value < REQUIRED:
        return "inconsistent"
    if findings.probe and findings.probe.has_failed:
        return "failed_probe"
    return "sound" if agreement.is_enough else "too_few"


def _comparison(judged: Sequence[JudgedCase], rival: str, subject: str) -> Comparison:
    """The share of the rows that each model wins."""
    conversations = [case.conversation for case in judged]
    lines = {
        model: mean([case.judgement.winner == place for case in judged]).by_conversation(conversations)
        for model, place in ((rival, "second"), (subject, "first"))
    }
    return Comparison(lines, compare_with_each(JUDGE_WINS, lines), len(judged))


def _win_rate(comparison: Comparison, rival: str) -> Estimate:
    """A tie counts as half a win, so the rate is one half plus half of the difference between wins and losses."""
    rate = {end: (1 + difference) / 2 for end, difference in comparison.estimates[rival]["difference"].items()}
    if rate["low"] == rate["high"]:  # Every conversation went the same way, and so did every resample.
        rate["low"], rate["high"] = wilson_interval(np.full(len(comparison.lines[rival].counts), rate["value"]))
    return rate


def _has_longer_winner(case: JudgedCase) -> bool:
    first, second = map(len, case.pair.answers)
    return {"first": first > second, "second": second > first}.get(case.judgement.winner or "", False)


def _columns(judgement: Judgement | None, subject: str, rival: str) -> dict[str, str | None]:
    """In the first order the evaluated model's answer is A, and in the second it is B."""
    names = ("result", "note", "verdict_1", "reason_1", "verdict_2", "reason_2")
    cells: dict[str, str | None] = dict.fromkeys(names)
    if judgement:
        cells["result"] = _RESULTS.get(judgement.winner or "")
        cells["note"] = _note(judgement)
        for order, verdict in enumerate(judgement.verdicts, 1):
            cells[f"verdict_{order}"] = {"first": subject, "second": rival, "tie": "tie"}.get(verdict.winner or "")
            cells[f"reason_{order}"] = verdict.reason or None
    return {f"judge_{name}": cell for name, cell in cells.items()}


def _note(judgement: Judgement) -> str | None:
    if not judgement.verdicts:
        return "identical"
    return "inconsistent" if judgement.is_consistent is False else judgement.failure
