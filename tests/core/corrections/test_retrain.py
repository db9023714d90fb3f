"""From an evaluation's rows through Retrain to the comparison, on tiny classifiers."""

import json

import pytest

from core.corrections.corrections import Corrections
from core.corrections.retrain import evaluate_against_earlier, retrain
from core.data.marks import made_cells
from core.evaluate.predictions import Predictions
from core.evaluate.wording import verdict_notes
from core.model.classifier_settings import ClassifierSettings
from core.runs.asked_rows import read_asked_rows
from core.runs.model_ref import ModelRef
from core.runs.provenance import training_of
from core.runs.stored import stored_values
from tests.core.data.conversations import hash_of
from tests.core.sweeps.auto_runs import prompts_in, start, work_off
from tests.driving import ANYWHERE, evaluate_here, finished, launching_here, predict_here, train_here, work
from tests.tiny import THINGS, make_encoder, write_jsonl


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    encoder = make_encoder(tmp_path_factory.mktemp("bert"), num_hidden_layers=1)
    return {
        "stage": "classify",
        "model_name_or_path": str(encoder),
        "use_cpu": True,
        "plot_loss": False,
        "max_steps": 1,
    }


def correct(run, job, workspace, answers):
    """Give the job's rows these answers, by their index. Returns their prompts."""
    rows = read_asked_rows(job, answers)
    for index, answer in answers.items():
        corrections_of(run, workspace).add(rows[index], answer)
    return {row.example.messages[0]["content"] for row in rows.values()}


def corrections_of(run, workspace):
    return Corrections(ModelRef.of_run(run, None), workspace, ANYWHERE)


def retrain_here(run, workspace):
    with launching_here():
        new_run = retrain(corrections_of(run, workspace), workspace, ANYWHERE)
        assert retrain(corrections_of(run, workspace), workspace, ANYWHERE) == new_run
        finished(work(new_run))
    return new_run


def trained_answers(run):
    return {row["prompt"]: row["answer"] for row in map(json.loads, run.baseline_rows.read_text().splitlines())}


def test_corrected_rows_are_trained_and_in_no_later_test(workspace, values, tmp_path):
    data = write_jsonl(tmp_path / "things.jsonl", THINGS[:120])
    test = write_jsonl(tmp_path / "test.jsonl", THINGS[120:140])
    first = train_here(workspace, values | {"dataset": str(data), "val_size": 20})
    moved = correct(first, evaluate_here(workspace, first), workspace, {0: "gold"})
    moved |= correct(first, evaluate_here(workspace, first, eval_dataset=str(test)), workspace, {0: "red", 5: "red"})
    test_content = test.read_bytes()

    second = retrain_here(first, workspace)
    assert stored_values(second) | {"dataset": 0} == stored_values(first) | {"dataset": 0}
    assert sorted(trained_answers(second)[prompt] for prompt in moved) == ["gold", "red", "red"]
    assert not prompts_in(second.held_out_rows) & moved
    assert not corrections_of(second, workspace).pending()
    with launching_here():
        job = work(evaluate_against_earlier(second, workspace, ANYWHERE))
    assert evaluate_against_earlier(second, workspace, ANYWHERE) == job
    assert (finished(job)["rows"], finished(job)["moved_rows"], test.read_bytes()) == (18, 2, test_content)
    assert "the rest favour that model" in verdict_notes(finished(job))[0]
    for subject, other in ((first, second), (second, first)):
        job = evaluate_here(workspace, subject, against=str(other.path))
        assert finished(job)["moved_rows"] == 1
        assert not {row["prompt"] for row in Predictions(job).read()} & moved

    # The first run's data is now older than the newest version.
    new = write_jsonl(tmp_path / "new.jsonl", [{"prompt": "A box for SKY"}])
    predicted = correct(first, predict_here(first, new, tmp_path / "out.jsonl"), workspace, {0: "blue"})
    assert moved | predicted <= trained_answers(retrain_here(first, workspace)).keys()


def test_autos_winner_keeps_its_test_which_has_only_real_rows(workspace, values, tmp_path):
    made = [row | {"prompt": f"Also {row['prompt']}"} | made_cells("big", [hash_of(row)]) for row in THINGS[:100]]
    data = write_jsonl(tmp_path / "things.jsonl", made + THINGS)
    with launching_here():
        status = work_off(start(workspace, dataset=str(data), time_limit=60, **values), workspace)
    winner = status.winner.run
    tested = prompts_in(winner.test_rows)
    assert stored_values(winner)["val_size"] == "0"
    assert len(tested) == 32 and tested <= {row["prompt"] for row in THINGS}
    assert not {prompt.removeprefix("Also ") for prompt in trained_answers(winner)} & tested
    assert training_of(winner, None).model_made == {"big": sum(row["prompt"][5:] not in tested for row in made)}

    moved = correct(winner, status.test_job, workspace, {3: "red"})
    new_run = retrain_here(winner, workspace)
    assert {prompt.removeprefix("Also ") for prompt in trained_answers(new_run)} & tested == moved
    assert ClassifierSettings.read(new_run.path).calibration.rows == 20
    summary = finished(evaluate_here(workspace, new_run, against=str(winner.path)))
    assert (summary["rows"], summary["moved_rows"]) == (31, 1)


def test_evaluate_scores_real_rows_that_nothing_was_made_from_and_says_if_it_has_only_made_ones(
    workspace, values, tmp_path
):
    made = [row | made_cells("big", [hash_of(THINGS[-1])]) for row in THINGS[:60]]
    run = train_here(workspace, values | {"dataset": str(write_jsonl(tmp_path / "made.jsonl", made))})
    assert "These rows are model-made: 8." in verdict_notes(finished(evaluate_here(workspace, run)))[0]
    test = write_jsonl(tmp_path / "test.jsonl", [*THINGS[-5:], THINGS[70] | made_cells("big")])
    summary = finished(evaluate_here(workspace, run, eval_dataset=str(test)))
    assert [summary[key] for key in ("rows", "seen_rows", "marked_rows", "made_rows")] == [4, 1, 1, 0]
    assert "or on rows made from it: 1." in " ".join(verdict_notes(summary))
