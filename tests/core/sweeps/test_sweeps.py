import json
import os
import signal
from dataclasses import replace

import pytest

from core.config.check import check_draft
from core.config.jobs import SWEEP, TRAIN
from core.config.sweep_space import Range, space_of
from core.config.yaml_text import parse_config, read_config
from core.mend.edits import LeaveOut
from core.problems import UserError
from core.runs.record import RunRecord
from core.scheduler import queue
from core.sweeps import control as sweeps
from core.sweeps import trials
from core.sweeps.folder import SweepStatus, Trial, all_sweeps
from core.sweeps.record import SweepRecord
from core.sweeps.search import propose
from tests import driving
from tests.core.mend.editing import editor_for, ids_of
from tests.driving import ANYWHERE, curve, launching_here, until, work, write_config
from tests.tiny import ROWS, write_jsonl
from tuneboard import main


@pytest.fixture
def config(config):
    return config | {"max_steps": 10, "eval_steps": 2, "eval_samples": 0, "lr_scheduler_type": "constant"}


def work_through(sweep, workspace, limit=99):
    """What the launchers would do, one after another."""
    for _ in range(limit):
        if not (live := sweep.status().live):
            break
        work(live[0].run)
        queue.advance(workspace)
    return sweep.status()


def test_every_combination_is_tried_once_and_losers_stop_early(workspace, config, capsys):
    rates = {"learning_rate": ["1e-2", "8e-3", "1e-7", "2e-7", "3e-7", "4e-7"]}
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config | {"sweep": rates, "run_name": "rates"}, ANYWHERE)
        status = work_through(sweep, workspace)
    assert sorted(trial.params["learning_rate"] for trial in status.trials) == sorted(rates["learning_rate"])
    assert status.state == "finished"
    assert status.winner.score == min(curve(trial.run, "eval_loss")[-1][1] for trial in status.trials)
    pruned = [trial for trial in status.trials if trial.state == "pruned"]
    assert pruned and all(
        float(trial.params["learning_rate"]) < 1e-6 and len(curve(trial.run)) < 10 for trial in pruned
    )
    assert read_config(status.winner.run.config).keys() >= {"learning_rate", "dataset"}

    capsys.readouterr()
    assert main(["sweep", "rates", "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert told["winner"] == told["trials"][0]["run"] == status.winner.record.name
    sweeps.delete(sweep, workspace)
    assert [record.name for record in workspace.records()] == [told["winner"]] and not all_sweeps(workspace)


def test_it_outlives_a_reboot_and_an_abort(workspace, config):
    config |= {"max_steps": 2, "sweep": {"lora_rank": "2..64"}, "sweep_trials": 3, "sweep_measure": "eval_exact_match"}
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config, ANYWHERE)
        second = work_through(sweep, workspace, 1).trials[1]
        os.close(driving._LIVES.pop(second.run))
        assert (second.run.current_record().state, sweep.status().state) == ("interrupted", "running")
        queue.advance(workspace)
        assert len(sweep.status().trials) == 2 and second.run.current_record().state == "running"

        sweep.write(sweep.read_record().updated(stopped=True))
        work(second.run, lambda job: True)
        queue.advance(workspace)
        assert (sweep.status().state, len(sweep.status().trials)) == ("aborted", 2)
        sweeps.resume(sweep, workspace, ANYWHERE)
        status = work_through(sweep, workspace)
    assert [(trial.state, trial.score) for trial in status.trials] == [("finished", 0)] * 3
    assert status.trials[1].params == second.params


def test_a_trial_that_was_written_down_but_not_made_is_made(workspace, config, monkeypatch):
    with launching_here(), monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trials, "make_run", lambda *_, **__: signal.raise_signal(signal.SIGINT))
        sweeps.start_sweep(workspace, config | {"sweep": {"seed": [1, 2]}}, ANYWHERE)
    [(sweep, record)] = all_sweeps(workspace)
    with launching_here():
        queue.advance(workspace)
    [trial] = sweep.status().trials
    assert (trial.state, trial.params) == ("running", record.trials[0]["params"])


def test_it_gives_up_when_every_trial_fails_unless_the_start_can_tell(workspace, config, tmp_path):
    config |= {"sweep": {"seed": "1..1000"}}
    with pytest.raises(UserError, match="fewer than 40"):
        sweeps.start_sweep(workspace, config | {"max_samples": 39}, ANYWHERE)
    config["dataset"] = str(write_jsonl(tmp_path / "gaps.jsonl", [*ROWS[:39], {}]))
    with launching_here():
        status = work_through(sweeps.start_sweep(workspace, config, ANYWHERE), workspace)
    assert status.state == "failed"
    assert [trial.error["code"] for trial in status.trials] == ["sweep_needs_validation"] * 3


def test_a_trial_without_the_measure_fails_and_a_damaged_config_stops_the_sweep(workspace, config, tmp_path):
    sentences = [{"prompt": f"Box {n}?", "response": f"It is box {n}, and it stands in row {n}."} for n in range(48)]
    config["dataset"] = str(write_jsonl(tmp_path / "sentences.jsonl", sentences))
    config |= {"max_steps": 1, "sweep": {"seed": [1, 2]}, "sweep_measure": "eval_accuracy"}
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config, ANYWHERE)
        sweep.config.write_text("sweep: [")
        status = work_through(sweep, workspace)
    assert (status.state, [trial.error["code"] for trial in status.trials]) == ("aborted", ["trial_unscored"])
    assert [warning["code"] for warning in status.record.warnings] == ["config_syntax"]


