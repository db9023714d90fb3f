"""No fault of the fast path fails a run, or changes what it learns."""

import math
from itertools import count
from types import SimpleNamespace

import pytest
import torch

from core.runs.workspace import Workspace
from core.train import configure
from core.train.fast import attention, compiled, lora, loss, selfcheck
from core.train.fast.path import FastPath
from core.train.stages.sft import SftTrainer
from tests.driving import curves, train_here, warning_codes
from tests.tiny import ROWS, write_jsonl


@pytest.fixture(scope="module")
def config(model, tmp_path_factory):
    """Each step has several micro-batches, so a fault can leave half a gradient behind."""
    data = write_jsonl(tmp_path_factory.mktemp("data") / "boxes.jsonl", ROWS)
    config = {"model_name_or_path": str(model), "dataset": str(data), "use_cpu": True, "plot_loss": False}
    return config | {"max_steps": 3, "eval_steps": 2, "max_tokens_per_pass": 64, "learning_rate": 1e-2}


@pytest.fixture(scope="module")
def expected(config, tmp_path_factory):
    run = train_here(Workspace(tmp_path_factory.mktemp("stock")), config | {"fast_path": False})
    return pytest.approx(curves(run), rel=1e-4)


def outcome(run):
    execution = run.current_record().execution
    return execution["path"], execution["compiled"], warning_codes(run)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def from_step(monkeypatch):
    """Replaces a function with a faulty one, from the second micro-batch of the given step on."""

    def inject(step, owner, name, faulty):
        original = SftTrainer.micro_batch_context
        micro_batches = count(1)

        def context(trainer, sequences):
            if trainer.state.global_step + 1 == step and torch.is_grad_enabled() and next(micro_batches) == 2:
                monkeypatch.setattr(owner, name, faulty)
            return original(trainer, sequences)

        monkeypatch.setattr(SftTrainer, "micro_batch_context", context)

    return inject


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (loss.LogitTransform, "of", TypeError()),
        (selfcheck, "_test_sequences", StopIteration()),
        (attention, "blocked_attention", torch.OutOfMemoryError("CUDA out of memory.")),
        (lora._LoraFunction, "backward", AssertionError()),  # It leaves some gradients behind.
    ],
    ids=["setup", "test data", "forward", "backward"],
)
def test_a_fault_before_the_first_step(workspace, config, expected, monkeypatch, owner, name, error):
    monkeypatch.setattr(owner, name, raising(error))
    run = train_here(workspace, config)
    assert curves(run) == expected
    assert outcome(run) == ("stock", False, ["fast_path_unsupported"])


@pytest.mark.parametrize("when", ["setting up", "running"])
def test_a_fault_of_the_compiler_leaves_the_fast_path_uncompiled(workspace, config, expected, monkeypatch, when):
    fail = raising(OSError(28, "No space left on device"))
    monkeypatch.setattr(compiled, "_compiled_forward", fail if when == "setting up" else lambda layer: fail)
    run = train_here(workspace, config | {"torch_compile": True})
    assert curves(run) == expected
    assert outcome(run) == ("fast", False, ["not_compiled"])


def test_a_fault_in_the_memory_trial(workspace, config, expected, monkeypatch):
    largest = configure._largest_micro_batch

    def with_trial(trainer, ranks, *rest):
        configure.configure_execution(trainer, SimpleNamespace(any=lambda wants_trial: [True]), *rest)

    def break_from_here(*arguments):
        monkeypatch.setattr(FastPath, "compute", raising(IndexError("too long")))
        return largest(*arguments)

    monkeypatch.setattr(configure, "_largest_micro_batch", break_from_here)
    monkeypatch.setattr("core.train.job.configure_execution", with_trial)
    run = train_here(workspace, config)
    assert curves(run) == expected
    assert outcome(run) == ("stock", False, ["fast_path_failed"])


_backward = loss._LinearCrossEntropy.backward


@pytest.mark.parametrize(
    ("owner", "name", "faulty"),
    [
        (attention, "blocked_attention", raising(RuntimeError("no kernel"))),
        (lora._LoraFunction, "backward", raising(RuntimeError("no kernel"))),
        (loss._LinearCrossEntropy, "backward", lambda ctx, outer, *_: _backward(ctx, outer * math.nan)),
        (FastPath, "split", raising(StopIteration())),
    ],
    ids=["forward", "backward", "NaN gradient", "split"],
)
def test_a_step_with_a_fault_is_redone_on_the_stock_path(workspace, config, expected, from_step, owner, name, faulty):
    from_step(2, owner, name, faulty)
    run = train_here(workspace, config)
    assert curves(run) == expected
    assert outcome(run) == ("stock", False, ["fast_path_failed"])


def test_a_validation_with_a_fault_is_redone(workspace, config, expected, monkeypatch):
    monkeypatch.setattr("core.train.fast.path.row_scores", SimpleNamespace(from_tokens=raising(KeyError("rows"))))
    run = train_here(workspace, config)
    assert curves(run) == expected
    assert outcome(run) == ("stock", False, ["fast_path_failed"])


def test_a_fault_that_the_stock_path_shares_is_not_blamed_on_the_fast_one(workspace, config, from_step):
    from_step(2, torch.nn.Embedding, "forward", raising(RuntimeError("the model's own")))
    record = train_here(workspace, config).current_record()
    assert (record.state, record.warnings) == ("failed", [])
    assert "the model's own" in record.error["cause"]
