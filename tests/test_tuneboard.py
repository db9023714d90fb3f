"""The public Python names."""

import os
import signal
import threading

import pytest
from transformers import EarlyStoppingCallback, TrainerCallback

import tuneboard
from core.runs.folder import RunFolder
from core.scheduler import control, start
from tests.driving import ANYWHERE, curve, launching_here, train_here, until, warning_codes, work

CALLBACK = """
from transformers import TrainerCallback

class Halt(TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        control.should_training_stop = state.global_step == {step}
"""


class At(TrainerCallback):
    def __init__(self, step, act):
        self.step, self.act, self.losses = step, act, []

    def on_log(self, args, state, control, **_):
        self.losses += [state.log_history[-1]["loss"]] if "loss" in state.log_history[-1] else []

    def on_step_begin(self, args, state, control, **_):
        if state.global_step + 1 == self.step:
            self.act(RunFolder(tuneboard.runs()[0].path))


@pytest.fixture
def config(config):
    return config | {"max_steps": 6, "eval_samples": 0, "eval_steps": 3}


def test_it_trains_here_with_callbacks_and_ctrl_c_saves_for_a_resume(workspace, config):
    unbroken, variables = train_here(workspace, config), dict(os.environ)
    watcher = At(4, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        tuneboard.train(config, callbacks=[watcher], run_name="mine")
    run = tuneboard.runs()[0]
    assert (run.state, run.record["pid"], run.record["summary"]["steps"]) == ("aborted", os.getpid(), 4)
    assert watcher.losses == [loss for _, loss in curve(unbroken)[:4]]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and dict(os.environ) == variables

    assert tuneboard.resume("mine") == run and run.state == "finished"
    assert [(line["current_steps"], line["loss"]) for line in run.log if "loss" in line] == curve(unbroken)
    assert {file.name for file in run.path.iterdir()} >= {file.name for file in unbroken.path.iterdir()}
    assert "callbacks_left_behind" in warning_codes(RunFolder(run.path))
    assert "Finished" in (run.path / "running_log.txt").read_text()


def test_abort_and_save_from_elsewhere_never_signal_the_caller(workspace, config):
    def ask(act):
        return lambda run: (act(run), threading.Event().wait(0.6))

    twice = ask(lambda run: (control.abort(run), control.abort(run)))
    run = tuneboard.train(config, eval_steps=6, callbacks=[At(2, ask(control.save_now)), At(4, twice)])
    assert run.state == "aborted"
    assert sorted(path.name for path in run.path.glob("checkpoint-*")) == ["checkpoint-2", "checkpoint-4"]


def test_it_waits_its_turn_in_the_queue_and_works_in_any_thread(workspace, config):
    ahead = start.start_training(workspace, config, ANYWHERE)
    os.kill(ahead.current_record().pid, signal.SIGSTOP)
    thread = threading.Thread(target=tuneboard.train, args=[config], kwargs={"run_name": "behind"})
    thread.start()
    until(lambda: len(tuneboard.runs()) == 2)
    threading.Event().wait(0.5)
    assert tuneboard.runs()[0].state == "queued"
    control.abort(ahead)
    os.kill(ahead.current_record().pid, signal.SIGCONT)
    thread.join()
    assert (tuneboard.runs()[0].state, tuneboard.runs()[0].record["pid"]) == ("finished", os.getpid())


def test_transformers_own_early_stopping_ends_it_with_a_result(workspace, config):
    run = tuneboard.train(config, max_steps=30, eval_steps=2, callbacks=[EarlyStoppingCallback(1, 100.0)])
    assert (run.record["summary"]["steps"], run.record["summary"]["stopped_by"]) == (4, "callbacks")
    assert (run.path / "adapter_model.safetensors").exists()


@pytest.mark.parametrize("name", ["mine.py:Halt", "mine.Halt", "mine:Halt"])
def test_a_named_callback_needs_consent_and_is_kept_with_the_run(workspace, config, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(CALLBACK.format(step=2))
    with pytest.raises(tuneboard.UserError, match="trust_remote_code"):
        tuneboard.train(config, callbacks=[name], detach=True)
    with launching_here():
        run = RunFolder(tuneboard.train(config, callbacks=[name], trust_remote_code=True, detach=True).path)
    assert work(run).current_record().summary["steps"] == 2
    assert (run.inputs / "callback-1.py").read_text() == CALLBACK.format(step=2)


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"lora_rnak": 4}, "unknown_key_near"),
        ({"num_processes": 2}, "needs_own_processes"),
        ({"callbacks": [TrainerCallback()], "detach": True}, "callbacks_cannot_travel"),
        ({"callbacks": [print]}, "not_a_callback"),
        ({"callbacks": ["json:Nothing"], "trust_remote_code": True}, "not_a_callback"),
        ({"callbacks": ["no_such_module:Halt"], "trust_remote_code": True}, "callback_fails"),
        ({"callbacks": [At(1, lambda _: 1 / 0)]}, "unexpected"),
    ],
)
def test_a_fault_is_raised_with_its_cause_and_leaves_nothing_running(workspace, config, more, code):
    with pytest.raises(tuneboard.Error) as raised:
        tuneboard.train(config, **more)
    assert raised.value.problems[0].code == code
    assert {run.state for run in tuneboard.runs()} <= {"failed"}


def test_check_evaluate_and_export(run, config, tmp_path, monkeypatch):
    assert tuneboard.check(config, template="qwen")["examples"] == 48
    monkeypatch.setattr(control, "wait", lambda job: work(job).current_record())
    with launching_here():
        assert tuneboard.evaluate("taught", baselines=["commonest"])["verdict"]["outcome"] == "better"
        assert "model.safetensors" in tuneboard.export(tuneboard.Run(run.path), tmp_path / "out")["files"]
