"""Which checkpoint becomes a run's result."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from core.config.compat import fms
from core.config.compat.llamafactory import from_llamafactory
from core.config.options import Options
from core.runs import log
from core.runs.best import kept_steps
from core.runs.folder import RunFolder
from core.runs.model_ref import ModelRef
from core.sweeps.folder import Trial
from core.terminal.summaries import print_training_summary
from core.train.callbacks.validation import ValidationHistory
from core.train.significance import is_clear_gain
from tests.driving import curve, evaluate_here, finished, lowest_loss_step, resume_here, saved_steps, train_here
from tests.tiny import ROWS, THINGS, greedy, write_jsonl
from webui.components.model_picker import weight_choices

WEIGHTS = "model.safetensors"


def test_a_clearly_better_checkpoint_outlives_an_abort_and_the_limit_and_is_the_result(workspace, overfitting, capsys):
    values = overfitting | {"save_steps": 15, "save_total_limit": 1}
    run = train_here(workspace, values, lambda job: len(curve(job.run)) >= 26)
    best = lowest_loss_step(run)
    assert ModelRef.of_run(run, None).step == best < saved_steps(run)[-1]
    assert weight_choices(run)[0] == (f"Checkpoint of step {best} (best validation)", str(best))

    assert finished(resume_here(run))["result_step"] == best
    assert (saved_steps(run), kept_steps(run)) == ([best, 30], {30})
    assert (run.path / WEIGHTS).read_bytes() == (run.path / f"checkpoint-{best}" / WEIGHTS).read_bytes()
    assert weight_choices(run)[0] == (f"Final result (step {best}, the best)", "final")
    assert f"The result is the checkpoint of step {best}" in capsys.readouterr().out  # the run's log
    trial = Trial(1, {}, run, run.read_record(), True, None, "eval_loss")
    assert trial.score == dict(curve(run, "eval_loss"))[best] != dict(curve(run, "eval_loss"))[30]
    print_training_summary(run, run.read_record())
    assert f"The result is the checkpoint of step {best}" in capsys.readouterr().out

    assert finished(evaluate_here(workspace, run, max_new_tokens=2))["selection_rows"] == 12
    assert finished(evaluate_here(workspace, run, max_new_tokens=2, checkpoint=30))["selection_rows"] == 0
    fresh = [row | {"response": "It is blue"} for row in ROWS[25:32]]
    mixed = str(write_jsonl(run.path.parent / "mixed.jsonl", fresh))
    assert finished(evaluate_here(workspace, run, max_new_tokens=2, eval_dataset=mixed))["selection_rows"] == 3


@pytest.mark.parametrize("key", ["load_best_model_at_end", "keep_best_checkpoint"])
def test_the_last_step_stays_the_result_on_request(workspace, overfitting, key):
    assert finished(train_here(workspace, overfitting | {key: False}))["result_step"] == 30


def test_other_tools_configs_end_with_their_last_step():
    assert from_llamafactory({"do_train": True, "use_cpu": True})[0]["load_best_model_at_end"] is False
    job = {"output_dir": "out", "training_data_path": "data.jsonl"}
    assert fms.translate(job, 0, False)[0]["load_best_model_at_end"] is False
    assert fms.translate(job | {"load_best_model_at_end": True}, 0, False)[0]["load_best_model_at_end"] is True


def test_a_run_on_tool_calls_is_not_judged_by_its_closing_words(workspace, config, tmp_path):
    turns = [
        {"role": "assistant", "tool_calls": [{"name": "open", "arguments": {}}]},
        {"role": "tool", "content": "ok"},
        {"role": "assistant", "content": "Done."},
    ]
    rows = [{"messages": [{"role": "user", "content": f"Open box {n}."}, *turns]} for n in range(6)]
    config |= {"dataset": str(write_jsonl(tmp_path / "calls.jsonl", rows)), "val_size": 3, "eval_samples": 0}
    summary = finished(train_here(workspace, config | {"max_steps": 1}))
    assert "eval_loss" in summary and "eval_answer_accuracy" not in summary


@pytest.mark.parametrize("fast_path", [True, False])
def test_labels_go_by_accuracy_while_their_loss_rises(workspace, config, tmp_path, fast_path):
    """A third of the validation labels never occur in training, and cost more the surer the model gets."""
    held = [row | {"response": "purple"} if at % 3 == 0 else row for at, row in enumerate(THINGS[:18])]
    config |= {"dataset": str(write_jsonl(tmp_path / "things.jsonl", THINGS[18:])), "eval_samples": 0}
    config |= {"eval_dataset": str(write_jsonl(tmp_path / "held.jsonl", held)), "fast_path": fast_path}
    config |= {"finetuning_type": "full", "learning_rate": 5e-3}
    run = train_here(workspace, config | {"max_steps": 60, "eval_steps": 3, "save_steps": 60})
    summary = finished(run)
    assert summary["eval_loss"] > 1.05 * summary["best_eval_loss"]
    assert (summary["best"]["metric"], summary["result_step"], saved_steps(run)) == ("eval_answer_accuracy", 60, [60])
    assert run.read_record().warnings == []

    tuned = AutoModelForCausalLM.from_pretrained(run.path)
    hits = [float(greedy(run.path, row["prompt"], model=tuned)[0] == row["response"]) for row in held]
    assert log.read_all(run.validations)[-1]["eval_answer_accuracy"] == hits
    tokenizer = AutoTokenizer.from_pretrained(run.path)
    prompt = tokenizer.apply_chat_template([{"role": "user", "content": held[0]["prompt"]}], add_generation_prompt=True)
    answer = [*tokenizer.encode("purple", add_special_tokens=False), tokenizer.eos_token_id]
    ids = torch.tensor([prompt["input_ids"] + answer])
    loss = tuned(ids, labels=torch.tensor([[-100] * len(prompt["input_ids"]) + answer])).loss.item() * len(answer)
    assert log.read_all(run.validations)[-1]["eval_loss"][0] == pytest.approx(loss, rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "metric", "values", "expected"),
    [
        ({}, "eval_answer_accuracy", (0.5, 0.9, 0.6), (20, True)),
        ({}, "eval_answer_accuracy", (0.5, 0.9, 0.86), (20, False)),
        ({}, "eval_answer_accuracy", (0.0, 0.04, 0.0), (10, True)),  # So low an accuracy leaves it to the loss.
        ({"load_best_model_at_end": True}, "eval_answer_accuracy", (0.5, 0.9, 0.6), (10, True)),
        ({"stage": "dpo"}, "eval_accuracy", (0.5, 0.9, 0.6), (20, True)),
        ({"stage": "rm"}, "eval_accuracy", (0.5, 0.6, 0.9), (30, False)),
        ({"stage": "grpo"}, "eval_reward", (0.5, 0.9, 0.6), (20, True)),
    ],
)
def test_each_stage_goes_by_its_own_metric_though_the_loss_is_lowest_first(
    tmp_path, settings, metric, values, expected
):
    run = RunFolder(tmp_path)
    events, rows = b"", b""
    for step, value in zip((10, 20, 30), values, strict=True):
        events += log.encode({"current_steps": step, "eval_loss": step / 10, metric: value})
        hits = [float(row < 50 * value) for row in range(50)]
        rows += log.encode({"current_steps": step, "eval_loss": [step / 10] * 50, metric: hits})
    run.trainer_log.write_bytes(events)
    run.validations.write_bytes(rows)
    best = ValidationHistory(SimpleNamespace(run=run), Options.partial(**settings)).best()
    assert (best["step"], best["is_result"]) == expected


def test_the_luckiest_of_many_equal_checkpoints_is_seldom_taken_for_a_better_one():
    random = np.random.RandomState(0)

    def is_chosen(last_accuracy):
        hits = (random.rand(20, 100) < np.array([0.8] * 19 + [last_accuracy])[:, None]).astype(float)
        return is_clear_gain(hits - hits[-1], int(hits.sum(1).argmax()))

    assert sum(is_chosen(0.8) for _ in range(100)) <= 10
    assert sum(is_chosen(0.55) for _ in range(20)) >= 18
    assert not is_clear_gain(np.ones((1, 5)), 0) and is_clear_gain(np.ones((1, 8)), 0)