def test_later_trials_reach_no_further_than_whoever_started_it(workspace, config, model, tmp_path, tmp_path_factory):
    page = replace(ANYWHERE, roots=(tmp_path, model), user="ana")
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config | {"max_steps": 1, "sweep": {"seed": [1, 2]}}, page)
        work(sweep.status().trials[0].run)
        outside = (tmp_path / "boxes.jsonl").rename(tmp_path_factory.mktemp("outside") / "boxes.jsonl")
        (tmp_path / "boxes.jsonl").symlink_to(outside)
        queue.advance(workspace)
    first, second = sweep.status().trials
    assert (first.record.started_by, second.error["code"]) == ("ana", "path_outside")


def test_scores_guide_the_search(tmp_path):
    class Scored(Trial):
        score = property(lambda self: abs(self.params["weight_decay"] - 0.8))

    sweep = SweepRecord.new(SWEEP, "decay", measure="eval_loss")
    trials, done = [], RunRecord.new(TRAIN, "trial", state="finished")
    for number in range(1, 26):
        params = propose(SweepStatus(sweep, trials), {"weight_decay": Range(0, 1, False, False)}, 42)
        trials.append(Scored(number, params, driving.RunFolder(tmp_path), done, True, None, "eval_loss"))
    assert sorted(trial.score for trial in trials[10:])[7] < 0.12  # By chance, the median would be 0.3.


def test_ranges():
    source = "sweep:\n  learning_rate: 1e-5..1e-3\n  lora_rank: 4 .. 16\n  lora_dropout: 0..0.1\n  seed: 1..100 linear"
    assert space_of(check_draft(parse_config(source + "\n  lora_target: ['q_proj, v_proj', all, all]"))) == {
        "learning_rate": Range(1e-5, 1e-3, True, False),
        "lora_rank": Range(4, 16, False, True),
        "lora_dropout": Range(0, 0.1, False, False),
        "seed": Range(1, 100, False, True),
        "lora_target": ["q_proj, v_proj", "all"],
    }


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sweep: {}", "varies no option"),
        ("sweep: {lora_rnak: [1]}", "Did you mean lora_rank"),
        ("sweep: {lora_rank: [8, 0]}", "cannot be '0'"),
        ("sweep: {lora_rank: 8..4}", "cannot be varied"),
        ("sweep: {lora_rank: 1.5..4}", "cannot be varied"),
        ("sweep: {optim: 1..4}", "cannot be varied"),
        ("sweep: {lora_dropout: 0..1}", "cannot be '1'"),
        ("sweep: {trust_remote_code: [true]}", "cannot differ"),
        ("sweep: {pref_beta: [1, 2]}", "has no effect"),
        ("sweep: {seed: [1, 2]}\nval_size: 0", "validation data"),
        ("sweep: {seed: [1, 2]}\nsweep_measure: eval_reward", "has no eval_reward"),
    ],
)
def test_a_faulty_sweep_is_refused_before_any_trial(workspace, config, source, words):
    with pytest.raises(UserError, match=words):
        sweeps.start_sweep(workspace, config | parse_config(source), ANYWHERE)
    assert not workspace.records() and not all_sweeps(workspace)


def test_launchers_carry_it_on_with_nobody_watching(workspace, config, tmp_path):
    file = write_config(tmp_path / "sweep.yaml", config | {"max_steps": 2, "run_name": "alone"})
    assert main(["train", str(file), "--sweep.seed", "[1, 2]"]) == 1
    assert main(["sweep", str(file), "--sweep.seed", "[1, 2]", "--detach"]) == 0
    [(sweep, _)] = all_sweeps(workspace)
    until(lambda: len(sweep.read_record().trials) == 2 and sweep.status().trials[1].state == "running")
    assert main(["abort", "alone", "--wait"]) == 0
    assert [trial.state for trial in sweep.status().trials] == ["finished", "aborted"]


def test_it_stops_when_its_data_changes_and_resumes_once_that_is_back(workspace, config, tmp_path):
    config |= {"max_steps": 1, "sweep": {"lora_rank": [2, 4, 8]}, "sweep_pruning": False}
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config, ANYWHERE)
        work_through(sweep, workspace, 1)
        data = write_jsonl(tmp_path / "boxes.jsonl", ROWS[:44])
        status = work_through(sweep, workspace)
        assert (status.state, [trial.state for trial in status.trials]) == ("aborted", ["finished", "failed"])
        assert status.trials[1].error["code"] == "sweep_data_changed"

        data.write_text(write_jsonl(data, ROWS).read_text() + "\n")  # the same rows, saved anew
        sweeps.resume(sweep, workspace, ANYWHERE)
        status = work_through(sweep, workspace)
    assert [trial.state for trial in status.trials] == ["finished"] * 3
    assert len({trial.run.held_out_rows.read_text() for trial in status.trials}) == 1


def test_it_warns_of_edits_that_its_data_lacks(workspace, config):
    editor = editor_for(workspace, config["dataset"])
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    with launching_here():
        sweep = sweeps.start_sweep(workspace, config | {"sweep": {"learning_rate": [1e-3, 1e-4]}}, ANYWHERE)
    assert [warning["code"] for warning in sweep.status().warnings] == ["newer_version"]
