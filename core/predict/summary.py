"""What a finished prediction reports: its counts, its labels, and the rows to look at. None of it needs a model."""

import heapq
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from core.data.audit.findings import ROWS_NAMED
from core.data.labels import NO_LABELS
from core.files import write_json
from core.locale import Phrase, text
from core.predict.answers import Answer
from core.predict.prompts import RowPrompt
from core.runs.asked_rows import AskedRow, write_asked_rows
from core.runs.folder import RunFolder

PREVIEW_ROWS = 10
LEAST_SURE_ROWS = 50
_PREVIEW_FILE = "preview.json"
_SHOWN_CHARACTERS = 600


def summarize(answers: Iterable[Answer], acceptance: dict[str, Any] | None) -> dict[str, Any]:
    """The job's counts. `acceptance` is that of an evaluation of the same weights."""
    threshold = acceptance["threshold"] if acceptance else None
    labels: Counter[str] = Counter()
    skipped: dict[str, dict[str, Any]] = {}
    rows = answered = cut = truncated = accepted = 0
    confidence = 0.0
    for answer in answers:
        rows += 1
        if answer.code:
            reason = Phrase.from_json(answer.reason)
            first = {"code": answer.code, "reason": reason.english, "count": 0, "rows": [], "phrase": answer.reason}
            entry = skipped.setdefault(reason.key or answer.code, first)
            entry["count"] += 1
            entry["rows"] = [*entry["rows"], answer.row][:ROWS_NAMED]
            continue
        answered += 1
        cut += answer.is_cut
        truncated += answer.is_truncated
        confidence += answer.confidence
        accepted += threshold is not None and answer.confidence >= threshold
        labels.update(answer.labels or ())
    summary = {
        "rows": rows,
        "answered": answered,
        "skipped": sorted(skipped.values(), key=lambda entry: -entry["count"]),
        "cut": cut,
        "truncated": truncated,
        "mean_confidence": round(confidence / answered, 4) if answered else None,
        "labels": dict(labels.most_common()),
        "acceptance": None,
    }
    if acceptance and threshold is not None:
        summary["acceptance"] = {"threshold": threshold, "accuracy": acceptance["accuracy"], "accepted": accepted}
    return summary


def write_preview(job: RunFolder, answers: Iterable[Answer], prompts: Iterable[RowPrompt]) -> None:
    """Keep the first rows, and the least sure ones with their prompts. `answers` is iterated twice."""

    def shown(answer: Answer) -> dict[str, Any]:
        row = {"row": answer.row, "prompt": answer.prompt, "reason": answer.reason}
        return row | {"prediction": answer.text[:_SHOWN_CHARACTERS], "confidence": answer.confidence}

    answered = (pair for pair in zip(answers, prompts, strict=True) if not pair[0].code)
    pairs = heapq.nsmallest(LEAST_SURE_ROWS, answered, key=lambda pair: pair[0].confidence)
    write_asked_rows(job, (_asked(*pair) for pair in pairs))
    least_sure = [answer for answer, _ in pairs]
    preview = {"first": [*map(shown, islice(answers, PREVIEW_ROWS))], "least_sure": [*map(shown, least_sure)]}
    write_json(job.path / _PREVIEW_FILE, preview)


def _asked(answer: Answer, prompt: RowPrompt) -> AskedRow | None:
    whole = "" if answer.is_cut else answer.text or (NO_LABELS if answer.labels is not None else "")
    return AskedRow.of(prompt.example, whole, has_reference=False, marks=prompt.marks)


def read_preview(job: RunFolder) -> dict[str, list[dict[str, Any]]]:
    """The rows under `first` and `least_sure`, each with its `reason` in words. Empty if they are gone."""
    with suppress(OSError, ValueError):
        preview = json.loads((job.path / _PREVIEW_FILE).read_bytes())
        for row in (row for rows in preview.values() for row in rows if row["reason"]):
            row["reason"] = Phrase.from_json(row["reason"]).localized()
        return preview
    return {}


def columns_in_words(summary: dict[str, Any]) -> str:
    return text("predict.added", read=", ".join(summary["columns_read"]), added=", ".join(summary["columns"]))


def skipped_in_words(summary: dict[str, Any]) -> list[str]:
    """A sentence for each reason for which rows have no prediction."""
    sentences = []
    for entry in summary["skipped"]:
        rows = ", ".join(map(str, entry["rows"])) + (", …" if entry["count"] > len(entry["rows"]) else "")
        reason = Phrase.from_json(entry["phrase"]).localized().rstrip(".")
        key = "predict.skipped_rows" if entry["count"] > 1 else "predict.skipped_row"
        sentences.append(text(key, count=entry["count"], rows=rows, reason=reason))
    return sentences


def acceptance_in_words(summary: dict[str, Any]) -> str | None:
    if not (acceptance := summary["acceptance"]):
        return None
    return text("predict.acceptance", others=summary["answered"] - acceptance["accepted"], **acceptance)
