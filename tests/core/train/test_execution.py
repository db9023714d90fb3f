"""Memory that runs out, and several ranks: neither changes a loss."""

from unittest.mock import Mock

import pytest
import torch
from transformers import AutoModelForCausalLM
from transformers.modeling_layers import GradientCheckpointingLayer

from core.data.tokens.encoded import Encoded
from core.model.device import Device
from core.train.execution import Execution
from core.train.fast.path import FastPath
from core.train.micro_batches import StockPath
from core.train.trainer import BaseTrainer
from tests.driving import curve, curves, finished, train_here
from tests.tiny import ROWS, make_model, write_jsonl


@pytest.fixture
def config(config, tmp_path):
    """Its longest row comes late."""
    rows = [*ROWS[:30], {"prompt": "Tell me. " * 30, "response": "It is red."}, *ROWS[30:]]
    data, held = write_jsonl(tmp_path / "late.jsonl", rows), write_jsonl(tmp_path / "held.jsonl", ROWS[-9:])
    files = {
        "dataset": str(data),
        "eval_dataset": str(held),
        "model_name_or_path": str(make_model(tmp_path / "m", num_hidden_layers=4)),
    }
    return config | files | {"max_steps": 5, "train_sampling_strategy": "sequential", "learning_rate": 1e-2}


@pytest.fixture
def limit_memory(monkeypatch):
    """Counted in tokens times the layers that keep their activations. It runs out half-way back through the model."""

    def limit(training, validating=10**6):
        original = FastPath.compute

        def compute(self, model, sequences):
            result, tokens = original(self, model, sequences), sum(len(one.input_ids) for one in sequences)
            layers = [layer for layer in model.modules() if isinstance(layer, GradientCheckpointingLayer)]

            def refuse(*_):
                raise torch.OutOfMemoryError("CUDA out of memory.")

            if not torch.is_grad_enabled():
                return refuse() if tokens > validating else result
            if tokens * (1 + sum(not layer.gradient_checkpointing for layer in layers)) > training:
                result.loss.backward()
                refuse()
            return result

        monkeypatch.setattr(FastPath, "compute", compute)

    return limit


@pytest.mark.parametrize(("limits", "checkpoints"), [((400,), True), ((10**6, 60), False)])
def test_a_step_that_does_not_fit_is_tried_again_with_the_same_result(
    workspace, config, limit_memory, limits, checkpoints
):
    expected = train_here(workspace, config)
    limit_memory(*limits)
    run = train_here(workspace, config)
    chosen = run.current_record().execution
    assert curves(run) == pytest.approx(curves(expected), abs=1e-4)
    assert chosen["retries"] > 0
    assert (chosen["checkpointed_layers"] > 0) == checkpoints
    assert (chosen["pass_tokens"] < 256) != checkpoints


def test_after_a_shortage_has_passed_the_run_grows_back_with_the_same_losses(workspace, config, monkeypatch):
    config |= {"max_steps": 16, "eval_steps": 16, "eval_samples": 0}
    expected = train_here(workspace, config)
    step, compute = BaseTrainer.training_step, FastPath.compute
    states = []

    def short_of_memory_in_step_two(self, model, sequences):
        if len(states) == 1 and len(sequences) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return compute(self, model, sequences)

    def record_state(trainer, *arguments):
        loss = step(trainer, *arguments)
        layers = [layer for layer in trainer.model.modules() if isinstance(layer, GradientCheckpointingLayer)]
        states.append((trainer.execution.micro_batch_tokens, sum(layer.gradient_checkpointing for layer in layers)))
        return loss

    monkeypatch.setattr(FastPath, "compute", short_of_memory_in_step_two)
    monkeypatch.setattr(BaseTrainer, "training_step", record_state)
    run = train_here(workspace, config)
    assert curves(run) == pytest.approx(curves(expected), abs=1e-4)
    assert states[1][0] < 256 and states[1][1] == 4
    assert states[0] == states[-1] == (768, 0)
    assert run.current_record().execution["pass_tokens"] == 768


def squeezed(model, tokens, prefers_checkpointing):
    """An `Execution` of 16,384 tokens, and a step of 100-token examples on a device with room for `tokens`."""
    execution = Execution(Mock(**{"run.read_record.return_value.execution": None}), model, StockPath(None, 1), 16_384)
    if prefers_checkpointing:
        execution.prefer_checkpointing(longest=100)

    def attempt():
        for micro_batch in execution.split([Encoded([0] * 100, [])] * 200):
            execution.begin(micro_batch)
            if 100 * len(micro_batch) * (5 - execution.checkpointed_layers) > 5 * tokens:
                raise torch.OutOfMemoryError("CUDA out of memory.")

    return execution, lambda: (execution.grow_back(), execution.retry_on_oom(attempt))


@pytest.mark.parametrize(
    ("room", "prefers", "expected"),
    [(8000, True, (7200, 0)), (1300, True, (2048, 2)), (300, True, (1333, 4)), (1300, False, (933, 0))],
)
def test_micro_batches_stay_efficient_while_there_are_layers_to_checkpoint(config, room, prefers, expected):
    execution, step = squeezed(AutoModelForCausalLM.from_pretrained(config["model_name_or_path"]), room, prefers)
    step()
    assert (execution.micro_batch_tokens, execution.checkpointed_layers) == expected
    retries = execution.describe()["retries"]
    for _ in range(260):  # The shortage stays, so growing back is tried after 8, 16, 32, 64 and 128 steps.
        step()
    assert execution.describe() == dict(zip(execution.describe(), (*expected, retries + 5, 0), strict=True))


@pytest.mark.parametrize(("memory", "state"), [(400, "finished"), (100, "failed")])
def test_the_largest_micro_batch_is_tried_before_the_first_step(
    workspace, config, limit_memory, monkeypatch, memory, state
):
    monkeypatch.setattr(Device, "find", lambda *_: Device("cpu", "x86", 2**30, has_bf16=False))
    limit_memory(memory)
    run = train_here(workspace, config | {"max_steps": 1})
    record = run.current_record()
    assert record.state == state
    if state == "failed":
        assert (record.error["code"], record.error["field"], curve(run)) == (
            "example_too_large",
            "cutoff_len",
            [],
        )
    else:
        assert record.execution["checkpointed_layers"] > 0


def test_a_wrapped_model_trains_again_after_a_validation(workspace, config, monkeypatch):
    step, accumulate = BaseTrainer.training_step, BaseTrainer.accumulate_gradients
    modes = []

    def wrapped(trainer, model, *rest):
        """As under DDP, the wrapper's own flag stays on."""
        return step(trainer, torch.nn.Sequential(model), *rest)

    def record_modes(trainer, wrapper, schedule):
        modes.append({module.training for module in wrapper.modules()})
        return accumulate(trainer, wrapper[0], schedule)

    monkeypatch.setattr(BaseTrainer, "training_step", wrapped)
    monkeypatch.setattr(BaseTrainer, "accumulate_gradients", record_modes)
    finished(train_here(workspace, config | {"max_steps": 3, "eval_steps": 1, "eval_samples": 0}))
    assert modes == [{True}] * 3
