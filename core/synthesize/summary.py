"""A synthesis in words, for the terminal and the page."""

from collections.abc import Mapping
from typing import Any

from core.locale import Phrase, join_phrases, phrase, text


def reasons_phrase(reasons: Mapping[str, int]) -> Phrase:
    """Such as "cut off: 3; refused: 1"."""
    counted = (
        phrase("synthesize.reason_count", reason=phrase(f"synthesize.dropped.{reason}"), count=f"{count:,}")
        for reason, count in reasons.items()
    )
    return join_phrases(counted, "; ")


def estimate_in_words(estimate: Mapping[str, Any]) -> str:
    return text("synthesize.estimate", **estimate)


def in_words(summary: Mapping[str, Any]) -> list[str]:
    """Sentences on a job's summary; or on its record's `data`, which has the counts so far."""
    if summary.get("dry_run"):
        return [estimate_in_words(summary["estimate"])]
    if "made" not in summary:
        return []
    sentences = [text("synthesize.made_with_real" if summary.get("real_rows") else "synthesize.made", **summary)]
    if dropped := summary["dropped"]:
        reasons = reasons_phrase(dropped).localized()
        sentences.append(text("synthesize.were_dropped", count=sum(dropped.values()), reasons=reasons))
    tokens = summary["tokens"]
    sentences.append(text("synthesize.tokens_estimated" if tokens["is_estimate"] else "synthesize.tokens", **tokens))
    if tokens["unconfirmed"]:
        sentences.append(text("synthesize.unconfirmed", **tokens))
    if summary["reused_tokens"]:
        sentences.append(text("synthesize.reused", **summary))
    return sentences
