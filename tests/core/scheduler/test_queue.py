"""The queue: who starts when, on which devices, and what happens when launchers end or die."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.launch import launcher
from core.launch.environment import worker_environment
from core.launch.outcome import Outcome
from core.problems import UserError
from core.runs.checkpoints import complete_checkpoints
from core.scheduler import control, kept_environment, queue
from core.scheduler.spawn import environment_of
from core.scheduler.start import start_training
from tests import driving
from tests.driving import ANYWHERE, curve, launching_here, process_of, processes_of, train_here, until, warning_codes
from tests.mock_hub import mock_hub
from tuneboard import main


@pytest.fixture
def begin(workspace, config, monkeypatch):
    """Starts a run on a machine with three GPUs, where nothing is spawned."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    with launching_here():
        yield lambda **values: start_training(workspace, config | {"use_cpu": False} | values, ANYWHERE)


def end(workspace, run):
    launcher.finalize(run, [driving._LIVES.pop(run)], Outcome("failed"))
    queue.advance(workspace)


def places(*runs):
    return [
        run.current_record().devices if run.current_record().state == "running" else run.current_record().state
        for run in runs
    ]


def test_runs_on_other_gpus_go_side_by_side_and_a_large_one_is_not_starved(begin, workspace):
    runs = [begin(), begin(gpu_ids="4"), begin(gpu_ids="6"), begin(num_processes=2), begin(), begin(use_cpu=True)]
    assert places(*runs) == [["4"], "queued", ["6"], "queued", "queued", ["cpu"]]
    end(workspace, runs[2])
    assert places(*runs)[1:5] == ["queued", "failed", ["5", "6"], "queued"]
    assert worker_environment(runs[3].current_record())["CUDA_VISIBLE_DEVICES"] == "5,6"
    end(workspace, runs[0])
    assert places(runs[1], runs[4]) == [["4"], "queued"]
    with pytest.raises(UserError, match="Its GPUs are: 4, 5, 6"):
        begin(num_processes=4)


def test_the_list_gives_each_place_and_what_it_waits_for(begin, capsys):
    for name, gpus in (("a", "4"), ("b", "5"), ("c", "6"), ("d", "5"), ("e", "4"), ("f", "5")):
        begin(run_name=name, gpu_ids=gpus)
    for command in ("runs", "queue"):
        assert main([command]) == 0
        assert capsys.readouterr().out.splitlines()[-3:] == [
            "d: Waiting for b to end, as number 1 in the queue",
            "e: Waiting for a to end, as number 2 in the queue",
            "f: Waiting for d to end, as number 3 in the queue",
        ]


def test_starts_at_once_share_no_device(begin):
    with ThreadPoolExecutor(6) as pool:
        runs = [*pool.map(lambda _: begin(), range(6))]
    assert sorted(map(str, places(*runs))) == ["['4']", "['5']", "['6']", "queued", "queued", "queued"]


def test_the_queue_can_be_reordered_and_left_and_outlives_a_reboot(begin, workspace):
    first, second, third, fourth = (begin(use_cpu=True, auto_resume=resumes) for resumes in (1, 0, 0, 0))
    queue.move(workspace, fourth, -1)
    queue.move(workspace, second, 5)
    control.abort(third)
    assert ([run for run, _ in queue.waiting(workspace)], third.current_record().state) == ([fourth, second], "aborted")
    for expected in ([["cpu"], "queued"], ["interrupted", ["cpu"]]):
        os.close(driving._LIVES.pop(first))
        queue.advance(workspace)
        assert places(first, fourth) == expected
    assert warning_codes(first) == ["auto_resumed"]
    control.resume(third, workspace, ANYWHERE)
    assert [run for run, _ in queue.waiting(workspace)] == [second, third]


def test_a_run_that_was_stopping_does_not_resume_by_itself(begin, workspace):
    run = begin(auto_resume=3)
    run.update(state="stopping")
    os.close(driving._LIVES.pop(run))
    queue.advance(workspace)
    assert places(run) == ["interrupted"]


