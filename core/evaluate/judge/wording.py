"""What a judge found, in words. Each function takes the `judge` of an evaluation's summary."""

from collections.abc import Iterator
from typing import Any

from core.locale import text

Judge = dict[str, Any]

_MOSTLY_LONGER = 0.75
_FEWEST_DECIDED = 6


def score_in_words(judge: Judge, rival: str) -> str:
    """Of a sound judge."""
    return text("judge.score", rival=rival, **judge, **judge["win_rate"])


def no_verdict_in_words(judge: Judge) -> tuple[str, str]:
    """A headline that says why the judge gives no verdict, and the figures behind it."""
    key = f"judge.no_verdict.{judge['status']}"
    values = {"agreement": judge.get("self_agreement"), "probe": judge.get("probe")}
    return text(f"{key}.title"), text(f"{key}.text", **_flat(values))


def checks_in_words(judge: Judge) -> list[str]:
    """How the judge did in the checks of it, and what it was shown."""
    sentences = []
    if agreement := judge.get("self_agreement"):
        sentences.append(text("judge.agreement", **agreement))
    if probe := judge.get("probe"):
        sentences.append(text("judge.probe", **probe))
    if judge["status"] == "sound" and (judge["identical"] or judge["inconsistent"]):
        sentences.append(text("judge.ties", **judge))
    if judge.get("passages"):
        sentences.append(text("judge.passages", count=judge["passages"]))
    return sentences


def cost_in_words(judge: Judge) -> list[str]:
    sentences = [text("judge.tokens", **judge["tokens"])] if judge.get("tokens") else []
    return [*sentences, text("judge.reused")] if judge.get("reused_answers") else sentences


def caveats(judge: Judge) -> Iterator[str]:
    """What qualifies the judge's result, the weightiest first."""
    if judge["status"] == "sound":
        decided = judge["wins"] + judge["losses"]
        if decided >= _FEWEST_DECIDED and judge["longer_wins"] >= _MOSTLY_LONGER * decided:
            yield text("judge.longer", count=judge["longer_wins"], decided=decided)
        yield from (text(f"judge.also_is.{role}") for role in judge["also_is"])
    if unjudged := judge.get("unjudged"):
        reasons = [
            text("judge.counted", count=count, reason=text(f"judge.notes.{key}")) for key, count in unjudged.items()
        ]
        yield text("judge.unjudged", reasons="; ".join(reasons))


def _flat(groups: dict[str, dict[str, Any] | None]) -> dict[str, Any]:
    return {f"{group}_{key}": value for group, values in groups.items() for key, value in (values or {}).items()}
