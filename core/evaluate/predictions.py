"""An evaluation's rows on disk."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.files import write_sheet
from core.runs.folder import RunFolder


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