def test_a_run_keeps_its_own_caches_and_tracker_but_records_no_secret(begin, monkeypatch):
    begin(gpu_ids="4")
    with monkeypatch.context() as shell, mock_hub() as server:
        tracker = server.url.replace("://", "://me:secret@")
        shell.setenv("TUNEBOARD_CACHE", "/its/own")
        shell.setenv("MLFLOW_TRACKING_URI", tracker)
        run = begin(gpu_ids="4")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///another.db")
    variables = environment_of(run, run.current_record(), kept_environment.kept(run.path))
    assert (variables["TUNEBOARD_CACHE"], variables["MLFLOW_TRACKING_URI"]) == ("/its/own", tracker)
    assert "secret@" not in run.record_file.read_text()


def test_two_runs_never_copy_their_results_to_one_folder(begin, workspace, tmp_path):
    run = begin(use_cpu=True, save_model_dir=str(target := tmp_path / "result"), max_steps=2)
    with pytest.raises(UserError, match="is going to write its result"):
        begin(save_model_dir=str(target))
    target.mkdir()
    (target / "notes.txt").write_text("mine")
    driving.work(run)
    assert (run.current_record().error["code"], [*target.iterdir()]) == ("target_filled", [target / "notes.txt"])
    (target / "notes.txt").unlink()
    control.resume(run, workspace, ANYWHERE)
    driving.work(run)
    assert (run.current_record().state, (target / "adapter_config.json").exists()) == ("finished", True)


def test_resume_refuses_settings_that_were_edited(workspace, config):
    run = train_here(workspace, config | {"max_steps": 3}, stop_when=lambda job: curve(job.run))
    for file in (run.config, run.resolved):
        before = file.read_text()
        file.write_text(before.replace("max_steps: 3", "max_steps: 9"))
        with pytest.raises(UserError, match=f"{file.name} has been edited.*Clone"):
            control.resume(run, workspace, ANYWHERE)
        file.write_text(before)


@pytest.mark.slow
def test_a_stall_is_flagged_a_crash_is_resumed_and_the_queue_outlives_its_launchers(workspace, config):
    config |= {"max_steps": 100_000, "logging_steps": 1, "save_steps": 5, "val_size": 0}
    first = start_training(workspace, config | {"auto_resume": 1, "stall_minutes": 0.01}, ANYWHERE)
    second, third = (start_training(workspace, config, ANYWHERE) for _ in "ab")
    worker = process_of(first, "worker")
    worker.suspend()
    until(lambda: first.current_record().stalled_since)
    worker.resume()
    until(lambda: complete_checkpoints(first))
    until(lambda: not first.current_record().stalled_since, seconds=30)  # The launcher looks only now and then.
    assert second.current_record().state == "queued"

    worker.kill()
    until(lambda: warning_codes(first) == ["auto_resumed"])
    until(lambda: dict(processes_of(first.path)).get("worker") not in (None, worker))
    process_of(first, "worker").send_signal(signal.SIGSEGV)
    assert control.wait(first).error["code"] == "worker_crashed"

    process_of(second, "worker")
    process_of(second, "launcher").kill()
    process_of(third, "worker")
    assert second.current_record().state == "interrupted"
    control.abort(third)
    until(lambda: not processes_of(workspace.path))


def test_an_evaluation_waits_for_a_gpu_and_an_export_does_without(begin, workspace, run, tmp_path):
    run.resolved.write_text(run.resolved.read_text().replace("use_cpu: true", "use_cpu: false"))
    free = driving.export_of(run, tmp_path / "first")
    assert places(free) == [["4"]]
    begin(num_processes=2)
    evaluation, export = (
        driving.evaluation_of(workspace, run),
        driving.export_of(run, tmp_path / "b"),
    )
    assert places(evaluation, export) == ["queued", []]
    assert worker_environment(export.current_record())["CUDA_VISIBLE_DEVICES"] == ""
    end(workspace, free)
    assert places(evaluation) == [["4"]]
