"""An evaluation's summary from given answers."""

import json
from types import SimpleNamespace

from core.data.tokens.encoded import Encoded
from core.evaluate.cases import Case
from core.evaluate.comparison import compare
from core.evaluate.metrics import LEADING_METRICS, answer_kind, mean
from core.evaluate.rows import EvaluationRows
from core.evaluate.scoring import score_answers

ESSAYS = [f"The box number {n} holds a jar of jam and some other things that nobody wanted" for n in range(40)]
LOSSES = ({"loss": [5.0] * 40}, {"loss": [1.0] * 40})


def judged(references, base, tuned, more=({}, {}), objectives=(), conversations=None, **baselines):
    """The summary and its rows. `more` has each model's further metrics."""
    examples = conversations or range(len(references))
    cases = [Case("a.csv", n, n, "?", Encoded([1], []), one) for n, one in zip(examples, references, strict=True)]
    kind = answer_kind(references)
    evaluator = SimpleNamespace(
        cases=cases,
        kind=kind,
        rows=EvaluationRows(None, []),
        objective_metrics=objectives,
        leading_metrics=lambda: [*objectives, *LEADING_METRICS[kind]],
        case_columns=lambda: {"reference": references},
    )

    def results(answers, own):
        metrics = {name: mean(values) for name, values in ({"ended": [1] * len(cases)} | own).items()}
        return score_answers(cases, answers, kind).preceded_by(metrics, {})

    models = {"base": results(base, more[0]), "tuned": results(tuned, more[1])}
    summary, rows = compare(
        evaluator, models, {name: score_answers(cases, one, kind) for name, one in baselines.items()}
    )
    return json.loads(json.dumps(summary | {"max_new_tokens": 32})), rows
