import json
import shutil

import pytest

from core.config.yaml_text import dump_config, read_config
from core.evaluate.predictions import Predictions
from core.evaluate.side_by_side import side_by_side
from core.problems import UserError
from core.runs import comparison, upkeep
from core.runs.checkpoints import complete_checkpoints
from core.runs.folder import RunFolder
from core.scheduler.start import start_training
from core.sweeps.control import start_sweep
from tests.driving import (
    ANYWHERE,
    curve,
    evaluate_here,
    export_here,
    finished,
    launching_here,
    resume_here,
    saved_steps,
    train_here,
)
from tests.tiny import THINGS, write_jsonl
from tuneboard import main

PROMPT = next(iter(THINGS[0]))


def test_a_run_is_renamed_noted_and_found(run, workspace, capsys):
    other = shutil.copytree(run.path, workspace.runs_dir / "other")
    assert main(["rename", str(other), " Größer / 2 "]) == main(["note", "Größer / 2", "Tried a HIGHER rank"]) == 0
    assert main(["runs", "--json", "--search", "higher größer lora"]) == 0
    assert [listed["path"] for listed in json.loads(capsys.readouterr().out)] == [str(other)]
    for name, words in (("Größer / 2", "in use"), (" ", "blank"), ("x" * 101, "too long")):
        with pytest.raises(UserError, match=words):
            upkeep.rename(run, name, workspace)


def test_pruning_keeps_what_resume_and_the_result_need(workspace, config, tmp_path):
    config |= {"max_steps": 8, "save_steps": 2, "val_size": 0}
    run = train_here(workspace, config, lambda job: len(curve(job.run)) >= 5)
    *_, sound, newest = complete_checkpoints(run)
    weights = newest.path / "adapter_model.safetensors"
    weights.write_bytes(bytes(weights.stat().st_size))
    offered = upkeep.spare_checkpoints(run, workspace)
    assert newest in offered and sound not in offered
    assert upkeep.prune(run, workspace)[0] == len(offered) and saved_steps(run) == [sound.step]
    assert finished(resume_here(run))["steps"] == 8
    upkeep.prune(run, workspace)
    assert saved_steps(run) == [] and run.current_record().summary["last_checkpoint"] is None
    assert finished(export_here(run, tmp_path / "out"))


def test_pruning_keeps_the_best_and_one_that_another_run_starts_from(run, workspace, config):
    with launching_here(held=False):
        start_training(workspace, config | {"model_name_or_path": str(run.path / "checkpoint-150")}, ANYWHERE)
    run.update(summary=run.current_record().summary | {"best_eval_step": 75, "best": None})
    assert upkeep.spare_checkpoints(run, workspace) == []
    assert upkeep.prune(run, workspace) == (0, 0) and saved_steps(run) == [75, 150]


def test_pruning_keeps_the_best_of_a_run_that_crashed(run, workspace):
    run.update(state="interrupted", summary=None)
    newest = complete_checkpoints(run)[-1]
    newest.seal(newest.progress() | {"best": None})  # Release 0.1 left the best validation to the log.
    write_jsonl(run.trainer_log, [{"current_steps": 75, "eval_loss": 0.1}, {"current_steps": 150, "eval_loss": 0.2}])
    assert upkeep.prune(run, workspace) == (0, 0) and saved_steps(run) == [75, 150]


def test_no_two_runs_or_sweeps_of_a_workspace_get_one_name(run, workspace, config):
    upkeep.rename(run, "boxes-1", workspace)
    swept = config | {"sweep": {"seed": [1, 2]}}
    with launching_here(held=False):
        assert start_training(workspace, config, ANYWHERE).read_record().name == "boxes-2"
        start_sweep(workspace, swept | {"run_name": "seeds"}, ANYWHERE)
        for start, values, name in [
            (start_training, config, "boxes-1"),
            (start_training, config, "seeds"),
            (start_sweep, swept, "boxes-1"),
        ]:
            with pytest.raises(UserError, match="in use"):
                start(workspace, values | {"run_name": name}, ANYWHERE)
    with pytest.raises(UserError, match="in use"):
        upkeep.rename(run, "seeds", workspace)


