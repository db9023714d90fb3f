"""Wherever a run is broken, resuming gives the log and the weights of an unbroken one."""

from itertools import count
from pathlib import Path

import pytest

from core.config.options import Options
from core.runs.checkpoints import complete_checkpoints
from core.runs.workspace import Workspace
from core.train.callbacks.flow import FlowCallback
from tests.driving import curve, export_here, resume_here, train_here, warning_codes
from tests.tiny import make_config, make_model

# Five steps an epoch, with dropout, and with logging, validating and saving all out of step.
VALUES = {"max_steps": 13, "logging_steps": 3, "eval_steps": 4, "save_steps": 6, "eval_first_step": True}
VALUES |= {"lora_dropout": 0.2, "per_device_train_batch_size": 4, "gradient_accumulation_steps": 2}


@pytest.fixture
def config(config):
    return config | VALUES


@pytest.fixture(scope="module")
def unbroken(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return result(train_here(Workspace(folder), make_config(model, folder) | VALUES))


@pytest.fixture
def at_step(monkeypatch):
    """A condition that holds from the given step on."""
    reached, original = [0], FlowCallback.on_step_begin

    def on_step_begin(self, args, state, control, **more):
        reached[0] = state.global_step + 1
        original(self, args, state, control, **more)

    monkeypatch.setattr(FlowCallback, "on_step_begin", on_step_begin)
    return lambda step: lambda job: reached[0] >= step


def result(run):
    assert run.current_record().state == "finished"
    curves = [curve(run, key) for key in ("loss", "eval_loss", "learning_rate", "total_tokens")]
    return curves, (run.path / "adapter_model.safetensors").read_bytes()


@pytest.mark.parametrize("steps", [[1], [4], [5], [7, 8, 10], [13]])
def test_after_aborts(workspace, config, at_step, unbroken, steps):
    run = train_here(workspace, config, at_step(steps[0]))
    for step in steps[1:]:
        resume_here(run, at_step(step))
    assert (run.current_record().state, complete_checkpoints(run)[-1].step) == ("aborted", steps[-1])
    assert result(resume_here(run)) == unbroken


def test_after_an_abort_in_the_middle_of_a_validation(workspace, config):
    calls, config = count(), config | {"val_size": 12}
    run = train_here(workspace, config, lambda job: job.run.read_record().phase == "validating" and next(calls) == 1)
    assert (complete_checkpoints(run)[-1].step, curve(run, "eval_loss")) == (1, [])
    assert result(resume_here(run)) == result(train_here(workspace, config))


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:100]),
        lambda file: file.write_bytes(bytes(file.stat().st_size)),
        Path.unlink,
        lambda file: file.with_name("checkpoint.json").unlink(),
    ],
    ids=["cut short", "zeroed", "missing", "unsealed"],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(workspace, config, at_step, unbroken, damage):
    run = train_here(workspace, config, at_step(9))
    damage(run.path / "checkpoint-9" / "optimizer.pt")
    assert result(resume_here(run)) == unbroken
    assert warning_codes(run) == ["checkpoint_damaged"]
    assert (run.path / "damaged-1-checkpoint-9" / "adapter_model.safetensors").exists()


@pytest.mark.parametrize("kind", ["gpt_neox", "mixtral"])
def test_a_full_run_whose_weights_are_saved_under_other_names(workspace, config, at_step, tmp_path, kind):
    model = make_model(tmp_path / "model", kind)
    config |= {"model_name_or_path": str(model), "finetuning_type": "full", "learning_rate": 1e-2}
    run = train_here(workspace, config, at_step(7))
    assert dict(curve(resume_here(run))) == pytest.approx(dict(curve(train_here(workspace, config))), abs=1e-5)


def test_a_stream_goes_on_where_it_was(workspace, config, at_step):
    config |= {"streaming": True, "buffer_size": 10, "dataset": [config["dataset"]] * 2, "interleave_probs": [1, 3]}
    assert result(resume_here(train_here(workspace, config, at_step(7)))) == result(train_here(workspace, config))


def test_a_changed_base_is_refused_by_resume_and_export(workspace, config, at_step, tmp_path):
    run = train_here(workspace, config | {"model_name_or_path": str(make_model(tmp_path / "model"))}, at_step(2))
    make_model(tmp_path / "model", intermediate_size=48)
    assert resume_here(run).current_record().error["code"] == "base_value_changed"
    assert export_here(run, tmp_path / "out").current_record().error["code"] == "base_value_changed"


def test_a_later_change_of_defaults_does_not_alter_a_run(workspace, config, unbroken, monkeypatch):
    run = train_here(workspace, config, lambda job: len(curve(job.run)) > 0)
    with monkeypatch.context() as patch:
        patch.setattr(Options.model_fields["seed"], "default", 7)
        Options.model_rebuild(force=True)
        assert Options.partial().seed == 7
        resume_here(run)
    Options.model_rebuild(force=True)
    assert result(run) == unbroken


def test_changed_data_is_refused_and_the_run_can_still_be_resumed(workspace, config, at_step, unbroken):
    run = train_here(workspace, config, at_step(7))
    data = Path(config["dataset"])
    original = data.read_text()
    data.write_text(original.replace("green", "grey"))
    assert resume_here(run).current_record().error["code"] == "data_changed"
    data.write_text(original)
    assert result(resume_here(run)) == unbroken


def test_only_the_newest_checkpoints_are_kept(workspace, config):
    run = train_here(workspace, config | {"save_steps": 2, "save_total_limit": 2})
    assert sorted(path.name for path in run.path.glob("checkpoint-*")) == ["checkpoint-12", "checkpoint-13"]
