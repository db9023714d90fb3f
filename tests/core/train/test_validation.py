"""The best checkpoint, early stopping, sample answers, and each step's rows."""

import pytest
from peft import AutoPeftModelForCausalLM

from core.runs import log
from core.runs.best import result_in_words
from core.runs.checkpoints import complete_checkpoints
from core.runs.trace import read_trained_rows
from tests.driving import curve, lowest_loss_step, resume_here, train_here, warning_codes
from tests.tiny import ROWS, THINGS, greedy, write_jsonl


@pytest.fixture
def overfitting(config, tmp_path):
    """Its validation rows have other answers, so their loss falls and then rises."""
    data = write_jsonl(tmp_path / "red.jsonl", [row | {"response": "It is red."} for row in ROWS[:16]])
    held = write_jsonl(tmp_path / "blue.jsonl", [row | {"response": "It is blue blue blue"} for row in ROWS[16:20]])
    files = {"dataset": str(data), "eval_dataset": str(held), "eval_samples": 0}
    return config | files | {"max_steps": 40, "eval_steps": 2, "learning_rate": 1e-2}


@pytest.mark.parametrize(("method", "file"), [("lora", "adapter_model.safetensors"), ("full", "model.safetensors")])
def test_the_best_checkpoint_outlives_the_limit_and_can_be_the_result(workspace, overfitting, method, file):
    values = {"finetuning_type": method, "save_steps": 5, "save_total_limit": 2, "load_best_model_at_end": True}
    run = train_here(workspace, overfitting | values)
    best, last = complete_checkpoints(run)
    assert (best.step, last.step, run.current_record().summary["result_step"]) == (lowest_loss_step(run), 40, best.step)
    assert (run.path / file).read_bytes() == (best.path / file).read_bytes() != (last.path / file).read_bytes()
    assert warning_codes(run) == []


def test_four_validation_rows_are_too_few_to_displace_the_last_step(workspace, overfitting):
    run = train_here(workspace, overfitting | {"save_total_limit": 3})
    assert [one.step for one in complete_checkpoints(run)] == [lowest_loss_step(run), 30, 40]
    assert run.current_record().summary["result_step"] == 40
    assert "no more than chance" in result_in_words(run.current_record().summary)


@pytest.mark.parametrize("aborted_at", [None, 1, 3])
def test_a_run_stops_early_on_the_same_step_whether_or_not_it_was_broken(workspace, overfitting, aborted_at):
    best = lowest_loss_step(train_here(workspace, overfitting))

    def when(job):
        return aborted_at and len([step for step, _ in curve(job.run, "eval_loss") if step > best]) >= aborted_at

    run = train_here(workspace, overfitting | {"early_stopping_steps": 3}, when)
    record = (resume_here(run) if aborted_at else run).current_record()
    assert (record.state, record.summary["steps"], record.summary["stopped_by"]) == (
        "finished",
        best + 6,
        "early_stopping_steps: 3",
    )


def test_samples_and_scores_are_the_checkpoints_own_answers_and_change_no_loss(workspace, config, tmp_path):
    data = write_jsonl(tmp_path / "things.jsonl", THINGS)
    config |= {"dataset": str(data), "max_steps": 60, "eval_steps": 30, "learning_rate": 1e-2, "lora_dropout": 0.1}
    run = train_here(
        workspace, config | {"predict_with_generate": True, "eval_samples": 8}, lambda job: len(curve(job.run)) > 40
    )
    events = log.read_all(resume_here(run).samples)
    assert [event["current_steps"] for event in events] == [30, 60]
    tuned, samples = AutoPeftModelForCausalLM.from_pretrained(run.path), events[-1]["samples"]
    assert [one["answer"] for one in samples] == [greedy(run.path, one["prompt"], model=tuned)[0] for one in samples]
    assert curve(run, "eval_exact_match")[-1] == (60, sum(one["answer"] == one["reference"] for one in samples) / 8)
    assert curve(run) == curve(train_here(workspace, config | {"eval_samples": 0}))


@pytest.mark.parametrize("streaming", [False, True])
def test_a_spike_leads_to_the_row_that_caused_it(workspace, config, tmp_path, streaming):
    rows = [{"prompt": f"Box {n}?", "response": "It is red." if n != 99 else "Zq#7 ~x@K!"} for n in range(120)]
    config |= {"dataset": str(write_jsonl(tmp_path / "odd.jsonl", rows)), "val_size": 0, "learning_rate": 2e-2}
    config |= {"per_device_train_batch_size": 2, "max_steps": 120, "streaming": streaming}
    run = resume_here(train_here(workspace, config, lambda job: len(curve(job.run)) > 70))
    spike, _ = max(curve(run)[60:], key=lambda point: point[1])
    found, count = read_trained_rows(run, spike, spike)
    [odd] = [row for row in found if row.origin[:2] == ("odd.jsonl", 100)]
    assert (count, [words for words, trained in odd.text if trained]) == (2, [] if streaming else ["Zq#7 ~x@K!"])
    assert read_trained_rows(run, 1, 120)[1] == 240


def test_what_needs_validation_data_says_so_when_there_is_none(workspace, config):
    run = train_here(workspace, config | {"val_size": 0, "max_steps": 1, "early_stopping_steps": 2})
    assert warning_codes(run) == ["needs_validation"]