def test_comparison_shows_the_values_used_and_doubts_other_data(run, workspace, config):
    other = train_here(workspace, config | {"max_steps": 1, "finetuning_type": "full"})
    differences = comparison.differences([run, other])
    assert (differences["lora_rank"], differences["max_steps"]) == ([16, None], [150, 1])
    assert not differences.keys() & {"seed", "run_name", "model_name_or_path"}
    accuracy = finished(evaluate_here(workspace, run))["measures"]["accuracy"]["tuned"]["value"]
    evaluations = [*map(comparison.evaluation_of, (run, other))]
    assert comparison.evaluation_scores(evaluations)["accuracy"] == [accuracy, None]
    assert not comparison.have_comparable_losses([run.current_record(), other.current_record()])
    assert comparison.have_comparable_losses([run.current_record()] * 2)


def test_the_same_data_under_another_objective_gives_no_comparable_losses(run, workspace):
    other = RunFolder(shutil.copytree(run.path, workspace.runs_dir / "other"))

    def are_comparable(**changes):
        for folder, values in ((run, {}), (other, changes)):
            folder.resolved.write_text(dump_config(read_config(run.resolved) | {"stage": "dpo"} | values))
        return comparison.have_comparable_losses([run.read_record(), other.read_record()])

    assert are_comparable(learning_rate=0.5)
    assert not are_comparable(pref_beta=0.5)
    assert not are_comparable(pref_loss="ipo")


def test_runs_on_other_data_are_compared_on_the_rows_that_they_share(run, workspace, config, tmp_path):
    rows = [{**row, PROMPT: f"A new {row[PROMPT]}"} for row in THINGS[:8]]
    file = str(write_jsonl(tmp_path / "test.jsonl", rows))
    config |= {"max_steps": 1, "eval_samples": 0}
    stranger = train_here(workspace, config | {"eval_dataset": file})
    leaky = train_here(workspace, config | {"dataset": str(write_jsonl(tmp_path / "leaky.jsonl", rows[:3]))})
    jobs = [evaluate_here(workspace, one, eval_dataset=file, max_new_tokens=4) for one in (run, stranger, leaky)]
    records = [job.read_record() for job in jobs]
    assert [record.summary["rows"] for record in records] == [8, 8, 5]

    same = side_by_side(records[:2])
    assert (same.has_same_rows, same.shared_rows, "loss" in same.scores) == (True, 0, True)
    shared = side_by_side([records[0], None, records[2]])
    right = [row["tuned_answer"].strip() == row["reference"] for row in Predictions(jobs[0]).read()[3:]]
    assert (shared.shared_rows, shared.scores["exact_match"]) == (5, [sum(right) / 5, None, 0])
    assert not side_by_side([records[0], evaluate_here(workspace, run, max_new_tokens=1).read_record()]).has_same_rows

    write_jsonl(tmp_path / "things.jsonl", THINGS)
    twin = train_here(workspace, config | {"eval_dataset": file, "dataset": str(tmp_path / "things.jsonl")})
    assert comparison.have_comparable_losses([stranger.read_record(), twin.read_record()])


def test_comparison_has_a_live_runs_validation_loss_however_far_up_the_log(run):
    run.update(state="running", summary=None)
    validations = [{"current_steps": 1, "eval_loss": 0.5}, {"current_steps": 2, "eval_loss": 0.7}]
    write_jsonl(run.trainer_log, [*validations, *({"current_steps": step, "loss": 0.1} for step in range(3, 500))])
    assert comparison.training_scores(run.read_record()) == {"loss": 0.1, "eval_loss": 0.7, "best_eval_loss": 0.5}
    with run.trainer_log.open("a") as file:
        file.write('{"current_steps": 500, "eval_loss": 0.2}\n')
    assert comparison.training_scores(run.read_record())["best_eval_loss"] == 0.2


def test_a_renamed_run_outlives_the_reuse_of_its_old_name(run, workspace, config, tmp_path):
    def begin(**values):
        with launching_here(held=False):
            return start_training(workspace, config | {"overwrite_output_dir": True} | values, ANYWHERE)

    upkeep.rename(run, "keeper", workspace)
    first = begin(run_name="taught", overwrite_output_dir=False)
    assert begin(run_name="taught") == first == workspace.find("taught") != run
    begin(run_name="a b"), begin(run_name="a-b")
    upkeep.rename(begin(output_dir=tmp_path / "out"), "kept too", workspace)
    begin(output_dir=tmp_path / "out")
    assert sorted(record.name for record in workspace.records()) == [
        "a b",
        "a-b",
        "keeper",
        "kept too",
        "out",
        "taught",
    ]
    assert workspace.find("keeper") == run
