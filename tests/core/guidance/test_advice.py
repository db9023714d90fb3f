"""A run's advice and its three actions, on real tiny runs."""

from pathlib import Path

import pytest

from core.guidance.advice import advice_for
from core.problems import UserError
from core.runs.measure import measure_of
from core.runs.model_ref import ModelRef
from core.runs.stored import stored_options
from core.scheduler.follow_up import take_advice
from core.terminal.report import print_runs
from core.terminal.summaries import print_ending
from tests.driving import (
    ANYWHERE,
    curve,
    evaluate_here,
    export_here,
    finished,
    launching_here,
    resume_here,
    train_here,
    work,
)

WEIGHTS = "model.safetensors"


@pytest.fixture
def overfitting(overfitting):
    """Its result is the last step regardless."""
    return overfitting | {"load_best_model_at_end": False}


def lowest(run):
    return min(curve(run, "eval_loss"), key=lambda point: point[1])


def test_a_healthy_run_has_no_advice_and_is_listed_with_its_validation(taught, capsys):
    assert advice_for(taught) is None
    accuracy = curve(taught, "eval_answer_accuracy")[-1][1]
    print_runs([taught.read_record()])
    assert f"{accuracy:.1%} accuracy" in capsys.readouterr().out


def test_the_best_checkpoint_of_a_live_run_becomes_its_model_until_it_is_resumed(workspace, overfitting, monkeypatch):
    aborted = []
    monkeypatch.setattr("core.scheduler.control.abort_gently", aborted.append)  # The worker is this very process.

    def take_it(job):
        if len(curve(job.run)) >= 20 and not aborted:
            take_advice(job.run, "use_best", workspace, ANYWHERE)
        return bool(aborted)

    run = train_here(workspace, overfitting | {"save_total_limit": 1}, take_it)
    step, loss = lowest(run)
    assert (run.read_record().state, aborted) == ("aborted", [run])
    assert (ModelRef.of_run(run, None).step, ModelRef.of_run(run, None).warnings) == (step, ())
    assert (measure_of(run.read_record()), advice_for(run).action) == (("eval_loss", loss), None)
    assert finished(resume_here(run))["result_step"] == 30


def test_the_best_checkpoint_of_a_finished_run_replaces_its_result(workspace, overfitting, tmp_path, capsys):
    run = train_here(workspace, overfitting)
    step, loss = lowest(run)
    print_ending(run, run.read_record())
    assert f"tuneboard advice {run.path} --take" in capsys.readouterr().err
    earlier = evaluate_here(workspace, run, max_samples=2, max_new_tokens=2)
    last_weights = (run.path / WEIGHTS).read_bytes()
    with pytest.raises(UserError, match="no such advice"):
        take_advice(run, "retry", workspace, ANYWHERE)

    assert take_advice(run, "use_best", workspace, ANYWHERE) == run
    assert (run.path / WEIGHTS).read_bytes() == (run.path / f"checkpoint-{step}" / WEIGHTS).read_bytes()
    assert (run.path / "checkpoint-30" / WEIGHTS).read_bytes() == last_weights
    assert (measure_of(run.read_record()).value, earlier.read_record().checkpoint) == (loss, 30)
    assert finished(export_here(run, tmp_path / "out"))["as_trained"]
    assert advice_for(run).problem.code == "advice_overfitted_in_use"


@pytest.mark.parametrize(
    ("values", "action", "changes"),
    [
        ({"learning_rate": 2.0}, "retry", {"learning_rate": 0.4}),
        ({"learning_rate": 2e-3}, "train_longer", {"num_train_epochs": 6}),
    ],
)
def test_a_new_run_keeps_the_held_out_rows_and_the_first_run(workspace, config, values, action, changes):
    values = config | values | {"finetuning_type": "full", "eval_steps": 2, "eval_samples": 0, "run_name": "mine"}
    run = train_here(workspace, values)
    advice = advice_for(run)
    assert (advice.action, advice.changes) == (action, changes)
    weights, data = (run.path / WEIGHTS).read_bytes(), Path(config["dataset"])
    rows = data.read_bytes()
    data.write_bytes(rows[rows.index(b"\n") + 1 :])
    with pytest.raises(UserError, match="has changed"):
        take_advice(run, action, workspace, ANYWHERE)
    data.write_bytes(rows)

    with launching_here():
        second = work(take_advice(run, action, workspace, ANYWHERE))
        assert take_advice(run, action, workspace, ANYWHERE) == second
    assert (second.read_record().name, stored_options(second).model_dump(include={*changes})) == ("mine-1", changes)
    assert second.held_out_rows.read_bytes() == run.held_out_rows.read_bytes() != b""
    assert finished(second)["eval_loss"] < finished(run)["eval_loss"]
    assert (run.path / WEIGHTS).read_bytes() == weights
