"""From each model's results, make an evaluation's summary and the rows of its predictions file."""

from dataclasses import replace
from typing import Any

from core.evaluate.evaluators.base import Evaluator
from core.evaluate.metrics import Metric
from core.evaluate.scoring import ModelResults
from core.evaluate.verdict import compare_models, row_changes

_MAX_LEADING = 4
_FLOOR = 0.05  # A proportion on which both models stay below this says little of either.
_WITHOUT_FLOOR = ("loss", "margin", "preferred", "reward")


def compare(evaluator: Evaluator, results: dict[str, ModelResults]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return the summary, and a row for each case. `results` are of `base` and `tuned`, or of one `model`."""
    found = evaluator.rows
    if found.all_seen:  # Scores on rows that were trained on say nothing of new ones.
        results = {model: replace(result, metrics={}, details={}) for model, result in results.items()}
    last = list(results.values())[-1]
    leading = [name for name in evaluator.leading_metrics() if name in last.metrics][:_MAX_LEADING]
    metrics = {name: {model: results[model].metrics[name] for model in results} for name in (*leading, *last.metrics)}
    scores = {name: compare_models(name, by_model) for name, by_model in metrics.items()}
    deciding = next((name for name in leading if _is_informative(name, metrics[name])), None)
    general_loss = {model: result.general_loss for model, result in results.items() if result.general_loss}
    summary: dict[str, Any] = {
        "rows": len(evaluator.cases),
        "seen_rows": found.seen,
        "all_seen": found.all_seen,
        "repeated_rows": found.repeated,
        "models": list(results),
        "kind": evaluator.kind,
        "verdict": {"measure": deciding, "outcome": scores[deciding].get("outcome", "alone") if deciding else None},
        "leading": leading,
        "measures": scores,
        "general_loss": compare_models("loss", general_loss) if general_loss else None,
    }
    summary |= last.details

    columns = evaluator.case_columns()
    for model, result in results.items():
        columns |= {f"{model}_{name}": values for name, values in result.columns.items()}
    if len(results) == 2:
        changes = row_changes(deciding, **metrics[deciding]) if deciding else {}
        columns["change"] = [changes.get(index) for index in range(len(evaluator.cases))]
        if deciding:
            summary["changes"] = {way: columns["change"].count(way) for way in ("improved", "regressed", "same")}
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return summary, rows


def _is_informative(name: str, by_model: dict[str, Metric]) -> bool:
    """The verdict rests on the first leading metric for which this holds."""
    return name in _WITHOUT_FLOOR or any(metric.value > _FLOOR for metric in by_model.values())
