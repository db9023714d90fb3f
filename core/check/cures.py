"""The cures of a check's findings, kept in its folder for the page's buttons."""

import json
from typing import Any

from core.check.start import CheckFolder
from core.files import replace_file
from core.mend.cures.conflicts import Conflict
from core.mend.cures.cure import Cure
from core.mend.cures.plan import CurePlan


def write_cures(check: CheckFolder, plan: CurePlan) -> dict[str, Any]:
    """Store the rows of each cure, and give what the page needs to offer them."""
    stored = {"cures": [cure.as_json() for cure in plan.cures], "conflicts": plan.conflicts, "pairs": plan.pairs}
    for name, content in stored.items():
        replace_file(check.path / f"{name}.json", json.dumps(content).encode())
    return {
        "cures": [cure.summary() for cure in plan.cures],
        "datasets": [dataset.name for dataset in plan.data.datasets],
        "is_streamed": plan.options.streaming,
        "comparable": [*plan.pairs, *(["conflicts"] if plan.conflicts else [])],
        "has_one_answer": bool(plan.conflicts) and plan.has_one_answer,
    }


def read_cure(check: CheckFolder, index: int) -> Cure:
    return Cure.from_json(_read(check, "cures")[index])


def read_conflicts(check: CheckFolder) -> list[Conflict]:
    return [Conflict(*stored) for stored in _read(check, "conflicts")]


def read_pairs(check: CheckFolder, name: str) -> list[Any]:
    return _read(check, "pairs")[name]


def _read(check: CheckFolder, name: str) -> Any:
    return json.loads((check.path / f"{name}.json").read_bytes())
