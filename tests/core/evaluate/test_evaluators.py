import pytest

from core.evaluate.predictions import Predictions
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import PAIRS, THINGS, write_jsonl

TEXTS = [{"text": row["prompt"]} for row in THINGS]
ANSWER_COLUMNS = ["tuned_answer", "tuned_ended", "tuned_loss"]
GRPO = {"stage": "grpo", "reward_length": 3, "num_generations": 2, "max_completion_length": 4}


@pytest.mark.parametrize(
    ("settings", "own_rows", "other_rows", "metric", "columns"),
    [
        ({"stage": "dpo"}, PAIRS, THINGS, "margin", ["tuned_for", "tuned_against"]),
        (GRPO, THINGS, TEXTS, "reward", ["tuned_reward"]),
    ],
    ids=["dpo", "grpo"],
)
def test_a_stages_own_metric_leads_but_only_on_rows_that_have_it(
    workspace, config, tmp_path, settings, own_rows, other_rows, metric, columns
):
    config |= {"dataset": str(write_jsonl(tmp_path / "train.jsonl", own_rows[:16])), "max_steps": 1, "val_size": 0}
    run = train_here(workspace, config | settings)

    def evaluate(name, rows):
        job = evaluate_here(workspace, run, eval_dataset=str(write_jsonl(tmp_path / name, rows)), max_new_tokens=3)
        return finished(job), [key for key in Predictions(job).read()[0] if key in (*columns, *ANSWER_COLUMNS)]

    summary, found = evaluate("own.jsonl", own_rows[-4:])
    assert metric in summary["leading"] and found == [*columns, *ANSWER_COLUMNS]
    summary, found = evaluate("other.jsonl", other_rows[-4:])
    assert (metric in summary["measures"], "loss" in summary["measures"], found) == (False, True, ANSWER_COLUMNS)
