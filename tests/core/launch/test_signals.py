"""Real launchers, workers and signals."""

import os
import signal
import time

import pytest

from core.runs.checkpoints import all_checkpoints, complete_checkpoints
from core.scheduler import control
from core.scheduler.start import start_training
from tests.driving import ANYWHERE, curve, process_of, processes_of, resume, resume_here, train_here, until


@pytest.fixture
def endless(workspace, config):
    return start_training(workspace, config | {"max_steps": 100_000, "logging_steps": 1, "save_steps": 9999}, ANYWHERE)


def ended(run):
    record = control.wait(run)
    until(lambda: not processes_of(run.path), seconds=10)
    assert not run.complete.exists()
    assert not (run.path / "adapter_model.safetensors").exists()
    return record


MOMENTS = {
    "at once": lambda run: True,
    "with a watchdog": lambda run: process_of(run, "watchdog"),
    "with a worker": lambda run: process_of(run, "worker"),
    "amid its imports": lambda run: process_of(run, "worker").memory_info().rss > 100 * 2**20,
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_an_abort_while_starting_trains_nothing(endless, moment):
    until(lambda: MOMENTS[moment](endless))
    os.kill(endless.current_record().pid, signal.SIGABRT)
    record = ended(endless)
    assert (record.state, record.exit_code, record.error) == ("aborted", 0, None)
    assert curve(endless) == all_checkpoints(endless) == []


@pytest.mark.slow
def test_save_and_abort_save_their_steps_and_resume_gives_the_losses_of_an_unbroken_run(workspace, config):
    config |= {"max_steps": 120, "save_steps": 1000, "lora_dropout": 0.1}
    run = start_training(workspace, config, ANYWHERE)
    launcher = process_of(run, "launcher")
    assert launcher.environ()["LLAMABOARD_ENABLED"] == "1"
    assert launcher.environ()["LLAMABOARD_WORKDIR"] == str(run.path)
    assert os.getsid(launcher.pid) == launcher.pid == run.current_record().pid
    until(lambda: curve(run))
    control.save_now(run)
    [saved] = until(lambda: complete_checkpoints(run))
    until(lambda: len(curve(run)) > saved.step)
    control.abort(run)
    assert control.wait(run).state == "aborted"
    assert [checkpoint.step for checkpoint in complete_checkpoints(run)] == [saved.step, len(curve(run))]
    assert len(curve(run)) < 120
    resume(run)
    assert control.wait(run).state == "finished"
    assert run.complete.exists()
    assert curve(run) == curve(train_here(workspace, config))


def test_a_second_abort_kills_a_worker_that_hangs(endless):
    process_of(endless, "worker").suspend()
    assert control.abort(endless) is False
    time.sleep(1)
    assert endless.current_record().state == "stopping"
    assert control.abort(endless) is True
    assert ended(endless).state == "aborted"


@pytest.mark.parametrize(("number", "words"), [(signal.SIGKILL, "out of memory"), (signal.SIGSEGV, "crashed")])
def test_a_killed_worker_fails_the_run_with_the_likely_cause(endless, number, words):
    process_of(endless, "worker").send_signal(number)
    record = ended(endless)
    assert (record.state, record.exit_code) == ("failed", 203)
    assert words in record.error["cause"]


@pytest.mark.slow
def test_a_killed_workers_children_do_not_outlive_the_run(workspace, config):
    loaders = {"dataloader_num_workers": 1, "dataloader_persistent_workers": True}
    run = start_training(
        workspace, config | {"max_steps": 100_000, "logging_steps": 1, "extra_args": loaders}, ANYWHERE
    )
    until(lambda: curve(run))
    max(process_of(run, "launcher").children(), key=lambda child: child.pid).kill()
    assert control.wait(run).state == "failed"
    os.close(run.take_life_lock())


@pytest.mark.slow
def test_a_worker_whose_launcher_is_killed_saves_and_goes(endless):
    until(lambda: curve(endless))
    process_of(endless, "launcher").kill()
    assert ended(endless).state == "interrupted"
    assert [checkpoint.step for checkpoint in complete_checkpoints(endless)] == [len(curve(endless))]


def test_a_run_whose_processes_vanish_is_interrupted(endless):
    process_of(endless, "worker")
    os.killpg(endless.current_record().pid, signal.SIGKILL)
    record = ended(endless)
    assert (record.state, record.error["code"]) == ("interrupted", "interrupted")


@pytest.mark.slow
def test_a_disk_that_fills_up_fails_the_run_with_the_cause_and_loses_no_checkpoint(workspace, config, small_disk):
    config |= {"max_steps": 120, "save_steps": 10, "save_total_limit": 2}
    run = start_training(workspace, config | {"output_dir": small_disk / "run"}, ANYWHERE)
    until(lambda: complete_checkpoints(run))
    with (small_disk / "filler").open("wb", buffering=0) as filler, pytest.raises(OSError, match="No space"):
        while True:
            filler.write(bytes(2**20))
    record = ended(run)
    assert (record.state, record.exit_code, record.error["code"]) == ("failed", 203, "disk_full")
    assert complete_checkpoints(run) == all_checkpoints(run) != []
    (small_disk / "filler").unlink()
    assert curve(resume_here(run)) == curve(train_here(workspace, config))
