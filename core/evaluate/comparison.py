"""From the results of each model and baseline, make an evaluation's summary and the rows of its predictions file."""

from typing import Any

from core.evaluate.acceptance import acceptance
from core.evaluate.evaluators.base import Evaluator
from core.evaluate.intervals import as_score, compare_models, compare_with_each, on_same_cases, row_changes
from core.evaluate.scoring import ModelResults
from core.evaluate.verdict import Comparison, decide, deciding_measures

_MAX_LEADING = 4

Results = dict[str, ModelResults]  # by the name that the summary gives each


def compare(evaluator: Evaluator, models: Results, baselines: Results) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return the summary, and a row for each case. The last of `models` is the subject, and another its first rival."""
    found = evaluator.rows
    cases = evaluator.cases
    *others, subject = models
    if found.all_seen:  # Scores on rows that were trained on say nothing of new ones.
        models = {name: ModelResults({}, one.columns, general_loss=one.general_loss) for name, one in models.items()}
    results = models[subject]
    everyone = {name: models[name] for name in others} | baselines | {subject: results}
    measures = {name: _comparison(name, everyone, evaluator) for name in results.metrics}

    references = [case.reference for case in cases if case.reference is not None]
    comparable = {name: one for name, one in measures.items() if all(other in one.estimates for other in others)}
    deciding, of_answers = deciding_measures(evaluator.kind, evaluator.objective_metrics, references, comparable)
    verdict = decide(deciding, of_answers, others if "against" in others else [*others, *baselines], measures)
    leading = [name for name in dict.fromkeys((deciding, *evaluator.leading_metrics())) if name in measures]
    general_loss = {name: one.general_loss for name, one in models.items() if one.general_loss}
    summary: dict[str, Any] = {
        "rows": len(cases),
        "conversations": len({case.conversation for case in cases}),
        "seen_rows": found.seen,
        "all_seen": found.all_seen,
        "repeated_rows": found.repeated,
        "models": list(models),
        "kind": evaluator.kind,
        "verdict": verdict,
        "leading": leading[:_MAX_LEADING],
        "measures": {name: _score(measures[name], list(models)) for name in (*leading[:_MAX_LEADING], *measures)},
        "general_loss": compare_models("loss", general_loss) if len(general_loss) == len(models) else None,
        "baselines": {
            baseline: {name: one.estimates[baseline] for name, one in measures.items() if baseline in one.estimates}
            for baseline in baselines
        },
        "cut_off": {name: one.columns["ended"].count(False) for name, one in models.items() if "ended" in one.columns},
        "stopped": {
            name: one.columns["stopped"].count(True) for name, one in models.items() if "stopped" in one.columns
        },
        "acceptance": _acceptance(results.as_predicted),
        **results.details,
    }
    if evaluator.kind == "facts":
        summary["facts_were_trained"] = not evaluator.options.eval_dataset
    if results.constrained:
        summary["constrained"] = _constrained(results, evaluator)

    columns = evaluator.case_columns()
    for name, one in models.items():
        columns |= {f"{name}_{column}": values for column, values in one.columns.items()}
    columns |= {f"{name}_answer": one.columns["answer"] for name, one in baselines.items()}
    if deciding and verdict["rival"]:
        pair = {name: everyone[name].metrics[deciding] for name in (verdict["rival"], subject)}
        changes = row_changes(deciding, *on_same_cases(pair, len(cases)).values())
        columns["change"] = [changes.get(index) for index in range(len(cases))]
        summary["changes"] = {way: columns["change"].count(way) for way in ("improved", "regressed", "same")}
    elif others:
        columns["change"] = [None] * len(cases)
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return summary, rows


def _comparison(name: str, everyone: Results, evaluator: Evaluator) -> Comparison:
    metrics = {model: results.metrics[name] for model, results in everyone.items() if name in results.metrics}
    metrics = on_same_cases(metrics, len(evaluator.cases))
    conversations = [case.conversation for case in evaluator.cases]
    lines = {model: metric.by_conversation(conversations) for model, metric in metrics.items()}
    return Comparison(lines, compare_with_each(name, lines), len([*metrics.values()][-1].counts))


def _score(comparison: Comparison, models: list[str]) -> dict[str, Any]:
    """A model may lack a measure that the subject has, as a classifier lacks the share of answers that ended."""
    return as_score(comparison.estimates, [name for name in models if name in comparison.estimates], comparison.cases)


def _acceptance(results: ModelResults) -> dict[str, Any] | None:
    return acceptance(results.confidences, results.correct) if results.confidences and results.correct else None


def _constrained(results: ModelResults, evaluator: Evaluator) -> dict[str, Any]:
    """The scores of the answers that Predict gives, which are held to the run's format."""
    held = {"held": results.as_predicted}
    measures = {name: _comparison(name, held, evaluator).estimates["held"] for name in held["held"].metrics}
    return {"changed": results.changed_by_constraint, "measures": measures}
