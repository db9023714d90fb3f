"""An evaluation's rows on disk, and its verdict in words. The page and the terminal read these; no model is loaded."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.files import write_sheet
from core.locale import text
from core.runs.folder import RunFolder

_PLAIN_NUMBERS = ("loss", "perplexity", "general_loss", "margin", "reward")


@dataclass(frozen=True)
class Predictions:
    job: RunFolder

    def file(self, kind: str) -> Path:
        return self.job.path / f"predictions.{kind}"

    def write(self, rows: list[dict[str, Any]]) -> None:
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        self.file("jsonl").write_text("".join(lines), encoding="utf-8")
        write_sheet(self.file("csv"), [rows[0].keys(), *(row.values() for row in rows)])

    def read(self, change: str | None = None) -> list[dict[str, Any]]:
        rows = map(json.loads, self.file("jsonl").read_bytes().splitlines())
        return [row for row in rows if not change or row.get("change") == change]


def shown(name: str, value: float, sign: str = "") -> str:
    """A measure's value. With a `sign` of "+" it is a difference, and one of shares is in points."""
    if name in _PLAIN_NUMBERS:
        return f"{value:{sign}.3g}" if abs(value) < 1000 or abs(value) >= 1e6 else f"{value:{sign},.0f}"
    return f"{100 * value:{sign}.1f}" + ("" if sign or name.startswith(("rouge", "bleu")) else "%")


def verdict_in_words(summary: dict[str, Any]) -> tuple[str, str]:
    """A headline, and the reason for it."""
    name, outcome = summary["verdict"]["measure"], summary["verdict"]["outcome"]
    if name is None:
        return text("evaluate.verdicts.unscored.title"), text("evaluate.verdicts.unscored.text", rows=summary["rows"])
    score = summary["measures"][name]
    values = {model: shown(name, score[model]["value"]) for model in summary["models"]}
    spread, sign = (score["difference"], "+") if "difference" in score else (score["model"], "")
    values |= {end: shown(name, spread[end], sign) for end in ("low", "high")}
    if sign and name not in _PLAIN_NUMBERS:
        values["high"] = text("evaluate.points", value=values["high"])
    values |= {"measure": text(f"evaluate.measures.{name}"), "rows": score["rows"]}
    uniform = spread["low"] == spread["high"] and outcome in ("better", "worse")
    reason = text("evaluate.every_row" if uniform else f"evaluate.verdicts.{outcome}.text", **values)
    preferred = summary["measures"].get("preferred")
    if outcome == "better" and preferred and preferred["tuned"]["value"] < 0.5:
        reason += " " + text("evaluate.still_rejected")
    return text(f"evaluate.verdicts.{outcome}.title", **values), reason
