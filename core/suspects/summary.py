"""A job's summary in words, for the terminal and the page."""

from collections.abc import Mapping
from typing import Any

from core.locale import text


def headline(summary: Mapping[str, Any]) -> str:
    return text("suspects.found" if summary["likely_wrong"] else "suspects.found_none", **summary)


def notes(summary: Mapping[str, Any]) -> list[str]:
    encoder = summary["encoder"] and summary["encoder"].rpartition("/")[2]
    sentences = [text("suspects.method" if encoder else "suspects.method_tfidf", **{**summary, "encoder": encoder})]
    return sentences + ([text("suspects.rare_rows", **summary)] if summary["rare"] else [])
