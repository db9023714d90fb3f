"""A sweep whose trials are aborted, resumed or deleted one by one, or whose record is damaged."""

import json
import os
import shutil

import pytest

from core.launch import launcher
from core.launch.outcome import Outcome
from core.problems import UserError
from core.runs.workspace import Workspace
from core.scheduler import control, queue
from core.scheduler.start import start_training
from core.sweeps import control as sweeps
from core.sweeps.folder import all_sweeps
from tests import driving
from tests.driving import ANYWHERE, launching_here
from tests.tiny import write_jsonl
from tuneboard import main
from webui.components.sweep import sweep_row, sweep_slots


@pytest.fixture
def sweep(workspace, config, monkeypatch):
    """Three trials on two GPUs. Nothing is spawned, and `end` stands in for the training."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    monkeypatch.setattr(control, "_signal", lambda *_: None)
    values = config | {"use_cpu": False, "run_name": "rates", "sweep": {"learning_rate": ["1e-2", "2e-3", "3e-4"]}}
    with launching_here():
        yield sweeps.start_sweep(workspace, values, ANYWHERE)


@pytest.fixture
def end(sweep, workspace):
    def end(number, loss=None):
        """The trial finishes with this loss, or is aborted."""
        run = sweep.status().trials[number - 1].run
        if loss:
            write_jsonl(run.trainer_log, [{"current_steps": 1, "total_steps": 1, "eval_loss": loss}])
        launcher.finalize(run, [driving._LIVES.pop(run)], Outcome("finished" if loss else "aborted"))
        queue.advance(workspace)
        return run

    return end


def shown(sweep):
    status = sweep.status()
    return " ".join("".join(sweep_slots(status, [])).split())


def test_the_state_follows_trials_that_are_resumed_singly(sweep, end, workspace):
    end(1, 0.5)
    sweeps.stop(sweep)
    assert sweep.status().state == "stopping"
    second, third = end(2), end(3)
    assert sweep.status().state == "aborted"
    control.resume(second, workspace, ANYWHERE)
    assert sweep.status().state == "running"
    end(2, 0.4)
    assert sweep.status().state == "aborted"
    control.resume(third, workspace, ANYWHERE)
    end(3, 0.3)
    assert sweep.status().state == "finished" and 'data-action="resume"' not in shown(sweep)
    sweeps.stop(sweep)
    assert sweep.status().state == "finished"


def test_an_abort_also_stops_a_trial_that_would_resume_by_itself(sweep, end, workspace):
    os.close(driving._LIVES.pop(sweep.status().trials[0].run))
    sweeps.stop(sweep)
    end(2)
    assert (sweep.status().state, sweep.status().trials[0].state) == ("aborted", "interrupted")


def test_a_cancelled_trial_is_not_counted_as_finished(sweep, end, workspace):
    end(1, 0.5), end(2), end(3, 0.3)
    assert sweep.status().as_json()["finished"] == 2
    assert "Trials finished: 2 of 3 · Aborted: 1" in shown(sweep) and 'data-action="resume"' in shown(sweep)
    assert "2/3" in sweep_row(sweep.status())
    sweeps.resume(sweep, workspace, ANYWHERE)
    end(2, 0.4)
    assert sweep.status().finished == 3


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_deleted_winner_keeps_its_place_and_is_said_to_be_gone(sweep, end, workspace, capsys, by_hand):
    _, _, best = end(1, 0.5), end(2, 0.4), end(3, 0.3)
    if by_hand:
        shutil.rmtree(best.path)
    else:  # As the first release stored it
        record = sweep.read_record()
        sweep.write(record.updated(trials=[{k: v for k, v in one.items() if k != "result"} for one in record.trials]))
        control.delete(best, workspace)
    assert main(["sweep", "rates", "--json"]) == 0
    out, err = capsys.readouterr()
    board = json.loads(out)
    assert [(trial["state"], trial["score"]) for trial in board["trials"][:2]] == [("deleted", 0.3), ("finished", 0.4)]
    assert (board["state"], board["winner"]) == ("finished", None)
    for words in (err, shown(sweep), board["warnings"][0]["cause"]):
        assert "rates-trial-3, has been deleted. It scored 0.3" in words
    assert "Go on with the winner" not in shown(sweep) and "Go on with the best that is left" in shown(sweep)
    assert main(["sweep", "rates"]) == 0
    told = "".join(capsys.readouterr())
    assert "The best trial that is left is in" in told and "The winner is" not in told
    sweeps.delete(sweep, workspace)
    assert [record.name for record in workspace.records()] == ["rates-trial-2"]


def test_a_refused_delete_deletes_nothing(sweep, end, workspace, config, model):
    _, _, needed = end(1, 0.3), end(2, 0.4), end(3, 0.5)
    shutil.copytree(model, needed.path, dirs_exist_ok=True)
    start_training(workspace, config | {"model_name_or_path": str(needed.path)}, ANYWHERE)
    with pytest.raises(UserError, match="needs the files"):
        sweeps.delete(sweep, workspace)
    assert [trial.state for trial in sweep.status().trials] == ["finished"] * 3


def test_delete_spares_a_trial_that_cannot_be_ranked(sweep, end, workspace):
    best, second, _ = end(1, 0.3), end(2, 0.4), end(3, 0.5)
    for name in ("run.json", ".run.json", "config.yaml"):
        (best.path / name).write_text("{")
    assert sweep.status().trials[0].state == "unreadable"
    sweeps.delete(sweep, workspace)
    assert set(workspace.folders()) == {best, second}


def test_a_moved_sweep_takes_the_caches_of_where_it_is_resumed(sweep, end, workspace, tmp_path, monkeypatch):
    sweeps.stop(sweep)
    end(1), end(2)
    sweep.write(sweep.read_record().updated(environment={"HF_HOME": "/rented/hub"}))
    home = Workspace(workspace.path.rename(tmp_path / "home"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    [(moved, _)] = all_sweeps(home)
    sweeps.resume(moved, home, ANYWHERE)
    records = [moved.read_record(), *home.records()]
    assert [record.environment["HF_HOME"] for record in records] == 3 * [str(tmp_path / "hub")]


def test_a_refused_resume_resumes_nothing(sweep, end, workspace):
    sweeps.stop(sweep)
    _, edited = end(1), end(2)
    edited.config.write_text(edited.config.read_text() + "seed: 1\n")
    with pytest.raises(UserError, match="has been edited"):
        sweeps.resume(sweep, workspace, ANYWHERE)
    assert [trial.state for trial in sweep.status().trials] == ["aborted"] * 2


@pytest.mark.parametrize("with_copy", [True, False])
def test_a_sweep_with_a_damaged_record_is_shown_and_goes_on(sweep, end, workspace, with_copy):
    sweeps.stop(sweep)
    end(1, 0.5), end(2)
    before = sweep.status().as_json()
    sweep.record_file.write_text("{")
    if not with_copy:
        (sweep.path / ".sweep.json").unlink()
    after = all_sweeps(workspace)[0][0].status().as_json()
    assert [after[key] for key in ("id", "state", "trials")] == [before[key] for key in ("id", "state", "trials")]
    assert "sweep.json is cut short" in shown(sweep)
    sweeps.resume(sweep, workspace, ANYWHERE)
    end(2, 0.4), end(3, 0.3)
    assert sorted(trial.params["learning_rate"] for trial in sweep.status().trials) == ["1e-2", "2e-3", "3e-4"]
    assert (sweep.path / "damaged-1-sweep.json").read_text() == "{"


def test_a_sweep_of_a_newer_format_is_listed_and_left_alone(sweep, end, workspace, capsys):
    sweep.record_file.write_text(newer := json.dumps(json.loads(sweep.record_file.read_text()) | {"format_version": 2}))
    queue.advance(workspace)
    assert sweep.status().as_json()["state"] == "unreadable"
    assert "newer Tuneboard" in shown(sweep) and "button" not in shown(sweep)
    for command in ("sweep", "resume", "abort"):
        assert main([command, "rates"]) == 1 and "newer Tuneboard" in capsys.readouterr().err
    with pytest.raises(UserError, match="newer Tuneboard"):
        sweeps.delete(sweep, workspace)
    assert sweep.record_file.read_text() == newer
